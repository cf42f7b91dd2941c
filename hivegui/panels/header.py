"""The bar above the terminal: which session this is, what it is doing, and the menu."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from hivegui.actions.keymap import Keymap
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.place import Scope
from hivegui.model.selection import Selection
from hivegui.model.tiling import Tiling
from hivegui.model.wording import state_text
from hivegui.panels.action_buttons import action_icon
from hivegui.panels.session_look import description
from hivegui.theme.marks import StateMark, mark_of
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import BAR_HEIGHT, SMALL_TEXT, XS, M, S
from hivegui.theme.widgets import (
    BOLD,
    ElidedLabel,
    Glyph,
    IconButton,
    Label,
    plain_tooltip,
    row,
    set_tone,
    small_button,
)
from wire.system import IS_MACOS
from wire.topics.sessions import State

# Any narrower, and the session's name and mark need all the room.
ROOMY_PX = 520
MODE_PX = 140
GRIDS = {Scope.PROJECT: "This project", Scope.ALL: "All sessions", Scope.CHOSEN: "Chosen sessions"}


class Header(QWidget):
    def __init__(
        self, hosts: Hosts, selection: Selection, tiling: Tiling, keymap: Keymap, theme: Theme
    ) -> None:
        super().__init__()
        self.setFixedHeight(BAR_HEIGHT)
        self._selection = selection
        self._tiling = tiling
        self._keymap = keymap
        self._server = Glyph("server", "faint", 14)
        self.host = ElidedLabel(tone="muted")
        self._cell = Glyph("hexagon", size_px=M)
        self._project = ElidedLabel(tone="muted")
        self._slash = Label("/", "faint")
        self._name = ElidedLabel(weight=BOLD)
        self._folder = ElidedLabel(tone="faint", size_px=SMALL_TEXT)
        self._mark = StateMark(theme)
        self.state = ElidedLabel(tone="muted", size_px=SMALL_TEXT)
        self.agent = ElidedLabel(tone="faint", size_px=SMALL_TEXT)
        self.status = QWidget()
        self.status.setLayout(row(self.agent, XS, self._mark, self.state, gap=XS + 1))
        self._activity = action_icon("list-checks", keymap, "view.activity")
        self._grid = action_icon("layout-grid", keymap, "grid.project")
        self._split = action_icon("columns-2", keymap, "split.right")
        self.mode = small_button("", lambda: keymap.trigger("view.alone"))
        self.broadcast = small_button("", lambda: keymap.trigger("grid.broadcast"), "primary")
        self.broadcast.hide()
        self._restart = action_icon("rotate-ccw", keymap, "session.restart")
        self._find = action_icon("search", keymap, "edit.find")
        self._menu_button = IconButton("menu", "Menu", self._show_menu)
        # The folder gets only the room that the names leave.
        self._folder.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        place = row(self._server, self.host, self._cell, self._project, self._slash, self._name, XS)
        place.addWidget(self._folder, 1)
        buttons = row(
            self._restart, self._split, self._grid, self._activity, self._find, self._menu_button, gap=2
        )
        toggle = action_icon("panel-left", keymap, "view.sidebar")
        layout = row(toggle, place, self.status, XS, self.mode, self.broadcast, buttons, margins=(S, 0, S, 0))
        layout.setStretchFactor(place, 1)
        self.setLayout(layout)
        # macOS has the same menus in its menu bar.
        self._menu_button.setVisible(not IS_MACOS)
        tiling.changed.connect(self.refresh)
        hosts.status_changed.connect(self.refresh)
        hosts.agents_changed.connect(self.refresh)
        hosts.session_changed.connect(self._refresh_if_shown)

    def refresh(self) -> None:
        project, session = self._selection.project, self._selection.session
        layout = self._tiling.layout
        has_mode = session is not None and (layout.zoomed or layout.grid is not None)
        is_roomy = self.width() >= ROOMY_PX + MODE_PX * has_mode
        host = self._selection.host
        self.host.setText(host.name)
        for label in (self._server, self.host):
            label.setVisible(host.is_remote)
        self._cell.setVisible(project is not None)
        self._project.setVisible(project is not None and (is_roomy or not session))
        for part in (self._slash, self.agent, self.state):
            part.setVisible(session is not None and is_roomy)
        for shown in (self._name, self.status, self._activity, self._find):
            shown.setVisible(session is not None)
        for tool in (self._split, self._grid):
            tool.setVisible(session is not None and is_roomy)
        self.mode.setText(GRIDS[layout.grid] if layout.grid else "Zoomed")
        self.mode.setToolTip("Show this session alone" if layout.grid else "Show the whole split")
        self.mode.setVisible(has_mode and (layout.zoomed or self.width() >= ROOMY_PX))
        self._restart.setVisible(session is not None and session.record.state is State.EXITED)
        if not project:
            self._folder.clear()
        else:
            self._cell.fill_with(project.record.color)
            self._project.setText(project.record.name)
            self._folder.setText(
                project.host.short_path(session.record.cwd if session else project.record.dir)
            )
        if session:
            reachable = session.host.connection.online
            self._name.setText(session.record.name)
            self._mark.show_mark(mark := mark_of(session.record, reachable))
            self.agent.setText(session.agent_name)
            self.state.setText(state_text(session.record) if reachable else "Unreachable")
            set_tone(self.state, "accent" if mark.loud else "faint" if session.record.silent_s else "muted")
            self.status.setToolTip(plain_tooltip(description(session)))
        names = [handle.record.name for handle in (session, project) if handle] + [host.name] * host.is_remote
        # Qt would take [*] for the place of its own "modified" mark.
        self.window().setWindowTitle(" — ".join([*names, "Hive"]).replace("[*]", "[*][*]"))

    def show_broadcast(self, sessions: int) -> None:
        self.broadcast.setText(f"Stop Typing into {sessions}")
        self.broadcast.setVisible(sessions > 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if min(event.oldSize().width(), self.width()) < ROOMY_PX + MODE_PX:
            self.refresh()

    def _refresh_if_shown(self, session: SessionHandle) -> None:
        if session == self._selection.session:
            self.refresh()

    def _show_menu(self) -> None:
        menu = self._keymap.context_menu()
        self._keymap.fill(menu)
        corner = self._menu_button.mapToGlobal(self._menu_button.rect().bottomRight())
        menu.popup(corner + QPoint(-menu.sizeHint().width(), XS))
