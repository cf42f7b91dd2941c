"""The installed commands on a real X server, driven with real keys."""

import re
import signal
import subprocess

import psutil
import pytest

from tests.e2e.desktop import BIN
from tests.support.daemon import DEADLINE_S, is_alive, until
from wire.topics.sessions import ListSessions, Size

# Unlike anything in the window's own theme.
PINK = 0xFF00AA
PAINT_PINK = r"printf '\e[48;2;255;0;170m%40s\e[m\n'"
# X key codes, which name a place on the keyboard whatever the layout.
CTRL, SHIFT, KEY_C, KEY_T, KEY_LEFT_BRACKET, KEY_RIGHT_BRACKET, KEY_SLASH = 37, 50, 54, 28, 34, 35, 61


def pink_shell(daemon, **fields):
    session = daemon.shell(**fields)
    daemon.type_line(session.id, PAINT_PINK)
    return session


def test_a_newcomer_edits_in_vim_kills_the_window_and_carries_on(desktop, hive, open_gui):
    gui = open_gui()
    gui.wait_for_title("Hive")
    until(lambda: hive.run("status", check=False).returncode == 0, "the window to start the daemon")
    until(lambda: gui.count_pixels(0xF5B83D) > 1000, "the empty state's logo")
    desktop.press("ctrl+shift+t", "Return")
    gui.wait_for_title("shell — work")
    (session,) = hive.call(ListSessions())
    hive.wait_for_text(session.id, r"^\$$")
    desktop.type("vim -u NONE -N -c 'set termguicolors | hi Normal guibg=#ff00aa' notes.txt\n")
    gui.wait_for_color(PINK)
    desktop.type("ifirst line\nwrong")
    desktop.press("ctrl+w", "Tab")
    desktop.type("second")
    hive.wait_for_text(session.id, "second")

    gui.kill()
    assert is_alive(session.pid)
    open_gui().wait_for_color(PINK)
    desktop.type(" line")
    desktop.press("Escape", "Up")
    desktop.type("0~:wq\n")
    hive.wait_for_text(session.id, r"^\$$")
    assert (hive.work / "notes.txt").read_text() == "First line\n\tsecond line\n"


def test_a_hangup_is_ignored_and_reload_gui_brings_the_window_back(desktop, daemon, open_gui):
    daemon.shell(name="first")
    session = pink_shell(daemon, name="second")
    gui = open_gui("--session", "second")
    gui.wait_for_color(PINK)
    gui.process.send_signal(signal.SIGHUP)
    with desktop.losing(gui.active()):
        desktop.press("ctrl+shift+k")
        desktop.type("Reload GUI\n")
    until(lambda: "--places" in psutil.Process(gui.process.pid).cmdline(), "the new process")
    gui.wait_for_title("second")
    gui.wait_for_color(PINK)
    desktop.type("echo $((6 * 7))\n")
    daemon.wait_for_text(session.id, "^42$")


def test_a_flood_can_be_interrupted_and_the_window_ends_on_its_last_line(desktop, daemon, open_gui):
    session = daemon.shell()
    daemon.type_line(session.id, f'yes "$({PAINT_PINK})"')
    gui = open_gui()
    gui.wait_for_color(PINK)
    desktop.press("ctrl+c")
    daemon.wait_for_text(session.id, r"^\$$")
    desktop.type(r"printf '\e[48;2;0;255;170m%40s\e[m\n'" + "\n")
    gui.wait_for_color(0x00FFAA)


def test_plain_control_alt_and_function_keys_reach_the_program(desktop, daemon, open_gui):
    session = daemon.new("bash", "-c", f"{PAINT_PINK}; stty raw -echo; exec cat -vT", size=Size(200, 20))
    open_gui().wait_for_color(PINK)
    desktop.press(*(f"ctrl+{c}" for c in "tnwpfszcv"), "alt+s", "alt+f", "alt", "Tab", "F1", "F10", "Escape")
    daemon.wait_for_text(session.id, re.escape("^T^N^W^P^F^S^Z^C^V^[s^[f^I^[OP^[[21~^["))


@pytest.mark.parametrize("layout", ["us", "ru", "ru,us", "gr"])
def test_shortcuts_and_ctrl_c_work_on_any_layout(desktop, daemon, open_gui, layout):
    pink_shell(daemon, name="first")
    other = daemon.new("bash", "-c", f"{PAINT_PINK}; sleep 600", name="other", cwd=str(daemon.home))
    desktop.run("setxkbmap", layout)
    gui = open_gui()
    gui.wait_for_color(PINK)
    desktop.press(f"{CTRL}+{SHIFT}+{KEY_RIGHT_BRACKET}")
    gui.wait_for_title("other")
    gui.wait_for_color(PINK)
    desktop.press(f"{CTRL}+{KEY_C}")
    daemon.wait_for_session(other.id, exit_code=128 + signal.SIGINT)
    desktop.press(f"{CTRL}+{SHIFT}+{KEY_LEFT_BRACKET}")
    gui.wait_for_title("first")
    desktop.press(f"{CTRL}+{SHIFT}+{KEY_SLASH}")
    until(lambda: gui.count_pixels(PINK) == 0, "the sheet of shortcuts")
    desktop.press(f"{CTRL}+{SHIFT}+{KEY_T}", "Return")
    gui.wait_for_title("shell")


@pytest.mark.parametrize(
    ("argv", "env", "complaint"),
    [
        (["hivegui", "--session", "nobody"], {}, "there is no session 'nobody'"),
        (["hivegui", "--session", "twin"], {}, "several sessions are named 'twin'"),
        (["hivegui"], {"DISPLAY": ""}, "DISPLAY is not set"),
        (["hivebar"], {}, "has no tray"),
    ],
)
def test_a_command_that_cannot_run_says_why_in_one_line(desktop, daemon, argv, env, complaint):
    for _ in range(2):
        daemon.new("cat", name="twin")
    env = daemon.env | {"DISPLAY": desktop.name} | env
    done = subprocess.run(
        [BIN / argv[0], *argv[1:]], env=env, capture_output=True, text=True, timeout=DEADLINE_S
    )
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert complaint in line
