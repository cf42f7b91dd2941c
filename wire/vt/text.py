"""A terminal's contents as plain text, or as VT bytes that any terminal can show.

The engine formats only the active screen. Functions that take a `copy` switch screens, which
spoils that terminal.
"""

from typing import Any

from wire.vt.native import allocated, check, ffi, init_sized, lib
from wire.vt.terminal import Terminal

CANCEL = b"\x18"


def rows(
    terminal: Terminal,
    first: int,
    last: int,
    *,
    ansi: bool = False,
    space: str = "ACTIVE",
    unwrap: bool = False,
) -> str:
    """Rows with both ends included: as they are displayed, or with wrapped lines joined."""
    return _tidy(
        _format(terminal, ansi=ansi, unwrap=unwrap, selection=_selection(terminal, first, last, space))
    )


def lines(terminal: Terminal, start: int, stop: int) -> bytes:
    """Those rows, counted from the oldest, as UTF-8 with wrapped lines joined."""
    if start == stop:
        return b""
    selection = _selection(terminal, start, stop - 1, "SCREEN")
    return _tidy(_format(terminal, ansi=False, unwrap=True, selection=selection)).encode()


def screen(terminal: Terminal, *, ansi: bool = False) -> str:
    return rows(terminal, 0, terminal.size.rows - 1, ansi=ansi)


def background_at(terminal: Terminal, x: int, y: int) -> str:
    """The sequence that selects the colour in which a cell was erased, if it was."""
    cell, tag = ffi.new("GhosttyCell*"), ffi.new("GhosttyCellContentTag*")
    lib.ghostty_grid_ref_cell(terminal.grid_ref(x, y), cell)
    lib.ghostty_cell_get(cell[0], lib.GHOSTTY_CELL_DATA_CONTENT_TAG, tag)
    color = ffi.new("GhosttyColorRgb*")
    if tag[0] == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        lib.ghostty_cell_get(cell[0], lib.GHOSTTY_CELL_DATA_COLOR_PALETTE, color)
        return f"\x1b[48;5;{color.r}m"
    if tag[0] == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        lib.ghostty_cell_get(cell[0], lib.GHOSTTY_CELL_DATA_COLOR_RGB, color)
        return f"\x1b[48;2;{color.r};{color.g};{color.b}m"
    return ""


def history(copy: Terminal, *, ansi: bool = False) -> str:
    """The scrollback, the primary screen and any alternate screen, with wrapped lines joined."""
    parts = [_format(copy, ansi=ansi, unwrap=True)]
    if copy.on_alternate_screen:
        _show_primary(copy)
        parts.insert(0, _format(copy, ansi=ansi, unwrap=True))
    return "\n".join(filter(None, map(_tidy, parts)))


def primary_history(copy: Terminal) -> str:
    """The same without any alternate screen."""
    if copy.on_alternate_screen:
        _show_primary(copy)
    return history(copy)


def state(terminal: Terminal) -> tuple[bytes, bytes]:
    """VT bytes that set the modes, and those that set the margins, cursor, pen and keyboard."""
    cell = init_sized("GhosttySelection")
    cell.start = cell.end = terminal.grid_ref(0, 0)[0]
    content = _format(terminal, ansi=True, selection=cell)
    cursor = dict.fromkeys(("cursor", "style", "kitty_keyboard", "charsets"), True)
    modes = _format(terminal, ansi=True, selection=cell, modes=True)
    rest = _format(terminal, ansi=True, selection=cell, scrolling_region=True, keyboard=True, screen=cursor)
    # The formatter cannot leave the contents out, so cut off the one cell that it was given.
    return modes.removesuffix(content), rest.removeprefix(content)


def rebuilding(copy: Terminal) -> bytes:
    """VT bytes that give a blank terminal of the same size this history, these screens and modes."""
    unfinished = copy.unfinished_sequence() or b""
    modes, rest = state(copy)
    alternate = b""
    if copy.on_alternate_screen:
        alternate = b"\x1b[H" + _format(copy, ansi=True)
        _show_primary(copy)
    # The formatter leaves out blank rows at the end, which decide what is on the screen.
    height = copy.size.rows
    blank_rows = height - len(
        _format(copy, ansi=True, selection=_selection(copy, 0, height - 1)).splitlines()
    )
    primary = _format(copy, ansi=True, unwrap=True)
    below = b"\r\n" * blank_rows if primary else b""
    x, y = copy.cursor
    return b"".join((primary, below, b"\x1b[%d;%dH" % (y + 1, x + 1), modes, alternate, rest, unfinished))


def _selection(terminal: Terminal, first: int, last: int, space: str = "ACTIVE") -> Any:
    selection = init_sized("GhosttySelection")
    selection.start = terminal.grid_ref(0, first, space)[0]
    selection.end = terminal.grid_ref(terminal.size.cols - 1, last, space)[0]
    return selection


def _show_primary(copy: Terminal) -> None:
    copy.feed(CANCEL + b"\x1b[?1049l")


def _format(
    terminal: Terminal, *, ansi: bool, unwrap: bool = False, selection: Any = ffi.NULL, **extras: Any
) -> bytes:
    options = init_sized("GhosttyFormatterTerminalOptions")
    options.emit = lib.GHOSTTY_FORMATTER_FORMAT_VT if ansi else lib.GHOSTTY_FORMATTER_FORMAT_PLAIN
    options.unwrap, options.selection, options.extra = unwrap, selection, extras
    out = ffi.new("GhosttyFormatter*")
    check(lib.ghostty_formatter_terminal_new(ffi.NULL, out, terminal.handle, options[0]), "formatter")
    formatter = ffi.gc(out[0], lib.ghostty_formatter_free)
    return allocated(lambda *result: lib.ghostty_formatter_format_alloc(formatter, *result), "format")


def _tidy(formatted: bytes) -> str:
    # The engine's own trimming would drop a combining mark that sits on a space.
    lines = formatted.decode(errors="replace").split("\n")
    return "\n".join([line.rstrip(" \r") for line in lines]).rstrip("\n")
