"""A table of actions and their keys."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from hivegui.theme.keys import caps_width, paint_caps
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import ROW_HEIGHT, SMALL_TEXT, XS, M, S, font
from hivegui.theme.widgets import MEDIUM

Index = QModelIndex | QPersistentModelIndex
# How much wider the titles are than a column of keys.
TITLE_SHARES = 1.3


class Line(NamedTuple):
    action: str
    title: str
    # For each column after the title, its shortcuts.
    columns: tuple[tuple[str, ...], ...]
    is_own: bool = False


class ShortcutTable(QTreeView):
    def __init__(self, theme: Theme) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True)
        self.lines: list[Line] = []
        self._model = QStandardItemModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(theme, self))
        self.setProperty("role", "list")
        self.setAccessibleName("Shortcuts")
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header().setSectionsMovable(False)
        self.header().setFont(font(SMALL_TEXT))

    @property
    def line(self) -> Line | None:
        index = self.currentIndex()
        return self.lines[index.row()] if index.isValid() else None

    def show_lines(self, headings: Sequence[str], lines: list[Line]) -> None:
        """Keeps the highlight on the same action."""
        current, scrolled = self.line and self.line.action, self.verticalScrollBar().value()
        self._model.clear()
        self.lines = lines
        self._model.setHorizontalHeaderLabels(list(headings))
        for line in lines:
            texts = (line.title, *(" or ".join(shortcuts) or "None" for shortcuts in line.columns))
            self._model.appendRow([QStandardItem(text) for text in texts])
        self._share_width()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self.setCurrentIndex(
            self._model.index(next((n for n, x in enumerate(lines) if x.action == current), 0), 0)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        count = self._model.columnCount()
        share = self.viewport().width() / (count - 1 + TITLE_SHARES)
        for place in range(count):
            self.setColumnWidth(place, int(share * (1 if place else TITLE_SHARES)))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 2 * ROW_HEIGHT)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        for place in range(self._model.columnCount()):
            cell, own = self._model.index(index.row(), place), QStyleOptionViewItem(option)
            own.rect = self.visualRect(cell)
            self.itemDelegate().paint(painter, own, cell)


class _Cells(QStyledItemDelegate):
    def __init__(self, theme: Theme, table: ShortcutTable) -> None:
        super().__init__(table)
        self._theme, self._table = theme, table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, palette = self._table.lines[index.row()], self._theme.palette
        cell = RowPainter(painter, option.rect)
        if index.column():
            self._paint_keys(painter, option.rect.adjusted(S, 0, -XS, 0), line.columns[index.column() - 1])
            return
        if index.row() == self._table.currentIndex().row():
            whole = QRect(0, option.rect.top(), self._table.viewport().width(), option.rect.height())
            RowPainter(painter, whole).highlight(
                palette.chosen, palette.accent if self._table.hasFocus() else ""
            )
        if line.is_own:
            cell.icon("pencil", palette.color("accent"), M, right=True)
        cell.text(line.title, font(), palette.color("text"))

    def _paint_keys(self, painter: QPainter, room: QRect, shortcuts: tuple[str, ...]) -> None:
        if not shortcuts:
            painter.setFont(font(SMALL_TEXT - 1, MEDIUM))
            painter.setPen(self._theme.palette.color("faint"))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, "–")
        for number, text in enumerate(shortcuts):
            if number and caps_width([text]) > room.width():
                paint_caps(painter, room, [f"+{len(shortcuts) - number}"])
                break
            paint_caps(painter, room, [text])
            room.setLeft(room.left() + caps_width([text]) + XS + 1)
