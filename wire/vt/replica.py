"""A client's copy of a session's terminal, kept equal to the daemon's by the session's stream."""

from wire.topics.terminal import Bookmarked, History, Output, Resized, Screen, Stream
from wire.vt.bookmark import Bookmark, total_rows
from wire.vt.snapshot import Arrival, check_size
from wire.vt.terminal import Terminal


class Replica:
    """It answers no queries: only the daemon's terminal does."""

    def __init__(self) -> None:
        # Each Screen brings a new terminal.
        self.terminal: Terminal | None = None
        self.bookmark: Bookmark | None = None
        self._position = 0
        self._arrival: Arrival | None = None
        self._history_arrived = False

    @property
    def position(self) -> int | None:
        """What to attach with, so as to keep this replica if the session has not changed."""
        return self._position if self._history_arrived else None

    def apply(self, message: Stream) -> None:
        if isinstance(message, Screen):
            self._arrival = Arrival(message.data, message.scrollback_lines)
            self._history_arrived = False
            self._position = message.position
            self.terminal, self.bookmark = self._arrival.terminal, None
        elif isinstance(message, History):
            if self._arrival:
                self._arrival.add(message.data)
                self._history_arrived = message.last
        elif self.terminal and isinstance(message, Bookmarked):
            height = message.height or 0
            while total_rows(self.terminal) <= height and self.restore_page():
                pass
            self.bookmark = Bookmark(self.terminal, height) if height else None
        elif self.terminal:
            # What follows may erase or reflow the history, so that must be in place first.
            while self.restore_page():
                pass
            if isinstance(message, Output):
                self.terminal.feed(message.data)
                self._position += len(message.data)
            elif isinstance(message, Resized):
                check_size(message.size)
                self.terminal.resize(message.size)
                self._position += 1

    def give_up_history(self) -> None:
        """Frees the part of a history whose rest will not come."""
        if not self._history_arrived:
            self._arrival = None

    def restore_page(self) -> bool:
        """Puts a page of arrived history in place, in well under a frame. Call it until it says False."""
        if not (self._arrival and self._history_arrived):
            return False
        # If output has filled the scrollback meanwhile, older pages would sit above a gap.
        scrollback = self._arrival.terminal.scrollback
        if not scrollback.was_trimmed and self._arrival.restore_page():
            return True
        self._arrival = None
        return False
