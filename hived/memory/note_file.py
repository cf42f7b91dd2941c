"""The SQLite file of notes. Everything here blocks, and `Notes` keeps it off the loop."""

import os
import sqlite3
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from hived.memory.ranking import ID_BITS, holding, ranked
from hived.memory.words import indexed, terms_of
from hived.store.sqlite_files import known_version, upgrade
from wire.errors import HiveError
from wire.paths import open_private
from wire.topics.memory import Note, Scope

# Only ever append.
MIGRATIONS = (
    f"""
    CREATE TABLE shelves (id INTEGER PRIMARY KEY, project TEXT, kind TEXT NOT NULL, UNIQUE (project, kind));
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        size INTEGER NOT NULL,
        shelf INTEGER NOT NULL,
        project TEXT,
        scope TEXT NOT NULL,
        run INTEGER,
        role TEXT,
        report INTEGER NOT NULL,
        source TEXT NOT NULL,
        at REAL NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX notes_by_project ON notes (project, report, scope);
    CREATE INDEX notes_by_run ON notes (run, scope) WHERE run IS NOT NULL;
    CREATE VIRTUAL TABLE words USING fts5 (
        text, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
        INSERT INTO words (rowid, text) VALUES ((new.shelf << {ID_BITS}) + new.id, indexed(new.text));
    END;
    CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
        INSERT INTO words (words, rowid, text)
        VALUES ('delete', (old.shelf << {ID_BITS}) + old.id, indexed(old.text));
    END;
    CREATE TABLE taken (run INTEGER, mark TEXT, PRIMARY KEY (run, mark)) WITHOUT ROWID;
    """,
)
# The kind of shelf for reports. The other kinds are the scopes.
REPORTS = "reports"
CONTEXT = "context/"
MATCHES = 5
RUN_NOTES = 100
SHORTEST_PREFIX = 3

_FIELDS = ("id", "scope", "text", "source", "run", "role", "at", "report")
_SELECT = f"SELECT {', '.join(_FIELDS)} FROM notes"


class Draft(NamedTuple):
    # None for a note of the user's.
    project: str | None
    scope: Scope
    text: str
    source: str
    run: int | None = None
    role: str | None = None
    report: bool = False


class Taking(NamedTuple):
    """Notes that a run gives rise to. The mark keeps them from being made twice, or after a removal."""

    run: int
    mark: str
    drafts: list[Draft]


