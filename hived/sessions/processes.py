"""Finding and ending what a session started, detached descendants included."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Collection

import psutil

from hived.server.tasks import in_turns
from hived.sessions.process_table import Claims, children_by_parent

# Each signal, and how long its targets then have.
ESCALATION = ((signal.SIGHUP, 0.5), (signal.SIGTERM, 1.5), (signal.SIGKILL, 1.0), (signal.SIGKILL, 0.5))
POLL_S = 0.005
# Signals go out a few at a time, so that exits come no faster than the loop takes them.
SIGNALS_AT_ONCE = 4
BACKGROUND_NICENESS = 5

_claims = Claims()


def give_way(leader: int) -> None:
    """Lets the daemon and the user's own programs go first when the cores are full."""
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PGRP, leader, os.getpriority(os.PRIO_PROCESS, 0) + BACKGROUND_NICENESS)
        # Linux may share the cores out by session. It takes only ten such changes a second.
        with open(f"/proc/{leader}/autogroup", "r+b", buffering=0) as group:
            group.write(b"%d" % BACKGROUND_NICENESS)


async def end_processes(session_ids: Collection[str], leaders: Collection[int]) -> list[str]:
    """Returns a description of each process that would not end. `leaders` must be running now."""
    found: set[psutil.Process] = set()
    for number, patience_s in ESCALATION:
        # Look again each time, because a process may start others as it goes.
        found = await asyncio.to_thread(_belonging_to, session_ids, leaders, found)
        if not found:
            return []
        leaders = ()
        waiting = list(found)
        for start in range(0, len(waiting), SIGNALS_AT_ONCE):
            await asyncio.to_thread(_signal, waiting[start : start + SIGNALS_AT_ONCE], number)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience_s):
                async for process in in_turns(waiting):
                    while _is_alive(process):
                        await asyncio.sleep(POLL_S)
    return [describe(process) for process in found if _is_alive(process)]


async def processes_of(session_ids: Collection[str], leaders: Collection[int]) -> list[psutil.Process]:
    return sorted(await asyncio.to_thread(_belonging_to, session_ids, leaders, set()), key=lambda p: p.pid)


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        # psutil checks the start time first, so a reused pid is never signalled.
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)
            process.resume()


def _belonging_to(
    session_ids: Collection[str], leaders: Collection[int], known: set[psutil.Process]
) -> set[psutil.Process]:
    pids = [process.pid for process in known if _is_alive(process)] + _claims.naming(session_ids)
    for pid in psutil.pids() if leaders else ():
        with contextlib.suppress(OSError):
            if os.getsid(pid) in leaders:
                pids.append(pid)
    # Most programs leave nothing, and then nobody's parent need be read.
    children = children_by_parent() if pids else {}
    found = set()
    while pids:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pids.pop())
            if process not in found and _is_alive(process) and not is_hive(process):
                found.add(process)
                pids += children.get(process.pid, ())
    return found


def is_hive(process: psutil.Process) -> bool:
    """A window, tray, daemon or keeper. These are never part of a session, wherever they were started."""
    with contextlib.suppress(psutil.Error):
        program, *words = [
            os.path.basename(word) for word in process.cmdline() if not word.startswith("-")
        ] or [""]
        if program.lower().startswith("python"):
            return words[:1] in (["hivegui"], ["hivebar"], ["hived.keeper"]) or words[:2] == [
                "hived",
                "serve",
            ]
    return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def describe(process: psutil.Process) -> str:
    try:
        return f"{process.name()!r} (pid {process.pid})"
    except psutil.Error:
        return f"pid {process.pid}"
