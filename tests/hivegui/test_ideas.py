"""The idea inbox in the window."""

import functools

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from hivegui.ideas.inbox import Inbox, Spot
from hivegui.model.host import ProjectHandle
from tests.support.standin import StandIn, install
from wire.topics.ideas import AddIdea, IdeaKind, ListIdeas
from wire.topics.projects import AddProject, ListProjects


@pytest.fixture
def daemon(hive):
    install(hive, "claude")
    hive.start()
    return hive


def stored(daemon, *fields):
    return [tuple(getattr(idea, name) for name in fields) for idea in daemon.call(ListIdeas(all=True))]


def wait_for_inbox(app, *titles):
    app.until(lambda: isinstance(app.sheet, Inbox) and [c.title for c in app.sheet.choices] == list(titles))


def test_an_idea_is_captured_counted_edited_finished_and_deleted(app, daemon):
    work, home = (daemon.call(AddProject(str(folder))) for folder in (daemon.work, daemon.home))
    untouched = "<b>no\xa0markup</b>\r\x1b"
    daemon.call(AddIdea(untouched))
    tree = app.open().sidebar.tree
    app.act("idea.capture")
    app.press("Return")
    app.until(app.sheet.error.isVisible)
    app.type("slow start")
    app.press("Shift+Return", "Tab", "Right", "Return")
    app.wait_for_toast("inbox of work")
    assert stored(daemon, "text", "kind")[1] == ("slow start", "bug")

    project = ProjectHandle(app.window.hosts.local, work.id)
    row = tree.items.index_of(project)
    assert "2 open ideas" in row.data(Qt.ItemDataRole.AccessibleDescriptionRole)
    tree.grab()
    [(_, place)] = tree.itemDelegate().badges[project]
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place.topLeft() + QPoint(1, 8))
    wait_for_inbox(app, "slow start", "<b>no\xa0markup</b>")
    app.type("MARKUP")
    assert app.sheet.preview.toPlainText().endswith("\n\\x1b")
    app.press("Alt+E", "Tab", "Left", "Tab", "Down", "Return")
    wait_for_inbox(app)
    assert stored(daemon, "text", "kind", "project")[0] == (untouched, "feedback", home.id)

    app.sheet.query.clear()
    wait_for_inbox(app, "slow start")
    app.press("Alt+E")
    app.type("up\n")
    wait_for_inbox(app, "slow startup")
    app.press("Alt+D")
    wait_for_inbox(app)
    app.press("Tab", "Tab")
    wait_for_inbox(app, "slow startup")
    app.press("Alt+X", "Tab", "Return")
    app.until(lambda: len(stored(daemon)) == 1)
    app.press("Escape")

    app.window.selection.go_to_project(ProjectHandle(project.host, home.id))
    for keys, left in ((["Return"], 2), (["Tab", "Return"], 1)):
        app.act("project.remove")
        app.until(lambda: app.sheet)
        app.press(*keys)
        app.settle()
        assert (len(daemon.call(ListProjects())), len(stored(daemon))) == (left, left - 1)


def test_older_ideas_are_searched_and_a_row_away(app, daemon, monkeypatch):
    monkeypatch.setattr("hivegui.ideas.inbox.Spot", functools.partial(Spot, rows=1))
    for text in ("old", "new"):
        daemon.call(AddIdea(text))
    app.open()
    app.act("idea.inbox")
    wait_for_inbox(app, "new", "Show older ideas")
    app.type("o")
    wait_for_inbox(app, "old")
    app.press("Backspace", "Down", "Return")
    wait_for_inbox(app, "new", "old")
    assert app.sheet.idea.text == "old"


def test_an_agent_gets_the_edited_prompt_and_the_link_and_a_shell_gets_neither(app, daemon):
    idea = daemon.call(AddIdea("it hangs", IdeaKind.BUG))
    app.open()

    def open_launcher():
        app.act("idea.inbox")
        wait_for_inbox(app, "it hangs")
        app.press("Return")
        app.until(lambda: app.sheet.choice.key == "claude")

    open_launcher()
    app.type("shell")
    assert "A shell gets no prompt" in app.sheet.note.text()
    app.press("Return")
    app.wait_for_selection("shell")
    assert (app.selected.idea, stored(daemon, "status")) == (None, [("open",)])

    open_launcher()
    app.press("Shift+Return")
    app.type(" Be brief.\n")
    app.wait_for_selection("claude")
    prompt = StandIn(daemon, app.selected.id).wait_for("start")["args"][-1]
    assert "Reproduce it first" in prompt and prompt.endswith("Be brief.\n\nit hangs")
    assert (app.selected.idea, stored(daemon, "session")) == (idea.id, [(app.selected.id,)])

    app.act("go.1")
    app.act("idea.inbox")
    app.press("Tab")
    wait_for_inbox(app, "it hangs")
    app.press("Return")
    assert (app.sheet, app.selected.name) == (None, "claude")
