"""The engine's C API, and the few calling conventions that it uses throughout."""

from collections.abc import Callable
from functools import cache
from typing import Any

from wire.vt import declarations

ffi, lib, ENGINE_VERSION = declarations.load()

COPY_BYTES = 64 << 10


class EngineError(RuntimeError):
    pass


def check(status: int, what: str) -> None:
    if status != 0:
        raise EngineError(f"{what} failed: {status}")


@cache
def union_fn(name: str, signature: str) -> Any:
    """A function that takes a union by value, declared with a struct of the same layout in its place."""
    return ffi.cast(signature, ffi.addressof(lib, name))


def init_sized(kind: str) -> Any:
    """A new struct. The engine wants it, and each struct within it, to state its own size."""
    return ffi.new(f"{kind}*", _sized(kind)[0])


@cache
def _sized(kind: str) -> Any:
    new = ffi.new(f"{kind}*")
    unsized = [new[0]]
    for struct in unsized:
        for name, field in ffi.typeof(struct).fields:
            if name == "size":
                struct.size = ffi.sizeof(struct)
            elif field.type.kind == "struct":
                unsized.append(getattr(struct, name))
    return new


def create(kind: str, new: Any, free: Any, *arguments: Any) -> Any:
    """A new engine object, which is freed along with the handle that is returned."""
    out = ffi.new(f"{kind}*")
    check(new(ffi.NULL, out, *arguments), kind)
    return ffi.gc(out[0], free)


def allocated(call: Callable[[Any, Any, Any], int], what: str) -> bytes:
    """The result of an `_alloc` function, which `call` runs with an allocator, a pointer and a length."""
    pointer, length = ffi.new("uint8_t**"), ffi.new("size_t*")
    check(call(ffi.NULL, pointer, length), what)
    whole = ffi.buffer(pointer[0], length[0])
    # One long copy would hold the GIL throughout, but `join` lets go of it.
    data = b"".join([whole[start : start + COPY_BYTES] for start in range(0, length[0], COPY_BYTES)])
    lib.ghostty_free(ffi.NULL, pointer[0], length[0])
    return data


def text_of(string: Any) -> str:
    """A copy of a GhosttyString."""
    return str(ffi.buffer(string.ptr, string.len), "utf-8", "replace") if string.len else ""
