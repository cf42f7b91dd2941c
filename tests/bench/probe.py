"""A real window that times itself, for what pixels cannot tell. It runs in a process of its own."""

import contextlib
import itertools
import json
import pkgutil
import subprocess
import sys
import time

from tests.bench.display import private_display
from tests.bench.timing import PATIENCE_S

WINDOW_PX = (1920, 1080)


def ask(hive, name, *arguments):
    """What a function returns, given a window on this Hive. One in another file is `module:name`."""
    with private_display() as display:
        argv = [sys.executable, "-m", __name__, name, json.dumps(arguments)]
        return json.loads(subprocess.check_output(argv, env=hive.on(display), timeout=PATIENCE_S))


def frames(window, seconds):
    from hivegui.terminal.canvas import Canvas
    from tests.support.views import screen_text

    window.keymap.trigger("grid.all")
    # Histories come only over an idle connection, which on a slow machine this never is.
    until(lambda: len(window.stage.shown) == len(window.stage.places))
    until(lambda: all(screen_text(tile.pane.view) for tile in window.stage.shown))
    run_for(1)
    counted = []
    for tile in window.stage.shown:
        tile.findChild(Canvas).refreshing.connect(lambda: counted.append(None))
    start = time.process_time()
    run_for(seconds)
    each = len(counted) / len(window.stage.shown)
    result = len(window.stage.shown), (time.process_time() - start) / each, each / seconds
    # The next window opens as this one is left.
    window.keymap.trigger("grid.all")
    return result


