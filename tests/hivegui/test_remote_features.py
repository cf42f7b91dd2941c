"""The app's features on a project of another host, over a real ssh."""

import http.client
import os
import shlex
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit

from hivegui.activity.view import ActivityView
from hivegui.model.host import SessionHandle
from hivegui.panels.run_look import run_choice
from hivegui.parts.folder_field import FolderField
from tests.hivegui.test_runs import is_steady
from tests.hivegui.test_untrusted_host import follow_link
from tests.support.repository import repository, start_in_worktree, write
from tests.support.runs import Scripted
from tests.support.sshd import Sshd
from wire.remote.hosts import add_host, remove_host
from wire.topics.files import MAX_UPLOAD_BYTES
from wire.topics.ideas import ListIdeas
from wire.topics.plugins import EnablePlugin
from wire.topics.runs import RunState

SERVER = """
import http.server as h
server = h.HTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler)
print(f"http://localhost:{server.server_port}/page?a=1")
server.serve_forever()
"""


@pytest.fixture(scope="module")
def sshd():
    with Sshd() as server:
        server.far.start()
        yield server


@pytest.fixture
def hive(shared_daemon):
    yield shared_daemon
    remove_host(shared_daemon.paths, "box")


@pytest.fixture
def far(sshd, app, hive, monkeypatch):
    """The far daemon, which the open window knows as `box`."""
    monkeypatch.setenv("PATH", sshd.path())
    add_host(hive.paths, "box", "far")
    app.box = app.open().hosts.named("box")
    app.until(lambda: app.box.was_synced)
    yield sshd.far
    sshd.relay.restore()


def show(app, record):
    session = SessionHandle(app.box, record.id)
    app.window.selection.go_to(session)
    app.until(lambda: app.window.stage.pane and app.window.stage.pane.session == session)
    return app.window.stage.pane.view


