"""Each session's plan, tool calls, timeline and usage."""

import asyncio
import contextlib
import time

from msgspec import Struct

from hived.agents.agent import UNREADABLE
from hived.agents.catalogue import Catalogue
from hived.agents.facts import (
    Cost,
    Fact,
    PlanSet,
    Spent,
    StepChanged,
    ToolEnded,
    ToolStarted,
    telling_argument,
    within,
)
from hived.server.bus import Bus
from hived.server.config import Config
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.names import one_line
from hived.server.tasks import Delayed, in_turns, start_task
from hived.sessions.registry import Registry
from hived.sessions.session import Session
from hived.store.database import Database
from hived.tracking.machine import AT_REST
from wire.topics.activity import (
    Activity,
    ActivityChanged,
    GetActivity,
    Moment,
    Outcome,
    Step,
    StepStatus,
    ToolCall,
    Usage,
)
from wire.topics.events import Event
from wire.topics.permissions import Permission
from wire.topics.sessions import State, StateChanged

KEPT = 200
SUMMARY_LENGTH = 80
ANNOUNCE_S = 0.25
SAVE_S = 2.0


class _Carried(Struct, frozen=True):
    """What a conversation had cost beyond its agent's own count, which a kill sets back."""

    launch: str = ""
    usd: float = 0.0


class _Row(Struct):
    id: str
    value: Activity


class Activities:
    def __init__(
        self, registry: Registry, catalogue: Catalogue, database: Database, bus: Bus, config: Config
    ) -> None:
        self._registry = registry
        self._catalogue = catalogue
        self._database = database
        self._bus = bus
        self._config = config
        self._by_id = {row.id: row.value for row in database.load("activity", _Row)}
        self._carried: dict[str, _Carried] = {}
        # Those whose usage has been read since they last changed state.
        self._counted: set[str] = set()
        self._unannounced: set[str] = set()
        self._unsaved: set[str] = set()
        self._announce = Delayed(ANNOUNCE_S, self._announce_now)
        self._save = Delayed(SAVE_S, lambda: start_task(self.save()))
        bus.listen(self._follow)
        registry.on_forget.append(self._forget)

    def restore_progress(self) -> None:
        for session_id, activity in self._by_id.items():
            if session := self._registry.by_id.get(session_id):
                session.progress = _progress(activity)

    def begin_anew(self, session: Session) -> None:
        self._by_id[session.id] = Activity(timeline=self._of(session.id).timeline)
        self._carried.pop(session.id, None)
        self._changed(session)

    def take(self, session: Session, fact: Fact) -> None:
        activity = self._of(session.id)
        match fact:
            case ToolStarted() if not (fact.id and any(call.id == fact.id for call in activity.tools)):
                step = next(
                    (step.id for step in activity.plan if step.status is StepStatus.IN_PROGRESS), None
                )
                summary = _summary(fact.arguments, session.row.start_dir)
                call = ToolCall(one_line(fact.name), summary, time.time(), step, id=fact.id[:100])
                activity.tools = [*activity.tools, call][-KEPT:]
            case ToolEnded():
                if ended := next((call for call in activity.tools if _ends(fact, call)), None):
                    ended.ended_at, ended.outcome = time.time(), None
            case PlanSet():
                steps = [(one_line(step.text), step) for step in fact.steps[:KEPT]]
                activity.plan = [Step(text, step.status, step.id[:100] or text) for text, step in steps]
            case StepChanged():
                _change_step(activity.plan, fact)
            case Spent(more):
                total = activity.usage or Usage(0, 0)
                cost = total.cost_usd if more.cost_usd is None else more.cost_usd + (total.cost_usd or 0)
                tokens = total.input_tokens + more.input_tokens, total.output_tokens + more.output_tokens
                activity.usage = Usage(*(min(count, 1 << 62) for count in tokens), cost)  # type: ignore[call-arg]
            case Cost(total_usd):
                activity.usage = activity.usage or Usage(0, 0)
                if self._carried.get(session.id, _Carried()).launch != session.status.launch:
                    known_usd = (activity.usage.cost_usd or 0) if session.status.resumed else 0
                    forgotten_usd = max(0.0, known_usd - total_usd)
                    self._carried[session.id] = _Carried(session.status.launch, forgotten_usd)
                activity.usage.cost_usd = total_usd + self._carried.get(session.id, _Carried()).usd
            case _:
                return
        self._changed(session)

    def deny(self, session: Session, request: Permission) -> None:
        """A request names no call, so its call is the open one that it quotes."""
        calls = [call for call in self._of(session.id).tools if call.ended_at is None]
        if len(calls) > 1:
            calls = [call for call in calls if call.summary.removesuffix("…") in request.summary]
        if call := max(calls, key=lambda call: len(call.summary), default=None):
            call.ended_at, call.outcome = time.time(), Outcome.DENIED
            self._changed(session)

    @handles(GetActivity)
    async def get(self, verb: GetActivity, caller: Connection) -> Activity:
        session = self._registry.find(verb.session)
        agent = self._catalogue.by_id.get(session.status.recognised or session.row.agent)
        # Transcripts are large, so they are read only for someone who looks, and once a turn.
        if agent and session.id not in self._counted:
            self._counted.add(session.id)
            screen = await session.console.screen()
            with contextlib.suppress(*UNREADABLE):
                if usage := await asyncio.to_thread(agent.adapter.usage, session.row.conversation, screen):
                    if usage.cost_usd is None and (known := self._of(session.id).usage):
                        usage.cost_usd = known.cost_usd
                    self._of(session.id).usage = usage
                    self._unsaved.add(session.id)
                    self._save.request()
        return self._of(session.id)

    async def save(self) -> None:
        async for session_id in in_turns(list(self._unsaved)):
            self._unsaved.discard(session_id)
            # Summaries quote commands, which is output of a kind.
            if session_id in self._by_id and self._config.settings.terminal.save_output:
                self._database.put("activity", _Row(session_id, self._by_id[session_id]))

    def _of(self, session_id: str) -> Activity:
        return self._by_id.setdefault(session_id, Activity())

    def _follow(self, event: Event) -> None:
        if isinstance(event, StateChanged) and (session := self._registry.by_id.get(event.session or "")):
            activity = self._of(session.id)
            # A new daemon announces each session's state again.
            if activity.timeline and activity.timeline[-1].state is event.state:
                return
            activity.timeline = [*activity.timeline, Moment(event.at, event.state)][-KEPT:]
            if event.state in AT_REST or event.state is State.EXITED:
                # An interrupted call sends no end.
                for call in activity.tools:
                    if call.ended_at is None:
                        call.ended_at, call.outcome = event.at, Outcome.STOPPED
            self._counted.discard(session.id)
            self._changed(session)

    def _changed(self, session: Session) -> None:
        session.progress = _progress(self._of(session.id))
        self._unannounced.add(session.id)
        self._unsaved.add(session.id)
        self._announce.request()
        self._save.request()

    def _announce_now(self) -> None:
        changed, self._unannounced = self._unannounced, set()
        for session_id in changed:
            self._bus.publish(ActivityChanged(session=session_id))

    def _forget(self, session_id: str) -> None:
        self._counted.discard(session_id)
        self._carried.pop(session_id, None)
        if self._by_id.pop(session_id, None):
            self._database.delete("activity", session_id)


