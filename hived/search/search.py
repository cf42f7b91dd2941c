"""The search verb. Sessions take turns, so it holds few histories in memory at a time."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from hived.search.matching import newest_matches
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.patterns import Pattern
from hived.sessions.registry import Registry
from wire.errors import HiveError
from wire.topics.search import MAX_MATCHES, Match, Search

# For matching alone. Reading a history is no fault of the pattern's.
MAX_MATCHING_S = 10
# Short histories go to a thread together, since the way there costs more than searching one.
BATCH_BYTES, BATCH_SESSIONS = 256 << 10, 50

# A session's id, and its history.
Batch = dict[str, list[bytes]]


class Searches:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        # Its own threads, so that a costly pattern holds up no other work.
        self._threads = ThreadPoolExecutor(3, "search")

    @handles(Search)
    async def search(self, verb: Search, caller: Connection) -> list[Match]:
        # What is piped in ends with a newline.
        if "\n" in (written := verb.text.removesuffix("\n")):
            raise HiveError("a search is for text within one line; give one line of it")
        if not written:
            raise HiveError("there is nothing to search for; give some text")
        run = asyncio.get_running_loop().run_in_executor
        pattern = await run(
            self._threads, lambda: Pattern(written, literal=not verb.regex, ignore_case=not verb.regex)
        )
        matches: list[Match] = []
        spent_s = 0.0

        def add_matches(batch: Batch) -> None:
            nonlocal spent_s
            start = monotonic()

            def check() -> None:
                if spent_s + monotonic() - start > MAX_MATCHING_S or caller.is_closed:
                    raise HiveError(f"the search was stopped after {MAX_MATCHING_S} s; use a simpler pattern")

            for session_id, blocks in batch.items():
                if len(matches) < MAX_MATCHES:
                    limit = max(1, min(verb.each, MAX_MATCHES - len(matches)))
                    for number, line, span in newest_matches(pattern, blocks, limit, check):
                        matches.append(Match(session_id, number, line, span if verb.spans else None))
            spent_s += monotonic() - start

        async for batch in self._batches():
            await run(self._threads, add_matches, batch)
            if len(matches) == MAX_MATCHES or caller.is_closed:
                break
        return matches

    async def _batches(self) -> AsyncIterator[Batch]:
        batch: Batch = {}
        batch_bytes = 0
        for session in sorted(self._registry.listed(), key=lambda session: session.row.archived):
            if session.row.closed_at is None:
                blocks = batch[session.id] = await session.console.plain.read()
                batch_bytes += sum(map(len, blocks))
            if batch_bytes > BATCH_BYTES or len(batch) == BATCH_SESSIONS:
                yield batch
                batch, batch_bytes = {}, 0
        yield batch
