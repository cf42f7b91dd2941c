import json
import shlex
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest

from wire.colors import DARK
from wire.settings import Settings, Terminal

CTRL = Qt.KeyboardModifier.ControlModifier
LONG_URL = "https://example.com/" + "long/" * 12


def hyperlink(uri, text):
    return f"\x1b]8;;{uri}\x1b\\{text}\x1b]8;;\x1b\\"


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url.toString()) or True)
    return urls


def use_editor(desk, command):
    desk.view.configure(DARK, Settings(terminal=Terminal(editor=command)))


@pytest.mark.parametrize(
    ("printed", "cell", "url"),
    [
        ("(see https://example.com/a_(b)).", (8, 0), "https://example.com/a_(b)"),
        ("日本語 https://example.com, then", (7, 0), "https://example.com"),
        (f"at {LONG_URL} now", (3, 1), LONG_URL),
        (hyperlink("https://example.com/real", "words"), (2, 0), "https://example.com/real"),
        ("\x1b[?1000hhttps://example.com", (2, 0), "https://example.com"),
    ],
)
def test_a_link_opens_on_a_click_with_ctrl_and_not_without(desk, opened, printed, cell, url):
    desk.print(printed)
    desk.click(*cell)
    assert opened == []
    desk.click(*cell, CTRL)
    assert opened == [url]


def test_other_schemes_are_refused(desk, opened):
    desk.print(hyperlink("ssh://example.com", "words"))
    desk.click(1, 0, CTRL)
    assert (opened, desk.messages) == ([], ["Only http, https, mailto and file links can be opened"])


def test_a_link_is_underlined_and_named_while_ctrl_is_held(desk, qtbot):
    desk.print(hyperlink("https://example.com/<b>", "a b") + "\r\n")
    desk.view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    desk.move(0, 0, CTRL, held=Qt.MouseButton.NoButton)
    assert (desk.cell(1) == DARK.foreground).any()
    assert "example.com/&lt;b&gt;" in desk.view.toolTip()
    desk.move(0, 0, held=Qt.MouseButton.NoButton)
    assert (desk.cell(1) == DARK.background).all()
    QTest.keyPress(desk.view, Qt.Key.Key_Control)
    assert not desk.view.toolTip()
    qtbot.waitUntil(lambda: "example.com" in desk.view.toolTip())
    QTest.keyRelease(desk.view, Qt.Key.Key_Control, CTRL)
    assert not desk.view.toolTip()


@pytest.mark.parametrize(
    ("name", "printed", "line", "column"),
    [
        ("-main.py", "error: -main.py:12:5: no", 12, 5),
        ("$(a) {line}.py", 'File "$(a) {line}.py", line 7', 7, 1),
        ("a b.py", hyperlink("file://host<folder>/a%20b.py#L3", "a linked file"), 3, 1),
    ],
)
def test_a_place_opens_in_the_editor(desk, tmp_path, name, printed, line, column):
    (tmp_path / name).touch()
    log = tmp_path / "arguments"
    record = "import json, sys; print(json.dumps(sys.argv[2:]), file=open(sys.argv[1], 'w'), flush=True)"
    use_editor(desk, shlex.join([sys.executable, "-c", record, str(log), "+{line}:{column}"]))
    desk.view.cwd = str(tmp_path)
    desk.print(printed.replace("<folder>", str(tmp_path)))
    desk.click(9, 0, CTRL)
    desk.qtbot.waitUntil(lambda: log.exists() and log.read_text().endswith("\n"))
    assert json.loads(log.read_text()) == [f"+{line}:{column}", str(tmp_path / name)]


@pytest.mark.parametrize(
    ("printed", "editor", "complaint"),
    [
        ("gone.py:1", "true", "There is no file"),
        ("here.py:1", "no-such-editor", "Cannot run no-such-editor"),
        ("here.py:1", "'unclosed", "terminal.editor is not a command"),
    ],
)
def test_a_place_that_cannot_be_opened_says_why(desk, tmp_path, printed, editor, complaint):
    (tmp_path / "here.py").touch()
    use_editor(desk, editor)
    desk.view.cwd = str(tmp_path)
    desk.print(printed)
    desk.click(2, 0, CTRL)
    [message] = desk.messages
    assert complaint in message
