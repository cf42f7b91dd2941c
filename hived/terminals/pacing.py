"""Shares the loop's time among the PTYs. Typing goes first, and trickles are read in batches."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from hived.server.tasks import Delayed
from wire.system import IS_MACOS

# How long one PTY may have the loop: while someone is typing, and otherwise.
SHORT_SLICE_S = 0.0003
LONG_SLICE_S = 0.002
TYPING_S = 1.0
# After each key, floods stand back for this long, which frees both the loop and a core for the echo.
ECHO_S = 0.004
# A PTY holds 16 KB on Linux, and less on macOS.
BATCH_S = 0.1 if IS_MACOS else 0.2
# A PTY that nobody waits for is read in batches after this many turns, if it cannot fill up meanwhile.
TRICKLE_TURNS = 30
TRICKLE_BYTES_PER_S, TRICKLE_BURST_BYTES = 30_000, 4096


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
        self._batch: set[Callable[[], None]] = set()
        self._batch_timer = Delayed(BATCH_S, self._run_batch)

    def note_typing(self, typist: object) -> None:
        self._typed_at, self._typist = perf_counter(), typist

    def slice_s(self, now: float) -> float:
        return SHORT_SLICE_S if now - self._typed_at < TYPING_S else LONG_SLICE_S

    def stand_back_s(self, flood: object, now: float) -> float:
        """How long a flooding PTY should wait before its turn. It is negative when there is no need."""
        return self._typed_at + ECHO_S - now if flood is not self._typist else -1.0

    def in_next_batch(self, turn: Callable[[], None]) -> None:
        self._batch.add(turn)
        self._batch_timer.request()

    def _run_batch(self) -> None:
        batch, self._batch = self._batch, set()
        self._run_slice(batch)

    def _run_slice(self, batch: set[Callable[[], None]]) -> None:
        deadline = (now := perf_counter()) + self.slice_s(now)
        try:
            while batch:
                batch.pop()()
                if perf_counter() > deadline:
                    break
        finally:
            if batch:
                asyncio.get_running_loop().call_soon(self._run_slice, batch)
