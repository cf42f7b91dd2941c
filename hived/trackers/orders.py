"""The rowids of the views that were paged last, so that scrolling sorts and filters once."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from hived.server.tasks import start_task
from hived.trackers import queries
from hived.trackers.files import Files
from wire.errors import HiveError

ORDERS_KEPT = 4


class View(NamedTuple):
    name: str
    order_by: str | None
    descending: bool
    holding: str


class Orders:
    def __init__(self, files: Files) -> None:
        self._files = files
        # By project and view, with the version of the file.
        self._kept: dict[tuple[str, View], tuple[int, Sequence[int]]] = {}

    async def stretch(self, project: str, view: View, start: int, count: int) -> tuple[Sequence[int], int]:
        """With the number of rows in the whole view."""
        if view.order_by and not (view.holding or start or (project, view) in self._kept):
            # To pick the first rows takes a quarter of the time of a sort, so they do not wait for it.
            first = await self._files.read(
                project, queries.first_in_order, view.name, view.order_by, view.descending, count
            )
            start_task(self._sort_ahead(project, view))
            return first
        order = await self._whole(project, view)
        return order[start : start + count], len(order)

    async def _sort_ahead(self, project: str, view: View) -> None:
        # Whoever asks for more will meet the fault again.
        with contextlib.suppress(HiveError):
            await self._whole(project, view)

    async def _whole(self, project: str, view: View) -> Sequence[int]:
        key, version = (project, view), self._files.versions[project]
        if (kept := self._kept.get(key)) and kept[0] == version:
            return kept[1]
        order = await self._files.read(project, queries.in_order, *view)
        self._kept.pop(key, None)
        self._kept = dict([*self._kept.items(), (key, (version, order))][-ORDERS_KEPT:])
        return order
