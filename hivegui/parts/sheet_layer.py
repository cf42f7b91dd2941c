"""Where a window's sheets appear. One at a time sits on a scrim and holds the keyboard."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from hivegui.parts.sheet import Sheet
from hivegui.parts.underlay import Underlay
from hivegui.theme.tokens import XL, L, S
from hivegui.theme.widgets import STRETCH, column, row

TOP_GAP_PX = 88
# In a lower window the launcher needs all the room there is.
LOW_PX = 500


class SheetLayer(QWidget):
    """A sheet has the keyboard at once. The loop's next turn paints it, and the one after that the scrim.

    The scrim costs a paint of the whole window, which the sheet need not wait for.
    """

    closed = Signal()
    _emptied = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._underlay, self._has_scrim = Underlay(window), False
        self._next_turn = QTimer(self, singleShot=True, interval=0)
        self._next_turn.timeout.connect(self._enter)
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
        if self.sheet:
            self._beneath.append(self.sheet)
            if self.sheet.fills_window and not sheet.fills_window:
                # It may have come back only this moment.
                self._reveal(self.sheet)
                self._layout.activate()
                self._backdrop = self.grab()
        sheet.finished.connect(self._go_back)
        sheet.led_to.connect(self.open_over)
        self._slot.insertWidget(1, sheet, 1000)
        self._show(sheet)

    def _show(self, sheet: Sheet) -> None:
        previous, self.sheet = self.sheet, sheet
        is_new = self.isHidden()
        if is_new:
            self.setUpdatesEnabled(False)
        self.cover(self.window())
        self.show()
        # A toast from the sheet before stays in front.
        if not previous:
            self.raise_()
            self._underlay.stackUnder(self)
        sheet.show()
        sheet.setFocus()
        if previous:
            previous.hide()
        if not is_new:
            self._reveal(sheet)
        self._next_turn.start()

    def _reveal(self, sheet: Sheet) -> None:
        self._underlay.follow(None if sheet.fills_window else sheet)
        # Unlike `setUpdatesEnabled`, this does not ask for a paint of all the layer.
        self.setAttribute(Qt.WidgetAttribute.WA_UpdatesDisabled, False)
        sheet.setUpdatesEnabled(True)
        if sheet.fills_window:
            self._dim()

    def _enter(self) -> None:
        if self.sheet and not self.sheet.updatesEnabled():
            self._reveal(self.sheet)
            self._next_turn.start()
        elif self.sheet:
            self._dim()

    def _dim(self) -> None:
        if not self._has_scrim:
            self._has_scrim = True
            self.update(QRegion(self.rect()) - self._underlay.area)

    def _leave(self) -> None:
        if not self.sheet:
            self._has_scrim = False
            self.hide()

    def _go_back(self) -> None:
        finished = self.sender()
        if isinstance(finished, Sheet) and finished in self._beneath:
            self._beneath.remove(finished)
            _drop(finished)
        elif self.sheet and self._beneath:
            done = self.sheet
            self._show(self._beneath.pop())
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
        self._underlay.follow(None)
        for sheet in filter(None, (self.sheet, *self._beneath)):
            _drop(sheet)
        self.sheet, self._beneath, self._backdrop = None, [], None


def _drop(sheet: Sheet) -> None:
    sheet.is_open = False
    sheet.hide()
    sheet.deleteLater()