def drop(view, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(view, QDragEnterEvent(QPointF(20, 20), *rest))
    QApplication.sendEvent(view, QDropEvent(QPointF(20, 20), *rest))


def test_drops_and_images_are_copied_and_each_program_gets_its_own_paths(app, far, hive, sshd):
    files = {"a b.bin": os.urandom(700_001), "empty": b""}
    write(hive.work, files)
    here = hive.new("cat")
    app.show(here)
    local_view = app.window.stage.pane.view
    view, typed, typed_here = show(app, far.new("cat")), [], []
    view.typed.connect(typed.append)
    local_view.typed.connect(typed_here.append)
    view.type_also_into([local_view])
    drop(view, *(hive.work / name for name in files))
    app.until(lambda: typed)
    copies = [Path(path) for path in shlex.split(typed.pop().decode())]
    assert {copy.name: copy.read_bytes() for copy in copies} == files and copies[0].is_relative_to(far.root)
    assert shlex.split(typed_here.pop().decode()) == [str(hive.work / name) for name in files]
    view.type_also_into([])

    image = QImage(3, 2, QImage.Format.Format_RGB32)
    image.fill(0x123456)
    QApplication.clipboard().setImage(image)
    view.paste()
    QApplication.clipboard().clear()
    app.until(lambda: typed)
    path = typed.pop().decode()
    assert path.startswith(far.paths.data) and QImage(path).pixel(0, 0) == 0xFF123456

    os.mkfifo(hive.work / "pipe")
    os.truncate(hive.work / "empty", MAX_UPLOAD_BYTES + 1)
    for name, why in {"pipe": "not a file", "empty": "limit of 100 MB", "gone": "cannot be read"}.items():
        drop(view, hive.work / "a b.bin", hive.work / name)
        app.wait_for_toast(why)

    kept = set(copies[0].parents[1].iterdir())
    os.truncate(hive.work / "empty", MAX_UPLOAD_BYTES)
    sshd.relay.bytes_per_s = 1_000_000
    for interrupt, why in ((lambda: app.press("Esc"), "it was cancelled"), (sshd.relay.cut, "went away")):
        said = []
        view.message.connect(said.append)
        drop(view, hive.work / "empty")
        app.wait_for_toast("Copying empty to box")
        # The toast may come while the file is still being read.
        app.until(lambda: set(copies[0].parents[1].iterdir()) > kept)
        app.type("k")
        assert typed.pop() == b"k"
        interrupt()
        app.until(lambda: why in said[-1] and set(copies[0].parents[1].iterdir()) == kept)  # noqa: B023
    assert not typed


def test_a_port_and_a_link_to_localhost_are_forwarded(app, far, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(QUrl(url)))
    write(far.work, {"page": "from afar"})
    view = show(app, far.new(sys.executable, "-c", SERVER))
    app.until(lambda: "page" in app.screen())
    port = QUrl(app.screen().strip()).port()
    app.act("session.port")
    app.until(lambda: opened)
    follow_link(view)
    app.until(lambda: len(opened) == 2)
    assert opened[1].toString() == f"{opened[0].toString()}page?a=1" and opened[0].port() != port
    browser = http.client.HTTPConnection(opened[0].host(), opened[0].port())
    browser.request("GET", "/page")
    assert browser.getresponse().read() == b"from afar"
    browser.close()


def test_activity_catches_up_on_a_host_that_was_added_later(app, sshd, hive, monkeypatch):
    monkeypatch.setenv("PATH", sshd.path())
    window = app.open()
    view = ActivityView(window.hosts, window.appearance.theme)
    view.setParent(window)
    view.show()
    record = sshd.far.new("cat")
    add_host(hive.paths, "box", "far")
    app.until(lambda: (box := window.hosts.named("box")) and box.was_synced)
    box = window.hosts.named("box")
    box.connection.start()
    view.show_session(SessionHandle(box, record.id))
    assert view.activity is None
    app.until(lambda: view.activity is not None)


def test_settings_show_the_plugins_of_the_chosen_host(app, far, hive):
    app.act("settings.plugins")
    (chooser,) = [each for each in app.sheet.findChildren(QComboBox) if each.accessibleName() == "Host"]
    chooser.setFocus()
    app.press("Down")
    assert chooser.currentText() == "box"
    (source,) = [
        each
        for each in app.sheet.findChildren(QLineEdit)
        if each.accessibleName() == "Plugin to install" and each.isVisible()
    ]
    source.setFocus()
    app.type("~/no-plugin\n")
    app.until(lambda: any(f"{far.home}/no-plugin" in each.text() for each in app.sheet.findChildren(QLabel)))


def test_features_work_on_the_host_beside_a_local_project_with_the_same_run_number(app, far, hive):
    (far.home / "only-there").mkdir()
    field = FolderField(app.window.appearance.theme, app.window.hosts.local)
    field.list.setParent(field)
    field.setText("~/only")
    field.browse()
    field.set_host(app.box)
    app.until(lambda: [choice.title for choice in field.list.choices] == ["only-there"])
    field.deleteLater()

    repository(hive.work)
    session, tree = start_in_worktree(far, repository(far.work), "fix", "sh", "-c", "echo needle; exec cat")
    write(tree, {"new.txt": "far away\n"})
    show(app, session)
    app.act("idea.capture")
    app.type("think\n")
    app.wait_for_toast("Added to the inbox")
    assert [len(each.call(ListIdeas(all=True))) for each in (far, hive)] == [1, 0]

    app.act("session.review")
    app.until(lambda: "new.txt" in [file.path for file in app.sheet.view.files])
    app.press("Esc")
    app.act("worktree.browse")
    app.until(lambda: app.sheet.tree and app.sheet.tree.branch == "fix")
    app.press("Alt+E")
    assert "That is on box" in app.sheet.error.text()
    app.press("Esc")

    hive.wait_for_text(hive.new("sh", "-c", "echo needle; exec cat").id, "needle")
    app.act("edit.search")
    app.type("needle")
    app.until(lambda: [c.detail for c in app.sheet.choices if c.icon] == ["work", "box · work"])
    app.press("Esc")

    far.call(EnablePlugin("session-notes"))
    app.until(lambda: "Plugins" in app.window.keymap.menus)
    app.act("palette.open")
    app.type("pin a note\n")
    app.until(lambda: app.sheet)
    app.type("soon\n")
    app.until(lambda: app.window.stage.pane.parent().surround.bars and not app.sheet)

    line = 'hived report done "$(hived ask "Which?")"'
    runs = [Scripted.start(each, f"### 1. {name}\n", line) for each, name in ((hive, "Here"), (far, "There"))]
    app.until(lambda: [ask.id for ask in app.window.hosts.asks()] == [1, 1])
    assert [run_choice(run, print).detail for run in app.window.hosts.runs()] == [
        "Run 1 · work · 0/1",
        "Run 1 on box · work · 0/1",
    ]
    app.act("go.asks")
    for answer, title in (("near", "Here"), ("far", "There")):
        app.until(lambda: is_steady(app) and title in app.sheet.card.asker.text())  # noqa: B023
        app.type(f"{answer}\n")
    app.until(lambda: [run.record.state for run in app.window.hosts.runs()] == [RunState.FINISHED] * 2)
    assert [(run.id, run.task("1").report) for run in runs] == [(1, "near"), (1, "far")]
