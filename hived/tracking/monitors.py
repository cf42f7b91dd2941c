"""A monitor for each running program."""

from collections.abc import Callable

from hived.agents.catalogue import Catalogue
from hived.sessions.lifecycle import Lifecycle
from hived.sessions.registry import Registry
from hived.sessions.session import Session
from hived.tracking.monitor import Monitor


class Monitors:
    def __init__(self, catalogue: Catalogue, registry: Registry, lifecycle: Lifecycle) -> None:
        self.by_id: dict[str, Monitor] = {}
        # After each decision, and before the session's record is announced.
        self.on_decision: list[Callable[[Monitor], None]] = []
        self.on_ring: list[Callable[[Session, str], None]] = []
        self._catalogue = catalogue
        self._registry = registry
        lifecycle.on_start.append(self._start)
        lifecycle.on_end.append(self._stop)

    def look_after_hook(self, monitor: Monitor) -> None:
        monitor.look()
        # The look may be put off, but what the hook has changed is known now.
        self._registry.update(monitor.session)

    def _start(self, session: Session) -> None:
        monitor = self.by_id[session.id] = Monitor(session, self._catalogue, self._decided, self._rang)
        session.console.on_output, session.console.on_input = monitor.saw_output, monitor.saw_input
        monitor.look_soon()

    def _stop(self, session: Session) -> None:
        self.by_id.pop(session.id).stop()

    def _decided(self, monitor: Monitor) -> None:
        for listener in self.on_decision:
            listener(monitor)
        self._registry.update(monitor.session)

    def _rang(self, session: Session, text: str) -> None:
        for listener in self.on_ring:
            listener(session, text)
