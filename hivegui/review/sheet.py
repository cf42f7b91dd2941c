"""The review of one folder's changes, kept up to date, with the comments that go to its agent."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QHideEvent, QKeyEvent, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hivegui.model.drafts import Drafts
from hivegui.model.host import Host, SessionHandle
from hivegui.model.wording import sentence
from hivegui.parts.picker import key_hint
from hivegui.parts.prompt_field import ENTER
from hivegui.parts.sheet import Sheet
from hivegui.review.browser import DiffBrowser
from hivegui.review.comments import SavedComments, as_message
from hivegui.review.patch import visible
from hivegui.review.rows import Mark
from hivegui.review.sending import Sending, obstacle
from hivegui.theme.controls import Segmented
from hivegui.theme.tokens import AS_LARGE_AS_POSSIBLE, LARGE_TEXT, SMALL_TEXT, XS, L, M, S
from hivegui.theme.widgets import (
    BOLD,
    MEDIUM,
    STRETCH,
    ElidedLabel,
    IconButton,
    Label,
    Part,
    button,
    column,
    row,
    rule,
)
from hivegui.workspace.appearance import Appearance
from wire.errors import HiveError
from wire.topics.messages import Message
from wire.topics.worktrees import Changes, GetChanges
from wire.wording import counted

HINTS = (("N", "Next change"), ("F", "Next file"), ("Shift+↓", "Select"), ("C", "Comment"), ("S", "Layout"))
MIN_WIDTH_FOR_HINTS_PX = 1080


@dataclass
class _Kept:
    """What outlasts the sheet."""

    comments: SavedComments
    is_split: bool = False
    folded: set[str] = field(default_factory=set)
    place: Mark | None = None


# By host and path.
_kept: dict[str, _Kept] = {}


class ReviewSheet(Sheet):
    fills_window = True

    def __init__(
        self,
        host: Host,
        folder: str,
        session: SessionHandle | None,
        appearance: Appearance,
        drafts: Drafts,
        say: Callable[[str], None],
    ) -> None:
        super().__init__("Review", AS_LARGE_AS_POSSIBLE.width())
        self._host, self._folder, self._session, self._say = host, folder, session, say
        self._drafts = drafts
        self.changes: Changes | None = None
        self._kept: _Kept | None = None
        self._is_asking = self._is_stale = self._is_sending = self._has_failed = False
        self.browser = DiffBrowser(appearance)
        self.view = self.browser.view
        # For buttons that act on the changes as a whole.
        self.header_buttons = row()
        self.setLayout(column(*self._parts(), gap=0))
        self.browser.shown.connect(self._follow_patch)
        self.view.laid_out.connect(self._follow_comments)
        self.view.editor.typed.connect(self._follow_comments)
        host.changes_moved.connect(self._follow_move)
        host.synced.connect(self._ask_anew)
        host.connection.recovered.connect(self._ask_anew)
        host.session_changed.connect(self._follow_comments)
        host.outline_changed.connect(self._follow_comments)
        self._follow_comments()

    def submit(self) -> None:
        self.view.finish_comment()
        if self._is_sending or not self.view.comments.written:
            return
        self.complain(obstacle(self._session))
        if self._session and not obstacle(self._session):
            self._is_sending = True
            Sending(self._session, self.view.comments, self._sent, self._refused)

    def copy(self) -> None:
        self.view.copy()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        view = self.view
        if self._kept:
            self._kept.is_split = view.is_split
            self._kept.place = view.rows.mark(view.row_in_view, view.is_left) if view.rows.all else None
        self._host.connection.call(GetChanges(None), lambda _: None, lambda _: None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hints.setVisible(self.width() >= MIN_WIDTH_FOR_HINTS_PX)

    def _parts(self) -> list[Part]:
        self.subject = ElidedLabel(visible(self._host.short_path(self._folder)), "muted")
        self.totals = Label(tone="muted", size_px=SMALL_TEXT)
        self._added, self._removed = (
            Label("", "good", SMALL_TEXT, MEDIUM),
            Label("", "bad", SMALL_TEXT, MEDIUM),
        )
        self._layouts = Segmented({"unified": "Unified", "split": "Side by Side"})
        self._layouts.setAccessibleName("Layout")
        self._layouts.chosen.connect(lambda name: self.view.set_split(name == "split"))
        top = row(
            Label("Review", size_px=LARGE_TEXT, weight=BOLD),
            self.subject,
            STRETCH,
            row(self.totals, self._added, self._removed),
            self._layouts,
            self.header_buttons,
            IconButton("x", "Close", self.finished.emit, "Esc"),
            gap=M,
            margins=(L, S, S, S),
        )
        self._hints = QWidget()
        self._hints.setLayout(row(*(key_hint(*hint) for hint in HINTS)))
        self.outlook = ElidedLabel(tone="muted", size_px=SMALL_TEXT)
        self.copy_all = button("Copy Comments", self._copy_comments)
        self.send = button("", self.submit, "primary")
        foot = row(self._hints, STRETCH, self.outlook, XS, self.copy_all, self.send, margins=(M, S, S, S))
        self.error.setContentsMargins(L, S, L, 0)
        return [top, rule(), column(self.browser, margins=(1, 0, 1, 0)), rule(), self.error, foot]

    def _follow_move(self, path: str) -> None:
        if not self.changes or path == self.changes.path:
            self._ask()

    def _ask_anew(self) -> None:
        self._is_asking = False
        self._ask()

    def _ask(self) -> None:
        """One at a time, however fast the files change."""
        self._is_stale = self._is_asking
        if self.is_open and not self._is_asking and not self.window().isMinimized():
            self._is_asking = True
            self._host.connection.call(GetChanges(self._folder), self._take, self._fail)

    def _take(self, changes: Changes) -> None:
        if not self.is_open:
            return
        if self._has_failed:
            self._has_failed = False
            self.complain("")
        if changes != self.changes:
            self.changes = changes
            self.browser.show_patch(changes.patch, changes.left_out)
        self._is_asking = False
        if self._is_stale:
            self._ask()

    def _fail(self, error: HiveError) -> None:
        self._is_asking = False
        if self.is_open and self.view.rows.all:
            self._has_failed = True
            self.complain(f"this may be out of date: {error}")
        elif self.is_open:
            self.changes = None
            self.browser.nothing.say("The changes cannot be shown", sentence(str(error)))

    def _follow_patch(self) -> None:
        changes, view = self.changes, self.view
        if not changes:
            return
        if not self._kept:
            self._resume(f"{self._host.name}:{changes.path}")
        name = visible(changes.branch or self._host.short_path(changes.path))
        is_checkout = changes.base == "HEAD"
        base = "the last commit" if is_checkout else visible(changes.base)
        self.subject.setText(f"{name} against {base}")
        self.browser.nothing.say(
            "No changes", f"Nothing differs from {base}. Edits show here as they are made."
        )
        self.totals.setText(counted(len(view.files), "file") if view.files else "")
        self._added.setText(f"+{sum(file.added for file in view.files):,}" if view.files else "")
        self._removed.setText(f"−{sum(file.removed for file in view.files):,}" if view.files else "")
        if self.window().focusWidget() is self and view.rows.all:
            view.setFocus()

    def _resume(self, topic: str) -> None:
        kept, view = _kept.get(topic) or _Kept(SavedComments(self._drafts, topic)), self.view
        self._kept = _kept[topic] = kept
        view.keep_comments_in(kept.comments)
        view.editor.typed.connect(kept.comments.save)
        view.folded = kept.folded
        # Laying out a large diff again takes several frames.
        if kept.is_split != view.is_split or kept.folded or kept.comments.all:
            view.set_split(kept.is_split)
        if kept.place and view.rows.all:
            view.go_to(view.rows.find(kept.place), margin_px=self.browser.height() // 3)

    def _follow_comments(self) -> None:
        count, problem = len(self.view.comments.written), obstacle(self._session)
        keys = QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
        name = self._session.record.name if self._session and not problem else ""
        self.outlook.setText(
            (problem or f"{keys.replace('Return', 'Enter')} sends to {name}") if count else ""
        )
        self.send.setText(f"Send {counted(count, 'Comment')}" if count else "Send Comments")
        self.send.setEnabled(bool(count) and not problem)
        self.copy_all.setVisible(bool(count))
        self._layouts.show_value("split" if self.view.is_split else "unified")

    def _copy_comments(self) -> None:
        QGuiApplication.clipboard().setText(as_message(self.view.comments.written))
        self.outlook.setText("Copied")

    def _sent(self, message: Message) -> None:
        self._say(f"The comments are on their way to {message.recipient}.")
        if self.is_open:
            self.finished.emit()

    def _refused(self, error: HiveError) -> None:
        self._is_sending = False
        if self.is_open:
            self.complain(str(error))
        else:
            self._host.connection.failed.emit(str(error))
