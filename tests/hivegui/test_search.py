import sys

from PySide6.QtCore import QObject, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtTest import QTest

from hivegui.activity.resources import ResourcesView
from hivegui.parts.choices import ChoiceList
from hivegui.search.history import HistorySheet
from hivegui.theme.widgets import RowButton
from tests.support.views import screen_text
from wire.topics.sessions import Size


def listed(app):
    return [choice.title for choice in app.sheet.choices]


def copied(app):
    QGuiApplication.clipboard().clear()
    app.act("edit.copy")
    return QGuiApplication.clipboard().text()


def test_a_result_opens_at_its_line_in_a_live_a_full_screen_and_an_archived_session(app, daemon):
    wide = "日本 e\u0301 " * 30 + "Needle in a long line"
    scripts = {
        "live": f"echo twin needle; echo first; seq 3000; echo twin needle; echo second; seq 99; echo {wide}",
        "full": r"echo needle behind; seq 99; printf '\033[?1049h'",
        "old": "seq 500; echo old NEEDLE",
    }
    for name, script in scripts.items():
        session = daemon.new(
            "sh", "-c", f"{script}; seq 200; echo ready; exec cat", name=name, size=Size(41, 9)
        )
        daemon.wait_for_text(session.id, "ready")
    daemon.run("session", "archive", "old")
    app.open()

    app.press("Ctrl+Alt+Shift+F")
    app.type("needle")
    wanted = ["live", wide, "twin needle", "twin needle", "full", "needle behind", "old", "old NEEDLE"]
    app.until(lambda: listed(app) == wanted and len(app.sheet.choice.matched) == 6)
    app.press("Return")
    app.until(lambda: not app.sheet and copied(app) == "Needle")
    assert app.selected.name == "live" and "Needle" in app.screen().replace("\n", "")

    def choose(*keys):
        app.act("edit.search")
        app.until(lambda: listed(app) == wanted)
        app.press(*keys, "Return")

    choose("Down")
    app.until(lambda: "twin needle\nsecond" in app.screen())
    app.act("edit.search")
    app.until(lambda: listed(app) == wanted)
    rows = app.sheet.findChild(ChoiceList)
    QTest.mouseClick(
        rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.visualRect(rows.model().index(3)).center()
    )
    app.until(lambda: "twin needle\nfirst" in app.screen())
    choose("Down", "Down", "Down")
    app.until(lambda: isinstance(app.sheet, HistorySheet) and "needle behind" in screen_text(app.sheet.view))
    assert app.selected.name == "full"
    app.press("Esc")
    app.until(lambda: listed(app) == wanted)

    app.press("Alt+R")
    app.type("(")
    app.until(lambda: "cannot be used" in app.sheet.nothing.text())
    app.type("old )N.+E\n")
    app.until(lambda: isinstance(app.sheet, HistorySheet) and copied(app) == "old NEEDLE")
    assert "500\nold NEEDLE" in screen_text(app.sheet.view)
    assert (daemon.session(session.id).archived, daemon.session(session.id).pid) == (True, None)
    app.press("Alt+Return")
    app.wait_for_selection("old")


class Browser(QObject):
    def __init__(self):
        super().__init__()
        self.opened = []

    @Slot(QUrl)
    def open(self, url):
        self.opened.append(url.toString())


LISTEN = "import socket; s = socket.create_server(('127.0.0.1', 0)); input(f'port {s.getsockname()[1]}.')"


def test_the_inspector_measures_only_while_it_shows_and_opens_a_port(app, daemon, request):
    browser = Browser()
    QDesktopServices.setUrlHandler("http", browser, "open")
    request.addfinalizer(lambda: QDesktopServices.unsetUrlHandler("http"))
    session = daemon.new(sys.executable, "-c", LISTEN)
    url = "http://localhost:{}/".format(daemon.wait_for_text(session.id, r"port (\d+)\.")[1])
    inspector = app.open().inspector
    app.press("Ctrl+Alt+Shift+O")
    app.until(lambda: browser.opened == [url])
    assert not inspector.findChildren(ResourcesView)

    app.act("view.activity")
    view = inspector.resources
    app.until(lambda: view.ports)
    labels = view.figures.labels
    assert labels["Processes"].text() == "1" and labels["Memory"].text().endswith(" MB")
    QTest.mouseClick(view.findChild(RowButton), Qt.MouseButton.LeftButton)
    assert browser.opened == [url, url]
    daemon.type_line(session.id, "")
    app.until(lambda: not view.ports)
    app.act("view.activity")
    assert not view.timer.isActive()
