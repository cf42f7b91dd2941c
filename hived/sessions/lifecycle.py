"""Starting a session's program, noticing its exit, and ending it."""

import asyncio
import contextlib
import resource
import signal
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence

import psutil
from msgspec.structs import replace

from hived.agents.launching import START_AFRESH
from hived.server.connection import Connection
from hived.server.names import one_line, printable
from hived.server.tasks import in_turns, start_task
from hived.sessions.keeper_link import NO_DESCRIPTORS, Held, KeeperLink
from hived.sessions.processes import end_processes, give_way
from hived.sessions.programs import Programs
from hived.sessions.registry import Registry
from hived.sessions.session import Row, Session, Status
from hived.store.database import Database
from hived.terminals.consoles import Consoles
from wire.errors import HiveError
from wire.topics.agents import COMMAND, SHELL
from wire.topics.projects import Project
from wire.topics.sessions import Size, State

# Left for clients and files, so that a full house can still be managed.
SPARE_DESCRIPTORS = 48
# A shutdown kills programs before the daemon. Such an exit counts as final only if the daemon outlives it.
SHUTDOWN_CODES = {128 + signal.SIGHUP, 128 + signal.SIGKILL, 128 + signal.SIGTERM, None}
SHUTDOWN_GRACE_S = 60.0
TYPED_EXIT_S = 5.0
EXIT_REPORT_S = 1.0
SYNCS_AT_ONCE = 8

# Turns a session from a transcript into a terminal or back, once the next program is known to be there.
Handover = Callable[[], Awaitable[None]]


