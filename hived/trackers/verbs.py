"""The verbs that make, write and read trackers."""

from typing import Any

from msgspec import Struct

from hived.runs.features import RunFeatures
from hived.runs.rows import TaskRow
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.trackers import queries, tables
from hived.trackers.files import Files, WouldWrite
from hived.trackers.orders import Orders, View
from hived.trackers.rows import FANOUT, fanned_runs, row_of, task_id
from wire.errors import HiveError
from wire.topics.projects import Project
from wire.topics.trackers import (
    CreateTracker,
    ExportTracker,
    GetTrackerPage,
    ListTrackers,
    Page,
    PutRows,
    QueryTrackers,
    RemoveTracker,
    Tracker,
)

MAX_PAGE_ROWS = 1000


class TrackerVerbs(Struct):
    files: Files
    runs: RunFeatures
    orders: Orders

    @handles(CreateTracker)
    async def create(self, verb: CreateTracker, caller: Connection) -> Tracker:
        if self._work_of(caller):
            raise HiveError("a worker cannot make a tracker; say what is missing in your report")
        table = tables.declared(verb.name, verb.key, verb.columns, verb.writable)
        project = await self._keep(await self._project(verb.project, caller))
        await self.files.write(project, tables.create, table)
        return await self.files.read(project, queries.describe, table.name, project)

    @handles(ListTrackers)
    async def list_all(self, verb: ListTrackers, caller: Connection) -> list[Tracker]:
        project = await self._project(verb.project, caller)
        return await self.files.read(project.id, queries.describe_all, project.id)

    @handles(PutRows)
    async def put(self, verb: PutRows, caller: Connection) -> None:
        project = await self._project(verb.project, caller)
        if not (task := self._work_of(caller)):
            # So that a refusal leaves no file.
            await self.files.read(project.id, tables.find, verb.name)
            await self.files.write(project.id, tables.put, verb.name, verb.rows)
        elif task.origin == FANOUT:
            self.runs.access.seat(caller).confirm()
            await self.files.write(project.id, tables.put_own, verb.name, verb.rows, *row_of(task))
        else:
            raise HiveError("a worker may write only its own row, and this task has none; report instead")

    @handles(QueryTrackers)
    async def query(self, verb: QueryTrackers, caller: Connection) -> list[dict[str, Any]]:
        project, sql = await self._project(verb.project, caller), verb.sql.removeprefix("\ufeff")
        if not sql.strip():
            raise HiveError("the SQL is empty; give one statement")
        try:
            return await self.files.read(project.id, queries.run_sql, sql, False)
        except WouldWrite:
            if self._work_of(caller):
                raise
        return await self.files.write(await self._keep(project), queries.run_sql, sql, True)

    @handles(GetTrackerPage)
    async def page(self, verb: GetTrackerPage, caller: Connection) -> Page:
        project = (await self._project(verb.project, caller)).id
        view = View(verb.name, verb.order_by, verb.descending, verb.holding)
        count = min(max(0, verb.count), MAX_PAGE_ROWS)
        rowids, total = await self.orders.stretch(project, view, max(0, verb.offset), count)
        table, page = await self.files.read(project, queries.page_of, verb.name, rowids, total)
        page.tasks = {
            rowid: (task.ref, task.state)
            for run in fanned_runs(self.runs.store.by_id.values(), project)
            for rowid in page.rowids
            if (task := run.tasks.get(task_id(table.name, rowid)))
        }
        return page

    @handles(ExportTracker)
    async def export(self, verb: ExportTracker, caller: Connection) -> bytes:
        project = await self._project(verb.project, caller)
        return await self.files.read(project.id, queries.export, verb.name)

    @handles(RemoveTracker)
    async def remove(self, verb: RemoveTracker, caller: Connection) -> None:
        project = await self._project(verb.project, caller)
        table = await self.files.read(project.id, tables.find, verb.name)
        for run in fanned_runs(self.runs.store.by_id.values(), project.id):
            if any(task.origin == FANOUT and row_of(task)[0] == table.name for task in run.active.values()):
                raise HiveError(f"run {run.id} is at work on {table.name}; stop it first")
        await self.files.write(project.id, tables.remove, verb.name)

    async def _project(self, reference: str | None, caller: Connection) -> Project:
        return await self.runs.starting.project_meant(reference, caller)

    async def _keep(self, project: Project) -> str:
        """A file is found by its project's id, so that is on disk first."""
        kept = self.runs.starting.projects.keep(project)
        await self.runs.store.save()
        return kept.id

    def _work_of(self, caller: Connection) -> TaskRow | None:
        """The caller's task, if it is a worker: that of a row, or one with the role."""
        task = self.runs.access.own_task(caller)
        if task and (task.origin == FANOUT or (task.role == "worker" and not task.leads)):
            return task
        return None
