"""Reviewing the changes of a session or a worktree."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.host import Host, SessionHandle
from hivegui.parts.sheet import Sheet
from hivegui.theme.widgets import button


def new_review(context: Context, host: Host, folder: str, session: SessionHandle | None) -> Sheet:
    """The comments go to `session`. With none they can only be copied."""
    # Not at the top, so that a window starts without it.
    from hivegui.review.sheet import ReviewSheet
    from hivegui.worktrees.merge import MergeSheet

    sheet = ReviewSheet(host, folder, session, context.appearance, context.windows.drafts, context.toast.say)
    if tree := host.worktrees.get(folder):
        merge = button("Merge…", lambda: sheet.led_to.emit(MergeSheet(host, tree, context.toast.say)))
        merge.setToolTip("Alt+M")
        merge.setShortcut("Alt+M")
        sheet.header_buttons.addWidget(merge)
    return sheet


@on_selected
def review(context: Context, session: SessionHandle) -> None:
    folder = session.record.worktree or session.record.cwd
    context.sheets.open(new_review(context, session.host, folder, session))


MENUS: Menus = {
    "Session": [[Action("session.review", "Review Changes…", review, "Cmd+R", needs_session=True)]]
}
