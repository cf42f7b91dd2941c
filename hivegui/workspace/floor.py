"""What lies under the tiles: the dividers of splits, and the frames of tiles that are yet to come."""

from collections.abc import Iterable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hivegui.model.geometry import Box
from hivegui.model.splits import Split
from hivegui.model.tiling import Tiling
from hivegui.theme.theme import Theme
from hivegui.workspace.divider import Divider
from hivegui.workspace.tile_header import HEIGHT_PX


class Floor(QWidget):
    def __init__(self, tiling: Tiling, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._tiling, self._theme = tiling, theme
        self._dividers: list[Divider] = []
        self._reserved: set[Box] = set()
        # Only then does scrolling move pixels instead of painting them again.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def reserve(self, boxes: Iterable[Box]) -> None:
        """So that a grid has its shape from the first frame on."""
        before, self._reserved = self._reserved, set(boxes)
        for box in before ^ self._reserved:
            self.update(*box)

    def slide(self, down_px: int) -> None:
        self._reserved = {box._replace(y=box.y + down_px) for box in self._reserved}
        self.scroll(0, down_px)

    def note_filled(self, box: Box) -> None:
        self._reserved.discard(box)
        for divider in self._dividers:
            divider.raise_()

    def divide(self, splits: list[tuple[Split, Box]]) -> None:
        while len(self._dividers) < len(splits):
            self._dividers.append(Divider(self._tiling, self))
        for divider, (split, box) in zip(self._dividers, splits, strict=False):
            divider.divide(split, box)
        for divider in self._dividers[len(splits) :]:
            divider.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self._theme.palette
        frames = [QRect(x, y, width - 1, height - 1) for x, y, width, height in self._reserved]
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(palette.canvas))
            if frames:
                strip = QColor(palette.sidebar)
                for frame in frames:
                    painter.fillRect(frame.x(), frame.y(), frame.width(), HEIGHT_PX + 1, strip)
                painter.setPen(QColor(palette.line))
                painter.drawRects(frames)
