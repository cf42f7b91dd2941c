"""The sheet that starts a run: from a goal or a plan, from a blueprint, or with a lead."""

import functools

from PySide6.QtWidgets import QLineEdit, QWidget

from hivegui.actions.context import Context
from hivegui.model.fetcher import Fetcher
from hivegui.model.host import ProjectHandle
from hivegui.parts.prompt_field import PromptField
from hivegui.parts.sheet import FormSheet
from hivegui.runs.blueprint_fields import BlueprintFields
from hivegui.runs.forms import captioned, group, side_by_side
from hivegui.theme.controls import CheckBox, ComboBox, Segmented, SpinBox
from hivegui.theme.tokens import ROW_HEIGHT, SMALL_TEXT
from hivegui.theme.widgets import STRETCH, Label, column, row
from hivegui.worktrees.trust import ask_for_trust
from wire.topics.agents import SHELL
from wire.topics.blueprints import ListRoles, RoleRecord
from wire.topics.runs import NewRun, Run

LINES = range(4, 11)
MOST_AT_ONCE = 64
DRAFT = "new run"
NO_FILE = "there is no file "
PLAN, BLUEPRINT, LEAD = "plan", "blueprint", "lead"
PROMISES = {
    PLAN: "You approve the plan first, and your checkout is untouched until you land the run.",
    BLUEPRINT: "Its flights start at once, and your checkout is untouched until you land the run.",
    LEAD: "You talk to the lead in its terminal. It asks you before it first fans work out.",
}


