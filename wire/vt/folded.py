"""A terminal that is not needed for now, as its snapshot and its screen.

Plain text takes a third of what the engine can compress it to. Styled text would take more.
"""

from wire.vt import snapshot
from wire.vt.terminal import Terminal


def is_worth_folding(terminal: Terminal, encoded: bytes) -> bool:
    """A snapshot has a byte for each plain character, and eight for each styled one."""
    return len(encoded) < terminal.scrollback.rows_seen * terminal.size.cols


class Folded:
    """Making and unfolding one take as long as a reflow, so they belong in a thread."""

    def __init__(self, encoded: bytes, scrollback_lines: int) -> None:
        # This raises while the original still exists, if it could not be had back.
        snapshot.decode(encoded, scrollback_lines)
        self.encoded = encoded
        # It lacks the history, so it must only be looked at.
        self.screen = snapshot.decode_screen(encoded, scrollback_lines)

    def unfold(self) -> Terminal:
        return snapshot.decode(self.encoded, self.screen.scrollback.lines)
