"""Trackers as their users see them."""

import asyncio
import csv
import io
import json
import random
import sqlite3
from contextlib import closing

import pytest

from hived.trackers import files, queries, tables
from tests.support.daemon import DEADLINE_S
from wire.errors import HiveError
from wire.topics.daemon import Subscribe
from wire.topics.trackers import (
    CreateTracker,
    ExportTracker,
    GetTrackerPage,
    ListTrackers,
    PutRows,
    QueryTrackers,
    RemoveTracker,
    TrackersChanged,
)


@pytest.fixture
def daemon(shared_daemon, tmp_path):
    shared_daemon.work = tmp_path
    return shared_daemon


def make(daemon, rows):
    tracker = daemon.call(CreateTracker("pets", "id", ["name", "the age"]))
    daemon.call(PutRows("pets", json.dumps(rows)))
    return tracker.project


def test_a_put_adds_rows_or_changes_those_with_its_key_and_values_stay_as_given(daemon):
    make(daemon, [{"id": 7, "name": "'); DROP TABLE pets; --"}, {"id": "007", "name": ["a"]}])
    daemon.run("tracker", "put", "PETS", '{"ID": "7", "the age": 3}')
    assert json.loads(daemon.run("tracker", "sql", "SELECT * FROM pets", "--json").stdout) == [
        {"id": 7, "name": "'); DROP TABLE pets; --", "the age": 3},
        {"id": "007", "name": '["a"]', "the age": None},
    ]
    assert daemon.run("tracker", "sql", "SELECT 1 a, 2 a").stdout.split() == ["a", "a:2", "1", "2"]


def test_a_bad_put_names_its_fault_and_writes_nothing(daemon):
    make(daemon, [])
    for text, fault in {
        '[{"id": 1}, {"name": "x"}]': "row 2 has no 'id'",
        '[{"id": 1}, {"id": 2, "nmae": 1}]': "no column 'nmae'",
        "[1]": "JSON object",
        '{"id": ' + "[" * 100_000: "nested",
        json.dumps([{"id": 1}, {"id": 2, "name": "x" * 1_100_000}]): "at most 1,000 KB",
    }.items():
        with pytest.raises(HiveError, match=fault):
            daemon.call(PutRows("pets", text))
    assert [tracker.rows for tracker in daemon.call(ListTrackers())] == [0]


def test_bad_declarations_are_refused(daemon):
    make(daemon, [])
    for verb, fault in (
        (CreateTracker("Pets", "id"), "exists already"),
        (CreateTracker("../a", "id"), "cannot name a tracker"),
        (CreateTracker("a"), "--key"),
        (CreateTracker("a", "id", ["b", "B"]), "twice"),
        (CreateTracker("a", "id", ["b"], ["c"]), "no column 'c'"),
    ):
        with pytest.raises(HiveError, match=fault):
            daemon.call(verb)


def test_sql_changes_tables_but_reaches_no_other_file(daemon, tmp_path):
    make(daemon, [{"id": 1}])
    for sql in ("ALTER TABLE pets ADD note", "CREATE TABLE toys (kind, toy PRIMARY KEY)"):
        daemon.call(QueryTrackers(sql))
    daemon.call(QueryTrackers("INSERT INTO toys SELECT 1, value FROM json_each('[1, 2]')"))
    pets, toys = daemon.call(ListTrackers())
    assert (pets.writable[-1], toys.key, toys.rows) == ("note", "toy", 2)
    for sql, fault in {
        f"ATTACH '{tmp_path}/other' AS other": "cannot attach",
        f"VACUUM INTO '{tmp_path}/other'": "VACUUM",
        "PRAGMA writable_schema = 1": "pragmas",
        "UPDATE sqlite_master SET sql = ''": "may not be modified",
        "DROP TABLE _hive_trackers": "Hive's own",
        "DELETE FROM pets; SELECT 1": "one statement",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT zeroblob(99999) FROM n": "LIMIT",
    }.items():
        with pytest.raises(HiveError, match=fault):
            daemon.call(QueryTrackers(sql))
    assert not (tmp_path / "other").exists()
    daemon.call(RemoveTracker("toys"))
    assert [(tracker.name, tracker.rows) for tracker in daemon.call(ListTrackers())] == [("pets", 1)]


def test_endless_sql_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "CUT_OFF_S", 0.05)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    with pytest.raises(HiveError, match="cut off"):
        asyncio.run(files.Files(str(tmp_path)).read("project", queries.run_sql, endless, False))


def test_no_exported_cell_is_a_formula(daemon):
    names = ["=1+1", " @A1", "-2+3", "\tx", 'plain, "quoted"\nline']
    make(daemon, [{"id": -number, "name": name} for number, name in enumerate(names, 1)])
    printed = daemon.run("tracker", "sql", "SELECT * FROM pets", "--csv").stdout
    for text in (printed, daemon.call(ExportTracker("pets")).decode()):
        header, *rows = csv.reader(io.StringIO(text))
        assert (header, rows[0][0]) == (["id", "name", "the age"], "-1")
        assert [row[1] for row in rows] == [*(f"'{name}" for name in names[:-1]), names[-1]]


@pytest.mark.parametrize("descending", [False, True])
def test_a_long_order_is_whole_and_ignores_case_as_sqlite_does(descending):
    cells = [None, -1, 2, 2.5, 10, "", "10", "2", "a", "A", "_", "Z", "É", "é", b"A", b"a"]
    with closing(files._opened(":memory:")) as db:
        tables.create(db, tables.declared("pets", "id", ["name"], []))
        rows = enumerate(random.Random(1).choices(cells, k=30_000))
        db.executemany("INSERT INTO pets VALUES (?, ?)", rows)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1000)
        way = " DESC" * descending
        wanted = db.execute(f"SELECT rowid FROM pets ORDER BY name COLLATE NOCASE{way}, rowid{way}")
        order = queries.in_order(db, "pets", "name", descending, "")
        assert list(order) == [rowid for (rowid,) in wanted]
        assert queries.first_in_order(db, "pets", "name", descending, 3000) == (order[:3000], 30_000)
        assert db.getlimit(sqlite3.SQLITE_LIMIT_LENGTH) == 1000


def test_a_page_is_sorted_and_filtered_and_follows_changes(daemon):
    project = make(daemon, [{"id": n, "name": name} for n, name in enumerate(["b", "Éa", "A%", "Ca"], 1)])

    def rowids(**view):
        return daemon.call(GetTrackerPage(project, "pets", **view)).rowids

    assert rowids(order_by="name", count=2) == [3, 1]
    assert rowids(order_by="name", offset=1, count=2) == [1, 4]
    assert (rowids(holding="%"), rowids(holding="éA")) == ([3], [2])
    assert rowids(holding="a", descending=True) == [4, 3, 2]
    with daemon.connect() as client:
        client.call(Subscribe())
        daemon.call(PutRows("pets", '{"id": 1, "name": "a"}'))
        while not (
            isinstance(event := client.receive(DEADLINE_S), TrackersChanged) and event.project == project
        ):
            pass
    assert rowids(holding="a", descending=True) == [4, 3, 2, 1]
    assert rowids(order_by="name", count=2) == [1, 3]
