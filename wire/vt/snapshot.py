"""A terminal's whole state as bytes. The format belongs to one build of the engine."""

import io
import struct
from typing import Any

from wire.topics.sessions import MAX_COLS, MAX_ROWS, Size
from wire.vt.native import EngineError, allocated, check, create, ffi, lib
from wire.vt.terminal import MAX_SEQUENCE_BYTES, Terminal

# The first record is the terminal's, and starts with its size. Both it and the file have a header.
_SIZE = struct.Struct("<20xHH")
# After the file's header, each record has its kind and length, a checksum, and its content.
_FIRST_RECORD, _RECORD = 10, struct.Struct("<HI4x")
_READY = 5


def encode(terminal: Terminal) -> bytes:
    return allocated(lambda *out: lib.ghostty_snapshot_encode_alloc(terminal.handle, *out), "snapshot")


def encode_screen(terminal: Terminal) -> bytes:
    """Only the first part, which takes a millisecond however long the history is."""
    start = bytearray()

    def write(_userdata: Any, data: Any, count: int) -> bool:
        start.extend(ffi.buffer(data, count))
        return not screen_length(start)

    lib.ghostty_snapshot_encode(terminal.handle, (ffi.callback("GhosttyWriterFn", write), ffi.NULL))
    if not (length := screen_length(start)):
        raise EngineError("snapshot screen failed")
    return bytes(start[:length])


def decode(snapshot: bytes | memoryview, scrollback_lines: int) -> Terminal:
    buffer = ffi.from_buffer(snapshot)
    decoder = _decoder(lib.ghostty_snapshot_decoder_new_buf, buffer, len(buffer))
    terminal = _screen(decoder, scrollback_lines)
    while _history_page(decoder):
        pass
    terminal.scrollback.adjust()
    return terminal


def decode_screen(snapshot: bytes, scrollback_lines: int) -> Terminal:
    """Without the older history."""
    buffer = ffi.from_buffer(snapshot)
    return _screen(_decoder(lib.ghostty_snapshot_decoder_new_buf, buffer, len(buffer)), scrollback_lines)


def screen_length(snapshot: bytes | bytearray) -> int:
    """Where the screen, cursor and modes end and the older history begins, or 0 if it stops short of that."""
    end = _FIRST_RECORD
    while end + _RECORD.size <= len(snapshot):
        kind, length = _RECORD.unpack_from(snapshot, end)
        end += _RECORD.size + int(length)
        if kind == _READY:
            return end
    return 0


def check_size(size: Size) -> None:
    """The engine would allocate whatever a daemon on another machine named."""
    if not (0 < size.cols <= MAX_COLS and 0 < size.rows <= MAX_ROWS):
        raise EngineError(f"a terminal cannot have {size.cols} columns and {size.rows} rows")


class Arrival:
    """A snapshot that comes in parts. Its terminal can be shown and fed before the history is there."""

    def __init__(self, screen: bytes, scrollback_lines: int) -> None:
        check_size(Size(*_SIZE.unpack_from(screen.ljust(_SIZE.size, b"\0"))))
        source = self._source = io.BytesIO(screen)

        def read(_userdata: Any, buffer: Any, capacity: int, count: Any) -> bool:
            count[0] = source.readinto(ffi.buffer(buffer, capacity))
            return True

        self._read = ffi.callback("GhosttyReaderFn", read)
        self._decoder = _decoder(lib.ghostty_snapshot_decoder_new, (self._read, ffi.NULL))
        self.terminal = _screen(self._decoder, scrollback_lines)
        self.terminal.scrollback.rows_seen = _number(self._decoder, "HISTORY_ROWS_PRIMARY")

    def add(self, history: bytes) -> None:
        unread = self._source.tell()
        self._source.seek(0, io.SEEK_END)
        self._source.write(history)
        self._source.seek(unread)

    def restore_page(self) -> bool:
        """Puts one page of history in place, once all of it was added, and says whether more may follow."""
        return _history_page(self._decoder)


def _decoder(new: Any, *source: Any) -> Any:
    decoder = create("GhosttySnapshotDecoder", new, lib.ghostty_snapshot_decoder_free, *source)
    for option, value in (
        (lib.GHOSTTY_SNAPSHOT_DECODER_OPT_MAX_CONTINUATION_BYTES, ffi.new("size_t*", MAX_SEQUENCE_BYTES)),
        (lib.GHOSTTY_SNAPSHOT_DECODER_OPT_RETAIN_CONTINUATION, ffi.new("bool*", True)),
    ):
        check(lib.ghostty_snapshot_decoder_set(decoder, option, value), "decoder option")
    return decoder


def _number(decoder: Any, name: str) -> int:
    out, key = ffi.new("uint64_t*"), getattr(lib, "GHOSTTY_SNAPSHOT_DECODER_DATA_" + name)
    check(lib.ghostty_snapshot_decoder_get(decoder, key, out), name)
    return int(out[0])


def _screen(decoder: Any, scrollback_lines: int) -> Terminal:
    out = ffi.new("GhosttyTerminal*")
    check(lib.ghostty_snapshot_decoder_ready(decoder, out), "snapshot screen")
    return Terminal(ffi.gc(out[0], lib.ghostty_terminal_free), scrollback_lines)


def _history_page(decoder: Any) -> bool:
    result = lib.ghostty_snapshot_decoder_next(decoder)
    if result == lib.GHOSTTY_NO_VALUE:
        return False
    check(result, "snapshot history")
    return True
