"""The rows in view. The place is a row and not a distance, so nothing above it can move the view."""

import atexit
import functools
import time
from collections.abc import Callable, Iterable

from PySide6.QtCore import QCoreApplication, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from hivegui.parts.sliding import slide
from hivegui.review.syntax import Syntax
from hivegui.theme.tokens import L, Palette, S
from hivegui.transcript.book import Book, Spot
from hivegui.transcript.painting import Highlight, Placed, paint_row
from hivegui.transcript.press import Press
from hivegui.transcript.rows import Row, Style
from wire.topics.transcript import Entry

MAX_COLUMN_EMS = 60
FRAME_MS = 12
SCROLL_BAR_PX = 10
LINES_PER_NOTCH, ANGLE_PER_NOTCH = 3, 120

# A row, and how many of its pixels lie above the view.
Top = tuple[Spot, int]
FIRST: Top = Spot(0, 0), -S


@functools.cache
def _syntax() -> Syntax:
    """One lexer's process serves every transcript."""
    app = QCoreApplication.instance()
    assert app
    syntax = Syntax(app)
    atexit.register(syntax.stop)
    return syntax


def column_of(width_px: int, size_px: int) -> tuple[int, int]:
    """The left and the width of the text, whose lines stay short enough to read."""
    column_px = max(1, min(width_px - 2 * L, MAX_COLUMN_EMS * size_px))
    return (width_px - column_px) // 2, column_px


