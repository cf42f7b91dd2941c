"""Output so fast and long that it replaces the history before anyone can read it.

To parse it a second time in each client would take the processor from the program, so clients get glimpses.
"""

import asyncio
from collections.abc import AsyncIterator
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hived.terminals.console import Console

# A flood begins once output has run a whole history, or at least a megabyte, ahead of this rate.
FLOOD_BYTES_PER_S = 1 << 20
MIN_FLOOD_BYTES, LINE_BYTES = 1 << 20, 100
GLIMPSE_S = 0.1
# A flood that stops for this long may have ended.
PAUSE_S = 0.004


class Flood:
    def __init__(self, console: "Console") -> None:
        self._console = console
        self._level_bytes = self._filled_at = 0.0

    def begins_with(self, count: int, history_lines: int) -> bool:
        now = monotonic()
        leaked_bytes, self._filled_at = (now - self._filled_at) * FLOOD_BYTES_PER_S, now
        self._level_bytes = max(0, self._level_bytes - leaked_bytes) + count
        if begins := self._level_bytes > max(MIN_FLOOD_BYTES, history_lines * LINE_BYTES):
            self._level_bytes = 0
        return begins

    async def moments(self) -> AsyncIterator[None]:
        """Yields whenever the screen is worth showing, until the flood has ebbed."""
        stream, custody = self._console.stream, self._console.custody
        start = seen = stream.position
        shown, was_held = None, False
        shown_at = started_at = monotonic()
        while True:
            await asyncio.sleep(PAUSE_S)
            # A checkpoint stops the output too.
            was_held |= custody.pty_is_waiting
            has_paused, seen = seen == stream.position and not custody.pty_is_waiting, stream.position
            if (now := monotonic()) - started_at > GLIMPSE_S:
                if seen - start < FLOOD_BYTES_PER_S * GLIMPSE_S and not was_held:
                    return
                start, started_at, was_held = seen, now, False
            # A pause is the better moment, since a program that draws frames has then finished one.
            if seen != shown and (has_paused or now - shown_at > GLIMPSE_S):
                shown, shown_at = seen, now
                yield
