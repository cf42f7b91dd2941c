"""A session's terminal in the daemon. It joins the PTY, the engine, the journal and the stream.

The PTY feeds the engine on the loop. Anything slow borrows the engine with `exclusive` and works
in a thread, and meanwhile only this one PTY waits.
"""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Callable, Sequence
from time import monotonic

from hived.server.tasks import Delayed, start_task
from hived.store import records
from hived.store.landing import Landing
from hived.terminals.plain import PlainHistory
from hived.terminals.pty import Pty
from hived.terminals.reading import Reading
from hived.terminals.recorder import WORTHWHILE_LOAD, Disk, Recorder
from hived.terminals.replay import terminal_from
from hived.terminals.stream import Stream
from wire.colors import Colors
from wire.errors import HiveError
from wire.topics.sessions import Size
from wire.vt import snapshot, text
from wire.vt.answers import Answers
from wire.vt.keys import Key, KeyEncoder
from wire.vt.signals import Signals
from wire.vt.terminal import Terminal

# After this much quiet the history is compressed, or dropped from memory if the program has ended.
REST_S = 3.0
# At this load the program waits for the checkpoint, so that a slow disk cannot let the journal grow.
OVERLOAD = 1.5

_NOT_TYPED = re.compile(rb"(?:\x1b\[(?:[IO]|<[\d;]+[Mm]))*")


