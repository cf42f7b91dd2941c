"""What `attach` says to the terminal that it runs in, and the one key that it takes from it. No I/O."""

import re
import time

from hived.cli.output import only_styled
from wire.topics.sessions import Size
from wire.vt import text
from wire.vt.terminal import SYNCHRONISED, Terminal

# Cursor keys, keypad, mouse tracking and its formats, focus reports and bracketed paste.
INPUT_MODES = (1, 66, 9, 1000, 1002, 1003, 1005, 1006, 1015, 1004, 2004)
CURSOR_VISIBLE = 25
MAX_HOLD_S = 0.5

ENTER = b"\x1b[?1049h\x1b[?7l\x1b[>0u"
LEAVE = b"%s\x1b[<u\x1b[0m\x1b[0 q\x1b[?7h\x1b[?25h\x1b[?1049l" % b"".join(
    b"\x1b[?%dl" % m for m in INPUT_MODES
)

# With the kitty keyboard protocol on, keys arrive as `CSI code ; modifiers : event u`.
_PREFIX = rb"\x1c|\x1b\[92(?::\d*)*;(?:5|69|133|197)(?::[12])?u"
_DETACH = rb"d|\x1b\[100(?::\d*)*(?:;\d*(?::1)?(?:;100)?)?u"
_RELEASE_OR_MODIFIER = rb"\x1b\[[\d:]+;\d+:3[\d;]*u|\x1b\[574[45]\d[\d;:]*u"
_TOKEN = re.compile(
    rb"(?P<prefix>%s)|(?P<passive>%s)|(?P<detach>%s)|(?P<paste>\x1b\[20[01]~)|[^\x1b\x1cd]+|."
    % (_PREFIX, _RELEASE_OR_MODIFIER, _DETACH),
    re.DOTALL,
)


class PrefixKey:
    """Ctrl+\\ then d detaches. Pressed twice it is sent once, and before any other key it is sent too."""

    def __init__(self) -> None:
        self.detached = False
        self._held = b""
        self._pasting = False

    def filter(self, data: bytes) -> bytes:
        passed = []
        for token in _TOKEN.finditer(data):
            kind = token.lastgroup
            if kind == "paste":
                self._pasting = token[0].endswith(b"0~")
            if self._held and kind == "detach":
                self.detached = True
                break
            if kind == "prefix" and not (self._held or self._pasting):
                self._held = token[0]
            elif kind == "passive":
                passed.append(token[0])
            else:
                passed.append(token[0] if kind == "prefix" else self._held + token[0])
                self._held = b""
        return b"".join(passed)


class Painter:
    """Remembers what the outer terminal shows, and gives the bytes that bring it up to date."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[str, str]] = {}
        self._modes: dict[int, bool] = {}
        self._keyboard_flags = 0
        self._painted_at = 0.0

    def forget_rows(self) -> None:
        self._rows.clear()

    def frame(self, terminal: Terminal, outer: Size) -> bytes | None:
        """None while the program is in the middle of a synchronised update."""
        if terminal.mode(SYNCHRONISED) and time.monotonic() - self._painted_at < MAX_HOLD_S:
            return None
        self._painted_at = time.monotonic()
        parts = ["\x1b[?2026h\x1b[?25l"]
        size, (x, y) = terminal.size, terminal.cursor
        # A session that is taller than this terminal is cropped around its cursor.
        top = max(0, y + 1 - outer.rows)
        for line in range(outer.rows):
            row = text.rows(terminal, top + line, top + line, ansi=True) if top + line < size.rows else ""
            # The formatter leaves out blank cells at the end, so they are erased in their colour first.
            fill = text.background_at(terminal, size.cols - 1, top + line) if top + line < size.rows else ""
            if (fill, row) != self._rows.get(line):
                self._rows[line] = fill, row
                # A snapshot from another machine can put anything in a cell.
                parts.append(f"\x1b[{line + 1}H\x1b[0m{fill}\x1b[K\x1b[0m{only_styled(row)}")
        modes = {mode: terminal.mode(mode) for mode in INPUT_MODES}
        if modes != self._modes:
            # Resetting one mouse mode can turn off another, so all resets go first.
            self._modes = modes
            parts += [
                f"\x1b[?{mode}{'lh'[on]}" for mode, on in sorted(modes.items(), key=lambda item: item[1])
            ]
        if (flags := terminal.kitty_keyboard_flags) != self._keyboard_flags:
            self._keyboard_flags = flags
            parts.append(f"\x1b[={flags}u")
        parts.append(f"\x1b[{y - top + 1};{x + 1}H\x1b[?25{'lh'[terminal.mode(CURSOR_VISIBLE)]}\x1b[?2026l")
        return "".join(parts).encode()
