"""Marks what the user has not seen, and raises one alert for each event, however many signs it gave."""

from time import monotonic

from hived.attention.run_alerts import RunAlerts
from hived.server.bus import Bus
from hived.server.config import Config
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.names import one_line
from hived.server.tasks import Delayed, start_task
from hived.sessions.lifecycle import Lifecycle
from hived.sessions.registry import Registry
from hived.sessions.session import Session
from hived.tracking.machine import Source
from hived.tracking.monitor import Monitor
from hived.tracking.monitors import Monitors
from wire.topics.attention import Alert, Focus, Notify, NotifyOnStop, OfferNotifications
from wire.topics.sessions import WAITING, Cause, State

# Signs of one event, such as a report, a hook and a bell, come within this time of each other.
GATHER_S = 0.5
# A bell says nothing new this soon after an alert, or while the session is still unread.
SAME_EVENT_S = 10.0

_NEWS = {
    State.IDLE: "Finished",
    State.WAITING_INPUT: "Has a question",
    State.WAITING_PERMISSION: "Needs permission",
    State.ERROR: "Stopped with an error",
}
_CAUSES = {Cause.RATE_LIMIT: "Stopped by a rate limit", Cause.LOGIN: "Needs you to log in"}


class Alerts:
    def __init__(
        self, registry: Registry, monitors: Monitors, lifecycle: Lifecycle, bus: Bus, config: Config
    ) -> None:
        self._registry = registry
        self._lifecycle = lifecycle
        self._bus = bus
        self._config = config
        self._focus: dict[Connection, str] = {}
        # The last one gets the notifications.
        self._notifiers: dict[Connection, None] = {}
        self._states: dict[Session, State] = {}
        # What each is about to raise: the text of a bell, or None for its state.
        self._pending: dict[Session, str | None] = {}
        self._alerted: dict[Session, tuple[State, float]] = {}
        self._gather = Delayed(GATHER_S, self._raise_pending)
        monitors.on_decision.append(self._follow)
        monitors.on_ring.append(self._ring)
        lifecycle.on_start.append(lambda session: self._states.__setitem__(session, session.state))
        lifecycle.on_end.append(self._ended)
        RunAlerts(registry, bus, self._notify)

    @handles(Focus)
    def focus(self, verb: Focus, caller: Connection) -> None:
        if self._focus.get(caller) != verb.session:
            self._unfocus(caller)
        if session := self._registry.by_id.get(verb.session or ""):
            if not self._is_in_focus(session):
                start_task(session.console.follow_focus(True))
            self._focus[caller] = session.id
            caller.on_close[self] = lambda: self._unfocus(caller)
            caller.drop_when_silent()
            if caller in self._notifiers:
                self._notifiers[caller] = self._notifiers.pop(caller)
            session.row.unread = False
            self._registry.update(session)

    @handles(OfferNotifications)
    def offer(self, verb: OfferNotifications, caller: Connection) -> None:
        self._notifiers = {caller: None, **self._notifiers}
        caller.on_close[Notify] = lambda: self._notifiers.pop(caller, None)
        caller.drop_when_silent()

    @handles(NotifyOnStop)
    def notify_on_stop(self, verb: NotifyOnStop, caller: Connection) -> None:
        session = self._registry.find(verb.session)
        session.row.notify_on_stop = not verb.cancel
        self._registry.update(session)

    def _unfocus(self, client: Connection) -> None:
        session = self._registry.by_id.get(self._focus.pop(client, ""))
        if session and not self._is_in_focus(session):
            start_task(session.console.follow_focus(False))

    def _is_in_focus(self, session: Session) -> bool:
        return session.id in self._focus.values()

    def _follow(self, monitor: Monitor) -> None:
        session = monitor.session
        before, state = self._states[session], session.state
        self._states[session] = state
        if state is before or state not in _NEWS:
            if state is State.WORKING:
                self._alerted.pop(session, None)
            return
        stopped = before is State.WORKING
        # A shell's commands end all day long. They are news only to someone who asked.
        takes_turns = monitor.machine.verdict.source not in (Source.PROCESS, Source.PROMPT_MARKS)
        is_news = takes_turns and (stopped or (state is not State.IDLE and not {before, state} <= WAITING))
        # A run sees to its sessions when they go idle, fail or exit, and asks when the user is needed.
        if session.row.run:
            is_news &= state in WAITING or session.status.cause is not None
        if is_news or (stopped and session.row.notify_on_stop):
            self._mark(session, None)

    def _ended(self, session: Session) -> None:
        before = self._states.pop(session)
        self._alerted.pop(session, None)
        if session.row.run and not session.row.notify_on_stop:
            return
        # While its lock is held, the user is closing or restarting it.
        failed = session.row.exit_code not in (0, None)
        if not (session.lock.locked() or session.is_put_away) and (before is not State.IDLE or failed):
            if session.row.notify_on_stop or failed:
                self._mark(session, None)
            else:
                session.row.unread |= not self._is_in_focus(session)

    def _ring(self, session: Session, text: str) -> None:
        if session.row.run:
            return
        _, alerted_at = self._alerted.get(session, (None, -SAME_EVENT_S))
        if not (session.row.unread or session in self._pending or monotonic() - alerted_at < SAME_EVENT_S):
            self._mark(session, text)
            self._registry.update(session)

    def _mark(self, session: Session, bell: str | None) -> None:
        if self._is_in_focus(session):
            session.row.notify_on_stop &= bell is not None
            return
        session.row.unread = True
        self._pending[session] = bell
        self._gather.request()

    def _raise_pending(self) -> None:
        pending, self._pending = self._pending, {}
        # Exits that the user asked for are no news, however long stopping takes.
        if self._lifecycle.is_stopping:
            return
        by_cause: dict[Cause, list[Session]] = {}
        for session, bell in pending.items():
            went_on = bell is None and session.state in (State.WORKING, State.STARTING)
            if went_on or session.is_put_away or not session.row.unread:
                continue
            last_state, _ = self._alerted.get(session, (None, 0.0))
            if session.program:
                self._alerted[session] = session.state, monotonic()
            if bell is None:
                session.row.notify_on_stop = False
                self._registry.update(session)
            # An error that shows just after the turn's end is the same event.
            if bell is None and {last_state, session.state} == {State.IDLE, State.ERROR}:
                continue
            if cause := session.status.cause:
                by_cause.setdefault(cause, []).append(session)
            else:
                self._alert([session], _body(session) if bell is None else one_line(bell) or "Rang the bell")
        for cause, sessions in by_cause.items():
            # While the user has not seen the first session that it stopped, that alert stands for all.
            if not any(s.status.cause is cause and s.row.unread and s not in sessions for s in self._alerted):
                self._alert(sessions, _CAUSES[cause])

    def _alert(self, sessions: list[Session], body: str) -> None:
        first = sessions[0]
        title = first.name if len(sessions) == 1 else f"{len(sessions)} sessions"
        self._bus.publish(Alert(title, body, [session.id for session in sessions], session=first.id))
        self._notify(Notify(title, body, session=first.id))

    def _notify(self, notification: Notify) -> None:
        if self._notifiers and self._config.settings.notifications.desktop:
            next(reversed(self._notifiers)).send_event(notification)


def _body(session: Session) -> str:
    code = session.row.exit_code
    news = _NEWS.get(session.state) or ("Exited" if not code else f"Exited with status {code}")
    return f"{news}: {session.status.detail}" if session.status.detail else news
