"""The half of a terminal view that takes keys, the mouse, drops and the focus, and gives bytes."""

from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from hivegui.terminal.canvas import Canvas
from hivegui.terminal.clipboard import Clipboard
from hivegui.terminal.keyboard import Keyboard
from hivegui.terminal.keymap import mods_of
from hivegui.terminal.mirror import Mirror
from hivegui.terminal.pointer import Pointer
from hivegui.terminal.sizing import Sizer, metrics_for
from wire.colors import Colors
from wire.settings import Settings
from wire.vt.keys import Mods
from wire.vt.mouse import encode_focus


class Surface(QWidget):
    # Encoded keys, mouse and focus reports, and pastes.
    typed = Signal(bytes)
    # One line of plain text for the user.
    message = Signal(str)
    # Something was typed or pasted.
    worked_in = Signal()

    def __init__(self, colors: Colors, settings: Settings, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.takes_wheel = True
        self._mirror = mirror = Mirror(colors, self)
        metrics = metrics_for(settings, 0, self.devicePixelRatioF())
        self._canvas = canvas = Canvas(mirror, colors, metrics, self)
        self._sizer = Sizer(mirror, canvas, self)
        self._keyboard = Keyboard(mirror, canvas, self._type, self)
        self._pointer = Pointer(mirror, canvas, self)
        self._clipboard = Clipboard(mirror, self)

        self._clipboard.typed.connect(self._type)
        for device in (self._keyboard, self._pointer):
            device.reported.connect(self.typed)
            device.paste_wanted.connect(self._clipboard.paste_primary)
        self._pointer.selected.connect(self._clipboard.offer_selection)
        self._clipboard.message.connect(self.message)

        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setMouseTracking(True)
        self.setAcceptDrops(True)

    def _type(self, data: bytes) -> None:
        if self._sizer.is_only_watched:
            self._sizer.is_only_watched = False
            self._sizer.ask()
        self.typed.emit(data)
        self.worked_in.emit()
        self._canvas.pacer.expect_echo()
        mirror = self._mirror
        if mirror.viewport.held or mirror.selection.exists:
            mirror.viewport.scroll_to_bottom()
            mirror.selection.clear()
            self._canvas.request()

    def _set_focused(self, focused: bool) -> None:
        self._canvas.set_focused(focused)
        if report := encode_focus(self._mirror.terminal, focused):
            self.typed.emit(report)

    # Qt's events, each passed to the part that it concerns.

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if not (by_mouse and self._pointer.goes_to_program(event.modifiers())):
            self.customContextMenuRequested.emit(event.pos())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._set_focused(True)
        self._sizer.ask_unless_waiting()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._set_focused(False)
        self._pointer.hover(Mods.NONE)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab belongs to the program."""
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._clipboard.cancel_uploads():
            return
        self._keyboard.press(event)
        self._clipboard.invite_copy()
        if not event.text():
            self._pointer.hover(mods_of(event.modifiers()))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._keyboard.release(event)
        if not event.text():
            self._pointer.hover(mods_of(event.modifiers()))

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._keyboard.compose(event)
        QGuiApplication.inputMethod().update(Qt.InputMethodQuery.ImCursorRectangle)

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> Any:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self._canvas.cursor_rect()
        return super().inputMethodQuery(query)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer.release(event)
        self._clipboard.invite_copy()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.takes_wheel:
            self._pointer.wheel(event)
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer.hover(Mods.NONE)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self._clipboard.accepts(event.mimeData()):
            # Never a move, after which the source would delete its file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.setFocus()
        self._clipboard.insert(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
