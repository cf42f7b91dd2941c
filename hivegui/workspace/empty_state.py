"""What a window shows when it has no session to show: what to press."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from hivegui.actions.keymap import Keymap
from hivegui.model.host import Host, ProjectHandle
from hivegui.panels.action_buttons import action_row
from hivegui.theme.logo import Logo
from hivegui.theme.tokens import HUGE_TEXT, XL, L, S
from hivegui.theme.widgets import BOLD, STRETCH, Label, column, row

WIDTH_PX = 380
SUGGESTIONS = {
    "session.new": "plus",
    "project.new": "folder-plus",
    "session.reopen": "undo-2",
    "help.shortcuts": "keyboard",
}


class EmptyState(QWidget):
    def __init__(self, keymap: Keymap, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._keymap = keymap
        # Most windows never show it.
        self._content: QWidget | None = None

    def describe(self, host: Host, project: ProjectHandle | None) -> None:
        # Until the daemon has answered, nobody knows that there are no sessions.
        if host.was_synced and not self._content:
            self._content = self._fill()
        if self._content:
            self.headline.setText(_headline(host, project))
            self.rows["session.reopen"].setVisible(host.saw_a_close)
            self._content.setVisible(host.was_synced)

    def _fill(self) -> QWidget:
        self.headline = Label(size_px=HUGE_TEXT, weight=BOLD, wrap=True)
        promise = Label("Sessions keep running when you close the window.", "muted")
        for label in (self.headline, promise):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows = {
            action_id: action_row(icon, self._keymap, action_id) for action_id, icon in SUGGESTIONS.items()
        }
        suggestions = column(*self.rows.values(), gap=2)
        content = QWidget(self)
        content.setFixedWidth(WIDTH_PX)
        content.setLayout(column(row(STRETCH, Logo(56), STRETCH), S, self.headline, promise, L, suggestions))
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), 2 * XL, STRETCH))
        return content


def _headline(host: Host, project: ProjectHandle | None) -> str:
    if project:
        has_run = any(s.project == project.id and not s.archived for s in project.host.sessions.values())
        return f"No sessions {'of your own ' * has_run}in {project.record.name}"
    return f"No sessions on {host.name}" if host.is_remote else "Start your first session"
