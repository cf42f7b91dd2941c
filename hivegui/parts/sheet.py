"""Sheets: the window's own dialogs."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from hivegui.model.connection import Connection
from hivegui.model.wording import sentence
from hivegui.parts.scroller import Scroller
from hivegui.parts.turns import Turns
from hivegui.theme.controls import tab_stops
from hivegui.theme.tokens import LARGE_TEXT, XL, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, IconButton, Label, Part, button, column, row, rule
from wire.errors import HiveError
from wire.verbs import Result, Verb

if TYPE_CHECKING:
    from hivegui.terminal.view import TerminalView

FORM_PX = 20


class Sheet(QFrame):
    finished = Signal()
    # With a sheet that takes its place until that is finished.
    led_to = Signal(object)
    fills_window = False

    def __init__(self, title: str, width_px: int) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.setMaximumWidth(width_px)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.error = Label(tone="bad", wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.error.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.error.hide()
        self.is_open = True
        # One that it shows, which then gets Copy and Find.
        self.terminal: TerminalView | None = None
        self._steps: list[Callable[[], object]] = []
        self._waiting = False

    def later(self, *steps: Callable[[], object]) -> None:
        """For work that is too long for one turn. A sheet is not painted until its first steps are done."""
        self._steps += steps
        if self.is_open and self.parent() and self.updatesEnabled():
            self._turns.start(self.completing())

    def completing(self) -> Iterator[None]:
        while self._steps and self.is_open:
            self._steps.pop(0)()
            yield

    @functools.cached_property
    def _turns(self) -> Turns:
        return Turns(self)

    def submit(self) -> None:
        """What Enter does."""
        self.finished.emit()

    def copy(self) -> None:
        """What Copy does outside its fields and its terminal."""

    def request(
        self, connection: Connection, verb: Verb[Result], then: Callable[[Result], None] = lambda _: None
    ) -> None:
        """Closes the sheet when the daemon agrees. When it refuses, everything typed is still there."""

        def agreed(result: Result) -> None:
            then(result)
            if self.is_open:
                self.finished.emit()

        def refused(error: HiveError) -> None:
            self._waiting = False
            if self.is_open:
                self.complain(str(error))
            else:
                connection.failed.emit(str(error))

        if not self._waiting:
            self._waiting = True
            connection.call(verb, agreed, refused)

    def complain(self, error: str) -> None:
        self.error.setText(sentence(error))
        self.error.setVisible(bool(error))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            self.submit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab goes round the sheet, and never out to the terminal behind it."""
        stops, now = list(tab_stops(self)), self.focusWidget()
        if not stops:
            # Qt also asks while the sheet is being hidden.
            return self.isVisible()
        place = stops.index(now) + (1 if forwards else -1) if now in stops else 0
        stop = stops[place % len(stops)]
        stop.setFocus(Qt.FocusReason.TabFocusReason)
        for area in self.findChildren(QScrollArea):
            if area.viewport().isAncestorOf(stop):
                area.ensureWidgetVisible(stop)
        return True


class FormSheet(Sheet):
    """A title, some fields, and a row of buttons. If it is risky, Enter alone cancels."""

    def __init__(
        self, title: str, verb: str, *fields: Part, focus: QWidget | None = None, is_risky: bool = False
    ) -> None:
        super().__init__(title, width_px=460)
        cancel = button("Cancel", self.finished.emit)
        confirm = button(verb, self.submit, "danger" if is_risky else "primary")
        heading = Label(title, size_px=LARGE_TEXT, weight=BOLD, wrap=True)
        scroller = Scroller(column(heading, *fields, gap=M, margins=(FORM_PX, FORM_PX, FORM_PX, 0)))
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        buttons = row(STRETCH, cancel, confirm)
        foot = column(self.error, buttons, gap=L, margins=(FORM_PX, L, FORM_PX, FORM_PX))
        self.setLayout(column(scroller, foot, gap=0))
        self.setFocusProxy(focus or (cancel if is_risky else confirm))


class TitledSheet(Sheet):
    """Something to read, under a bar with its title."""

    def __init__(self, title: str, width_px: int, *body: Part) -> None:
        super().__init__(title, width_px)
        heading = Label(title, size_px=LARGE_TEXT, weight=BOLD)
        top = row(
            heading, STRETCH, IconButton("x", "Close", self.finished.emit, "Esc"), margins=(XL, S, M, S)
        )
        self.error.setContentsMargins(XL, M, XL, M)
        self.body = column(top, rule(), self.error, *body, gap=0)
        self.setLayout(self.body)
