"""The verbs about the daemon as a whole."""

import os
from collections.abc import Callable

from msgspec import Struct

from hived.ideas.ideas import Ideas
from hived.projects.projects import Projects
from hived.runs.store import Store
from hived.server.bus import Bus
from hived.server.config import Config
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.notices import Notices
from hived.sessions.keeper_link import KeeperLink
from hived.sessions.registry import Registry
from hived.tracking.permissions import Permissions
from hived.worktrees.worktrees import Worktrees
from wire import CONTRACT, VERSION
from wire.topics.daemon import DismissNotices, GetStatus, Overview, ReloadSettings, Status, Stop, Subscribe
from wire.topics.events import Event


class DaemonVerbs(Struct):
    socket: str
    bus: Bus
    notices: Notices
    config: Config
    keeper: KeeperLink
    projects: Projects
    registry: Registry
    permissions: Permissions
    ideas: Ideas
    worktrees: Worktrees
    runs: Store
    stop_everything: Callable[[], None]

    @handles(GetStatus)
    def status(self, verb: GetStatus, caller: Connection) -> Status:
        sessions = [session for session in self.registry.listed() if not session.row.archived]
        return Status(
            pid=os.getpid(),
            keeper_pid=self.keeper.process.pid if self.keeper.process else None,
            version=VERSION,
            contract=CONTRACT,
            socket=self.socket,
            sessions=len(sessions),
            running=sum(session.program is not None for session in sessions),
            notices=[notice.text for notice in self.notices.current],
        )

    @handles(Stop)
    def stop(self, verb: Stop, caller: Connection) -> None:
        self.stop_everything()

    @handles(ReloadSettings)
    async def reload(self, verb: ReloadSettings, caller: Connection) -> None:
        await self.config.reload()

    @handles(DismissNotices)
    def dismiss(self, verb: DismissNotices, caller: Connection) -> None:
        self.notices.dismiss_all()

    @handles(Subscribe)
    def subscribe(self, verb: Subscribe, caller: Connection) -> Overview:
        only = None if verb.session is None else self.registry.find(verb.session)

        def forward(event: Event) -> None:
            if only is None or event.session == only.id:
                caller.send_event(event)

        caller.on_close.pop(self.bus, lambda: None)()
        caller.on_close[self.bus] = self.bus.listen(forward)
        return Overview(
            self.projects.listed(),
            [only.record()] if only else self.registry.announced(),
            self.notices.current,
            self.permissions.all(),
            self.ideas.open_counts(),
            self.worktrees.records(),
            self.runs.summaries(),
            self.runs.open_asks(),
            os.path.expanduser("~").encode(errors="replace").decode(),
        )
