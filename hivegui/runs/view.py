"""The view of one run: its header over the plan, the board, the graph and the log."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from hivegui.actions.context import Context
from hivegui.model.host import Host, SessionHandle
from hivegui.model.runs import RunHandle
from hivegui.runs import forms, steering
from hivegui.runs.asks import AsksSheet
from hivegui.runs.board import Board
from hivegui.runs.cards import Cards
from hivegui.runs.graph import Graph
from hivegui.runs.header import RunHeader
from hivegui.runs.log import Log
from hivegui.runs.mirror import RunMirror
from hivegui.runs.plan import PlanTab
from hivegui.runs.tabs import TabbedSheet
from hivegui.runs.task import TaskSheet
from hivegui.runs.terminals import sessions_of
from wire.topics.asks import AskKind
from wire.topics.runs import RunState
from wire.topics.tasks import Task

Page = TypeVar("Page", Board, Graph, Log)
UNAPPROVED = (RunState.PLANNING, RunState.PROPOSED)


def open_run(context: Context, host: Host, run_id: int, to_lead: bool = False) -> None:
    if run_id in host.runs.by_id:
        context.sheets.open(sheet := RunSheet(context, host, run_id))
        host.runs.seen.emit(RunHandle(host, run_id))
        if to_lead:
            context.sheets.entrance.hurry()
            sheet.give_way_to_lead()
    else:
        context.toast.complain(f"there is no run {run_id}")


class RunSheet(TabbedSheet):
    def __init__(self, context: Context, host: Host, run_id: int) -> None:
        theme = context.appearance.theme
        makers: dict[str, Callable[[], QWidget]] = {
            "plan": lambda: PlanTab(self.mirror, theme, context.windows.drafts),
            "board": lambda: self._wire(Board(self.mirror, theme)),
            "graph": lambda: self._wire(Graph(self.mirror, theme)),
            "log": lambda: self._wire(Log(self.mirror, theme)),
        }
        if host.runs.by_id[run_id].planless:
            del makers["plan"]
        super().__init__(f"Run {run_id}", makers)
        self._context = context
        self.mirror = mirror = RunMirror(host, run_id, self)
        self._state = mirror.run.state
        run = RunHandle(host, run_id)
        acts = {
            "add": lambda: self.led_to.emit(forms.AddTaskSheet(mirror)),
            "remove": lambda: steering.remove(context, run).agreed.connect(self.finished),
            "stop": lambda: steering.stop(context, run),
            "resume": lambda: steering.resume(context, run),
            "land": lambda: steering.land(context, run),
            "answer": self._answer,
            "close": self.finished.emit,
        }
        self.header = RunHeader(mirror, theme, self.tabs, acts)
        self.lay_out(self.header)
        self.header.refresh()
        self.show_tab("plan" if self._state in UNAPPROVED and "plan" in makers else "board")
        mirror.refused.connect(self.complain)
        mirror.changed.connect(self._follow_run)

    def give_way_to_lead(self) -> None:
        """The board stays until the lead has a terminal, and so shows why if it gets none."""
        self._context.hosts.outline_changed.connect(self._look_for_lead)
        self._look_for_lead()

    def _look_for_lead(self) -> None:
        host = self.mirror.host
        own = (SessionHandle(host, s.id) for s in host.sessions.values() if s.run == self.mirror.id)
        if self.isVisible() and (lead := next((each for each in own if each.is_listed), None)):
            self._go_to(lead)

    def _wire(self, page: Page) -> Page:
        page.opened.connect(self._open_task)
        if isinstance(page, Cards):
            page.retried.connect(lambda task: forms.retry(self, self.mirror, task))
            page.skipped.connect(lambda task: forms.skip(self, self.mirror, task))
        return page

    def _follow_run(self) -> None:
        before, self._state = self._state, self.mirror.run.state
        if before is not self._state:
            self.complain("")
        if before in UNAPPROVED and self._state is RunState.RUNNING and self.tab == "plan":
            self.show_tab("board")

    def _open_task(self, task: Task, tab: str) -> None:
        newest = SessionHandle(self.mirror.host, next(reversed(sessions_of(task)), ""))
        if tab == "terminal" and newest.is_listed:
            self._go_to(newest)
        else:
            self.led_to.emit(TaskSheet(self.mirror, task, tab, self._context.appearance, self._go_to))

    def _go_to(self, session: SessionHandle) -> None:
        self._context.sheets.dismiss()
        self._context.selection.go_to(session)

    def _answer(self) -> None:
        first = next(ask for ask in self.mirror.asks if ask.kind is not AskKind.PLAN)
        self.led_to.emit(AsksSheet(self._context, self.mirror.host, first.id))