def _progress(activity: Activity) -> tuple[int, int] | None:
    done = sum(step.status is StepStatus.COMPLETED for step in activity.plan)
    return (done, len(activity.plan)) if activity.plan else None


def _ends(fact: ToolEnded, call: ToolCall) -> bool:
    if fact.id:
        # The hook can come after the report that the turn is over.
        return call.id == fact.id[:100] and (call.ended_at is None or call.outcome is Outcome.STOPPED)
    return call.ended_at is None and not call.id and call.name == fact.name


def _summary(arguments: object, folder: str) -> str:
    line, _, more = within(folder, telling_argument(arguments) or "").strip().partition("\n")
    return one_line(line[:SUMMARY_LENGTH]) + "…" * bool(more or len(line) > SUMMARY_LENGTH)


def _change_step(plan: list[Step], change: StepChanged) -> None:
    step = next((step for step in plan if step.id == change.id[:100]), None)
    if step and change.text is None and change.status is None:
        plan.remove(step)
    elif step:
        step.text, step.status = one_line(change.text or step.text), change.status or step.status
    elif change.text and len(plan) < KEPT:
        # A step added to a finished plan begins the next plan.
        if all(step.status is StepStatus.COMPLETED for step in plan):
            plan.clear()
        plan.append(Step(one_line(change.text), change.status or StepStatus.PENDING, change.id[:100]))
