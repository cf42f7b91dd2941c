"""The window's thread starts no program and writes no file."""

import os
import sys
import threading
import traceback

from tests.support.repository import repository, start_in_worktree, write

WRITES = os.O_WRONLY | os.O_RDWR
SLOW_EVENTS = {"subprocess.Popen", "os.posix_spawn", "os.system", "os.rename", "sqlite3.connect"}
ACTIONS = ("session.review", "worktree.browse", "view.larger", "view.sidebar", "grid.all")


class SlowCalls:
    """An audit hook cannot be removed, so it is only switched off."""

    def __enter__(self):
        self._found, self._thread = [], threading.get_ident()
        sys.addaudithook(self._note)
        return self._found

    def __exit__(self, *_):
        self._thread = None

    def _note(self, event, arguments):
        writes = event == "open" and arguments[2] & WRITES
        if (writes or event in SLOW_EVENTS) and threading.get_ident() == self._thread:
            self._found.append((event, str(arguments[0]), traceback.format_stack(limit=6)))


def test_everyday_work_starts_no_program_and_writes_no_file_on_it(app, daemon, monkeypatch):
    # In a fresh checkout, the first import of a sheet would write its bytecode.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    session, path = start_in_worktree(daemon, repository(daemon.work / "repo"), "work")
    write(path, {"new.py": "print(1)\n"})
    other = daemon.shell(name="other")
    window = app.open()
    with SlowCalls() as found:
        for record in (other, session):
            app.show(record)
            app.type("x")
        window.resize(900, 600)
        for action in ACTIONS:
            app.act(action)
            app.settle()
            app.press("Esc")
    assert found == []
