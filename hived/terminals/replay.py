"""From a terminal to a checkpoint, and from a journal back to a terminal. These run in a thread."""

import contextlib
import time

from msgspec import Struct

from hived.store import records
from hived.store.journal import Checkpoint, Journal
from wire.topics.sessions import Size
from wire.vt import snapshot, text
from wire.vt.native import ENGINE_VERSION, EngineError
from wire.vt.terminal import Terminal

# The scrollback adjusts its limit between feeds.
FEED_BYTES = 64 << 10

_DAMAGED = "is partly damaged; that part was set aside in "


class Replayed(Struct):
    terminal: Terminal
    # Where the journal goes on.
    segment: int = 0
    offset: int = 0
    replayed_bytes: int = 0
    spent_s: float = 0.0
    problem: str = ""


def make_checkpoint(segment: int, encoded: bytes, scrollback_lines: int) -> Checkpoint:
    copy = snapshot.decode(encoded, scrollback_lines)
    return Checkpoint(
        segment, copy.size, ENGINE_VERSION, memoryview(encoded), memoryview(text.rebuilding(copy))
    )


def terminal_from(data: bytes | memoryview, size: Size, scrollback_lines: int) -> Terminal:
    terminal = Terminal.blank(size, scrollback_lines)
    for start in range(0, len(data), FEED_BYTES):
        terminal.feed(data[start : start + FEED_BYTES])
    return terminal


def below_history(terminal: Terminal, label: str) -> tuple[bytes, Terminal]:
    """A terminal with default modes, below that one's history and a divider, and the bytes that make it."""
    size, lines = terminal.size, terminal.scrollback.lines
    history = text.history(snapshot.decode(snapshot.encode(terminal), lines), ansi=True)
    # It does not fill the row, which would wrap as soon as the terminal is narrowed.
    divider = f"── {label} ──"
    data = f"{history}\x1b[0m\n\x1b[2m{divider}\x1b[0m\n".replace("\n", "\r\n").encode()
    return data, terminal_from(data, size, lines)


def replay(journal: Journal, size: Size, scrollback_lines: int) -> Replayed:
    """As much of the terminal as the journal still has. Nothing answers the queries in it."""
    result = Replayed(Terminal.blank(size, scrollback_lines))
    journal.remove_drafts()
    if journal.has_crashed_too_often():
        result.problem = f"crashed the daemon twice, and was set aside in {journal.set_aside()}"
        return result
    with journal.replaying():
        try:
            if checkpoint := journal.read_checkpoint():
                result.terminal, result.segment = _restore(checkpoint, scrollback_lines), checkpoint.segment
        except ValueError:
            result.problem = _DAMAGED + journal.set_aside("checkpoint")
        for number, segment in journal.read_segments(result.segment):
            start = time.thread_time()
            end = _play(result, segment, scrollback_lines)
            result.spent_s += time.thread_time() - start
            result.replayed_bytes += len(segment)
            if records.is_damage(segment[end:]):
                result.problem = _DAMAGED + journal.cut_damage(number, segment[:end])
            # Nothing is appended to a torn segment, or cut from it.
            result.segment, result.offset = (number, end) if end == len(segment) else (number + 1, 0)
    return result


def _restore(checkpoint: Checkpoint, scrollback_lines: int) -> Terminal:
    if checkpoint.engine == ENGINE_VERSION:
        with contextlib.suppress(EngineError):
            return snapshot.decode(checkpoint.snapshot, scrollback_lines)
    return terminal_from(checkpoint.text, checkpoint.size, scrollback_lines)


def _play(result: Replayed, segment: bytes, scrollback_lines: int) -> int:
    end = 0
    for kind, size, data, end in records.unpack(segment):  # noqa: B007
        if size is None:
            result.terminal.feed(data)
        elif kind is records.Kind.RESIZE:
            result.terminal.resize(size)
        else:
            result.terminal = terminal_from(data, size, scrollback_lines)
    return end
