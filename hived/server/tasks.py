"""Background work on the daemon's loop."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from time import monotonic
from typing import Any, TypeVar

from wire.system import exit_descriptor

Item = TypeVar("Item")

TURN_S = 0.001

# The loop holds its tasks weakly.
_running: set[asyncio.Task[Any]] = set()


def start_task(work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
    """Runs work that nobody awaits. An exception is logged and ends only that task."""
    task = asyncio.get_running_loop().create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        task.get_loop().call_exception_handler({"message": "A background task failed", "exception": error})


async def wait_at_most(work: Awaitable[object], timeout_s: float | None) -> None:
    """For a wait whose running out is no fault."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await work


async def in_turns(items: Iterable[Item]) -> AsyncIterator[Item]:
    """Lets the loop do its other work whenever the items have had a turn's worth."""
    began = monotonic()
    for item in items:
        if monotonic() - began > TURN_S:
            await asyncio.sleep(0)
            began = monotonic()
        yield item


def call_on_exit(pid: int, callback: Callable[[], object]) -> None:
    """When that process ends, whoever's child it is."""
    loop, ended = asyncio.get_running_loop(), exit_descriptor(pid)

    def report() -> None:
        loop.remove_reader(ended)
        os.close(ended)
        callback()

    loop.add_reader(ended, report)


class Delayed:
    """Runs a callback once, a while after it was first asked for. Asking again meanwhile is free."""

    def __init__(self, delay_s: float, callback: Callable[[], object]) -> None:
        self._delay_s = delay_s
        self._callback = callback
        self._timer: asyncio.TimerHandle | None = None

    def request(self, spent_s: float = 0.0) -> None:
        """`spent_s` is how much of the wait is already over."""
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(self._delay_s - spent_s, self._run)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _run(self) -> None:
        self._timer = None
        self._callback()
