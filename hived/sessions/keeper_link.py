"""The daemon's side of the keeper: starting one, asking it to spawn, and replacing one that fails."""

import asyncio
import contextlib
import errno
import logging
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import psutil
from msgspec import Struct

from hived.keeper.channel import Channel, Message
from hived.server.tasks import start_task
from wire.errors import HiveError
from wire.launch import HIVED
from wire.paths import Paths
from wire.system import peer_identity
from wire.topics.sessions import Size

log = logging.getLogger(__name__)

PING_S = 2.0
GREETING_TIMEOUT_S = 10.0
RETRY_S = 1.0
ORPHAN_POLL_S = 0.25
NO_DESCRIPTORS = "there are no file descriptors left for another session; close some, or raise `ulimit -n`"


class Held(Struct):
    """A descriptor that both the keeper and the daemon have open."""

    descriptor: int
    note: bytes = b""
    # The child on the other side of a PTY, its exit status, and whether the keeper is its parent.
    pid: int = 0
    code: int | None = None
    own: bool = False
    ended: bool = False

    @property
    def is_running(self) -> bool:
        """Unlike a look at the pid, this cannot be fooled by a later process with the same number."""
        if self.ended or self.code is not None:
            return False
        try:
            return os.tcgetpgrp(self.descriptor) > 0
        except OSError:
            return False


