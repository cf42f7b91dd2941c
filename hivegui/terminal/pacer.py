"""Decides when output is painted: at once after a key, and otherwise at most once a frame."""

import math
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

FRAME_S = 1 / 60
# A program may answer a key in several writes.
ECHO_WRITES = 3
ECHO_WAIT_S = 0.25
# With this much output in one frame nobody is reading, and painting gets only a share of the time.
# It must fit in one turn of reading, which is all that lies between two slow frames.
FLOOD_BYTES = 32 << 10
FLOOD_SHARE = 0.1
MAX_FLOOD_FRAME_S = 0.2
# A flood that stops for this long, and for this share of a frame's cost, may have ended and is painted.
FLOOD_PAUSE_S, FLOOD_PAUSE_SHARE = 0.005, 1 / 3
# Views without the keyboard paint one at a time and leave the rest of the time free, so a key never
# waits for more than one of them. On a busy machine turns grow, or painting would starve reading.
TURNS_SHARE = 0.6
MAX_TURN_S = 0.1
# They wait this long after a key, so that its echo finds the window and the processor free.
STAND_BACK_S = 0.012


class Pacer(QObject):
    _next_turn_at = _stand_back_until = 0.0

    def __init__(self, refresh: Callable[[bool], None], parent: QObject) -> None:
        """`refresh` is told whether the pixels should not even wait for the event loop."""
        super().__init__(parent)
        self._refresh = refresh
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._frame_unless_flooded)
        self._waiting = self.goes_first = False
        self._last_frame_at = self._key_at = self._output_at = self._cost_s = 0.0
        self._echo_writes = self._bytes = 0

    def expect_echo(self) -> None:
        self._echo_writes, self._key_at = ECHO_WRITES, time.monotonic()
        Pacer._stand_back_until = self._key_at + STAND_BACK_S

    def output(self, length: int) -> None:
        self._bytes += length
        self._output_at = time.monotonic()
        if self._echo_writes:
            self._echo_writes -= 1
            if self._output_at - self._key_at < ECHO_WAIT_S:
                self._frame(at_once=True)
                return
        self.request()

    def request(self) -> None:
        if self._waiting:
            return
        due_at = self._last_frame_at + FRAME_S
        if not self.goes_first:
            due_at = max(due_at, Pacer._next_turn_at, Pacer._stand_back_until, time.monotonic())
            Pacer._next_turn_at = due_at + min(self._cost_s / TURNS_SHARE, MAX_TURN_S)
        self._wait_until(due_at)

    def spent(self, seconds: float) -> None:
        """Counts work towards the cost of the last frame."""
        self._cost_s += seconds

    def cancel(self) -> None:
        if self._waiting:
            self._waiting = False
            self._timer.stop()

    def _wait_until(self, moment: float) -> None:
        self._waiting = True
        self._timer.start(max(0, math.ceil((moment - time.monotonic()) * 1000)))

    def _frame_unless_flooded(self) -> None:
        share_ends_at = self._last_frame_at + min(self._cost_s / FLOOD_SHARE, MAX_FLOOD_FRAME_S)
        pause_s = max(FLOOD_PAUSE_S, self._cost_s * FLOOD_PAUSE_SHARE)
        due_at = min(share_ends_at, self._output_at + pause_s)
        if self._bytes > FLOOD_BYTES and due_at > time.monotonic():
            self._wait_until(due_at)
        elif not self.goes_first and time.monotonic() < Pacer._stand_back_until:
            self._waiting = False
            self.request()
        else:
            self._frame(at_once=False)

    def _frame(self, at_once: bool) -> None:
        self.cancel()
        self._last_frame_at, self._cost_s, self._bytes = time.monotonic(), 0.0, 0
        self._refresh(at_once)
