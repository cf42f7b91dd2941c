"""Keeps one session's journal complete, synced and bounded, and copes with a disk that fails."""

import asyncio
import os
from collections.abc import Callable
from time import monotonic

from hived.server.config import Config
from hived.server.notices import Notices
from hived.server.tasks import Delayed, start_task
from hived.store import records
from hived.store.journal import Journal
from hived.store.landing import Landing
from hived.terminals.replay import make_checkpoint, replay
from hived.terminals.syncing import Syncing
from wire.topics.sessions import Size
from wire.vt.terminal import Terminal

RETRY_S = 5.0
# A checkpoint is due when a replay would have this much to do. Making one can take half a second.
MAX_SEGMENT_BYTES, MAX_PARSE_S = 32 << 20, 2.0
# Below that, this much is worth one at rest, and after this long in a session that never rests.
WORTHWHILE_BYTES, WORTHWHILE_PARSE_S = 1 << 20, 1 / 64
MAX_SEGMENT_AGE_S = 300.0


class Disk:
    """What all recorders share."""

    def __init__(self, folder: str, config: Config, notices: Notices) -> None:
        self.folder = folder
        self.config = config
        self.notices = notices
        self.syncing = Syncing()
        # One at a time, which bounds the memory that copies take.
        self.checkpointing = asyncio.Lock()
        # One at a time, so that each history is small as soon as it can be.
        self.shrinking = asyncio.Lock()
        # One at a time, so that a crash is blamed on the right journal.
        self.replaying = asyncio.Lock()
        # Replays that nobody has asked for queue here first, so one that is asked for waits for only one.
        self.unasked = asyncio.Lock()
        self._failing: set[object] = set()

    def journal(self, session_id: str) -> Journal:
        return Journal(os.path.join(self.folder, session_id))

    def session_ids(self) -> list[str]:
        """Those that have a journal."""
        return sorted(filter(str.isalnum, os.listdir(self.folder))) if os.access(self.folder, os.R_OK) else []

    def blame_replay(self) -> None:
        """The last daemon crashed. If it was replaying a journal, that counts against the journal."""
        for session_id in self.session_ids():
            self.journal(session_id).blame_if_replaying()

    def failed(self, recorder: object, error: OSError) -> None:
        self._failing.add(recorder)
        self.notices.show("journal", f"Output is not being saved: {error.strerror}. Sessions carry on.")

    def recovered(self, recorder: object) -> None:
        self._failing.discard(recorder)
        if not self._failing:
            self.notices.clear("journal")


