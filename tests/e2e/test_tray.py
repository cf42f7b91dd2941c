"""The tray in a real panel, with real clicks."""

import subprocess

import pytest

from tests.e2e.desktop import BIN
from tests.e2e.tray import COMMANDS, SEPARATOR, Icon, end_clients, panel, processes
from tests.support.daemon import DEADLINE_S, is_alive, until
from wire.paths import Paths

# The icon is paler until it has reached the daemon.
HONEY, BADGE = 0xF5B83D, 0xC4323F
ROWS = ["version", "numbers", SEPARATOR, "project", "first", "second", SEPARATOR, *COMMANDS]


@pytest.fixture
def icon(desktop, hive):
    with panel(desktop, hive.env):
        yield Icon(desktop)
        end_clients(hive)


@pytest.fixture
def start_tray(desktop, hive):
    started = []

    def start(*arguments):
        env = hive.env | {"DISPLAY": desktop.name}
        started.append(
            subprocess.Popen([BIN / "hivebar", *arguments], env=env, stderr=subprocess.PIPE, text=True)
        )
        return started[-1]

    yield start
    end_clients(hive)
    for tray in started:
        assert "Traceback" not in tray.communicate(timeout=DEADLINE_S)[1]


@pytest.fixture
def at_home(desktop, hive):
    """A Hive in the usual folders of a scratch HOME, on the desktop, as a user has it."""
    del hive.env["HIVE_STATE_DIR"]
    config, state = hive.home / "config", hive.home / "state"
    hive.env |= {"DISPLAY": desktop.name, "XDG_CONFIG_HOME": str(config), "XDG_STATE_HOME": str(state)}
    hive.paths = Paths(str(config / "hive"), str(state / "hive/data"), str(state / "hive/run"))
    return hive


def active_title(desktop):
    return desktop.title_of(desktop.active())


def test_a_click_opens_a_window_only_when_there_is_none(desktop, daemon, icon, start_tray):
    first, _ = daemon.new("cat", name="first"), daemon.new("false", name="second")
    tray = start_tray()
    icon.wait_for_color(BADGE)
    icon.choose("second", ROWS)
    until(lambda: active_title(desktop).startswith("second"), "a window on the session")
    until(lambda: not icon.count_pixels(BADGE), "the badge to go")
    (gui,) = processes(daemon, "hivegui")
    window = desktop.active()
    desktop.run("xdotool", "windowminimize", "--sync", window)
    icon.choose("first", ROWS)
    until(lambda: active_title(desktop).startswith("first"), "the window to come forward")
    assert desktop.active() == window
    assert processes(daemon, "hivegui") == [gui]

    icon.choose("Quit", ROWS)
    assert tray.wait(DEADLINE_S) == 0
    until(lambda: not is_alive(gui.pid), "the window to quit")
    assert is_alive(first.pid)


def test_reload_and_stop_everything(desktop, daemon, icon, start_tray, open_gui):
    session, _ = daemon.new("cat", name="first"), daemon.new("false", name="second")
    gui, tray = open_gui(), start_tray()
    gui.wait_for_title("first")
    icon.wait_for_color(BADGE)
    with desktop.losing(gui.windows()[0]):
        icon.choose("Reload", ROWS)
    until(lambda: any("--places" in p.cmdline() for p in processes(daemon, "hivegui")), "the new window")
    until(lambda: any("--join" in p.cmdline() for p in processes(daemon, "hivebar")), "the new tray")
    gui.wait_for_title("first")
    icon.wait_for_color(BADGE)

    icon.choose("Stop", ROWS)
    until(lambda: active_title(desktop) == "Hive", "the question")
    desktop.press("Escape")
    gui.wait_for_title("first")
    assert is_alive(session.pid)
    icon.choose("Stop", ROWS)
    until(lambda: active_title(desktop) == "Hive", "the question")
    desktop.press("Tab", "Return")
    assert (tray.wait(DEADLINE_S), gui.process.wait(DEADLINE_S)) == (0, 0)
    assert not is_alive(session.pid)
    assert daemon.run("status", check=False).returncode == 1


def test_it_starts_once_with_the_daemon_or_a_window_and_leaves_a_stopped_daemon_alone(
    at_home, icon, open_gui
):
    at_home.run("start")
    icon.wait_for_color(HONEY)
    (tray,) = processes(at_home, "hivebar")
    again = subprocess.run([BIN / "hivebar"], env=at_home.env, capture_output=True, text=True)
    assert (again.returncode, again.stderr) == (0, "hivebar: already running\n")

    at_home.run("stop")
    until(lambda: not icon.count_pixels(HONEY), "the icon to pale")
    icon.choose("Reload", ["not running", SEPARATOR, *COMMANDS])
    until(lambda: "--detach" not in tray.cmdline(), "the new tray")
    icon.choose("Quit", ["not running", SEPARATOR, *COMMANDS])
    until(lambda: not is_alive(tray.pid), "the tray to quit")
    assert at_home.run("status", check=False).returncode == 1

    at_home.run("start", env={"HIVE_NO_MENUBAR": "1"})
    open_gui()
    icon.wait_for_color(HONEY)


def test_it_stays_away_until_the_setting_is_on(at_home, icon):
    at_home.run("config", "set", "tray.start", "false")
    at_home.run("config", "set", "tray.at_login", "true")
    at_home.run("start")
    # The daemon writes this after it has dealt with the tray.
    until((at_home.home / "config/autostart/hive-tray.desktop").exists, "the login item")
    assert not processes(at_home, "hivebar")
    at_home.run("config", "set", "tray.start", "true")
    icon.wait_for_color(HONEY)


def test_at_login_it_waits_for_the_panel_and_starts_the_daemon(desktop, hive, start_tray):
    def has_joined_the_display():
        return any(p.net_connections("unix") for p in processes(hive, "hivebar"))

    start_tray("--at-login")
    until(has_joined_the_display, "the tray to look for a panel")
    with panel(desktop, hive.env):
        Icon(desktop).wait_for_color(HONEY)
    hive.run("status")
