"""The parts of sheets that scroll when the window is too small for them."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from hivegui.theme.widgets import column, with_role


class ScrollArea(QScrollArea):
    def __init__(self, content: QWidget | QLayout) -> None:
        super().__init__(widgetResizable=True)
        self._content = with_role(QWidget(), "clear")
        # While it is empty, or Qt would style and measure it all now, and again once it is in a window.
        self.setWidget(self._content)
        self._content.setLayout(content if isinstance(content, QLayout) else column(content))

    def showEvent(self, event: QShowEvent) -> None:
        # Qt loses a resize that the content gets while it is being shown, and its fields stay squeezed.
        if layout := self._content.layout():
            layout.setGeometry(self._content.contentsRect())


class Scroller(ScrollArea):
    """As tall as its content while the window has room for that."""

    def __init__(self, content: QWidget | QLayout) -> None:
        super().__init__(content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fit_to(self, width_px: int) -> None:
        """For a window that takes its height from this."""
        self.setMinimumHeight(self._content.heightForWidth(width_px))

    def sizeHint(self) -> QSize:
        hint = self._content.sizeHint()
        if self._content.hasHeightForWidth():
            hint.setHeight(self._content.heightForWidth(self.width()))
        return hint

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)
