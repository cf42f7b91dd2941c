"""Every verb, with 5, 50 and 500 sessions.

The sessions are shells that have printed 200 lines. `tour.py` calls each verb over a connection that is
subscribed to events, as a window's is, three times at each size. A time is the median until the answer, and
in brackets is the daemon's CPU time until it has gone quiet.

The daemon notes every turn of its loop, as `programs/timed_daemon.py` says. A verb's stall is the longest
turn from its call until the loop has gone quiet: the median of the three, at the size where that is worst.
First calls, which may import a library, and the very longest turn of all are given beside it.

The targets are no stall over 10 ms, and no CPU time that grows faster than the number of sessions. A verb has
its own row if it misses one, stalls for 5 ms, or takes 1 ms more than twice the CPU with 500 as with 5.
"""

import subprocess
import sys
import time
from collections import defaultdict
from statistics import median
from types import SimpleNamespace
from typing import NamedTuple

import psutil

from tests.bench import tour
from tests.bench.cpu import cpu_s
from tests.bench.hive import Hive
from tests.bench.parts.runs import new_repository
from tests.bench.plan import program
from tests.bench.report import milliseconds
from tests.bench.timing import PATIENCE_S
from tests.support import standin
from wire.topics.daemon import Subscribe
from wire.topics.projects import AddProject
from wire.topics.sessions import NewSession
from wire.topics.table import VERBS

STALL_S = 0.01


class Call(NamedTuple):
    sent: float
    over: float
    answer_s: float
    cpu_s: float

    def stall_s(self, turns):
        return max((length for end, length in turns if self.sent < end <= self.over), default=0)


class Timed(Hive):
    """A Hive whose daemon notes its turns, and whose calls are noted too."""

    def __enter__(self):
        self.calls = defaultdict(lambda: defaultdict(list))
        self.sessions, self._notes = 0, self.folder / "turns"
        self._daemon = subprocess.Popen(
            [sys.executable, "-P", program("timed_daemon")[-1], self._notes], env=self.environment
        )
        self.client = self.connect()
        return self

    def __exit__(self, *_):
        super().__exit__()
        self._daemon.wait()

    def call(self, verb):
        return self.client.call(verb, PATIENCE_S, on_message=lambda _: None)

    def time(self, verb, timed=True):
        before_s, sent = cpu_s(self._daemon), time.monotonic()
        result = self.call(verb)
        answered = time.monotonic()
        self.wait_until_quiet(0.003)
        if timed:
            call = Call(sent, time.monotonic(), answered - sent, cpu_s(self._daemon) - before_s)
            self.calls[type(verb).__name__][self.sessions].append(call)
        return result

    def wait_until_quiet(self, span_s):
        """To wait for a core is not to be quiet, or the next verb would pay for this one's work."""
        before, process = -1, psutil.Process(self._daemon.pid)
        while (now := cpu_s(process)) - before > span_s / 10 or process.status() == psutil.STATUS_RUNNING:
            before = now
            time.sleep(span_s)

    def turns(self):
        return [tuple(map(float, line.split())) for line in self._notes.read_text().splitlines()]


def run(plan):
    hive, sizes = Timed(plan), plan.scale((5, 50, 500), (2, 4, 8))
    hive.environment |= {"HOME": str(hive.folder)}
    standin.install(SimpleNamespace(root=hive.folder, env=hive.environment), "claude")
    with hive:
        hive.call(Subscribe())
        project, agent = hive.call(AddProject(str(new_repository(plan)))), start_agent(hive)
        for size in sizes:
            for _ in range(size - hive.sessions):
                hive.call(NewSession(argv=["sh", "-c", "seq 200; exec sh"], cwd=project.dir))
            hive.sessions = size
            hive.wait_until_quiet(0.5)
            for turn in range(plan.scale(3, 1)):
                for walk in tour.WALKS:
                    walk(
                        hive.time,
                        project=project,
                        agent=agent,
                        folder=plan.new_folder(),
                        turn=f"{size}-{turn}",
                    )
        return table(hive.calls, hive.turns(), sizes)


def start_agent(hive):
    session = hive.call(NewSession(agent="claude", cwd=str(hive.folder)))
    agent = standin.StandIn(SimpleNamespace(home=hive.folder), session.id)
    agent.report("working")
    return session.id


def table(calls, turns, sizes):
    rows, others = [], []
    for name, by_size in calls.items():
        few, some, many = (median(call.cpu_s for call in each) for each in by_size.values())
        stall_s = max(median(call.stall_s(turns) for call in each) for each in by_size.values())
        met = stall_s <= STALL_S and many <= 10 * some and some <= 10 * few
        if not met or stall_s > STALL_S / 2 or many > 2 * few + 0.001:
            rows.append(row(f"`{name}`", sizes, by_size.values(), stall_s, met))
        else:
            others.append((by_size, stall_s))
    pooled = [[call for by_size, _ in others for call in by_size[size]] for size in sizes]
    rows.append(row(f"The other {len(others)}", sizes, pooled, max(stall_s for _, stall_s in others), True))
    firsts = {name: by_size[sizes[0]][0] for name, by_size in calls.items()}
    first_s, first = max((call.stall_s(turns), name) for name, call in firsts.items())
    began = min(call.sent for call in firsts.values())
    longest_s = max(length for end, length in turns if end > began)
    rows.append(row(f"The worst first call, `{first}`", sizes, (), first_s, first_s <= STALL_S))
    rows.append(row("The longest turn of all", sizes, (), longest_s, longest_s <= STALL_S))
    return rows + left_out(set(calls), sizes)


def left_out(called, sizes):
    reasons = {reason: names.split() for reason, names in tour.LEFT_OUT.items()}
    known = called.union(*reasons.values())
    reasons["The tour lacks them"] = sorted({verb.__name__ for verb in VERBS.values()} - known)
    return [
        row(f"Left out: {', '.join(names)}. {reason}", sizes) for reason, names in reasons.items() if names
    ]


def row(name, sizes, calls_by_size=(), stall_s=None, met=None):
    cells = dict.fromkeys(f"{size} sessions" for size in sizes)
    for heading, calls in zip(list(cells), calls_by_size, strict=False):
        answer_s, spent_s = median(call.answer_s for call in calls), median(call.cpu_s for call in calls)
        cells[heading] = f"{milliseconds(answer_s)} ({spent_s * 1000:.1f})"
    return {"Verb": name, **cells, "Stall": None if stall_s is None else milliseconds(stall_s), "Met": met}
