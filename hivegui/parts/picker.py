"""A sheet that is a search field over a list of choices, driven by the keyboard."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from hivegui.model.fuzzy import search
from hivegui.model.host import ProjectHandle
from hivegui.parts.choices import STEPS, Choice, ChoiceList
from hivegui.parts.sheet import Sheet
from hivegui.theme.keys import Keys
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import LARGE_TEXT, XL, XS, L, M, S, font
from hivegui.theme.widgets import Glyph, Label, Part, column, row, rule, with_role

__all__ = ["STEPS", "Choice", "Picker", "best_choices", "key_hint", "project_choice"]

MAX_VISIBLE_CHOICES = 10
PAGES: dict[int, int] = {Qt.Key.Key_PageUp: -MAX_VISIBLE_CHOICES, Qt.Key.Key_PageDown: MAX_VISIBLE_CHOICES}


def key_hint(key: str, meaning: str) -> Part:
    return Keys([key], meaning)


def best_choices(query: str, choices: list[Choice]) -> list[Choice]:
    """Those that match, the best first, with their letters marked."""
    found = search(query, choices, lambda choice: (choice.title, f"{choice.detail} {choice.note}"))
    return [choice._replace(matched=match.letters) for choice, match in found]


def project_choice(project: ProjectHandle, choose: Callable[[], None], key: str, note: str = "") -> Choice:
    record = project.record
    return Choice(
        "hexagon", record.name, choose, project.host.short_path(record.dir), note, key=key, color=record.color
    )


class Picker(Sheet):
    highlighted = Signal()

    def __init__(self, title: str, icon: str, prompt: str, theme: Theme, *footer: Part) -> None:
        super().__init__(title, width_px=620)
        self.query = with_role(QLineEdit(placeholderText=prompt), "query")
        self.query.setFont(font(LARGE_TEXT))
        self.query.setAccessibleName(prompt)
        self.query.textChanged.connect(self._search)
        self._list = ChoiceList(title, theme, MAX_VISIBLE_CHOICES)
        self._list.clicked.connect(self.submit)
        self.nothing = Label(tone="faint", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.nothing.setContentsMargins(L, XL, L, XL)
        self.error.setContentsMargins(S, XS, S, XS)
        # Where a subclass adds its own fields.
        self.body = column(self._list, self.nothing, self.error, gap=0, margins=(S, S, S, S))
        self._highlight_is_users = False
        self.setLayout(
            column(
                row(Glyph(icon, "faint"), self.query, gap=M - 2, margins=(L, 0, L, 0)),
                rule(),
                self.body,
                rule(),
                row(*footer, margins=(S, S, S, S)),
                gap=0,
            )
        )
        self.setFocusProxy(self.query)

    @property
    def choices(self) -> list[Choice]:
        return self._list.choices

    @property
    def choice(self) -> Choice | None:
        return self._list.choice

    def preferred(self) -> str | None:
        """The key of the choice to highlight until the user moves. The first is, otherwise."""
        return None

    def keep_highlight(self) -> None:
        self._highlight_is_users = True

    def matching(self, query: str) -> list[Choice]:
        raise NotImplementedError

    def refresh(self) -> None:
        """Lists the choices again, and keeps the highlight on the one that the user put it on."""
        chosen = self.choice if self._highlight_is_users else None
        self._show_choices(chosen and (chosen.key or chosen.title), self.preferred())

    def restate(self, choice: Choice) -> None:
        """Shows a choice's news where it stands."""
        for number, old in enumerate(self.choices):
            if old.key == choice.key:
                self.choices[number] = choice._replace(matched=old.matched)
                self._list.update(self._list.model().index(number, 0))

    def submit(self) -> None:
        if self.choice:
            self.choice.choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in STEPS and self.choices:
            self.keep_highlight()
            self._highlight((self._list.currentIndex().row() + STEPS[event.key()]) % len(self.choices))
        elif event.key() in PAGES and self.choices:
            self.keep_highlight()
            wanted = self._list.currentIndex().row() + PAGES[event.key()]
            self._highlight(max(0, min(wanted, len(self.choices) - 1)))
        else:
            super().keyPressEvent(event)

    def _search(self) -> None:
        self.complain("")
        self._highlight_is_users = False
        self._show_choices(self.preferred())

    def _show_choices(self, *wanted: str | None) -> None:
        self._list.show_choices(self.matching(self.query.text().strip()))
        self._list.setVisible(bool(self.choices))
        self.nothing.setVisible(not self.choices)
        keys: list[str | None] = [choice.key or choice.title for choice in self.choices]
        self._highlight(next((keys.index(key) for key in wanted if key in keys), 0))

    def _highlight(self, number: int) -> None:
        self._list.highlight(number)
        # The keyboard stays in the field, so that is where a screen reader listens.
        self.query.setAccessibleDescription(self.choice.title if self.choice else self.nothing.text())
        self.highlighted.emit()
