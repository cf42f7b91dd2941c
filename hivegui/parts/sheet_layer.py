"""Where a window's sheets appear. One at a time sits on a scrim and holds the keyboard."""

from collections.abc import Iterator

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QPaintEvent, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from hivegui.parts.entrance import Entrance
from hivegui.parts.floating import FloatingCard
from hivegui.parts.sheet import Sheet
from hivegui.parts.turns import Turns
from hivegui.parts.underlay import Underlay, opaque_part
from hivegui.theme.tokens import XL, L, S
from hivegui.theme.widgets import STRETCH, column, row

TOP_GAP_PX = 88
# In a lower window the launcher needs all the room there is.
LOW_PX = 500
# Elsewhere Qt may clear a region before it is painted, or swap buffers.
KEEP_PIXELS = ("xcb", "offscreen")


class SheetLayer(QWidget):
    """A sheet is styled, laid out and painted in a turn of the loop each, and its scrim is painted last.

    The scrim costs a paint of the whole window, which the sheet need not wait for.
    """

    closed = Signal()
    _emptied = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._underlay, self._has_scrim = Underlay(window), False
        self.entrance = Entrance(window)
        self.entrance.ended.connect(self._reveal)
        self._turns = Turns(self)
        # Before the next paint, but after a palette's choice has opened the next sheet on the same scrim.
        self._emptied.connect(self._leave, Qt.ConnectionType.QueuedConnection)
        self.sheet: Sheet | None = None
        self._beneath: list[Sheet] = []
        # A sheet that fills the window, as it was when it led to a small one.
        self._backdrop: QPixmap | None = None
        self._look = False, True
        self._slot = row(STRETCH, STRETCH, gap=0)
        self._layout = column(self._slot, STRETCH, gap=0, margins=(XL, TOP_GAP_PX, XL, L))
        self.setLayout(self._layout)
        self.hide()

    def open(self, sheet: Sheet) -> None:
        self._discard()
        self.open_over(sheet)

    def open_over(self, sheet: Sheet) -> None:
        self.entrance.hurry()
        if self.sheet:
            self._beneath.append(self.sheet)
            if self.sheet.fills_window and not sheet.fills_window:
                self._layout.activate()
                self._backdrop = self.grab()
        sheet.finished.connect(self._go_back)
        sheet.led_to.connect(self.open_over)
        self._show(sheet)

    def _show(self, sheet: Sheet) -> None:
        previous, self.sheet = self.sheet, sheet
        if self.isHidden():
            self.setUpdatesEnabled(False)
        self.cover(self.window())
        self.show()
        # Keys that are meant for the sheet must not reach a terminal's input method.
        self.setFocus()
        # A toast from the sheet before stays in front.
        if previous:
            previous.hide()
        else:
            self.raise_()
            self._underlay.stackUnder(self)
        # The sheet before stays on the screen until this one can take its place.
        self.entrance.start(self._bring_in(sheet), holds_paints=self.updatesEnabled())

    def _bring_in(self, sheet: Sheet) -> Iterator[None]:
        if sheet.parent() is not self:
            sheet.hide()
            sheet.setUpdatesEnabled(False)
            self._slot.insertWidget(1, sheet, 1000)
            sheet.ensurePolished()
            yield
        sheet.show()
        yield
        yield from sheet.completing()
        sheet.setFocus()

    def _reveal(self) -> None:
        sheet = self.sheet
        assert sheet
        self._underlay.follow(None if sheet.fills_window else sheet)
        # Unlike `setUpdatesEnabled`, this does not ask for a paint of all the layer.
        self.setAttribute(Qt.WidgetAttribute.WA_UpdatesDisabled, False)
        sheet.setUpdatesEnabled(True)
        if sheet.fills_window:
            self._dim()
        else:
            self._turns.start(self._dim_later(sheet))

    def _dim_later(self, sheet: Sheet) -> Iterator[None]:
        if sheet is self.sheet:
            self._dim()
        yield

    def _dim(self) -> None:
        if self.sheet and not self._has_scrim:
            done = self._dim_in_place(self.sheet)
            self._has_scrim = True
            self.update(QRegion(self.rect()) - self._underlay.area - done)

    def _dim_in_place(self, sheet: Sheet) -> QRegion:
        """Darkens the pixels that the window has, which spares a paint of all that lies beneath."""
        keeps_pixels = QGuiApplication.platformName() in KEEP_PIXELS and self.devicePixelRatioF().is_integer()
        if sheet.fills_window or not keeps_pixels:
            return QRegion()
        QCoreApplication.sendPostedEvents(self.window(), QEvent.Type.UpdateRequest)
        region = QRegion(self.rect()) - sheet.geometry()
        for card in self.window().children():
            if isinstance(card, FloatingCard) and card.isVisible():
                region -= card.geometry()
        self._has_scrim = True
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.repaint(region)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        return region

    def _leave(self) -> None:
        if not self.sheet:
            self._has_scrim = False
            self.setUpdatesEnabled(True)
            self.hide()

    def _go_back(self) -> None:
        finished = self.sender()
        if isinstance(finished, Sheet) and finished in self._beneath:
            self._beneath.remove(finished)
            _drop(finished)
        elif self.sheet and self._beneath:
            done = self.sheet
            self._show(self._beneath.pop())
            self.entrance.hurry()
            _drop(done)
        else:
            self.dismiss()

    def dismiss(self) -> None:
        sheet, self.sheet = self.sheet, None
        # The keyboard moves on first, or Qt would hand it to whichever widget is next.
        self.closed.emit()
        self.sheet = sheet
        self._discard()
        self._emptied.emit()

    def cover(self, window: QWidget) -> None:
        self.setGeometry(window.rect())
        is_filled = (self.sheet or Sheet).fills_window
        if is_filled:
            self._backdrop = None
        look = is_filled, self._backdrop is None
        # Then what lies beneath is not painted, however the sheet scrolls or a terminal streams.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, is_filled)
        top_px = L if window.height() < LOW_PX else min(TOP_GAP_PX, window.height() // 10)
        margins = (S, S, S, S) if is_filled else (XL, top_px, XL, L)
        self._layout.setContentsMargins(*margins)
        if look != self._look:
            self._look = look
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._has_scrim:
            return
        with QPainter(self) as painter:
            colors, is_filled = self.palette(), (self.sheet or Sheet).fills_window
            if self.sheet and self.sheet.isVisible() and is_filled:
                painter.setClipRegion(event.region() - opaque_part(self.sheet))
            if self._backdrop:
                painter.fillRect(event.rect(), colors.base())
                painter.drawPixmap(0, 0, self._backdrop)
            painter.fillRect(event.rect(), colors.base() if is_filled else colors.shadow())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.sheet and self._backdrop:
            self.sheet.finished.emit()
        else:
            self.dismiss()

    def _discard(self) -> None:
        self.entrance.stop()
        self._underlay.follow(None)
        for sheet in filter(None, (self.sheet, *self._beneath)):
            _drop(sheet)
        self.sheet, self._beneath, self._backdrop = None, [], None


def _drop(sheet: Sheet) -> None:
    sheet.is_open = False
    sheet.hide()
    sheet.deleteLater()
