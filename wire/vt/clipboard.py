"""A program's requests to set the clipboard (OSC 52). Nothing here lets it read the clipboard."""

from base64 import b64encode
from typing import Any, NamedTuple

from wire.vt.native import lib, text_of
from wire.vt.terminal import Terminal
from wire.vt.text import CANCEL

MAX_COPY_BYTES = 1_000_000


class Copy(NamedTuple):
    # None when it was over the limit.
    text: str | None
    primary: bool


def collect_copies(terminal: Terminal) -> dict[bool, Copy]:
    """A dictionary in which the newest request for each of the two clipboards appears."""
    copies: dict[bool, Copy] = {}

    def on_write(request: Any) -> None:
        primary = request.location == lib.GHOSTTY_CLIPBOARD_LOCATION_PRIMARY
        for index in range(request.contents_len):
            content = request.contents[index]
            if text_of(content.mime).startswith("text/plain") and content.data.len:
                fits = content.data.len <= MAX_COPY_BYTES
                copies[primary] = Copy(text_of(content.data) if fits else None, primary)

    terminal.on("CLIPBOARD_WRITE", "GhosttyTerminalClipboardWriteFn", on_write)
    return copies


def request_for(copy: Copy) -> bytes:
    """What makes this copy again, even in a terminal that is in the middle of a sequence."""
    text = bytes(MAX_COPY_BYTES + 1) if copy.text is None else copy.text.encode()
    return b"%s\x1b]52;%s;%s\a" % (CANCEL, b"p" if copy.primary else b"c", b64encode(text))
