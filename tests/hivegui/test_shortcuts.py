from pathlib import Path

import pytest
from PySide6.QtWidgets import QPushButton, QWidget

from hivegui.actions.action import actions_in
from hivegui.actions.bindings import Bindings
from hivegui.actions.hints import KeyCaps, KeyTip
from hivegui.actions.presets import TMUX
from hivegui.actions.table import MENUS
from hivegui.theme.keys import Keys
from wire.paths import write_atomically
from wire.settings import Keyboard, Settings, keys

ACTIONS = actions_in(MENUS)


@pytest.fixture
def file(hive):
    Path(hive.paths.config).mkdir(exist_ok=True)
    return Path(hive.paths.settings)


def find(app, action_id):
    app.act("settings.shortcuts")
    app.type(action_id)
    assert app.sheet.page.query.text() == action_id
    return app.sheet.page


def click(app, title):
    next(b for b in app.sheet.findChildren(QPushButton) if b.text() == title and b.isVisible()).click()


@pytest.mark.parametrize("macos", [False, True])
def test_the_presets_lose_no_key_and_every_key_can_be_written_in_the_file(macos):
    bindings = Bindings(ACTIONS, Settings(keyboard=Keyboard("tmux")), macos)
    assert set(TMUX) <= set(bindings.shortcuts)
    assert bindings.shortcuts == {action.id: bindings.defaults(action.id) for action in ACTIONS}
    assert list(map(keys.shortcut, bindings.owners)) == list(bindings.owners)


def test_a_keymap_from_a_mac_is_translated():
    mine = Settings(keys={"session.rename": ("Cmd+U", "Cmd+Shift+U")})
    assert Bindings(ACTIONS, mine, False).shortcuts["session.rename"] == ("Ctrl+Shift+U", "Ctrl+Alt+Shift+U")


def test_a_key_is_taken_over_in_every_window_and_given_back(app, daemon, file):
    other, window = app.open(), app.open()
    button = QWidget(other)
    caps, _ = KeyCaps(other.keymap, "help.shortcuts"), KeyTip(button, other.keymap, "help.shortcuts")
    page = find(app, "help.shortcuts")
    app.press("Return", "Ctrl+Shift+T")
    assert page.dialogue.label.text() == "Ctrl+Shift+T belongs to New Session."
    assert not file.exists()
    app.press("Tab", "Return")
    app.until(lambda: other.keymap.hint("help.shortcuts") == "Ctrl+Shift+T")
    assert window.keymap.hint("session.new") == ""
    assert button.toolTip().endswith("Ctrl+Shift+T")
    assert caps.findChildren(Keys)[-1].accessibleName() == "Ctrl+Shift+T"
    app.press("Escape", "Ctrl+Shift+T")
    assert app.sheet.accessibleName() == "All shortcuts"
    find(app, "help.shortcuts")
    click(app, "Reset")
    app.until(lambda: window.keymap.hint("session.new") == "Ctrl+Shift+T")
    assert "help.shortcuts" not in file.read_text()


@pytest.mark.parametrize("chord", ["Ctrl+R", "Esc", "Tab"])
def test_a_key_that_programs_need_gets_a_warning(app, daemon, file, chord):
    app.open()
    page = find(app, "session.rename")
    app.press("Return", chord)
    assert f"Programs in the terminal need {chord}," in page.dialogue.label.text()
    app.press("Escape")
    assert app.sheet and page.dialogue.isHidden() and not file.exists()


def test_an_unbound_key_reaches_the_program(app, daemon):
    daemon.new("cat", "-v")
    window = app.open()
    find(app, "go.1").table.setFocus()
    app.press("Del")
    app.until(lambda: window.keymap.hint("go.1") == "")
    app.press("Escape", "Alt+1")
    app.wait_for_line("^[1")


def test_the_prefix_waits_in_sight_and_types_nothing_but_itself(app, daemon, file):
    file.write_text('[keyboard]\npreset = "tmux"\n')
    daemon.new("cat", "-v")
    window = app.open()
    app.until(lambda: window.stage.pane and window.stage.pane.view.hasFocus())
    app.press("Ctrl+B")
    assert window.keymap.prefix.isVisible()
    app.press("F9")
    app.wait_for_toast("Ctrl+B, F9 is not a shortcut")
    assert not window.keymap.prefix.isVisible()
    app.press("Ctrl+B", "Escape", "Ctrl+B", "Ctrl+B")
    app.type("c")
    app.wait_for_line("^Bc")
    app.press("Ctrl+B", "C")
    assert app.sheet.accessibleName() == "New session"
    find(app, "session.rename")
    app.press("Return", "Ctrl+B", "Shift+^")
    app.until(lambda: window.keymap.hint("session.rename") == "Ctrl+B, ^")


def test_an_unknown_action_names_its_line_and_keeps_the_last_good_keys(app, daemon, file):
    file.write_text('[keys]\n"session.new" = "F2"\n')
    window = app.open()
    write_atomically(str(file), b'[keys]\n\n"session.nwe" = "F3"\n')
    app.until(lambda: "line 3: there is no action 'session.nwe'" in window.banner.label.text())
    assert window.keymap.hint("session.new") == "F2"


def test_a_keymap_is_exported_and_imported_after_a_preview(app, daemon, file, tmp_path):
    file.write_text('# mine\n[keys]\n"session.new" = "F2"\n')
    window, keymap = app.open(), tmp_path / "keymap.toml"
    page = find(app, "")
    click(app, "Export…")
    app.type(f"{file}\n")
    app.until(lambda: "is the settings file" in app.sheet.error.text())
    page.dialogue.path.selectAll()
    app.type(f"{keymap}\n")
    app.until(page.dialogue.isHidden)
    exported = keymap.read_text()
    click(app, "Export…")
    app.press("Return")
    app.until(lambda: "exists" in page.dialogue.label.text())
    app.press("Escape")
    keymap.write_text(exported.replace("F2", "F99"))
    click(app, "Import…")
    app.press("Return")
    app.until(lambda: "no key 'F99'" in app.sheet.error.text())
    keymap.write_text(exported.replace("default", "tmux"))
    app.press("Return")
    app.until(lambda: "Ctrl+B becomes the prefix" in page.dialogue.label.text())
    app.press("Escape")
    click(app, "Import…")
    keymap.write_text(exported.replace("session.new", "session.rename"))
    app.press("Return")
    app.until(lambda: "2 actions" in page.dialogue.label.text())
    assert {line.action: line.columns for line in page.table.lines} == {
        "session.new": (("F2",), ("Ctrl+Shift+T",)),
        "session.rename": ((), ("F2",)),
    }
    assert window.keymap.hint("session.new") == "F2"
    app.press("Return")
    app.until(lambda: window.keymap.hint("session.rename") == "F2")
    assert file.read_text() == '# mine\n[keys]\n"session.rename" = "F2"\n'
