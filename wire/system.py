"""The places where Linux and macOS differ."""

import os
import socket
import struct
import sys

IS_MACOS = sys.platform == "darwin"

# Runs the command that follows it, and keeps the machine from sleeping meanwhile.
KEEP_AWAKE_WHILE = (
    ("caffeinate", "-i")
    if IS_MACOS
    else ("systemd-inhibit", "--what=idle:sleep", "--who=Hive", "--why=An agent is working")
)


def has_display() -> bool:
    if IS_MACOS:
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def peer_identity(link: socket.socket) -> tuple[int, int]:
    """The process id and user id at the other end of a Unix socket."""
    if sys.platform == "darwin":
        sol_local, local_peerpid, xucred_bytes = 0, 2, 76
        _, uid = struct.unpack_from("II", link.getsockopt(sol_local, socket.LOCAL_PEERCRED, xucred_bytes))
        return link.getsockopt(sol_local, local_peerpid), uid
    pid, uid, _ = struct.unpack("iII", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return pid, uid


def exit_descriptor(pid: int) -> int:
    """A descriptor that becomes readable when that process ends, whoever's child it is."""
    if sys.platform == "darwin":
        import select

        queue = select.kqueue()
        queue.control([select.kevent(pid, select.KQ_FILTER_PROC, select.KQ_EV_ADD, select.KQ_NOTE_EXIT)], 0)
        return os.dup(queue.fileno())
    return os.pidfd_open(pid)


def anonymous_file() -> int:
    """A descriptor for memory that lasts as long as any process holds it."""
    if sys.platform == "darwin":
        import tempfile

        with tempfile.TemporaryFile() as file:
            return os.dup(file.fileno())
    return os.memfd_create("hive")


def return_large_blocks(from_bytes: int = 512 << 10) -> None:
    """Has freed snapshots go back to the system. Left alone, glibc keeps tens of MB for each thread."""
    if sys.platform == "linux":
        import ctypes

        m_mmap_threshold, m_trim_threshold = -3, -1
        # musl needs no such setting, and has none.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(m_mmap_threshold, from_bytes)
            mallopt(m_trim_threshold, 4 * from_bytes)
