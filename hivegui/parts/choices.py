"""A list of choices that leaves the keyboard in the field above it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from hivegui.theme.marks import Mark, paint_mark
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, TEXT, XS, M, font
from hivegui.theme.widgets import MEDIUM

CHOICE_HEIGHT = 34
TITLE_COLUMN_PX = 96
STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Choice(NamedTuple):
    icon: str
    title: str
    choose: Callable[[], None]
    detail: str = ""
    note: str = ""
    dimmed: bool = False
    # An icon at the row's end.
    badge: str = ""
    # What tells it from another choice with the same title.
    key: str = ""
    shortcut: tuple[str, ...] = ()
    # The letters of the title that the query matched.
    matched: frozenset[int] = frozenset()
    # A session's mark takes the icon's place, and a project's colour fills the icon.
    mark: Mark | None = None
    color: str = ""
    # For a long list: fills in what only shows, as the row is painted.
    complete: "Callable[[Choice], Choice] | None" = None


class _Rows(QStyledItemDelegate):
    def __init__(self, theme: Theme, view: "ChoiceList") -> None:
        super().__init__(view)
        self._view = view
        self._theme = theme

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, CHOICE_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        choice, palette = self._view.choices[index.row()], self._theme.palette
        choice = choice.complete(choice) if choice.complete else choice
        chosen = QStyle.StateFlag.State_Selected in option.state
        line = RowPainter(painter, option.rect)
        if chosen or QStyle.StateFlag.State_MouseOver in option.state:
            line.highlight(palette.chosen if chosen else palette.hover)
        if choice.mark:
            paint_mark(painter, line.slot(), choice.mark, palette)
        elif choice.color:
            line.icon(choice.icon, QColor(choice.color), M, filled=True)
        else:
            tone = palette.color("faint" if choice.dimmed else "accent" if chosen else "muted")
            line.icon(choice.icon, tone)
        line.skip(XS)
        if choice.badge:
            line.icon(choice.badge, palette.color("faint"), 14, right=True)
        line.keycaps(choice.shortcut)
        line.text(choice.note, font(SMALL_TEXT), palette.color("faint"), right=True)
        line.text(
            choice.title,
            font(TEXT, MEDIUM),
            palette.color("muted" if choice.dimmed else "text"),
            column_px=TITLE_COLUMN_PX,
            marked=choice.matched,
            mark_color=palette.color("accent"),
        )
        line.text(choice.detail, font(SMALL_TEXT), palette.color("faint"))


class ChoiceList(QListView):
    def __init__(self, name: str, theme: Theme, max_rows: int) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self.max_rows, self.row_px = max_rows, CHOICE_HEIGHT
        self._titles = QStringListModel(self)
        self.setProperty("role", "list")
        self.setAccessibleName(name)
        self.setModel(self._titles)
        self.setItemDelegate(_Rows(theme, self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(CHOICE_HEIGHT)

    @property
    def choice(self) -> Choice | None:
        index = self.currentIndex()
        return self.choices[index.row()] if index.isValid() else None

    def show_choices(self, choices: list[Choice]) -> None:
        self.choices = choices
        self._titles.setStringList([choice.title for choice in choices])
        self.setMaximumHeight(self.sizeHint().height())
        self.updateGeometry()

    def highlight(self, number: int) -> None:
        self.setCurrentIndex(self._titles.index(number))

    def step(self, step: int) -> None:
        if self.choices:
            self.highlight(max(self.currentIndex().row() + step, -1) % len(self.choices))

    def sizeHint(self) -> QSize:
        return QSize(0, self.row_px * max(1, min(len(self.choices), self.max_rows)))
