"""The comments beside a plan. Each key goes straight into its draft, so no way of leaving loses it."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from hivegui.parts.prompt_field import ENTER, PromptField
from hivegui.parts.scroller import Scroller
from hivegui.theme.tokens import SMALL_TEXT, M, S
from hivegui.theme.widgets import (
    MEDIUM,
    STRETCH,
    ElidedLabel,
    IconButton,
    Label,
    column,
    empty,
    plain_tooltip,
    row,
    set_look,
    with_role,
)

LINES = range(2, 9)
SHOWN_CHARACTERS, MAX_GIVEN_CHARACTERS = 600, 10_000


@dataclass(eq=False)
class Draft:
    # Empty for the plan as a whole.
    quote: str
    text: str = ""
    # Where the quote was selected, since the same words may stand in several places.
    at: int = 0


def _subject(draft: Draft) -> str:
    return f"“{' '.join(draft.quote[:SHOWN_CHARACTERS].split())}”" if draft.quote else "The whole plan"


def _title(draft: Draft) -> ElidedLabel:
    title = ElidedLabel(_subject(draft), "muted", SMALL_TEXT, MEDIUM)
    title.setToolTip(plain_tooltip(draft.quote[:SHOWN_CHARACTERS]) if draft.quote else "")
    return title


class CommentCard(QFrame):
    typed = Signal()
    entered = Signal(object)
    finished = Signal(object)

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.setProperty("role", "request")
        quote, title = draft.quote, _title(draft)
        self.field = PromptField(f"Comment on {_subject(draft)}", LINES)
        self.field.setPlaceholderText("Say what should change")
        self.field.setPlainText(draft.text)
        self.field.moveCursor(QTextCursor.MoveOperation.End)
        top = row(title, STRETCH, *[IconButton("x", "Remove", self._remove)] * bool(quote))
        self.setLayout(
            column(top, self.field, gap=S // 2 if quote else S, margins=(M, S // 2 if quote else M, M, M))
        )
        self.field.textChanged.connect(self._keep)
        self.field.left.connect(lambda: self.finished.emit(self))
        self.field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            set_look(self, "chosen", event.type() is QEvent.Type.FocusIn)
        if event.type() is QEvent.Type.FocusIn:
            self.entered.emit(self)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.finished.emit(self)
        else:
            event.ignore()

    def _keep(self) -> None:
        self.draft.text = self.field.toPlainText()
        self.typed.emit()

    def _remove(self) -> None:
        self.field.clear()
        self.finished.emit(self)


class GivenCard(QFrame):
    """A comment that was made elsewhere, and can only be read."""

    entered = Signal(object)

    def __init__(self, author: str, comment: Draft) -> None:
        super().__init__()
        self.comment = comment
        self.setProperty("role", "request")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"{author} on {_subject(comment)}: {comment.text}")
        top = row(Label(author, "accent", SMALL_TEXT, MEDIUM), _title(comment), STRETCH)
        words = Label(comment.text[:MAX_GIVEN_CHARACTERS], wrap=True)
        # One long word must not widen the list.
        words.setMinimumWidth(1)
        self.setLayout(column(top, words, gap=S, margins=(M, M, M, M)))

    def focusInEvent(self, event: QFocusEvent) -> None:
        set_look(self, "chosen", True)
        self.entered.emit(self.comment)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        set_look(self, "chosen", False)


class CommentList(QWidget):
    changed = Signal()
    # With the draft that has the keyboard now.
    entered = Signal(object)
    finished = Signal()

    def __init__(self, drafts: list[Draft]) -> None:
        super().__init__()
        self.drafts = drafts
        self.cards: list[CommentCard] = []
        drafts[:] = [draft for draft in drafts if draft.text.strip()]
        if all(draft.quote for draft in drafts):
            drafts.insert(0, Draft(""))
        self._advice = Label("Select a passage and press C to comment on it.", "faint", SMALL_TEXT, wrap=True)
        self._list = column(self._advice, STRETCH)
        content = with_role(QWidget(), "clear")
        self._given = column()
        content.setLayout(column(self._given, self._list, margins=(M, M, M, M)))
        self._scroller = Scroller(content)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._scroller))
        for draft in drafts:
            self._add(draft)

    def show_given(self, comments: list[tuple[str, Draft]]) -> None:
        empty(self._given)
        for author, comment in comments:
            self._given.addWidget(card := GivenCard(author, comment))
            card.entered.connect(self.entered)

    def edit(self, draft: Draft) -> None:
        """It goes on with the comment on that very passage, if there is one."""
        card = next((c for c in self.cards if (c.draft.quote, c.draft.at) == (draft.quote, draft.at)), None)
        if not card:
            self.drafts.append(draft)
            card = self._add(draft)
        card.field.setFocus()
        self.changed.emit()
        # After the layout has placed it.
        QTimer.singleShot(0, card, lambda: self._scroller.ensureWidgetVisible(card))

    def _add(self, draft: Draft) -> CommentCard:
        card = CommentCard(draft)
        card.typed.connect(self.changed)
        card.entered.connect(lambda card: self.entered.emit(card.draft))
        card.finished.connect(self._finish)
        self._list.insertWidget(len(self.cards), card)
        self.cards.append(card)
        card.show()
        return card

    def _finish(self, card: CommentCard) -> None:
        self.finished.emit()
        if card.draft.quote and not card.draft.text.strip():
            self.drafts.remove(card.draft)
            self.cards.remove(card)
            card.hide()
            card.deleteLater()
            self.changed.emit()
