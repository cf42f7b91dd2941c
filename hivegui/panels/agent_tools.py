"""The launcher's buttons that pin or hide the highlighted agent, or make it the project's default."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from hivegui.model.preferences import Preferences
from hivegui.theme.icons import paint_icon
from hivegui.theme.marks import centred
from hivegui.theme.rows import RowPainter
from hivegui.theme.tokens import ROW_HEIGHT, SMALL_TEXT, XS, S, font
from hivegui.theme.widgets import STRETCH, row
from wire.topics.agents import Agent

TOOL_ICON_PX = 14


class Tool(QPushButton):
    """An icon, a caption and a shortcut. It leaves the keyboard where it is."""

    def __init__(self, parent: QWidget, icon: str, keys: str, on_click: Callable[[], None]) -> None:
        super().__init__()
        shortcut = QKeySequence(keys)
        self._icon, self._hint = icon, shortcut.toString(QKeySequence.SequenceFormat.NativeText)
        self.setProperty("role", "row")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: on_click())
        # The parent's, so that the key does not type its letter while this button is hidden.
        QShortcut(shortcut, parent).activated.connect(on_click)

    def offer(self, caption: str, enabled: bool) -> None:
        self.setAccessibleName(caption)
        self.setVisible(enabled)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        caption_px = QFontMetrics(font(SMALL_TEXT)).horizontalAdvance(self.accessibleName())
        hint_px = QFontMetrics(font(SMALL_TEXT - 1)).horizontalAdvance(self._hint)
        return QSize(TOOL_ICON_PX + caption_px + hint_px + 4 * S + 1, ROW_HEIGHT + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors = QApplication.palette()
        with QPainter(self) as painter:
            line, faint = RowPainter(painter, self.rect()), colors.placeholderText().color()
            paint_icon(painter, centred(line.slot(TOOL_ICON_PX), TOOL_ICON_PX), self._icon, faint)
            line.text(self._hint, font(SMALL_TEXT - 1), faint, right=True)
            line.text(self.accessibleName(), font(SMALL_TEXT), colors.brightText().color())


class AgentTools(QWidget):
    used = Signal(str)
    # The agent's id, or "" for none.
    default_wanted = Signal(str)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._agent: Agent | None = None
        self._is_default = False
        self._default = Tool(self, "star", "Alt+D", self._toggle_default)
        self._pin = Tool(self, "pin", "Alt+P", lambda: self._toggle("pinned"))
        self._hide = Tool(self, "eye-off", "Alt+H", lambda: self._toggle("hidden"))
        self.setLayout(row(self._pin, self._hide, self._default, STRETCH, gap=XS))
        self.setFixedHeight(self._pin.sizeHint().height())

    def describe(self, agent: Agent | None, is_default: bool, has_project: bool) -> None:
        self._agent, self._is_default = agent, is_default
        self._pin.offer("Unpin" if agent and agent.pinned else "Pin", agent is not None)
        self._hide.offer("Unhide" if agent and agent.hidden else "Hide", agent is not None)
        caption = "Clear project's default" if is_default else "Make project's default"
        self._default.offer(caption, agent is not None and has_project)

    def _toggle(self, setting: str) -> None:
        if agent := self._agent:
            self.used.emit(agent.id)
            listed = getattr(self._preferences.settings.agents, setting)
            others = [name for name in listed if name.lower() != agent.id]
            self._preferences.store(
                f"agents.{setting}", others if getattr(agent, setting) else [*others, agent.id]
            )

    def _toggle_default(self) -> None:
        if agent := self._agent:
            self.used.emit(agent.id)
            self.default_wanted.emit("" if self._is_default else agent.id)