class Page(QWidget):
    laid_out = Signal()

    def __init__(self, book: Book, palette: Palette, size_px: int) -> None:
        super().__init__()
        self.book = book
        self.placed: list[Placed] = []
        self.press = Press(palette, size_px, 0, _syntax())
        self.takes_wheel = self.shows_end = True
        # While this is set, the end coming into view does not set the view moving again.
        self.is_held = False
        self.hovered: Spot | None = None
        self.highlighters: list[Callable[[Placed], Iterable[Highlight]]] = []
        self.answers_px: Callable[[int], int] = lambda entry: 0
        # None while the view follows the end.
        self._top: Top | None = None
        self._shown = FIRST
        self._frame = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame.timeout.connect(self.lay_out)
        self._next_frame_at = 0.0
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.bar.setAccessibleName("Place in the transcript")
        self.bar.setCursor(Qt.CursorShape.ArrowCursor)
        self.bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.bar.valueChanged.connect(self._drag)
        _syntax().arrived.connect(self.refresh)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def follows(self) -> bool:
        return self._top is None

    @property
    def line_px(self) -> int:
        return self.press.size_px * 3 // 2

    def configure(self, palette: Palette, size_px: int) -> None:
        wanted = palette, size_px, column_of(self.width(), size_px)[1]
        if wanted != (self.press.palette, self.press.size_px, self.press.width_px):
            self.press = Press(*wanted, _syntax())
            self.update()
        self.lay_out()

    def replace(self, entries: list[Entry]) -> None:
        """The view stays with its entry when older ones have been dropped."""
        before = self.book.entries
        self.book.replace(entries)
        if self._top and len(entries) < len(before) and self._top[0].entry < len(before):
            (index, row), hidden_px = self._top
            same = [at for at, entry in enumerate(entries[: index + 1]) if entry == before[index]]
            self._top = (Spot(same[-1], row), hidden_px) if same else FIRST
        self.lay_out()

    def refresh(self) -> None:
        """Many changes make one frame."""
        if self.isVisible() and not self._frame.isActive():
            self._frame.start(max(0, round(1000 * (self._next_frame_at - time.monotonic()))))

    def pin(self) -> None:
        self._top = self._shown

    def follow(self) -> None:
        self._top = None
        self.lay_out()

    def scroll_by(self, distance_px: int) -> None:
        spot, hidden_px = self._shown
        self._top = spot, hidden_px + distance_px
        self.lay_out()

    def scroll_to(self, spot: Spot, inside_px: int = 0) -> None:
        """Puts that point of a row a third of the way down."""
        self._top = spot, inside_px - self.height() // 3
        self.lay_out()

    def lay_out(self) -> None:
        if not self.isVisible():
            return
        self._frame.stop()
        started, before = time.monotonic(), self.placed
        top = self._top and self._settled(*self._top)
        end_px = self._place(top) if top else 0
        self.shows_end = end_px <= self.height() + self.line_px
        if not top or end_px <= self.height() - S:
            # A held view keeps its place at the very end too, but never shows room past it.
            top = self._settled(self.book.end, S - self.height())
            self._place(top)
            self._top = top if self._top and self.is_held else None
        else:
            self._top = top
        self._shown = top
        self._follow_with_bar()
        # A costly row leaves the keyboard as much time as it takes.
        now = time.monotonic()
        self._next_frame_at = max(started + FRAME_MS / 1000, now + (now - started))
        self._repaint_since(before)
        self.laid_out.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.configure(self.press.palette, self.press.size_px)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.bar.setGeometry(self.width() - SCROLL_BAR_PX, 0, SCROLL_BAR_PX, self.height())
        self.configure(self.press.palette, self.press.size_px)

    def wheelEvent(self, event: QWheelEvent) -> None:
        by_notches = event.angleDelta().y() * LINES_PER_NOTCH * self.line_px // ANGLE_PER_NOTCH
        event.setAccepted(self.takes_wheel)
        if self.takes_wheel:
            self.scroll_by(-(event.pixelDelta().y() or by_notches))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self.press.inks.canvas)
            for placed in self.placed:
                if event.region().intersects(placed.rect):
                    highlights = [each for find in self.highlighters for each in find(placed)]
                    paint_row(painter, self.press, placed, highlights, placed.spot == self.hovered)

    def _repaint_since(self, before: list[Placed]) -> None:
        """Rows that have only moved keep their pixels, since a page of text takes a frame to paint."""
        tops = {each.spot: each.rect.top() for each in before}
        shift_px = next((each.rect.top() - tops[each.spot] for each in self.placed if each.spot in tops), 0)
        left, width = column_of(self.width(), self.press.size_px)
        slide(self, QRect(left, 0, width, self.height()), QPoint(0, shift_px))
        moved = {each.spot: each._replace(rect=each.rect.translated(0, shift_px)) for each in before}
        changed = [each for each in self.placed if moved.get(each.spot) != each]
        kept = {each.spot for each in self.placed} - {each.spot for each in changed}
        for each in (*changed, *(each for each in moved.values() if each.spot not in kept)):
            self.update(each.rect)

    def _height(self, spot: Spot, row: Row) -> int:
        slug = self.press.slug(row)
        return self.answers_px(spot.entry) + slug.gap_below if row.style is Style.ANSWERS else slug.height

    def _settled(self, spot: Spot, hidden_px: int) -> Top:
        """The same place, told by the row that the view's edge crosses."""
        if hidden_px < 0:
            for earlier, row in self.book.backwards(spot):
                hidden_px += self._height(earlier, row)
                if hidden_px >= 0:
                    return earlier, hidden_px
            return FIRST[0], max(hidden_px, FIRST[1])
        for later, row in self.book.onwards(spot):
            if hidden_px < (height := self._height(later, row)):
                return later, hidden_px
            hidden_px -= height
        return self.book.end, 0

    def _place(self, top: Top) -> int:
        """Returns where the last row ends."""
        left, width = column_of(self.width(), self.press.size_px)
        y, self.placed = -top[1], []
        for spot, row in self.book.onwards(top[0]):
            if y > self.height() + self.line_px:
                break
            rect = QRect(left, y, width, self._height(spot, row))
            self.placed.append(Placed(spot, row, self.press.slug(row, is_in_view=True), rect))
            y += rect.height()
        return y

    def _follow_with_bar(self) -> None:
        bar, heights, (spot, _) = self.bar, self.book.guessed_px, self._shown
        bar.setVisible(not (self.follows and self._shown == FIRST))
        if bar.isSliderDown() or spot.entry >= len(heights):
            return
        above = sum(heights[: spot.entry]) + heights[spot.entry] * spot.row // max(
            1, len(self.book.rows(spot.entry))
        )
        most = max(above + (not self.follows), sum(heights) - self.height(), 1)
        bar.blockSignals(True)
        bar.setRange(0, most)
        bar.setPageStep(self.height())
        bar.setSingleStep(self.line_px)
        bar.setValue(most if self.follows else above)
        bar.blockSignals(False)

    def _drag(self, value: int) -> None:
        self._top = FIRST if value == 0 else (self.book.end, 0)
        for index, height in enumerate(self.book.guessed_px if 0 < value < self.bar.maximum() else ()):
            if value < height:
                self._top = Spot(index, len(self.book.rows(index)) * value // height), 0
                break
            value -= height
        self.lay_out()
