"""Which notes match best, at a cost that does not grow with their number.

FTS5's own ranking visits every note that holds any of the words. Here the rarest words are followed through
all their notes, however old, until a budget is spent. The common words that are left say little anyway.

A shelf holds one project's notes of one kind, as one range of the index's row ids. So a search never meets
another project's notes, and no flood of reports can crowd out what people wrote.
"""

import itertools
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

# A row of the index is its shelf's number, and then this many bits of its note's id.
ID_BITS = 40
# How many notes all the words of a query are followed through.
BUDGET = 15_000
# How common a word is, is judged from this many of its oldest notes. Its newest would make the subject of
# the day look as common as "the".
SAMPLE = 32
# Of each shelf.
CANDIDATES = 300
# Up to this many words all count, and are also sought together, however common each is.
FEW_TERMS = 8
# A note of this many characters or more counts for half as much as a short one with the same words.
LONG_NOTE = 1000


class _Trail(NamedTuple):
    """One word's notes on one shelf."""

    length: float
    term: str
    shelf: int
    sample: list[int]


def ranked(
    sqlite: sqlite3.Connection, terms: Sequence[str], shelves: Sequence[int], at_least: int = 0
) -> list[int]:
    """Ids, best first."""
    wanted, room = max(CANDIDATES, at_least), BUDGET
    last: int = sqlite.execute("SELECT coalesce(max(id), 0) FROM notes").fetchone()[0]
    trails = sorted(_trails(sqlite, terms, shelves, last), key=lambda trail: trail.length)
    is_short = len({trail.term for trail in trails}) <= FEW_TERMS
    counts: defaultdict[str, float] = defaultdict(float)
    followed = []
    for length, term, shelf, ids in trails:
        if length <= room or is_short or room >= BUDGET - wanted:
            if len(ids) == SAMPLE:
                ids = holding(sqlite, term, shelf, limit := max(room * (length <= room), wanted))
                length = max(length, limit) if len(ids) == limit else len(ids)
            room -= len(ids)
            followed.append((term, shelf, ids))
        counts[term] += length
    weights = {term: math.log(1 + last / count) for term, count in counts.items()}
    scores: dict[int, dict[int, float]] = {shelf: {} for shelf in shelves}
    for term, shelf, ids in followed:
        _add(scores[shelf], ids, weights[term])
    best: dict[int, float] = {}
    for shelf, scored in scores.items():
        if 1 < len(terms) == len(weights) <= FEW_TERMS:
            with_all = holding(sqlite, " ".join(terms), shelf, wanted)
            scored.update(dict.fromkeys(with_all, 2 * sum(weights.values())))
        # The sorts are stable, so of equals the first shelf's newest comes first.
        best |= _highest(scored, wanted)
    sizes = dict(sqlite.execute(f"SELECT id, size FROM notes WHERE id IN ({', '.join(map(str, best))})"))
    return sorted(best, key=lambda note: best[note] / (1 + min(sizes[note] / LONG_NOTE, 1)), reverse=True)


def _add(scored: dict[int, float], ids: list[int], weight: float) -> None:
    """Most notes are met only once, and those take no step of Python's."""
    more = dict.fromkeys(ids, weight)
    for note in more.keys() & scored.keys():
        more[note] += scored[note]
    scored |= more


def _highest(scored: dict[int, float], count: int) -> dict[int, float]:
    lowest = min(sorted(scored.values())[-count:], default=0)
    newest = sorted((note for note, score in scored.items() if score >= lowest), reverse=True)
    return {note: scored[note] for note in sorted(newest, key=scored.__getitem__, reverse=True)[:count]}


def _trails(
    sqlite: sqlite3.Connection, terms: Sequence[str], shelves: Sequence[int], last: int
) -> Iterator[_Trail]:
    for term, shelf in itertools.product(terms, shelves):
        if ids := holding(sqlite, term, shelf, SAMPLE, "ASC"):
            # Past the sample, the count is judged by how close together they lie.
            length = len(ids) if len(ids) < SAMPLE else SAMPLE * (last - ids[0]) / (ids[-1] - ids[0])
            yield _Trail(length, term, shelf, ids)


def holding(sqlite: sqlite3.Connection, term: str, shelf: int, limit: int, order: str = "DESC") -> list[int]:
    """The ids of the newest notes with the term, or else of the oldest."""
    # As one value, since each row that is fetched gives up the GIL.
    (ids,) = sqlite.execute(
        "SELECT json_group_array(id) FROM (SELECT rowid - ?2 AS id FROM words(?1) "
        f"WHERE rowid > ?2 AND rowid < ?3 ORDER BY rowid {order} LIMIT ?4)",
        (term, shelf << ID_BITS, shelf + 1 << ID_BITS, limit),
    ).fetchone()
    return msgspec.json.decode(ids, type=list[int])