class KeeperLink:
    def __init__(self, paths: Paths, descriptor_limit: int) -> None:
        self.held: dict[str, Held] = {}
        self.on_exit: Callable[[str, Held], None] = lambda key, held: None
        self.process: psutil.Process | None = None
        self._paths = paths
        self._descriptor_limit = descriptor_limit
        self._loop = asyncio.get_running_loop()
        self._channel: Channel | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._ready = asyncio.Event()
        self._spawning: dict[str, tuple[bytes, asyncio.Future[Held]]] = {}
        self._silent_pings = 0
        self._orphan_timer: asyncio.TimerHandle | None = None
        self._leaving = False

    async def connect(self) -> None:
        """Takes over what a running keeper holds, or starts a keeper."""
        link = socket.socket(socket.AF_UNIX)
        try:
            link.connect(self._paths.keeper_socket)
            # One that was stopped may be all that holds the sessions, so it must not be killed.
            with contextlib.suppress(ProcessLookupError):
                os.kill(peer_identity(link)[0], signal.SIGCONT)
        except (FileNotFoundError, ConnectionRefusedError):
            link.close()
            link = self._start_keeper()
        self._greet(link)
        try:
            await asyncio.wait_for(self._ready.wait(), GREETING_TIMEOUT_S)
        except TimeoutError:
            raise HiveError("the keeper does not answer; see `hived doctor`") from None
        self._ping()

    def report_exits(self) -> None:
        """Reports the children that ended while no daemon ran, and watches those that the keeper cannot."""
        for key, held in list(self.held.items()):
            if held.pid and (held.code is not None or not (held.own or held.is_running)):
                self._report_exit(key, held)
        orphans = any(held.pid and not (held.own or held.ended) for held in self.held.values())
        if self._orphan_timer:
            self._orphan_timer.cancel()
        self._orphan_timer = self._loop.call_later(ORPHAN_POLL_S, self.report_exits) if orphans else None

    async def spawn(self, key: str, note: bytes, size: Size, **launch: Any) -> Held:
        try:
            await asyncio.wait_for(self._ready.wait(), GREETING_TIMEOUT_S)
        except TimeoutError:
            raise HiveError("no keeper could be started; see `hived logs`") from None
        self.release(key)
        self._spawning[key] = note, self._loop.create_future()
        self._send("spawn", key=key, note=note, cols=size.cols, rows=size.rows, **launch)
        return await self._spawning[key][1]

    def hold(self, key: str, held: Held) -> None:
        self.held[key] = held
        self._send("hold", held.descriptor, key=key, note=held.note, pid=held.pid, code=held.code)

    def note(self, key: str, note: bytes) -> None:
        if (held := self.held.get(key)) and held.note != note:
            held.note = note
            self._send("note", key=key, note=note)

    def release(self, key: str) -> None:
        self._send("release", key=key)
        if held := self.held.pop(key, None):
            if self._channel:
                self._channel.withdraw(held.descriptor)
            os.close(held.descriptor)

    def holds_programs(self) -> bool:
        return any(held.pid for held in self.held.values())

    def replace_if_unreachable(self) -> None:
        """The next daemon could not find a keeper whose socket has been deleted."""
        if not os.path.exists(self._paths.keeper_socket):
            self._kill()

    async def leave(self, *, quit: bool) -> None:
        self._leaving = True
        self._send("quit" if quit else "leaving")
        if quit and self.process:
            for _ in range(200):
                if self._channel is None:
                    return
                await asyncio.sleep(0.01)
            self._kill()

    def _start_keeper(self) -> socket.socket:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._paths.keeper_socket)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self._paths.keeper_socket)
            listener.listen()
            link = socket.socket(socket.AF_UNIX)
            link.connect(self._paths.keeper_socket)
            self._child = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "hived.keeper",
                    str(listener.fileno()),
                    str(self._descriptor_limit),
                ],
                pass_fds=[listener.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        return link

    def _greet(self, link: socket.socket) -> None:
        self._channel, self._silent_pings = Channel(link), 0
        self._loop.add_reader(link, self._receive, self._channel)
        self._send("hello", command=[*map(os.fsencode, HIVED), b"serve"], environment=dict(os.environb))

    def _send(self, kind: str, descriptor: int | None = None, **fields: Any) -> None:
        if self._channel:
            self._channel.send(kind, descriptor, **fields)
            if self._channel.is_backed_up:
                self._loop.add_writer(self._channel.link, self._flush, self._channel)

    def _flush(self, channel: Channel) -> None:
        channel.flush()
        if not channel.is_backed_up:
            self._loop.remove_writer(channel.link)

    def _receive(self, channel: Channel) -> None:
        self._silent_pings = 0
        if (messages := channel.receive()) is None:
            self._lose(channel)
        for message in messages or ():
            self._handle(message)

    def _handle(self, message: Message) -> None:
        key = message.get("key", "")
        match message["kind"]:
            case "held" if message["descriptor"] is not None:
                self.held[key] = Held(
                    *(message[name] for name in ("descriptor", "note", "pid", "code", "own"))
                )
            case "ready":
                self.process = psutil.Process(message["pid"])
                log.info("The keeper is pid %d, and speaks version %d", message["pid"], message["version"])
                self._ready.set()
            case "spawned" if message["descriptor"] is not None:
                note, spawned = self._spawning.pop(key)
                self.held[key] = Held(message["descriptor"], note, message["pid"], own=True)
                spawned.set_result(self.held[key])
            case "spawned" | "failed":
                self._send("release", key=key)
                self._spawning.pop(key)[1].set_exception(_refusal(message))
            case "exited" if (held := self.held.get(key)) and held.pid == message["pid"]:
                held.code = message["code"]
                # Later, so that whoever awaits the spawn of this child goes first.
                self._loop.call_soon(self._report_exit, key, held)

    def _report_exit(self, key: str, held: Held) -> None:
        if self.held.get(key) is held and not held.ended:
            held.ended = True
            self.on_exit(key, held)

    def _ping(self) -> None:
        self._loop.call_later(PING_S, self._ping)
        self._silent_pings += 1
        if self._channel and self._silent_pings > 2 and not self._leaving:
            log.warning("The keeper is stuck")
            self._kill()
            self._lose(self._channel)
        self._send("ping")

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            if keeper := self.process or self._child:
                keeper.kill()

    def _lose(self, channel: Channel) -> None:
        self._loop.remove_reader(channel.link)
        self._loop.remove_writer(channel.link)
        channel.link.close()
        had_answered = self._ready.is_set()
        self._channel = self.process = None
        self._ready.clear()
        if child := self._child:
            start_task(asyncio.to_thread(child.wait))
        while self._spawning:
            self._spawning.popitem()[1][1].set_exception(HiveError("the keeper failed; try again"))
        if not self._leaving:
            self._loop.call_later(0 if had_answered else RETRY_S, self._replace)

    def _replace(self) -> None:
        log.warning("Starting a new keeper")
        for held in self.held.values():
            held.own = False
        self.report_exits()
        try:
            self._greet(self._start_keeper())
        except OSError as error:
            log.error("Cannot start a keeper: %s", error)
            self._loop.call_later(RETRY_S, self._replace)
        for key, held in self.held.items():
            self.hold(key, held)


def _refusal(message: Message) -> HiveError:
    code = message.get("errno", errno.EMFILE)
    if code in (errno.EMFILE, errno.ENFILE):
        return HiveError(NO_DESCRIPTORS)
    if code == errno.ENOSPC or "out of pty" in message["reason"]:
        return HiveError("this machine has no PTYs left for another session; close some sessions")
    if code in (errno.ENOENT, errno.ENOEXEC):
        return HiveError("the program could not be started: it is no executable, or its #! line is wrong")
    return HiveError(f"the program could not be started: {message['reason']}")
