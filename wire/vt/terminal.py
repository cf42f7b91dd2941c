"""One emulated terminal. The daemon has the original, and each client that watches has a replica.

The engine releases the GIL, so slow calls may run in a thread while nothing else uses the terminal.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self

from wire.colors import Colors
from wire.topics.sessions import Size
from wire.vt.native import allocated, check, create, ffi, init_sized, lib, text_of, union_fn
from wire.vt.scrollback import Scrollback

# The longest escape sequence. It leaves room for 1 MB of text in an OSC 52.
MAX_SEQUENCE_BYTES = 1_500_000
# The mode that is set while a program draws a frame which must not be shown yet.
SYNCHRONISED = 2026
GRAPHEME_CLUSTERS = 2027

_write = lib.ghostty_terminal_vt_write


class Terminal:
    def __init__(self, handle: Any, scrollback_lines: int) -> None:
        """Takes over an engine terminal. Use `blank`, or `wire.vt.snapshot` to decode one."""
        self.handle = handle
        self.scrollback = Scrollback(handle, scrollback_lines, self.size.cols)
        self._callbacks: dict[str, Any] = {}
        self._flags = ffi.new("uint8_t*")
        # Snapshots leave these two protocols out, so replicas would drift.
        self.set("KITTY_IMAGE_STORAGE_LIMIT", ffi.new("uint64_t*", 0))
        self.set("GLYPH_PROTOCOL", ffi.new("bool*", False))

    @classmethod
    def blank(cls, size: Size, scrollback_lines: int) -> Self:
        handle = create(
            "GhosttyTerminal", lib.ghostty_terminal_new, lib.ghostty_terminal_free, size.cols, size.rows
        )
        terminal = cls(handle, scrollback_lines)
        terminal.set("CONTINUATION_MAX_BYTES", ffi.new("size_t*", MAX_SEQUENCE_BYTES))
        terminal.set("MODE_DEFAULT", ffi.new("GhosttyTerminalModeConfig*", (GRAPHEME_CLUSTERS, True)))
        return terminal

    def feed(self, data: bytes | memoryview) -> None:
        _write(self.handle, ffi.from_buffer(data), len(data))
        self.scrollback.adjust()

    def resize(self, size: Size, cell_px: tuple[int, int] = (8, 16)) -> None:
        self.scrollback.configure(self.scrollback.lines, size.cols)
        check(lib.ghostty_terminal_resize(self.handle, size.cols, size.rows, *cell_px), "resize")
        self.scrollback.adjust()

    def set_colors(self, colors: Colors) -> None:
        """Sets the defaults. Colours that the program chose itself stay."""
        for name, value in _color_options(colors).items():
            self.set(name, value)

    def compress_step(self) -> bool:
        """Compresses a little of the history, and says whether more is left."""
        result = ffi.new("GhosttyTerminalCompressionResult*")
        lib.ghostty_terminal_compress(self.handle, lib.GHOSTTY_TERMINAL_COMPRESSION_MODE_INCREMENTAL, result)
        return bool(result[0] == lib.GHOSTTY_TERMINAL_COMPRESSION_RESULT_PENDING)

    @property
    def size(self) -> Size:
        # Every read of a PTY asks, so this goes round `get`.
        out = ffi.new("uint16_t[2]")
        lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_COLS, out)
        lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_ROWS, out + 1)
        return Size(out[0], out[1])

    @property
    def cursor(self) -> tuple[int, int]:
        return self.get("CURSOR_X", "uint16_t"), self.get("CURSOR_Y", "uint16_t")

    @property
    def title(self) -> str:
        return text_of(self.get("TITLE", "GhosttyString"))

    @property
    def on_alternate_screen(self) -> bool:
        return bool(
            self.get("ACTIVE_SCREEN", "GhosttyTerminalScreen") == lib.GHOSTTY_TERMINAL_SCREEN_ALTERNATE
        )

    @property
    def is_at_prompt(self) -> bool:
        """By the shell's prompt marks, OSC 133."""
        return bool(self.get("CURSOR_AT_PROMPT", "bool"))

    @property
    def kitty_keyboard_flags(self) -> int:
        # Every key asks, so this goes round `get`.
        lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_KITTY_KEYBOARD_FLAGS, self._flags)
        return int(self._flags[0])

    def mode(self, number: int) -> bool:
        """Whether a DEC private mode is set, such as 2004 for bracketed paste."""
        config = ffi.new("GhosttyTerminalModeConfig*", (number, False))
        check(lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_MODE, config), f"mode {number}")
        return bool(config.value)

    def wraps(self, y: int) -> bool:
        """Whether a row, counted from the oldest, goes on in the next."""
        row, wraps = ffi.new("GhosttyRow*"), ffi.new("bool*")
        lib.ghostty_grid_ref_row(self.grid_ref(0, y, "SCREEN"), row)
        lib.ghostty_row_get(row[0], lib.GHOSTTY_ROW_DATA_WRAP, wraps)
        return bool(wraps[0])

    def unfinished_sequence(self) -> bytes | None:
        """The escape sequence or character that the output stopped inside; None if it is too long to keep."""
        length = ffi.new("size_t*")
        if (
            lib.ghostty_terminal_continuation_buf(self.handle, ffi.NULL, 0, length)
            == lib.GHOSTTY_INVALID_VALUE
        ):
            return None
        if not length[0]:
            return b""
        return allocated(
            lambda *out: lib.ghostty_terminal_continuation_alloc(self.handle, *out), "continuation"
        )

    # What follows is for the other modules of this package.

    def get(self, name: str, ctype: str) -> Any:
        out = ffi.new(ctype + "*")
        check(lib.ghostty_terminal_get(self.handle, getattr(lib, "GHOSTTY_TERMINAL_DATA_" + name), out), name)
        return out[0]

    def set(self, name: str, value: Any) -> None:
        check(
            lib.ghostty_terminal_set(self.handle, getattr(lib, "GHOSTTY_TERMINAL_OPT_" + name), value), name
        )

    def on(self, name: str, ctype: str, callback: Callable[..., Any]) -> None:
        """Has the engine call back while it parses. The terminal and userdata arguments are left out."""
        self._callbacks[name] = ffi.callback(ctype, lambda _terminal, _userdata, *rest: callback(*rest))
        self.set(name, self._callbacks[name])

    def grid_ref(self, x: int, y: int, space: str = "ACTIVE") -> Any:
        """A reference to a cell, valid until the terminal changes. `space` may be VIEWPORT or SCREEN too."""
        locate = union_fn(
            "ghostty_terminal_grid_ref", "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyGridRef*)"
        )
        point = ffi.new("GhosttyPointS*", (getattr(lib, "GHOSTTY_POINT_TAG_" + space), (x, y)))
        ref = init_sized("GhosttyGridRef")
        check(locate(self.handle, point[0], ref), f"cell {x},{y}")
        return ref


@lru_cache(2)
def _color_options(colors: Colors) -> dict[str, Any]:
    """A change of theme gives hundreds of terminals the same."""
    palette = ffi.new("GhosttyColorRgb[256]")
    lib.ghostty_color_palette_default(palette)
    palette[0:16] = [tuple(rgb.to_bytes(3)) for rgb in colors.ansi]
    return {"COLOR_PALETTE": palette} | {
        f"COLOR_{name.upper()}": ffi.new("GhosttyColorRgb*", tuple(getattr(colors, name).to_bytes(3)))
        for name in ("foreground", "background", "cursor")
    }
