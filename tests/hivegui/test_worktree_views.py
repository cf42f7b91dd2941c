from pathlib import Path

from hivegui.worktrees.merge import MergeSheet
from hivegui.worktrees.removal import RemovalSheet
from hivegui.worktrees.trust import TrustSheet
from tests.support.repository import LINES, commit, git, repository, start_in_worktree, write
from wire.topics.worktrees import Obstacle


def test_a_worktree_starts_only_with_trust_in_what_was_shown(app, daemon):
    folder = repository(daemon.work / "shop", {".hive/project.yml": "setup: echo one > made\n"})
    git(folder, "branch", "release")
    plain = daemon.new("cat", cwd=str(folder))
    window = app.open()
    window.resize(window.minimumSize())
    app.show(plain)
    app.act("worktree.new")
    launcher = app.sheet
    app.settle()
    assert launcher.place.names.branch.height() == launcher.place.names.branch.sizeHint().height()
    app.type("cat")
    launcher.place.names.branch.setFocus()
    app.type("rel")
    app.press("Tab")
    app.type("release\n")
    app.until(lambda: isinstance(app.sheet, TrustSheet))
    assert app.sheet.content.text() == "setup: echo one > made"

    write(folder, {".hive/project.yml": "setup: echo two > made\n"})
    app.sheet.submit()
    app.until(app.sheet.error.isVisible)
    app.press("Esc")
    assert app.sheet is launcher
    app.press("Return")
    app.until(lambda: isinstance(app.sheet, TrustSheet))
    app.sheet.submit()
    app.until(lambda: not app.sheet and app.selected.worktree)
    made = Path(app.selected.worktree, "made")
    app.until(lambda: made.exists() and made.read_text() == "two\n")
    session, items = app.handle(app.selected), app.window.sidebar.tree.model()
    assert (session.worktree.branch, session.worktree.base) == ("rel", "release")
    app.until(lambda: app.handle(plain).record.branch == "main")
    app.until(lambda: [items.row_look(s).branch for s in (app.handle(plain), session)] == ["", "rel"])

    write(folder, {".hive/project.yml": "setup: echo three > made\n"})
    skipped, path = start_in_worktree(daemon, folder, "skipped", "sh", "-c", "true")
    daemon.wait_for_session(skipped.id, exit_code=0)
    app.show(skipped)
    app.until(lambda: app.window.stage.pane.set_up_bar and app.selected.exit_code == 0)
    app.window.stage.pane.set_up_bar.run.click()
    app.until(lambda: isinstance(app.sheet, TrustSheet))
    assert not (path / "made").exists()
    app.sheet.submit()
    app.until(lambda: (path / "made").exists() and not app.window.stage.pane.set_up_bar)


def test_the_browser_warns_merges_deletes_and_restores(app, daemon):
    folder = repository(daemon.work / "shop")
    for name in ("name", "email"):
        git(folder, "config", f"user.{name}", "tester")
    session, path = start_in_worktree(daemon, folder, "fix")
    git(folder, "worktree", "add", "-qb", "by-hand", daemon.work / "by-hand")
    app.open()
    app.show(session)
    app.act("worktree.browse")
    browser = app.sheet
    app.until(lambda: {choice.title for choice in browser.choices} == {"fix", "by-hand"})
    commit(folder, {"a.txt": "theirs\n" + LINES})
    write(path, {"a.txt": "ours\n" + LINES})
    app.until(lambda: browser.warning.text() == "Conflicts with main in a.txt")
    badges = app.window.sidebar.tree.model().row_look(app.handle(session)).badges
    assert badges[0].meaning == "Conflicts with main in a.txt"

    app.press("Alt+M")
    merge = app.sheet
    assert isinstance(merge, MergeSheet)
    app.until(lambda: merge.outcome)
    assert (merge.outcome.obstacle, merge.output.toPlainText()) == (Obstacle.CONFLICT, "a.txt")
    app.press("Return")
    app.until(lambda: "No agent runs" in merge.error.text())
    write(path, {"a.txt": LINES, "b.txt": "new\n"})
    app.press("Alt+S")
    app.until(lambda: merge.outcome)
    app.press("Return")
    app.until(lambda: merge.outcome and merge.outcome.commit)
    assert git(folder, "log", "--format=%s").splitlines() == ["Fix", "Change", "Begin"]
    app.press("Return")
    assert app.sheet is browser

    write(path, {"draft.txt": "unsaved\n"})
    daemon.run("session", "archive", session.id)
    app.press("Alt+X")
    app.until(lambda: isinstance(app.sheet, RemovalSheet))
    app.press("Return")
    assert app.sheet is browser and path.exists()
    app.press("Alt+X")
    app.until(lambda: isinstance(app.sheet, RemovalSheet))
    app.sheet.submit()
    app.until(lambda: app.sheet is browser and not path.exists())
    app.press("Tab")
    app.until(lambda: [choice.title for choice in browser.choices] == ["fix"])
    app.press("Return")
    app.until(lambda: browser.tree and browser.tree.branch == "fix")
    assert (path / "draft.txt").read_text() == "unsaved\n"
