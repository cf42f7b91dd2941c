"""Shares the loop's time among the PTYs: typing goes first, floods stand in line, trickles are batched."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from hived.server.tasks import Delayed
from wire.system import IS_MACOS

# How long one PTY may have the loop: while someone is typing, and otherwise.
SHORT_SLICE_S = 0.0003
LONG_SLICE_S = 0.002
TYPING_S = 1.0
# After each key, the line stands back for this long, which frees both the loop and a core for the echo.
ECHO_S = 0.004
# A PTY holds 16 KB on Linux, and less on macOS.
BATCH_S = 0.1 if IS_MACOS else 0.2
# A PTY that nobody waits for is read in batches after this many turns, if it cannot fill up meanwhile.
TRICKLE_TURNS = 30
TRICKLE_BYTES_PER_S, TRICKLE_BURST_BYTES = 30_000, 4096

Turn = Callable[[], None]


class Trickle:
    """Tells steady, slow output by a bucket that leaks."""

    def __init__(self) -> None:
        self._turns = 0
        self._level_bytes = self._filled_at = 0.0

    def forget(self) -> None:
        self._turns = 0

    def goes_on(self, count: int, now: float) -> bool:
        leaked_bytes, self._filled_at = (now - self._filled_at) * TRICKLE_BYTES_PER_S, now
        self._level_bytes = min(max(0, self._level_bytes + count - leaked_bytes), 2 * TRICKLE_BURST_BYTES)
        self._turns = self._turns + 1 if self._level_bytes < TRICKLE_BURST_BYTES else 0
        return self._turns > TRICKLE_TURNS


class Pacing:
    def __init__(self) -> None:
        self._typed_at = -TYPING_S
        self._typist: object = None
        self._batch: dict[Turn, None] = {}
        self._batch_timer = Delayed(BATCH_S, self._line_up_batch)
        # In order of arrival, and none twice.
        self._line: dict[Turn, None] = {}
        self._is_serving = False

    def note_typing(self, typist: object) -> None:
        self._typed_at, self._typist = perf_counter(), typist

    def is_typed_in(self, pty: object, now: float) -> bool:
        return pty is self._typist and now - self._typed_at < TYPING_S

    def slice_s(self, now: float) -> float:
        return SHORT_SLICE_S if now - self._typed_at < TYPING_S else LONG_SLICE_S

    def in_line(self, turn: Turn) -> None:
        """All in the line share one slice at a time, so a key waits no longer behind many than behind one."""
        self._line[turn] = None
        if not self._is_serving:
            self._is_serving = True
            self._serve_after(0)

    def in_next_batch(self, turn: Turn) -> None:
        self._batch[turn] = None
        self._batch_timer.request()

    def _line_up_batch(self) -> None:
        batch, self._batch = self._batch, {}
        for turn in batch:
            self.in_line(turn)

    def _serve_after(self, wait_s: float) -> None:
        # Unlike `call_soon`, a timer comes after the sockets that are ready.
        asyncio.get_running_loop().call_later(wait_s, self._serve, bool(wait_s))

    def _serve(self, has_stood_back: bool) -> None:
        now = perf_counter()
        # Steady typing must not starve the line, so it never stands back twice in a row.
        if not has_stood_back and (wait_s := self._typed_at + ECHO_S - now) > 0:
            self._serve_after(wait_s)
            return
        deadline = now + self.slice_s(now)
        try:
            for turn in list(self._line):
                del self._line[turn]
                turn()
                if perf_counter() > deadline:
                    break
        finally:
            self._is_serving = bool(self._line)
            if self._line:
                self._serve_after(0)
