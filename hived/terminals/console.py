"""A session's terminal in the daemon. It joins the PTY, the engine, the journal and the stream."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Callable, Sequence

from hived.server.tasks import start_task
from hived.store import records
from hived.store.landing import Landing
from hived.terminals.custody import Custody
from hived.terminals.plain import PlainHistory
from hived.terminals.pty import Pty
from hived.terminals.reading import Reading
from hived.terminals.recorder import Disk, Recorder
from hived.terminals.replay import below_history
from hived.terminals.stream import Stream
from hived.terminals.upkeep import Upkeep
from wire.colors import Colors
from wire.errors import HiveError
from wire.topics.sessions import Size
from wire.vt import snapshot, text
from wire.vt.answers import Answers
from wire.vt.clipboard import Copy, collect_copies
from wire.vt.keys import Key, KeyEncoder
from wire.vt.signals import Signals
from wire.vt.terminal import Terminal

_NOT_TYPED = re.compile(rb"(?:\x1b\[(?:[IO]|<[\d;]+[Mm]))*")


class Console:
    def __init__(self, session_id: str, size: Size, colors: Colors, disk: Disk) -> None:
        self.session_id = session_id
        self.pty: Pty | None = None
        self.stream = Stream(self)
        self.reading = Reading(self.stream.bookmarked)
        self.custody = Custody(self, disk)
        self.upkeep = Upkeep(self, disk)
        self.recorder = Recorder(session_id, disk, self.upkeep.ask_for_checkpoint)
        self.plain = PlainHistory(self, disk)
        self.on_output: Callable[[Signals], None] = lambda signals: None
        # Its argument tells the user's keys from a resize, or from a report of the mouse or the focus.
        self.on_input: Callable[[bool], None] = lambda typed: None
        self.woken_by_output: set[asyncio.Event] = set()
        self.on_typed: Callable[[bytes], None] = lambda data: None
        self._disk = disk
        # The terminal gets them once no thread has it.
        self._colors = colors
        self._answers = Answers(size, colors)
        self._signals = Signals(self._answers.pending)
        self._copies: dict[bool, Copy] = {}
        self._unfinished = b""

    @property
    def size(self) -> Size:
        return self._answers.size

    @property
    def history_lines(self) -> int:
        return self._disk.config.settings.terminal.scrollback_lines

    @property
    def idle_terminal(self) -> Terminal | None:
        """The terminal, for a quick look at its screen on the loop, unless that would mean waiting."""
        return None if self.custody.is_lent else self.custody.terminal

    @contextlib.asynccontextmanager
    async def exclusive(self) -> AsyncIterator[Terminal]:
        """Borrows the whole terminal, so that a thread may have it."""
        async with self.custody.whole() as terminal:
            self.upkeep.note_use()
            yield terminal

    async def load(self) -> None:
        async with self.exclusive():
            pass

    def free_terminal(self) -> Terminal | None:
        return self.custody.free_terminal()

    def pass_on(self, data: memoryview, after: memoryview | bytes = b"") -> None:
        """Sends output to the watchers. `after` is what they have already had of the same turn."""
        self.stream.output(data, self._unfinished + after)

    def took(self, landing: Landing, count: int, parse_s: float) -> None:
        """Records the output that the PTY has just passed on and fed to the terminal."""
        terminal = self.custody.terminal
        assert terminal
        self.recorder.append(landing.record(count), parse_s)
        self.plain.note_output(landing.data[:count], self._unfinished)
        self.reading.follow(terminal, landing.data[:count], self._unfinished)
        self._send_answers()
        if self._copies:
            self.stream.copied(self._copies)
            self._copies.clear()
        if (unfinished := terminal.unfinished_sequence()) is None:
            # No snapshot can be taken inside an endless sequence, and the engine might buffer it all.
            self._write(terminal, text.CANCEL)
        self._unfinished = (unfinished or b"")[:64]
        if terminal.size != self.size:
            # DECCOLM asked for 80 or 132 columns, but the size is the user's to choose.
            terminal.resize(self.size, self._answers.cell_px)
            self._resized(terminal)
        self.upkeep.note_use(count)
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
        assert self.custody.terminal
        encoder = KeyEncoder()
        self.type(before + b"".join(encoder.encode(self.custody.terminal, key) for key in keys))

    async def catch_up(self) -> None:
        """Takes in what the program has written so far."""
        await self.load()
        if self.pty:
            self.pty.take_turn()

    async def follow_focus(self, focused: bool) -> None:
        """Bookmarks the cursor's row when the last window that had the session in focus looks away."""
        async with self.custody.borrowed():
            await self.custody.unfold()
            if focused:
                self.reading.look_back()
            else:
                self.reading.look_away(self.custody.terminal)

    async def screen(self, *, ansi: bool = False) -> str:
        if self.pty:
            self.pty.hurry()
            # This leaves a folded history as it is.
            if idle := self.idle_terminal:
                return text.screen(idle, ansi=ansi)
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
            self.fit_pty()

    async def renew(self, label: str) -> None:
        """Gives the next program default modes, below the history and a divider."""
        async with self.exclusive() as terminal:
            data, fresh = await asyncio.to_thread(below_history, terminal, label)
            self.reading.forget()
            self.install(fresh)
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

    def recolor(self, colors: Colors) -> None:
        self._colors = colors
        if self.custody.is_lent:
            start_task(self.configure())
        else:
            self._answers.recolor(self.custody.terminal, colors)
            self._send_answers()

    async def configure(self) -> None:
        lines = self.history_lines
        async with self.custody.borrowed() as terminal:
            self._answers.recolor(terminal, self._colors)
            self._send_answers()
            if terminal and terminal.scrollback.lines != lines:
                terminal.scrollback.configure(lines, self.size.cols)
                self.plain.forget()
                self.stream.replaced()
        if self.pty or self.recorder.has_gap:
            await self.custody.load_in_turn()
            self.recorder.follow_setting()

    async def delete(self) -> None:
        self.custody.is_deleted = True
        self.stream.detach_all()
        self.upkeep.stop()
        async with self.custody.borrowed():
            self.custody.drop()
            self.reading.forget()
            self.plain.forget()
        await self.recorder.erase()

    async def unload_if_ended(self) -> None:
        async with self.custody.borrowed():
            if not (self.pty or self.stream.is_watched or self.recorder.has_gap):
                self.custody.drop()
                self.reading.move_to(None)
                self.plain.forget()
                self.recorder.close()

    def install(self, terminal: Terminal) -> None:
        """For a terminal that is new, or was replayed."""
        self.hand_over(terminal)
        self._signals.busy = False
        self.reading.move_to(terminal)
        self.plain.forget()

    def hand_over(self, terminal: Terminal) -> None:
        self._answers.install(terminal)
        self._signals.install(terminal)
        self._copies = collect_copies(terminal)
        self.custody.terminal, self._unfinished = terminal, (terminal.unfinished_sequence() or b"")[:64]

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

    def fit_pty(self) -> None:
        if self.pty:
            self.pty.resize(self.size, self._answers.cell_px)

    def _send_answers(self) -> None:
        if answers := self._answers.pending:
            if self.pty:
                self.pty.answer(answers)
            answers.clear()
