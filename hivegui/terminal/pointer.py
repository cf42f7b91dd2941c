"""The mouse goes to a program that asked for it, and otherwise selects, scrolls and follows links."""

import html

from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from hivegui.terminal.canvas import Canvas
from hivegui.terminal.compositor import LINK
from hivegui.terminal.keymap import mods_of
from hivegui.terminal.links import Link, link_at
from hivegui.terminal.mirror import Mirror
from wire.system import IS_MACOS
from wire.vt.keys import Key, KeyEncoder, Mods
from wire.vt.line import line_at
from wire.vt.mouse import Button, Gesture, MouseEncoder, wants_mouse, wants_wheel_as_arrows

LINK_MOD = Mods.SUPER if IS_MACOS else Mods.CTRL
ROWS_PER_NOTCH = 3
ANGLE_PER_NOTCH = 120
AUTOSCROLL_MS = 30
# Finding a link takes milliseconds, and most presses of its key only begin a shortcut.
HOLD_MS = 80

_BUTTONS = {
    Qt.MouseButton.LeftButton: Button.LEFT,
    Qt.MouseButton.MiddleButton: Button.MIDDLE,
    Qt.MouseButton.RightButton: Button.RIGHT,
    Qt.MouseButton.BackButton: Button.BACK,
    Qt.MouseButton.ForwardButton: Button.FORWARD,
}