class NewRunSheet(FormSheet):
    def __init__(self, context: Context, project: ProjectHandle, blueprint: str = "") -> None:
        ways, goal = Segmented({way: way.title() for way in PROMISES}), PromptField("Goal", LINES)
        ways.setAccessibleName("Start from")
        goal.setPlaceholderText("What should be achieved? Shift+Enter adds a line.")
        projects, agents, parallel = ComboBox(), ComboBox(), SpinBox(0, MOST_AT_ONCE)
        plan = QLineEdit(placeholderText="Optional: a planner writes the plan")
        check = QLineEdit(placeholderText="The project's, or one such as pytest -q")
        team = CheckBox("Team: a reviewer judges each task, and QA the whole")
        parallel.setSpecialValueText("Default")
        # As tall as the field beside it.
        parallel.setFixedHeight(ROW_HEIGHT + 2)
        promise = Label("", "faint", SMALL_TEXT, wrap=True)
        # The other ways get their fields when they are first chosen.
        parts: dict[str, QWidget] = {PLAN: group(captioned("Plan file", plan), team)}
        slot = column(parts[PLAN])
        fields = (
            row(ways, STRETCH),
            goal,
            slot,
            side_by_side(captioned("Project", projects), captioned("Agent", agents)),
            side_by_side(captioned("Check", check), captioned("Tasks at once", parallel), share=3),
            promise,
        )
        super().__init__("New run", "Start Run", *fields, focus=goal)
        self.setMaximumWidth(580)
        self.ways, self.goal, self.projects, self.agents, self.plan = ways, goal, projects, agents, plan
        self.check, self.parallel, self.team = check, parallel, team
        self._parts, self._slot, self._promise, self._first_blueprint = parts, slot, promise, blueprint
        self._context, self._host, self._drafts = context, project.host, context.windows.drafts
        self._roles = Fetcher(self._host, self, lambda: ListRoles(self._project.id), self._list_roles)
        for each in context.hosts.outline:
            if each.host is project.host:
                projects.addItem(each.record.name, each.id)
        projects.setCurrentIndex(projects.findData(project.id))
        self._list_agents()
        self._host.agents_changed.connect(self._list_agents)
        self._host.refresh_agents()
        self._show_way(BLUEPRINT if blueprint else PLAN)
        ways.chosen.connect(self._show_way)
        projects.currentIndexChanged.connect(lambda: self._show_way(self._way))
        goal.left.connect(self.finished)
        goal.textChanged.connect(self._keep_draft)
        self._drafts.read(DRAFT, self._take_draft)

    @functools.cached_property
    def blueprints(self) -> BlueprintFields:
        return BlueprintFields(self._host, self._first_blueprint)

    @functools.cached_property
    def roles(self) -> ComboBox:
        return ComboBox()

    def submit(self) -> None:
        if self._project.id not in self._host.projects:
            self.complain("that project was removed")
        elif self._way == BLUEPRINT and (lack := self.blueprints.point_at_lack()):
            self.complain(lack)
        elif (verb := self._verb()).goal or verb.plan:
            start = functools.partial(self.request, self._host.connection, verb, self._started)
            ask_for_trust(self, self._host.connection, self._project.id, start, "Start Without Them")
        else:
            self.complain("give the run a goal" + ", or a plan file" * (self._way == PLAN))
            self.goal.setFocus()

    def complain(self, error: str) -> None:
        if error.startswith(NO_FILE) and self._way == PLAN:
            # The daemon's advice is for the command line.
            error = f"{error.rpartition('; ')[0]}. A plan's path starts from the project's folder."
            self.plan.setFocus()
        super().complain(error)

    @property
    def _project(self) -> ProjectHandle:
        return ProjectHandle(self._host, self.projects.currentData())

    def _verb(self) -> NewRun:
        verb = NewRun(
            goal=self.goal.toPlainText().strip(),
            project=self._project.id,
            agent=self.agents.currentData(),
            check=self.check.text().strip() or None,
            limit=[f"parallel={self.parallel.value():.0f}"] if self.parallel.value() else [],
        )
        if self._way == BLUEPRINT:
            verb.blueprint, verb.inputs = self.blueprints.choice.currentData(), self.blueprints.inputs
        elif self._way == LEAD:
            verb.lead, verb.role = True, self.roles.currentData()
        else:
            plan = self.plan.text().strip()
            verb.plan, verb.team = self._project.path_to(plan) if plan else None, self.team.isChecked()
        return verb

    def _show_way(self, way: str) -> None:
        self._way = way
        self.complain("")
        self.ways.show_value(way)
        self._promise.setText(PROMISES[way])
        if way not in self._parts:
            made = self.blueprints if way == BLUEPRINT else group(captioned("The lead's role", self.roles))
            self._parts[way] = made
            self._slot.addWidget(made)
        for each, part in self._parts.items():
            part.setVisible(each == way)
        if way == BLUEPRINT:
            self.blueprints.offer_those_of(self._project.id)
        elif way == LEAD:
            self._roles.fetch()

    def _started(self, run: Run) -> None:
        # Not at the top, so that this sheet does not wait for all of a run's pages to load.
        from hivegui.runs.view import open_run

        self._drafts.keep(DRAFT, {})
        if run.warning:
            self._host.connection.failed.emit(run.warning)
        if self.is_open:
            self.finished.emit()
            open_run(self._context, self._host, run.id, to_lead=self._way == LEAD)

    def _list_roles(self, roles: list[RoleRecord]) -> None:
        chosen = self.roles.currentData() or LEAD
        self.roles.clear()
        for role in roles:
            self.roles.addItem(role.name, role.name)
        self.roles.setCurrentIndex(self.roles.findData(chosen))

    def _list_agents(self) -> None:
        chosen = self.agents.currentData()
        self.agents.clear()
        self.agents.addItem("The project's default", None)
        for agent in self._host.agents:
            if agent.installed and not agent.hidden and agent.id != SHELL:
                self.agents.addItem(agent.name, agent.id)
        self.agents.setCurrentIndex(max(0, self.agents.findData(chosen)))

    def _keep_draft(self) -> None:
        text = self.goal.toPlainText()
        self._drafts.keep(DRAFT, {"goal": text.encode(errors="replace")} if text else {})

    def _take_draft(self, drafts: list[bytes]) -> None:
        if drafts and self.is_open and not self.goal.toPlainText():
            self.goal.fill(drafts[-1].decode(errors="replace"))
