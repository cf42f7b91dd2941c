"""The verbs that read a session's terminal, type into it and watch it."""

import asyncio
from collections.abc import Awaitable, Callable

from hived.server.connection import Connection
from hived.server.dispatch import handles
from hived.server.tasks import start_task
from hived.sessions.registry import Registry
from hived.sessions.session import Session
from wire.errors import HiveError
from wire.topics.sessions import MAX_COLS, MAX_ROWS, SettlePrompt, Size, State
from wire.topics.terminal import Attach, Capture, Detach, Input, Resize, Send
from wire.vt.keys import BRACKETED_PASTE, Key, encode_paste, parse_key


def checked_size(size: Size) -> Size:
    if not (2 <= size.cols <= MAX_COLS and 1 <= size.rows <= MAX_ROWS):
        raise HiveError(f"a terminal has 2 to {MAX_COLS} columns and 1 to {MAX_ROWS} rows")
    return size


class TerminalVerbs:
    def __init__(self, registry: Registry, transcript_of: Callable[[Session], Awaitable[str]]) -> None:
        self._registry = registry
        self._transcript_of = transcript_of

    @handles(Capture)
    async def capture(self, verb: Capture, caller: Connection) -> str:
        session = self._registry.find(verb.session)
        # Before there is a transcript, the terminal says why, as after a failed set-up.
        if session.row.acp and (transcript := await self._transcript_of(session)):
            return transcript
        console = session.console
        return await (console.history if verb.history else console.screen)(ansi=verb.ansi)

    @handles(Send)
    async def send(self, verb: Send, caller: Connection) -> None:
        if verb.text is None and not (verb.key or verb.enter):
            raise HiveError("there is nothing to send; give some text, --enter or --key")
        keys = [*map(parse_key, verb.key), *[Key("ENTER")] * verb.enter]
        session = self._registry.find(verb.session)
        # The lock makes this wait for a session that is just starting.
        async with session.lock, session.console.exclusive() as terminal:
            data = (verb.text or "").encode()
            if verb.paste and verb.text:
                data = await asyncio.to_thread(encode_paste, terminal, verb.text)
            session.console.press(keys, before=data)

    @handles(SettlePrompt)
    async def settle_prompt(self, verb: SettlePrompt, caller: Connection) -> None:
        session = self._registry.find(verb.session)
        async with session.console.exclusive() as terminal:
            if not (prompt := session.row.prompt):
                raise HiveError(f"{session.name!r} holds no opening prompt")
            if verb.dismiss:
                session.row.idea = None
            else:
                if session.state in (State.STARTING, State.WAITING_INPUT, State.WAITING_PERMISSION):
                    raise HiveError(f"{session.name!r} is not at its prompt yet; answer it first")
                if "\n" in prompt and not terminal.mode(BRACKETED_PASTE):
                    prompt = " ".join(prompt.splitlines())
                session.console.type(encode_paste(terminal, prompt))
            session.row.prompt = None
        self._registry.update(session)

    @handles(Input)
    def input(self, verb: Input, caller: Connection) -> None:
        self._registry.find(verb.session).console.type(verb.data)

    @handles(Resize)
    async def resize(self, verb: Resize, caller: Connection) -> None:
        session, size = self._registry.find(verb.session), checked_size(verb.size)
        if verb.cell_px and not all(0 < side < 1000 for side in verb.cell_px):
            raise HiveError("a cell is 1 to 999 pixels wide and high")
        await session.console.resize(size, verb.cell_px)
        session.row.cols, session.row.rows = size.cols, size.rows
        self._registry.update(session)

    @handles(Attach)
    def attach(self, verb: Attach, caller: Connection) -> None:
        console = self._registry.find(verb.session).console
        console.stream.attach(caller, verb.position)
        if console.pty:
            # A client that keeps its replica asks for no snapshot, but its first key should find all ready.
            start_task(console.catch_up())

    @handles(Detach)
    def detach(self, verb: Detach, caller: Connection) -> None:
        # A client cannot know that the session has not just been closed.
        if session := self._registry.by_id.get(verb.session):
            session.console.stream.detach(caller)
