"""The list of archived sessions, where one is restored or closed for good."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from hivegui.actions.layouts import latin_key
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.selection import Selection
from hivegui.panels.host_look import on_host
from hivegui.parts.picker import Choice, Picker, best_choices, key_hint
from hivegui.parts.questions import ConfirmSheet
from hivegui.parts.sheet_layer import SheetLayer
from hivegui.theme.theme import Theme
from hivegui.theme.widgets import STRETCH, keycaps, small_button
from wire.topics.sessions import CloseSession, RestoreSession

WARNING = (
    "It leaves the archive. Reopen Closed Session can bring it back for a few days, and then its history "
    "is deleted."
)


class ArchiveSheet(Picker):
    def __init__(self, hosts: Hosts, selection: Selection, theme: Theme, sheets: SheetLayer) -> None:
        closer = small_button("Close for Good…", lambda: self._ask_to_close())
        footer = (closer, keycaps("Alt+X"), STRETCH, key_hint("Enter", "Restore"), key_hint("Esc", "Close"))
        super().__init__("Archived sessions", "archive", "Search archived sessions", theme, *footer)
        self._hosts = hosts
        self._selection = selection
        self._theme = theme
        self._sheets = sheets
        self.query.installEventFilter(self)
        self.highlighted.connect(lambda: closer.setEnabled(self.choice is not None))
        hosts.outline_changed.connect(self.refresh)
        self.refresh()

    def matching(self, query: str) -> list[Choice]:
        # A run archives a session for every attempt. Its cards lead to them, and so does a search.
        choices = [self._choice(s) for s in self._hosts.archived() if query or s.record.run is None]
        self.nothing.setText(
            "No archived session matches."
            if query and self._hosts.archived()
            else "Nothing is archived. An archived session keeps its history until you restore it."
        )
        return best_choices(query, choices)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() is QEvent.Type.KeyPress
            and (event.modifiers(), latin_key(event)) == (Qt.KeyboardModifier.AltModifier, Qt.Key.Key_X)
        ):
            self._ask_to_close()
            return True
        return False

    def _choice(self, session: SessionHandle) -> Choice:
        def restore() -> None:
            verb = RestoreSession(session.id)
            self.request(session.host.connection, verb, lambda _: self._selection.go_to(session))

        record = session.record
        project = session.host.projects.get(record.project)
        detail = " · ".join(
            filter(None, (session.agent_name, record.branch, session.host.short_path(record.cwd)))
        )
        note, color = (on_host(project.name, session.host), project.color) if project else ("", "")
        return Choice("hexagon", record.name, restore, detail, note, key=_key(session), color=color)

    def _ask_to_close(self) -> None:
        if not (choice := self.choice):
            return
        session = next(s for s in self._hosts.archived() if _key(s) == choice.key)
        query, verb = self.query.text(), CloseSession(session.id)

        def come_back() -> None:
            archive = ArchiveSheet(self._hosts, self._selection, self._theme, self._sheets)
            archive.query.setText(query)
            self._sheets.open(archive)

        question = f"Close {choice.title} for good?"
        confirm = ConfirmSheet(question, WARNING, "Close Session", lambda: session.host.connection.tell(verb))
        self._sheets.open(confirm)
        confirm.finished.connect(come_back)


def _key(session: SessionHandle) -> str:
    return f"{session.host.name}/{session.id}"
