"""Hidden sessions that animate, and silent ones.

Forty-nine sessions that nobody watches each write sixty times a second, in Hive and in a detached tmux. The
two take turns twice. A figure is the mean CPU time of the daemon or the server. Hive's journal is on. Each of
its turns lasts for a whole round of compressing the histories, and is charged its share of the checkpoints
that come every few minutes. One is timed here, on a terminal with as much output as a session then has.

- A spinner: the program is launched as Claude and draws its screen. It reports nothing, so its state has to
  be read from that screen, and every session must be seen to be working. Afterwards five are left at rest and
  five are ended, one at a time, and Hive has a second to know it. The worst times are given.
- Scrolling: a coloured line each time.

Then fifty shells are left at their prompts, and the daemon's CPU time is read over 10 seconds, from 8 seconds
after their last output. That is done again while a task waits for an answer and another run for approval.

The targets are half of tmux's CPU time, and 0.1% of a core in silence.
"""

import contextlib
import os
import shlex
import signal
import statistics
import subprocess
import time

from hived.store.journal import Journal
from hived.terminals.recorder import MAX_SEGMENT_AGE_S
from hived.terminals.replay import make_checkpoint, terminal_from
from hived.terminals.upkeep import REST_S, RESTLESS_S
from tests.bench import inputs, peers
from tests.bench.cpu import percent_of_core
from tests.bench.hive import Hive
from tests.bench.parts.memory import tmux_server
from tests.bench.parts.runs import new_repository, start
from tests.bench.plan import HISTORY_LINES, SIZE, program
from tests.bench.report import figure, milliseconds
from tests.bench.timing import seconds_of, take_turns, wait_for
from tests.support.runs import plan_of
from wire.topics.asks import ListAsks
from wire.topics.sessions import ListSessions, NewSession
from wire.vt import snapshot

SILENT_PERCENT = 0.1
ERASE_SPINNER = b"\x1b7\x1b[5A\r\x1b[K\x1b8"


def run(plan):
    (lines := plan.new_folder() / "lines").write_text(inputs.lines(plan, inputs.colour, 1000))
    scrolled = lines.read_text() * int(MAX_SEGMENT_AGE_S * 60 / 1000)
    spinner = animating(plan, "A spinner", program("spinner"), inputs.lines(plan, inputs.plain, 60), "claude")
    rest_s, exit_s = longest_to_notice(plan)
    spinner["Measured"] += f". A rest is seen in {milliseconds(rest_s)}, an exit in {milliseconds(exit_s)}"
    spinner["Met"] &= max(rest_s, exit_s) <= 1
    return [spinner, animating(plan, "Scrolling", program("streamer", lines), scrolled), *silent(plan)]


def animating(plan, name, argv, history, agent=None):
    count = plan.scale(49, 3)

    def of_hive():
        with in_hive(plan, argv, count, agent) as hive:
            return steady_percent(plan, hive.processes()[0], RESTLESS_S + REST_S)

    def of_tmux():
        with in_tmux(plan, argv, count) as server:
            return steady_percent(plan, server, 4)

    turns = take_turns(plan, {"Hive": of_hive, "tmux": of_tmux}, plan.scale(2, 1), lambda turn: turn())
    ours, theirs = map(statistics.mean, turns.values())
    ours += (checkpoints := 100 * count * checkpoint_s(plan, history) / MAX_SEGMENT_AGE_S)
    measured = f"{ours:.1f}% of a core ({checkpoints:.1f}% for checkpoints), and tmux {theirs:.1f}%"
    return figure(f"{name}, in {count} sessions", measured, f"{theirs / 2:.1f}%", ours <= theirs / 2)


def steady_percent(plan, process, span_s):
    time.sleep(plan.scale(3, 0))
    return percent_of_core([process], plan.scale(span_s, 1))[0]


def checkpoint_s(plan, history):
    """The CPU time that one takes."""
    terminal = terminal_from(history.replace("\n", "\r\n").encode(), SIZE, HISTORY_LINES)
    while terminal.compress_step():
        pass
    journal, start = Journal(str(plan.new_folder())), time.thread_time()
    for _ in range(3):
        journal.save_checkpoint(make_checkpoint(1, snapshot.encode(terminal), HISTORY_LINES))
    return (time.thread_time() - start) / 3


def longest_to_notice(plan):
    with in_hive(plan, program("spinner"), plan.scale(49, 3), "claude") as hive:
        time.sleep(plan.scale(3, 0))
        sessions = hive.call(ListSessions())[: plan.scale(10, 2)]
        rests_s = [seconds_of(rest, hive, each) for each in sessions[::2]]
        return max(rests_s), max(seconds_of(end, hive, each) for each in sessions[1::2])


def rest(hive, session):
    os.kill(session.pid, signal.SIGSTOP)
    descriptor = os.open(f"/proc/{session.pid}/fd/1", os.O_WRONLY | os.O_NOCTTY)
    os.write(descriptor, ERASE_SPINNER)
    os.close(descriptor)
    wait_for_state(hive, session, "idle")


def end(hive, session):
    os.kill(session.pid, signal.SIGKILL)
    wait_for_state(hive, session, "exited")


def wait_for_state(hive, session, state):
    wait_for(lambda: (session.id, state) in ((s.id, s.state) for s in hive.call(ListSessions())), state)


@contextlib.contextmanager
def in_hive(plan, argv, count, agent):
    hive = Hive(plan)
    hive.environment |= {"HOME": str(hive.folder), "PATH": f"{hive.folder}:/usr/bin:/bin"}
    if agent:
        (hive.folder / agent).write_text(f"#!/bin/sh\nexec {shlex.join(argv)}\n")
        (hive.folder / agent).chmod(0o755)
    with hive:
        for _ in range(count):
            hive.call(NewSession(agent=agent, argv=[] if agent else argv, cwd=str(hive.folder), size=SIZE))
        wait_for(lambda: all(each.state == "working" for each in hive.call(ListSessions())), "all to work")
        yield hive


@contextlib.contextmanager
def in_tmux(plan, argv, count):
    with peers.tmux(plan, argv) as (*tmux, _):
        for _ in range(count - 1):
            subprocess.run([*tmux, "new-window", "-d", *argv], check=True)
        yield tmux_server(tmux)


def silent(plan):
    with Hive(plan) as quiet, Hive(plan) as waiting:
        for hive in (quiet, waiting):
            for _ in range(plan.scale(50, 3)):
                hive.new_session(["sh"])
        start(waiting, new_repository(plan), plan_of(""), approve=False)
        start(waiting, new_repository(plan), plan_of(""), "hived ask May I?")
        wait_for(lambda: waiting.call(ListAsks()), "the ask")
        daemons = [hive.processes()[0] for hive in (quiet, waiting)]
        time.sleep(plan.scale(8, 0))
        percents = percent_of_core(daemons, plan.scale(10, 1))
    return [
        figure(name, f"{percent:.3f}% of a core", f"{SILENT_PERCENT}%", percent < SILENT_PERCENT)
        for name, percent in zip(("All silent", "The same, while runs wait"), percents, strict=True)
    ]
