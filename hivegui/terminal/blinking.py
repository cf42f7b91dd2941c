"""The rhythm of a blinking cursor and blinking text."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QTimer

from wire.vt.cells import ATTRIBUTES, BLINK
from wire.vt.picture import Picture

PHASE_MS = 550
# Blinking stops after this many changes of phase, so that an idle view is still.
PHASES = 16


class Blinker(QTimer):
    def __init__(self, repaint: Callable[[list[int]], None], parent: QObject) -> None:
        super().__init__(parent, interval=PHASE_MS)
        self._repaint = repaint
        self._rows: list[int] = []
        self._phases_left = 0
        self.timeout.connect(self._change_phase)

    @property
    def is_off(self) -> bool:
        return bool(self._phases_left % 2)

    def restart(self, picture: Picture, focused: bool) -> None:
        """Call it whenever the picture has changed. Only a view with the keyboard blinks."""
        was_off = self.is_off
        self._rows = _blinking_rows(picture) if focused or was_off else []
        self._phases_left = PHASES if self._rows and focused else 0
        if self._phases_left:
            self.start()
        else:
            self.stop()
        if was_off:
            self._repaint(self._rows)

    def _change_phase(self) -> None:
        self._phases_left -= 1
        if not self._phases_left:
            self.stop()
        self._repaint(self._rows)


def _blinking_rows(picture: Picture) -> list[int]:
    blinking = np.flatnonzero((picture.cells[ATTRIBUTES] & BLINK).any(axis=1)).tolist()
    rows = [y for y in blinking if y in picture.crop.rows]
    cursor = picture.cursor
    return [*rows, cursor.y] if cursor and cursor.visible and cursor.blinking else rows
