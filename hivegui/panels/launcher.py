"""The launcher: a shell, an agent or any command, in any project, without leaving the keyboard."""

import functools
import os
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from hivegui.model.host import Host, ProjectHandle, SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.preferences import Preferences
from hivegui.model.selection import Selection
from hivegui.model.wording import menu_text
from hivegui.panels.agent_choices import agent_choice, agents_matching
from hivegui.panels.agent_tools import AgentTools
from hivegui.panels.host_look import on_host
from hivegui.parts.picker import Choice, Picker, key_hint
from hivegui.parts.prompt_field import PromptField, is_shift_enter
from hivegui.theme.controls import CheckBox
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, XS, M, S
from hivegui.theme.widgets import MEDIUM, STRETCH, ElidedLabel, Glyph, Label, RowButton, row
from hivegui.transcript.launch_choice import LaunchChoice
from hivegui.worktrees.fields import WorktreeFields
from hivegui.worktrees.trust import ask_for_trust
from wire.paths import short_path
from wire.topics.agents import COMMAND, SHELL, Agent
from wire.topics.projects import EditProject, Project
from wire.topics.sessions import NewSession, Session, Size
from wire.topics.worktrees import SKIPPED
from wire.wording import counted


def first_folder() -> str:
    """Where a session starts when there is no project yet. A desktop icon starts us in the root."""
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        folder = "/"
    return os.path.expanduser("~") if folder == "/" else folder


