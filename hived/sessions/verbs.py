"""The verbs that create, list, put away and bring back sessions."""

import asyncio
import os
import time

from hived.agents.catalogue import Catalogue
from hived.agents.launching import without_conversation
from hived.ideas.ideas import Ideas
from hived.projects.folders import real_folder
from hived.projects.projects import Projects
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.names import checked_name, new_id, unused_name
from hived.sessions.environment import Environment
from hived.sessions.lifecycle import Lifecycle
from hived.sessions.processes import describe, processes_of
from hived.sessions.registry import Registry
from hived.sessions.session import Row, Session
from hived.sessions.terminal_verbs import checked_size
from hived.store.database import Database
from hived.worktrees.sessions import WorktreeSessions
from wire.errors import HiveError
from wire.rights import Grant
from wire.topics import sessions
from wire.topics.agents import COMMAND, DEFAULT, SHELL
from wire.topics.ideas import opening_prompt
from wire.topics.projects import Project
from wire.topics.sessions import (
    ArchiveSession,
    CloseSession,
    DuplicateSession,
    ListJobs,
    ListSessions,
    NewSession,
    RenameSession,
    ReopenSession,
    RestartSession,
    RestoreSession,
    State,
)

UNDO_COUNT = 20
UNDO_S = 7 * 24 * 3600
EXPIRY_CHECK_S = 3600
# Linux takes no longer argument than 128 KB.
MAX_PROMPT_BYTES = 100_000


