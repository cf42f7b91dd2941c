"""The pixels of rows as they were last painted. Every sheet that opens or closes uncovers them all."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter, QPixmap

# More than a screen shows.
MAX_ROWS = 100


class Painted:
    def __init__(self) -> None:
        self._rows: dict[object, tuple[object, QPixmap]] = {}

    def clear(self) -> None:
        self._rows.clear()

    def draw(
        self,
        painter: QPainter,
        rect: QRect,
        row: object,
        shown: object,
        background: str,
        paint: Callable[[QPainter], None],
    ) -> None:
        """`shown` must hold all that `paint` reads."""
        ratio = painter.device().devicePixelRatioF()
        # At a fractional scale a row does not start on a pixel.
        if not ratio.is_integer():
            painter.fillRect(rect, QColor(background))
            paint(painter)
            return
        key = shown, ratio, rect.left(), rect.width(), rect.height()
        kept = self._rows.pop(row, None)
        if not kept or kept[0] != key:
            pixmap = QPixmap(rect.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(background))
            with QPainter(pixmap) as inner:
                inner.translate(-rect.topLeft())
                paint(inner)
            kept = key, pixmap
        self._rows[row] = kept
        if len(self._rows) > MAX_ROWS:
            del self._rows[next(iter(self._rows))]
        painter.drawPixmap(rect.topLeft(), kept[1])
