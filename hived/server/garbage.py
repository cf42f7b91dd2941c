"""Keeps the search for garbage cycles short.

Python's full collection stops every thread, for as long as it takes to visit every object. So it is asked for
often, and what outlives a slow one is frozen, which later ones pass over. Some of that becomes garbage in
time, so it is all searched once more when the daemon has nothing else to do.
"""

import asyncio
import ctypes
import gc
from time import process_time, thread_time

from hived.server.tasks import Delayed

# A full collection for about every 6,000 new objects.
THRESHOLDS = (700, 3, 1)
# The same collection takes three times as long with a cold cache.
SLOW_S = 0.0015
QUIET_S, QUIET_CPU_S = 30.0, 0.1
# A daemon that is never quiet must not grow for ever.
MAX_FREEZES = 60


def return_freed_memory() -> None:
    """glibc keeps what is freed between blocks that are in use. It takes milliseconds, so use a thread."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Garbage:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._freezes = 0
        self._began_s = self._cpu_s = 0.0
        self._check = Delayed(QUIET_S, self._thaw_if_quiet)
        # What exists by now lasts.
        gc.freeze()
        gc.set_threshold(*THRESHOLDS)
        gc.callbacks.append(self._follow)

    def _follow(self, phase: str, info: dict[str, int]) -> None:
        """In whichever thread collects."""
        if phase == "start":
            self._began_s = thread_time()
        elif info["generation"] == 2 and thread_time() - self._began_s > SLOW_S:
            gc.freeze()
            self._freezes += 1
            self._loop.call_soon_threadsafe(self._check.request)

    def _thaw_if_quiet(self) -> None:
        before_s, self._cpu_s = self._cpu_s, process_time()
        if self._cpu_s - before_s > QUIET_CPU_S and self._freezes < MAX_FREEZES:
            self._check.request()
            return
        gc.callbacks.remove(self._follow)
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        gc.callbacks.append(self._follow)
        self._freezes = 0
