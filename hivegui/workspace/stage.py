"""The middle of a window. It works out where each session on show lies, and which has the keyboard."""

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from hivegui.actions.keymap import Keymap
from hivegui.model.geometry import Box, Direction, Grid, neighbour, spread
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.selection import Selection
from hivegui.model.splits import Leaf, Split, Tree, leaves
from hivegui.model.tiling import Role, Tiling, leaf_of
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.cast import Cast
from hivegui.workspace.empty_state import EmptyState
from hivegui.workspace.floor import Floor
from wire.system import return_large_blocks
from wire.topics.sessions import Size

if TYPE_CHECKING:
    from hivegui.workspace.pane import Pane
    from hivegui.workspace.tile import Tile

SCROLL_BAR_PX = 10
ANGLE_PER_ROW = 120
# More than a band of a terminal's pixels, whose memory would otherwise be mapped afresh for every frame.
REUSED_BYTES = 4 << 20


class Stage(QWidget):
    message = Signal(str)
    focus_target_changed = Signal()
    arranged = Signal()
    worked_in = Signal()

    def __init__(
        self, hosts: Hosts, selection: Selection, tiling: Tiling, appearance: Appearance, keymap: Keymap
    ) -> None:
        super().__init__()
        self.setAccessibleName("Sessions on show")
        self.broadcasting = False
        self._hosts, self._selection, self._tiling = hosts, selection, tiling
        self._appearance = appearance
        self._cells: list[Tree] = []
        self._grid = Grid(0, 1, 1)
        self._arranging = False
        self._top_row = self._wheel_rest = 0
        self._focus_target: object = None
        # Tiles have a parent of their own, so that a new one never covers a card that floats over the stage.
        self._floor = Floor(tiling, appearance.theme, self)
        self._cast = cast = Cast(hosts, appearance, keymap, self._floor)
        self.tiles = cast.tiles
        self.empty = EmptyState(keymap, self)
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.scroll_bar.setAccessibleName("Rows of the grid")
        self.scroll_bar.hide()
        self.scroll_bar.valueChanged.connect(self._scroll)
        tiling.changed.connect(self._follow_tiling)
        cast.message.connect(self.message)
        cast.focus_target_changed.connect(self.focus_target_changed)
        cast.worked_in.connect(self._follow_typing)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)

    @property
    def places(self) -> dict[SessionHandle, Box]:
        """Of every session in view, even if its tile is yet to come."""
        return self._cast.places

    @property
    def shown(self) -> "list[Tile]":
        return self._cast.shown

    @property
    def tile(self) -> "Tile | None":
        """The selected session's."""
        return self.tiles.get(self._selection.session) if self._selection.session else None

    @property
    def pane(self) -> "Pane | None":
        """The terminal that has the keyboard. There is none while tiles show activity."""
        return tile.pane if (tile := self.tile) and not tile.role.activity else None

    def load_engine(self) -> None:
        """The engine takes longer to import than the window takes to appear, so it comes second."""
        importlib.import_module("hivegui.workspace.tile")
        return_large_blocks(REUSED_BYTES)

    def size_for_new_session(self, room: QSize | None = None) -> Size:
        from hivegui.terminal.sizing import size_for

        look = self._appearance
        return size_for(room or self.size(), look.settings, look.zoom_steps, self.devicePixelRatioF())

    def take_keyboard(self) -> None:
        if self.tile:
            self.tile.take_keyboard()
        else:
            self.empty.setFocus()

    def go(self, direction: Direction) -> bool:
        """Selects the tile that lies that way, if there is one."""
        near = [index for cell in self._selected_cell() for index in self._grid.around(cell)]
        boxes = {tree: box for tree, box in self._spread(near) if isinstance(tree, Leaf)}
        session = self._selection.session
        if found := session and boxes and neighbour(boxes, leaf_of(session), direction):
            self._selection.go_to(self._tiling.handle(found))
        return bool(found)

    def broadcast(self, on: bool) -> None:
        """Sends what is typed to every tile, for as long as the same terminals are all in view."""
        self.broadcasting = on
        self._arrange()

    def forget(self) -> None:
        """A closed window is a cycle, which would keep its histories until Python's next full collection."""
        for tile in self.tiles.values():
            if tile.pane:
                tile.pane.view.forget()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        self._reveal()

    def wheelEvent(self, event: QWheelEvent) -> None:
        angle = self._wheel_rest + event.angleDelta().y()
        rows = int(angle / ANGLE_PER_ROW)
        self._wheel_rest = angle - rows * ANGLE_PER_ROW
        self.scroll_bar.setValue(self.scroll_bar.value() - rows)

    def _follow_tiling(self) -> None:
        self._cells = self._tiling.cells()
        self._fit()
        if not self._cells:
            self.empty.describe(self._selection.host, self._selection.project)
        layout = self._tiling.layout
        target = self._selection.session, layout.grid, layout.activity
        if target == self._focus_target:
            self._arrange()
        else:
            self._focus_target = target
            self._reveal()
            self.focus_target_changed.emit()

    def _fit(self) -> None:
        width, height, bar = self.width(), self.height(), self.scroll_bar
        self._grid = grid = Grid.fit(len(self._cells), width, height)
        self._floor.resize(width - SCROLL_BAR_PX * bool(grid.hidden_rows), height)
        self.empty.resize(width, height)
        bar.blockSignals(True)
        bar.setRange(0, grid.hidden_rows)
        bar.blockSignals(False)
        bar.setPageStep(grid.rows_in_view)
        bar.setGeometry(width - SCROLL_BAR_PX, 0, SCROLL_BAR_PX, height)
        bar.setVisible(grid.hidden_rows > 0)

    def _selected_cell(self) -> list[int]:
        if not (session := self._selection.session):
            return []
        leaf = leaf_of(session)
        if leaf in self._cells:
            return [self._cells.index(leaf)]
        return [index for index, cell in enumerate(self._cells) if leaf in leaves(cell)]

    def _reveal(self) -> None:
        before = top = self.scroll_bar.value()
        for index in self._selected_cell():
            row = index // self._grid.cols
            top = max(row + 1 - self._grid.rows_in_view, min(top, row))
        self.scroll_bar.setValue(top)
        if top == before:
            self._arrange()

    def _follow_typing(self) -> None:
        if self.tile and not self.tile.geometry().intersects(self.rect()):
            self._reveal()
        self.worked_in.emit()

    def _spread(self, indexes: Iterable[int]) -> list[tuple[Tree, Box]]:
        view = self.scroll_bar.value(), self._floor.width(), self._floor.height()
        return [part for i in indexes for part in spread(self._cells[i], self._grid.box(i, *view))]

    def _scroll(self, row: int) -> None:
        view = self._floor.width(), self._floor.height()
        now, before = (self._grid.box(0, top, *view).y for top in (row, self._top_row))
        self._floor.slide(now - before)
        self._arrange()

    def _arrange(self) -> None:
        self._top_row = self.scroll_bar.value()
        # The selected tile stays when it is scrolled out of view, because it has the keyboard.
        parts = self._spread(sorted({*self._grid.in_view(self._top_row), *self._selected_cell()}))
        places = {self._tiling.handle(tree): box for tree, box in parts if isinstance(tree, Leaf)}
        same = places.keys() == self.places.keys()
        self.broadcasting &= same and not (self._grid.hidden_rows or self._tiling.layout.activity)
        self._arranging = True
        try:
            self._cast.arrange(places, {session: self._role_of(session, len(places)) for session in places})
            self.empty.setVisible(not places)
        finally:
            self._arranging = False
        self._floor.divide([(tree, box) for tree, box in parts if isinstance(tree, Split)])
        self.arranged.emit()

    def _role_of(self, session: SessionHandle, count: int) -> Role:
        layout, selected = self._tiling.layout, session == self._selection.session
        framed, scrolls = layout.grid is not None or count > 1, self._grid.hidden_rows > 0
        broadcasting = self.broadcasting and not session.record.acp
        return Role(selected, framed, layout.grid, scrolls, layout.activity, broadcasting)

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """A click selects a tile, so actions always mean the session that has the keyboard."""
        tile = next((tile for tile in self.shown if focused and tile.isAncestorOf(focused)), None)
        if tile and not self._arranging:
            self._selection.go_to(tile.session)
            if focused is tile:
                tile.take_keyboard()
