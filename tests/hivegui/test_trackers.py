"""Trackers as live tables."""

import csv
import json

from PySide6.QtGui import QGuiApplication

from hivegui.parts.questions import ConfirmSheet
from hivegui.runs.task import TaskSheet
from hivegui.trackers.rows import STRETCH_ROWS
from tests.support.repository import repository
from wire.topics.tasks import TaskState
from wire.topics.trackers import CreateTracker, PutRows, QueryTrackers


def current_cell(table):
    return table.currentIndex().data()


def copied(app):
    clipboard = QGuiApplication.clipboard()
    clipboard.clear()
    app.press("Ctrl+C")
    app.until(clipboard.text)
    return clipboard.text()


def test_a_table_keeps_its_place_as_rows_change_and_is_sorted_filtered_copied_and_exported(app, daemon):
    project, long = daemon.new("cat").project, "long " * 1000

    def put(*rows):
        daemon.call(PutRows("sites", json.dumps(rows), project))

    app.open()
    app.act("tracker.open")
    sheet = app.sheet
    app.settle()
    assert not sheet.table
    daemon.call(CreateTracker("sites", "name", ["note"], project=project))
    put(*({"name": f"m{number:04}"} for number in range(3000)))
    put({"name": "m0000", "note": "=1+1"}, {"name": "m0001", "note": long})
    app.until(lambda: sheet.count.text() == "3,000 rows" and sheet.table.rows.held[1].cells[1])
    table, bar = sheet.table, sheet.table.verticalScrollBar()
    app.press("Shift+Down", "Shift+Right")
    assert copied(app) == f"m0000\t'=1+1\nm0001\t{long}\n"

    app.press("Left", "S", "S")
    app.until(lambda: current_cell(table) == "m2999")
    app.press("End")
    app.until(lambda: current_cell(table) == "m0000")
    app.press("Up", "Up")
    assert len(table.rows.held) <= STRETCH_ROWS
    for count, letter in ((3, "x"), (1000, "z")):
        top, total = bar.value(), table.rows.total + count
        put(*({"name": f"{letter}{number}"} for number in range(count)))
        app.until(lambda total=total: table.rows.total == total)
        assert (current_cell(table), bar.value()) == ("m0002", top + count)
    daemon.call(QueryTrackers("DELETE FROM sites WHERE name LIKE 'z%'", project=project))
    app.until(lambda: table.rows.total == 3003)
    assert (copied(app), bar.value()) == ("m0002", top)

    daemon.kill_daemon()
    put({"name": "m0002", "note": "back"})
    app.until(lambda: table.currentIndex().siblingAtColumn(2).data() == "back")

    app.type("/m001")
    app.until(lambda: sheet.count.text() == "10 of 3,003 rows")
    app.press("Esc")
    app.until(lambda: sheet.count.text() == "3,003 rows")

    file = daemon.home / "sites.csv"
    file.write_text("mine")
    app.press("Alt+E", "Return")
    app.until(lambda: isinstance(app.sheet, ConfirmSheet))
    assert file.read_text() == "mine"
    app.press("Tab", "Return")
    app.until(lambda: app.sheet is sheet)
    lines = list(csv.reader(file.read_text("utf-8-sig").splitlines()))
    assert len(lines) == 3004 and lines[1] == ["m0000", "'=1+1"]


def test_a_table_is_painted_again_when_a_row_in_view_changes_and_not_for_another(app, daemon, monkeypatch):
    project, painted = daemon.new("cat").project, []

    def put_and_wait(position, note):
        painted.clear()
        daemon.call(PutRows("sites", json.dumps({"name": position, "note": note}), project))
        app.until(lambda: repr(table.rows.held[position].cells[1]) == repr(note))
        app.settle()

    daemon.call(CreateTracker("sites", "name", ["note"], project=project))
    daemon.call(PutRows("sites", json.dumps([{"name": n, "note": 1} for n in range(200)]), project))
    app.open()
    app.act("tracker.open")
    app.until(lambda: app.sheet.table and app.sheet.table.rows.held)
    table = app.sheet.table
    monkeypatch.setattr(table, "_paint_row", lambda _, row, *place: painted.append(row.cells))
    put_and_wait(1, 2)
    put_and_wait(0, 1.0)
    assert repr(painted[0]) == "[0, 1.0]"
    put_and_wait(199, 2)
    assert not painted


def test_a_dead_letter_opens_from_its_row_and_its_run_has_no_plan(app, daemon):
    repository(daemon.work)
    project = daemon.new("cat").project
    daemon.call(CreateTracker("sites", "name", ["note"], project=project))
    daemon.call(PutRows("sites", '[{"name": "a", "note": "known"}, {"name": "b"}]', project))
    app.open()
    app.act("tracker.open")
    sheet, options = app.sheet, ("--command", "true", "--limit", "retries=0")
    daemon.run("fanout", "sites", "--where", "note IS NULL", "--prompt", "Visit {{name}}", *options)
    app.until(
        lambda: sheet.table and [r.state for r in sheet.table.rows.held.values()] == [None, TaskState.FAILED]
    )
    app.press("Return")
    app.wait_for_toast("No fan-out")
    app.press("Down", "Return")
    app.until(lambda: isinstance(app.sheet, TaskSheet))
    assert "No report" in app.sheet.pages["report"].toPlainText()
    app.until(lambda: [each.record.task for each in app.window.hosts.archived()] == ["sites.2"])
    app.press("3")
    app.until(lambda: "Visit b" in app.sheet.pages["brief"].toPlainText())
    app.press("Esc")
    assert app.sheet is sheet and sheet.table.hasFocus()
    app.act("run.open")
    app.press("Return")
    assert list(app.sheet.tabs.buttons) == ["board", "graph", "log"]
