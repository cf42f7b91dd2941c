"""The panel beside the terminal that shows the selected session's activity."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from hivegui.model.hosts import Hosts
from hivegui.model.selection import Selection
from hivegui.parts.picker import key_hint
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import BAR_HEIGHT, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, IconButton, Label, column, row

MIN_WIDTH_PX, MAX_WIDTH_PX = 220, 640


class Inspector(QFrame):
    toggled = Signal()

    def __init__(self, hosts: Hosts, selection: Selection, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setMinimumWidth(MIN_WIDTH_PX)
        self.setMaximumWidth(MAX_WIDTH_PX)
        self.setAccessibleName("Activity panel")
        self.hide()
        self._hosts, self._selection, self._theme = hosts, selection, theme
        self._give_back: Callable[[], None] = self.clearFocus

    def setVisible(self, visible: bool) -> None:
        if visible and not self.layout():
            self._fill()
        super().setVisible(visible)

    def _fill(self) -> None:
        """Not before it is shown, since in most windows it never is."""
        from hivegui.activity.resources import ResourcesView
        from hivegui.activity.view import ActivityView

        self.view = ActivityView(self._hosts, self._theme, self)
        self.resources = ResourcesView()
        hints = key_hint("↑↓", "Scroll"), key_hint("Space", "Unfold"), STRETCH
        self._hints = QWidget()
        self._hints.hide()
        self._hints.setLayout(row(*hints, margins=(L, S, S, M)))
        top = QWidget()
        top.setFixedHeight(BAR_HEIGHT)
        close = IconButton("x", "Hide Activity", self.toggle)
        top.setLayout(row(Label("Activity", weight=BOLD), STRETCH, close, margins=(L, 0, S, 0)))
        self.setLayout(column(top, self.view, self.resources, self._hints, gap=0))
        self._selection.changed.connect(self._follow_selection)
        self._follow_selection()

    def _follow_selection(self) -> None:
        self.view.show_session(self._selection.session)
        self.resources.show_session(self._selection.session)

    def toggle(self) -> None:
        if self.hasFocus():
            self._give_back()
        self.setHidden(not self.isHidden())
        self.toggled.emit()

    def take_keyboard(self, give_back: Callable[[], None]) -> None:
        self._give_back = give_back
        if self.isHidden():
            self.toggle()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._give_back()
        else:
            self.view.keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._hints.show()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hints.hide()
