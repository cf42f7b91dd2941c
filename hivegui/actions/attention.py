"""Going to the sessions that need the user, and answering them."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.runs import show
from hivegui.actions.sessions import on_selected
from hivegui.model.host import SessionHandle
from hivegui.model.runs import AskHandle
from hivegui.panels.stoppages import carry_on, stopped_by
from wire.topics.sessions import Cause


def go_to_next(context: Context) -> None:
    from hivegui.runs.asks import AsksSheet

    need = context.round.go_to_next()
    if not need:
        context.toast.say("No other session needs you.")
    elif isinstance(need, AskHandle):
        show(context, need)
    elif isinstance(context.sheets.sheet, AsksSheet):
        context.sheets.dismiss()


def go_back(context: Context) -> None:
    if not context.round.go_back():
        context.toast.say("There is no jump to go back from.")


@on_selected
def notify_once(context: Context, session: SessionHandle) -> None:
    name, was_set = session.record.name, session.record.notify_on_stop
    session.toggle_bell()
    context.toast.say(
        f"No notification for {name}." if was_set else f"You will be notified once when {name} stops working."
    )


def toggle_activity(context: Context) -> None:
    if context.tiling.layout.grid:
        context.tiling.toggle_activity()
    else:
        context.inspector.toggle()


def show_permissions(context: Context) -> None:
    from hivegui.panels.permissions import PermissionsSheet

    context.sheets.open(PermissionsSheet(context.hosts, context.selection))


def continue_stopped(context: Context, now: bool = False, cancel: bool = False) -> None:
    if stopped := stopped_by(context.hosts, *(Cause if now else [Cause.RATE_LIMIT])):
        carry_on(stopped, now, cancel)
    else:
        context.toast.say("No session is stopped by a rate limit.")


def _for_stopped(name: str, title: str, **how: bool) -> Action:
    return Action(f"stopped.{name}", title, lambda c: continue_stopped(c, **how), family="Stopped Sessions")


MENUS: Menus = {
    "Session": [
        [
            Action(
                "session.notify",
                "Notify When It Stops",
                notify_once,
                "Cmd+Alt+B",
                "Ctrl+Alt+B",
                needs_session=True,
            )
        ],
        [
            _for_stopped("later", "Continue When the Limit Resets"),
            _for_stopped("now", "Continue Now", now=True),
            _for_stopped("cancel", "Do Not Continue", cancel=True),
        ],
    ],
    "View": [
        [
            Action("view.activity", "Toggle Activity", toggle_activity, "Cmd+J"),
            Action(
                "grid.activity", "Grid of Activity", lambda c: c.tiling.toggle_activity_grid(), "Cmd+Shift+J"
            ),
        ]
    ],
    "Go": [
        [
            Action("go.needy", "Next That Needs You", go_to_next, "Cmd+B"),
            Action("go.back", "Back to Where You Were", go_back, "Cmd+Shift+B"),
            Action("go.permissions", "Permission Requests…", show_permissions, "Cmd+Y"),
        ],
    ],
}
