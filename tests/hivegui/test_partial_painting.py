"""Views that paint only what has changed must show what painting them whole would."""

import random

import msgspec
import numpy
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from hivegui.runs.view import open_run
from hivegui.transcript.view import TranscriptView
from tests.support.repository import repository
from wire.topics.runs import NewRun
from wire.topics.tasks import TasksChanged, TaskState
from wire.topics.transcript import Entry, EntryChanged, FileEdit, Kind

# A smooth line that an edge cuts off is shaded a little differently.
ROUNDING = 8
NOTHING_HELD = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def stale_pixels(widget):
    window = widget.window()
    QApplication.processEvents()
    area = widget.rect().translated(widget.mapTo(window, QPoint()))
    pictures = window.screen().grabWindow(window.winId(), *area.getRect()), window.grab(area)
    images = [each.toImage().convertToFormat(QImage.Format.Format_RGB32) for each in pictures]
    shown, whole = (numpy.frombuffer(image.constBits(), numpy.uint8).astype(int) for image in images)
    return numpy.count_nonzero(abs(shown - whole) > ROUNDING)


def roll(widget, x, y):
    way = QPoint(x, y)
    widget.wheelEvent(
        QWheelEvent(QPointF(), QPointF(), way, way, *NOTHING_HELD, Qt.ScrollPhase.NoScrollPhase, False)
    )


def test_a_transcript_and_a_graph_leave_no_stale_pixel(app, daemon, qtbot):
    repository(daemon.work)
    project, window, dice = daemon.new("cat").project, app.open(), random.Random(1)
    plan = "".join(f"### {n}. Part {n}\nDepends on: {n // 3 or 'none'}\n" for n in range(1, 60))
    run = daemon.call(NewRun(plan_text=plan, project=project, shell_line="true"))
    runs = window.hosts.local.runs
    app.until(lambda: run.id in runs.by_id)
    open_run(window.context, window.hosts.local, run.id)
    app.until(lambda: app.sheet.mirror.is_loaded)
    app.sheet.show_tab("graph")
    graph, tasks = app.sheet.pages["graph"], list(app.sheet.mirror.tasks.values())
    for turn in range(16):
        if turn % 2:
            app.press("+" if turn < 4 else "-")
        QApplication.processEvents()
        for _ in range(dice.randint(1, 2)):
            roll(graph, dice.randint(-60, 60), dice.randint(-60, 60))
        changed = msgspec.structs.replace(tasks[turn], state=TaskState.DONE)
        runs.receive(TasksChanged(run=run.id, records=[changed]))
        assert stale_pixels(graph) == 0

    qtbot.addWidget(view := TranscriptView(window.keymap))
    view.resize(500, 400)
    view.show()
    edit = Entry(Kind.TOOL, "", "Edit", "completed", edits=[FileEdit("a", "one\ntwo", "one\n2")])
    view.show_entries([edit, Entry(Kind.AGENT, "First")])
    for _ in range(40):
        for _ in range(dice.randint(1, 2)):
            match dice.randrange(6):
                case 0 | 1:
                    roll(view.page, 0, dice.randint(-150, 100))
                case 2:
                    view.apply(EntryChanged(0, dice.choice([edit, Entry(Kind.USER, "Short")])))
                case _:
                    view.apply(EntryChanged(1, more=dice.choice([" more" * 9, "\n\nNext", "\n\n- item"])))
            view.page.lay_out()
        assert stale_pixels(view) == 0
