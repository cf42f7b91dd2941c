"""Gathers the evidence about one running program, and keeps its session's state true to it.

It looks only after output, a hook or a due timer, so a silent session costs nothing. Timers run on
the loop's monotonic clock, which stands still while the machine sleeps.
"""

import asyncio
import contextlib
import math
import re
from collections.abc import Callable
from time import monotonic

import msgspec
import psutil

from hived.agents import reports, screens
from hived.agents.agent import Agent
from hived.agents.catalogue import Catalogue
from hived.agents.screens import ANY_DIALOG, Claim
from hived.server.names import new_id, one_line
from hived.server.tasks import Delayed
from hived.sessions.process_table import arguments_of, folder_of, name_of
from hived.sessions.session import Session
from hived.tracking.machine import EVIDENCE, Machine, Source
from wire.rights import Grant
from wire.topics.agents import COMMAND, SHELL
from wire.topics.sessions import State
from wire.vt import text
from wire.vt.signals import Signals
from wire.vt.terminal import Terminal

LOOK_S = 0.2
# Work that has gone on undisturbed for this long gets fewer looks. Each follows a read at once, so that the
# wait for a batch does not add to it. It gets one more when its output pauses for longer than that wait.
STEADY_S, STEADY_LOOK_S, PAUSE_S = 2.0, 0.5, 0.3
# A working agent that prints nothing for this long is shown as silent, and then by the minute.
SILENT_S = 30
# A wrapper script may become the agent a moment after it starts.
RECOGNISE_LOOKS = 10

SHELLS = re.compile(r"-?(?:(?:ba|z|fi|da|a|k|mk|c|tc|pw|xon)?sh|elvish|nu|busybox)[\d.-]*")


