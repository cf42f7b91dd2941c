"""What is done to a session's terminal between its outputs: checkpoints, and making its history small.

A history is compressed after each burst, now and then if its output never stops, and at rest. A long, plain
one is then folded, and that of an ended session is dropped from memory.
"""

import asyncio
from time import monotonic
from typing import TYPE_CHECKING

from hived.server.garbage import return_freed_memory
from hived.server.tasks import Delayed, start_task
from hived.terminals.recorder import Disk
from wire.vt import snapshot
from wire.vt.terminal import Terminal

if TYPE_CHECKING:
    from hived.terminals.console import Console

REST_S = 3.0
# A burst has died down when there is little output for a moment.
BURST_BYTES, CALM_BYTES, CALM_S = 256 << 10, 16 << 10, 0.25
# For a session that never rests.
RESTLESS_S = 15.0
# The longest that another borrower waits.
COMPRESS_S = 0.003
MIN_FOLDED_ROWS = 2000
# Each try at folding waits longer, so a program that prints now and then is soon left as it is.
MAX_FOLD_DELAY_S = 900.0
# At this load the program waits for the checkpoint, so that a slow disk cannot let the journal grow.
OVERLOAD = 1.5


class Upkeep:
    def __init__(self, console: "Console", disk: Disk) -> None:
        self._console = console
        self._disk = disk
        self._checkpoint: asyncio.Task[None] | None = None
        self._compressing: asyncio.Task[None] | None = None
        self._used_at = self._compressed_at = monotonic()
        self._new_bytes = self._bytes_at_last_look = 0
        self._fold_delay_s = 0.0
        self._calm = Delayed(CALM_S, self._compress_if_calm)
        self._rest = Delayed(REST_S, self._rest_if_quiet)
        self._fold: Delayed | None = None

    @property
    def is_overloaded(self) -> bool:
        return self._checkpoint is not None and self._console.recorder.load > OVERLOAD

    def note_use(self, output_bytes: int = 0) -> None:
        """Use puts off the session's rest, and leads to another."""
        self._used_at = monotonic()
        self._rest.request()
        self._new_bytes += output_bytes
        if self._new_bytes > BURST_BYTES:
            self._calm.request()

    def stop(self) -> None:
        for timer in filter(None, (self._calm, self._rest, self._fold)):
            timer.cancel()

    def ask_for_checkpoint(self) -> None:
        self._checkpoint = self._checkpoint or start_task(self._make_checkpoint())

    async def _make_checkpoint(self) -> None:
        console, recorder = self._console, self._console.recorder
        try:
            async with self._disk.checkpointing:
                if console.custody.is_deleted or not recorder.is_enabled:
                    return
                async with console.exclusive() as terminal:
                    encoded = await asyncio.to_thread(snapshot.encode, terminal)
                    lines, segment = terminal.scrollback.lines, await recorder.begin_checkpoint()
                if segment is not None:
                    await recorder.finish_checkpoint(segment, encoded, lines)
        finally:
            self._checkpoint = None
            console.custody.wake_pty()

    def _compress_if_calm(self) -> None:
        if self._new_bytes - self._bytes_at_last_look > CALM_BYTES:
            self._bytes_at_last_look = self._new_bytes
            self._calm.request()
        else:
            self._ask_to_compress()

    def _rest_if_quiet(self) -> None:
        now = monotonic()
        if now - self._used_at < REST_S / 2 or self._checkpoint:
            self._rest.request()
            if now - self._compressed_at > RESTLESS_S:
                self._ask_to_compress()
        elif self._console.recorder.is_worth_checkpoint:
            self.ask_for_checkpoint()
        else:
            start_task(self._shrink(self._used_at))

    async def _shrink(self, since: float) -> None:
        await self._console.plain.save()
        if since == self._used_at:
            await self._console.unload_if_ended()
            self._ask_to_compress()
            self._fold_later(since)

    def _ask_to_compress(self) -> None:
        self._compressing = self._compressing or start_task(self._compress())

    async def _compress(self) -> None:
        console = self._console
        try:
            async with self._disk.shrinking:
                self._new_bytes = self._bytes_at_last_look = 0
                self._compressed_at = monotonic()
                # To read it afterwards would undo the compression.
                await console.plain.read_ahead()
                more = True
                # A flood replaces the history faster than it can be compressed.
                while more and self._new_bytes < BURST_BYTES:
                    async with console.custody.borrowed() as terminal:
                        more = bool(terminal and await asyncio.to_thread(self._compress_some, terminal))
        finally:
            self._compressing = None

    def _compress_some(self, terminal: Terminal) -> bool:
        """Says whether more is left."""
        until = monotonic() + COMPRESS_S
        while terminal.compress_step():
            if self._console.custody.pty_is_waiting or monotonic() > until:
                return True
        return False

    def _fold_later(self, since: float) -> None:
        custody = self._console.custody
        if self._fold:
            self._fold.cancel()
        if custody.terminal and custody.is_whole and custody.terminal.scrollback.rows_seen > MIN_FOLDED_ROWS:
            self._fold = Delayed(self._fold_delay_s, lambda: start_task(self._fold_if_quiet(since)))
            self._fold.request()

    async def _fold_if_quiet(self, since: float) -> None:
        console = self._console

        def is_unused() -> bool:
            # A key that is typed into a window must not have to wait for the unfolding.
            return since == self._used_at and not (console.stream.is_watched or console.woken_by_output)

        if since == self._used_at:
            self._fold_delay_s = min(4 * (self._fold_delay_s or REST_S), MAX_FOLD_DELAY_S)
            async with self._disk.shrinking:
                await console.custody.fold(is_unused)
                await asyncio.to_thread(return_freed_memory)
        if since == self._used_at and not is_unused():
            self._fold_later(since)