class SessionVerbs:
    def __init__(
        self,
        registry: Registry,
        lifecycle: Lifecycle,
        projects: Projects,
        environment: Environment,
        catalogue: Catalogue,
        database: Database,
        ideas: Ideas,
        worktrees: WorktreeSessions,
    ) -> None:
        self._registry = registry
        self._lifecycle = lifecycle
        self._projects = projects
        self._environment = environment
        self._catalogue = catalogue
        self._database = database
        self._ideas = ideas
        self._worktrees = worktrees

    @handles(NewSession)
    async def new(self, verb: NewSession, caller: Connection) -> sessions.Session:
        size, name = checked_size(verb.size), None if verb.name is None else checked_name(verb.name)
        if verb.idea is not None:
            idea = self._ideas.find(verb.idea, caller)
            verb.project = verb.project or idea.project
            verb.prompt = (verb.prompt or "").strip() or opening_prompt(idea)
        project, folder = await self._where_to_run(verb, caller)
        agent, argv, stem = self._what_to_run(verb, project)
        if verb.shell_line:
            await self._environment.check_command_exists(verb.shell_line, folder)
        if verb.acp and agent in (SHELL, COMMAND):
            raise HiveError("only an agent speaks ACP; choose one with --agent")
        prompt = checked_prompt(verb.prompt, agent)
        row = Row(
            id=new_id(),
            name=name or stem,
            project=project.id,
            agent=agent,
            argv=argv,
            start_dir=folder,
            cwd=folder,
            cols=size.cols,
            rows=size.rows,
            prompt=prompt,
            idea=verb.idea,
            acp=verb.acp,
            grant=Grant.FULL if agent == SHELL else Grant.DIRECT if verb.may_direct else Grant.NONE,
            started_by=None if caller.rights.human else caller.rights.session,
        )
        async with self._worktrees.placing(row, verb, project, caller) as warnings:
            session = self._lifecycle.build(row)
            session.branch = self._worktrees.branch_of(row)
            # Nothing is recorded until the program runs, so a refusal leaves nothing behind.
            await self._lifecycle.start(session, project, caller)
        row.name = name or unused_name(stem, (other.name for other in self._registry.listed()))
        row.project = self._projects.keep(project).id
        self._registry.update(session)
        record = session.record()
        record.warning = "; ".join(warnings)
        await asyncio.gather(session.console.load(), self._database.save())
        return record

    @handles(DuplicateSession)
    async def duplicate(self, verb: DuplicateSession, caller: Connection) -> sessions.Session:
        session = self._registry.find(verb.session)
        row, agent = session.row, (verb.agent or session.row.agent).lower()
        same, known = agent == row.agent, self._catalogue.by_id.get(agent)
        argv = without_conversation(known, row.argv) if known else row.argv
        return await self.new(
            NewSession(
                project=self._project_of(session).id,
                agent=agent,
                name=unused_name(row.name, (other.name for other in self._registry.listed()))
                if same
                else None,
                cwd=row.cwd,
                size=session.console.size,
                argv=argv if same else [],
                acp=same and row.acp,
            ),
            caller,
        )

    @handles(ListSessions)
    def list_all(self, verb: ListSessions, caller: Connection) -> list[sessions.Session]:
        return [record for record in self._registry.announced() if verb.all or not record.archived]

    @handles(ListJobs)
    async def list_jobs(self, verb: ListJobs, caller: Connection) -> list[str]:
        session = self._registry.find(verb.session)
        leaders = [session.program.pid] if session.program and session.program.is_running else []
        return [describe(job) for job in await processes_of({session.id}, leaders) if job.pid not in leaders]

    @handles(RenameSession)
    async def rename(self, verb: RenameSession, caller: Connection) -> None:
        session = self._registry.find(verb.session)
        if self._registry.by_id.get(name := checked_name(verb.name), session) is not session:
            raise HiveError(f"{name!r} is another session's id; choose another name")
        session.row.name = name
        await self._save(session)

    @handles(RestartSession)
    async def restart(self, verb: RestartSession, caller: Connection) -> None:
        session = self._registry.find(verb.session)
        async with session.lock:
            if session.is_put_away:
                raise HiveError(f"{session.name!r} is archived; bring it back with `hived session restore`")
            await self._worktrees.bring_back(session.row)
            await self._lifecycle.start(
                session, self._project_of(session), caller, "restarted", fresh=verb.fresh
            )
            await self._save(session)

    @handles(CloseSession)
    async def close(self, verb: CloseSession, caller: Connection) -> None:
        session = self._registry.find(verb.session)
        try:
            await self.put_away(session, closed_at=time.time())
            await self._worktrees.release(session.row)
        finally:
            await self._expire_closed()

    @handles(ArchiveSession)
    async def archive(self, verb: ArchiveSession, caller: Connection) -> None:
        await self.put_away(self._registry.find(verb.session), closed_at=None)

    @handles(ReopenSession)
    async def reopen(self, verb: ReopenSession, caller: Connection) -> sessions.Session:
        await self._expire_closed()
        if not (closed := self._closed()):
            raise HiveError("no session was closed lately, so there is nothing to reopen")
        session = closed[-1]
        session.row.closed_at, session.row.archived = None, False
        await self._bring_back(session, caller, "reopened")
        return session.record()

    @handles(RestoreSession)
    async def restore(self, verb: RestoreSession, caller: Connection) -> None:
        session = self._registry.find(verb.session, archived_first=True)
        if not session.row.archived:
            raise HiveError(f"{session.name!r} is not archived; see `hived session list --all`")
        session.row.archived = False
        await self._bring_back(session, caller, "restored")

    async def keep_expiring(self) -> None:
        while True:
            await self._expire_closed()
            await asyncio.sleep(EXPIRY_CHECK_S)

    def _what_to_run(self, verb: NewSession, project: Project) -> tuple[str, list[str], str]:
        """The agent, its arguments, and the stem of a name."""
        if verb.shell_line and (words := verb.shell_line.split()):
            return COMMAND, [self._environment.shell, "-c", verb.shell_line], os.path.basename(words[0])
        agent = (verb.agent or (COMMAND if verb.argv else SHELL)).lower()
        if agent == DEFAULT:
            agent = project.agent or SHELL
        if agent == COMMAND:
            if not verb.argv:
                raise HiveError("there is no command to run; put it after --")
            return COMMAND, verb.argv, os.path.basename(verb.argv[0])
        return agent if agent == SHELL else self._catalogue.find(agent).id, verb.argv, agent

    async def _where_to_run(self, verb: NewSession, caller: Connection) -> tuple[Project, str]:
        named = None if verb.project is None else await self._projects.find(verb.project, caller)
        wanted = named.dir if named and verb.cwd is None else caller.resolve(verb.cwd or os.curdir)
        folder = await asyncio.to_thread(real_folder, wanted)
        inside = self._registry.by_id.get(caller.rights.session or "")
        named = named or (None if inside else self._worktrees.project_around(folder))
        return named or (inside and self._project_of(inside)) or await self._projects.around(folder), folder

    async def put_away(self, session: Session, closed_at: float | None) -> None:
        async with session.lock:
            if not session.is_put_away:
                session.row.running = session.state is not State.EXITED
            session.row.archived |= closed_at is None
            session.row.closed_at = closed_at or session.row.closed_at
            session.console.stream.detach_all()
            # Saved first, so that a daemon which dies now finishes the job when it is back.
            await self._save(session)
            await self._lifecycle.end([session])

    async def _bring_back(self, session: Session, caller: Connection, label: str) -> None:
        async with session.lock:
            try:
                await self._worktrees.bring_back(session.row)
            except HiveError as error:
                await session.console.say(f"Hive could not bring its worktree back: {error}")
            await self._lifecycle.revive(session, self._project_of(session), caller, label)
            await self._save(session)

    def _project_of(self, session: Session) -> Project:
        project = self._projects.of(session.row.project, session.row.start_dir)
        session.row.project = project.id
        return project

    async def _save(self, session: Session) -> None:
        self._registry.update(session)
        await self._database.save()

    def _closed(self) -> list[Session]:
        """Oldest first."""
        closed = [session for session in self._registry.by_id.values() if session.row.closed_at is not None]
        return sorted(closed, key=lambda session: session.row.closed_at or 0)

    async def _expire_closed(self) -> None:
        for age, session in enumerate(reversed(self._closed())):
            if age >= UNDO_COUNT or time.time() - (session.row.closed_at or time.time()) > UNDO_S:
                async with session.lock:
                    if session.row.closed_at is not None and session.id in self._registry.by_id:
                        await self._registry.forget(session)


def checked_prompt(prompt: str | None, agent: str) -> str | None:
    if not (prompt and prompt.strip()):
        return None
    if agent == SHELL:
        raise HiveError("a shell takes no prompt; choose an agent with --agent")
    if len(prompt.encode()) > MAX_PROMPT_BYTES:
        raise HiveError(f"a prompt holds at most {MAX_PROMPT_BYTES // 1000} KB; put the rest in a file")
    return prompt.strip()