class Monitor:
    def __init__(
        self,
        session: Session,
        catalogue: Catalogue,
        on_change: Callable[["Monitor"], None],
        on_ring: Callable[[Session, str], None],
    ) -> None:
        self.session = session
        self.machine = Machine(session.state, monotonic())
        self.screen = ""
        self.output_at = self.reported_at = monotonic()
        self.typed_at = 0.0
        # The last of those times at which it was Hive that typed, for a message.
        self.own_key_at = 0.0
        # When it last showed that it was working, however briefly.
        self.worked_at = monotonic() if session.state is State.WORKING else -math.inf
        self.heard_hooks = False
        self._catalogue = catalogue
        self._on_change = on_change
        self._on_ring = on_ring
        self._look = Delayed(LOOK_S, self._look_now)
        self._pause = Delayed(PAUSE_S, self._look_if_paused)
        self._stirred_at = self._looked_at = monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._stopped = False
        self._looks_left = 0
        self._foreground = 0
        self._at_prompt = False
        self._recognise_looks = 0
        self._busy = False
        self._last_prompt: int | None = None
        # The last daemon may have died between a later report and its note.
        self.machine.observe(
            Source.REPORT, reports.claim(session.status.reports, may_stick=True), monotonic()
        )

    @property
    def agent(self) -> Agent | None:
        agent = self._catalogue.by_id.get(self.session.status.recognised or self.session.row.agent)
        # A transcript has none of the agent's own screens, keys or channels.
        return Agent(agent.id, agent.name, agent.start) if agent and self.session.row.acp else agent

    def stop(self) -> None:
        self._stopped = True
        self._look.cancel()
        self._pause.cancel()
        if self._timer:
            self._timer.cancel()

    def saw_output(self, signals: Signals) -> None:
        now = self.output_at = monotonic()
        self.machine.output(now)
        self._busy = signals.busy
        if signals.any:
            for content in signals.reports:
                reports.apply(self.session.status.reports, content)
                if (claim := reports.claim(self.session.status.reports)) and claim.state is State.WORKING:
                    self.worked_at = now
                # A whole turn can come in one read, as when it ran while no daemon did.
                if claim := reports.claim(self.session.status.reports):
                    self._note_work(claim.state)
            if signals.reports:
                self.reported_at = now
                self.machine.observe(Source.REPORT, reports.claim(self.session.status.reports), now)
                self.look()
            if signals.ring is not None:
                self._on_ring(self.session, signals.ring)
        if self.session.state is State.WORKING and now - self._stirred_at > STEADY_S:
            if now - self._looked_at > STEADY_LOOK_S:
                self._look_now()
            self._pause.request()
        else:
            self.look_soon()

    def saw_input(self, typed: bool) -> None:
        now = self._stirred_at = monotonic()
        self.machine.touch(now)
        if typed:
            self.typed_at, self._last_prompt = now, None
            self.session.status.drafted = bool(self.session.status.cause)

    def is_repeat(self, prompt_event: bytes) -> bool:
        """Whether the same turn was announced before, with nothing typed since."""
        last, self._last_prompt = self._last_prompt, hash(prompt_event)
        return last == self._last_prompt

    def look_soon(self) -> None:
        # Twice, because a command can start just after the echo of its line.
        self._looks_left = 2
        self._look.request()

    def look(self) -> None:
        self._stirred_at = monotonic()
        self._look_now()

    def _look_if_paused(self) -> None:
        # A timer may run a hair early, and what is then left is too short to wait for.
        if (quiet_s := monotonic() - self.output_at) < PAUSE_S - 0.001:
            self._pause.request(quiet_s)
        else:
            self._look_again()

    def _look_again(self) -> None:
        # A half-drawn screen must not seem to have settled, only because the rest waits for a batch.
        if pty := self.session.console.pty:
            pty.hurry()
        self.look()

    def _look_now(self) -> None:
        if self._stopped:
            return
        console = self.session.console
        terminal, foreground = console.idle_terminal, console.pty.foreground if console.pty else 0
        if not (terminal or any(map(self.machine.claim_of, Source))):
            # A new daemon may still be replaying it, and an unread screen is not an unrecognised one.
            self._look.request()
            return
        if terminal and foreground:
            self._looked_at = monotonic()
            self._follow_foreground(foreground)
            self._read(terminal)
            self._looks_left -= 1
        if self._looks_left > 0 or console.custody.is_lent:
            self._look.request()
        self.decide()

    def decide(self) -> None:
        now, session = monotonic(), self.session
        if session.row.acp and session.state is State.STARTING:
            # Its host has a time limit of its own, and no dialogs.
            self.machine.output(now)
        verdict, status = self.machine.decide(now), session.status
        self._note_work(verdict.state)
        if verdict.state is not session.state:
            session.state, self._stirred_at = verdict.state, now
        status.was_ready |= verdict.state is State.IDLE
        if verdict.state is State.WORKING:
            self.worked_at = now
        # For an agent without hooks, this is the only sign that there is something to resume.
        if (
            verdict.state is State.WORKING
            and self.typed_at
            and session.row.conversation.id
            and not self.heard_hooks
        ):
            session.row.conversation = msgspec.structs.replace(session.row.conversation, used=True)
        if verdict.source is not None:
            if (detail := verdict.claim.detail) and self.agent:
                detail = re.sub(self.agent.lead_in, "", detail)
            status.evidence, status.detail = EVIDENCE[verdict.source], one_line(screens.squashed(detail))
        due = [self.machine.due_at] if self.machine.due_at else []
        status.silent_s = 0
        if self.agent and verdict.state is State.WORKING:
            silent_s = int(now - self.output_at)
            status.silent_s = silent_s // 60 * 60 or SILENT_S * (silent_s >= SILENT_S)
            due.append(self.output_at + (silent_s // 60 * 60 + 60 if status.silent_s else SILENT_S))
        if self._timer:
            self._timer.cancel()
        self._timer = (
            asyncio.get_running_loop().call_later(min(due) - now + 0.002, self._look_again) if due else None
        )
        self._on_change(self)

    def _note_work(self, state: State) -> None:
        if state is State.WORKING and self.session.state is not State.WORKING:
            self.session.status.spell = new_id()

    def _follow_foreground(self, foreground: int) -> None:
        session, status = self.session, self.session.status
        if session.row.agent not in (SHELL, COMMAND) or not session.program:
            return
        at_prompt = self._at_prompt = (
            session.row.agent == SHELL
            and foreground == session.program.pid
            and self._is_still_a_shell(foreground)
        )
        if foreground != self._foreground:
            # What a program said of itself ends with it.
            if self._foreground and (status.recognised or at_prompt) and session.row.agent == SHELL:
                self._begin_anew(None)
                status.reports.clear()
                self.machine.observe(Source.REPORT, None, monotonic())
            self._foreground, self._recognise_looks = foreground, RECOGNISE_LOOKS
        with contextlib.suppress(psutil.Error, OSError, UnicodeEncodeError):
            if session.row.agent == SHELL:
                folder = folder_of(session.program.pid)
                session.row.cwd = folder.encode().decode() or session.row.cwd
            if not (at_prompt or status.recognised):
                # A report also tells of an agent behind ssh.
                agent = next(
                    filter(None, (self._catalogue.reporting_as(r.app) for r in status.reports.values())), None
                )
                if not agent and self._recognise_looks:
                    self._recognise_looks -= 1
                    agent = self._catalogue.running_in(arguments_of(foreground))
                if agent:
                    self._begin_anew(agent.id)

    def _is_still_a_shell(self, pid: int) -> bool:
        """After `exec vim` the shell's process is busy for good."""
        with contextlib.suppress(psutil.Error, OSError):
            name = name_of(pid)
            return bool(SHELLS.fullmatch(name)) or self.session.status.program.startswith(name)
        return True

    def _begin_anew(self, recognised: str | None) -> None:
        report = self.machine.claim_of(Source.REPORT)
        status = self.session.status
        status.recognised, status.grant = recognised, Grant.NONE
        status.recognised_job = self._foreground if recognised else None
        self.machine = Machine(State.STARTING, monotonic())
        self.machine.observe(Source.REPORT, report, monotonic())

    def _read(self, terminal: Terminal) -> None:
        now, session, machine = monotonic(), self.session, self.machine
        session.status.title = title = one_line(terminal.title)
        if agent := self.agent:
            session.status.title = agent.topic_of(title)
            report = machine.claim_of(Source.REPORT)
            # Nothing on the screen outranks that, and a spinner would have it read five times a second.
            trusted = report and report.state is State.WORKING and not report.may_stick
            screen = ""
            if not (trusted or session.row.acp):
                screen = agent.adapter.shown(*screens.of_this_run(text.screen(terminal), terminal.cursor[1]))
            machine.is_screen_blank = not screen.strip()
            if screen != self.screen:
                self.screen = screen
                seen = screens.read((*agent.screens, *ANY_DIALOG), screen)
                if session.status.mode is None and seen and seen.state is State.IDLE:
                    session.status.mode = agent.adapter.first_mode(screen)
                machine.observe(Source.SCREEN, seen, now)
                machine.observe(Source.LAYA, None, now)
            machine.observe(Source.TITLE, screens.read(agent.titles, title + "\nbusy" * self._busy), now)
            return
        self.screen = ""
        machine.observe(Source.PROCESS, Claim(State.IDLE if self._at_prompt else State.WORKING), now)
        machine.observe(Source.PROMPT_MARKS, Claim(State.IDLE) if terminal.is_at_prompt else None, now)
