"""A history is made small whether or not its session rests, and nothing shows that it was."""

import asyncio
import contextlib
import os
import tty

import pytest

from hived.store.landing import Landing
from hived.terminals import upkeep
from hived.terminals.console import Console
from hived.terminals.pacing import Pacing
from hived.terminals.pty import Pty
from tests.hived.test_replay_order import disk_in
from wire.colors import DARK, LIGHT
from wire.system import anonymous_file
from wire.topics.sessions import Size
from wire.vt import snapshot, text
from wire.vt.terminal import Terminal

SIZE = Size(200, 10)
HISTORY = b"".join(b"\x1b[3%dmline %d\r\n" % (number % 8, number) for number in range(3000))


@pytest.fixture(autouse=True)
def quick_rest(monkeypatch):
    monkeypatch.setattr(upkeep, "REST_S", 0.01)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.002)


@contextlib.asynccontextmanager
async def running(folder):
    """A console on a PTY, a way to print there, and a terminal that gets the same and is left alone."""
    console, twin = Console("s", SIZE, DARK, disk_in(folder)), Terminal.blank(SIZE, 10_000)
    descriptors = ours, theirs, landing = *os.openpty(), anonymous_file()
    tty.setraw(theirs)
    await console.load()
    console.pty = Pty(ours, console, Landing(landing), Pacing())

    async def write(data):
        end = console.stream.position + len(data)
        twin.feed(data)
        await asyncio.to_thread(os.write, theirs, data)
        await until(lambda: console.stream.position == end)

    try:
        yield console, write, twin
    finally:
        console.pty.close()
        await console.delete()
        for descriptor in descriptors:
            os.close(descriptor)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"\x1b[?2004h\x1b]2;title\a\x1b[3", b"1mred\r\n" + HISTORY[:5000]),
        (b"\x1b[?1049hin front", b"\x1b[?1049lback"),
        (b"prompt", b"\x1b[3Jerased"),
    ],
    ids=["inside a sequence", "behind a full-screen program", "and then erased"],
)
def test_a_folded_session_goes_on_as_if_it_had_not_been(tmp_path, before, after):
    async def is_like(console, twin):
        wanted = text.history(snapshot.decode(snapshot.encode(twin), 10_000))
        assert await console.screen(ansi=True) == text.screen(twin, ansi=True)
        assert b"".join(await console.plain.read()).decode() == wanted + "\n"
        async with console.custody.borrowed() as terminal:
            assert (text.state(terminal), terminal.title) == (text.state(twin), twin.title)
        return wanted

    async def live():
        async with running(tmp_path) as (console, write, twin):
            await write(HISTORY + before)
            await until(lambda: not (console.custody.is_whole or console.custody.is_lent))
            console.recolor(LIGHT)
            await console.configure()
            await is_like(console, twin)
            assert not console.custody.is_whole
            await write(after)
            assert await is_like(console, twin) == await console.history(ansi=False)

    asyncio.run(live())


@pytest.mark.parametrize("in_front", [b"", b"\x1b[?1049h"])
def test_a_snapshot_that_is_opened_without_scrollback_keeps_only_its_screen(in_front):
    original = Terminal.blank(SIZE, 10_000)
    original.feed(HISTORY + in_front)
    copy = snapshot.decode(snapshot.encode(original), 0)
    assert text.primary_history(copy).splitlines() == [f"line {number}" for number in range(2991, 3000)]


def test_a_late_reader_does_not_bring_back_a_deleted_journal(tmp_path):
    async def live():
        async with running(tmp_path) as (console, write, _):
            await write(b"gone")
        assert await console.history(ansi=False) == ""
        assert not os.path.exists(disk_in(tmp_path).journal("s").folder)

    asyncio.run(live())


def test_a_session_that_never_rests_is_compressed_too(tmp_path, monkeypatch):
    # With a clock that stands still, its last output is always a moment ago.
    monkeypatch.setattr(upkeep, "monotonic", lambda: 0)
    monkeypatch.setattr(upkeep, "RESTLESS_S", -1)
    steps, step = [], Terminal.compress_step
    monkeypatch.setattr(Terminal, "compress_step", lambda self: steps.append(step(self)) or steps[-1])

    async def live():
        async with running(tmp_path) as (console, write, twin):
            await write(HISTORY)
            await until(lambda: any(steps) and not steps[-1])
            assert await console.history(ansi=True) == text.history(twin, ansi=True)

    asyncio.run(live())