class Pointer(QObject):
    reported = Signal(bytes)
    selected = Signal()
    paste_wanted = Signal()
    link_clicked = Signal(object)

    def __init__(self, mirror: Mirror, canvas: Canvas, view: QWidget) -> None:
        super().__init__(view)
        self._mirror, self._canvas, self._view = mirror, canvas, view
        self._mouse, self._keys = MouseEncoder(), KeyEncoder()
        # Whoever got a button's press gets its drag and release.
        self._reported: list[Button] = []
        self._pressed_link: Link | None = None
        self.selecting = self._extending = self._block = self._was_following = False
        self._point = QPointF()
        self._hovered: Link | None = None
        self._wheel_rest = [0.0, 0.0]
        self._autoscroll = QTimer(self, interval=AUTOSCROLL_MS)
        self._autoscroll.timeout.connect(self._scroll_towards_pointer)
        self._hold = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._hold.timeout.connect(self._underline)

    def goes_to_program(self, modifiers: Qt.KeyboardModifier) -> bool:
        return Mods.SHIFT not in mods_of(modifiers) and wants_mouse(self._mirror.terminal)

    def press(self, event: QMouseEvent) -> None:
        button, mods = _BUTTONS.get(event.button()), mods_of(event.modifiers())
        self._point = event.position()
        if button is Button.LEFT and LINK_MOD in mods and (link := self._link()):
            self._pressed_link = link
        elif button and self.goes_to_program(event.modifiers()):
            self._reported.append(button)
            self._report(Gesture.PRESS, button, event)
        elif button is Button.LEFT:
            self._start_selecting(event.timestamp(), mods)
        elif button is Button.MIDDLE:
            self.paste_wanted.emit()

    def move(self, event: QMouseEvent) -> None:
        self._point, mods = event.position(), mods_of(event.modifiers())
        if not event.buttons():
            # A menu or a dialog can take a release for itself.
            self._reported.clear()
            self.stop_selecting()
        if self.selecting:
            self._block = Mods.ALT in mods or Mods.CTRL in mods
            self._drag()
            if self._rows_outside() and not self._autoscroll.isActive():
                self._autoscroll.start()
        elif self._reported:
            self._report(Gesture.MOTION, self._reported[-1], event)
        else:
            self._underline(LINK_MOD in mods)
            if self.goes_to_program(event.modifiers()):
                self._report(Gesture.MOTION, None, event)

    def release(self, event: QMouseEvent) -> None:
        button, self._point = _BUTTONS.get(event.button()), event.position()
        if button and button in self._reported:
            self._reported.remove(button)
            self._report(Gesture.RELEASE, button, event)
        elif button is Button.LEFT:
            link, self._pressed_link = self._pressed_link, None
            if link and (here := self._link()) and here.target == link.target:
                self.link_clicked.emit(link.target)
            self.stop_selecting()

    def wheel(self, event: QWheelEvent) -> None:
        terminal, angle, pixels = self._mirror.terminal, event.angleDelta(), event.pixelDelta()
        to_program = self.goes_to_program(event.modifiers())
        if IS_MACOS and not pixels.isNull():
            row_px = self._canvas.metrics.face.height / self._canvas.metrics.ratio
            amounts = pixels.x() / row_px, pixels.y() / row_px
        else:
            # A program scrolls several rows for each report by itself.
            step = ANGLE_PER_NOTCH / (1 if to_program else ROWS_PER_NOTCH)
            amounts = angle.x() / step, angle.y() / step
        # Touchpads send fractions of a step.
        totals = [rest + amount for rest, amount in zip(self._wheel_rest, amounts, strict=True)]
        left, up = map(int, totals)
        self._wheel_rest = [total - int(total) for total in totals]
        if to_program:
            for _ in range(abs(up)):
                self._report(Gesture.PRESS, Button.WHEEL_UP if up > 0 else Button.WHEEL_DOWN, event)
            for _ in range(abs(left)):
                self._report(Gesture.PRESS, Button.WHEEL_LEFT if left > 0 else Button.WHEEL_RIGHT, event)
        elif up and wants_wheel_as_arrows(terminal):
            self.reported.emit(
                self._keys.encode(terminal, Key("ARROW_UP" if up > 0 else "ARROW_DOWN")) * abs(up)
            )
        elif up:
            self._scroll(-up)

    def hover(self, mods: Mods) -> None:
        """Underlines the link under the pointer while the key that follows links is held."""
        if LINK_MOD not in mods:
            self._underline(False)
        elif self._view.underMouse():
            self._hold.start()

    def _underline(self, wanted: bool = True) -> None:
        self._hold.stop()
        link = self._link() if wanted and self._view.underMouse() else None
        if link != self._hovered:
            self._hovered = link
            self._canvas.mark(LINK, [link.cells] if link else [])
            self._canvas.request()
            # An OSC 8 link's text can hide where it leads. Tooltips guess at markup, so this is escaped.
            self._view.setToolTip(f"<qt>{html.escape(str(link.target))}</qt>" if link else "")
        plain = (
            Qt.CursorShape.ArrowCursor if wants_mouse(self._mirror.terminal) else Qt.CursorShape.IBeamCursor
        )
        shape = Qt.CursorShape.PointingHandCursor if link else plain
        if shape != self._view.cursor().shape():
            self._view.setCursor(shape)

    def follow_text(self) -> None:
        """Keeps the underline on the link as the text under the pointer changes."""
        if self._hovered:
            self._underline()

    def stop_selecting(self) -> None:
        if not self.selecting:
            return
        self.selecting = False
        self._autoscroll.stop()
        self._mirror.viewport.unpin()
        if self._mirror.selection.exists:
            self.selected.emit()
        elif self._was_following:
            self._mirror.viewport.scroll_to_bottom()
        self._mirror.changed.emit()

    def _start_selecting(self, time_ms: int, mods: Mods) -> None:
        mirror, spot = self._mirror, self._canvas.spot(self._point)
        self.selecting, self._was_following = True, not mirror.viewport.scrolled_up
        # Where Shift takes the mouse from the program, it starts a selection like any press.
        self._extending = Mods.SHIFT in mods and mirror.selection.exists and not wants_mouse(mirror.terminal)
        mirror.viewport.pin()
        if self._extending:
            mirror.selection.extend(spot)
        else:
            mirror.selection.press(spot, time_ms, QGuiApplication.styleHints().mouseDoubleClickInterval())
        mirror.changed.emit()

    def _drag(self) -> None:
        mirror, spot = self._mirror, self._canvas.spot(self._point)
        mirror.viewport.settle()
        if self._extending:
            mirror.selection.extend(spot)
        else:
            mirror.selection.drag(spot, block=self._block)
        mirror.changed.emit()

    def _rows_outside(self) -> int:
        y, row_px = self._point.y(), self._canvas.metrics.face.height / self._canvas.metrics.ratio
        # The last pixel counts as outside, since in a full screen the pointer can go no further.
        if y < 1:
            return int(y / row_px) - 1
        below = y - (self._view.height() - 1)
        return int(below / row_px) + 1 if below >= 0 else 0

    def _scroll_towards_pointer(self) -> None:
        if rows := self._rows_outside():
            self._scroll(rows)
        else:
            self._autoscroll.stop()

    def _scroll(self, rows: int) -> None:
        self._mirror.viewport.scroll_by(rows)
        self._mirror.changed.emit()
        if self.selecting:
            self._was_following = False
            self._drag()

    def _report(self, gesture: Gesture, button: Button | None, event: QSinglePointEvent) -> None:
        spot, mods = self._canvas.spot(event.position()), mods_of(event.modifiers())
        if data := self._mouse.encode(self._mirror.terminal, gesture, button, mods, spot):
            self.reported.emit(data)

    def _link(self) -> Link | None:
        terminal = self._mirror.terminal
        x, y = self._canvas.spot(self._point).cell(terminal)
        return link_at(line_at(terminal, self._mirror.viewport, y), y * terminal.size.cols + x)
