"""Keeps a number of lines with an engine that is only quick when limited by bytes.

A line limit halves the parse rate, because the engine then maps fresh pages instead of reusing
old ones. A fixed byte limit keeps a fifth of the lines once every cell has its own colour. So the
byte limit follows the text: wide open while there are too few rows, and tight around enough.
"""

from typing import Any

from wire.vt.native import ffi, lib

REFERENCE_COLS = 200
PAGE_CELLS = 50_000
# A plain cell takes 9 bytes, and one with its own colours or a combining mark about 55.
MAX_BYTES_PER_CELL = 64


class Scrollback:
    def __init__(self, terminal: Any, lines: int, cols: int) -> None:
        self._terminal = terminal
        self._rows = ffi.new("size_t*")
        self.was_trimmed = False
        # The last count above zero, since the engine counts none behind the alternate screen.
        self.rows_seen = 0
        lib.ghostty_terminal_set(terminal, lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_LINES, ffi.NULL)
        self.configure(lines, cols)

    def configure(self, lines: int, cols: int) -> None:
        self.lines = lines
        # A narrow terminal keeps more rows, so that wrapping long lines does not push them out.
        wanted_rows = lines * max(REFERENCE_COLS, cols) // cols
        # The engine drops whole pages, so both marks leave room for that.
        margin_rows = wanted_rows // 12 + 2 * PAGE_CELLS // cols
        self._low_rows = wanted_rows + margin_rows
        self._high_rows = self._low_rows + margin_rows
        self._ceiling_bytes = self._high_rows * cols * MAX_BYTES_PER_CELL if lines else 0
        self._limit(self._ceiling_bytes)

    @property
    def rows(self) -> int:
        """The rows of history behind the active screen."""
        lib.ghostty_terminal_get(self._terminal, lib.GHOSTTY_TERMINAL_DATA_SCROLLBACK_ROWS, self._rows)
        return self._rows[0]  # type: ignore[no-any-return]

    def adjust(self) -> None:
        rows = self.rows
        if rows < self._low_rows and self._limit_bytes != self._ceiling_bytes:
            self._limit(self._ceiling_bytes)
        if rows and not self.lines:
            # A snapshot's older pages get past a limit of nothing, and would lie above a gap.
            self._limit(0)
            rows = self.rows
        while rows > self._high_rows and self._limit_bytes > 1:
            self._limit(self._limit_bytes * 49 // 50)
            self.was_trimmed = True
            rows = self.rows
        self.rows_seen = rows or self.rows_seen

    def _limit(self, limit_bytes: int) -> None:
        self._limit_bytes = limit_bytes
        option = lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES
        lib.ghostty_terminal_set(self._terminal, option, ffi.new("size_t*", limit_bytes))
