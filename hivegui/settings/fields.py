"""A setting's control, chosen by the type of its entry, and its row on a page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget
from shiboken6 import isValid

from hivegui.model.preferences import Preferences
from hivegui.parts.scroller import ScrollArea
from hivegui.parts.sheet import Sheet
from hivegui.theme.controls import ComboBox, Segmented, SpinBox, Switch
from hivegui.theme.tokens import SMALL_TEXT, XL, L, M
from hivegui.theme.widgets import MEDIUM, STRETCH, Label, Part, column, row, rule, with_role
from wire.errors import HiveError
from wire.settings import ENTRIES, Entry, Settings, value_of
from wire.settings.writing import Changes, change

FIELD_PX, NUMBER_PX = 200, 104
MAX_SEGMENTS = 3
MAX_NUMBER = 10**9

Store = Callable[[Any], None]
# The widget, and how to show a value in it.
Control = tuple[QWidget, Callable[[Any], None]]
MakeControl = Callable[[Entry, Store], Control]


class Form(QObject):
    """The settings as one open sheet sees them. Whatever is connected to it goes when the sheet does."""

    # Also after a refused change, so that its control goes back.
    changed = Signal()
    complained = Signal(str)

    def __init__(self, preferences: Preferences, sheet: Sheet) -> None:
        super().__init__(sheet)
        self.later = sheet.later
        self._preferences = preferences
        preferences.changed.connect(self.changed)

    @property
    def settings(self) -> Settings:
        return self._preferences.settings

    def store(self, key: str, value: Any) -> None:
        try:
            self.edit(change(key, value))
        except HiveError as error:
            self._refuse(error)

    def edit(self, changes: Changes, then: Callable[[], None] = lambda: None) -> None:
        self.complained.emit("")
        self._preferences.edit(changes, self._refuse, lambda: then() if isValid(self) else None)

    def control(self, key: str, make: MakeControl | None = None) -> QWidget:
        entry = ENTRIES[key]
        widget, show = (make or control_for)(entry, lambda value: self.store(key, value))
        widget.setObjectName(key)
        widget.setAccessibleName(entry.label)
        widget.setAccessibleDescription(entry.description)
        self.changed.connect(lambda: show(value_of(self.settings, key)))
        show(value_of(self.settings, key))
        return widget

    def field(self, key: str, make: MakeControl | None = None) -> Part:
        line = row(gap=XL)
        line.addLayout(caption(ENTRIES[key].label, ENTRIES[key].description), 1)
        line.addWidget(self.control(key, make))
        return line

    def fields(self, section: str, *but: str) -> list[Part]:
        return [self.field(key) for key in keys_in(section) if key not in but]

    def _refuse(self, error: HiveError) -> None:
        if isValid(self):
            self.complained.emit(str(error))
            self.changed.emit()


def keys_in(section: str) -> list[str]:
    return [key for key in ENTRIES if key.startswith(f"{section}.")]


def caption(label: str, description: str) -> QBoxLayout:
    return column(Label(label, weight=MEDIUM), Label(description, "muted", SMALL_TEXT, wrap=True), gap=2)


def scrolling(*parts: Part) -> QWidget:
    """A page of these parts, with a line between each two."""
    ruled = [each for part in parts for each in (with_role(rule(), "hairline"), part)][1:]
    page = ScrollArea(column(*ruled, STRETCH, gap=M, margins=(XL, L, XL, L)))
    page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return page


def control_for(entry: Entry, store: Store) -> Control:
    if entry.choices:
        return _choice(entry, store)
    return {bool: _switch, int: _number, float: _number}.get(entry.kind, _text)(entry, store)


def _switch(entry: Entry, store: Store) -> Control:
    switch = Switch()
    switch.clicked.connect(lambda: store(switch.isChecked()))
    return switch, switch.setChecked


def _choice(entry: Entry, store: Store) -> Control:
    titles = {choice: choice.replace("_", " ").capitalize() for choice in entry.choices}
    if len(titles) > MAX_SEGMENTS:
        return drop_down(titles, store)
    segments = Segmented(titles)
    segments.chosen.connect(store)
    return segments, segments.show_value


def drop_down(titles: dict[str, str], store: Store) -> Control:
    box = ComboBox()
    box.setFixedWidth(FIELD_PX)
    for value, title in titles.items():
        box.addItem(title, value)
    box.activated.connect(lambda: store(box.currentData()))

    def show(value: str) -> None:
        if box.findData(value) < 0:
            box.addItem(value, value)
        box.setCurrentIndex(box.findData(value))

    return box, show


def _number(entry: Entry, store: Store) -> Control:
    box = SpinBox(entry.meta.ge or 0, entry.meta.le or MAX_NUMBER, decimals=int(entry.kind is float))
    box.setFixedWidth(NUMBER_PX)
    box.setSingleStep(max(1, (entry.meta.le or 0) // 1000))
    box.valueChanged.connect(store)

    def show(value: float) -> None:
        with QSignalBlocker(box):
            box.setValue(value)

    return box, show


def _text(entry: Entry, store: Store) -> Control:
    field = QLineEdit()
    field.setFixedWidth(FIELD_PX)

    def commit() -> None:
        if field.isModified():
            field.setModified(False)
            store(field.text())

    def show(value: str | tuple[str, ...]) -> None:
        if not field.isModified():
            field.setText(value if isinstance(value, str) else ", ".join(value))
            field.setCursorPosition(0)

    field.editingFinished.connect(commit)
    return field, show
