"""The tree of projects, runs and sessions, and what the mouse and the keys do in it."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QTreeView

from hivegui.actions.keymap import SEPARATOR, Keymap
from hivegui.model.host import Host, ProjectHandle, SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.moving import Handle
from hivegui.model.runs import RunHandle
from hivegui.model.selection import Selection
from hivegui.panels.sidebar.dragging import Drag
from hivegui.panels.sidebar.items import Items, Row, handle_at, host_at
from hivegui.panels.sidebar.pulses import Pulses
from hivegui.panels.sidebar.rows import Rows
from hivegui.theme.theme import Theme
from wire.topics.sessions import State

# The ends of a row: a project's chevron, and its plus sign or a session's bell.
CHEVRON_WIDTH_PX, BUTTON_WIDTH_PX = 48, 34
# A run's chevron ends here, and its mark follows.
RUN_CHEVRON_WIDTH_PX = 30
Key = Qt.Key
TRAVEL_KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown)

SESSION_MENU = (
    *("session.notify", "grid.choose", "session.grant", SEPARATOR),
    *("session.rename", "session.duplicate", "session.duplicate-with", "session.restart", SEPARATOR),
    *("session.move-up", "session.move-down", "session.move-to", SEPARATOR),
    *("session.archive", "session.close"),
)
PROJECT_MENU = (
    *("session.new", "run.new", "idea.capture", "idea.inbox", "library.open", "tracker.open"),
    *(SEPARATOR, "project.collapse", "project.move-up", "project.move-down"),
    *(SEPARATOR, "project.edit", "project.remove"),
)
HOST_MENU = (
    *("session.new", "project.new", SEPARATOR),
    *("host.reconnect", "host.install", SEPARATOR, "host.remove"),
)
BACKGROUND_MENU = (
    *("session.new", "project.new", "host.add", SEPARATOR),
    *("sidebar.filter", "sidebar.collapse-all", "sidebar.expand-all", SEPARATOR),
    *("session.reopen", "session.archived"),
)


class SessionTree(QTreeView):
    collapsed_changed = Signal()
    # The user is done with the keyboard here.
    left = Signal()
    typed = Signal(str)
    # With a run or an ask.
    wanted = Signal(object)
    # With the run, and a point on the screen.
    run_menu_wanted = Signal(object, QPoint)

    def __init__(self, hosts: Hosts, selection: Selection, keymap: Keymap, theme: Theme) -> None:
        super().__init__()
        self.collapsed_ids: set[str] = set()
        self.items = Items(hosts, self)
        self.pulses = Pulses(self)
        self._hosts = hosts
        self._selection = selection
        self._keymap = keymap
        self._theme = theme
        self._rows = Rows(self, self.items, selection, self.pulses, theme)
        self._drag = Drag(self, self.items, hosts)
        self._place: tuple[Row | None, int | None] = (None, None)
        self._rank = self._selected_rank()
        self.setModel(self.items)
        self.setItemDelegate(self._rows)
        self.setProperty("role", "list")
        self.setAccessibleName("Projects and sessions")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTreeView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items.about_to_rebuild.connect(self._remember_place)
        self.items.rebuilt.connect(self._restore_place)
        self.items.look_changed.connect(self._repaint)
        self.pulses.stepped.connect(self._repaint)
        for signal in (
            hosts.status_changed,
            hosts.agents_changed,
            hosts.asks_changed,
            selection.chosen_changed,
        ):
            signal.connect(self._repaint_all)
        hosts.alerted.connect(self._pulse)
        selection.changed.connect(self._reveal_selection)

    def collapse_groups(self, groups: Sequence[ProjectHandle | RunHandle], collapsed: bool) -> None:
        cursor = handle_at(self.currentIndex())
        for group in groups:
            (self.collapsed_ids.add if collapsed else self.collapsed_ids.discard)(_id_of(group))
            self.setExpanded(self.items.index_of(group), not collapsed)
        self._put_cursor(cursor if self._rows.shows_cursor else self._selected, scroll=False)
        self.collapsed_changed.emit()

    def toggle_group(self, group: ProjectHandle | RunHandle) -> None:
        self.collapse_groups([group], self.isExpanded(self.items.index_of(group)))

    def show_cursor(self, shown: bool) -> None:
        if shown != self._rows.shows_cursor:
            self._rows.shows_cursor = shown
            self._put_cursor(self._selected, scroll=shown)
            self.viewport().update()

    def filter(self, query: str) -> None:
        self.items.filter(query)
        runs = (run for run in self.items.runs if self.items.index_of(run).isValid())
        first = next(runs, handle_at(self.items.index(0, 0))) if self.items.query else self._selected
        self._put_cursor(next(iter(self.items.matches), first))

    def _reveal_selection(self) -> None:
        self._rank = self._selected_rank()
        self._put_cursor(self._selected)
        # Otherwise the cursor was on the last selection, and moving it has repainted both rows.
        if self._rows.shows_cursor or self.items.query or self._hosts.remote():
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, handle = event.key(), handle_at(self.currentIndex())
        if self._drag.is_under_way:
            self._drag.cancel()
        elif key in (*TRAVEL_KEYS, Key.Key_Home, Key.Key_End):
            super().keyPressEvent(event)
        elif key == Key.Key_Escape:
            self.left.emit()
        elif key in (Key.Key_Return, Key.Key_Enter) and handle:
            if isinstance(handle, RunHandle):
                self.left.emit()
                self.wanted.emit(handle)
            else:
                self._go_to(handle)
                self.left.emit()
        elif key in (Key.Key_Return, Key.Key_Enter) and (host := host_at(self.currentIndex())):
            self._go_to(host)
            self.left.emit()
        elif key in (Key.Key_Left, Key.Key_Right) and handle:
            self._fold(self.currentIndex(), key == Key.Key_Left)
        elif key == Key.Key_Space and isinstance(handle, SessionHandle):
            self._selection.toggle_chosen(handle)
            # A grid that appears takes the keyboard, and more rows may be wanted.
            self.setFocus()
            self._put_cursor(handle)
        elif key == Key.Key_F10:
            self._open_menu(self.currentIndex(), self.visualRect(self.currentIndex()).center())
        elif event.text().strip() and event.text().isprintable():
            self.typed.emit(event.text())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        handle = handle_at(self.indexAt(point))
        self._drag.cancel()
        if event.button() is not Qt.MouseButton.LeftButton:
            return
        if host := host_at(self.indexAt(point)):
            self._go_to(host)
            if self._is_on_button(point):
                self._open_menu(self.indexAt(point), point)
        if not handle:
            return
        if isinstance(handle, RunHandle):
            self._click_run(handle, point.x())
        elif (badge := self._rows.badge_at(handle, point.x())) and badge.action:
            self._go_to(handle)
            self._keymap.trigger(badge.action)
        elif badge and badge.invokes:
            self._go_to(handle)
            handle.host.connection.tell(badge.invokes)
        elif isinstance(handle, ProjectHandle):
            if point.x() < CHEVRON_WIDTH_PX:
                self.toggle_group(handle)
            elif self._is_on_button(point):
                self._go_to(handle)
                self._keymap.trigger("session.new")
            else:
                self._drag.hold(handle, point)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._selection.toggle_chosen(handle)
        elif self._is_on_button(point) and handle.record.state is not State.EXITED:
            handle.toggle_bell()
        else:
            self._go_to(handle)
            if handle.record.run is None:
                self._drag.hold(handle, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._drag.follow(event.position().toPoint())
        else:
            self._drag.cancel()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if isinstance(clicked := self._drag.release(), ProjectHandle):
            self._go_to(clicked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        handle = handle_at(self.indexAt(point))
        if self._is_on_button(point) or point.x() < CHEVRON_WIDTH_PX or event.modifiers():
            self.mousePressEvent(event)
        elif isinstance(handle, Handle) and event.button() is Qt.MouseButton.LeftButton:
            self._keymap.trigger("project.edit" if isinstance(handle, ProjectHandle) else "session.rename")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() is QContextMenuEvent.Reason.Keyboard
        point = self.visualRect(self.currentIndex()).center() if by_key else event.pos()
        self._open_menu(self.indexAt(point), point)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drag.is_under_way:
            with QPainter(self.viewport()) as painter:
                self._drag.paint(painter, self._theme.palette)

    @property
    def _selected(self) -> Handle | None:
        return self._selection.session or self._selection.project

    def _selected_rank(self) -> list[float]:
        return [handle.record.rank for handle in (self._selection.project, self._selection.session) if handle]

    def _click_run(self, run: RunHandle, x: int) -> None:
        if x < RUN_CHEVRON_WIDTH_PX and self.items.hasChildren(self.items.index_of(run)):
            self.toggle_group(run)
        else:
            self.wanted.emit(run.asks[0] if run.asks and x < CHEVRON_WIDTH_PX else run)

    def _fold(self, index: QModelIndex, collapsed: bool) -> None:
        """The row itself, or else the group that it is in."""
        is_open = self.isExpanded(index) and self.items.hasChildren(index)
        if collapsed and not is_open and index.parent().isValid():
            index = index.parent()
        if isinstance(group := handle_at(index), ProjectHandle | RunHandle):
            self.collapse_groups([group], collapsed)

    def _open_menu(self, index: QModelIndex, point: QPoint) -> None:
        """Its actions work on the selection, so the row becomes that first."""
        handle = handle_at(index)
        if isinstance(handle, RunHandle):
            self.run_menu_wanted.emit(handle, self.viewport().mapToGlobal(point))
            return
        ids: tuple[str, ...] = BACKGROUND_MENU
        if handle:
            self._go_to(handle)
            ids = SESSION_MENU if isinstance(handle, SessionHandle) else PROJECT_MENU
        elif host := host_at(index):
            self._go_to(host)
            ids = HOST_MENU
        self._keymap.context_menu(*ids).popup(self.viewport().mapToGlobal(point))

    def _go_to(self, handle: Handle | Host) -> None:
        if isinstance(handle, Host):
            self._selection.go_to_host(handle)
        elif isinstance(handle, SessionHandle):
            self._selection.go_to(handle)
        else:
            self._selection.go_to_project(handle)

    def _is_on_button(self, point: QPoint) -> bool:
        return point.x() > self.viewport().width() - BUTTON_WIDTH_PX

    def _put_cursor(self, handle: Row | None, scroll: bool = True) -> None:
        index = self._shown_index(handle)
        if index.isValid():
            self.setAutoScroll(scroll)
            self.setCurrentIndex(index)
            self.setAutoScroll(True)
            if scroll:
                self.scrollTo(index)

    def _shown_index(self, handle: Row | None) -> QModelIndex:
        shown = index = self.items.index_of(handle)
        while (index := index.parent()).isValid():
            if not self.isExpanded(index):
                shown = index
        return shown

    def _remember_place(self) -> None:
        was_listed = self.items.index_of(self._selected).isValid()
        self._place = handle_at(self.currentIndex()), self.verticalScrollBar().value() if was_listed else None

    def _restore_place(self) -> None:
        cursor, scrolled_px = self._place
        rank, self._rank = self._rank, self._selected_rank()
        groups: list[ProjectHandle | RunHandle] = [*self._hosts.outline, *self.items.runs]
        for group in groups:
            is_open = bool(self.items.query) or _id_of(group) not in self.collapsed_ids
            self.setExpanded(self.items.index_of(group), is_open)
        self._put_cursor((cursor if self._rows.shows_cursor else None) or self._selected)
        # News from elsewhere must not scroll the list under the pointer, unless it moved the selected row.
        if scrolled_px is not None and rank == self._rank:
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scrolled_px)

    def _repaint_all(self) -> None:
        self.viewport().update()

    def _repaint(self, handle: Row) -> None:
        self.update(self.items.index_of(handle))

    def _pulse(self, session: SessionHandle) -> None:
        is_shown = self.isVisible() and not self.window().isMinimized()
        if is_shown and self.visualRect(self.items.index_of(session)).intersects(self.viewport().rect()):
            self.pulses.start(session)


def _id_of(group: ProjectHandle | RunHandle) -> str:
    own = group.target if isinstance(group, RunHandle) else group.id
    return f"{group.host.name}/{own}" if group.host.is_remote else own