class NoteFile:
    def __init__(self, path: str) -> None:
        os.close(open_private(path, os.O_CREAT))
        sqlite = self._sqlite = sqlite3.connect(path)
        try:
            sqlite.create_function("indexed", 1, indexed, deterministic=True)
            version = known_version(sqlite, path, MIGRATIONS)
            sqlite.executescript("PRAGMA journal_mode = WAL; PRAGMA trusted_schema = ON")
            upgrade(sqlite, version, MIGRATIONS)
        except (HiveError, sqlite3.Error):
            sqlite.close()
            raise

    def close(self) -> None:
        self._sqlite.close()

    def add(self, draft: Draft) -> Note:
        with self._writing():
            return self._notes("WHERE id = ?", self._insert(draft))[0]

    def take(self, takings: Iterable[Taking]) -> set[str | None]:
        """Returns the projects that have new notes."""
        changed = set()
        # What a power cut loses here is taken again at the next start.
        with self._writing(durably=False) as sqlite:
            for run, mark, drafts in takings:
                if sqlite.execute("INSERT OR IGNORE INTO taken VALUES (?, ?)", (run, mark)).rowcount:
                    for draft in drafts:
                        self._insert(draft)
                        changed.add(draft.project)
        return changed

    def remove(self, note: int) -> None:
        with self._writing() as sqlite:
            sqlite.execute("DELETE FROM notes WHERE id = ?", (note,))

    def forget_run(self, run: int, void_reports: Iterable[str] = ()) -> None:
        void = set(void_reports)
        with self._writing() as sqlite:
            rows = sqlite.execute("SELECT id, source, report FROM notes WHERE run = ?", (run,)).fetchall()
            gone = [(note,) for note, source, report in rows if not report or source in void]
            sqlite.executemany("DELETE FROM notes WHERE id = ?", gone)
            sqlite.execute("DELETE FROM taken WHERE run = ?", (run,))

    def forget_project(self, project: str) -> None:
        with self._writing() as sqlite:
            sqlite.execute("DELETE FROM notes WHERE project = ?", (project,))
            sqlite.execute("DELETE FROM shelves WHERE project = ?", (project,))

    def runs(self) -> set[int]:
        return {run for (run,) in self._sqlite.execute("SELECT DISTINCT run FROM taken")}

    def has_written(self, project: str) -> bool:
        return bool(self._notes("WHERE project = ? AND report = 0 LIMIT 1", project))

    def find(self, note: int) -> tuple[Note, str | None] | None:
        """With its project."""
        row = self._sqlite.execute("SELECT project FROM notes WHERE id = ?", (note,)).fetchone()
        return (self._notes("WHERE id = ?", note)[0], row[0]) if row else None

    def listed(self, project: str, only: Scope | None, reports: bool, limit: int) -> list[Note]:
        ids = [
            note
            for scope in ([only] if only else Scope)
            for report in {False, reports}
            for (note,) in self._sqlite.execute(
                "SELECT id FROM notes WHERE project IS ? AND report = ? AND scope = ? "
                "ORDER BY id DESC LIMIT ?",
                (None if scope is Scope.USER else project, report, scope, limit),
            )
        ]
        return self._in_order(sorted(ids, reverse=True)[:limit])

    def search(self, project: str, query: str, limit: int) -> list[Note]:
        shelves = self._shelves(project, *Scope, REPORTS)
        # A word that no note holds may be the start of one.
        terms = [
            term + "*" * (len(term.strip('"')) >= SHORTEST_PREFIX and not self._is_held(term, shelves))
            for term in terms_of(query, or_filler=True)
        ]
        return self._in_order(self._ranked(terms, shelves, limit)[:limit])

    def for_brief(self, project: str, run: int, role: str, about: str, told: set[str]) -> list[Note]:
        """The best matches, and then the run's notes. `told` names the tasks whose reports it has already."""
        shelves = self._shelves(project, Scope.ROLE, Scope.PROJECT, Scope.USER, REPORTS)
        matches: dict[str, Note] = {}
        for found in self._ranked(terms_of(about), shelves):
            (note,) = self._in_order([found])
            is_repeat = any(note.text == other.text for other in matches.values())
            if note.role in (None, role) and not is_repeat and not (note.report and note.source in told):
                # The rows of a fan-out and the cells of a loop, NAME.N, get one place between them.
                matches.setdefault(note.source.partition(".")[0] if note.report else str(note.id), note)
            if len(matches) == MATCHES:
                break
        # Those of the user and of context/ come before those of tasks, and then the newest.
        own = self._sqlite.execute(
            "SELECT id FROM notes INDEXED BY notes_by_run WHERE run = ? AND scope = 'run' AND project = ? "
            "ORDER BY source GLOB '[0-9]*', id DESC LIMIT ?",
            (run, project, RUN_NOTES),
        )
        return [*matches.values(), *self._in_order([note for (note,) in own])]

    def _ranked(self, terms: list[str], shelves: list[int], at_least: int = 0) -> list[int]:
        # Or each of its hundreds of queries would lock the file anew.
        with self._sqlite as sqlite:
            sqlite.execute("BEGIN")
            return ranked(sqlite, terms, shelves, at_least)

    def _is_held(self, term: str, shelves: list[int]) -> bool:
        return any(holding(self._sqlite, term, shelf, 1) for shelf in shelves)

    def _shelves(self, project: str | None, *kinds: str) -> list[int]:
        """Those that exist."""
        return [
            shelf
            for kind in kinds
            for (shelf,) in self._sqlite.execute(
                "SELECT id FROM shelves WHERE project IS ? AND kind = ?",
                (None if kind == Scope.USER else project, kind),
            )
        ]

    def _writing(self, *, durably: bool = True) -> sqlite3.Connection:
        self._sqlite.execute(f"PRAGMA synchronous = {'FULL' if durably else 'NORMAL'}")
        return self._sqlite

    def _insert(self, draft: Draft) -> int | None:
        place = (draft.project, REPORTS if draft.report else draft.scope)
        if not self._shelves(*place):
            self._sqlite.execute("INSERT INTO shelves (project, kind) VALUES (?, ?)", place)
        (shelf,) = self._shelves(*place)
        return self._sqlite.execute(
            f"INSERT INTO notes ({', '.join(Draft._fields)}, size, shelf, at) VALUES (?,?,?,?,?,?,?,?,?,?)",
            (*draft, len(draft.text), shelf, time.time()),
        ).lastrowid

    def _in_order(self, ids: list[int]) -> list[Note]:
        return [found for note in ids for found in self._notes("WHERE id = ?", note)]

    def _notes(self, condition: str, *values: Any) -> list[Note]:
        return [
            Note(
                id=id,
                scope=Scope(scope),
                text=text,
                source=source,
                run=run,
                role=role,
                at=at,
                report=bool(report),
            )
            for id, scope, text, source, run, role, at, report in self._sqlite.execute(
                f"{_SELECT} {condition}", values
            )
        ]
