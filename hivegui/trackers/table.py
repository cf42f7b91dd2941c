"""A tracker's table. It paints its cells and keeps its selection itself, since Qt would visit every row."""

import bisect
import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QTableView, QToolTip

from hivegui.actions.layouts import COMMANDING, latin_key
from hivegui.activity.line_list import Index
from hivegui.model.wording import one_line
from hivegui.parts.prompt_field import ENTER
from hivegui.runs.cards import TINT_ALPHA, faded
from hivegui.runs.looks import TASK_MARKS
from hivegui.theme.icons import paint_icon
from hivegui.theme.marks import MARK_PX, centred
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, XL, XS, M, S, font
from hivegui.theme.widgets import MEDIUM, plain_tooltip
from hivegui.trackers.rows import TASK_COLUMN, Row, Rows, text_of
from wire.topics.tasks import TaskState

ROW_PX, TASK_PX, MIN_COLUMN_PX, MAX_COLUMN_PX = 28, 128, 96, 380
# Workers will fill such a column.
UNFILLED_PX = 160
MEASURED_ROWS, SHOWN_CHARACTERS = 40, 200
SHIFT = Qt.KeyboardModifier.ShiftModifier


class Corner(NamedTuple):
    """Of the selection. It follows its row when that moves."""

    position: int = 0
    column: int = 1
    rowid: int | None = None


