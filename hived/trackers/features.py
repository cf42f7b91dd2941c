"""The parts of this feature, put together."""

import os

from hived.memory.skills import Skills
from hived.runs.asks import close_ask
from hived.runs.features import RunFeatures
from hived.runs.rows import Hold
from hived.runs.run import Run
from hived.server.bus import Bus
from hived.server.tasks import Delayed, start_task
from hived.trackers.fanout import Fanouts
from hived.trackers.files import Files
from hived.trackers.lead import LEAD, LeadOrigin, open_with_lead
from hived.trackers.orders import Orders
from hived.trackers.origin import RowOrigin, open_fanout_ask, release_approved
from hived.trackers.results import Results
from hived.trackers.rows import FANOUT
from hived.trackers.verbs import TrackerVerbs
from wire.paths import Paths
from wire.topics.events import Event
from wire.topics.projects import ProjectRemoved
from wire.topics.trackers import TrackersChanged

# A fan-out changes rows far more often than a table is worth drawing.
ANNOUNCE_AFTER_S = 0.2


class TrackerFeatures:
    def __init__(self, paths: Paths, bus: Bus, runs: RunFeatures) -> None:
        self._bus = bus
        self._changed: set[str] = set()
        self._announcement = Delayed(ANNOUNCE_AFTER_S, self._announce)
        files = self._files = Files(os.path.join(paths.data, "trackers"))
        files.on_write.append(self._note)
        runs.starting.projects.removal_losses.append(lambda project: "trackers" * files.exists(project.id))
        bus.listen(self._follow_projects)
        origin, skills = RowOrigin(files, runs.crew), Skills(os.path.join(paths.data, "skills"))
        runs.store.origins.update({FANOUT: origin, LEAD: LeadOrigin()})
        runs.store.on_change += [self._follow, release_approved, Results(runs.crew).follow]
        runs.starting.openers.append(open_with_lead)
        self.handlers: tuple[object, ...] = (
            TrackerVerbs(files, runs, Orders(files)),
            Fanouts(files, runs, origin, skills),
        )

    def _follow(self, run: Run) -> None:
        if run.changes.tasks and FANOUT in run.row.terms:
            self._note(run.row.project)
            if not run.held[Hold.ASKED] and (ask := open_fanout_ask(run)):
                # The user has skipped all that it was about.
                close_ask(run, ask, None)

    def _follow_projects(self, event: Event) -> None:
        if isinstance(event, ProjectRemoved):
            start_task(self._files.delete(event.project))

    def _note(self, project: str) -> None:
        self._changed.add(project)
        self._announcement.request()

    def _announce(self) -> None:
        while self._changed:
            self._bus.publish(TrackersChanged(self._changed.pop()))
