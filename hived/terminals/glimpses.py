"""A flood's screens. One that is caught inside a synchronised update is carried on to the update's end."""

import asyncio
from typing import TYPE_CHECKING

from hived.server.tasks import wait_at_most
from wire.vt import snapshot
from wire.vt.terminal import SYNCHRONISED

if TYPE_CHECKING:
    from hived.terminals.console import Console

_FRAME_END = b"\x1b[?%dl" % SYNCHRONISED
# A program may never end its update.
MAX_FRAME_BYTES, MAX_FRAME_S = 1 << 20, 0.5


class Glimpses:
    def __init__(self, console: "Console") -> None:
        self._console = console
        # For each glimpse that waits, what has come since its screen was taken.
        self._rests: dict[asyncio.Event, bytearray] = {}

    def note_output(self, data: memoryview | bytes) -> None:
        for ended, rest in self._rests.items():
            if not ended.is_set():
                start = max(0, len(rest) - len(_FRAME_END))
                rest += data
                if rest.find(_FRAME_END, start) >= 0 or len(rest) > MAX_FRAME_BYTES:
                    ended.set()

    async def take(self) -> bytes:
        ended, rest = asyncio.Event(), bytearray()
        try:
            async with self._console.exclusive() as terminal:
                screen = await asyncio.to_thread(snapshot.encode_screen, terminal)
                if not terminal.mode(SYNCHRONISED):
                    return screen
                self._rests[ended] = rest
            await wait_at_most(ended.wait(), MAX_FRAME_S)
        finally:
            self._rests.pop(ended, None)
        frame, end, _ = bytes(rest).partition(_FRAME_END)
        return await asyncio.to_thread(_carried_on, screen, frame + end) if end else screen


def _carried_on(screen: bytes, output: bytes) -> bytes:
    terminal = snapshot.decode_screen(screen, 0)
    terminal.feed(output)
    return snapshot.encode_screen(terminal)
