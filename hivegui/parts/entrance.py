"""Bringing something into a window, one step in each turn of the loop."""

from collections.abc import Iterator

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from hivegui.parts.turns import Turns

# Qt offers a key to the shortcuts first.
INPUT = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress)


class Entrance(QObject):
    """A key or a click finds it all done."""

    ended = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._steps: Iterator[None] | None = None
        self._is_stepping = self._holds_paints = False
        self._turns = Turns(self)

    def start(self, steps: Iterator[None], holds_paints: bool) -> None:
        self._steps, self._holds_paints = steps, holds_paints
        for watched in self._watched():
            watched.installEventFilter(self)
        self._turns.start(self._stepping())

    def hurry(self) -> None:
        """Takes the steps that are left."""
        for _ in self._stepping():
            pass

    def stop(self) -> None:
        if self._steps:
            self._steps = None
            for watched in self._watched():
                watched.removeEventFilter(self)
            # Qt does not ask twice for the paint that was held back.
            last = Qt.EventPriority.LowEventPriority.value
            QCoreApplication.postEvent(self._window, QEvent(QEvent.Type.UpdateRequest), last)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in INPUT:
            self.hurry()
        return self._holds_paints and watched is self._window and event.type() is QEvent.Type.UpdateRequest

    def _watched(self) -> Iterator[QObject]:
        """The handle has each key before Qt looks for the widget with the keyboard."""
        return filter(None, (self._window, self._window.windowHandle()))

    def _stepping(self) -> Iterator[None]:
        while self._steps and not self._is_stepping:
            self._step()
            yield

    def _step(self) -> None:
        steps, self._is_stepping, is_done = self._steps, True, True
        try:
            is_done = steps is None or bool(next(steps, True))
        finally:
            # Even after an error, or the window would never be painted again.
            self._is_stepping = False
            # A step may have stopped this entrance, or started another.
            if is_done and steps is self._steps:
                self.stop()
                self.ended.emit()
