"""The widget that shows the terminal. It keeps cells, and works out what each frame must paint again."""

import math
import time
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QHideEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from hivegui.terminal.atlas import atlas_for
from hivegui.terminal.blinking import Blinker
from hivegui.terminal.compositor import Look
from hivegui.terminal.crop import around_cursor
from hivegui.terminal.metrics import Metrics
from hivegui.terminal.mirror import Mirror
from hivegui.terminal.overlays import paint_bookmark, paint_preedit
from hivegui.terminal.pacer import Pacer
from hivegui.terminal.painting import paint_cells, runs, widened
from wire.colors import Colors
from wire.topics.sessions import MAX_COLS, Size
from wire.vt.cells import Words
from wire.vt.mouse import Spot
from wire.vt.picture import Crop, Cursor, CursorShape, Picture

RECROP_MS = 100


class Canvas(QWidget):
    # Emitted before each frame, for whatever follows the viewport.
    refreshing = Signal()
    got_focus = Signal()

    def __init__(self, mirror: Mirror, colors: Colors, metrics: Metrics, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._mirror, self._colors, self.metrics = mirror, colors, metrics
        self._picture: Picture | None = None
        self._room = metrics.fit(self.size())
        self._crop = Crop(range(0), range(0))
        self._spans: dict[int, list[slice]] = {}
        self._marks: Words | None = None
        self._bookmark_y: int | None = None
        # Rows that were painted before all their glyphs were in the atlas.
        self._unfinished: set[int] = set()
        self._focused = self.on_screen = self._is_changing = self._is_outdated = False
        self.preedit = ""
        self._top = 0

        self.pacer = Pacer(self._refresh, self)
        self._hold_timer = QTimer(self, singleShot=True)
        self._hold_timer.timeout.connect(self.request)
        self._blinker = Blinker(self._repaint_rows, self)
        mirror.replaced.connect(self._start_over)
        mirror.changed.connect(self.request)

    def configure(self, colors: Colors, metrics: Metrics) -> None:
        self._colors, self.metrics, self._room = colors, metrics, metrics.fit(self.size())
        if self.on_screen:
            self.update()
            self._refresh()

    def request(self) -> None:
        if self.on_screen:
            self.pacer.request()

    def mark(self, attribute: int, spans: list[slice]) -> None:
        """Gives an attribute to these cells alone, from the next frame on."""
        self._spans[attribute] = spans

    def set_focused(self, focused: bool) -> None:
        self._focused = self.pacer.goes_first = focused
        if focused:
            self.got_focus.emit()
        if self._picture and self.on_screen:
            self._blinker.restart(self._picture, self._focused)
            self.update(self._around(self._picture.cursor))

    def set_preedit(self, text: str) -> None:
        if text != self.preedit:
            self.preedit = text
            self.update()

    def spot(self, point: QPointF) -> Spot:
        return self.metrics.spot(point, self._crop.cols.start, self._crop.rows.start)

    def cell_rect(self, x: int, y: int, cols: int = 1, rows: int = 1) -> QRect:
        return self.metrics.rect(x - self._crop.cols.start, y - self._crop.rows.start, cols, rows)

    def cursor_rect(self) -> QRect:
        return self.cell_rect(*self._mirror.terminal.cursor)

    def showEvent(self, event: QShowEvent) -> None:
        self.on_screen = True
        self._refresh()
        if self._picture:
            self._blinker.restart(self._picture, self._focused)

    def hideEvent(self, event: QHideEvent) -> None:
        self.on_screen = False
        if self._is_outdated:
            # It holds the terminal that was replaced, with all its history.
            self._picture = None
        self.pacer.cancel()
        self._hold_timer.stop()
        self._blinker.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._room = self.metrics.fit(self.size())
        if not (self._picture and self.on_screen):
            return
        if self._room.cols < len(self._crop.cols) and self._room.rows >= len(self._crop.rows):
            # While an edge is dragged in, it only covers text, whose pixels are then all at hand.
            self._hold_timer.start(RECROP_MS)
        else:
            self._refresh()

    def _start_over(self) -> None:
        if self.on_screen and self._picture:
            # A flood brings many snapshots, and painting each at once would put the window behind.
            self._is_outdated = self._is_changing = True
            self.request()
            return
        self._picture, self._room = None, self.metrics.fit(self.size())
        if self.on_screen:
            self._refresh()

    def _refresh(self, at_once: bool = False) -> None:
        if self._mirror.is_reflowing or not self._mirror.replica.terminal:
            return
        started = time.perf_counter()
        self._mirror.viewport.settle()
        self.refreshing.emit()
        region, top = QRegion(), self._mirror.viewport.extent.top
        if (picture := self._picture) and not self._is_outdated:
            cursor, palette = picture.cursor, picture.palette
            # First, because a hold that ran out during this frame would leave nothing to ask for the next.
            if hold_left_s := picture.hold_left_s:
                self._hold_timer.start(math.ceil(hold_left_s * 1000))
            if shift := self._shift_pixels(picture, top - self._top):
                # The old cursor has moved with them.
                region += self._around(cursor and cursor._replace(y=cursor.y - shift))
            region += self._region(*picture.update(self._choose_crop))
            # A new size brings a new palette too, and either changes the margins.
            whole = picture.palette is not palette
            if shift or picture.cursor != cursor:
                region += self._around(cursor) + self._around(picture.cursor)
        else:
            picture, whole = Picture(self._mirror.terminal, self._choose_crop), True
            self._picture, self._is_outdated = picture, False
        if rows := [*self._update_marks(picture), *self._update_bookmark(picture), *self._unfinished]:
            region += self._region(rows)
            self._unfinished.clear()
        whole |= picture.crop != self._crop
        self._crop, self._top = picture.crop, top
        self.pacer.spent(time.perf_counter() - started)
        self._is_changing |= not (whole or region.isEmpty())
        if whole or (self.preedit and not region.isEmpty()):
            self.update()
        elif at_once:
            self.repaint(region)
            self._wait_for_x_server()
        else:
            self.update(region)
        if whole or not region.isEmpty():
            self._blinker.restart(picture, self._focused)

    def _shift_pixels(self, picture: Picture, rows: int) -> int:
        """Moving text that has only scrolled is much quicker than composing it again."""
        crop, metrics = picture.crop, self.metrics
        overlaid = (
            self.preedit or self._marks is not None or self._bookmark_y in crop.rows or self._unfinished
        )
        if not 0 < rows < len(crop.rows) or overlaid or picture.hold_left_s or not metrics.is_whole:
            return 0
        picture.shift_up(rows)
        grid = metrics.rect(0, 0, len(crop.cols), len(crop.rows))
        self.scroll(0, -rows * metrics.rect(0, 0, 1, 1).height(), grid)
        return rows

    def _wait_for_x_server(self) -> None:
        """Qt would otherwise do this at the next echo, before it paints over pixels that it has sent."""
        if QGuiApplication.platformName() == "xcb":
            store = self.backingStore()
            store.beginPaint(QRegion(self.window().rect()))
            store.endPaint()

    def _choose_crop(self, cursor: Cursor | None, size: Size, before: Crop | None) -> Crop:
        return around_cursor(self._mirror.terminal, self._mirror.viewport, cursor, size, self._room, before)

    def _update_marks(self, picture: Picture) -> list[int]:
        before, marked = self._marks, any(self._spans.values())
        if before is None and not marked:
            return []
        marks = np.zeros(picture.cells.shape[1:], np.uint32)
        flat = marks.reshape(-1)
        for attribute, spans in self._spans.items():
            for span in spans:
                flat[span] |= attribute
        self._marks = marks if marked else None
        changed = marks if before is None or before.shape != marks.shape else marks ^ before
        return np.flatnonzero(changed.any(axis=1)).tolist()

    def _update_bookmark(self, picture: Picture) -> list[int]:
        """Gives the rows that it has left or reached."""
        before, row = self._bookmark_y, self._mirror.first_new_row
        y = None if row is None else row - self._mirror.viewport.extent.top
        # A picture that is held still shows an earlier terminal.
        if y == before or picture.hold_left_s:
            return []
        self._bookmark_y = y
        edges = [edge for edge in (before, y) if edge is not None and 0 <= edge < picture.cells.shape[1]]
        return [*edges, *(edge - 1 for edge in edges)]

    def _region(self, rows: Iterable[int], cols: range = range(MAX_COLS)) -> QRegion:
        """Where a change to those cells can show."""
        region, reached = QRegion(), widened(cols, self._crop.cols)
        for run in runs(sorted(set(rows))) if reached else ():
            region += self.cell_rect(reached.start, run.start, len(reached), len(run))
        return region

    def _around(self, cursor: Cursor | None) -> QRegion:
        return self._region([cursor.y], range(cursor.x, cursor.x + 1)) if cursor else QRegion()

    def _repaint_rows(self, rows: list[int]) -> None:
        self.update(self._region(rows))

    def _look(self, picture: Picture) -> Look:
        cursor, off, shape = picture.cursor, self._blinker.is_off, None
        if cursor and cursor.visible and not self.preedit and not (off and cursor.blinking):
            shape = cursor.shape if self._focused else CursorShape.HOLLOW
        return Look(self._colors, shape, off, self._marks)

    def paintEvent(self, event: QPaintEvent) -> None:
        started = time.perf_counter()
        if not (picture := self._picture):
            with QPainter(self) as painter:
                painter.fillRect(event.rect(), QColor(self._colors.background))
            return
        metrics, crop, atlas = self.metrics, picture.crop, atlas_for(self.metrics.face)
        above, cols = crop.rows.start, crop.cols.stop
        is_changing, self._is_changing = self._is_changing, False
        with QPainter(self) as painter:
            rows = paint_cells(painter, event, metrics, atlas, picture, self._look(picture), is_changing)
            if (y := self._bookmark_y) is not None and y in crop.rows and {y - 1, y} & {*rows}:
                paint_bookmark(painter, metrics.face, self._colors, y, above, cols)
            if self.preedit and picture.cursor:
                paint_preedit(painter, metrics.face, picture.palette, self.preedit, picture.cursor, cols)
        if atlas.postponed:
            self._unfinished.update(rows)
            self.request()
        self.pacer.spent(time.perf_counter() - started)
