"""Takes hook events, and passes on the facts in those that are sound and belong to the session."""

import asyncio
from time import monotonic

import msgspec

from hived.agents.agent import Agent, Conversation
from hived.agents.builtin.claude import CLAUDE
from hived.agents.catalogue import Catalogue
from hived.agents.facts import (
    CONVERSATION_ID,
    Answer,
    Asks,
    Cue,
    Heard,
    PlanApproved,
    ToolEnded,
    ToolStarted,
    Turn,
)
from hived.agents.screens import Claim
from hived.plans.reviews import PlanReviews, Review
from hived.runs.briefs import OPENING
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.tracking.activity import Activities
from hived.tracking.machine import Source
from hived.tracking.monitor import Monitor
from hived.tracking.monitors import Monitors
from hived.tracking.permissions import Permissions
from wire.topics.agents import Hook
from wire.topics.sessions import State


class Hooks:
    def __init__(
        self,
        catalogue: Catalogue,
        monitors: Monitors,
        activities: Activities,
        permissions: Permissions,
        plans: PlanReviews,
    ) -> None:
        self._catalogue = catalogue
        self._monitors = monitors
        self._activities = activities
        self._permissions = permissions
        self._plans = plans
        permissions.on_denial.append(activities.deny)

    @handles(Hook)
    async def hear(self, verb: Hook, caller: Connection) -> str:
        monitor = self._monitors.by_id.get(verb.session)
        if not monitor or verb.launch not in ("", monitor.session.status.launch):
            return ""
        # Several agents copy the shape of Claude's events, so that is the one to assume.
        agent = self._catalogue.by_id.get(verb.agent) or monitor.agent or CLAUDE
        heard = _read(agent, verb)
        if not heard or not self._follow_conversation(monitor, heard):
            return ""
        answer: asyncio.Future[bool | None] | None = None
        review: Review | None = None
        status = monitor.session.status
        status.mode = heard.mode or status.mode
        for fact in heard.facts:
            if not (isinstance(fact, ToolStarted) and fact.name in agent.plan_tools):
                self._activities.take(monitor.session, fact)
            match fact:
                case Turn(Cue.TURN_STARTED) if monitor.is_repeat(verb.payload):
                    pass
                case Turn():
                    monitor.machine.cue(fact.cue, fact.detail, monotonic())
                case Asks() as asks:
                    asks.waits &= not (asks.plan and status.has_own_reviewer)
                    answer = self._permissions.ask(monitor, asks, caller)
                    if answer and asks.plan:
                        review = self._plans.open(monitor.session, asks.plan, answer)
                    monitor.machine.observe(
                        Source.HOOK, Claim(State.WAITING_PERMISSION, may_stick=True), monotonic()
                    )
                case PlanApproved():
                    self._plans.approved_in_terminal(monitor.session)
                case ToolStarted() | ToolEnded():
                    if isinstance(fact, ToolEnded):
                        self._permissions.tool_ended(monitor.session, fact)
                    # One of several calls at once may go on while another waits.
                    if not self._permissions.of(monitor.session.id):
                        monitor.machine.cue(Cue.CARRIED_ON, "", monotonic())
        monitor.reported_at, monitor.heard_hooks = monotonic(), True
        self._monitors.look_after_hook(monitor)
        if heard.forgot and monitor.session.row.run is not None:
            return OPENING
        allow = await answer if answer else None
        if allow is None:
            return ""
        return agent.adapter.answer(
            asks, Answer(allow, review.feedback if review and not allow else "", status.mode)
        )

    def _follow_conversation(self, monitor: Monitor, heard: Heard) -> bool:
        """Says whether the event is of the session's own conversation."""
        row = monitor.session.row
        known = row.conversation
        if heard.conversation not in (None, known.id):
            if known.id and not heard.switched:
                return False
            known = Conversation(heard.conversation)
            self._activities.begin_anew(monitor.session)
        used = (
            known.used
            or heard.used
            or any(isinstance(f, Turn) and f.cue is Cue.TURN_STARTED for f in heard.facts)
        )
        row.conversation = Conversation(known.id, used, heard.transcript or known.transcript)
        return True


def _read(agent: Agent, verb: Hook) -> Heard | None:
    try:
        heard = agent.adapter.hear(verb.event, msgspec.json.decode(verb.payload or b"{}"))
        # Adapters pass values on as they find them, and this checks all their types at once.
        heard = msgspec.convert(msgspec.to_builtins(heard), Heard)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return heard if heard.conversation is None or CONVERSATION_ID.fullmatch(heard.conversation) else None
