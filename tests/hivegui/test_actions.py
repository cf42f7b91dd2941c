import re
import subprocess
import sys

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from hivegui.actions.action import actions_in
from hivegui.actions.table import MENUS

ACTIONS = actions_in(MENUS)


@pytest.mark.parametrize("macos", [False, True])
def test_every_shortcut_is_valid_and_has_one_meaning(qapp, macos):
    written = [keys for action in ACTIONS for keys in action.shortcuts(macos)]
    assert [QKeySequence(keys).toString() for keys in written] == written
    assert len(set(written)) == len(written)


def test_no_shortcut_or_mnemonic_takes_a_key_from_the_program():
    belongs_to_program = re.compile(r"(Ctrl|Alt)\+[A-Z]|.*\b(Esc|Tab|F\d+)|[^+]+")
    assert not [keys for a in ACTIONS for keys in a.shortcuts(False) if belongs_to_program.fullmatch(keys)]
    assert not [title for title in (*MENUS, *(action.title for action in ACTIONS)) if "&" in title]


def test_the_sheet_of_shortcuts_names_every_action_that_has_keys(app, daemon):
    app.open()
    app.act("help.shortcuts")
    read_out = "\n".join(part.accessibleName() for part in app.sheet.findChildren(QWidget))
    shown = {line.partition(": ")[0] for line in read_out.splitlines()}
    assert {a.family or a.title.removesuffix("…") for a in ACTIONS if a.keys} <= shown
    app.press("Escape")
    assert app.sheet is None


def test_every_action_is_harmless_in_an_empty_window(app, daemon):
    window = app.open()
    for action in ACTIONS:
        if not action.id.startswith(("window.", "daemon.", "theme.")):
            app.act(action.id)
            window.grab()
    assert daemon.json("session", "list") == []


def test_copy_and_paste_go_to_an_open_sheet_and_otherwise_to_the_terminal(app, daemon, qapp):
    daemon.shell()
    app.open()
    app.wait_for_line("$")
    qapp.clipboard().setText("for the sheet")
    app.act("session.new")
    app.act("edit.paste")
    assert app.sheet.query.text() == "for the sheet"
    app.press("Escape")
    qapp.clipboard().setText("for the shell")
    app.act("edit.paste")
    app.wait_for_line("$ for the shell")
    app.act("edit.select-all")
    app.act("edit.copy")
    assert qapp.clipboard().text().strip() == "$ for the shell"


def test_what_is_slow_to_import_waits_until_after_the_first_paint():
    script = "import sys, hivegui.app, hivegui.workspace.windows; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "hivegui.actions.table" in loaded
    assert not {"_cffi_backend", "numpy", "pygments", "rapidfuzz", "tomlkit"} & {*loaded}
