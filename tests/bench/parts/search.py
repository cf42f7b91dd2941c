"""Searching 50 sessions of 10,000 lines.

Hive and tmux hold the same text, a different build log in each session, with one line in it to find. The
clock runs around the real `hived search`, and around a shell loop that pipes each pane's
`capture-pane -p -J -S -` to grep. Every round has a new daemon and a new tmux server, which are left to
come to rest, so that its first search is the first ever. The peers take turns, and figures are medians.

The target is half of tmux's time. Beside it are Hive's times with a full-screen program in front of every
history, and with every session archived and the daemon replaced.
"""

import shlex
import statistics
import subprocess
import time
from collections import defaultdict

from hived.terminals.upkeep import REST_S
from tests.bench import inputs, peers
from tests.bench.hive import Hive
from tests.bench.peaks import memory_bytes
from tests.bench.plan import HISTORY_LINES
from tests.bench.report import figure, megabytes, milliseconds
from tests.bench.timing import settle, wait_for
from wire.topics.sessions import ArchiveSession
from wire.topics.terminal import Send

NEEDLE = "Linker error 4711"
REGEX = "Linker (error|warning) [0-9]+$"
END = "the end"
COMPARED = {"First search": [NEEDLE], "Repeated search": [NEEDLE], "Regular expression": ["--regex", REGEX]}


def run(plan):
    files = [history_file(plan, number) for number in range(plan.scale(50, 3))]
    programs = [["sh", "-c", 'stty -echo; exec cat "$0" -', str(file)] for file in files]
    results = defaultdict(list)
    rounds = plan.scale(3, 1)
    for number in range(rounds):
        with Hive(plan) as hive, peers.tmux(plan, programs[0]) as (*tmux, _):
            sessions = fill(hive, tmux, programs)
            rest(plan)
            for name, arguments in COMPARED.items():
                turns = [("hive", in_hive, hive), ("tmux", in_tmux, tmux)]
                for peer, search, target in turns[:: -1 if number % 2 else 1]:
                    settle(plan)
                    results[name, peer].append(seconds_to_find(len(files), search, target, arguments))
            if number == rounds - 1:
                alone = measure_alone(plan, hive, sessions)
    rows = []
    for name in COMPARED:
        hive_s, tmux_s = (statistics.median(results[name, peer]) for peer in ("hive", "tmux"))
        measured = f"{milliseconds(hive_s)}, and tmux {milliseconds(tmux_s)}"
        rows.append(figure(name, measured, milliseconds(tmux_s / 2), hive_s <= tmux_s / 2))
    return rows + alone


def history_file(plan, number):
    lines = inputs.lines(plan, inputs.plain, HISTORY_LINES - 2, number).splitlines()
    # Not among the oldest, since tmux counts a wrapped line twice and drops rows a tenth at a time.
    lines.insert(plan.random(number).randrange(len(lines) // 5, len(lines)), NEEDLE)
    path = plan.folder / f"history-{number}"
    path.write_text("\n".join([*lines, END, ""]))
    return path


def fill(hive, tmux, programs):
    sessions = [hive.new_session(program) for program in programs]
    for program in programs[1:]:
        subprocess.run([*tmux, "new-window", "-d", *program], check=True)
    for pane, session in enumerate(sessions):
        hive.wait_for_text(session, END)
        capture = [*tmux, "capture-pane", "-p", "-t", f"%{pane}"]
        wait_for(lambda capture=capture: END in subprocess.check_output(capture, text=True), "tmux's text")
    return sessions


def rest(plan):
    time.sleep(plan.scale(4 * REST_S, 0))
    settle(plan)


def seconds_to_find(count, search, target, arguments):
    start = time.perf_counter()
    output = search(target, arguments)
    seconds = time.perf_counter() - start
    assert output.count(NEEDLE) == count, output
    return seconds


def in_hive(hive, arguments):
    return hive.command("search", *arguments)


def in_tmux(tmux, arguments):
    server = shlex.join(map(str, tmux))
    grep = shlex.join(["grep", "-nE" if "--regex" in arguments else "-nF", arguments[-1]])
    each = f"{server} capture-pane -pJ -S - -t $pane | {grep}"
    loop = f"for pane in $({server} list-panes -aF '#D'); do {each}; done"
    return subprocess.check_output(["sh", "-c", loop], text=True)


def measure_alone(plan, hive, sessions):
    def seconds():
        return milliseconds(seconds_to_find(len(sessions), in_hive, hive, [NEEDLE]))

    for session in sessions:
        hive.call(Send(session.id, "\x1b[?1049hin front", enter=True))
    rest(plan)
    rows = [figure("Behind full-screen programs", seconds())]
    for session in sessions:
        hive.call(ArchiveSession(session.id))
    rest(plan)
    hive.command("restart")
    hive.reconnect()
    settle(plan)
    before = memory_bytes(*hive.processes())
    rows.append(figure("Archived, in a new daemon", seconds()))
    return [*rows, figure("Memory that this added", megabytes(memory_bytes(*hive.processes()) - before))]