class Lifecycle:
    def __init__(
        self,
        registry: Registry,
        keeper: KeeperLink,
        programs: Programs,
        consoles: Consoles,
        database: Database,
    ) -> None:
        self.on_start: list[Callable[[Session], None]] = []
        self.on_end: list[Callable[[Session], None]] = []
        self.is_stopping = False
        self._registry = registry
        self._keeper = keeper
        self._programs = programs
        self._consoles = consoles
        self._database = database
        self._exits: dict[Session, asyncio.Event] = {}
        # Between two programs these are starting, and not exited.
        self._starting: set[Session] = set()
        self._finishing = asyncio.Lock()
        keeper.on_exit = self._on_exit
        registry.on_forget.append(programs.forget)

    def build(self, row: Row) -> Session:
        return Session(row, self._consoles.create(row.id, Size(row.cols, row.rows)))

    async def start(
        self,
        session: Session,
        project: Project,
        caller: Connection | None,
        label: str = "",
        *,
        fresh: bool = False,
        handover: Handover | None = None,
    ) -> None:
        """Runs the program, in place of any that runs. With a label, that is below a divider."""
        if psutil.Process().num_fds() + SPARE_DESCRIPTORS > resource.getrlimit(resource.RLIMIT_NOFILE)[0]:
            raise HiveError(NO_DESCRIPTORS)
        row = session.row
        wanted = replace(row, acp=not row.acp) if handover else row
        program = await self._programs.prepare(wanted, caller, fresh=fresh)
        try:
            self._starting.add(session)
            if handover:
                await handover()
            if label:
                await self.end([session])
                await session.console.renew(f"{label} {time.strftime('%Y-%m-%d %H:%M')}")
            if self.is_stopping:
                raise HiveError("Hive is stopping; try again")
            session.status, row.conversation = program.status, program.conversation
            session.state = State.WORKING if row.agent == COMMAND else State.STARTING
            if program.took_prompt:
                row.prompt = None
            note, size = session.note(project), session.console.size
            held = await self._keeper.spawn(session.id, note, size, **program.for_keeper())
            self.adopt(session, held)
            if row.run is not None:
                give_way(held.pid)
        finally:
            self._starting.discard(session)
            if not session.program:
                session.state, row.running = State.EXITED, False
                if label:
                    self._registry.update(session)
                else:
                    self._programs.forget(session.id)

    async def revive(self, session: Session, project: Project, caller: Connection | None, label: str) -> None:
        """Starts a shell or an agent again if it did not end by itself. A command is never run unasked."""
        if session.row.running and session.row.agent != COMMAND:
            try:
                await self.start(session, project, caller, label)
            except HiveError as error:
                session.status = Status(detail=one_line(str(error)))
                await session.console.say(f"Hive could not start this session again: {printable(str(error))}")
        if not session.program:
            session.state, session.row.running = State.EXITED, False
        self._registry.update(session)

    def adopt(self, session: Session, program: Held) -> None:
        session.program = program
        session.row.running, session.row.exit_code = True, None
        self._exits[session] = asyncio.Event()
        self._consoles.connect(session.console, program.descriptor)
        for listener in self.on_start:
            listener(session)

    async def end(self, sessions: Sequence[Session]) -> None:
        """Ends their programs and all that those started. It raises at the end if any are left."""
        leaders = {s.program.pid async for s in in_turns(sessions) if s.program and s.program.is_running}
        exits = [self._exits[session] for session in sessions if session in self._exits]
        left = await end_processes({session.id for session in sessions}, leaders)
        with contextlib.suppress(TimeoutError):
            async for exited in in_turns(exits):
                async with asyncio.timeout(EXIT_REPORT_S):
                    await exited.wait()
        async for session in in_turns(sessions):
            self._let_go(session, session.row.exit_code)
            self._keeper.release(session.id)
        if left:
            raise HiveError(f"the session has ended, but these processes would not: {', '.join(left)}")

    async def discard(self, session: Session) -> None:
        """Ends it and forgets it. Closing it would put it in the way of the user's own undo."""
        async with session.lock:
            if session.id in self._registry.by_id:
                session.row.closed_at = 0
                self._registry.update(session)
                try:
                    if session.program or not session.row.archived:
                        await self.end([session])
                finally:
                    await self._registry.forget(session)

    async def end_all(self) -> None:
        """Afterwards every session is there, with its history, as exited."""
        self.is_stopping = True
        sessions = [session for session in self._registry.by_id.values() if not session.is_put_away]
        running = {session for session in sessions if session.program}
        try:
            await self.end(list(self._registry.by_id.values()))
        finally:
            async for session in in_turns(sessions):
                if session in running:
                    # The signal was ours, and no failure of the program.
                    session.row.exit_code = None
                session.row.running = False
                self._registry.update(session)
            unsynced = iter(sessions)
            await asyncio.gather(*(_sync_each(unsynced) for _ in range(SYNCS_AT_ONCE)))

    def _on_exit(self, key: str, program: Held) -> None:
        start_task(self._finish(key, program))

    async def _finish(self, key: str, program: Held) -> None:
        # One in each turn of the loop, since hundreds may end together.
        async with self._finishing:
            await asyncio.sleep(0)
        session = self._registry.by_id.get(key)
        if not session or session.program is not program:
            return
        if pty := session.console.pty:
            await pty.drain()
        if session.program is not program:
            return
        self._let_go(session, program.code)
        # A shell may catch the hang-up and exit with any status, but nobody has then just typed `exit`.
        unbidden = session.row.agent == SHELL and pty and time.monotonic() - pty.typed_at > TYPED_EXIT_S
        if program.code in SHUTDOWN_CODES or unbidden or session.lock.locked():
            await asyncio.sleep(SHUTDOWN_GRACE_S)
        # Whoever ended it on purpose has released it by now, and `running` is theirs to decide.
        if self._keeper.held.get(key) is program:
            session.row.running = False
            self._registry.update(session)
            # Until the status is on disk, the keeper remembers it.
            if await self._database.save() and self._keeper.held.get(key) is program:
                self._keeper.release(key)

    def _let_go(self, session: Session, code: int | None) -> None:
        if session.program is None:
            return
        self._consoles.disconnect(session.console)
        failed_to_resume = session.status.resumed and code and code < 128 and not session.status.was_ready
        detail = f"It could not resume its conversation; {START_AFRESH}" if failed_to_resume else ""
        session.program, session.row.exit_code, session.status = None, code, Status(detail=detail)
        session.row.continue_at = None
        session.state = State.STARTING if session in self._starting else State.EXITED
        for listener in self.on_end:
            listener(session)
        self._registry.update(session)
        self._exits.pop(session).set()


async def _sync_each(sessions: Iterator[Session]) -> None:
    for session in sessions:
        await session.console.recorder.sync()
