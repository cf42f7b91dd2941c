import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from hivegui.activity.lines import Kind
from tests.support.standin import StandIn, install


def shown(view, *kinds):
    return [f"{line.text} {line.detail}".strip() for line in view.list.lines if line.kind in kinds]


def test_the_inspector_follows_the_plan_and_asks_only_while_it_shows(app, hive):
    install(hive, "claude")
    hive.start()
    agent, shell = StandIn.start(hive, "fix"), hive.shell()
    inspector = app.open().inspector
    for _ in range(2):
        app.act("view.activity")
    view = inspector.view
    app.settle()
    before = view.activity
    transcript = hive.home / "transcript.jsonl"
    message = {"id": "1", "usage": {"input_tokens": 12_345, "output_tokens": 67}}
    transcript.write_text(json.dumps({"type": "assistant", "message": message}) + "\n")
    agent.become("working")
    agent.hook("UserPromptSubmit", prompt="go", transcript_path=str(transcript))
    agent.plan(read="in_progress", write="pending")
    for name in "abcde":
        agent.use_tool("Read", file_path=f"{name}.py")
    app.settle()
    assert view.activity is before

    app.act("view.activity")
    app.until(lambda: shown(view, Kind.STEP, Kind.MORE) == ["read", "2 earlier calls", "write"])
    assert [label.text() for label in view.usage.labels.values()] == ["12.3k", "67", "n/a"]
    assert shown(view, Kind.MOMENT)[-1] == "Working"
    app.act("activity.focus")
    app.press("Space")
    assert len(shown(view, Kind.CALL)) == 5
    app.window.resize(app.window.minimumSize())
    app.until(view.list.verticalScrollBar().maximum)
    app.press("End")
    assert view.list.verticalScrollBar().value() > 0
    app.press("Space", "Home", "Escape")
    more = view.list.visualRect(view.list.model().index(2))
    QTest.mouseClick(view.list.viewport(), Qt.MouseButton.LeftButton, pos=more.center())
    agent.plan(read="completed", write="in_progress")
    agent.use_tool("Bash", ends=False, command="make")
    wanted = ["read", *(f"Read {name}.py" for name in "abcde"), "write", "Bash make"]
    app.until(lambda: shown(view, Kind.STEP, Kind.CALL) == wanted and app.selected.progress == (1, 2))
    assert app.window.stage.pane.view.hasFocus()
    agent.become("blocked", "permission")
    app.until(lambda: [line.note for line in view.list.lines if line.is_open_call] == ["waiting"])

    app.show(shell)
    assert shown(view, Kind.STEP) == []
    app.until(lambda: view.nothing and view.nothing.isVisible())
    assert view.nothing.headline.text() == "No agent runs here"
    app.close()
    assert app.open().inspector.isVisible()
