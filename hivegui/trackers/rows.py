"""A tracker as a table model. It holds only a stretch of rows around those in view."""

import statistics
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal

from hivegui.activity.line_list import Index
from hivegui.model.fetcher import Fetcher
from hivegui.model.host import ProjectHandle
from wire.topics.tasks import TaskState
from wire.topics.trackers import GetTrackerPage, Page

STRETCH_ROWS = 400
# The next stretch is fetched while this many rows are still in hand.
SPARE_ROWS = 80
TASK_COLUMN = 0
TOP = QModelIndex()


class Row(NamedTuple):
    rowid: int
    cells: list[Any]
    # Those of its newest task.
    ref: str
    state: TaskState | None


class Order(NamedTuple):
    by: str | None = None
    descending: bool = False
    holding: str = ""


def text_of(cell: object) -> str:
    return "" if cell is None else str(cell)


class Rows(QAbstractTableModel):
    arriving = Signal()
    # With how far the rows in view have moved down.
    arrived = Signal(int)

    def __init__(self, project: ProjectHandle, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.name = project, name
        self.order = Order()
        self.columns: list[str] = []
        self.total = 0
        # By position.
        self.held: dict[int, Row] = {}
        self._seen = range(0)
        # The order of the rows that are held, and of those on their way, with their offset.
        self._held_order, self._asked = self.order, (self.order, 0)
        # How far the rows in view are thought to have moved, while they are being looked for.
        self._lead = 0
        self.fetcher = Fetcher(project.host, self, self._verb, self._take)
        project.host.synced.connect(self.fetcher.fetch)
        project.host.trackers_changed.connect(self._follow)
        self.fetcher.fetch()

    def rowCount(self, parent: Index = TOP) -> int:
        return self.total

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.columns) + 1

    def headerData(self, section: int, way: Qt.Orientation, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or way is not Qt.Orientation.Horizontal:
            return None
        if section == TASK_COLUMN:
            return "Task"
        name = self.columns[section - 1]
        return name + ("  ↓" if self.order.descending else "  ↑") * (name == self.order.by)

    def data(self, index: Index, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole or not (row := self.held.get(index.row())):
            return None
        if index.column() == TASK_COLUMN:
            return f"{row.ref}: {row.state}" if row.state else ""
        return text_of(row.cells[index.column() - 1])

    def arrange(self, order: Order) -> None:
        """The view starts again from the top."""
        self.order, self._lead, self._seen = order, 0, range(len(self._seen))
        self.fetcher.fetch()

    def look_at(self, seen: range) -> None:
        self._seen = seen
        edges = max(0, seen.start - SPARE_ROWS), min(self.total, seen.stop + SPARE_ROWS) - 1
        if self.total and not all(edge in self.held for edge in edges) and self._offset != self._asked[1]:
            self.fetcher.fetch()

    def position_of(self, rowid: int | None) -> int | None:
        return next((position for position, row in self.held.items() if row.rowid == rowid), None)

    def page(self, offset: int, count: int) -> GetTrackerPage:
        return GetTrackerPage(self.project.id, self.name, offset, count, *self.order)

    @property
    def _offset(self) -> int:
        return max(0, (self._seen.start + self._seen.stop - STRETCH_ROWS) // 2 + self._lead)

    def _follow(self, project: str) -> None:
        if project == self.project.id:
            self.fetcher.fetch_soon()

    def _verb(self) -> GetTrackerPage:
        self._asked = self.order, self._offset
        return self.page(self._offset, STRETCH_ROWS)

    def _take(self, page: Page) -> None:
        order, offset = self._asked
        if order != self.order:
            return
        fresh = dict(
            enumerate((_row(page, *each) for each in zip(page.rowids, page.cells, strict=True)), offset)
        )
        # At the very top the view stays there, and shows what comes in.
        is_anchored = order == self._held_order and self._seen.start > 0
        before = {self.held[at].rowid: at for at in self._seen if is_anchored and at in self.held}
        moves = [at - before[row.rowid] for at, row in fresh.items() if row.rowid in before]
        if before and not moves and not self._lead and page.total != self.total:
            # They are further off than a stretch reaches, so what came or went did so above them.
            self._lead = page.total - self.total
            self.fetcher.fetch()
            return
        self.arriving.emit()
        self.held, self._held_order, self._lead = fresh, order, 0
        self._resize(page)
        self.arrived.emit(statistics.mode(moves) if moves else 0)

    def _resize(self, page: Page) -> None:
        if page.columns != self.columns:
            self.beginResetModel()
            self.columns, self.total = page.columns, page.total
            self.endResetModel()
        elif page.total > self.total:
            self.beginInsertRows(TOP, self.total, page.total - 1)
            self.total = page.total
            self.endInsertRows()
        elif page.total < self.total:
            self.beginRemoveRows(TOP, page.total, self.total - 1)
            self.total = page.total
            self.endRemoveRows()


def _row(page: Page, rowid: int, cells: list[Any]) -> Row:
    ref, state = page.tasks.get(rowid, ("", ""))
    return Row(rowid, cells, ref, TaskState(state) if state else None)
