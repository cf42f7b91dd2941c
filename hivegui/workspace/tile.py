"""One session's place on the stage: its terminal or its activity, framed when it is not alone."""

from PySide6.QtCore import QMargins, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from hivegui.actions.keymap import Keymap
from hivegui.activity.view import ActivityView
from hivegui.model.geometry import Box
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.place import Scope
from hivegui.model.tiling import Role
from hivegui.model.wording import state_text
from hivegui.panels.sidebar.pulses import Pulses
from hivegui.plugins.surround import Surround
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.pane import Pane
from hivegui.workspace.tile_header import HEIGHT_PX, TileHeader

FRAME = QMargins(1, 1, 1, 1)


class Tile(QWidget):
    message = Signal(str)
    focus_target_changed = Signal()
    worked_in = Signal()

    def __init__(
        self,
        session: SessionHandle,
        hosts: Hosts,
        appearance: Appearance,
        keymap: Keymap,
        pulses: Pulses,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.session = session
        self.role = Role()
        self.is_shown = False
        # Each is made when it is first shown.
        self.pane: Pane | None = None
        self.activity: ActivityView | None = None
        self._hosts, self._appearance, self._keymap = hosts, appearance, keymap
        self.surround = Surround(session, appearance.theme, self, self._lay_out)
        self.header = TileHeader(session, appearance.theme, pulses, self)
        self.header.double_clicked.connect(self._show_alone)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def play(self, role: Role, box: Box) -> None:
        """In an order that lays the content out only once, since a terminal reads its cells for each size."""
        if role == self.role and self.is_shown:
            self.setGeometry(*box)
            return
        self._take_role(role)
        self.setGeometry(*box)
        self.follow_record()
        self.header.setVisible(role.framed)
        if self.activity:
            self.activity.setVisible(role.activity)
        if self.pane:
            self.pane.setVisible(not role.activity)
        self.update(QRegion(self.rect()) - self.rect().marginsRemoved(FRAME))
        self.show()

    def _take_role(self, role: Role) -> None:
        self.role, self.is_shown = role, True
        if role.activity and not self.activity:
            self.activity = ActivityView(self._hosts, self._appearance.theme, self)
            self.activity.show_session(self.session)
        elif not (role.activity or self.pane):
            self.pane = Pane(self.session, self._appearance, self._keymap, self)
            self.pane.message.connect(self.message)
            self.pane.focus_target_changed.connect(self.focus_target_changed)
            self.pane.worked_in.connect(self.worked_in)
        if self.pane:
            self.pane.present(role.selected, in_grid=role.grid is not None)
            self.pane.take_wheel(role.selected or not role.scrolls)

    def follow_record(self) -> None:
        record = self.session.record
        words = (record.name, self.session.project.record.name, record.branch, state_text(record))
        self.setAccessibleName(", ".join(filter(None, (*words, "typing into all" * self.role.broadcasting))))
        if self.role.framed:
            names_project = self.role.grid in (Scope.ALL, Scope.CHOSEN)
            self.header.describe(self.role.selected, self.role.broadcasting, names_project)
        if self.pane:
            self.pane.follow_record()
        self.surround.follow()
        self._lay_out()

    def take_keyboard(self) -> None:
        if self.pane and not self.role.activity:
            self.pane.take_keyboard()
        else:
            self.setFocus()

    def leave(self) -> None:
        """Hiding a whole grid takes most of a frame, so a watched tile only steps aside for now."""
        self.is_shown = False
        if self.role.grid and not self.role.selected:
            self.move(-self.width(), 0)
        else:
            self.hide()

    def release(self) -> None:
        self.hide()
        if self.pane:
            self.pane.release()
        if self.activity:
            self.activity.show_session(None)
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.role.activity and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._show_alone()
        elif self.role.activity and self.activity:
            self.activity.keyPressEvent(event)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        role, palette = self.role, self._appearance.theme.palette
        quiet = palette.bad if role.broadcasting else palette.line
        with QPainter(self) as painter:
            if role.framed:
                painter.fillRect(self.rect(), QColor(palette.accent if role.selected else quiet))
            painter.fillRect(self.rect().marginsRemoved(FRAME * int(role.framed)), QColor(palette.canvas))

    def _show_alone(self) -> None:
        self._keymap.trigger("view.alone")

    def _lay_out(self) -> None:
        room = self.rect()
        if self.role.framed:
            room = room.marginsRemoved(FRAME)
            self.header.setGeometry(room.x(), room.y(), room.width(), HEIGHT_PX)
            room.setTop(room.top() + HEIGHT_PX)
        room = self.surround.arrange(room, with_panels=self.role.grid is None)
        if content := self.activity if self.role.activity else self.pane:
            content.setGeometry(room)
