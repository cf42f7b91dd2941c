"""Writing to a session."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.host import SessionHandle


@on_selected
def write_message(context: Context, session: SessionHandle) -> None:
    from hivegui.panels.messages import MessageSheet

    context.sheets.open(MessageSheet(session))


MENUS: Menus = {
    "Session": [[Action("session.message", "Message…", write_message, "Cmd+Shift+M", needs_session=True)]]
}
