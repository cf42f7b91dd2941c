"""Reading a PTY in fair turns, and writing to it without blocking."""

import asyncio
import fcntl
import math
import os
import struct
import termios
from time import monotonic, perf_counter, thread_time
from typing import TYPE_CHECKING

from hived.store.landing import CAPACITY_BYTES, Landing
from hived.terminals.pacing import LONG_SLICE_S, Pacing, Trickle
from wire.errors import HiveError
from wire.topics.sessions import Size
from wire.topics.terminal import MAX_PENDING_INPUT_BYTES
from wire.vt.terminal import Terminal

if TYPE_CHECKING:
    from hived.terminals.console import Console

# The engine cannot be interrupted, and 4 KB of some sequences take it 30 ms. Such output gets smaller reads.
MAX_READ_BYTES = 4096
MIN_READ_BYTES = 64
# A program that has written this much since its last turn is probably still writing.
FLOOD_BYTES = 4000
# Answers to a program that asks and never reads.
MAX_PENDING_ANSWER_BYTES = 64 << 10
# More than a PTY holds, so that a child which outlives the program cannot put off its exit.
MAX_LAST_OUTPUT_BYTES = 128 << 10


class Pty:
    def __init__(self, descriptor: int, console: "Console", landing: Landing, pacing: Pacing) -> None:
        os.set_blocking(descriptor, False)
        self.typed_at = -math.inf
        self._descriptor = descriptor
        self._console = console
        self._landing = landing
        self._pacing = pacing
        self._loop = asyncio.get_running_loop()
        self._read_bytes = MAX_READ_BYTES
        self._was_cut_short = False
        self._echo_is_due = False
        self._hung_up = False
        self._trickle = Trickle()
        self._batched = False
        self._listening = False
        self._closed = False
        self._unwritten = bytearray()
        self._unwritten_answer_bytes = 0
        self._listen(True)

    @property
    def foreground(self) -> int:
        """The process group that has the terminal, or 0 once the session's leader has gone."""
        try:
            return 0 if self._closed else os.tcgetpgrp(self._descriptor)
        except OSError:
            return 0

    @property
    def has_unwritten(self) -> bool:
        return bool(self._unwritten)

    @property
    def reads_lines(self) -> bool:
        """The kernel edits each line, and the program gets it at Enter."""
        return bool(termios.tcgetattr(self._descriptor)[3] & termios.ICANON)

    def type(self, data: bytes) -> None:
        if len(self._unwritten) + len(data) > MAX_PENDING_INPUT_BYTES:
            raise HiveError(
                f"the program is not reading, and at most {MAX_PENDING_INPUT_BYTES >> 20} MB can wait"
            )
        self._write(data)
        self._pacing.note_typing(self)
        self.typed_at = monotonic()
        self._echo_is_due = True
        self._trickle.forget()
        self._listen(True)

    def answer(self, data: bytes | bytearray) -> None:
        self._trickle.forget()
        if self._unwritten_answer_bytes < MAX_PENDING_ANSWER_BYTES:
            self._write(data)
            self._unwritten_answer_bytes += len(data) if self._unwritten else 0

    def resize(self, size: Size, cell_px: tuple[int, int]) -> None:
        width_px, height_px = (min(0xFFFF, n) for n in (size.cols * cell_px[0], size.rows * cell_px[1]))
        fcntl.ioctl(
            self._descriptor,
            termios.TIOCSWINSZ,
            struct.pack("HHHH", size.rows, size.cols, width_px, height_px),
        )

    async def drain(self) -> None:
        """Takes in what the program wrote last."""
        left_bytes = MAX_LAST_OUTPUT_BYTES
        while left_bytes > 0:
            async with self._console.exclusive() as terminal:
                if self._closed or not (count := self._read(terminal, perf_counter())):
                    return
            left_bytes -= count
            await asyncio.sleep(0)

    def close(self) -> None:
        """Stops using the descriptor, which stays its owner's to close."""
        self._listen(False)
        self._loop.remove_writer(self._descriptor)
        self._closed = True

    def take_turn(self) -> None:
        if self._closed:
            return
        now, terminal = perf_counter(), self._console.free_terminal()
        if terminal is None:
            # The console gives us a turn when it is free.
            self._listen(False)
            return
        count = self._read(terminal, now)
        if self._console.stream.is_watched or self._console.woken_by_output or not count:
            self._trickle.forget()
        # A PTY that has hung up is always readable, though its program may open it again.
        self._batched = self._hung_up or (self._trickle.goes_on(count, now) and not self._was_cut_short)
        if self._batched:
            self._listen(False)
            self._pacing.in_next_batch(self.take_turn)
        elif (self._was_cut_short or count >= FLOOD_BYTES) and not self._pacing.is_typed_in(self, now):
            self._listen(False)
            self._pacing.in_line(self.take_turn)
        else:
            self._listen(True)

    def hurry(self) -> None:
        """Reads now what would wait for the next batch."""
        if self._batched:
            self.take_turn()

    def _read(self, terminal: Terminal, start: float) -> int:
        """Reads and parses for one slice of time, and then has the console pass it all on."""
        descriptor, buffer, count, passed_on = self._descriptor, self._landing.data, 0, 0
        now, deadline = start, start + self._pacing.slice_s(start)
        cpu_before_s = thread_time()
        self._console.recorder.aim(self._landing)
        self._hung_up = False
        while now < deadline and count <= CAPACITY_BYTES - MAX_READ_BYTES:
            try:
                length = os.readv(descriptor, [buffer[count : count + self._read_bytes]])
            except BlockingIOError:
                break
            except OSError:
                length = 0
            if not length:
                self._hung_up = True
                break
            if self._echo_is_due:
                # Someone waits for this. It is safe in the landing, so parsing and the journal can follow.
                self._echo_is_due, passed_on = False, length
                self._console.pass_on(buffer[:length])
            terminal.feed(buffer[count : count + length])
            count += length
            before, now = now, perf_counter()
        self._was_cut_short = now >= deadline or count > CAPACITY_BYTES // 2
        if count:
            # The clock also runs while others have the core, which is no cost of this output.
            parse_s = thread_time() - cpu_before_s
            if (last_read_s := min(now - before, parse_s)) > LONG_SLICE_S:
                self._read_bytes = max(MIN_READ_BYTES, self._read_bytes // 4)
            elif last_read_s < LONG_SLICE_S / 8:
                self._read_bytes = min(MAX_READ_BYTES, self._read_bytes * 2)
            try:
                if passed_on < count:
                    self._console.pass_on(buffer[passed_on:count], after=buffer[:passed_on])
                self._console.took(self._landing, count, parse_s)
            finally:
                self._landing.clear(count)
        return count

    def _listen(self, wanted: bool) -> None:
        if wanted != self._listening and not self._closed:
            self._listening = wanted
            if wanted:
                self._loop.add_reader(self._descriptor, self.take_turn)
            else:
                self._loop.remove_reader(self._descriptor)

    def _write(self, data: bytes | bytearray) -> None:
        idle = not self._unwritten
        self._unwritten += data
        if idle:
            self._write_some()
            if self._unwritten:
                self._loop.add_writer(self._descriptor, self._write_more)

    def _write_more(self) -> None:
        self._write_some()
        if not self._unwritten:
            self._unwritten_answer_bytes = 0
            self._loop.remove_writer(self._descriptor)

    def _write_some(self) -> None:
        try:
            del self._unwritten[: os.write(self._descriptor, self._unwritten)]
        except BlockingIOError:
            if self._hung_up:
                self._unwritten.clear()
        except OSError:
            self._unwritten.clear()
