"""The open asks, one at a time. An answer goes only to the ask that is on show."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from hivegui.actions.context import Context
from hivegui.actions.runs import show_run
from hivegui.model.host import Host, SessionHandle
from hivegui.model.runs import AskHandle, RunHandle
from hivegui.model.wording import first_line
from hivegui.panels.run_look import ask_mark, asker, run_look
from hivegui.parts.choices import STEPS, Choice, ChoiceList
from hivegui.parts.picker import key_hint
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import TitledSheet
from hivegui.runs.ask_card import AskCard
from hivegui.theme.tokens import XL, L, M, S
from hivegui.theme.widgets import STRETCH, Nothing, button, column, empty, row, rule, with_role
from wire.errors import HiveError
from wire.topics.asks import AnswerAsk
from wire.topics.tasks import GetTask, Task

VISIBLE_ASKS = 4
GONE = "this ask was answered elsewhere, or is no longer needed"


def open_asks(context: Context, host: Host, ask_id: int | None = None) -> None:
    context.sheets.open(AsksSheet(context, host, ask_id))


class AsksSheet(TitledSheet):
    def __init__(self, context: Context, host: Host, ask_id: int | None) -> None:
        super().__init__("Asks", 660)
        self.card: AskCard | None = None
        self._context = context
        self._shown: AskHandle | None = None
        # Those whose answers are on their way.
        self._sent: set[AskHandle] = set()
        self.list = ChoiceList("Open asks", context.appearance.theme, VISIBLE_ASKS)
        self.list.clicked.connect(lambda index: self.list.choices[index.row()].choose())
        self.nothing = Nothing("message-circle-check", "No open asks", "A run that needs you asks here.")
        self._lay_out()
        for keys, run in {
            "Alt+Up": functools.partial(self._step, -1),
            "Alt+Down": functools.partial(self._step, 1),
            "Alt+S": self.to_session.click,
            "Alt+R": self.to_run.click,
        }.items():
            QShortcut(QKeySequence(keys), self).activated.connect(run)
        context.hosts.asks_changed.connect(self._refresh)
        context.hosts.outline_changed.connect(self._refresh)
        first = ask_id if ask_id in host.runs.asks else next(iter(host.runs.asks), None)
        self._show(None if first is None else AskHandle(host, first))
        if ask_id is not None and ask_id not in host.runs.asks:
            self.complain(f"ask {ask_id} is no longer open")

    def submit(self) -> None:
        if not self.card:
            self.finished.emit()
        elif self.card.is_plan:
            self._go_to_run()
        else:
            self.card.answer(self.card.field.toPlainText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in STEPS:
            self._step(STEPS[event.key()])
        else:
            super().keyPressEvent(event)

    def setFocus(self, reason: Qt.FocusReason = Qt.FocusReason.OtherFocusReason) -> None:
        QWidget.setFocus(self.card or self, reason)

    def _lay_out(self) -> None:
        self._others = with_role(QWidget(), "clear")
        self._others.setLayout(column(row(self.list, margins=(L, S, L, S)), rule(), gap=0))
        self._slot = column(margins=(XL, L, XL, L))
        self._scroller = Scroller(self._slot)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.to_session = button("Go to Session", self._go_to_session)
        self.to_run = button("Open Run", self._go_to_run)
        self.to_session.setToolTip("Alt+S")
        self.to_run.setToolTip("Alt+R")
        self.confirm = button("Answer", self.submit, "primary")
        self._hint = with_role(QWidget(), "clear")
        self._hint.setLayout(row(key_hint("Alt+↑↓", "Other asks")))
        self._foot = with_role(QWidget(), "clear")
        buttons = row(self._hint, STRETCH, self.to_session, self.to_run, self.confirm, margins=(XL, M, XL, M))
        self._foot.setLayout(column(rule(), buttons, gap=0))
        for part in (self._others, self._scroller, self.nothing, self._foot):
            self.body.addWidget(part)

    @property
    def _waiting_asks(self) -> list[AskHandle]:
        return [ask for ask in self._context.hosts.asks() if ask not in self._sent]

    def _show(self, ask: AskHandle | None) -> None:
        self.complain("")
        # The keyboard must not fall to the terminal behind while the cards change.
        QWidget.setFocus(self)
        empty(self._slot)
        self._shown, self.card = ask, self._card_for(ask) if ask else None
        if self.card:
            self._slot.addWidget(self.card)
            self.card.show()
            self.card.setFocus()
        self._refresh()

    def _card_for(self, ask: AskHandle) -> AskCard:
        host, record, typed = ask.host, ask.record, ask.host.runs.unsent_answers
        run, project = RunHandle(host, record.run), host.projects.get(record.project)
        about = (
            host.name * host.is_remote,
            project.name if project else "",
            run_look(run).name if run.exists else "",
        )
        card = AskCard(record, " / ".join(filter(None, about)), asker(ask))
        card.field.fill(typed.get(ask.id, ""))
        card.field.textChanged.connect(lambda: typed.update({ask.id: card.field.toPlainText()}))
        card.field.left.connect(self.finished)
        card.answered.connect(self._answer)

        def name_task(task: Task) -> None:
            if self.is_open and self.card is card:
                card.asker.setText(f"{card.asker.text()}: {task.title}")

        if record.task and not card.is_plan:
            host.connection.call(GetTask(f"{record.run}/{record.task}"), name_task, lambda _: None)
        return card

    def _refresh(self) -> None:
        waiting, card, shown = self._waiting_asks, self.card, self._shown
        if waiting and not card:
            self._show(waiting[0])
            return
        self.list.show_choices(list(map(self._choice, waiting)))
        for part in (self._others, self._hint):
            part.setVisible(any(ask != shown for ask in waiting))
        for part in (self._scroller, self._foot):
            part.setVisible(card is not None)
        self.nothing.setVisible(not card)
        if not (card and shown):
            return
        self.to_session.setVisible(SessionHandle(shown.host, card.ask.session or "").is_listed)
        self.to_run.setVisible(not card.is_plan)
        self.confirm.setVisible(not card.is_decision)
        self.confirm.setText("Review Plan" if card.is_plan else "Answer")
        self.confirm.setEnabled(card.is_plan or shown.id in shown.host.runs.asks)
        if shown in waiting:
            self.list.highlight(waiting.index(shown))
        elif shown not in self._sent:
            # It stays on show, so that a key meant for it answers no other.
            card.close_down()
            self.complain(GONE)

    def _choice(self, ask: AskHandle) -> Choice:
        show = functools.partial(self._show, ask)
        note = " · ".join(filter(None, (ask.host.name * ask.host.is_remote, asker(ask))))
        return Choice("", first_line(ask.record.text), show, note=note, mark=ask_mark(ask))

    def _step(self, step: int) -> None:
        asks, shown = self._waiting_asks, self._shown
        if asks and asks != [shown]:
            self._show(asks[(asks.index(shown) + step) % len(asks)] if shown and shown in asks else asks[0])

    def _answer(self, text: str) -> None:
        card, ask, waiting = self.card, self._shown, self._waiting_asks
        if not ask or ask not in waiting:
            return
        earlier, connection = waiting[: waiting.index(ask)], ask.host.connection

        def taken(_: None) -> None:
            if self.is_open and self.card is card:
                if left := self._waiting_asks:
                    self._show(next((each for each in left if each not in earlier), left[0]))
                else:
                    self.finished.emit()

        def refused(error: HiveError) -> None:
            self._sent.discard(ask)
            if self.is_open:
                self._refresh()
                self.complain(str(error))
            else:
                connection.failed.emit(str(error))

        self._sent.add(ask)
        connection.call(AnswerAsk(ask.id, text), taken, refused)

    def _go_to_session(self) -> None:
        if self.card and self._shown:
            session = SessionHandle(self._shown.host, self.card.ask.session or "")
            if session.is_listed:
                self._context.sheets.dismiss()
                self._context.selection.go_to(session)

    def _go_to_run(self) -> None:
        if self.card and self._shown:
            show_run(self._context, RunHandle(self._shown.host, self.card.ask.run))
