"""Where a session's terminal is, and who has it.

It is whole, folded, or only in the journal, and comes back when it is needed. The PTY feeds it on the loop.
Anything slow borrows it and works in a thread, and meanwhile only this one PTY waits.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from hived.server.tasks import start_task
from hived.terminals.recorder import Disk
from wire.vt import snapshot
from wire.vt.folded import Folded, is_worth_folding
from wire.vt.terminal import Terminal

if TYPE_CHECKING:
    from hived.terminals.console import Console


class Custody:
    def __init__(self, console: "Console", disk: Disk) -> None:
        # None until it is needed, and again once an ended session has come to rest. If folded, its screen.
        self.terminal: Terminal | None = None
        self.is_deleted = False
        # A thread that has the terminal may look at this, and give it back early.
        self.pty_is_waiting = False
        self._console = console
        self._disk = disk
        self._folded: Folded | None = None
        self._lock = asyncio.Lock()

    @property
    def is_whole(self) -> bool:
        return self.terminal is not None and self._folded is None

    @property
    def is_lent(self) -> bool:
        return self._lock.locked()

    @contextlib.asynccontextmanager
    async def borrowed(self) -> AsyncIterator[Terminal | None]:
        """The terminal as it is."""
        try:
            async with self._lock:
                yield self.terminal
        finally:
            self.wake_pty()

    @contextlib.asynccontextmanager
    async def whole(self) -> AsyncIterator[Terminal]:
        console = self._console
        async with self.borrowed():
            if self.terminal is None and self.is_deleted:
                # For whoever was still in the queue. To open the journal would create it again.
                console.install(Terminal.blank(console.size, 0))
            elif self.terminal is None:
                console.install(await console.recorder.open(console.size))
                console.fit_pty()
            await self.unfold()
            assert self.terminal
            yield self.terminal

    async def load_in_turn(self) -> None:
        if self.terminal is None:
            async with self._disk.unasked:
                if not self.is_deleted:
                    await self._console.load()

    def free_terminal(self) -> Terminal | None:
        """The terminal for the PTY to feed. If there is none now, the PTY is given a turn when there is."""
        if self.is_whole and not (self._lock.locked() or self._console.upkeep.is_overloaded):
            return self.terminal
        if not (self.is_whole or self.pty_is_waiting):
            start_task(self._load_for_pty())
        self.pty_is_waiting = True
        return None

    def wake_pty(self) -> None:
        # At once, or a queue of borrowers could keep the PTY waiting for ever.
        if self.pty_is_waiting and self.is_whole:
            self.pty_is_waiting = False
            if self._console.pty:
                self._console.pty.take_turn()

    async def fold(self, is_unused: Callable[[], bool]) -> None:
        """The slow part works on a snapshot, and is thrown away if the terminal is used meanwhile."""
        async with self.borrowed() as terminal:
            if not (terminal and self.is_whole and is_unused()):
                return
            encoded = await asyncio.to_thread(snapshot.encode, terminal)
            if not is_worth_folding(terminal, encoded):
                return
            position = self._console.stream.position
        folded = await asyncio.to_thread(Folded, encoded, terminal.scrollback.lines)
        async with self.borrowed():
            is_same = self.terminal is terminal and self._console.stream.position == position
            if is_same and is_unused() and not self.pty_is_waiting:
                self._console.reading.move_to(None)
                self._console.plain.pieces.let_go(terminal)
                self._console.hand_over(folded.screen)
                self._folded = folded

    async def unfold(self) -> None:
        """For whoever has borrowed it."""
        if self._folded:
            terminal = await asyncio.to_thread(self._folded.unfold)
            self._folded = None
            self._console.hand_over(terminal)
            self._console.reading.move_to(terminal)
            self._console.plain.pieces.take_hold(terminal)
            self._console.upkeep.note_use()

    def drop(self) -> None:
        """For whoever has borrowed it."""
        self.terminal = self._folded = None

    async def _load_for_pty(self) -> None:
        await self.load_in_turn()
        async with self.borrowed():
            await self.unfold()
