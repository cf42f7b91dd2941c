"""The sheet of all shortcuts, read from the table of actions."""

import functools
import itertools

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from hivegui.actions.action import Action
from hivegui.actions.keymap import Keymap
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import TitledSheet
from hivegui.theme.keys import CAP_PX, caps_width, paint_caps
from hivegui.theme.rows import ONE_LINE
from hivegui.theme.tokens import SMALL_TEXT, XL, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, Label, column, row

COLUMN_PX, MAX_COLUMNS, GAP_PX = 390, 3, 6
# An action's title, and its keys.
Line = tuple[str, list[str]]


class ShortcutsSheet(TitledSheet):
    def __init__(self, keymap: Keymap, room_px: int) -> None:
        sections = {
            title: lines
            for title, groups in keymap.menus.items()
            if (lines := [line for group in groups for line in _lines(keymap, group)])
        }
        count = max(1, min((room_px - 2 * XL) // COLUMN_PX, MAX_COLUMNS, len(sections)))
        sides = _balanced(tuple(len(lines) + 2 for lines in sections.values()), count)
        columns = row(gap=XL + S, margins=(XL, L, XL, XL))
        for number in range(count):
            blocks = (
                column(Label(title, "accent", SMALL_TEXT, BOLD), _Lines(lines), gap=GAP_PX)
                for (title, lines), side in zip(sections.items(), sides, strict=True)
                if side == number
            )
            columns.addLayout(column(*blocks, STRETCH, gap=M + S), 1)
        scroller = Scroller(columns)
        scroller.setAccessibleName("Shortcuts")
        super().__init__("All shortcuts", count * COLUMN_PX + 2 * XL, scroller)
        self.setFocusProxy(scroller)


class _Lines(QWidget):
    def __init__(self, lines: list[Line]) -> None:
        super().__init__()
        self._lines = lines
        self.setFixedHeight(len(lines) * (CAP_PX + GAP_PX) - GAP_PX)
        self.setAccessibleName("\n".join(f"{title}: {' '.join(keys)}" for title, keys in lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, width = self.fontMetrics(), self.width()
        with QPainter(self) as painter:
            painter.setPen(QApplication.palette().text().color())
            for number, (title, keys) in enumerate(self._lines):
                line = QRect(0, number * (CAP_PX + GAP_PX), width, CAP_PX)
                if line.intersects(event.rect()):
                    left = width - caps_width(keys)
                    text = metrics.elidedText(title, Qt.TextElideMode.ElideRight, left - S)
                    painter.drawText(line, ONE_LINE, text)
                    paint_caps(painter, line.adjusted(left, 0, 0, 0), keys)


def _lines(keymap: Keymap, group: list[Action]) -> list[Line]:
    lines = [(keymap.title(a.id), keys) for a in group if (keys := keymap.keys(a.id))]
    if lines and group[0].family:
        (_, first), (_, last) = lines[0], lines[-1]
        if len(lines) > 1 and all(keys[:-1] == first[:-1] and keys[-1].isdigit() for _, keys in lines):
            return [(group[0].family, [*first[:-1], f"{first[-1]} – {last[-1]}"])]
    return lines


@functools.cache
def _balanced(heights: tuple[int, ...], count: int) -> tuple[int, ...]:
    """The column of each section, such that the tallest column is as short as it can be."""

    def tallest(numbers: tuple[int, ...]) -> int:
        sides = [0] * count
        for side, height in zip(numbers, heights, strict=True):
            sides[side] += height
        return max(sides)

    # Columns are alike, so the first section may as well be in the first.
    return min(itertools.product(*(range(count if n else 1) for n in range(len(heights)))), key=tallest)
