"""The data path through a real daemon: streams, queries, history and input."""

import hashlib
import os
import random
import sys

import pytest

from tests.support.daemon import DEADLINE_S, flood
from tests.support.streams import observed, styled_runs
from wire.colors import LIGHT
from wire.errors import HiveError
from wire.topics.sessions import CloseSession, RestartSession, Size
from wire.topics.terminal import Attach, Capture, Input, Resize, Screen, Send, SetColors, Stream
from wire.vt import text
from wire.vt.clipboard import Copy, collect_copies
from wire.vt.replica import Replica
from wire.vt.terminal import Terminal

PRELUDE = """
import os, sys, termios, tty
tty.setraw(0, termios.TCSANOW)
def say(data): sys.stdout.buffer.write(data); sys.stdout.flush()
"""


@pytest.fixture
def daemon(shared_daemon):
    return shared_daemon


def python(daemon, script, **fields):
    return daemon.new(sys.executable, "-c", PRELUDE + script, **fields).id


def finished(daemon, script, **fields):
    session = daemon.new("sh", "-c", script, **fields).id
    daemon.wait_for_session(session, state="exited")
    return session


def follow(client, replica, marker):
    """Applies the stream until the marker shows and the history is whole. Returns how many snapshots came."""
    snapshots = 0
    while replica.position is None or marker not in text.screen(replica.terminal):
        if isinstance(message := client.receive(DEADLINE_S), Stream):
            snapshots += isinstance(message, Screen)
            replica.apply(message)
    while replica.restore_page():
        pass
    return snapshots


def test_ten_thousand_wide_lines_are_kept_once_and_in_order(daemon):
    session = finished(daemon, "seq -f %0200g 30000", size=Size(200, 50))
    numbers = [int(line) for line in daemon.capture(session, history=True).splitlines()]
    assert len(numbers) >= 10_000
    assert numbers == list(range(30_001 - len(numbers), 30_001))


@pytest.mark.parametrize(
    "scroll",
    [
        pytest.param(r"\033[5H\n\n", id="line feeds"),
        pytest.param(r"\033[5H\033D\033E", id="index and next line"),
        pytest.param(r"\033[5H\v\f", id="vertical tab and form feed"),
        pytest.param(r"\033[5H%41s", id="wrapping"),
        pytest.param(r"\033[2S", id="scroll up"),
        pytest.param(r"\033[1;3r\033[3H\n\n\033[r", id="line feeds in a region at the top"),
        pytest.param(r"\033[1;3r\033[2S\033[r", id="scroll up in a region at the top"),
        pytest.param(
            r"\033[H\033[2M",
            id="deleting the top rows",
            marks=pytest.mark.xfail(reason="the engine", strict=True),
        ),
    ],
)
def test_lines_reach_the_history_however_they_scroll_away(daemon, scroll):
    session = finished(daemon, rf"printf 'one\ntwo\nthree{scroll}'", size=Size(20, 5))
    assert daemon.capture(session) == "three"
    assert daemon.capture(session, history=True) == "one\ntwo\nthree"


def test_the_alternate_screen_adds_no_history(daemon):
    session = finished(
        daemon, r"echo before; printf '\033[?1049h'; seq 500; printf '\033[?1049l'; echo after"
    )
    assert daemon.capture(session, history=True) == "before\nafter"


def test_a_conversation_that_is_erased_and_reprinted_is_there_once(daemon):
    session = finished(daemon, r"seq 100; printf '\033[2J\033[3J\033[H'; seq 100")
    assert daemon.capture(session, history=True).split() == [str(n) for n in range(1, 101)]


def test_capture_keeps_colours_only_when_asked(daemon):
    session = finished(daemon, r"printf '\033[38;2;1;2;3mtinted'")
    assert daemon.capture(session) == "tinted"
    assert "\x1b[38;2;1;2;3mtinted" in daemon.call(Capture(session, ansi=True))


def test_clients_that_attach_during_a_stream_end_with_the_daemons_terminal(daemon):
    rng = random.Random(7)
    session = python(
        daemon,
        "say(b'\\x1b[?2004h\\x1b[?1002h\\x1b[>1u')\n"
        "for n in range(8):\n"
        "    for k in range(500): say(f'\\x1b[3{k % 8}m{k} 漢 '.encode() + b'x' * (k % 150) + b'\\r\\n')\n"
        "    say(b'\\x1b[4'); os.read(0, 1); say(b';1m')\n"
        "say(b'the end'); os.read(0, 1)",
    )
    clients = []
    for _ in range(8):
        clients.append(daemon.connect())
        clients[-1].call(Attach(session))
        daemon.call(Resize(session, Size(rng.randint(40, 160), rng.randint(5, 50))))
        daemon.call(Input(session, b"."))
    for client in clients:
        with client:
            follow(client, replica := Replica(), "the end")
            terminal = replica.terminal
            assert text.screen(terminal) == daemon.capture(session)
            history = daemon.call(Capture(session, history=True, ansi=True))
            assert styled_runs(text.history(terminal, ansi=True)) == styled_runs(history)
            assert (terminal.mode(2004), terminal.mode(1002), terminal.kitty_keyboard_flags) == (
                True,
                True,
                1,
            )