class Table(QTableView):
    # With the REF of a row's task, or "" if it has none.
    opened = Signal(str)
    copy_wanted = Signal()

    def __init__(self, rows: Rows, theme: Theme) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.rows, self._theme = rows, theme
        self.anchor = self.current = Corner()
        self._is_extending = self._is_following = False
        self._held_top, self._held_picture = 0, ""
        self._measured: list[str] = []
        self.setModel(rows)
        face = font()
        # Scripts that need shaping still get it.
        face.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
        self.setFont(face)
        metrics = QFontMetricsF(self.font())
        self._advance: Callable[[str], float] = functools.cache(metrics.horizontalAdvance)
        self._baseline_px = round((ROW_PX - metrics.height()) / 2 + metrics.ascent())
        self.setAccessibleName(rows.name)
        self.setProperty("role", "clear")
        # Then scrolling moves the pixels, and paints only the rows that come into view.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_PX)
        header = self.horizontalHeader()
        header.setFont(font(SMALL_TEXT, MEDIUM))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self.sort_by)
        rows.arriving.connect(self._hold_place)
        rows.arrived.connect(self._follow_rows)

    @property
    def selection(self) -> tuple[range, range]:
        """Its positions and its columns."""
        top, bottom = sorted((self.anchor.position, self.current.position))
        left, right = sorted((self.anchor.column, self.current.column))
        return range(top, bottom + 1), range(left, right + 1)

    def sort_by(self, column: int) -> None:
        """Up, then down, then as they were added."""
        if column != TASK_COLUMN:
            order, name = self.rows.order, self.rows.columns[column - 1]
            is_again = order.by == name
            by = None if is_again and order.descending else name
            self.rows.arrange(order._replace(by=by, descending=is_again and not order.descending))
            self.start_over(column)

    def start_over(self, column: int) -> None:
        self.setCurrentIndex(self.rows.index(0, column))
        self.anchor = self.current = Corner(0, column)
        self.scrollToTop()

    def currentChanged(self, current: Index, previous: Index) -> None:
        if current.isValid() and not self._is_following:
            super().currentChanged(current, previous)
            self.current = self._corner(current.row(), current.column())
            self.anchor = self.anchor if self._is_extending else self.current
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ends: dict[int, int] = {Qt.Key.Key_Home: 0, Qt.Key.Key_End: self.rows.total - 1}
        self._is_extending = bool(event.modifiers() & SHIFT)
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.start_over(1)
            self.anchor = Corner(self.rows.total - 1, len(self.rows.columns))
            self.viewport().update()
        elif event.key() in ENTER:
            self._open()
        elif event.key() in ends:
            self.setCurrentIndex(self.rows.index(ends[event.key()], self.current.column))
        elif latin_key(event) == Qt.Key.Key_S and not event.modifiers() & COMMANDING:
            self.sort_by(self.current.column)
        elif event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)
        self._is_extending = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event, extending=bool(event.modifiers() & SHIFT))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._point_at(event, extending=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._open()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self.indexAt(event.pos()).data()
            QToolTip.showText(event.globalPos(), plain_tooltip(text) if text else "", self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        top, area = self.verticalScrollBar().value(), event.rect()
        self.rows.look_at(self._in_view)
        first, last = self.columnAt(area.left()), self.columnAt(area.right())
        columns = range(max(0, first), last + 1 if last >= 0 else self.rows.columnCount())
        spans = {
            column: (self.columnViewportPosition(column), self.columnWidth(column)) for column in columns
        }
        palette, (chosen, across) = self._theme.palette, self.selection
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, QColor(palette.raised))
            for position in range(top + area.top() // ROW_PX, top + area.bottom() // ROW_PX + 1):
                if position >= self.rows.total:
                    break
                y, row = (position - top) * ROW_PX, self.rows.held.get(position)
                painter.fillRect(area.x(), y + ROW_PX - 1, area.width(), 1, QColor(palette.hover))
                if row and row.state is TaskState.FAILED:
                    painter.fillRect(
                        area.x(), y, area.width(), ROW_PX, faded(palette.color("bad"), TINT_ALPHA)
                    )
                for column, (x, width) in spans.items() if position in chosen else ():
                    cell = QRect(x, y, width, ROW_PX)
                    painter.fillRect(cell, QColor(palette.chosen if column in across else palette.hover))
                    if (position, column) == self.current[:2] and self.hasFocus():
                        painter.setPen(palette.color("accent"))
                        painter.drawRect(cell.adjusted(0, 0, -1, -1))
                if row:
                    self._paint_row(painter, row, y, spans)

    def _paint_row(self, painter: QPainter, row: Row, y: int, spans: dict[int, tuple[int, int]]) -> None:
        palette, baseline = self._theme.palette, y + self._baseline_px
        if TASK_COLUMN in spans and row.state:
            x, _ = spans[TASK_COLUMN]
            mark, title = TASK_MARKS[row.state], row.state.title()
            place = centred(QRect(x + S, y, MARK_PX, ROW_PX), MARK_PX)
            paint_icon(painter, place, mark.icon, palette.color(mark.tone))
            painter.setPen(palette.color(mark.tone if mark.tone in ("bad", "accent") else "muted"))
            title = "Dead letter" if row.state is TaskState.FAILED else title
            painter.drawText(x + MARK_PX + 2 * S, baseline, title)
        painter.setPen(palette.color("text"))
        for column, (x, width) in spans.items():
            if column != TASK_COLUMN and (text := one_line(text_of(row.cells[column - 1]), SHOWN_CHARACTERS)):
                painter.drawText(x + S, baseline, self._fit(text, width - 2 * S))

    def _fit(self, text: str, room_px: int) -> str:
        """Qt's eliding costs as much as drawing, so it sees only text that is near the edge or past it."""
        ends = list(itertools.accumulate(map(self._advance, text)))
        if ends[-1] < room_px - XS:
            return text
        start = text[: bisect.bisect(ends, room_px + XL) + 1]
        return self.fontMetrics().elidedText(
            start + "…" * (start != text), Qt.TextElideMode.ElideRight, room_px
        )

    def _point_at(self, event: QMouseEvent, extending: bool) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self._is_extending = extending
            self.setCurrentIndex(index)
            self.currentChanged(index, index)
            self._is_extending = False

    def _corner(self, position: int, column: int) -> Corner:
        row = self.rows.held.get(position)
        return Corner(position, column, row.rowid if row else None)

    def _open(self) -> None:
        if row := self.rows.held.get(self.current.position):
            self.opened.emit(row.ref)

    @property
    def _in_view(self) -> range:
        top = self.verticalScrollBar().value()
        return range(top, top + self.viewport().height() // ROW_PX + 1)

    def _picture(self) -> str:
        """What the cells in view are painted from. As text, since 1 equals 1.0."""
        rows = [self.rows.held.get(position) for position in self._in_view]
        return repr((rows, self.rows.total, self.selection, self.current[:2]))

    def _hold_place(self) -> None:
        """Qt moves the view and the current cell when the table shrinks."""
        self._held_top, self._is_following = self.verticalScrollBar().value(), True
        self._held_picture = self._picture()

    def _follow_rows(self, moved: int) -> None:
        if self.rows.columns != self._measured:
            self._measure()
        self.updateGeometries()
        self.verticalScrollBar().setValue(self._held_top + moved)
        self.anchor, self.current = (self._found_again(each, moved) for each in (self.anchor, self.current))
        self.setCurrentIndex(self.rows.index(self.current.position, self.current.column))
        self._is_following = False
        self.rows.look_at(self._in_view)
        self.horizontalHeader().viewport().update()
        # Most stretches are fetched ahead of the view, and change nothing in it.
        if self._picture() != self._held_picture:
            self.viewport().update()

    def _found_again(self, corner: Corner, moved: int) -> Corner:
        position = self.rows.position_of(corner.rowid)
        if position is None:
            position = max(0, min(corner.position + moved, self.rows.total - 1))
        found = self._corner(position, min(corner.column, len(self.rows.columns)))
        return found if position in self.rows.held else found._replace(rowid=corner.rowid)

    def _measure(self) -> None:
        some, metrics = list(self.rows.held.values())[:MEASURED_ROWS], self.fontMetrics()
        self._measured = self.rows.columns if some else []
        self.setColumnWidth(TASK_COLUMN, TASK_PX)
        for number, name in enumerate(self.rows.columns):
            texts = name, *(one_line(text_of(row.cells[number]), SHOWN_CHARACTERS) for row in some)
            least_px = MIN_COLUMN_PX if any(texts[1:]) else UNFILLED_PX
            wanted_px = max(map(metrics.horizontalAdvance, texts)) + XL + M
            self.setColumnWidth(number + 1, max(least_px, min(wanted_px, MAX_COLUMN_PX)))
