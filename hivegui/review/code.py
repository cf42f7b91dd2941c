"""Painting one line of code: its wash, numbers, sign, changed words and syntax colours."""

import functools
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QPainter,
    QStaticText,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from hivegui.review.inks import Inks
from hivegui.review.patch import ADDED, REMOVED, FileDiff, Line
from hivegui.review.syntax import Spans, Syntax
from hivegui.review.words import MAX_SHOWN_CHARS, changed_words, shown
from hivegui.theme.rows import utf16_units
from hivegui.theme.tokens import XS, S

MAX_KEPT = 600
SIGNS = {ADDED: "+", REMOVED: "−"}
# Room after the longest line, for what may be said of it.
REMARK_COLUMNS = 32


class _Shaped(NamedTuple):
    layout: QTextLayout
    # The left and right edge of each changed stretch.
    marks: list[tuple[float, float]]
    is_coloured: bool


class CodePainter:
    def __init__(self, inks: Inks, font: QFont, syntax: Syntax) -> None:
        self.font = QFont(font)
        self.font.setFeature(QFont.Tag("calt"), 0)
        metrics = QFontMetricsF(self.font)
        self.advance = metrics.horizontalAdvance("M")
        self.height = round(metrics.height()) + XS
        self._baseline = XS // 2 + round(metrics.ascent())
        self._top = self._baseline - metrics.ascent()
        self._inks, self._syntax = inks, syntax
        # Numbers and signs recur, and are set only once.
        self._static = functools.lru_cache(MAX_KEPT)(_static_text)
        self._fit_digits(3)
        self._shaped: dict[tuple[FileDiff, int], _Shaped] = {}
        self._formats = {role: QTextCharFormat() for role in inks.syntax}
        for role, each in self._formats.items():
            each.setForeground(inks.syntax[role])
        self._option = QTextOption()
        self._option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        self._option.setWrapMode(QTextOption.WrapMode.NoWrap)

    def fit(self, files: list[FileDiff]) -> int:
        """Makes room for their line numbers, and returns the width of their code."""
        last = (max(line.old, line.new) for file in files for line in file.lines[-1:])
        self._fit_digits(max(3, len(str(max(last, default=0)))))
        longest = min(max((file.longest for file in files), default=0), MAX_SHOWN_CHARS)
        return round((longest + REMARK_COLUMNS) * self.advance)

    def gutter_px(self, columns: int) -> int:
        return columns * self._column_px + S

    def margin_px(self, columns: int) -> int:
        return self.gutter_px(columns) + round(2 * self.advance) + S

    def paint(
        self,
        painter: QPainter,
        cell: QRect,
        file: FileDiff,
        line: Line,
        numbers: tuple[int, ...],
        shift_px: int,
        is_selected: bool,
    ) -> None:
        inks, left, top = self._inks, cell.left(), cell.top()
        gutter_px, margin_px = self.gutter_px(len(numbers)), self.margin_px(len(numbers))
        sign = SIGNS.get(line.kind)
        if sign:
            painter.fillRect(cell, inks.line[line.kind])
            painter.fillRect(left, top, gutter_px, self.height, inks.gutter[line.kind])
        if is_selected:
            painter.fillRect(cell, inks.selection)
        painter.setFont(self.font)
        painter.setPen(inks.text if is_selected else inks.faint)
        for column, number in enumerate(numbers, 1):
            if number:
                x = left + self.gutter_px(column) - S - len(str(number)) * self.advance
                painter.drawStaticText(QPointF(x, top + self._top), self._static(str(number)))
        if sign:
            painter.setPen(inks.sign[line.kind])
            painter.drawStaticText(QPointF(left + gutter_px + S, top + self._top), self._static(sign))
        shaped, x = self._shape(file, line), left + margin_px - shift_px
        painter.setClipRect(cell.adjusted(margin_px - 1, 0, 0, 0))
        for start, end in shaped.marks:
            painter.fillRect(QRectF(x + start, top + 1, end - start, self.height - 2), inks.word[line.kind])
            painter.fillRect(QRectF(x + start, top + self.height - 2, end - start, 1), inks.sign[line.kind])
        painter.setPen(inks.text)
        shaped.layout.draw(painter, QPointF(x, top))
        painter.setClipping(False)

    def _fit_digits(self, digits: int) -> None:
        self._column_px = round(digits * self.advance + S + XS)

    def _shape(self, file: FileDiff, line: Line) -> _Shaped:
        shaped = self._shaped.get((file, line.index))
        if shaped and shaped.is_coloured:
            return shaped
        spans = self._syntax.spans(file, line)
        if not shaped or spans is not None:
            if len(self._shaped) >= MAX_KEPT:
                del self._shaped[next(iter(self._shaped))]
            shaped = self._shaped[file, line.index] = self._lay_out(file, line, spans)
        return shaped

    def _lay_out(self, file: FileDiff, line: Line, spans: Spans | None) -> _Shaped:
        code = shown(line)
        text = code + _remark(line)

        def offset(place: int) -> int:
            return place if text.isascii() else utf16_units(text[:place])

        ranges = []
        for start, end, role in (*(spans or ()), (len(code), len(text), "comment")):
            if end > start:
                each = QTextLayout.FormatRange()
                each.start, each.length = offset(start), offset(end) - offset(start)
                each.format = self._formats[role]
                ranges.append(each)
        layout = QTextLayout(text, self.font)
        layout.setTextOption(self._option)
        layout.setCacheEnabled(True)
        layout.setFormats(ranges)
        layout.beginLayout()
        only = layout.createLine()
        layout.endLayout()
        # A letter from another font would move the baseline.
        only.setPosition(QPointF(0, self._baseline - only.ascent()))

        def edge(place: int) -> float:
            # Qt returns the position beside the distance, though its stubs say otherwise.
            return float(only.cursorToX(offset(place))[0])  # type: ignore[index]

        marks = [(edge(mark.start), edge(mark.stop)) for mark in _changed(file, line, code)]
        return _Shaped(layout, marks, spans is not None)


def _static_text(text: str) -> QStaticText:
    """Caching the class itself would read its docstring, which PySide takes 100 ms to write."""
    return QStaticText(text)


def _changed(file: FileDiff, line: Line, code: str) -> list[range]:
    if line.partner is None:
        return []
    other = shown(file.lines[line.partner])
    return changed_words(other, code)[1] if line.kind == ADDED else changed_words(code, other)[0]


def _remark(line: Line) -> str:
    if len(line.text) > MAX_SHOWN_CHARS:
        return f" … {len(line.text) - MAX_SHOWN_CHARS:,} more characters"
    return "  (no newline at the end)" * line.lacks_newline
