"""A session's history as plain text, kept ready for searching.

Reading a compressed history from the engine takes far longer than searching it, and brings all
of it back into memory. So it is read before it is compressed, and only once, and kept beside the journal.
"""

import asyncio
import re
from typing import TYPE_CHECKING, NamedTuple

from hived.terminals.recorder import Disk
from wire.vt import snapshot, text
from wire.vt.bookmark import total_rows
from wire.vt.pieces import Piece, Pieces, ended
from wire.vt.terminal import Terminal

if TYPE_CHECKING:
    from hived.terminals.console import Console

# With more than this in memory, a session at rest has its file written again.
MAX_UNSAVED_BYTES = 64 << 10
# Reading stands back for output, such as an echo, but not so often that a flood could outrun it.
MAX_PAUSES = 12

_MAY_SWITCH_SCREENS = re.compile(rb"\?[\d;]*(?:47|1049)")


class Edges(NamedTuple):
    """The text above and below the pieces, as of a position in the session's stream."""

    position: int
    head: bytes
    tail: bytes


Outline = tuple[list[Piece], Edges]


class PlainHistory:
    def __init__(self, console: "Console", disk: Disk) -> None:
        self._console = console
        self._disk = disk
        self._journal = disk.journal(console.session_id)
        self.pieces = Pieces()
        self._edges: Edges | None = None
        # What lies behind a full-screen program cannot change until the screens are switched.
        self._behind: Piece | None = None
        # The pieces point into the file, so one task at a time uses the two.
        self._lock = asyncio.Lock()

    def note_output(self, output: memoryview, unfinished: bytes) -> None:
        """`unfinished` is the start of the sequence that `output` goes on with."""
        if self._behind and _MAY_SWITCH_SCREENS.search(unfinished + output):
            self._behind = None

    def forget(self) -> None:
        """The terminal was replaced or reflowed. No thread may have it now."""
        self.pieces, self._edges, self._behind = Pieces(), None, None

    async def read(self) -> list[bytes]:
        """What `capture --history` prints, in blocks of whole lines. One large block would cost far more."""
        console = self._console
        is_shelved = not (console.custody.terminal or console.pty)
        if is_shelved and (saved := await asyncio.to_thread(self._read_final)) is not None:
            return saved
        async with self._lock:
            if not self._is_current:
                # What this reads is compressed again, or saved, at the next rest.
                console.upkeep.note_use()
            _, blocks = await self._put_together()
        if is_shelved:
            await self.save()
            await console.unload_if_ended()
        return blocks

    async def save(self) -> None:
        """For a session that has come to rest."""
        console = self._console
        # The first keeps the journal from being erased meanwhile.
        async with self._disk.checkpointing, self._lock:
            if not console.custody.terminal:
                return
            if console.pty:
                pieces, _ = await self._refresh()
                if sum(len(p.text) for p in pieces if isinstance(p.text, bytes)) > MAX_UNSAVED_BYTES:
                    await self._write("")
            elif await asyncio.to_thread(self._read_final) is None:
                # The stamp is taken first, so whatever comes later makes the file stale and never wrong.
                await self._write(await asyncio.to_thread(self._stamp))

    async def read_ahead(self) -> None:
        async with self._lock:
            if self._console.pty and self._console.custody.is_whole and not self._is_current:
                await self._catch_up()

    @property
    def _is_current(self) -> bool:
        return self._edges is not None and self._edges.position == self._console.stream.position

    async def _write(self, stamp: str) -> None:
        (pieces, edges), blocks = await self._put_together()
        if not self._console.recorder.is_saving:
            return
        try:
            await asyncio.to_thread(self._journal.save_text, stamp, blocks)
        except OSError:
            # It is unknown which file is there now.
            await self._start_over()
        else:
            start = len(edges.head)
            for piece in pieces:
                piece.text = slice(start, start := start + piece.length)

    async def _start_over(self) -> None:
        async with self._console.custody.whole():
            self.forget()

    async def _put_together(self) -> tuple[Outline, list[bytes]]:
        pieces, edges = outline = await self._refresh()
        places = [piece.text for piece in pieces if isinstance(piece.text, slice)]
        saved: list[bytes] | None = []
        if places:
            saved = await asyncio.to_thread(self._journal.read_text, None, places[0].start, places[-1].stop)
        if saved is None:
            await self._start_over()
            return await self._put_together()
        unsaved = (piece.text for piece in pieces if isinstance(piece.text, bytes))
        return outline, [edges.head, *saved, *unsaved, edges.tail]

    async def _refresh(self) -> Outline:
        """Uses the engine only if the session has changed."""
        console = self._console
        if self._edges and self._is_current:
            return [self._behind] if self._behind else list(self.pieces.settled), self._edges
        await self._catch_up()
        async with console.custody.whole() as terminal:
            position = console.stream.position
            if not terminal.on_alternate_screen:
                self._behind = None
                self._edges = Edges(position, *await asyncio.to_thread(self.pieces.edges, terminal))
                return list(self.pieces.settled), self._edges
            self.pieces, self._edges = Pieces(), None
            front = await asyncio.to_thread(text.lines, terminal, 0, total_rows(terminal))
            edges = Edges(position, b"", ended(front))
            if self._behind:
                self._edges = edges
                return [self._behind], edges
            encoded, lines = await asyncio.to_thread(snapshot.encode, terminal), terminal.scrollback.lines
            # Output may drop it again while the copy is read.
            behind = self._behind = Piece(0, 0, b"")
        try:
            behind.text = await asyncio.to_thread(_read_behind, encoded, lines)
        except BaseException:
            self._behind = None
            raise
        behind.length, self._edges = len(behind.text), edges if self._behind else None
        return [behind], edges

    async def _catch_up(self) -> None:
        for _ in range(MAX_PAUSES):
            async with self._console.custody.whole() as terminal:
                if await asyncio.to_thread(self._read_until_needed, terminal):
                    return

    def _read_until_needed(self, terminal: Terminal) -> bool:
        """Says whether it got to the end."""
        while not terminal.on_alternate_screen and self.pieces.advance(terminal):
            if self._console.custody.pty_is_waiting:
                return False
        return True

    def _read_final(self) -> list[bytes] | None:
        return self._journal.read_text(self._stamp())

    def _stamp(self) -> str:
        return f"{self._disk.config.settings.terminal.scrollback_lines} {self._journal.extent()}"


def _read_behind(encoded: bytes, scrollback_lines: int) -> bytes:
    """Only a copy can show what lies behind a full-screen program."""
    return ended(text.primary_history(snapshot.decode(encoded, scrollback_lines)).encode())
