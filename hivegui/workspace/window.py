"""One window. It only puts the parts together; each of them follows the model by itself."""

import functools

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QMoveEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenuBar, QSplitter, QWidget

from hivegui.actions import runs
from hivegui.actions.context import Context, Windows
from hivegui.actions.keymap import Keymap
from hivegui.actions.layouts import ForeignShortcuts
from hivegui.actions.table import MENUS
from hivegui.activity.inspector import Inspector
from hivegui.model.attention import Round
from hivegui.model.host import Host, SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.place import Place
from hivegui.model.preferences import Preferences
from hivegui.model.runs import handle_of
from hivegui.model.selection import Selection
from hivegui.model.tiling import Tiling
from hivegui.panels.banner import Banner
from hivegui.panels.cut_off import CutOffCard
from hivegui.panels.header import Header
from hivegui.panels.sidebar import Sidebar
from hivegui.panels.stoppages import Stoppages
from hivegui.panels.toast import Toast
from hivegui.parts.sheet_layer import SheetLayer
from hivegui.plans.opener import PlanOpener
from hivegui.plugins.commands import PluginCommands
from hivegui.theme.theme import Theme
from hivegui.theme.widgets import column
from hivegui.updates.banner import UpdateBanner
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.gaze import Gaze
from hivegui.workspace.stage import Stage
from wire.paths import Paths
from wire.system import IS_MACOS
from wire.topics.daemon import ReloadSettings
from wire.topics.terminal import SetColors

FIRST_SIZE_PX = (1240, 780)
MIN_SIZE_PX = (720, 440)
MIN_STAGE_PX = 300


