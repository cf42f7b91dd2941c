"""Works a window as a user does: keys go to whichever widget has the keyboard."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from hivegui.model.host import SessionHandle
from hivegui.workspace.windows import OpenWindows
from tests.support.daemon import DEADLINE_S
from tests.support.views import screen_text
from wire.topics.daemon import GetStatus


class Driver:
    def __init__(self, qapp, qtbot, hive):
        self._qapp, self._qtbot, self._hive = qapp, qtbot, hive
        self.windows = None

    def open(self, synced=True):
        self.windows = self.windows or OpenWindows(self._qapp, self._hive.paths)
        self.window = self.windows.open(self.windows.places.last)
        self.until(self.window.isActiveWindow)
        if synced:
            self.until(lambda: self.window.hosts.local.was_synced)
        return self.window

    def close(self):
        if self.windows:
            self.windows.quit()
            self.windows.places.flush()
            self.windows.deleteLater()
            self._qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.windows = None

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=DEADLINE_S * 1000)

    def press(self, *chords):
        for chord in chords:
            keys = QKeySequence(chord)[0]
            self._click(keys.key(), keys.keyboardModifiers())

    def type(self, text):
        for character in text:
            self._click(Qt.Key.Key_Return if character == "\n" else character)

    def _click(self, *key):
        self._let_sheet_in()
        QTest.keyClick(self._qapp.focusWidget(), *key)
        self._let_sheet_in()

    def _let_sheet_in(self):
        """As a real key does on its way through the window."""
        for window in self.windows.all if self.windows else ():
            window.sheets.entrance.hurry()

    def act(self, action_id):
        self.window.keymap.trigger(action_id)
        self._let_sheet_in()

    def settle(self):
        """Waits until the window and the daemon have each taken in what the other has sent."""
        self._qapp.processEvents()
        answers = []
        self.connection.call(GetStatus(), answers.append)
        self.until(lambda: answers)

    def handle(self, record):
        return SessionHandle(self.window.hosts.local, record.id)

    def show(self, record):
        self.window.selection.go_to(self.handle(record))
        self.wait_for_selection(record.name)

    @property
    def selected(self):
        session = self.window.selection.session
        return session and session.record

    @property
    def sheet(self):
        self._let_sheet_in()
        return self.window.sheets.sheet

    @property
    def connection(self):
        return self.window.hosts.local.connection

    def screen(self):
        pane = self.window.stage.pane
        return screen_text(pane.view) if pane else ""

    def sidebar(self):
        model = self.window.sidebar.tree.model()
        projects = [model.item(row) for row in range(model.rowCount())]
        return {p.text(): [p.child(row).text() for row in range(p.rowCount())] for p in projects}

    def wait_for_selection(self, name):
        self.until(lambda: self.selected and self.selected.name == name)

    def wait_for_line(self, line):
        self.until(lambda: line in map(str.strip, self.screen().splitlines()))

    def wait_for_toast(self, words):
        toast = self.window.toast
        self.until(lambda: toast.isVisible() and words in toast.label.text())