@pytest.mark.parametrize("change", ["erase", "reset", "resize"])
def test_history_that_changes_on_its_way_to_a_slow_client_is_sent_again(daemon, change):
    sequence = {"erase": b"\x1b[3J", "reset": b"\x1bc", "resize": b""}[change]
    lines = "b''.join(b'\\x1b[3%dm%0190d\\r\\n' % (n % 8, n) for n in range(9000))"
    script = f"say({lines} + b'full'); os.read(0, 1); say({sequence} + b'changed'); os.read(0, 1)"
    session = python(daemon, script, size=Size(200, 20))
    daemon.wait_for_text(session, "full")
    with daemon.connect() as slow:
        slow.call(Attach(session))
        (replica := Replica()).apply(slow.receive(DEADLINE_S))
        daemon.call(Resize(session, Size(195 if change == "resize" else 200, 20)))
        daemon.call(Input(session, b"."))
        daemon.wait_for_text(session, "change")
        follow(slow, replica, "change")
    assert text.history(replica.terminal) == daemon.capture(session, history=True)


def test_a_stalled_client_delays_nobody_and_gets_a_fresh_snapshot(daemon):
    # Several times what the daemon and the socket hold for one client.
    session = daemon.new("sh", "-c", f"read go; {flood(6_000_000)}; echo the end; read go").id
    with daemon.connect() as stalled:
        stalled.call(Attach(session))
        follow(stalled, replica := Replica(), "")
        daemon.type_line(session, "")
        daemon.wait_for_text(session, "the end")
        assert follow(stalled, replica, "the end") >= 1
    assert text.history(replica.terminal) == daemon.capture(session, history=True)


def test_a_flood_is_shown_in_glimpses_and_costs_neither_history_nor_a_copy(daemon):
    session = python(
        daemon,
        "import select\n"
        "for n in range(200_000):\n"
        "    say(b'%090d\\r\\n' % n * 100)\n"
        "    if select.select([0], [], [], 0)[0]: break\n"
        "say(b'\\x1b]52;c;aGl2ZQ==\\x07the end'); os.read(0, 1); os.read(0, 1)",
    )
    replica, copies, screens_in_a_row = Replica(), [], 0

    def take(message):
        replica.apply(message)
        if isinstance(message, Screen):
            copies.append(collect_copies(replica.terminal))

    with daemon.connect() as client:
        client.call(Attach(session))
        while screens_in_a_row < 3:
            take(message := client.receive(DEADLINE_S))
            screens_in_a_row = screens_in_a_row + 1 if isinstance(message, Screen) else 0
        assert text.screen(replica.terminal).startswith("000")
        daemon.call(Input(session, b"."))
        while replica.position is None or "the end" not in text.screen(replica.terminal):
            take(client.receive(DEADLINE_S))
    while replica.restore_page():
        pass
    assert [each for each in copies if each] == [{False: Copy("hive", primary=False)}]
    assert text.history(replica.terminal) == daemon.capture(session, history=True)


def test_a_glimpse_of_a_flood_never_shows_half_a_synchronised_update(daemon):
    session = python(
        daemon,
        "import select\n"
        "while not select.select([0], [], [], 0)[0]:\n"
        "    say(b'\\x1b[?2026h' + b'\\rhalf ' * 5000 + b'\\rwhole\\x1b[?2026l')",
    )
    replica, glimpses = Replica(), []
    with daemon.connect() as client:
        client.call(Attach(session))
        while len(glimpses) < 3:
            message = client.receive(DEADLINE_S)
            # Only a glimpse is followed by another screen, and not by its history.
            if isinstance(message, Screen) and replica.terminal and replica.position is None:
                glimpses.append(text.screen(replica.terminal).strip())
            replica.apply(message)
    daemon.call(Input(session, b"."))
    assert glimpses == ["whole"] * 3


def test_a_flooding_session_holds_up_no_other(daemon):
    flooding, other = daemon.new("yes").id, daemon.shell().id
    daemon.wait_for_text(flooding, "y")
    daemon.type_line(other, "echo $((8 * 8))")
    daemon.wait_for_text(other, "^64$")
    daemon.call(CloseSession(flooding))


def test_a_client_that_comes_back_to_an_unchanged_session_needs_no_snapshot(daemon):
    session = daemon.shell().id
    with daemon.connect() as first, daemon.connect() as second, daemon.connect() as late:
        first.call(Attach(session))
        follow(first, replica := Replica(), "$")
        second.call(Attach(session, position := replica.position))
        daemon.type_line(session, "echo $((2 + 3))")
        assert follow(second, replica, "\n5") == 0
        late.call(Attach(session, position))
        assert isinstance(late.receive(DEADLINE_S), Screen)


