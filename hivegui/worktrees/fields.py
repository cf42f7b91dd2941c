"""The launcher's choice of a worktree: whether to use one, its branch and its base."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QCompleter, QWidget

from hivegui.model.host import ProjectHandle
from hivegui.model.wording import sentence
from hivegui.parts.sheet import Sheet
from hivegui.theme.controls import CheckBox, ComboBox
from hivegui.theme.tokens import SMALL_TEXT, XS, S
from hivegui.theme.widgets import STRETCH, Label, Part, column, row, set_tone
from wire.errors import HiveError
from wire.topics.worktrees import GetWorktreeChoices, Worktree, WorktreeChoices

# The suggested name follows the prompt once typing pauses.
PAUSE_MS = 250
BRANCH_KEYS, BASE_KEYS = "Alt+B", "Alt+A"


class Names(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.branch, self.base = _name_field("Branch"), _name_field("Base")
        self.note = Label(tone="faint", size_px=SMALL_TEXT, wrap=True)
        fields = row(_captioned(self.branch, BRANCH_KEYS), _captioned(self.base, BASE_KEYS))
        fields.setStretch(0, 3)
        fields.setStretch(1, 2)
        self.setLayout(column(fields, self.note, gap=XS, margins=(XS, S, XS, XS)))


class WorktreeFields(QWidget):
    def __init__(self, sheet: Sheet, about: Callable[[], str]) -> None:
        super().__init__()
        self._sheet, self._about = sheet, about
        self._project: ProjectHandle | None = None
        # None until the daemon has answered.
        self.choices: WorktreeChoices | None = None
        self.tick = CheckBox("In a worktree")
        self.tick.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top = row(self.tick, _key_label("Alt+W"), STRETCH, margins=(XS, XS, 0, 0))
        self._layout = column(top, gap=0)
        self.setLayout(self._layout)
        QShortcut(QKeySequence("Alt+W"), sheet).activated.connect(self.tick.click)
        QShortcut(QKeySequence(BRANCH_KEYS), sheet).activated.connect(lambda: self._enter(self.names.branch))
        QShortcut(QKeySequence(BASE_KEYS), sheet).activated.connect(lambda: self._enter(self.names.base))
        self._has_names = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        self.tick.toggled.connect(self._follow_tick)

    @cached_property
    def names(self) -> Names:
        """Most sessions need no worktree, so these are made at the first tick."""
        names, self._has_names = Names(), True
        names.branch.editTextChanged.connect(self._explain)
        self._layout.addWidget(names)
        return names

    @property
    def worktree(self) -> str | None:
        return self.names.branch.currentText().strip() if self.tick.isChecked() else None

    @property
    def chosen_base(self) -> str | None:
        is_new = self.tick.isChecked() and not self._existing
        return (self.names.base.currentText().strip() or None) if is_new else None

    @property
    def may_need_trust(self) -> bool:
        return self.choices is None or self.choices.needs_trust

    def choose(self, worktree: str = "") -> None:
        self.tick.setChecked(True)
        self.names.branch.setEditText(worktree)

    def follow_project(self, project: ProjectHandle | None) -> None:
        self._project, self.choices = project, None
        for field in (self.names.branch, self.names.base) if self._has_names else ():
            field.clear()
            _suggest(field, "")
        self._ask()

    def suggest_anew(self) -> None:
        if self.tick.isChecked():
            self._pause.start()

    def step(self, forwards: bool) -> bool:
        """Tab goes through the fields and back to the sheet. False if the keyboard is in neither."""
        if not (self._has_names and (self.names.branch.hasFocus() or self.names.base.hasFocus())):
            return False
        other = self.names.base if forwards else self.names.branch
        (other if other.isEnabled() and not other.hasFocus() else self._sheet).setFocus()
        return True

    @property
    def _existing(self) -> Worktree | None:
        trees = self.choices.worktrees if self.choices else []
        return next((tree for tree in trees if self.worktree in (tree.branch or tree.path, tree.path)), None)

    def _enter(self, field: QComboBox) -> None:
        self.tick.setChecked(True)
        field.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _follow_tick(self, is_ticked: bool) -> None:
        self._sheet.setFocus()
        self.names.setVisible(is_ticked)
        self._ask()

    def _ask(self) -> None:
        project = self._project

        def take(choices: WorktreeChoices) -> None:
            if project == self._project and self._sheet.is_open:
                self._show(choices)

        def fail(error: HiveError) -> None:
            take(WorktreeChoices(problem=str(error)))

        if project and self.tick.isChecked():
            project.host.connection.call(GetWorktreeChoices(project.id, self._about()), take, fail)
        if self._has_names:
            self._explain()

    def _show(self, choices: WorktreeChoices) -> None:
        if not self.choices:
            existing = [tree.branch or tree.path for tree in choices.worktrees]
            for field, names in (
                (self.names.branch, existing + choices.free_branches),
                (self.names.base, choices.bases),
            ):
                typed = field.currentText()
                field.addItems(names)
                field.setCurrentIndex(-1)
                field.setEditText(typed)
        self.choices = choices
        _suggest(self.names.branch, choices.branch)
        self._explain()

    def _explain(self) -> None:
        choices, existing = self.choices or WorktreeChoices(), self._existing
        self.names.base.setEnabled(not existing)
        _suggest(self.names.base, existing.base if existing else choices.base)
        if existing:
            meaning = "Joins this worktree, with the work that is in it."
        elif self.worktree in choices.free_branches:
            meaning = "Makes a worktree for this branch."
        else:
            meaning = "Makes a new branch and its worktree. ↓ in Branch goes through those that exist."
        self.names.note.setText(sentence(choices.problem) or meaning)
        set_tone(self.names.note, "bad" if choices.problem else "faint")


def _key_label(keys: str) -> Label:
    return Label(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText), "faint", SMALL_TEXT - 1)


def _captioned(field: QComboBox, keys: str) -> Part:
    caption = row(Label(field.accessibleName(), "muted", SMALL_TEXT), _key_label(keys), STRETCH)
    return column(caption, field, gap=XS)


def _name_field(name: str) -> ComboBox:
    field = ComboBox()
    field.setEditable(True)
    field.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    # Completing in place would turn a new name into an old one that starts alike.
    field.setCompleter(QCompleter(field))
    field.setDuplicatesEnabled(True)
    field.setAccessibleName(name)
    return field


def _suggest(field: QComboBox, name: str) -> None:
    if line := field.lineEdit():
        line.setPlaceholderText(name)
