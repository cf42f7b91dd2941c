"""One session's activity. It asks the daemon only while it is on show."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractSlider, QFrame, QWidget

from hivegui.activity.figures import Figures
from hivegui.activity.line_list import LineList
from hivegui.activity.lines import Kind, lines_of
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.wording import cost_text, tokens_text
from hivegui.theme.theme import Theme
from hivegui.theme.widgets import Nothing, column
from wire.topics.activity import Activity, GetActivity, Usage

# Any lower, as in a tile, and there is room only for what is going on now.
ROOMY_PX = 300
Slide = QAbstractSlider.SliderAction
SCROLLS: dict[int, Slide] = {
    Qt.Key.Key_Up: Slide.SliderSingleStepSub,
    Qt.Key.Key_Down: Slide.SliderSingleStepAdd,
    Qt.Key.Key_PageUp: Slide.SliderPageStepSub,
    Qt.Key.Key_PageDown: Slide.SliderPageStepAdd,
    Qt.Key.Key_Home: Slide.SliderToMinimum,
    Qt.Key.Key_End: Slide.SliderToMaximum,
}


class ActivityView(QFrame):
    def __init__(self, hosts: Hosts, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Activity")
        self.session: SessionHandle | None = None
        # None until the daemon has answered.
        self.activity: Activity | None = None
        self._unfolded: set[str] = set()
        self._asking = self._stale = False
        # Each is made when it is first shown, which in a small tile is never.
        self.usage: Figures | None = None
        self.nothing: Nothing | None = None
        self.list = LineList(theme, self)
        self.list.clicked.connect(self._unfold)
        self._layout = column(self.list, gap=0)
        self.setLayout(self._layout)
        hosts.activity_changed.connect(self._follow)
        hosts.caught_up.connect(self._fetch)

    def show_session(self, session: SessionHandle | None) -> None:
        if session != self.session:
            self.session, self.activity, self._unfolded = session, None, set()
            self._render()
            self._fetch()

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in SCROLLS:
            self.list.verticalScrollBar().triggerAction(SCROLLS[event.key()])
        elif event.key() == Qt.Key.Key_Space:
            folds = {line.fold for line in self.list.lines if line.fold}
            self._unfolded = self._unfolded | folds if folds else set()
            self._render()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._render()

    def _follow(self, session: SessionHandle) -> None:
        if session == self.session:
            self._fetch()

    def _fetch(self) -> None:
        """One question at a time, and one more if anything changed meanwhile."""
        session, self._stale = self.session, self._asking
        if self._asking or not (session and self.isVisible()):
            return

        def answered(activity: Activity | None) -> None:
            self._asking = False
            if activity and session == self.session:
                self.activity = activity
                self._render()
            if self._stale:
                self._fetch()

        self._asking = True
        session.host.connection.call(GetActivity(session.id), answered, lambda _: answered(None))

    def _unfold(self, index: QModelIndex) -> None:
        self._unfolded.add(self.list.lines[index.row()].fold)
        self._render()

    def _render(self) -> None:
        activity, is_roomy = self.activity or Activity(), self.height() >= ROOMY_PX
        is_known = self.activity is not None or self.session is None
        self._show_usage(activity.usage if is_roomy else None)
        self._show_nothing(is_roomy and is_known and not (activity.plan or activity.tools))
        self.list.show_lines(lines := lines_of(activity, self._unfolded))
        live = [row for row, line in enumerate(lines) if line.live]
        if live and not is_roomy:
            now = max((row for row in live if lines[row].kind is not Kind.MOMENT), default=live[-1])
            self.list.scrollTo(self.list.model().index(now, 0))

    def _show_usage(self, usage: Usage | None) -> None:
        if usage:
            if not self.usage:
                self.usage = Figures("Tokens in", "Tokens out", "Cost")
                self._layout.insertWidget(0, self.usage)
            tokens = map(tokens_text, (usage.input_tokens, usage.output_tokens))
            self.usage.show_values(*tokens, cost_text(usage.cost_usd))
        if self.usage:
            self.usage.setVisible(usage is not None)

    def _show_nothing(self, shown: bool) -> None:
        if shown:
            if not self.nothing:
                self.nothing = Nothing("list-checks")
                self._layout.insertWidget(self._layout.indexOf(self.list), self.nothing)
            self.nothing.say(*_why_empty(self.session))
        if self.nothing:
            self.nothing.setVisible(shown)


def _why_empty(session: SessionHandle | None) -> tuple[str, str]:
    if not (session and session.is_listed):
        return "No session", "An agent's plan, tool calls and cost show here."
    if session.agent_name:
        return "No plan or tool calls yet", f"They show here if {session.agent_name} reports them."
    return "No agent runs here", "Start one to see its plan and tool calls."
