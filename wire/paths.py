"""Where Hive keeps its settings, data and sockets."""

import fcntl
import io
import os
import sys

from wire.errors import HiveError

# The size of sockaddr_un.sun_path, less its terminator.
MAX_SOCKET_PATH_BYTES = 103 if sys.platform == "darwin" else 107


class Paths:
    """The files of one Hive. Plain strings, because importing pathlib slows every command."""

    def __init__(self, config: str, data: str, runtime: str) -> None:
        self.config = config
        self.data = data
        self.runtime = runtime
        self.settings = os.path.join(config, "settings.toml")
        self.database = os.path.join(data, "hive.db")
        self.journals = os.path.join(data, "journals")
        self.agents = os.path.join(data, "agents")
        self.windows = os.path.join(data, "windows")
        self.log = os.path.join(data, "hived.log")
        # It exists from `hived stop` to the next start.
        self.stopped = os.path.join(data, "stopped")
        self.socket = os.path.join(runtime, "hived.sock")
        self.keeper_socket = os.path.join(runtime, "keep.sock")
        self.lock = os.path.join(runtime, "hived.lock")
        self.tray_lock = os.path.join(runtime, "hivebar.lock")
        self.ssh_agent = os.path.join(runtime, "agent.sock")
        self.bin = os.path.join(runtime, "bin")

    @classmethod
    def inside(cls, state_dir: str) -> "Paths":
        root = os.path.abspath(os.path.expanduser(state_dir))
        return cls(root, os.path.join(root, "data"), os.path.join(root, "run"))

    @classmethod
    def from_environment(cls) -> "Paths":
        if state_dir := os.environ.get("HIVE_STATE_DIR"):
            return cls.inside(state_dir)
        import platformdirs

        # Not XDG_RUNTIME_DIR: it is emptied at logout, and sessions outlive a login.
        state = platformdirs.user_state_dir("hive")
        runtime = os.path.join(state, "run")
        paths = cls(platformdirs.user_config_dir("hive"), os.path.join(state, "data"), runtime)
        paths.socket = os.environ.get("HIVE_SOCKET") or paths.socket
        return paths

    def check_socket_fits(self) -> None:
        length = len(os.fsencode(self.socket))
        if length > MAX_SOCKET_PATH_BYTES:
            raise HiveError(
                f"the socket path {self.socket} is too long ({length} bytes, the limit is "
                f"{MAX_SOCKET_PATH_BYTES}); set HIVE_STATE_DIR to a shorter folder"
            )


def short_path(path: str, home: str | None = None) -> str:
    """With `~` for the home folder, which is this machine's unless one is given."""
    home = os.path.expanduser("~") if home is None else home
    return "~" + path.removeprefix(home) if home and (path + "/").startswith(home + "/") else path


def make_private_folder(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)
    if os.stat(path).st_mode & 0o077:
        os.chmod(path, 0o700)


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only the user may read."""
    return os.open(path, flags, 0o600)


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed or the process ends. None if another has it."""
    lock = open_private(path, os.O_CREAT)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return lock


def locked(path: str) -> io.TextIOWrapper:
    """Waits for a file that one thread of one process has at a time, until it is closed."""
    file = open(path, "a+", opener=open_private)  # noqa: SIM115
    fcntl.flock(file, fcntl.LOCK_EX)
    file.seek(0)
    return file


def read_head(path: str | os.PathLike[str], limit_bytes: int) -> bytes:
    """One byte more than the limit at most, which tells a file that is over it."""
    with open(path, "rb") as file:
        return file.read(limit_bytes + 1)


def is_utf8(path: str) -> bool:
    """A name that is not can be neither sent nor stored."""
    return path.encode(errors="replace").decode() == path


def write_atomically(path: str, *parts: bytes | memoryview) -> None:
    """Replaces a file whole or not at all, even across a power cut. It waits for the disk."""
    draft = f"{path}.{os.getpid()}.draft"
    try:
        with open(draft, "wb", opener=open_private) as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.unlink(draft)
        raise
    sync_path(os.path.dirname(path))


def sync_path(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
