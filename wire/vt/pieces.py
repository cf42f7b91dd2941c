"""The primary screen and its history as plain text, read in pieces so that no row is read twice.

A row of the scrollback never changes, short of a reflow. It can only be dropped, the oldest first.
"""

from collections import deque

from msgspec import Struct

from wire.vt import text
from wire.vt.bookmark import total_rows
from wire.vt.pin import Pin
from wire.vt.terminal import Terminal

# Well under a millisecond of work. A prime, so that no pattern of lines hides every place to cut.
PIECE_ROWS = 127


class Piece(Struct):
    rows: int
    length: int
    # Whole lines, each with its newline, or where its owner has put them.
    text: bytes | slice


def ended(lines: bytes) -> bytes:
    return lines and lines + b"\n"


class Pieces:
    """It holds a pin, so no thread may have the terminal when it is used or dropped."""

    def __init__(self) -> None:
        self.settled: deque[Piece] = deque()
        self._rows = 0
        # The row below the last piece.
        self._pin: Pin | None = None
        self._rows_below = 0

    def advance(self, terminal: Terminal) -> bool:
        """Reads one more piece of the scrollback, and says whether there was one."""
        start = self._end()
        for stop in range(start + PIECE_ROWS, terminal.scrollback.rows, PIECE_ROWS):
            # The formatter leaves out blank rows at the end.
            if not terminal.wraps(stop - 1) and text.lines(terminal, stop - 1, stop):
                lines = ended(text.lines(terminal, start, stop))
                self.settled.append(Piece(stop - start, len(lines), lines))
                self._rows += stop - start
                self._pin = Pin(terminal, stop, "SCREEN")
                return True
        return False

    def edges(self, terminal: Terminal) -> tuple[bytes, bytes]:
        """The text above the pieces, which is the rest of one that was cut into, and the text below."""
        end = self._end()
        start = end - self._rows
        return ended(text.lines(terminal, 0, start)), ended(text.lines(terminal, end, total_rows(terminal)))

    def let_go(self, terminal: Terminal) -> None:
        """Until `take_hold` is given a copy of that terminal."""
        if terminal.on_alternate_screen:
            self._pin = None
        self._rows_below, self._pin = total_rows(terminal) - self._end(), None

    def take_hold(self, copy: Terminal) -> None:
        end = total_rows(copy) - self._rows_below
        self._pin = Pin(copy, end, "SCREEN") if self.settled and end > 0 else None

    def _end(self) -> int:
        """It also lets go of the pieces whose rows the terminal has dropped."""
        end = (self._pin.row if self._pin else None) or 0
        while self._rows > end:
            self._rows -= self.settled.popleft().rows
        return end
