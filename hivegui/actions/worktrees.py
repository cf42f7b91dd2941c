"""Starting a session in a worktree, the worktree browser, and merging."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.projects import on_project
from hivegui.actions.review import new_review
from hivegui.actions.sessions import new_launcher, on_selected, restart
from hivegui.model.host import ProjectHandle, SessionHandle
from hivegui.worktrees.trust import TrustSheet
from wire.topics.sessions import RestoreSession
from wire.topics.worktrees import ProjectFile, ShowProjectFile, Worktree


def launch(context: Context, worktree: str = "") -> None:
    launcher = new_launcher(context)
    launcher.later(lambda: launcher.place.choose(worktree))
    context.sheets.open(launcher)


@on_project
def browse(context: Context, project: ProjectHandle) -> None:
    from hivegui.worktrees.browser import WorktreeBrowser
    from hivegui.worktrees.merge import MergeSheet

    host, selected = project.host, context.selection.session
    browser = WorktreeBrowser(project, context.appearance, selected.record.worktree if selected else None)

    def resume(tree: Worktree) -> None:
        session = SessionHandle(host, tree.session or "")
        if session.is_listed:
            context.sheets.dismiss()
            context.selection.go_to(session)
        elif session.id in host.sessions:
            browser.request(
                host.connection, RestoreSession(session.id), lambda _: context.selection.go_to(session)
            )
        else:
            launch(context, tree.branch or tree.path)

    def review(tree: Worktree) -> None:
        session = SessionHandle(host, tree.session) if tree.session else None
        browser.led_to.emit(new_review(context, host, tree.path, session))

    browser.new_wanted.connect(lambda: launch(context))
    browser.resume_wanted.connect(resume)
    browser.review_wanted.connect(review)
    browser.merge_wanted.connect(lambda tree: browser.led_to.emit(MergeSheet(host, tree, context.toast.say)))
    context.sheets.open(browser)


@on_selected
def merge(context: Context, session: SessionHandle) -> None:
    from hivegui.worktrees.merge import MergeSheet

    if tree := session.worktree:
        context.sheets.open(MergeSheet(session.host, tree, context.toast.say))
    else:
        context.toast.say("This session is not in a worktree, so it has nothing to merge.")


@on_selected
def set_up(context: Context, session: SessionHandle) -> None:
    tree, connection = session.worktree, session.host.connection

    def run() -> None:
        if context.selection.session == session:
            restart(context)

    def ask(file: ProjectFile) -> None:
        if file.trusted or not file.setup:
            run()
        else:
            context.sheets.open(TrustSheet(connection, file, run, verb="Trust and Restart"))

    if tree and tree.set_up_skipped:
        connection.call(ShowProjectFile(tree.project), ask)
    else:
        context.toast.say("No set-up was skipped for this session.")


MENUS: Menus = {
    "Session": [
        [
            Action("worktree.new", "New Session in a Worktree…", launch, "Cmd+Shift+T"),
            Action("worktree.merge", "Merge Worktree…", merge, needs_session=True),
            Action("worktree.set-up", "Run Skipped Set-up…", set_up, needs_session=True),
        ]
    ],
    "Project": [[Action("worktree.browse", "Worktrees…", browse, "Cmd+E", linux="Ctrl+Shift+O")]],
}
