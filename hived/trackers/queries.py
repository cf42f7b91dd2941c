"""Reading trackers: somebody's SQL, the rows that match a condition, a page and the export."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from sqlite3 import SQLITE_LIMIT_LENGTH, Connection
from typing import Any

import msgspec

from hived.server.names import one_line
from hived.trackers import tables
from hived.trackers.files import guarded
from hived.trackers.rows import task_id
from hived.trackers.tables import Table, plain, quoted
from wire.errors import HiveError
from wire.spreadsheet import as_csv
from wire.topics.trackers import Page, Tracker
from wire.wording import clipped

MAX_RESULT_ROWS = 100_000
MAX_RESULT_BYTES = 32_000_000
CELL_SHOWN = 500
# Of a list of numbers, as many as take a millisecond to read.
_SOME_NUMBERS = re.compile(r"[^,].{0,50000}[^,]*")


def describe(db: Connection, name: str, project: str) -> Tracker:
    table = tables.find(db, name)
    (rows,) = db.execute(f"SELECT count(*) FROM {table.sql}").fetchone()
    return Tracker(**table._asdict(), project=project, key=table.key, rows=rows)


def describe_all(db: Connection, project: str) -> list[Tracker]:
    return [describe(db, name, project) for name in tables.names(db)]


def run_sql(db: Connection, sql: str, may_write: bool) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    with guarded(db, may_write=may_write):
        cursor = db.execute(sql)
        columns = _distinct([column[0] for column in cursor.description or ()])
        size, row_size = 0, sum(len(column) + 8 for column in columns)
        for cells in cursor:
            rows.append(row := dict(zip(columns, map(plain, cells), strict=True)))
            size += row_size + sum(len(cell) for cell in row.values() if isinstance(cell, str))
            if len(rows) > MAX_RESULT_ROWS or size > MAX_RESULT_BYTES:
                raise HiveError(
                    f"a result holds at most {MAX_RESULT_ROWS:,} rows and {MAX_RESULT_BYTES // 10**6} MB; "
                    "add a LIMIT, or use `hived tracker export`"
                )
    if may_write:
        tables.forget_dropped(db)
    return rows


def matching(db: Connection, name: str, where: str, most: int) -> tuple[Table, dict[str, str]]:
    """With a title for each row's task, by its id."""
    table = tables.find(db, name)
    with guarded(db):
        found = db.execute(f"{_selection(table, where)} ORDER BY _hive_row LIMIT {most}")
        return table, {
            task_id(table.name, rowid): one_line(str(plain(key))) or table.name for rowid, key in found
        }


def still_matches(db: Connection, name: str, where: str, rowid: int) -> bool:
    table = tables.find(db, name)
    with guarded(db):
        return bool(db.execute(f"{_selection(table, where)} WHERE _hive_row = {rowid}").fetchall())


def _selection(table: Table, where: str) -> str:
    # The condition may end in a comment.
    columns = f"_rowid_ AS _hive_row, substr({quoted(table.key)}, 1, 80)"
    return f"SELECT * FROM (SELECT {columns} FROM {table.sql} WHERE ({where}\n))"


def in_order(
    db: Connection, name: str, order_by: str | None, descending: bool, holding: str
) -> Sequence[int]:
    table = tables.find(db, name)
    test, pattern = _holds(holding)
    held = " OR ".join(f"{quoted(column)} {test}" for column in table.columns) if holding else 1
    select = f"SELECT _rowid_ AS id FROM {table.sql} WHERE {held} {_ordering(table, order_by, descending)}"
    return _rowids(db, select, {"pattern": pattern})


def first_in_order(
    db: Connection, name: str, order_by: str, descending: bool, count: int
) -> tuple[Sequence[int], int]:
    """With the number of all rows."""
    table = tables.find(db, name)
    (total,) = db.execute(f"SELECT count(*) FROM {table.sql}").fetchone()
    select = f"SELECT _rowid_ AS id FROM {table.sql} {_ordering(table, order_by, descending)} LIMIT {count}"
    return _rowids(db, select, {}), total


def _ordering(table: Table, order_by: str | None, descending: bool) -> str:
    keys = ["_rowid_"]
    if order_by:
        column = quoted(table.column(order_by))
        # It sorts as NOCASE does, but SQLite's sorter has a quick way only for plain comparisons.
        keys.insert(0, f"iif(typeof({column}) = 'text', lower({column}), {column})")
    return "ORDER BY " + ", ".join(key + " DESC" * descending for key in keys)


def _rowids(db: Connection, select: str, values: dict[str, str]) -> Sequence[int]:
    """As one value, since to fetch each row costs half as much as to sort it."""
    limit = db.setlimit(SQLITE_LIMIT_LENGTH, 1 << 30)
    try:
        (listed,) = db.execute(f"SELECT group_concat(id) FROM ({select})", values).fetchone()
    finally:
        db.setlimit(SQLITE_LIMIT_LENGTH, limit)
    rowids = array("q")
    for some in _SOME_NUMBERS.finditer(listed or ""):
        rowids.fromlist(msgspec.json.decode(f"[{some[0]}]"))
    return rowids


def _holds(text: str) -> tuple[str, str]:
    """A test for that text in any case, and its pattern. LIKE is the quicker, but folds only ASCII."""
    if text.isascii():
        escaped = re.sub(r"[%_\\]", r"\\\g<0>", text)
        return "LIKE :pattern" + r" ESCAPE '\'" * (escaped != text), f"%{escaped}%"
    return "GLOB :pattern", f"*{''.join(map(_in_any_case, text))}*"


def _in_any_case(letter: str) -> str:
    cases = {each for each in (letter, letter.lower(), letter.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter


def page_of(db: Connection, name: str, rowids: Sequence[int], total: int) -> tuple[Table, Page]:
    table = tables.find(db, name)
    listed = ", ".join(map(str, rowids))
    found = db.execute(f"SELECT _rowid_, {table.all_columns} FROM {table.sql} WHERE _rowid_ IN ({listed})")
    cells = {rowid: [_short(plain(cell)) for cell in row] for rowid, *row in found}
    rowids = [rowid for rowid in rowids if rowid in cells]
    return table, Page(columns=table.columns, total=total, rowids=rowids, cells=[cells[r] for r in rowids])


def export(db: Connection, name: str) -> bytes:
    table = tables.find(db, name)
    # Its cost is that of the table, and no SQL of anyone else's is in it.
    db.set_progress_handler(None, 0)
    rows: Iterator[Any] = db.execute(f"SELECT {table.all_columns} FROM {table.sql} ORDER BY _rowid_")
    return as_csv(chain([table.columns], (map(plain, row) for row in rows)))


def _short(cell: Any) -> Any:
    return clipped(cell, CELL_SHOWN) if isinstance(cell, str) else cell


def _distinct(columns: list[str]) -> list[str]:
    """A join may give a name twice."""
    return [name + f":{place + 1}" * (name in columns[:place]) for place, name in enumerate(columns)]
