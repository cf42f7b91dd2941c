"""The size that a view wants for its terminal, and when it asks for it."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from hivegui.terminal.canvas import Canvas
from hivegui.terminal.metrics import Metrics
from hivegui.terminal.mirror import Mirror
from hivegui.terminal.typeface import typeface_for
from wire.settings import Settings
from wire.topics.sessions import Size

# A view that has kept its size this long is no longer being dragged.
RESIZE_SETTLE_MS = 120


def size_for(pixels: QSize, settings: Settings, zoom_steps: int = 0, device_pixel_ratio: float = 1.0) -> Size:
    """The size that a view of so many logical pixels would want."""
    return metrics_for(settings, zoom_steps, device_pixel_ratio).fit(pixels)


def metrics_for(settings: Settings, zoom_steps: int, ratio: float) -> Metrics:
    return Metrics(typeface_for(settings, zoom_steps, ratio), float(ratio))


class ScaleWatch(QWidget):
    """Qt tells of a new scale only through `event`, which in the view would slow down every key."""

    changed = Signal()

    @classmethod
    def of(cls, window: QWidget) -> "ScaleWatch":
        if not (watch := window.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly)):
            watch = cls(window)
            watch.hide()
        return watch

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.changed.emit()
        return super().event(event)


class Sizer(QObject):
    # A Size, and a cell's width and height in pixels.
    wanted = Signal(object, object)

    def __init__(self, mirror: Mirror, canvas: Canvas, view: QWidget) -> None:
        super().__init__(view)
        self._mirror, self._canvas, self._view = mirror, canvas, view
        self.is_only_watched = False
        self._is_unsettled = True
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.ask)
        mirror.reflowed.connect(self.follow_terminal)

    def ask(self) -> None:
        if self._mirror.is_reflowing:
            self._is_unsettled = True
            return
        terminal, metrics = self._mirror.replica.terminal, self._canvas.metrics
        if self._view.isVisible() and not self.is_only_watched:
            wanted = metrics.fit(self._view.size())
            self._is_unsettled = terminal is None or terminal.size != wanted
            if terminal and self._is_unsettled:
                self.wanted.emit(wanted, metrics.cell_px)

    def ask_unless_waiting(self) -> None:
        if not self.timer.isActive():
            self.ask()

    def ask_once_settled(self) -> None:
        if self._view.isVisible():
            self.timer.start(RESIZE_SETTLE_MS)

    def stop_waiting(self) -> None:
        if self.timer.isActive():
            self.timer.start(0)

    def follow_terminal(self) -> None:
        self._canvas.request()
        # A size that someone else chose is left alone, or two windows would fight over it.
        if self._is_unsettled:
            self.ask_unless_waiting()
