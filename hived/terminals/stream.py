"""A terminal's changes, sent to the clients that watch it: a snapshot first, then everything in order."""

import asyncio
import re
import secrets
from typing import TYPE_CHECKING

from hived.server.connection import Connection
from hived.server.tasks import start_task
from hived.terminals.flood import Flood
from hived.terminals.glimpses import Glimpses
from wire.protocol import encode
from wire.topics.sessions import Size
from wire.topics.terminal import Bookmarked, History, Output, Resized, Screen
from wire.vt import snapshot
from wire.vt.clipboard import Copy, request_for
from wire.vt.terminal import Terminal

if TYPE_CHECKING:
    from hived.terminals.console import Console

HISTORY_PIECE_BYTES = 64 << 10
SMALL_HISTORY_BYTES = 4 << 10

# History that is still on its way would bring back what these erase.
_MAY_ERASE_HISTORY = re.compile(rb"\x1b[^ -~]*(c|\[[^@-~]*3[^@-~]*J)")


class _Watcher:
    def __init__(self, client: Connection) -> None:
        self.client = client
        # Its replica is exact, so it gets what follows. Otherwise it waits for a snapshot.
        self.in_step = False
        self.is_flooded = False
        self.unsent_history = memoryview(b"")
        # What the program copied in output that this client skips.
        self.missed_copies: dict[bool, Copy] = {}
        self.sender: asyncio.Task[None] | None = None


class Stream:
    def __init__(self, console: "Console") -> None:
        self._console = console
        self._watchers: dict[Connection, _Watcher] = {}
        # Random, so that a position from another daemon never matches.
        self._position = secrets.randbits(60)
        self._flood, self._glimpses = Flood(console), Glimpses(console)

    @property
    def is_watched(self) -> bool:
        return bool(self._watchers)

    @property
    def position(self) -> int:
        """It changes whenever the terminal does."""
        return self._position

    def attach(self, client: Connection, position: int | None) -> None:
        watcher = self._watchers[client] = _Watcher(client)
        client.on_close[self] = lambda: self.detach(client)
        if position == self._position:
            watcher.in_step = True
            self._send_bookmark(watcher)
        else:
            self._start_over(watcher)

    def detach(self, client: Connection) -> None:
        self._watchers.pop(client, None)
        client.on_close.pop(self, None)

    def detach_all(self) -> None:
        for client in list(self._watchers):
            self.detach(client)

    def output(self, data: memoryview | bytes, unfinished: bytes) -> None:
        """`unfinished` is the start of the sequence that the data goes on with."""
        self._position += len(data)
        self._glimpses.note_output(data)
        if not self._watchers:
            return
        floods = self._flood.begins_with(len(data), self._console.history_lines)
        for watcher in self._watchers.values():
            watcher.is_flooded |= floods
            if floods or (watcher.unsent_history and _MAY_ERASE_HISTORY.search(unfinished + data)):
                self._start_over(watcher)
        self._pass_on(Output(self._console.session_id, data))  # type: ignore[arg-type]

    def copied(self, copies: dict[bool, Copy]) -> None:
        for watcher in self._watchers.values():
            if not watcher.in_step:
                watcher.missed_copies |= copies

    def resized(self, size: Size) -> None:
        self._position += 1
        for watcher in self._watchers.values():
            # The engine drops history that arrives after a resize.
            if watcher.unsent_history:
                self._start_over(watcher)
        self._pass_on(Resized(self._console.session_id, size))

    def bookmarked(self) -> None:
        for watcher in self._watchers.values():
            self._send_bookmark(watcher)

    def replaced(self) -> None:
        """The terminal has changed in a way that only a snapshot can carry."""
        self._position += 1
        for watcher in self._watchers.values():
            self._start_over(watcher)

    def _pass_on(self, message: Output | Resized) -> None:
        encoded = b""
        for watcher in self._watchers.values():
            if watcher.in_step and watcher.client.is_behind:
                self._start_over(watcher)
            elif watcher.in_step:
                encoded = encoded or encode(message)
                watcher.client.send(encoded, is_output=True)

    def _start_over(self, watcher: _Watcher) -> None:
        watcher.in_step, watcher.unsent_history = False, memoryview(b"")
        if not watcher.sender or watcher.sender.done():
            watcher.sender = start_task(self._catch_up(watcher))

    async def _catch_up(self, watcher: _Watcher) -> None:
        while (not watcher.in_step or watcher.unsent_history) and await self._is_ready(watcher):
            if watcher.in_step:
                self._send_history(watcher)
                await asyncio.sleep(0)
            elif watcher.is_flooded:
                await self._send_glimpses(watcher)
            else:
                await self._send_snapshot(watcher)

    async def _is_ready(self, watcher: _Watcher) -> bool:
        """Only an idle connection gets more, so history never holds up output."""
        await watcher.client.drained()
        return self._is_attached(watcher)

    def _is_attached(self, watcher: _Watcher) -> bool:
        return self._watchers.get(watcher.client) is watcher

    async def _send_glimpses(self, watcher: _Watcher) -> None:
        async for _ in self._flood.moments():
            if not await self._is_ready(watcher):
                return
            self._send_screen(watcher, await self._glimpses.take(), self._console.history_lines)
        watcher.is_flooded = False

    async def _send_snapshot(self, watcher: _Watcher) -> None:
        async with self._console.exclusive() as terminal:
            screen, history = await asyncio.to_thread(_snapshot_in_two, terminal)
            if self._send_screen(watcher, screen, terminal.scrollback.lines):
                watcher.in_step, watcher.unsent_history = True, history
                # Other sessions' screens go first, or together these could put the client behind again.
                if len(history) <= SMALL_HISTORY_BYTES:
                    self._send_history(watcher)

    def _send_screen(self, watcher: _Watcher, screen: bytes, history_lines: int) -> bool:
        if not self._is_attached(watcher):
            return False
        session_id, send = self._console.session_id, watcher.client.send
        while watcher.missed_copies:
            # The replica that parses this is about to be replaced.
            send(encode(Output(session_id, request_for(watcher.missed_copies.popitem()[1]))))
        send(encode(Screen(session_id, screen, self._position, history_lines)))
        return True

    def _send_history(self, watcher: _Watcher) -> None:
        piece = bytes(watcher.unsent_history[:HISTORY_PIECE_BYTES])
        # An empty view would keep the whole snapshot alive.
        watcher.unsent_history = watcher.unsent_history[len(piece) :] or memoryview(b"")
        watcher.client.send(encode(History(self._console.session_id, piece, not watcher.unsent_history)))
        if self._console.reading.height:
            self._send_bookmark(watcher)

    def _send_bookmark(self, watcher: _Watcher) -> None:
        if watcher.in_step and not watcher.unsent_history:
            watcher.client.send(encode(Bookmarked(self._console.session_id, self._console.reading.height)))


def _snapshot_in_two(terminal: Terminal) -> tuple[bytes, memoryview]:
    whole = snapshot.encode(terminal)
    length = snapshot.screen_length(whole)
    return whole[:length], memoryview(whole)[length:]
