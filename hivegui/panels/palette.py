"""The command palette: every action, session, run and project, found by a few letters."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from hivegui.actions.action import Action
from hivegui.actions.keymap import Keymap
from hivegui.model.attention import urgency
from hivegui.model.fuzzy import search
from hivegui.model.host import ProjectHandle, SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.runs import RunHandle
from hivegui.model.selection import Selection
from hivegui.model.wording import state_text
from hivegui.panels.host_look import host_choice, on_host, project_title
from hivegui.panels.run_look import run_choice
from hivegui.panels.session_look import search_texts
from hivegui.parts.picker import Choice, Picker, key_hint, project_choice
from hivegui.theme.marks import mark_of
from hivegui.theme.theme import Theme
from hivegui.theme.widgets import STRETCH

Target = TypeVar("Target")

PALETTE = "palette.open"
NUMBERED = tuple(f"go.{number}" for number in range(1, 10))
MENU_ICONS = {
    "Session": "square-terminal",
    "Project": "folder",
    "Edit": "text-cursor-input",
    "View": "layout-panel-left",
    "Go": "corner-down-right",
    "Window": "app-window",
    "Plugins": "puzzle",
    "Help": "circle-question-mark",
}
# Other words that people try for an action.
SYNONYMS = {
    "session.new": "start launch tab terminal agent",
    "session.close": "kill end delete",
    "session.reopen": "undo",
    "session.archived": "restore",
    "session.grant": "grant rights direct manage",
    "idea.capture": "note bug feedback todo",
    "run.new": "start goal plan team workflow",
    "run.open": "board kanban tasks land",
    "go.asks": "questions",
    "project.new": "add open folder",
    "host.add": "ssh remote machine server connect",
    "host.reconnect": "ssh remote log in",
    "view.larger": "font size zoom bigger",
    "view.smaller": "font size zoom",
    "settings.open": "preferences options font colours colors",
    "help.shortcuts": "keys keyboard",
    "help.manual": "docs documentation",
    "help.news": "changelog",
    "window.quit": "exit",
}
# A choice, and what it is found by besides its title.
Entry = tuple[Choice, str]


class CommandPalette(Picker):
    def __init__(
        self,
        hosts: Hosts,
        selection: Selection,
        keymap: Keymap,
        theme: Theme,
        open_run: Callable[[RunHandle], None],
    ) -> None:
        footer = (key_hint("↑↓", "Move"), STRETCH, key_hint("Enter", "Choose"), key_hint("Esc", "Close"))
        super().__init__("Command palette", "search", "Search actions, sessions and projects", theme, *footer)
        self._hosts = hosts
        self._selection = selection
        self._keymap = keymap
        self._open_run = open_run
        self._sessions: dict[SessionHandle, Choice] = {}
        self.nothing.setText("Nothing matches.")
        self.later(self._follow_hosts)

    def _follow_hosts(self) -> None:
        self._hosts.outline_changed.connect(self._take_outline)
        self._hosts.session_changed.connect(self._take_session)
        self._hosts.caught_up.connect(self._take_stock)
        self._take_stock()

    def _take_stock(self) -> None:
        """Only when it opens or a host catches up, so that no row moves just as it is chosen."""
        hosts, selection, keymap = self._hosts, self._selection, self._keymap
        self._actions = [
            (self._action(menu, action), f"{menu} {SYNONYMS.get(action.id, '')}")
            for menu, groups in keymap.menus.items()
            for group in groups
            for action in group
            if action.id != PALETTE and keymap.is_enabled(action.id)
        ]
        needy = [s for s in hosts.sessions() if urgency(s.record) and s != selection.session]
        needy.sort(key=lambda session: -urgency(session.record))
        first = dict.fromkeys([*map(_key, needy), *selection.trail.picks])
        self._first = {key: place for place, key in enumerate(first)}
        self._runs = [
            (run_choice(run, self._chooser(_key(run), self._open_run, run)), f"run {run.id}")
            for run in reversed(hosts.runs())
        ]
        self._take_outline()

    def matching(self, query: str) -> list[Choice]:
        projects = [
            (
                project_choice(
                    p,
                    self._chooser(_key(p), self._selection.go_to_project, p),
                    _key(p),
                    on_host("Project", p.host),
                ),
                "",
            )
            for p in self._hosts.outline
        ]
        hosts = [
            (host_choice(host, self._chooser(f"{host.name}/", self._selection.go_to_host, host)), "host")
            for host in self._hosts.remote()
        ]
        sessions = [(choice, query and search_texts(s)[1]) for s, choice in self._sessions.items()]
        places = [*projects, *sessions, *self._runs, *hosts]
        # Each session shows its own number, and these nine would crowd out the rest.
        has_digit = any(map(str.isdigit, query))
        actions = [entry for entry in self._actions if has_digit or entry[0].key not in NUMBERED]
        entries = [*places, *actions] if query else [*actions, *places]
        entries.sort(key=lambda entry: self._first.get(entry[0].key, len(self._first)))
        if not query:
            return [self._as_recent(choice) for choice, _ in entries]
        found = search(query, entries, lambda entry: (entry[0].title, entry[1]))
        return [choice._replace(matched=match.letters) for (choice, _), match in found]

    def _as_recent(self, choice: Choice) -> Choice:
        is_recent = not choice.note and choice.key in self._selection.trail.picks
        return choice._replace(note="Recent") if is_recent else choice

    def _take_outline(self) -> None:
        self._numbers = dict(zip(self._hosts.numbered(), NUMBERED, strict=False))
        self._sessions = {session: self._session(session) for session in self._hosts.sessions()}
        self.refresh()

    def _take_session(self, session: SessionHandle) -> None:
        if session in self._sessions:
            self._sessions[session] = self._session(session)
            self.restate(self._sessions[session])

    def _session(self, session: SessionHandle) -> Choice:
        key = _key(session)
        choose = self._chooser(key, self._selection.go_to, session)
        return Choice("", session.record.name, choose, key=key, complete=partial(self._complete, session))

    def _complete(self, session: SessionHandle, choice: Choice) -> Choice:
        if not session.is_listed:
            return choice._replace(icon=MENU_ICONS["Session"])
        record, number = session.record, self._numbers.get(session)
        needs = "Unread" if urgency(record) == 1 else state_text(record) if urgency(record) else ""
        return choice._replace(
            detail=" · ".join(filter(None, (project_title(session.project), record.branch))),
            note=needs or choice.note,
            shortcut=tuple(self._keymap.keys(number)) if number else (),
            mark=mark_of(record, session.host.connection.online),
        )

    def _action(self, menu: str, action: Action) -> Choice:
        return Choice(
            MENU_ICONS.get(menu, "command"),
            action.full_title,
            self._chooser(action.id, self._keymap.trigger, action.id),
            key=action.id,
            shortcut=tuple(self._keymap.keys(action.id)),
        )

    def _chooser(self, key: str, run: Callable[[Target], None], target: Target) -> Callable[[], None]:
        def choose() -> None:
            self._selection.trail.pick(key)
            # Closed first, because an action may open a sheet or want the terminal.
            self.finished.emit()
            run(target)

        return choose


def _key(handle: SessionHandle | ProjectHandle | RunHandle) -> str:
    return f"{handle.host.name}/{handle.target if isinstance(handle, RunHandle) else handle.id}"
