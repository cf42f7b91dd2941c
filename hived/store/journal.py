"""One session's output on disk: a checkpoint, and numbered segments with what came after it.

Appending only reaches the page cache, and runs on the loop. Everything else here waits for the
disk, and runs in a thread.
"""

import contextlib
import errno
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from wire.paths import make_private_folder, open_private, sync_path, write_atomically
from wire.topics.sessions import Size

MAX_REPLAY_CRASHES = 2
TEXT_BLOCK_BYTES = 256 << 10
_SHORT_MAP, _LONG_BINARY = 0x80, 0xC6


class Checkpoint(Struct):
    # The first segment that is not part of it.
    segment: int
    size: Size
    engine: str
    snapshot: memoryview
    # The same terminal as VT bytes, for any other engine.
    text: memoryview

    def packed(self) -> Iterator[bytes | memoryview]:
        """As msgpack, in parts. Copying them into one would stop every thread for 20 ms."""
        fields = msgspec.structs.asdict(self)
        yield bytes([_SHORT_MAP + len(fields)])
        for name, value in fields.items():
            yield msgspec.msgpack.encode(name)
            if isinstance(value, memoryview):
                yield from (bytes([_LONG_BINARY]) + len(value).to_bytes(4), value)
            else:
                yield msgspec.msgpack.encode(value)


def segment_path(folder: str, number: int) -> str:
    return os.path.join(folder, f"{number}.segment")


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        # Where the next record goes.
        self.segment = 0
        self.offset = 0
        self._synced_segment: int | None = None
        self._descriptor: int | None = None
        self._checkpoint_path = os.path.join(folder, "checkpoint")
        self._text_path = os.path.join(folder, "text")
        self._replay_path = os.path.join(folder, "replaying")

    @property
    def is_open(self) -> bool:
        return self._descriptor is not None

    def open_segment(self, number: int, offset: int = 0) -> None:
        """Makes that segment the one to append to, and cuts off whatever lies beyond the offset."""
        for folder in (os.path.dirname(self.folder), self.folder):
            make_private_folder(folder)
        descriptor = open_private(segment_path(self.folder, number), os.O_WRONLY | os.O_CREAT)
        try:
            os.ftruncate(descriptor, offset)
        except OSError:
            os.close(descriptor)
            raise
        self.close()
        self._descriptor, self.segment, self.offset = descriptor, number, offset

    def append(self, record: bytes | memoryview) -> None:
        assert self._descriptor is not None
        if os.pwrite(self._descriptor, record, self.offset) < len(record):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self.offset += len(record)

    def close(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)

    def sync(self) -> None:
        segment = self.segment
        paths = [segment_path(self.folder, segment)]
        if segment != self._synced_segment:
            paths = [
                segment_path(self.folder, segment - 1),
                *paths,
                self.folder,
                os.path.dirname(self.folder),
            ]
        for path in paths:
            # A checkpoint may delete a segment meanwhile.
            with contextlib.suppress(FileNotFoundError):
                sync_path(path)
        self._synced_segment = segment

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        parts, checksum = list(checkpoint.packed()), 0
        for part in parts:
            checksum = zlib.crc32(part, checksum)
        write_atomically(self._checkpoint_path, checksum.to_bytes(4), *parts)
        for number in self._segment_numbers():
            if number < checkpoint.segment:
                os.unlink(segment_path(self.folder, number))

    def read_checkpoint(self) -> Checkpoint | None:
        """Raises `ValueError` if it is damaged."""
        try:
            with open(self._checkpoint_path, "rb") as file:
                checksum, body = file.read(4), file.read()
        except FileNotFoundError:
            return None
        if zlib.crc32(body).to_bytes(4) != checksum or not body:
            raise ValueError("the checkpoint is damaged")
        return msgspec.msgpack.decode(body, type=Checkpoint)

    def extent(self) -> str:
        """It changes whenever what the journal holds does. Empty if there is no journal."""
        with contextlib.suppress(OSError):
            sizes = {n: os.path.getsize(segment_path(self.folder, n)) for n in self._segment_numbers()}
            return " ".join(f"{number}:{size}" for number, size in sizes.items())
        return ""

    def save_text(self, stamp: str, blocks: list[bytes]) -> None:
        """A copy of the history as plain text, which can be made again from the rest."""
        write_atomically(self._text_path, f"{sum(map(len, blocks))} {stamp}\n".encode(), *blocks)

    def read_text(self, stamp: str | None, start: int = 0, stop: int | None = None) -> list[bytes] | None:
        """Blocks of whole lines. None unless the file is whole, and has the stamp if one is given."""
        with contextlib.suppress(OSError, ValueError), open(self._text_path, "rb") as file:
            length, _, written = (header := file.readline()).decode().removesuffix("\n").partition(" ")
            if stamp in (None, written) and os.fstat(file.fileno()).st_size == len(header) + int(length):
                file.seek(len(header) + start)
                blocks, left = [], (stop or int(length)) - start
                while left > 0 and (block := file.read(min(left, TEXT_BLOCK_BYTES))):
                    blocks.append(block if block.endswith(b"\n") else block + file.readline())
                    left -= len(blocks[-1])
                return blocks
        return None

    def read_segments(self, first: int) -> Iterator[tuple[int, bytes]]:
        for number in self._segment_numbers():
            if number >= first:
                with open(segment_path(self.folder, number), "rb") as file:
                    yield number, file.read()

    @contextlib.contextmanager
    def replaying(self) -> Iterator[None]:
        """Leaves a mark meanwhile, so that a crash of the engine can be blamed on this journal."""
        with contextlib.suppress(OSError):
            os.close(open_private(self._replay_path, os.O_CREAT))
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                os.unlink(self._replay_path)

    def blame_if_replaying(self) -> None:
        with contextlib.suppress(OSError), open(self._replay_path, "r+b") as mark:
            mark.seek(0, os.SEEK_END)
            mark.write(b"!")

    def has_crashed_too_often(self) -> bool:
        return os.path.exists(self._replay_path) and os.path.getsize(self._replay_path) >= MAX_REPLAY_CRASHES

    def set_aside(self, *names: str) -> str:
        """Moves those files, or all, out of the way but not out of existence, and says where to."""
        aside = tempfile.mkdtemp(prefix="aside-", dir=self.folder)
        for name in names or [name for name in self._names() if not name.startswith("aside-")]:
            os.replace(os.path.join(self.folder, name), os.path.join(aside, name))
        return aside

    def cut_damage(self, number: int, good: bytes) -> str:
        """Sets a segment aside, leaves its good start in its place, and says where the whole went."""
        path = segment_path(self.folder, number)
        aside = self.set_aside(os.path.basename(path))
        write_atomically(path, good)
        return aside

    def remove_drafts(self) -> None:
        for name in self._names():
            if name.endswith(".draft"):
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self.folder, name))

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.folder)
        except FileNotFoundError:
            return []

    def _segment_numbers(self) -> list[int]:
        stems = (name.removesuffix(".segment") for name in self._names() if name.endswith(".segment"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())
