"""A sheet that fills the window with one of several pages, each made when it is first shown."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from hivegui.actions.layouts import COMMANDING
from hivegui.parts.picker import key_hint
from hivegui.parts.sheet import Sheet
from hivegui.theme.controls import Segmented
from hivegui.theme.tokens import AS_LARGE_AS_POSSIBLE, L, M, S
from hivegui.theme.widgets import STRETCH, Nothing, Part, column, empty, row, rule


class TabbedSheet(Sheet):
    """A page may have `HINTS`, the keys to show below it, and a `copy` method."""

    fills_window = True

    def __init__(self, title: str, makers: Mapping[str, Callable[[], QWidget]]) -> None:
        super().__init__(title, AS_LARGE_AS_POSSIBLE.width())
        self._makers = makers
        self.pages: dict[str, QWidget] = {}
        self.tab = ""
        self.tabs = Segmented({name: name.title() for name in makers})
        self.tabs.setAccessibleName("Page")
        self.tabs.chosen.connect(self.show_tab)
        for number, each in enumerate(self.tabs.buttons.values(), 1):
            each.setToolTip(f"Press {number}")
        self._body, self._foot, self._hints = Body(), QWidget(), row(margins=(M, S, M, S))
        self._slot = column(gap=0, margins=(1, 0, 1, 0))
        self._body.setLayout(self._slot)
        self._foot.setLayout(column(rule(), self._hints, gap=0))
        self._foot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.error.setContentsMargins(L, 0, L, S)

    def lay_out(self, *head: Part) -> None:
        self.setLayout(layout := column(*head, self.error, rule(), self._body, self._foot, gap=0))
        layout.setStretchFactor(self._body, 1)

    def _page(self, name: str) -> QWidget:
        if name not in self.pages:
            self.pages[name] = self._makers[name]()
        return self.pages[name]

    def show_tab_later(self, name: str) -> None:
        self.later(
            lambda: self._page(name),
            lambda: self._page(name).setParent(self._body),
            lambda: self.show_tab(name),
        )

    def show_tab(self, name: str) -> None:
        """The keyboard goes along, unless the arrows are choosing among the tabs."""
        stays = self.tabs.isAncestorOf(self.window().focusWidget() or self) and not self.tabs.underMouse()
        before, self.tab = self.pages.get(self.tab), name
        page = self._page(name)
        if self._slot.indexOf(page) < 0:
            self._slot.addWidget(page)
        page.show()
        self.tabs.show_value(name)
        self.setFocusProxy(page)
        if self.isVisible():
            (self.tabs.buttons[name] if stays else page).setFocus()
        if before and before is not page:
            before.hide()
        hints = getattr(page, "HINTS", ())
        empty(self._hints)
        pages = key_hint(f"1–{len(self._makers)}", "Page")
        self._hints.addLayout(row(*(key_hint(*hint) for hint in hints), STRETCH, pages))
        self._foot.setVisible(bool(hints))

    def submit(self) -> None:
        """Enter closes nothing here."""

    def copy(self) -> None:
        if copy := getattr(self.pages[self.tab], "copy", None):
            copy()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = dict(enumerate(self._makers, Qt.Key.Key_1.value))
        if event.key() in names and not event.modifiers() & COMMANDING:
            self.show_tab(names[event.key()])
        else:
            super().keyPressEvent(event)


class Body(QWidget):
    """It takes all the room there is, whatever the page on show would like."""

    def sizeHint(self) -> QSize:
        return AS_LARGE_AS_POSSIBLE

    def hasHeightForWidth(self) -> bool:
        return False


class Slot(QWidget):
    """Holds one widget at a time, and hands the keyboard on to the next."""

    def __init__(self) -> None:
        super().__init__()
        self.held: QWidget | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._layout = column(gap=0)
        self.setLayout(self._layout)

    def hold(self, widget: QWidget) -> None:
        before, self.held = self.held, widget
        focus = self.window().focusWidget()
        has_keyboard = bool(focus and self.isAncestorOf(focus))
        self._layout.addWidget(widget)
        widget.show()
        self.setFocusProxy(widget)
        if has_keyboard:
            widget.setFocus()
        if before:
            before.hide()
            before.deleteLater()

    def say(self, icon: str, headline: str, advice: str = "") -> None:
        blank = QWidget(focusPolicy=Qt.FocusPolicy.ClickFocus)
        blank.setLayout(column(STRETCH, Nothing(icon, headline, advice), STRETCH))
        self.hold(blank)
