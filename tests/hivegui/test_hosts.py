"""Other machines in a window, through a real sshd."""

import os
import signal

import pytest
from PySide6.QtWidgets import QLabel

from hivebar.listing import Listing
from hivegui.hosts import connection
from hivegui.model import link
from hivegui.model.connection import Status
from hivegui.model.host import SessionHandle
from hivegui.model.place import Scope
from tests.support.daemon import kill
from tests.support.sshd import Sshd
from wire.remote.hosts import add_host
from wire.topics.sessions import CloseSession, ListSessions


@pytest.fixture(scope="module")
def shared_sshd():
    with Sshd() as sshd:
        sshd.far.start()
        yield sshd


@pytest.fixture
def sshd(shared_sshd, app, monkeypatch):
    monkeypatch.setenv("PATH", shared_sshd.path())
    yield shared_sshd
    app.close()
    shared_sshd.relay.restore()
    shared_sshd.hang_up()
    for session in shared_sshd.far.call(ListSessions()):
        shared_sshd.far.call(CloseSession(session.id))


def reached(app, name="box", window=None):
    hosts = (window or app.window).hosts
    app.until(lambda: (host := hosts.named(name)) and host.was_synced and host.connection.online)
    return hosts.named(name)


def test_a_host_is_added_worked_on_and_removed_without_a_restart(app, daemon, sshd):
    daemon.shell(name="here")
    window = app.open()
    app.act("host.add")
    app.type("-oProxyCommand=x\tbox\n")
    app.until(lambda: "dash" in app.sheet.error.text())
    app.press("Shift+Tab", "Ctrl+A")
    app.type("far\n")
    host = reached(app)
    assert window.selection.host is host
    assert list(app.sidebar())[:2] == ["work", "box"]

    (sshd.far.home / "api").mkdir()
    app.act("project.new")
    app.type("~/api\n")
    app.until(lambda: "api" in app.sidebar() and not app.sheet)
    app.act("session.new")
    app.type("echo in $PWD; cat\n")
    app.wait_for_line(f"in {sshd.far.home}/api")
    assert "~/api" in [label.text() for label in window.findChildren(QLabel)]
    window.tiling.toggle_grid(Scope.ALL)
    assert [session.host.name for session in window.stage.places] == ["local", "box"]
    titles = [
        entry.title for entry in Listing(window.hosts, window.appearance.theme.palette, print).entries()
    ]
    assert "api on box" in titles

    app.act("host.remove")
    app.press("Return")
    app.until(lambda: app.sidebar() == {"work": ["here"]})
    assert app.selected.name == "here"
    assert len(sshd.far.call(ListSessions())) == 1


def test_a_silent_link_refuses_keys_catches_up_and_is_summed_up_once(app, daemon, sshd, monkeypatch):
    cat, job = sshd.far.new("cat"), sshd.far.new("sh", "-c", "read line; exit 3", name="job")
    add_host(daemon.paths, "box", "far")
    monkeypatch.setattr(connection, "HEARTBEAT_MS", 100)
    monkeypatch.setattr(connection, "PATIENCE_MS", 0)
    summaries, hosts = [], []
    for _ in range(2):
        app.open().hosts.summed_up.connect(lambda *summary: summaries.append(summary))
        hosts.append(reached(app))
    app.window.selection.go_to(SessionHandle(hosts[1], cat.id))
    app.type("before\n")
    app.wait_for_line("before")

    sshd.relay.freeze()
    for host in hosts:
        host.connection.findChild(link.Link)._silence.setInterval(100)
    app.until(lambda: not any(host.connection.welcome for host in hosts))
    assert app.window.cut_off.headline.text() == "box is unreachable"
    app.type("lost\n")
    app.wait_for_toast("Not connected to box")
    app.settle()
    sshd.far.type_line(cat.id, "meanwhile")
    sshd.far.type_line(job.id, "")
    app.until(lambda: sshd.far.session(job.id).unread)

    sshd.relay.restore()
    app.wait_for_line("meanwhile")
    app.until(lambda: all(host.sessions[job.id].unread for host in hosts))
    app.type("after\n")
    app.wait_for_line("after")
    for host in hosts:
        host._worker.finish()
    app.settle()
    assert summaries == [("box", job.id, "While box was unreachable", "job exited")]
    assert "lost" not in sshd.far.capture(cat.id)


def test_a_window_waits_for_the_remote_session_that_it_was_in(app, daemon, sshd):
    daemon.shell(name="here")
    there = sshd.far.new("cat", name="there")
    add_host(daemon.paths, "box", "far")
    app.open().selection.go_to(SessionHandle(reached(app), there.id))
    app.close()
    sshd.relay.cut(stay_down=True)

    window = app.open()
    app.until(lambda: window.cut_off.headline.text() == "box is unreachable")
    assert app.selected is None
    assert (window.place().host, window.place().session) == ("box", there.id)
    sshd.relay.restore()
    app.wait_for_selection("there")


def test_a_daemon_comes_back_after_a_reboot_but_not_after_a_stop(app, daemon, sshd):
    add_host(daemon.paths, "box", "far")
    app.open()
    host, old = reached(app), sshd.far.status()
    sshd.relay.cut(stay_down=True)
    os.kill(old.keeper_pid, signal.SIGSTOP)
    kill(old.pid, old.keeper_pid)
    app.until(lambda: not host.connection.online)
    sshd.relay.restore()
    assert reached(app).connection.welcome.pid != old.pid

    sshd.far.stop()
    app.until(lambda: host.connection.status is Status.STOPPED)
    app.act("host.reconnect")
    reached(app)
    assert not os.path.exists(sshd.far.paths.stopped)


def test_a_refused_login_is_tried_once_for_all_windows(app, daemon, sshd):
    def refusals():
        return (sshd.folder / "log").read_text().count("authenticating user")

    before = refusals()
    add_host(daemon.paths, "box", "refused")
    hosts = [app.open().hosts.named("box") for _ in range(2)]
    app.until(lambda: all(host.connection.status is Status.REFUSED for host in hosts))
    app.until(lambda: refusals() > before)
    assert refusals() == before + 1
    app.act("host.reconnect")
    app.until(lambda: refusals() == before + 2)


def test_a_host_without_hived_is_offered_this_version(app, daemon, sshd):
    add_host(daemon.paths, "box", "far", "/nowhere/hived")
    window = app.open()
    window.come_forward("box", "")
    app.until(lambda: window.cut_off.headline.text() == "Hive is not installed on box")
    assert window.cut_off.remedy.text().startswith("Install")
