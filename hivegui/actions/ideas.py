"""Capturing an idea, and the inbox with the sheets that it leads to."""

from typing import TYPE_CHECKING

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.projects import on_project
from hivegui.model.host import ProjectHandle, SessionHandle
from hivegui.parts.questions import ConfirmSheet
from hivegui.parts.sheet import Sheet
from wire.topics.ideas import Idea, RemoveIdea

if TYPE_CHECKING:
    from hivegui.ideas.inbox import Spot


@on_project
def capture(context: Context, project: ProjectHandle) -> None:
    from hivegui.ideas.form import CaptureSheet

    context.sheets.open(CaptureSheet(context.hosts, project, context.toast.say))


@on_project
def show_inbox(context: Context, project: ProjectHandle) -> None:
    _open_inbox(context, project)


def _open_inbox(context: Context, project: ProjectHandle, spot: "Spot | None" = None) -> None:
    from hivegui.ideas.form import CaptureSheet, EditSheet
    from hivegui.ideas.inbox import Inbox, Spot, title_of
    from hivegui.ideas.launcher import IdeaLauncher

    if project not in context.hosts.outline:
        return
    hosts, theme = context.hosts, context.appearance.theme
    inbox = Inbox(project, theme, spot or Spot())

    def visit(sheet: Sheet, back_to: Spot) -> None:
        context.sheets.open(sheet)
        sheet.finished.connect(lambda: _open_inbox(context, project, back_to))

    def remove(idea: Idea) -> None:
        def proceed() -> None:
            project.host.connection.tell(RemoveIdea(idea.id))

        question = ConfirmSheet(
            "Delete this idea for good?", title_of(idea), "Delete", proceed, is_risky=True
        )
        visit(question, inbox.spot)

    def start(idea: Idea) -> None:
        size = context.stage.size_for_new_session
        launcher = IdeaLauncher(hosts, context.selection, theme, context.appearance.preferences, size)
        launcher.later(lambda: launcher.open_on(project, idea))
        context.sheets.open(launcher)

    def go_to(session: SessionHandle) -> None:
        context.sheets.dismiss()
        context.selection.go_to(session)

    inbox.capture_wanted.connect(lambda: visit(CaptureSheet(hosts, project, context.toast.say), Spot()))
    inbox.edit_wanted.connect(lambda idea: visit(EditSheet(hosts, project, idea), inbox.spot))
    inbox.removal_wanted.connect(remove)
    inbox.start_wanted.connect(start)
    inbox.session_wanted.connect(go_to)
    context.sheets.open(inbox)


MENUS: Menus = {
    "Project": [
        [
            Action("idea.capture", "Capture an Idea…", capture, "Cmd+I"),
            Action("idea.inbox", "Idea Inbox…", show_inbox, "Cmd+Shift+I"),
        ]
    ]
}
