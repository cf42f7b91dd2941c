"""The sheet for writing to a session, above what it has been sent."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from hivegui.model.host import SessionHandle
from hivegui.model.wording import clock_time, sentence
from hivegui.parts.picker import key_hint
from hivegui.parts.prompt_field import PromptField
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import TitledSheet
from hivegui.theme.tokens import SMALL_TEXT, XL, XS, L, M, Tone
from hivegui.theme.widgets import (
    MEDIUM,
    STRETCH,
    ElidedLabel,
    Label,
    button,
    column,
    plain_tooltip,
    row,
    rule,
    set_tone,
    small_button,
)
from wire.errors import HiveError
from wire.topics.agents import SHELL
from wire.topics.messages import USER, Delivery, ListMessages, Message, SendMessage
from wire.topics.sessions import WAITING, Session, State
from wire.wording import clipped, counted

# The latest ones. `hived messages` has them all.
MAX_SHOWN = 50
MAX_TOOLTIP_CHARS = 1500
MAX_TITLE_CHARS = 40
TONES: dict[Delivery, Tone] = {
    Delivery.QUEUED: "accent",
    Delivery.DELIVERED: "good",
    Delivery.UNCERTAIN: "busy",
    Delivery.CANCELLED: "faint",
    Delivery.FAILED: "bad",
}


def outlook(session: Session) -> tuple[str, Tone]:
    """What would become of a message sent now."""
    if session.state is State.EXITED:
        return "It has exited. Restart it to send it a message.", "bad"
    if session.state in WAITING:
        return "It is waiting for an answer, so the message will queue.", "busy"
    if session.state in (State.WORKING, State.STARTING):
        return "It is busy, so the message will queue until it is at rest.", "busy"
    if session.queued:
        return f"The message will queue behind {counted(session.queued, 'other')}.", "busy"
    if session.agent == SHELL:
        return "This is a shell. It will run the message as a command.", "muted"
    return "It is at rest, and will take the message now.", "muted"


class MessageCard(QFrame):
    def __init__(self, message: Message, sheet: "MessageSheet") -> None:
        super().__init__()
        self.setProperty("role", "request")
        self.at = message.at
        shown = message.text[:MAX_TOOLTIP_CHARS]
        self.setAccessibleName(f"{message.sender}: {shown}")
        self.setToolTip(plain_tooltip(shown))
        self.status = Label(size_px=SMALL_TEXT, weight=MEDIUM)
        self.cancel = small_button("Cancel", lambda: sheet.cancel(message.id))
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._note = ElidedLabel(tone="muted", size_px=SMALL_TEXT)
        sender = "you" if message.source == USER else message.sender
        origin = ElidedLabel(f"From {sender}, {clock_time(message.at)}", "faint", SMALL_TEXT)
        words = column(
            ElidedLabel(" ".join(shown.split())), row(self.status, self._note, STRETCH, origin), gap=XS
        )
        self.setLayout(row(words, self.cancel, gap=M, margins=(M, M - 2, M, M - 2)))
        self.describe(message)

    def describe(self, message: Message) -> None:
        self.status.setText(sentence(message.status))
        set_tone(self.status, TONES[message.status])
        self._note.setText(sentence(message.note))
        self.cancel.setVisible(message.status is Delivery.QUEUED)


class MessageSheet(TitledSheet):
    def __init__(self, session: SessionHandle) -> None:
        self.field = PromptField()
        self.field.setAccessibleName("Message")
        self.field.setPlaceholderText("Write a message")
        self.outlook = ElidedLabel(size_px=SMALL_TEXT)
        self.send = button("Send", self.submit, "primary")
        self._list = column(STRETCH, margins=(XL, L, XL, L))
        self._scroller, self._rule = Scroller(self._list), rule()
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        footer = row(self.outlook, STRETCH, key_hint("Shift+Enter", "New line"), self.send)
        name = session.record.name
        super().__init__(
            f"Message {clipped(name, MAX_TITLE_CHARS)}",
            640,
            column(self.field, footer, gap=M, margins=(XL, L, XL, L)),
            self._rule,
            self._scroller,
        )
        self.cards: dict[str, MessageCard] = {}
        self._session = session
        self._connection = session.host.connection
        self._rule.hide()
        self._scroller.hide()
        self.setFocusProxy(self.field)
        self.field.left.connect(self.finished)
        session.host.session_changed.connect(self._follow_session)
        session.host.outline_changed.connect(self._follow_session)
        session.host.message_changed.connect(self._show)
        session.host.synced.connect(self._load)
        self._follow_session()
        self._load()

    def submit(self) -> None:
        if (text := self.field.toPlainText()).strip():
            self.request(self._connection, SendMessage(self._session.id, text))

    def cancel(self, message_id: str) -> None:
        self.field.setFocus()
        self.complain("")
        self._connection.call(ListMessages(cancel=message_id), self._show_all, self._refused)

    def _load(self) -> None:
        self._connection.call(ListMessages(self._session.id), self._show_all, self._refused)

    def _refused(self, error: HiveError) -> None:
        if self.is_open:
            self.complain(str(error))

    def _show_all(self, messages: list[Message]) -> None:
        for message in [each for each in messages if each.to == self._session.id][-MAX_SHOWN:]:
            self._show(message)

    def _show(self, message: Message) -> None:
        if not self.is_open or message.to != self._session.id:
            return
        if card := self.cards.get(message.id):
            card.describe(message)
        else:
            newer = sum(card.at > message.at for card in self.cards.values())
            self.cards[message.id] = MessageCard(message, self)
            self._list.insertWidget(newer, self.cards[message.id])
            self._rule.show()
            self._scroller.show()

    def _follow_session(self) -> None:
        is_listed = self._session.is_listed
        text, tone = outlook(self._session.record) if is_listed else ("It has been closed.", "bad")
        self.outlook.setText(text)
        set_tone(self.outlook, tone)
        self.send.setText("Queue" if tone == "busy" else "Send")
        self.send.setEnabled(tone != "bad")