class Console:
    def __init__(self, session_id: str, size: Size, colors: Colors, disk: Disk) -> None:
        self.session_id = session_id
        self.pty: Pty | None = None
        self.stream = Stream(self)
        self.reading = Reading(self.stream.bookmarked)
        self.recorder = Recorder(session_id, disk, self._ask_for_checkpoint)
        self.plain = PlainHistory(self, disk)
        self.on_output: Callable[[Signals], None] = lambda signals: None
        # Its argument tells the user's keys from a resize, or from a report of the mouse or the focus.
        self.on_input: Callable[[bool], None] = lambda typed: None
        self.woken_by_output: set[asyncio.Event] = set()
        self.on_typed: Callable[[bytes], None] = lambda data: None
        self._disk = disk
        self._answers = Answers(size, colors)
        self._signals = Signals(self._answers.pending)
        # None until it is needed, and again once an ended session has come to rest.
        self._terminal: Terminal | None = None
        self._lock = asyncio.Lock()
        self._unfinished = b""
        self._pty_is_waiting = False
        self._checkpoint: asyncio.Task[None] | None = None
        self._used_at = 0.0
        self._rest = Delayed(REST_S, self._rest_if_quiet)
        self._deleted = False

    @property
    def size(self) -> Size:
        return self._answers.size

    @property
    def idle_terminal(self) -> Terminal | None:
        """The terminal, for a quick look on the loop, unless that would mean waiting."""
        return None if self._lock.locked() else self._terminal

    @property
    def is_loaded(self) -> bool:
        return self._terminal is not None

    @property
    def has_output_waiting(self) -> bool:
        """A thread that has the terminal may ask, and give it back early."""
        return self._pty_is_waiting

    @contextlib.asynccontextmanager
    async def exclusive(self, *, is_use: bool = True) -> AsyncIterator[Terminal]:
        """Use puts off the session's rest, and leads to another."""
        async with self._borrowed():
            if self._terminal is None:
                self._install(await self.recorder.open(self.size))
                self._fit_pty()
            assert self._terminal
            if is_use:
                self.note_use()
            yield self._terminal

    async def load(self) -> None:
        async with self.exclusive():
            pass

    async def load_in_turn(self) -> None:
        if self._terminal is None:
            async with self._disk.unasked:
                if not self._deleted:
                    await self.load()

    def free_terminal(self) -> Terminal | None:
        """The terminal for the PTY to feed. If there is none now, the PTY is given a turn when there is."""
        if (
            self._terminal
            and not self._lock.locked()
            and not (self._checkpoint and self.recorder.load > OVERLOAD)
        ):
            return self._terminal
        if self._terminal is None and not self._pty_is_waiting:
            start_task(self.load_in_turn())
        self._pty_is_waiting = True
        return None

    def pass_on(self, data: memoryview, after: memoryview | bytes = b"") -> None:
        """Sends output to the watchers. `after` is what they have already had of the same turn."""
        self.stream.output(data, self._unfinished + after)

    def took(self, landing: Landing, count: int, parse_s: float) -> None:
        """Records the output that the PTY has just passed on and fed to the terminal."""
        terminal = self._terminal
        assert terminal
        self.recorder.append(landing.record(count), parse_s)
        self.plain.note_output(landing.data[:count], self._unfinished)
        self.reading.follow(terminal, landing.data[:count], self._unfinished)
        self._send_answers()
        if (unfinished := terminal.unfinished_sequence()) is None:
            # No snapshot can be taken inside an endless sequence, and the engine might buffer it all.
            self._write(terminal, text.CANCEL)
        self._unfinished = (unfinished or b"")[:64]
        if terminal.size != self.size:
            # DECCOLM asked for 80 or 132 columns, but the size is the user's to choose.
            terminal.resize(self.size, self._answers.cell_px)
            self._resized(terminal)
        self.note_use()
        for sleeper in self.woken_by_output:
            sleeper.set()
        self.on_output(self._signals)
        if self._signals.any:
            self._signals.clear()

    def type(self, data: bytes) -> None:
        if self.pty is None:
            raise HiveError("the session has exited; start it again with `hived session restart`")
        self.pty.type(data)
        self.on_input(not _NOT_TYPED.fullmatch(data))
        self.on_typed(data)

    def press(self, keys: Sequence[Key], before: bytes = b"") -> None:
        """The terminal must be loaded, and not in use by a thread."""
        assert self._terminal
        encoder = KeyEncoder()
        self.type(before + b"".join(encoder.encode(self._terminal, key) for key in keys))

    async def catch_up(self) -> None:
        """Takes in what the program has written so far."""
        await self.load()
        if self.pty:
            self.pty.take_turn()

    async def follow_focus(self, focused: bool) -> None:
        """Bookmarks the cursor's row when the last window that had the session in focus looks away."""
        async with self._borrowed():
            if focused:
                self.reading.look_back()
            else:
                self.reading.look_away(self._terminal)

    async def screen(self, *, ansi: bool = False) -> str:
        if self.pty:
            self.pty.hurry()
        async with self.exclusive() as terminal:
            return text.screen(terminal, ansi=ansi)

    async def say(self, line: str) -> None:
        async with self.exclusive() as terminal:
            self._write(terminal, b"\x1b[0m\r\n" + line.encode() + b"\r\n")

    async def resize(self, size: Size, cell_px: tuple[int, int] | None) -> None:
        async with self.exclusive() as terminal:
            self._answers.cell_px = cell_px or self._answers.cell_px
            if size != self.size:
                self._answers.size = size
                self.on_input(False)
                await asyncio.to_thread(terminal.resize, size, self._answers.cell_px)
                self._resized(terminal)
            self._fit_pty()

    async def renew(self, label: str) -> None:
        """Gives the next program default modes, below the history and a divider."""
        async with self.exclusive() as terminal:
            data, fresh = await asyncio.to_thread(_below_history, terminal, label)
            self.reading.forget()
            self._install(fresh)
            self.recorder.append(records.pack(records.Kind.FRESH, self.size, data))
            self.stream.replaced()

    async def history(self, *, ansi: bool) -> str:
        if self.pty:
            self.pty.hurry()
        async with self.exclusive() as terminal:
            if not terminal.on_alternate_screen:
                return await asyncio.to_thread(text.history, terminal, ansi=ansi)
            encoded, lines = await asyncio.to_thread(snapshot.encode, terminal), terminal.scrollback.lines
        return await asyncio.to_thread(lambda: text.history(snapshot.decode(encoded, lines), ansi=ansi))

    async def configure(self, colors: Colors) -> None:
        lines = self._disk.config.settings.terminal.scrollback_lines
        async with self._borrowed():
            self._answers.recolor(self._terminal, colors)
            self._send_answers()
            if self._terminal and self._terminal.scrollback.lines != lines:
                self._terminal.scrollback.configure(lines, self.size.cols)
                self.plain.forget()
                self.stream.replaced()
        if self.pty or self.recorder.has_gap:
            await self.load_in_turn()
            self.recorder.follow_setting()

    async def delete(self) -> None:
        self._deleted = True
        self.stream.detach_all()
        self._rest.cancel()
        async with self._lock:
            self._terminal = None
            self.reading.forget()
            self.plain.forget()
        await self.recorder.erase()

    async def unload_if_ended(self) -> None:
        async with self._borrowed():
            if not (self.pty or self.stream.is_watched or self.recorder.has_gap):
                self._terminal = None
                self.reading.move_to(None)
                self.plain.forget()
                self.recorder.close()

    @contextlib.asynccontextmanager
    async def _borrowed(self) -> AsyncIterator[None]:
        try:
            async with self._lock:
                yield
        finally:
            self._wake_pty()

    def _wake_pty(self) -> None:
        # At once, or a queue of borrowers could keep the PTY waiting for ever.
        if self._pty_is_waiting and self._terminal:
            self._pty_is_waiting = False
            if self.pty:
                self.pty.take_turn()

    def _install(self, terminal: Terminal) -> None:
        self._answers.install(terminal)
        self.reading.move_to(terminal)
        self.plain.forget()
        self._signals.install(terminal)
        self._terminal, self._unfinished = terminal, (terminal.unfinished_sequence() or b"")[:64]

    def _write(self, terminal: Terminal, data: bytes) -> None:
        terminal.feed(data)
        self.recorder.append(records.pack(records.Kind.OUTPUT, None, data))
        self.stream.output(data, self._unfinished)
        self.reading.follow(terminal)

    def _resized(self, terminal: Terminal) -> None:
        # Reflow is slow, so a long drag must lead to a checkpoint too.
        self.recorder.append(records.pack(records.Kind.RESIZE, self.size), parse_s=0.02)
        self.stream.resized(self.size)
        self.plain.forget()
        self.reading.follow(terminal)
        self._send_answers()

    def _fit_pty(self) -> None:
        if self.pty:
            self.pty.resize(self.size, self._answers.cell_px)

    def _send_answers(self) -> None:
        if answers := self._answers.pending:
            if self.pty:
                self.pty.answer(answers)
            answers.clear()

    def _ask_for_checkpoint(self) -> None:
        self._checkpoint = self._checkpoint or start_task(self._make_checkpoint())

    async def _make_checkpoint(self) -> None:
        try:
            async with self._disk.checkpointing:
                if self._deleted or not self.recorder.is_enabled:
                    return
                async with self.exclusive() as terminal:
                    encoded, lines = (
                        await asyncio.to_thread(snapshot.encode, terminal),
                        terminal.scrollback.lines,
                    )
                    segment = await self.recorder.begin_checkpoint()
                if segment is not None:
                    await self.recorder.finish_checkpoint(segment, encoded, lines)
        finally:
            self._checkpoint = None
            self._wake_pty()

    def note_use(self) -> None:
        self._used_at = monotonic()
        self._rest.request()

    def _rest_if_quiet(self) -> None:
        if monotonic() - self._used_at < REST_S / 2 or self._checkpoint:
            self._rest.request()
        elif self.recorder.load > WORTHWHILE_LOAD:
            self._ask_for_checkpoint()
        else:
            start_task(self._shrink())

    async def _shrink(self) -> None:
        since, more = self._used_at, True
        await self.plain.save()
        if since == self._used_at:
            await self.unload_if_ended()
        while more and since == self._used_at:
            async with self._borrowed():
                more = self._terminal is not None and await asyncio.to_thread(self._terminal.compress_step)


def _below_history(terminal: Terminal, label: str) -> tuple[bytes, Terminal]:
    size, lines = terminal.size, terminal.scrollback.lines
    history = text.history(snapshot.decode(snapshot.encode(terminal), lines), ansi=True)
    # It does not fill the row, which would wrap as soon as the terminal is narrowed.
    divider = f"── {label} ──"
    data = f"{history}\x1b[0m\n\x1b[2m{divider}\x1b[0m\n".replace("\n", "\r\n").encode()
    return data, terminal_from(data, size, lines)
