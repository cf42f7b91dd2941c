"""Choosing the notes and skills of a brief. No fault in either keeps a brief from being written."""

import asyncio
import os

from msgspec import Struct

from hived.git.runner import shown
from hived.memory.notes import Notes
from hived.memory.skills import Library, Skills
from hived.memory.words import MAX_QUERY_LENGTH
from hived.runs.origin import Assignment
from hived.runs.recalled import Method, Recalled
from hived.runs.rows import RunRow, TaskRow
from hived.runs.run import Run
from wire.errors import HiveError
from wire.topics.memory import Note

# So that a long task leaves room among the terms for the goal.
GOAL_LENGTH = 100


class Recall(Struct):
    notes: Notes
    skills: Skills

    async def for_brief(self, run: Run, task: TaskRow, role: str, own: Assignment) -> Recalled:
        notes, library = await asyncio.gather(
            self._notes(run, task, role, own.prompt), self._library(run.row)
        )
        named = dict.fromkeys(name.lower() for name in (*run.role(role).skills, *task.skills))
        return Recalled(
            notes,
            [
                Method(name, shown(os.path.dirname(found.path)), found.file.body)
                for name in named
                if (found := library.skills.get(name))
            ],
            {
                name: found.file.description
                for name, found in library.skills.items()
                if name not in named and not found.file.only_when_named
            },
        )

    async def missing_skills(self, row: RunRow) -> list[str]:
        """A warning for each skill that one of a new run's roles names in vain."""
        wanted = {name.lower(): role for role, terms in row.charter.roles.items() for name in terms.skills}
        if not wanted:
            return []
        library = await self._library(row)
        return [
            f"the role {role} goes without a skill, since {shown(library.why_missing(name))}"
            for name, role in wanted.items()
            if name not in library.skills
        ]

    async def _library(self, row: RunRow) -> Library:
        root = row.repository.root if row.repository else row.folder
        return await asyncio.to_thread(self.skills.library, row.project, row.folder, root)

    async def _notes(self, run: Run, task: TaskRow, role: str, prompt: str) -> dict[str, str]:
        goal = run.row.goal[:MAX_QUERY_LENGTH]
        about = f"{task.title} {goal[:GOAL_LENGTH]} {prompt[:MAX_QUERY_LENGTH]} {goal}"
        told = {task.ref, *(run.tasks[other].ref for other in task.depends_on)}
        try:
            notes = await self.notes.do(
                lambda file: file.for_brief(run.row.project, run.id, role, about, told)
            )
        except HiveError:
            return run.plan.notes
        return {_heading(note): note.text for note in notes}


def _heading(note: Note) -> str:
    if note.report:
        return f"Note {note.id}: the report of task {note.source}"
    return f"Note {note.id} ({note.scope}), from {' '.join(note.source.split())}"
