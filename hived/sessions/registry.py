"""All sessions, closed ones too. Every change goes through here to the database and the bus."""

import copy
from collections.abc import Callable

from hived.projects.projects import Projects
from hived.server.bus import Bus
from hived.server.names import by_name
from hived.sessions.keeper_link import KeeperLink
from hived.sessions.session import Row, Session
from hived.store.database import Database
from wire.errors import HiveError
from wire.topics import sessions
from wire.topics.projects import Project
from wire.topics.sessions import SessionChanged, SessionClosed, SessionCreated, StateChanged


class Registry:
    def __init__(self, database: Database, bus: Bus, projects: Projects, keeper: KeeperLink) -> None:
        self.by_id: dict[str, Session] = {}
        self._database = database
        self._bus = bus
        self._projects = projects
        self._keeper = keeper
        # Other features delete what they keep for a session here.
        self.on_forget: list[Callable[[str], object]] = []
        self._stored: dict[str, Row] = {}
        self._announced: dict[str, sessions.Session] = {}
        projects.removal_guards.append(self._guard_project)

    def listed(self) -> list[Session]:
        """Open and archived sessions, in the user's order."""
        listed = (session for session in self.by_id.values() if session.row.closed_at is None)
        return sorted(listed, key=lambda session: session.row.rank)

    def announced(self) -> list[sessions.Session]:
        """The records of `listed` that the next events will build on."""
        return [record for session in self.listed() if (record := self._announced.get(session.row.id))]

    def find(self, reference: str, *, archived_first: bool = False) -> Session:
        session = self.by_id.get(reference)
        if session is None:
            # An archived session does not stand in the way of an open one with its name.
            session = by_name(
                "session", reference, (s for s in self.listed() if s.row.archived == archived_first)
            )
            session = session or by_name("session", reference, self.listed())
        if session is None or session.row.closed_at is not None:
            raise HiveError(f"there is no session {reference!r}; see `hived session list`")
        return session

    def add_stored(self, session: Session) -> None:
        self.by_id[session.id] = session
        self._stored[session.id] = copy.copy(session.row)
        if session.row.closed_at is None:
            self._announced[session.id] = session.record()

    def update(self, session: Session) -> None:
        """Adds the session if it is new, and stores and announces whatever has changed."""
        self.by_id[session.id] = session
        row = session.row
        if row != self._stored.get(session.id):
            self._stored[session.id] = copy.copy(row)
            self._database.put("sessions", row)
        if session.id in self._keeper.held and (project := self._projects.by_id.get(row.project)):
            self._keeper.note(session.id, session.note(project))
        before = self._announced.pop(session.id, None)
        if row.closed_at is not None:
            if before:
                self._bus.publish(SessionClosed(session=session.id))
            return
        record = self._announced[session.id] = session.record()
        if record != before:
            self._bus.publish((SessionChanged if before else SessionCreated)(record, session=session.id))
        if not before or record.state != before.state:
            self._bus.publish(StateChanged(record.state, record.exit_code, session=session.id))

    def update_all(self) -> None:
        for session in self.listed():
            self.update(session)

    async def forget(self, session: Session) -> None:
        del self.by_id[session.id], self._stored[session.id]
        # The journal goes first, because one without a row is taken for history to rescue.
        await session.console.delete()
        self._database.delete("sessions", session.id)
        for forget in self.on_forget:
            forget(session.id)

    def _guard_project(self, project: Project) -> None:
        if any(session.row.project == project.id for session in self.listed()):
            raise HiveError(f"{project.name!r} still has sessions, open or archived; close them first")
