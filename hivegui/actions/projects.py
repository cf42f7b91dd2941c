"""Adding, editing, moving and removing projects."""

from collections.abc import Callable

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.model.host import ProjectHandle
from hivegui.model.moving import shift
from hivegui.model.wording import sentence
from hivegui.parts.questions import ConfirmSheet
from wire.errors import HiveError, Unconfirmed
from wire.topics.projects import RemoveProject


def on_project(run: Callable[[Context, ProjectHandle], None]) -> Callable[[Context], None]:
    def action(context: Context) -> None:
        if project := context.selection.project:
            run(context, project)
        else:
            context.toast.say("There is no project yet.")

    return action


def add(context: Context) -> None:
    from hivegui.panels.project_sheet import ProjectSheet

    context.sheets.open(ProjectSheet(context.selection, context.appearance.theme, hosts=list(context.hosts)))


@on_project
def edit(context: Context, project: ProjectHandle) -> None:
    from hivegui.panels.project_sheet import ProjectSheet

    context.sheets.open(ProjectSheet(context.selection, context.appearance.theme, project))


@on_project
def remove(context: Context, project: ProjectHandle) -> None:
    name = project.record.name

    def attempt(yes: bool) -> None:
        done = f"Removed {name}. Its folder is untouched."
        project.host.connection.call(
            RemoveProject(project.id, yes), lambda _: context.toast.say(done), refused
        )

    def refused(error: HiveError) -> None:
        if isinstance(error, Unconfirmed):
            loss = f"{sentence(str(error))}. This cannot be undone."
            context.sheets.open(
                ConfirmSheet(f"Remove {name}?", loss, "Remove Project", lambda: attempt(True), is_risky=True)
            )
        else:
            context.toast.complain(str(error))

    attempt(False)


@on_project
def collapse(context: Context, project: ProjectHandle) -> None:
    context.sidebar.tree.toggle_group(project)


def _move(way: str, step: int, keys: str) -> Action:
    @on_project
    def run(context: Context, project: ProjectHandle) -> None:
        shift(project, [other for other in context.hosts.outline if other.host is project.host], step)

    return Action(f"project.move-{way.lower()}", f"Move Project {way}", run, keys, repeats=True)


MENUS: Menus = {
    "Project": [
        [
            Action("project.new", "New Project…", add, "Cmd+N"),
            Action("project.edit", "Edit Project…", edit),
            Action("project.remove", "Remove Project", remove),
        ],
        [
            Action("project.collapse", "Collapse or Expand Project", collapse),
            _move("Up", -1, "Cmd+Shift+PgUp"),
            _move("Down", 1, "Cmd+Shift+PgDown"),
        ],
    ],
}