class Launcher(Picker):
    def __init__(
        self,
        hosts: Hosts,
        selection: Selection,
        theme: Theme,
        preferences: Preferences,
        size: Callable[[], Size],
        bare_hosts: Sequence[Host] = (),
    ) -> None:
        """`bare_hosts` have no project yet, and are offered beside the projects."""
        cell = Glyph("hexagon", "faint", M)
        name, folder = ElidedLabel(weight=MEDIUM), ElidedLabel(tone="faint", size_px=SMALL_TEXT)
        chip = RowButton("Project", cell, name, folder, on_click=lambda: self._offer_projects())
        tab_hint = QWidget()
        tab_hint.setLayout(row(key_hint("Tab", "Project")))
        footer = (chip, STRETCH, tab_hint, key_hint("Shift+Enter", "Prompt"), key_hint("Enter", "Start"))
        super().__init__("New session", "plus", "Choose an agent, or type any command", theme, *footer)
        self._cell, self._name, self._folder, self._chip = cell, name, folder, chip
        self._tab_hint = tab_hint
        self._hosts, self._selection = hosts, selection
        self._size = size
        self._bare_hosts = bare_hosts
        self._shows_hidden = self._is_submitted = False
        # An agent that was just hidden stays under the highlight, where the same key brings it back.
        self._edited: set[str] = set()
        self.prompt = PromptField()
        self.prompt.left.connect(self.query.setFocus)
        self._tools = AgentTools(preferences)
        self._tools.used.connect(self._keep_agent)
        self._tools.default_wanted.connect(self._set_default)
        self.body.insertSpacing(2, S)
        self.body.insertWidget(3, self.prompt)
        self.body.insertSpacing(4, XS)
        self.body.insertWidget(5, self._tools)
        self.runs_as = LaunchChoice(self.query)
        self.body.insertWidget(5, self.runs_as)
        self._add_worktree_fields()
        self._add_grant_tick()
        self.body.setContentsMargins(S, S, S, XS)
        self.highlighted.connect(self._describe_choice)
        # One that goes meanwhile stays here, and the daemon refuses it.
        self._projects: dict[ProjectHandle, Project] = {}
        self.later(self._follow_hosts)

    def _follow_hosts(self) -> None:
        for host in self._hosts:
            host.agents_changed.connect(self._take_agents)
            host.refresh_agents()
        self._hosts.caught_up.connect(self._catch_up)
        self._take_projects()
        self._choose_project(self._selection.project or self._selection.host)

    def submit(self) -> None:
        # Until the agents are listed, a name would run as a command, and the default would be a shell.
        may_mean_agent = self.query.text().strip() or self._default
        if may_mean_agent and self._host.connection.online and not self._host.knows_agents:
            self._is_submitted = True
        else:
            super().submit()

    def matching(self, query: str) -> list[Choice]:
        word, named = query.casefold(), agents_matching(self._host.agents, query)
        kept = {word, self._default, *self._edited}
        agents = [a for a in named if self._shows_hidden or not a.hidden or a.id in kept]
        # A half-typed name finds an installed agent, but never hides a command behind a missing one.
        first = [agent for agent in agents if agent.installed or word == agent.id]
        last = [agent for agent in agents if agent not in first]
        command = Choice(
            "terminal", query, lambda: self._start(shell_line=query), note="Run as a command", key=COMMAND
        )
        hidden = len(named) - len(agents)
        more = Choice("eye", f"Show {counted(hidden, 'hidden agent')}", self._show_hidden, dimmed=True)
        return [
            *map(self._agent_choice, first),
            *([command] if query else []),
            *map(self._agent_choice, last),
            *([more] if hidden else []),
        ]

    def preferred(self) -> str | None:
        return None if self.query.text().strip() else self._default

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_shift_enter(event):
            self.keep_highlight()
            self.prompt.setFocus()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        if not self.isVisible() or self.place.step(forwards):
            return True
        if places := self._places:
            here = self.project or self._host
            index = places.index(here) + (1 if forwards else -1) if here in places else 0
            self._choose_project(places[index % len(places)])
        return True

    @property
    def _places(self) -> list[ProjectHandle | Host]:
        return [*self._projects, *self._bare_hosts]

    @property
    def _default(self) -> str | None:
        return self._projects[self.project].agent if self.project else None

    def _take_projects(self) -> None:
        self._projects |= {project: project.record for project in self._hosts.outline}
        self._bare_hosts = [host for host in self._bare_hosts if not host.projects]
        self._tab_hint.setVisible(len(self._places) > 1)

    def _catch_up(self) -> None:
        """It may have opened before its host had told of any project."""
        self._take_projects()
        if not self.project and (
            own := [project for project in self._projects if project.host is self._host]
        ):
            self._choose_project(next((each for each in own if each == self._selection.project), own[0]))

    def _take_agents(self) -> None:
        self.refresh()
        if self._is_submitted and self.is_open:
            self._is_submitted = False
            self.submit()

    def _add_worktree_fields(self) -> None:
        def about() -> str:
            return self.prompt.toPlainText().strip() or (self.choice.key if self.choice else "")

        self.place = WorktreeFields(self, about)
        self.body.insertWidget(self.body.indexOf(self._tools), self.place)
        self.prompt.textChanged.connect(self.place.suggest_anew)
        self.highlighted.connect(self.place.suggest_anew)

    def _add_grant_tick(self) -> None:
        self.may_direct, keys = CheckBox("May message the other agents of its project"), QKeySequence("Alt+M")
        self.may_direct.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        QShortcut(keys, self).activated.connect(self.may_direct.click)
        hint = Label(keys.toString(QKeySequence.SequenceFormat.NativeText), "faint", SMALL_TEXT - 1)
        line = row(self.may_direct, hint, STRETCH, margins=(XS, XS, 0, 2))
        self.body.insertLayout(self.body.indexOf(self._tools), line)

    def _agent_choice(self, agent: Agent) -> Choice:
        start = functools.partial(self._start, agent=agent.id)
        return agent_choice(agent, self._host.agents, start, default=agent.id == self._default)

    def _describe_choice(self) -> None:
        key = self.choice and self.choice.key
        agent = next((agent for agent in self._host.agents if agent.id == key), None)
        self._tools.describe(agent, key == self._default, self.project is not None)
        self.runs_as.describe(agent)
        # A shell may do everything already.
        self.may_direct.setEnabled(key != SHELL)
        self.prompt.setPlaceholderText(
            "A shell takes no opening prompt" if key == SHELL else "Opening prompt (optional)"
        )

    def _keep_agent(self, agent_id: str) -> None:
        self._edited.add(agent_id)
        self.keep_highlight()

    def _show_hidden(self) -> None:
        self._shows_hidden = True
        listed = [choice.key for choice in self.choices]
        self._show_choices(*(agent.id for agent in self._host.agents if agent.id not in listed))
        self.keep_highlight()

    def _set_default(self, agent_id: str) -> None:
        if project := self.project:

            def saved(record: Project) -> None:
                if self.is_open:
                    self._projects[project] = record
                    self.refresh()

            project.host.connection.call(EditProject(project.id, agent=agent_id), saved)

    def _choose_project(self, place: ProjectHandle | Host) -> None:
        self.project = project = place if isinstance(place, ProjectHandle) else None
        self._host = place.host if isinstance(place, ProjectHandle) else place
        record = self._projects[project] if project else None
        self._cwd = record.dir if record else "~" if self._host.is_remote else first_folder()
        self._cell.fill_with(record.color if record else None)
        self._name.setText(self._title(place) if record or self._host.is_remote else "New project in")
        # There is no room for both, and the host matters more.
        self._folder.setText("" if self._host.is_remote else short_path(self._cwd))
        self.place.follow_project(project)
        self.refresh()

    def _title(self, place: ProjectHandle | Host) -> str:
        if isinstance(place, ProjectHandle):
            return on_host(self._projects[place].name, place.host)
        return f"New project on {place.name if place.is_remote else 'this machine'}"

    def _offer_projects(self) -> None:
        menu = QMenu(self)
        for place in self._places:
            menu.addAction(menu_text(self._title(place)), functools.partial(self._choose_project, place))
        menu.popup(self._chip.mapToGlobal(self._chip.rect().bottomLeft()))

    def _start(self, agent: str | None = None, shell_line: str | None = None) -> None:
        host, selection = self._host, self._selection
        verb = self._new_session(agent, shell_line)
        if verb.prompt and agent == SHELL:
            self.complain("a shell takes no opening prompt; choose an agent, or delete the prompt")
            self.query.setFocus()
            return

        def started(record: Session) -> None:
            selection.go_to(SessionHandle(host, record.id))
            # A skipped set-up has a bar of its own.
            if warning := record.warning.partition(SKIPPED)[0].rstrip("; "):
                host.connection.failed.emit(warning)

        start = functools.partial(self.request, host.connection, verb, started)
        if verb.worktree is not None and verb.project and self.place.may_need_trust:
            ask_for_trust(self, host.connection, verb.project, start, "Start Without Them")
        else:
            start()

    def _new_session(self, agent: str | None, shell_line: str | None) -> NewSession:
        return NewSession(
            prompt=self.prompt.toPlainText().strip() or None,
            may_direct=self.may_direct.isChecked(),
            project=self.project.id if self.project else None,
            agent=agent,
            acp=self.runs_as.is_acp(agent, self._host.agents),
            shell_line=shell_line,
            cwd=self._cwd,
            worktree=self.place.worktree,
            base=self.place.chosen_base,
            size=self._size(),
        )
