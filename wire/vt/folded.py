"""A terminal that is not needed for now, in a fraction of the memory that the engine can compress it to."""

import zlib

from wire.vt import snapshot
from wire.vt.terminal import Terminal


class Folded:
    """Making and unfolding one take as long as a reflow, so they belong in a thread."""

    def __init__(self, encoded: bytes, scrollback_lines: int) -> None:
        # This raises while the original still exists, if it could not be had back.
        snapshot.decode(encoded, scrollback_lines)
        # It lacks the history, so it must only be looked at.
        self.screen = snapshot.decode_screen(encoded, scrollback_lines)
        self._packed = zlib.compress(encoded, 1)

    def snapshot(self) -> bytes:
        return zlib.decompress(self._packed)

    def unfold(self) -> Terminal:
        return snapshot.decode(self.snapshot(), self.screen.scrollback.lines)