class Recorder:
    def __init__(self, session_id: str, disk: Disk, ask_for_checkpoint: Callable[[], None]) -> None:
        self._session_id = session_id.encode()
        self._journal = disk.journal(session_id)
        self._disk = disk
        self._ask_for_checkpoint = ask_for_checkpoint
        # The terminal has changed in ways that the journal lacks. Only a checkpoint mends that.
        self.has_gap = False
        # A journal that cannot be read is left alone, or it would be replaced with less.
        self._unreadable = False
        self._erased = False
        self._pending_bytes = 0
        self._pending_parse_s = 0.0
        self._segment_since = monotonic()
        self._loop = asyncio.get_running_loop()
        self._retry = Delayed(RETRY_S, ask_for_checkpoint)

    @property
    def is_enabled(self) -> bool:
        return self._disk.config.settings.terminal.save_output and not self._unreadable

    @property
    def is_saving(self) -> bool:
        """The journal holds all that the terminal does."""
        return self.is_enabled and not (self.has_gap or self._erased)

    @property
    def load(self) -> float:
        """How much a replay would have to do. At 1 a checkpoint is due."""
        return max(self._pending_bytes / MAX_SEGMENT_BYTES, self._pending_parse_s / MAX_PARSE_S)

    @property
    def is_worth_checkpoint(self) -> bool:
        return self._pending_bytes >= WORTHWHILE_BYTES or self._pending_parse_s >= WORTHWHILE_PARSE_S

    async def open(self, size: Size) -> Terminal:
        lines = self._disk.config.settings.terminal.scrollback_lines
        try:
            async with self._disk.replaying:
                replayed = await asyncio.to_thread(replay, self._journal, size, lines)
        except OSError as error:
            self._unreadable = True
            self._report(f"cannot be read ({error.strerror}), so its new output is not being saved")
            return Terminal.blank(size, lines)
        if replayed.problem:
            self._report(replayed.problem)
        self._pending_bytes, self._pending_parse_s = replayed.replayed_bytes, replayed.spent_s
        if self.is_worth_checkpoint:
            # Or frequent restarts would put its checkpoint off for ever.
            self._segment_since -= MAX_SEGMENT_AGE_S
        self._journal.segment, self._journal.offset = replayed.segment, replayed.offset
        if self.is_enabled:
            await self._open_segment(replayed.segment, replayed.offset)
            if not (replayed.segment or replayed.offset):
                self.append(records.pack(records.Kind.FRESH, size))
        return replayed.terminal

    def aim(self, landing: Landing) -> None:
        journal = self._journal
        landing.aim(self._session_id if journal.is_open else b"", journal.segment, journal.offset)

    def append(self, record: bytes | memoryview, parse_s: float = 0.0) -> None:
        if not (self._journal.is_open and self.is_enabled):
            self.has_gap = True
            self.follow_setting()
            return
        try:
            self._journal.append(record)
        except OSError as error:
            self._fail(error)
            return
        self._pending_bytes += len(record)
        self._pending_parse_s += parse_s
        self._disk.syncing.soon(self._sync)
        is_old = monotonic() - self._segment_since > MAX_SEGMENT_AGE_S
        if self.load >= 1 or (is_old and self.is_worth_checkpoint):
            self._ask_for_checkpoint()

    def follow_setting(self) -> None:
        if self.is_enabled:
            if self.has_gap:
                self._retry.request()
        elif not (self._erased or self._unreadable):
            self.has_gap = True
            start_task(self.erase())

    async def begin_checkpoint(self) -> int | None:
        """Starts the segment that will follow it. The terminal must stand still until this returns."""
        # An empty segment is used again, so that a disk which keeps failing collects no files.
        number = self._journal.segment + bool(self._journal.offset)
        self._pending_bytes, self._pending_parse_s = 0, 0.0
        self._segment_since = monotonic()
        return number if await self._open_segment(number, 0) else None

    async def finish_checkpoint(self, segment: int, encoded: bytes, scrollback_lines: int) -> None:
        try:
            checkpoint = await asyncio.to_thread(make_checkpoint, segment, encoded, scrollback_lines)
            await asyncio.to_thread(self._journal.save_checkpoint, checkpoint)
        except OSError as error:
            self._fail(error)
            return
        if self._journal.is_open:
            self.has_gap = False
            self._disk.recovered(self)

    def close(self) -> None:
        self._journal.close()

    async def sync(self) -> None:
        await self._disk.syncing.now(self._sync)

    async def erase(self) -> None:
        self._erased = True
        self._retry.cancel()
        self._pending_bytes, self._pending_parse_s = 0, 0.0
        self._journal.close()
        async with self._disk.checkpointing:
            self._journal.close()
            await asyncio.to_thread(self._journal.delete)
        self._disk.recovered(self)

    async def _open_segment(self, number: int, offset: int) -> bool:
        self._erased = False
        try:
            await asyncio.to_thread(self._journal.open_segment, number, offset)
        except OSError as error:
            self._fail(error)
        return self._journal.is_open

    def _sync(self) -> None:
        """In a thread. Only a failure wakes the loop."""
        try:
            self._journal.sync()
        except OSError as error:
            self._loop.call_soon_threadsafe(self._fail, error)

    def _fail(self, error: OSError) -> None:
        self._journal.close()
        self.has_gap = True
        self._pending_bytes, self._pending_parse_s = 0, 0.0
        self._disk.failed(self, error)
        self._retry.request()

    def _report(self, problem: str) -> None:
        name = self._session_id.decode()
        self._disk.notices.show(f"journal-{name}", f"The history of session {name} {problem}.")