class Window(QWidget):
    place_changed = Signal()
    closed = Signal()

    def __init__(
        self, paths: Paths, theme: Theme, preferences: Preferences, place: Place, windows: Windows
    ) -> None:
        super().__init__()
        theme.dress(self)
        # Each window has connections of its own, because the daemon keeps one stream of a session on each.
        self.hosts = hosts = Hosts(paths, self)
        hosts.follow(preferences)
        self.selection = selection = Selection(hosts, self)
        self.tiling = tiling = Tiling(hosts, selection, place.layout)
        self.appearance = appearance = Appearance(theme, preferences, place.zoom_steps, self)
        self.keymap = keymap = Keymap(MENUS, self)
        self.stage = stage = Stage(hosts, selection, tiling, appearance, keymap)
        self.sidebar = Sidebar(hosts, selection, keymap, theme)
        self.header = Header(hosts, selection, tiling, keymap, theme)
        self.inspector = Inspector(hosts, selection, theme)
        self.stoppages = Stoppages(hosts)
        self.banner = Banner(hosts, preferences)
        self.update_banner = UpdateBanner(paths, preferences)
        self.cut_off = CutOffCard(stage, hosts, selection)
        self.toast = Toast(stage)
        self.sheets = SheetLayer(self)
        self._gaze = Gaze(self, hosts, selection)
        self._first_place = place
        self._sidebar_px, self._inspector_px = place.sidebar_px, place.inspector_px
        self._painted = False
        self._lay_out()
        self.context = context = Context(
            hosts,
            selection,
            tiling,
            Round(hosts, selection),
            appearance,
            keymap,
            stage,
            self.sidebar,
            self.inspector,
            self.sheets,
            self.toast,
            self,
            windows,
        )
        keymap.bind(context)
        self.plan_opener = PlanOpener(context)
        PluginCommands(context)
        if IS_MACOS:
            keymap.keep_filled(QMenuBar(self))

        hosts.failed.connect(self.toast.complain)
        self.sidebar.tree.wanted.connect(functools.partial(runs.show, context))
        self.sidebar.tree.run_menu_wanted.connect(functools.partial(runs.offer_menu, context))
        stage.arranged.connect(lambda: self.header.show_broadcast(len(stage.places) * stage.broadcasting))
        stage.message.connect(self.toast.say)
        stage.focus_target_changed.connect(self._return_keyboard)
        self.sheets.closed.connect(self._return_keyboard)
        theme.changed.connect(self._report_colors)
        preferences.changed.connect(self._report_settings)
        preferences.error_changed.connect(self._report_settings)
        hosts.each(lambda host: host.connection.opened.connect(self._report_colors))
        self._splitter.splitterMoved.connect(self._keep_widths)
        for panel in (self.sidebar, self.inspector):
            panel.toggled.connect(self._follow_panels)
        for signal in (tiling.changed, appearance.changed, self.sidebar.toggled, self.inspector.toggled):
            signal.connect(self.place_changed)
        self._take_place(place)

    def place(self) -> Place:
        first = self._first_place
        session, awaited = self.selection.session, self.selection.awaited
        # A window that never reached its daemon must not forget where the last one was.
        if awaited and not awaited.host.was_synced:
            session = awaited
        return Place(
            geometry=bytes(self.saveGeometry().data()),
            host=session.host.name if session else first.host,
            session=session.id if session else None,
            sidebar_px=self._sidebar_px,
            sidebar_shown=not self.sidebar.isHidden(),
            collapsed=frozenset(self.sidebar.collapsed),
            inspector_px=self._inspector_px,
            inspector_shown=not self.inspector.isHidden(),
            zoom_steps=self.appearance.zoom_steps,
            layout=self.tiling.layout,
        )

    def come_forward(self, host_name: str, target: str) -> None:
        self._go_to(host_name, target)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._start)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sheets.cover(self)
        self.place_changed.emit()

    def moveEvent(self, event: QMoveEvent) -> None:
        self.place_changed.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.ActivationChange, QEvent.Type.WindowStateChange):
            self._gaze.report()
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self.place_changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.place_changed.emit()
        self.hosts.close()
        self.stage.forget()
        self.closed.emit()

    def _lay_out(self) -> None:
        # From the outside in, because each new parent has Qt restyle all that is inside.
        self._splitter = QSplitter(Qt.Orientation.Horizontal, self, handleWidth=1, childrenCollapsible=False)
        main = QWidget(self._splitter)
        layout = column(self.header, self.banner, self.update_banner, self.stoppages, self.stage, gap=0)
        layout.setStretchFactor(self.stage, 1)
        main.setLayout(layout)
        main.setMinimumWidth(MIN_STAGE_PX)
        self._splitter.insertWidget(0, self.sidebar)
        self._splitter.addWidget(self.inspector)
        self._splitter.setStretchFactor(1, 1)
        self.setLayout(column(self._splitter))
        self.setMinimumSize(*MIN_SIZE_PX)
        self.header.refresh()
        self.banner.refresh()

    def _take_place(self, place: Place) -> None:
        if not self.restoreGeometry(place.geometry):
            self.resize(*FIRST_SIZE_PX)
            self.resize(self.size().boundedTo(self.screen().availableSize()))
        self._splitter.setSizes(
            [
                place.sidebar_px,
                max(1, self.width() - place.sidebar_px - place.inspector_px),
                place.inspector_px,
            ]
        )
        self.sidebar.collapsed.update(place.collapsed)
        self.sidebar.setHidden(not place.sidebar_shown)
        self.inspector.setHidden(not place.inspector_shown)
        if place.session:
            self._go_to(place.host, place.session)

    def _go_to(self, host_name: str, target: str) -> None:
        if host := self.hosts.named(host_name):
            self._show(host, target)

    def _show(self, host: Host, target: str) -> None:
        if not target:
            self.selection.go_to_host(host)
        elif not (wanted := handle_of(host, target)):
            self.selection.go_to(SessionHandle(host, target))
        elif host.was_synced:
            runs.show(self.context, wanted)
        else:
            if host.is_remote:
                self.selection.go_to_host(host)
            host.synced.connect(lambda: self._show(host, target), Qt.ConnectionType.SingleShotConnection)

    def _follow_panels(self) -> None:
        self._splitter.refresh()
        for tile in self.stage.shown:
            if tile.pane:
                tile.pane.view.settle_size()

    def _keep_widths(self) -> None:
        sidebar_px, _, inspector_px = self._splitter.sizes()
        self._sidebar_px = sidebar_px or self._sidebar_px
        self._inspector_px = inspector_px or self._inspector_px
        self.place_changed.emit()

    def _start(self) -> None:
        ForeignShortcuts(self)
        self.hosts.local.connection.start()
        self.stage.load_engine()

    def _return_keyboard(self) -> None:
        if not self.sheets.sheet:
            self.stage.take_keyboard()

    def _report_colors(self) -> None:
        for host in self.hosts:
            if host.connection.online:
                host.connection.tell(SetColors(self.appearance.colors))

    def _report_settings(self) -> None:
        """The daemon would notice by itself, but seconds later. A broken file is already in the banner."""
        local = self.hosts.local
        local.connection.call(ReloadSettings(), lambda _: local.refresh_agents(), lambda _: None)
