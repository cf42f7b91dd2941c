"""A sheet as a window of its own, for the tray and for ssh's questions, which have none to put it in."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import Sheet
from hivegui.theme.widgets import column


class SheetDialog(QWidget):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(None, Qt.WindowType.Dialog)
        self.sheet = sheet
        # The window's frame takes the place of the card's.
        sheet.setProperty("role", "clear")
        sheet.finished.connect(self.close)
        self.setWindowTitle("Hive")
        self.setLayout(column(sheet))
        self.setFixedWidth(sheet.maximumWidth())
        for scroller in sheet.findChildren(Scroller):
            scroller.fit_to(self.width())
        self.resize(self.width(), self.sizeHint().height())
        self.move(self.screen().availableGeometry().center() - self.rect().center())
        self.show()
        self.raise_()
        self.activateWindow()
        sheet.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.sheet.is_open = False
