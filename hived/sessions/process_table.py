"""What is read of processes often, or of all of them.

On Linux it goes round psutil, which is far slower, and waits for a process that is in the middle of an exec.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from time import monotonic
from typing import NamedTuple

import psutil

from wire.system import IS_MACOS

# A process that has named the same session, or none, for this long is past its exec, and stays out of others.
SETTLED_S = 1.0
READ_BYTES = 64 << 10


class _Sighting(NamedTuple):
    session: str | None
    first_at: float
    last_at: float


class Claims:
    """The session that each process names in its environment. Any thread may ask."""

    def __init__(self) -> None:
        # By pid and inode, which tells a process from a later one with its pid.
        self._seen: dict[tuple[int, int], _Sighting] = {}

    def naming(self, session_ids: Collection[str]) -> list[int]:
        if IS_MACOS:
            return [pid for pid in psutil.pids() if _session_of(pid) in session_ids]
        now, before, seen = monotonic(), self._seen, {}
        for key in _listed():
            last = before.get(key)
            if not last or last.last_at - last.first_at < SETTLED_S or last.session in session_ids:
                session = _session_of(key[0])
                last = _Sighting(session, last.first_at if last and last.session == session else now, now)
            seen[key] = last
        self._seen = seen
        return [pid for (pid, _), last in seen.items() if last.session in session_ids]


def children_by_parent() -> dict[int, list[int]]:
    children = defaultdict(list)
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            if IS_MACOS:
                children[psutil.Process(pid).ppid()].append(pid)
            else:
                children[int(_read(pid, "stat").rpartition(b")")[2].split(None, 2)[1])].append(pid)
    return children


def name_of(pid: int) -> str:
    return str(psutil.Process(pid).name()) if IS_MACOS else os.fsdecode(_read(pid, "comm")).removesuffix("\n")


def folder_of(pid: int) -> str:
    if IS_MACOS:
        return str(psutil.Process(pid).cwd())
    folder = os.readlink(f"/proc/{pid}/cwd")
    is_deleted = folder.endswith(" (deleted)") and not os.path.exists(folder)
    return folder.removesuffix(" (deleted)") if is_deleted else folder


def arguments_of(pid: int) -> list[str]:
    if IS_MACOS:
        return list(psutil.Process(pid).cmdline())
    line = os.fsdecode(_read(pid, "cmdline")).rstrip("\0")
    # A program that sets its own title has spaces between the words.
    return line.split("\0") if "\0" in line else line.split()


def _listed() -> Iterator[tuple[int, int]]:
    return ((int(entry.name), entry.inode()) for entry in os.scandir("/proc") if entry.name.isdigit())


def _session_of(pid: int) -> str | None:
    try:
        if IS_MACOS:
            environment: dict[str, str] = psutil.Process(pid).environ()
            return environment.get("HIVE_SESSION_ID")
        _, found, rest = (b"\0" + _read(pid, "environ")).partition(b"\0HIVE_SESSION_ID=")
    except (psutil.Error, OSError):
        return None
    return os.fsdecode(rest.partition(b"\0")[0]) if found else None


def _read(pid: int, name: str) -> bytes:
    descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
    try:
        data = piece = os.read(descriptor, READ_BYTES)
        while len(piece) == READ_BYTES:
            data += (piece := os.read(descriptor, READ_BYTES))
        return data
    finally:
        os.close(descriptor)
