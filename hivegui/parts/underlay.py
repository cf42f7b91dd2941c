"""An opaque patch under a sheet, so that Qt does not paint the terminals and the sidebar that it hides."""

from PySide6.QtCore import QEvent, QObject, QRect
from PySide6.QtGui import QPalette, QRegion
from PySide6.QtWidgets import QWidget

from hivegui.theme.tokens import CARD_RADIUS

PLACINGS = (QEvent.Type.Move, QEvent.Type.Resize)


def opaque_part(sheet: QWidget) -> QRect:
    return sheet.geometry().adjusted(0, CARD_RADIUS, 0, -CARD_RADIUS)


class Underlay(QWidget):
    """A sheet has round corners, and Qt spares a widget only for an opaque sibling of one of its parents."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Button)
        self._sheet: QWidget | None = None
        self.hide()

    @property
    def area(self) -> QRegion:
        return QRegion(self.geometry()) if self._sheet else QRegion()

    def follow(self, sheet: QWidget | None) -> None:
        if self._sheet:
            self._sheet.removeEventFilter(self)
        self._sheet = sheet
        if sheet:
            sheet.installEventFilter(self)
            self._place()
        self.setVisible(sheet is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in PLACINGS:
            self._place()
        return False

    def _place(self) -> None:
        if self._sheet:
            self.setGeometry(opaque_part(self._sheet))
