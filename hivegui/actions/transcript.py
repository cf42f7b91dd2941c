"""Answering, stopping and taking over an ACP session."""

import functools
from typing import TYPE_CHECKING

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.host import SessionHandle
from hivegui.parts.questions import ConfirmSheet
from wire.errors import HiveError, Unconfirmed
from wire.topics.permissions import AllowPermissions, DenyPermissions
from wire.topics.transcript import CancelTurn, HandBack, TakeOver

if TYPE_CHECKING:
    from hivegui.transcript.answers import Answers


@on_selected
def allow(context: Context, session: SessionHandle) -> None:
    if answers := _request(context):
        session.host.connection.tell(AllowPermissions([answers.request]))


@on_selected
def deny(context: Context, session: SessionHandle) -> None:
    if answers := _request(context):
        session.host.connection.tell(DenyPermissions([answers.request]))


@on_selected
def choose(context: Context, session: SessionHandle) -> None:
    from hivegui.transcript.answer_sheet import AnswerSheet

    if answers := _request(context):
        context.sheets.open(AnswerSheet(answers, session.host, context.appearance.theme))


@on_selected
def cancel(context: Context, session: SessionHandle) -> None:
    session.host.connection.tell(CancelTurn(session.id))


@on_selected
def take_over(context: Context, session: SessionHandle) -> None:
    _move(context, session, TakeOver, "Take Over")


@on_selected
def hand_back(context: Context, session: SessionHandle) -> None:
    _move(context, session, HandBack, "Hand Back")


def _request(context: Context) -> "Answers | None":
    if not ((pane := context.stage.pane) and pane.transcript):
        context.toast.say("Only a request in a transcript is answered this way.")
        return None
    return None if context.sheets.sheet else pane.transcript.request_to_answer()


def _move(context: Context, session: SessionHandle, verb: type[TakeOver | HandBack], title: str) -> None:
    connection, question = session.host.connection, f"{title.capitalize()} {session.record.name}?"

    def refused(error: HiveError) -> None:
        if isinstance(error, Unconfirmed):
            detail = "It is in the middle of a turn, and this ends that turn. The conversation is kept."
            proceed = functools.partial(connection.tell, verb(session.id, yes=True))
            context.sheets.open(ConfirmSheet(question, detail, title, proceed))
        else:
            context.toast.complain(str(error))

    connection.call(verb(session.id), lambda _: None, refused)


MENUS: Menus = {
    "Session": [
        [
            Action("transcript.allow", "Allow Request Once", allow, "Cmd+Shift+A", needs_session=True),
            Action("transcript.deny", "Deny Request", deny, "Cmd+Shift+X", needs_session=True),
            Action("transcript.choose", "Answer Request…", choose, needs_session=True),
            Action("transcript.cancel", "Stop Turn", cancel, needs_session=True),
            Action("transcript.take-over", "Take Over in Terminal", take_over, needs_session=True),
            Action("transcript.hand-back", "Hand Back to Transcript", hand_back, needs_session=True),
        ]
    ]
}
