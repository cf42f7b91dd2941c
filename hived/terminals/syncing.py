"""Takes what was appended to the journals to the disk, a second later and all together."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from hived.server.tasks import Delayed

SYNC_S = 1.0
THREADS = 4

Sync = Callable[[], None]


class Syncing:
    def __init__(self) -> None:
        # Its own, so that a slow disk holds up no other work.
        self._threads = ThreadPoolExecutor(THREADS, "sync")
        self._workers: list[Future[None]] = []
        self._wanted: set[Sync] = set()
        # The workers take from this, since waking a thread for each journal would cost as much as its sync.
        self._due: set[Sync] = set()
        self._timer = Delayed(SYNC_S, self._start)

    def soon(self, sync: Sync) -> None:
        self._wanted.add(sync)
        self._timer.request()

    async def now(self, sync: Sync) -> None:
        await asyncio.wrap_future(self._threads.submit(sync))

    def _start(self) -> None:
        self._due |= self._wanted
        self._wanted.clear()
        # A worker that has started may be about to end, so only those that still wait can be counted on.
        self._workers = [worker for worker in self._workers if not (worker.running() or worker.done())]
        for _ in range(min(THREADS, len(self._due)) - len(self._workers)):
            self._workers.append(self._threads.submit(self._work))

    def _work(self) -> None:
        while True:
            try:
                sync = self._due.pop()
            except KeyError:
                return
            sync()
