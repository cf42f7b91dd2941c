"""Keys, each drawn as a cap."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from hivegui.theme.tokens import SMALL_TEXT, XS, M, font

CAP_PX, CAP_GAP_PX, MEANING_GAP_PX = 20, 3, 6


class Keys(QWidget):
    """A row of caps, and perhaps what they do."""

    def __init__(self, keys: Sequence[str], meaning: str = "") -> None:
        super().__init__()
        self._keys, self._meaning = keys, meaning
        meaning_px = MEANING_GAP_PX + QFontMetrics(font(SMALL_TEXT)).horizontalAdvance(meaning) + XS
        self.setFixedSize(caps_width(keys) + bool(meaning) * meaning_px, CAP_PX)
        self.setAccessibleName(f"{'+'.join(keys)} {meaning}".strip())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_caps(painter, self.rect(), self._keys)
            if self._meaning:
                painter.setFont(font(SMALL_TEXT))
                painter.setPen(QApplication.palette().placeholderText().color())
                room = self.rect().adjusted(caps_width(self._keys) + MEANING_GAP_PX, 0, 0, 0)
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, self._meaning)


def caps_width(keys: Sequence[str]) -> int:
    return max(0, sum(_width(key) + CAP_GAP_PX for key in keys) - CAP_GAP_PX)


def paint_caps(painter: QPainter, slot: QRect, keys: Sequence[str]) -> None:
    left, top = slot.left(), slot.top() + (slot.height() - CAP_PX) // 2
    ratio, colors = painter.device().devicePixelRatioF(), QApplication.palette().cacheKey()
    for key in keys:
        painter.drawPixmap(left, top, _cap(key, ratio, colors))
        left += _width(key) + CAP_GAP_PX


def _font() -> QFont:
    return font(SMALL_TEXT - 1, QFont.Weight.Medium)


@functools.lru_cache(maxsize=256)
def _width(key: str) -> int:
    return max(CAP_PX, QFontMetrics(_font()).horizontalAdvance(key) + M)


@functools.lru_cache(maxsize=256)
def _cap(key: str, ratio: float, _palette_key: int) -> QPixmap:
    """The palette's key keeps the caps of one theme from those of another."""
    colors, box = QApplication.palette(), QRectF(0, 0, _width(key), CAP_PX)
    pixmap = QPixmap((box.size() * ratio).toSize())
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(QColor(Qt.GlobalColor.transparent))
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colors.mid().color())
        painter.setBrush(colors.alternateBase())
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), XS, XS)
        painter.setFont(_font())
        painter.setPen(colors.brightText().color())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, key)
    return pixmap