ASK = """
os.read(0, 1); say({query!r} + b'\\x1b[5n'); heard = b''
while not heard.endswith(b'\\x1b[0n'): heard += os.read(0, 1)
say(b'heard ' + heard[:-4].hex().encode() + b'.'); os.read(0, 1)
"""


@pytest.mark.parametrize("watchers", [0, 1, 3])
def test_each_query_is_answered_exactly_once(daemon, watchers):
    daemon.call(SetColors(LIGHT))
    answers = {
        b"\x1b[6n": b"\x1b[1;6R",
        b"\x1b[c": b"\x1b[?62;22;52c",
        b"\x1b[>c": b"\x1b[>1;10;0c",
        b"\x1b[=c": b"\x1bP!|00000000\x1b\\",
        b"\x1b[18t": b"\x1b[8;40;120t",
        b"\x1b]11;?\x07": b"\x1b]11;rgb:fdfd/fcfc/fafa\x07",
        b"\x1b[?996n": b"\x1b[?997;2n",
        b"\x1b[?u": b"\x1b[?0u",
        b"\x1b[?2026$p": b"\x1b[?2026;2$y",
        # Neither the clipboard nor the title can be read back.
        b"\x1b]52;c;?\x07\x1b[21t": b"",
    }
    session = python(daemon, "say(b'ready')" + ASK.format(query=b"".join(answers)))
    clients = [daemon.connect() for _ in range(watchers)]
    for client in clients:
        client.call(Attach(session))
    daemon.wait_for_text(session, "ready")
    daemon.call(Input(session, b"."))
    heard = daemon.wait_for_text(session, r"heard ([0-9a-f\n]*)\.")[1]
    assert bytes.fromhex(heard.replace("\n", "")) == b"".join(answers.values())


def test_a_restarted_program_starts_with_default_modes_below_the_history(daemon):
    script = "test -e started && exec cat; touch started; echo old; "
    script += r"printf '\033[?1049;2004;1003;1006;1004;1h\033[>1ufull'; cat"
    session = daemon.new("sh", "-c", script).id
    daemon.wait_for_text(session, "full")
    with daemon.connect() as client:
        client.call(Attach(session))
        daemon.call(RestartSession(session))
        follow(client, replica := Replica(), "restarted")
    terminal = replica.terminal
    assert observed(terminal)["modes"] == observed(Terminal.blank(terminal.size, 0))["modes"]
    assert (terminal.on_alternate_screen, terminal.kitty_keyboard_flags) == (False, 0)
    assert text.screen(terminal).split()[:2] == ["old", "full"]


def test_a_program_cannot_change_the_size(daemon):
    session = daemon.new("sh", "-c", r"printf '\033[?40h\033[?3hasked'; cat").id
    daemon.wait_for_text(session, "asked")
    with daemon.connect() as client:
        client.call(Attach(session))
        follow(client, replica := Replica(), "asked")
    assert replica.terminal.size == Size(120, 40)


def test_a_client_can_attach_inside_an_endless_sequence(daemon):
    session = python(
        daemon, "say(b'start\\x1b]2;' + b'x' * 4_000_000 + b'\\r\\nalive\\x1b]2;more'); os.read(0, 1)"
    )
    daemon.wait_for_text(session, "alive")
    assert len(daemon.session(session).title) <= 200


def test_a_large_paste_reaches_a_slow_reader_whole_while_others_work(daemon):
    paste = "".join(f"line {n} é\n" for n in range(90_000))
    script = (
        "import hashlib; say(b'\\x1b[?2004hready'); open('gate').read(); data = b''\n"
        "while not data.endswith(b'\\x1b[201~'): data += os.read(0, 512)\n"
        "say(hashlib.md5(data[6:-6]).hexdigest().encode())"
    )
    (gate := daemon.work / "gate").unlink(missing_ok=True)
    os.mkfifo(gate)
    slow, other = python(daemon, script), daemon.shell().id
    daemon.wait_for_text(slow, "ready")
    daemon.call(Send(slow, paste, paste=True))
    daemon.type_line(other, "echo $((8 * 8))")
    daemon.wait_for_text(other, "^64$")
    gate.write_text("")
    daemon.wait_for_text(slow, hashlib.md5(paste.encode()).hexdigest())


def test_input_for_a_program_that_never_reads_is_refused_past_the_limit(daemon):
    session = python(daemon, "import signal; say(b'ready'); signal.pause()")
    daemon.wait_for_text(session, "ready")
    for _ in range(2):
        daemon.call(Input(session, bytes(7 << 20)))
    with pytest.raises(HiveError, match="not reading"):
        daemon.call(Input(session, bytes(7 << 20)))


def test_a_session_that_only_trickles_loses_nothing(daemon):
    script = "import time\nfor n in range(300): say(b'%d\\r\\n' % n); time.sleep(0.002)"
    daemon.wait_for_session(session := python(daemon, script), state="exited")
    assert daemon.capture(session, history=True).split() == [str(n) for n in range(300)]
