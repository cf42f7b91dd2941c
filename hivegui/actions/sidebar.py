"""The sidebar, the order of its sessions, and the archive behind it."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.host import SessionHandle
from hivegui.model.moving import shift


def show_archive(context: Context) -> None:
    from hivegui.panels.archive import ArchiveSheet

    theme = context.appearance.theme
    context.sheets.open(ArchiveSheet(context.hosts, context.selection, theme, context.sheets))


def take_keyboard(context: Context, to_filter: bool = False) -> None:
    if context.sheets.sheet:
        context.sheets.dismiss()
    context.sidebar.take_keyboard(context.stage.take_keyboard, to_filter)


def collapse_all(context: Context, collapsed: bool) -> None:
    context.sidebar.tree.collapse_groups(list(context.hosts.outline), collapsed)


@on_selected
def move_to(context: Context, session: SessionHandle) -> None:
    from hivegui.panels.move_sheet import MoveSheet

    context.sheets.open(MoveSheet(session, context.hosts, context.appearance.theme))


def _move(way: str, step: int, linux: str) -> Action:
    @on_selected
    def run(context: Context, session: SessionHandle) -> None:
        in_project = context.hosts.outline[session.project]
        shift(session, [other for other in in_project if other.record.run == session.record.run], step)

    name, title = f"session.move-{way.lower()}", f"Move Session {way}"
    return Action(name, title, run, f"Cmd+Shift+{way}", linux, needs_session=True, repeats=True)


MENUS: Menus = {
    "Session": [
        [
            _move("Up", -1, "Ctrl+Shift+PgUp"),
            _move("Down", 1, "Ctrl+Shift+PgDown"),
            Action("session.move-to", "Move to Project…", move_to, needs_session=True),
        ],
        [Action("session.archived", "Archived Sessions…", show_archive)],
    ],
    "Project": [
        [
            Action("sidebar.collapse-all", "Collapse All Projects", lambda c: collapse_all(c, True)),
            Action("sidebar.expand-all", "Expand All Projects", lambda c: collapse_all(c, False)),
        ]
    ],
    "View": [
        [
            Action("view.sidebar", "Toggle Sidebar", lambda c: c.sidebar.toggle(), "Cmd+S"),
            Action("sidebar.focus", "Go to Sidebar", take_keyboard, "Cmd+Shift+S"),
            Action("sidebar.filter", "Filter Sidebar", lambda c: take_keyboard(c, to_filter=True)),
        ]
    ],
}
