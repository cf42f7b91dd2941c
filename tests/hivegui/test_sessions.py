import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from hivegui.theme.marks import ENDED_UNSEEN, FAILED, MARKS, SILENT, UNREACHABLE
from hivegui.workspace import spares
from wire.topics.sessions import CloseSession, RenameSession, Size, State
from wire.topics.terminal import Resize


def test_keys_and_clicks_move_between_sessions_and_projects(app, daemon):
    (daemon.home / "other").mkdir()
    for name, cwd in (("a", daemon.work), ("c", daemon.home / "other"), ("b", daemon.work)):
        daemon.new("cat", name=name, cwd=str(cwd))
    tree = app.open().sidebar.tree
    app.until(lambda: app.sidebar() == {"work": ["a", "b"], "other": ["c"]})
    visited = []
    for action in ("next", "next-project", "previous-project", "3", "next", "previous", "9"):
        app.act(f"go.{action}")
        visited.append(app.selected.name)
    assert visited == ["b", "c", "b", "c", "a", "c", "c"]
    row = tree.visualRect(tree.model().item(0).child(1).index())
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=row.center())
    assert app.selected.name == "b"
    assert app.window.stage.pane.view.hasFocus()


def test_a_session_shown_before_is_back_at_once_and_then_catches_up(app, daemon):
    first, second = daemon.shell(name="first"), daemon.shell(name="second")
    app.open()
    app.wait_for_line("$")
    app.type("echo before\n")
    app.wait_for_line("before")
    app.show(second)
    daemon.type_line(first.id, "echo meanwhile")
    daemon.wait_for_text(first.id, "^meanwhile")
    app.act("go.1")
    assert "before" in app.screen()
    app.wait_for_line("meanwhile")


def test_only_the_last_few_views_are_kept(app, daemon, monkeypatch):
    monkeypatch.setattr(spares, "MAX_HIDDEN_TILES", 1)
    records = [daemon.new("sh", "-c", f"echo {name}; cat", name=name) for name in "abc"]
    window = app.open()
    for record in (*records, records[0]):
        app.show(record)
        app.wait_for_line(record.name)
    app.until(lambda: [session.record.name for session in window.stage.tiles] == ["c", "a"])


def test_a_hidden_session_is_never_resized(app, daemon):
    hidden, shown = daemon.shell(name="hidden"), daemon.shell(name="shown")
    window = app.open()
    app.wait_for_line("$")
    app.show(shown)
    daemon.call(Resize(hidden.id, Size(50, 10)))
    window.resize(900, 500)
    app.until(lambda: app.selected.cols == window.stage.pane.view.wanted_size().cols < 100)
    assert daemon.session(hidden.id).cols == 50


def test_closing_asks_only_when_the_session_is_busy_and_can_be_undone(app, daemon):
    daemon.shell(name="idle")
    busy = daemon.new("sh", "-c", "while echo tick; do sleep 0.1; done", name="busy")
    app.open()
    app.show(busy)
    app.until(lambda: app.selected.state is State.WORKING)
    app.act("session.close")
    app.press("Escape")
    assert app.window.stage.pane.view.hasFocus()
    assert len(daemon.json("session", "list")) == 2
    app.act("session.close")
    app.press("Return")
    app.wait_for_selection("idle")
    app.until(lambda: app.selected.state is State.IDLE)
    app.act("session.close")
    app.until(lambda: app.sidebar() == {"work": []})
    app.act("session.reopen")
    app.wait_for_selection("idle")


def test_closing_an_idle_shell_names_its_background_jobs_first(app, daemon):
    daemon.type_line(daemon.shell().id, "sleep 600 & echo started")
    app.open()
    app.wait_for_line("started")
    app.until(lambda: app.selected.state is State.IDLE)
    app.act("session.close")
    app.until(lambda: app.sheet)
    assert any("also ends 'sleep'" in label.text() for label in app.sheet.findChildren(QLabel))


def test_an_archived_session_comes_back_from_the_list_with_its_history(app, daemon):
    session = daemon.shell(name="old work")
    daemon.type_line(session.id, "echo kept")
    app.open()
    app.wait_for_line("kept")
    app.until(lambda: app.selected.state is State.IDLE)
    app.act("session.archive")
    app.wait_for_toast("Archived old work")
    assert app.selected is None
    app.act("session.archived")
    app.type("old\n")
    app.wait_for_selection("old work")
    app.wait_for_line("kept")


def test_rename_shows_a_refusal_in_place_and_markup_stays_text(app, daemon):
    daemon.shell()
    window = app.open()
    app.act("session.rename")
    app.type(" \n")
    app.until(app.sheet.error.isVisible)
    app.type("<b>x</b> [*]\n")
    app.until(lambda: app.sidebar() == {"work": ["<b>x</b> [*]"]})
    assert window.windowHandle().title().startswith("<b>x</b> [*] — work")
    assert {label.textFormat() for label in window.findChildren(QLabel) if label.text()} == {
        Qt.TextFormat.PlainText
    }


def test_a_duplicate_runs_the_same_command(app, daemon):
    daemon.new("sh", "-c", "echo 'a  b'; cat", name="job")
    app.open()
    app.act("session.duplicate")
    app.wait_for_selection("job-2")
    app.wait_for_line("a  b")


def test_changes_made_elsewhere_never_take_the_keyboard_from_a_sheet(app, daemon):
    first, second = daemon.shell(name="first"), daemon.shell(name="second")
    app.open()
    app.act("session.new")
    daemon.call(CloseSession(first.id))
    daemon.call(RenameSession(second.id, "renamed"))
    app.wait_for_selection("renamed")
    app.type("abc")
    assert app.sheet.query.text() == "abc"


@pytest.fixture
def card(app, daemon):
    daemon.new("sh", "-c", "echo ready; read line; exit 3", name="job")
    pane = app.open().stage.pane
    app.wait_for_line("ready")
    app.press("Return")
    app.until(lambda: pane.card)
    return pane.card


def test_the_exit_card_ignores_keys_until_typing_has_paused(app, daemon, card):
    assert card.headline.text() == "Exited with status 3"
    answers = []
    for signal in (card.close_wanted, card.restart_wanted, card.dismissed):
        signal.connect(lambda: answers.append(True))
    app.type("rest of a sentence\n")
    app.press("Escape")
    assert answers == []
    app.until(lambda: card.is_listening)
    app.press("Return")
    app.until(lambda: app.sidebar() == {"work": []})


def test_r_on_the_exit_card_restarts_and_gives_the_keyboard_back(app, card):
    app.until(lambda: card.is_listening)
    app.type("r")
    app.until(lambda: app.screen().count("ready") == 2 and app.window.stage.pane.view.hasFocus())


def test_escape_dismisses_the_exit_card_and_keeps_the_session(app, card):
    app.until(lambda: card.is_listening)
    app.press("Escape")
    assert app.window.stage.pane.card is None
    assert app.selected.state is State.EXITED


def test_every_state_has_a_shape_of_its_own():
    marks = [*(MARKS[state] for state in State), FAILED, ENDED_UNSEEN, SILENT, UNREACHABLE]
    assert len({mark.icon for mark in marks}) == len(marks)
