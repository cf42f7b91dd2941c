import pytest

from hivebar.live_menu import MAX_ROWS, Entry, LiveMenu, paged
from hivebar.tray import Tray
from hivegui.model import connection
from hivegui.panels.stop_sheet import StopSheet
from hivegui.parts.dialog import SheetDialog
from hivegui.parts.scroller import Scroller
from tests.support.daemon import DEADLINE_S, is_alive
from wire import CONTRACT, VERSION

COMMANDS = ["Open Hive", "Reload GUI", "Restart Daemon", "Check for Updates", "Quit", "Stop Everything…"]


def titles(menu):
    return [row.text() for row in menu.actions() if row.text()]


def leaves(menu):
    assert len(titles(menu)) <= MAX_ROWS
    return [leaf for row in menu.actions() for leaf in (leaves(row.menu()) if row.menu() else [row.text()])]


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=DEADLINE_S * 1000)


@pytest.fixture
def tray(qapp, daemon, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    for name, value in daemon.env.items():
        monkeypatch.setenv(name, value)
    tray = Tray(qapp, daemon.paths)
    yield tray
    tray.hosts.local.connection.close()
    tray.deleteLater()


def test_the_menu_follows_the_daemon_through_a_restart_and_a_stop(tray, daemon, wait):
    tray.hosts.local.connection.join()
    wait(
        lambda: (
            titles(tray.menu) == [f"Hive {VERSION}", "0 sessions · 0 projects · none needs you", *COMMANDS]
        )
    )
    daemon.new("false", name="R&D")
    live = daemon.new("cat", name="x" * 60)
    wait(lambda: titles(tray.menu)[2:4] == ["work", "R&&D — Exited with status 1, unread"])
    wait(lambda: titles(tray.menu)[4].startswith("x" * 39 + "… — "))
    assert tray.toolTip() == f"Hive {VERSION}\n2 sessions · 1 project · 1 needs you"

    old = daemon.status().pid
    next(row for row in tray.menu.actions() if row.text() == "Restart Daemon").trigger()
    wait(lambda: tray.hosts.local.connection.online)
    assert daemon.status().pid != old and is_alive(live.pid)
    daemon.run("stop", "--force")
    wait(lambda: titles(tray.menu)[:4] == ["The daemon is not running", *COMMANDS[:2], "Start Daemon"])


def test_a_daemon_of_another_contract_gets_a_warning(tray, wait, monkeypatch):
    monkeypatch.setattr(connection, "CONTRACT", CONTRACT + 1)
    monkeypatch.setattr("hivebar.listing.CONTRACT", CONTRACT + 1)
    plain = tray.icon().cacheKey()
    tray.hosts.local.connection.join()
    wait(lambda: titles(tray.menu)[0] == f"The daemon is Hive {VERSION} (contract {CONTRACT})")
    assert titles(tray.menu)[2].startswith("Restart Daemon updates it")
    assert tray.icon().cacheKey() != plain


def test_many_sessions_fold_away_and_those_that_need_you_stay_on_top(tray, daemon, wait):
    names = [f"s{number}" for number in range(MAX_ROWS + 1)]
    for name in names:
        daemon.new("cat", name=name)
    daemon.new("false", name="failed")
    tray.hosts.local.connection.join()
    on_top = ["failed in work — Exited with status 1, unread", "work — 22 sessions, 1 needs you"]
    wait(lambda: titles(tray.menu)[2:4] == on_top)
    (project,) = (row.menu() for row in tray.menu.actions() if row.menu())
    assert [title.split()[0] for title in leaves(project)] == [*names, "failed"]


@pytest.mark.parametrize("count", [0, MAX_ROWS, MAX_ROWS + 1, 500])
def test_no_menu_outgrows_a_screen_and_no_entry_is_lost(qapp, count):
    menu = LiveMenu()
    for numbers in (range(30), range(count), range(count)[::-1]):
        menu.show_entries(paged([Entry(number, str(number)) for number in numbers]))
        assert leaves(menu) == list(map(str, numbers))


def test_nothing_moves_in_an_open_menu(qapp, wait):
    menu = LiveMenu()
    menu.show_entries([Entry("a", "a"), Entry("b", "b")])
    menu.show()
    menu.show_entries([Entry("new", "new"), Entry("b", "b, changed")])
    assert titles(menu) == ["a", "b, changed"]
    menu.hide()
    wait(lambda: titles(menu) == ["new", "b, changed"])


def test_the_question_before_stopping_shows_all_of_its_text(tray, qapp):
    dialog = SheetDialog(StopSheet(tray.hosts.local, lambda: None))
    qapp.processEvents()
    assert dialog.findChild(Scroller).verticalScrollBar().maximum() == 0
    dialog.close()
