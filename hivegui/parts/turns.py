"""Work that is too long for one frame, done a few steps at a time between keys and paints."""

import math
import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

# What a step shows must be painted in the same frame, which costs about twice as much again.
TURN_S = 0.002


class Turns(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] = iter(())
        self._late_at = math.inf
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._take_turn)

    def start(self, steps: Iterator[None]) -> None:
        """They take the place of any that are left."""
        self._steps = steps
        self._pause()

    def _pause(self) -> None:
        self._late_at = time.perf_counter() + TURN_S
        self._timer.start()

    def _take_turn(self) -> None:
        if time.perf_counter() > self._late_at:
            # Paints or output have had this pass of the loop. The next is ours, however busy it is.
            self._late_at = math.inf
            self._timer.start()
            return
        deadline = time.perf_counter() + TURN_S
        for _ in self._steps:
            if time.perf_counter() > deadline:
                self._pause()
                return
