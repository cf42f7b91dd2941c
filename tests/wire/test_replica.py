"""A client that attaches at any byte of any stream ends with the daemon's exact screen and modes."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.streams import observed, outputs, sizes
from wire.topics.sessions import Size
from wire.topics.terminal import History, Output, Resized, Screen
from wire.vt import snapshot, text
from wire.vt.replica import Replica
from wire.vt.terminal import Terminal

LINES = 1000


def attach(original):
    """A replica that has the screen, and the message that completes its history."""
    whole = snapshot.encode(original)
    length = snapshot.screen_length(whole)
    assert snapshot.encode_screen(original) == whole[:length]
    replica = Replica()
    replica.apply(Screen("s", whole[:length], 0, original.scrollback.lines))
    return replica, History("s", whole[length:], last=True)


def settle(replica):
    while replica.restore_page():
        pass
    return replica.terminal


@settings(max_examples=400)
@given(sizes, outputs, st.data(), st.lists(st.one_of(outputs, sizes), max_size=3))
def test_attaching_at_any_byte_gives_the_same_terminal(size, stream, data, later):
    cut = data.draw(st.integers(0, len(stream)))
    original = Terminal.blank(size, LINES)
    original.feed(stream[:cut])
    replica, history = attach(original)
    replica.apply(history)
    for step in (stream[cut:], *later):
        if isinstance(step, Size):
            original.resize(step)
            replica.apply(Resized("s", step))
        else:
            original.feed(step)
            replica.apply(Output("s", step))
    assert observed(settle(replica)) == observed(original)


@settings(max_examples=200)
@given(sizes, outputs, st.randoms())
def test_output_parses_the_same_wherever_it_is_split(size, stream, rng):
    whole, split = Terminal.blank(size, LINES), Terminal.blank(size, LINES)
    whole.feed(stream)
    while stream:
        length = rng.randint(1, 7)
        split.feed(stream[:length])
        stream = stream[length:]
    assert observed(split) == observed(whole)


def numbered(first, last):
    return b"".join(b"line %d\r\n" % number for number in range(first, last))


@pytest.mark.parametrize("meanwhile", [0, 10, 900, 5000])
def test_history_that_arrives_after_more_output_leaves_no_gap(meanwhile):
    original = Terminal.blank(Size(200, 10), LINES)
    original.feed(numbered(0, 1500))
    replica, history = attach(original)
    replica.apply(Output("s", numbered(1500, 1500 + meanwhile)))
    assert replica.position is None
    replica.apply(history)
    lines = text.history(settle(replica)).encode().splitlines()
    assert len(lines) >= LINES
    assert lines == numbered(0, 1500 + meanwhile).splitlines()[-len(lines) :]


def coloured_cells(rng, cols):
    return "".join(f"\x1b[38;2;{rng.randrange(256)};{rng.randrange(256)};0mx" for _ in range(cols))


@pytest.mark.parametrize("cols", [80, 200, 400])
def test_the_promised_lines_are_kept_whatever_they_hold(cols):
    rng, terminal = random.Random(1), Terminal.blank(Size(cols, 50), 3000)
    for make_line in (
        lambda: "plain",
        lambda: coloured_cells(rng, cols),
        lambda: "e\u0301" * cols,
        lambda: "",
    ):
        block = "".join(make_line() + "\r\n" for _ in range(10)).encode()
        for _ in range(1000):
            before = terminal.scrollback.rows
            terminal.feed(block)
            assert min(3000, before) <= terminal.scrollback.rows <= 4 * 3000


def test_narrowing_and_widening_again_loses_no_line():
    terminal = Terminal.blank(Size(200, 10), LINES)
    terminal.feed(b"".join(b"%0199d\r\n" % number for number in range(LINES)))
    before = text.history(terminal)
    terminal.resize(Size(20, 10))
    terminal.resize(Size(200, 10))
    assert text.history(terminal) == before