def openings(window, rounds):
    results, trigger = {}, window.keymap.trigger

    def time_step(name, step, is_ready=lambda: True):
        run_for(0.3)
        start = time.perf_counter()
        step()
        until(is_ready)
        results.setdefault(name, []).append(time.perf_counter() - start)

    sessions = window.hosts.sessions()
    for turn in range(rounds):
        trigger("view.sidebar")
        time_step("The sidebar", lambda: trigger("view.sidebar"), window.sidebar.isVisible)
        time_step("The sidebar, filtered", lambda: window.sidebar.field.setText("1"))
        window.sidebar.field.clear()
        time_step("The palette", lambda: trigger("palette.open"), lambda: window.sheets.sheet)
        time_step("The palette, searched", lambda: window.sheets.sheet.query.setText("cta 1"))
        window.sheets.dismiss()
        window.selection.go_to(sessions[len(sessions) * turn // rounds])
        time_step("A grid", lambda: trigger("grid.all"), lambda: has_text(window))
        trigger("grid.all")
        time_step("The same grid again", lambda: trigger("grid.all"), lambda: has_text(window))
        tiles = len(window.stage.shown)
        trigger("grid.all")
    return results, tiles


def inbox(window, rounds):
    def seconds_to(action, argument):
        run_for(0.3)
        start = time.perf_counter()
        action(argument)
        until(lambda: window.sheets.sheet.choices)
        window.repaint()
        return time.perf_counter() - start

    opened, searched = [], []
    for _ in range(rounds):
        opened.append(seconds_to(window.keymap.trigger, "idea.inbox"))
        searched.append(seconds_to(window.sheets.sheet.query.setText, "slow e"))
        window.sheets.dismiss()
    return {"The inbox, opened": opened, "The inbox, searched": searched}


def review(window, rounds, frames):
    def seconds_to(step, is_ready):
        run_for(0.3)
        start = time.perf_counter()
        step()
        until(is_ready)
        window.repaint()
        return time.perf_counter() - start

    def scroll(view, step_px):
        bar, times = view.verticalScrollBar(), []
        for _ in range(frames):
            start = time.perf_counter()
            bar.setValue((bar.value() + step_px) % bar.maximum())
            until(lambda: True)
            times.append(time.perf_counter() - start)
            run_for(max(0, 0.016 - times[-1]))
        return times

    def open_review():
        window.keymap.trigger("session.review")

    opened = [seconds_to(open_review, lambda: window.sheets.sheet.view.files) for _ in range(rounds)]
    sheet, scrolled = window.sheets.sheet, {}
    view, patch = sheet.view, sheet.changes.patch
    for name, is_split in (("unified", False), ("side by side", True)):
        view.set_split(is_split)
        scrolled[f"{name}, by the wheel"] = scroll(view, 3 * view.code.height)
        scrolled[f"{name}, by the page"] = scroll(view, view.height())
    view.set_split(False)
    drawn = []
    for _ in range(rounds):
        sheet.browser.show_patch(b"")
        until(lambda: not view.files)
        drawn.append(seconds_to(lambda: sheet.browser.show_patch(patch), lambda: view.files))
    return len(view.files), sum(file.added + file.removed for file in view.files), opened, drawn, scrolled


def transcript(window, name, rounds, words):
    from wire.topics.transcript import Prompt

    first, opened, frames = window.selection.session, [], []
    session = next(each for each in window.hosts.sessions() if each.record.name == name)
    for _ in range(rounds):
        window.selection.go_to(first)
        if tile := window.stage.tiles.pop(session, None):
            tile.release()
        run_for(0.3)
        start = time.perf_counter()
        window.selection.go_to(session)
        until(lambda: window.stage.pane.transcript.page.placed)
        opened.append(time.perf_counter() - start)
    view = window.stage.pane.transcript
    count, painted = len(view.book.entries), []
    view.page.laid_out.connect(lambda: painted.append(time.perf_counter()))
    session.host.connection.tell(Prompt(session.id, f"stream {words}"))
    until(lambda: "word0" in view.book.entries[-1].text)
    painted.clear()
    with blocks() as stalls:
        until(lambda: f"word{words - 1}" in view.book.entries[-1].text)
    rate = len(painted) / sum(stalls)
    for _ in range(words // 10):
        start = time.perf_counter()
        view.page.scroll_by(-3 * view.page.line_px)
        until(lambda: True)
        frames.append(time.perf_counter() - start)
    return count, opened, rate, stalls, frames


def board(window, run_id, rounds, frames):
    import msgspec
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtGui import QWheelEvent

    from hivegui.actions.runs import show_run
    from hivegui.model.runs import RunHandle
    from wire.topics.tasks import TasksChanged, TaskState

    def open_board():
        show_run(window.context, RunHandle(host, run_id))
        window.sheets.sheet.show_tab("board")

    def turn(widget):
        down = QPoint(0, 120 * next(ways))
        plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        widget.wheelEvent(QWheelEvent(QPointF(), QPointF(), QPoint(), down, *plain))

    def move():
        task = msgspec.structs.replace(next(tasks), state=next(states))
        host.runs.receive(TasksChanged(run=run_id, records=[task]))

    host, opened, graphed = window.hosts.local, [], []
    for _ in range(rounds):
        opened.append(_seconds_to(open_board, lambda: window.sheets.sheet.mirror.is_loaded, 0.3))
        graphed.append(_seconds_to(lambda: window.sheets.sheet.show_tab("graph"), rest_s=0.3))
    sheet, ways = window.sheets.sheet, itertools.cycle([-1] * 10 + [1] * 10)
    tasks, states = itertools.cycle(list(sheet.mirror.tasks.values())), itertools.cycle(TaskState)
    graph, pending = sheet.pages["graph"], sheet.pages["board"].columns[TaskState.PENDING]
    timed = {"the graph, panned": [_seconds_to(lambda: turn(graph)) for _ in range(frames)]}
    graph.fit()
    timed["the whole graph, as a task changes"] = [_seconds_to(move) for _ in range(frames)]
    sheet.show_tab("board")
    timed["the board, scrolled"] = [_seconds_to(lambda: turn(pending)) for _ in range(frames)]
    timed["the board, as a task changes"] = [_seconds_to(move) for _ in range(frames)]
    return {"the board, opened": opened, "the graph, opened": graphed}, timed


def table(window, rounds, frames):
    def seconds_to_rows(step):
        before = view.rows.held
        return _seconds_to(step, lambda: view.rows.held is not before and bar.value() in view.rows.held, 0.3)

    def scroll(rows):
        return [_seconds_to(lambda: bar.setValue(bar.value() + rows), rest_s=0.008) for _ in range(frames)]

    def has_rows():
        return window.sheets.sheet.table and window.sheets.sheet.table.rows.held

    opened = [
        _seconds_to(lambda: window.keymap.trigger("tracker.open"), has_rows, 0.3) for _ in range(rounds)
    ]
    sheet, turns = window.sheets.sheet, range(1, rounds + 1)
    view, bar = sheet.table, sheet.table.verticalScrollBar()
    scrolled = {"the wheel": scroll(3), "the page key": scroll(bar.pageStep())}
    shown = {
        "opened": opened,
        "sorted": [seconds_to_rows(lambda n=n: view.sort_by(n)) for n in turns],
        "a jump, sorted": [seconds_to_rows(lambda n=n: bar.setValue(bar.maximum() // n)) for n in turns],
        "filtered": [seconds_to_rows(lambda n=n: sheet.filter.setText(f"stars {n}")) for n in turns],
    }
    return shown, scrolled


@contextlib.contextmanager
def blocks():
    """Yields a list that afterwards has the times between the ticks of a 1 ms timer."""
    from PySide6.QtCore import Qt, QTimer

    ticks, gaps = [time.perf_counter()], []
    clock = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()
    yield gaps
    clock.stop()
    gaps += [later - earlier for earlier, later in itertools.pairwise([*ticks, time.perf_counter()])]


def _seconds_to(step, is_ready=lambda: True, rest_s=0.0):
    run_for(rest_s)
    start = time.perf_counter()
    step()
    until(is_ready)
    return time.perf_counter() - start


def has_text(window):
    shown = window.stage.shown
    return 0 < len(shown) == len(window.stage.places) and all(tile.pane.view.position for tile in shown)


def until(condition):
    """Returns once the condition holds and all that has changed is painted."""
    from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop

    while not condition() or _is_opening_a_sheet():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)


def _is_opening_a_sheet():
    from PySide6.QtWidgets import QApplication

    sheets = (window.sheets.sheet for window in QApplication.topLevelWidgets() if hasattr(window, "sheets"))
    return any(sheet and not (sheet.isVisible() and sheet.updatesEnabled()) for sheet in sheets)


def run_for(seconds):
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def main():
    from hivegui.desktop import open_application
    from hivegui.model.place import Place
    from hivegui.workspace.windows import OpenWindows
    from wire.paths import Paths

    windows = OpenWindows(open_application("hivegui"), Paths.from_environment())
    window = windows.open(Place())
    window.setGeometry(0, 0, *WINDOW_PX)
    until(lambda: has_text(window))
    function = globals().get(sys.argv[1]) or pkgutil.resolve_name(sys.argv[1])
    print(json.dumps(function(window, *json.loads(sys.argv[2]))))
    window.close()
    windows.places.flush()


if __name__ == "__main__":
    main()
