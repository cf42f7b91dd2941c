"""Makes consoles, and holds what they share."""

import asyncio
import weakref
from collections.abc import Callable

from hived.server.config import Config
from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.tasks import start_task
from hived.store.landing import Landing
from hived.terminals.console import Console
from hived.terminals.pacing import Pacing
from hived.terminals.pty import Pty
from hived.terminals.recorder import Disk
from wire.colors import DARK, LIGHT
from wire.topics.sessions import Size
from wire.topics.terminal import SetColors

CONFIGURED_IN_A_TURN = 16


class Consoles:
    def __init__(self, disk: Disk, landing: Landing, config: Config) -> None:
        self._disk = disk
        self._landing = landing
        self._pacing = Pacing()
        # Until a window says otherwise.
        self._colors = LIGHT if config.settings.appearance.theme == "light" else DARK
        self._all: weakref.WeakSet[Console] = weakref.WeakSet()
        config.on_change.append(self._configure_all)

    def create(self, session_id: str, size: Size) -> Console:
        console = Console(session_id, size, self._colors, self._disk)
        self._all.add(console)
        return console

    def connect(self, console: Console, descriptor: int) -> None:
        console.pty = Pty(descriptor, console, self._landing, self._pacing)

    def disconnect(self, console: Console) -> None:
        if console.pty:
            console.pty.close()
        console.pty = None
        console.upkeep.note_use()

    @handles(SetColors)
    def set_colors(self, verb: SetColors, caller: Connection) -> None:
        if verb.colors != self._colors:
            self._colors = verb.colors
            _for_each(list(self._all), lambda console: console.recolor(self._colors))

    def _configure_all(self) -> None:
        _for_each(list(self._all), lambda console: start_task(console.configure()))


def _for_each(consoles: list[Console], action: Callable[[Console], object]) -> None:
    for console in consoles[:CONFIGURED_IN_A_TURN]:
        action(console)
    if rest := consoles[CONFIGURED_IN_A_TURN:]:
        asyncio.get_running_loop().call_soon(_for_each, rest, action)
