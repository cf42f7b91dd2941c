"""The memory of 50 full sessions.

Fifty sessions of a new Hive, and fifty windows of a new tmux server, each print the same 10,000 lines, all at
once. Memory is the proportional set size of the daemon and the keeper, and of the server, without the
programs. It is read once every history has its last line and nothing is busy any more. Hive shrinks a
history once its output has died down, so its peak is given too. In the last row each session then goes on
redrawing one line, as an agent's spinner does, and memory is read once it has stopped falling. The benchmark
is Python as well, which shares about 4 MB of libraries that would otherwise count for Hive.

The target is half of tmux's memory.
"""

import subprocess
import time

import psutil

from hived.terminals.upkeep import REST_S
from tests.bench import inputs, peers
from tests.bench.cpu import cpu_s
from tests.bench.hive import Hive
from tests.bench.parts.search import END, fill
from tests.bench.peaks import memory_bytes, peak_of
from tests.bench.plan import HISTORY_LINES, MB
from tests.bench.report import megabytes
from tests.bench.timing import wait_for

SILENCE = "exec cat"
SPINNER = "while printf '\\0337\\033[H.\\0338'; do sleep 1; done"
KINDS = {
    "Plain text": (inputs.plain, SILENCE),
    "24-bit colour": (inputs.colour, SILENCE),
    "Colour, then a spinner": (inputs.colour, SPINNER),
}


def run(plan):
    return [{"50 sessions": label, **compare(plan, *kind)} for label, kind in KINDS.items()]


def compare(plan, kind, afterwards):
    path = plan.new_folder() / "history"
    path.write_text(inputs.lines(plan, kind, HISTORY_LINES - 1) + END)
    programs = [["sh", "-c", f'cat "$0"; {afterwards}', str(path)]] * plan.scale(50, 3)
    with Hive(plan) as hive, peers.tmux(plan, programs[0]) as (*tmux, _):
        processes = hive.processes()
        empty = proportional_bytes(*processes)
        with peak_of(lambda: memory_bytes(*processes)) as peak:
            fill(hive, tmux, programs)
            has_settled = is_at_rest if afterwards == SILENCE else has_stopped_shrinking
            wait_for(lambda: has_settled(processes[0], plan.scale(REST_S + 1, 0)), "the daemon to settle")
        ours, theirs = proportional_bytes(*processes), proportional_bytes(tmux_server(tmux))
    return {
        "Hive": megabytes(ours),
        "Hive, empty": megabytes(empty),
        "Hive, peak resident": megabytes(peak.result()),
        "tmux": megabytes(theirs),
        "Hive ÷ tmux": f"{ours / theirs:.2f}",
        "Met": ours <= theirs / 2,
    }


def tmux_server(tmux):
    return psutil.Process(int(subprocess.check_output([*tmux, "display-message", "-p", "#{pid}"])))


def proportional_bytes(*processes):
    return sum(process.memory_full_info().pss for process in processes)


def is_at_rest(daemon, span_s):
    before = cpu_s(daemon)
    time.sleep(span_s)
    return cpu_s(daemon) - before < 0.01


def has_stopped_shrinking(daemon, span_s):
    before = proportional_bytes(daemon)
    time.sleep(span_s)
    return abs(proportional_bytes(daemon) - before) < MB
