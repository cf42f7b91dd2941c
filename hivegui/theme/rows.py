"""Painting one row of a list: a highlight, then icons and text placed from the left or the right."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextLayout

from hivegui.theme.icons import paint_icon
from hivegui.theme.keys import caps_width, paint_caps
from hivegui.theme.marks import centred
from hivegui.theme.tokens import ICON, RADIUS, SMALL_TEXT, XS, M, S, font

# Text with less room than this would be little more than its ellipsis.
MIN_TEXT_PX = 56
ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
CHIP_HEIGHT_PX = 18
CHIP_TEXT = SMALL_TEXT - 1


class RowPainter:
    def __init__(self, painter: QPainter, rect: QRect) -> None:
        self._painter = painter
        self._rect = rect
        self._room = rect.adjusted(S, 0, -S, 0)

    @property
    def room_px(self) -> int:
        return self._room.width()

    def highlight(self, color: str | QColor, outline: str = "") -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.setPen(QPen(QColor(outline), 1) if outline else QPen(Qt.PenStyle.NoPen))
        self._painter.setBrush(QColor(color))
        inset = 0.5 * bool(outline)
        self._painter.drawRoundedRect(
            QRectF(self._rect).adjusted(inset, 1 + inset, -inset, -1 - inset), RADIUS, RADIUS
        )

    def skip(self, width_px: int) -> None:
        self._take(width_px - S, False)

    def icon(
        self, name: str, color: QColor, size_px: int = ICON, filled: bool = False, right: bool = False
    ) -> None:
        paint_icon(self._painter, centred(self.slot(right=right), size_px), name, color, filled)

    def slot(self, width_px: int = ICON, right: bool = False) -> QRect:
        """Room for something that the caller paints."""
        return self._take(width_px, right)

    def text(
        self,
        text: str,
        font: QFont,
        color: QColor,
        right: bool = False,
        path: bool = False,
        column_px: int = 0,
        marked: frozenset[int] = frozenset(),
        mark_color: QColor | None = None,
    ) -> None:
        if not text:
            return
        metrics = QFontMetrics(font)
        width_px = metrics.horizontalAdvance(text)
        if self.room_px < min(MIN_TEXT_PX, width_px):
            return
        if width_px >= self.room_px:
            mode = Qt.TextElideMode.ElideLeft if path else Qt.TextElideMode.ElideRight
            text = metrics.elidedText(text, mode, self.room_px)
            width_px = metrics.horizontalAdvance(text)
        slot = self._take(max(width_px + 1, column_px), right)
        self._painter.setFont(font)
        self._painter.setPen(color)
        if marked and mark_color:
            self._draw_marked(slot, text, marked, mark_color)
        else:
            self._painter.drawText(slot, ONE_LINE, text)

    def tag(self, icon: str, text: str, color: QColor) -> None:
        """A small icon with its text close beside it."""
        small = font(SMALL_TEXT)
        wanted_px = M + (QFontMetrics(small).horizontalAdvance(text) + XS if text else 0)
        if self.room_px >= min(wanted_px, M + XS + MIN_TEXT_PX):
            slot = self._take(min(wanted_px, self.room_px), False)
            square = centred(QRect(slot.left(), slot.top(), M, slot.height()), M)
            paint_icon(self._painter, square, icon, color)
            RowPainter(self._painter, slot.adjusted(M + XS - 1 - S, 0, S, 0)).text(text, small, color)

    def chip(self, text: str, color: QColor, fill: str, outline: str = "", radius_px: int = XS) -> None:
        """A count or a tag, in a box at the row's end."""
        self._painter.setFont(font(CHIP_TEXT, QFont.Weight.Medium))
        width_px = max(CHIP_HEIGHT_PX, self._painter.fontMetrics().horizontalAdvance(text) + S + 2)
        box = QRectF(self._take(width_px, True))
        inset = (box.height() - CHIP_HEIGHT_PX) / 2 + 0.5
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.setPen(QColor(outline or fill))
        self._painter.setBrush(QColor(fill))
        self._painter.drawRoundedRect(box.adjusted(0.5, inset, -0.5, -inset), radius_px, radius_px)
        self._painter.setPen(color)
        self._painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def keycaps(self, keys: Sequence[str]) -> None:
        if keys:
            paint_caps(self._painter, self._take(caps_width(keys), True), keys)

    def _draw_marked(self, slot: QRect, text: str, marked: frozenset[int], color: QColor) -> None:
        ranges = []
        for position in sorted(marked):
            letter = QTextLayout.FormatRange()
            letter.start, letter.length = (
                utf16_units(text[:position]),
                utf16_units(text[position : position + 1]),
            )
            letter.format.setForeground(color)
            ranges.append(letter)
        layout = QTextLayout(text, self._painter.font())
        layout.setFormats(ranges)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        corner = QPointF(slot.left(), slot.top() + (slot.height() - line.height()) / 2)
        layout.draw(self._painter, corner)

    def _take(self, width_px: int, right: bool) -> QRect:
        slot = QRect(self._room)
        if right:
            slot.setLeft(slot.right() - width_px + 1)
            self._room.setRight(slot.left() - S)
        else:
            slot.setWidth(width_px)
            self._room.setLeft(slot.left() + width_px + S)
        return slot


def utf16_units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
