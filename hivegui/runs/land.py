"""Landing a run: all that it would bring, and the choice of a merge or one commit."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut

from hivegui.model.runs import RunHandle
from hivegui.parts.picker import key_hint
from hivegui.parts.prompt_field import ENTER
from hivegui.parts.sheet import Sheet
from hivegui.runs.diff import FetchedDiff
from hivegui.runs.mirror import RunMirror
from hivegui.theme.controls import CheckBox
from hivegui.theme.tokens import AS_LARGE_AS_POSSIBLE, LARGE_TEXT, SMALL_TEXT, XS, L, M, S
from hivegui.theme.widgets import (
    BOLD,
    MEDIUM,
    STRETCH,
    ElidedLabel,
    IconButton,
    Label,
    button,
    column,
    row,
    rule,
)
from hivegui.workspace.appearance import Appearance
from wire.topics.runs import GetRunDiff, Landing, LandRun
from wire.wording import counted


class LandSheet(Sheet):
    fills_window = True

    def __init__(self, handle: RunHandle, appearance: Appearance, say: Callable[[str], None]) -> None:
        run = handle.record
        super().__init__(f"Land run {run.id}", AS_LARGE_AS_POSSIBLE.width())
        self._mirror, self._say = RunMirror(handle.host, run.id, self), say
        self.diff = FetchedDiff(self._mirror, GetRunDiff(run.id), appearance)
        self.squash = CheckBox("Squash into one commit")
        QShortcut(QKeySequence("Alt+S"), self).activated.connect(self.squash.toggle)
        self.squash.setToolTip("Alt+S")
        self._files = Label(tone="muted", size_px=SMALL_TEXT)
        self._added, self._removed = (
            Label("", "good", SMALL_TEXT, MEDIUM),
            Label("", "bad", SMALL_TEXT, MEDIUM),
        )
        top = row(
            Label(self.accessibleName(), size_px=LARGE_TEXT, weight=BOLD),
            ElidedLabel(f"{run.branch} into {run.base}", "muted"),
            STRETCH,
            row(self._files, self._added, self._removed),
            IconButton("x", "Close", self.finished.emit, "Esc"),
            gap=M,
            margins=(L, S, S, S),
        )
        hints = key_hint("F", "Next file"), key_hint("Ctrl+Enter", "Land")
        buttons = button("Cancel", self.finished.emit), button("Land", self.submit, "primary")
        foot = row(*hints, STRETCH, self.squash, S, *buttons, margins=(M, S, S, S))
        self.error.setContentsMargins(L, M, L, XS)
        self.setLayout(
            column(top, rule(), column(self.diff, margins=(1, 0, 1, 0)), rule(), self.error, foot, gap=0)
        )
        self.setFocusProxy(self.diff)
        self.diff.shown.connect(self._count)

    def submit(self) -> None:
        self.complain("")
        self.request(
            self._mirror.host.connection, LandRun(self._mirror.id, self.squash.isChecked()), self._landed
        )

    def copy(self) -> None:
        self.diff.copy()

    def event(self, event: QEvent) -> bool:
        # The window may have a shortcut on the same keys.
        if (
            isinstance(event, QKeyEvent)
            and event.type() is QEvent.Type.ShortcutOverride
            and event.key() in ENTER
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)

    def _count(self) -> None:
        files = self.diff.view.files
        self._files.setText(counted(len(files), "file"))
        self._added.setText(f"+{sum(file.added for file in files):,}")
        self._removed.setText(f"−{sum(file.removed for file in files):,}")

    def _landed(self, landing: Landing) -> None:
        self._say(f"Run {self._mirror.id} landed on {landing.branch}, as {landing.commit[:8]}.")
