"""What is left when the daemon, the keeper or the whole machine goes."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.daemon import HIVED, is_alive, kill, until
from wire.errors import HiveError
from wire.topics.sessions import ListSessions, Size
from wire.topics.terminal import Attach, Input, Resize
from wire.vt.replica import Replica

COUNTER = "import itertools, time\nfor n in itertools.count(): print(n, 'x' * 60, flush=True); time.sleep({})"


def numbers_in(daemon, session):
    # The last line may be half written.
    return [int(line.split()[0]) for line in daemon.capture(session, history=True).splitlines()[:-1]]


def replica_of(daemon, session):
    with daemon.connect() as client:
        client.call(Attach(session))
        (replica := Replica()).apply(client.receive())
    return replica.terminal


def test_no_line_is_lost_or_doubled_when_the_daemon_is_killed_or_restarted(daemon):
    daemon.run("config", "set", "terminal.scrollback_lines", "300000")
    sessions = [daemon.new(sys.executable, "-c", COUNTER.format(pause_s)) for pause_s in (0, 0, 0.001)]
    rng, daemons = random.Random(3), {daemon.status().pid}
    for _ in range(6):
        daemon.wait_for_text(rng.choice(sessions).id, "x")
        daemon.run("restart") if rng.random() < 0.3 else daemon.kill_daemon()
        daemons.add(daemon.status().pid)
    assert len(daemons) == 7
    for session in sessions:
        assert daemon.session(session.id).pid == session.pid
        os.kill(session.pid, signal.SIGSTOP)
        numbers = numbers_in(daemon, session.id)
        assert numbers == list(range(len(numbers)))


def test_modes_sizes_and_screens_outlive_the_daemon_and_nothing_is_answered_again(daemon):
    script = r"stty raw -echo; printf 'below\r\n\033[?1049h\033[?2004h\033[>3u\033[H\033[6n'; cat -v"
    session = daemon.new("sh", "-c", script).id
    daemon.wait_for_text(session, "R")
    daemon.call(Resize(session, Size(50, 7)))
    daemon.kill_daemon()
    daemon.call(Input(session, b"."))
    assert daemon.wait_for_text(session, r".*\.")[0] == "^[[1;1R."
    terminal = replica_of(daemon, session)
    assert (terminal.size, terminal.mode(2004), terminal.kitty_keyboard_flags) == (Size(50, 7), True, 3)
    assert daemon.capture(session, history=True).startswith("below")


def test_an_exit_while_no_daemon_runs_keeps_its_status_and_last_words(daemon):
    os.mkfifo(gate := daemon.work / "gate")
    session, status = daemon.new("sh", "-c", "cat gate; exit 42"), daemon.status()
    os.kill(status.keeper_pid, signal.SIGSTOP)
    kill(status.pid)
    gate.write_text("last words")
    until(lambda: not is_alive(session.pid))
    os.kill(status.keeper_pid, signal.SIGCONT)
    daemon.wait_for_session(session.id, state="exited", exit_code=42)
    assert daemon.capture(session.id) == "last words"
    daemon.reboot()
    assert (daemon.session(session.id).exit_code, daemon.capture(session.id)) == (42, "last words")


def test_programs_that_end_at_once_keep_their_status_and_last_words(shared_daemon):
    sessions = [shared_daemon.new("sh", "-c", f"echo last {code}; exit {code}") for code in range(5)]
    for code, session in enumerate(sessions):
        shared_daemon.wait_for_session(session.id, state="exited", exit_code=code, pid=None)
        assert shared_daemon.capture(session.id) == f"last {code}"


def test_a_session_exits_with_its_program_though_a_child_floods_the_terminal(daemon):
    session = daemon.new("sh", "-c", "trap '' HUP; timeout 20 yes & read go; exit 9")
    daemon.type_line(session.id, "")
    daemon.wait_for_session(session.id, state="exited", exit_code=9, pid=None)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stuck"])
def test_a_failed_keeper_is_replaced_without_ending_a_session(daemon, fault):
    session, old = daemon.shell(), daemon.status().keeper_pid
    os.kill(old, fault)
    until(lambda: daemon.status().keeper_pid not in (old, None), "a new keeper")
    until(lambda: not psutil.pid_exists(old), "the old keeper to be reaped")
    daemon.shell()
    # Only the new keeper holds the PTY now.
    daemon.kill_daemon()
    daemon.type_line(session.id, "echo I am $$")
    daemon.wait_for_text(session.id, f"^I am {session.pid}$")
    daemon.type_line(session.id, "exit 3")
    daemon.wait_for_session(session.id, state="exited", exit_code=None)


def test_restart_replaces_a_stuck_daemon(daemon):
    session, stuck = daemon.shell(), daemon.status().pid
    os.kill(stuck, signal.SIGSTOP)
    daemon.run("restart")
    assert (is_alive(stuck), daemon.session(session.id).pid) == (False, session.pid)


def test_closing_the_terminal_that_launched_hive_ends_no_session(hive):
    launcher = subprocess.Popen(
        ["sh", "-c", f"{HIVED} session new; exec sleep 60"],
        env=hive.env,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    with launcher:
        session, before = launcher.stdout.readline().decode().strip(), hive.status()
        for number in (signal.SIGHUP, signal.SIGKILL):
            os.killpg(launcher.pid, number)
    hive.type_line(session, "echo still $((1 + 1))")
    hive.wait_for_text(session, "still 2")
    assert hive.status() == before


def test_after_a_reboot_shells_start_again_and_commands_do_not(daemon):
    (daemon.work / "deeper").mkdir()
    shell = daemon.shell(name="mine")
    daemon.type_line(shell.id, r"cd deeper; seq 200; printf '\033[?1049hfull screen'; cat")
    daemon.wait_for_text(shell.id, "^full screen|^ +full screen")
    daemon.wait_for_session(shell.id, cwd=str(daemon.work / "deeper"))
    command = daemon.new("sh", "-c", "echo ran | tee -a runs; cat")
    daemon.wait_for_text(command.id, "ran")
    ended = daemon.shell()
    daemon.type_line(ended.id, "exit 0")
    daemon.wait_for_session(ended.id, state="exited")
    projects = daemon.json("project", "list")

    daemon.reboot()

    assert daemon.wait_for_session(shell.id, state="idle", name="mine").pid != shell.pid
    daemon.type_line(shell.id, "pwd")
    daemon.wait_for_text(shell.id, "/deeper$")
    history = daemon.capture(shell.id, history=True)
    assert "\n".join(map(str, range(1, 201))) in history
    assert history.index("200\n") < history.rindex("full screen") < history.index("── restored")
    assert [daemon.session(s.id).state for s in (command, ended)] == ["exited", "exited"]
    assert daemon.capture(command.id) == "ran"
    assert (daemon.work / "runs").read_text() == "ran\n"
    assert daemon.json("project", "list") == projects


def test_a_shutdown_that_kills_the_shell_first_still_brings_it_back(daemon):
    shell = daemon.shell()
    os.kill(shell.pid, signal.SIGHUP)
    daemon.wait_for_session(shell.id, state="exited")
    daemon.reboot()
    daemon.wait_for_session(shell.id, state="idle")


def test_simultaneous_starts_give_one_daemon(hive):
    starts = [subprocess.Popen([HIVED, "session", "new"], env=hive.env, cwd=hive.work) for _ in range(6)]
    assert [start.wait() for start in starts] == [0] * 6
    assert hive.log().count("is serving") == 1
    assert len({record.name for record in hive.call(ListSessions())}) == 6
    assert len(hive.json("project", "list")) == 1


def test_a_program_that_runs_out_of_memory_ends_no_other_session(daemon):
    other = daemon.shell()
    greedy = daemon.new("sh", "-c", f"ulimit -v 200000; exec {sys.executable} -c 'bytearray(1 << 30)'")
    daemon.wait_for_session(greedy.id, state="exited", exit_code=1)
    assert is_alive(other.pid)
    if sys.platform == "linux":
        status = daemon.status()
        scores = [
            int(Path(f"/proc/{pid}/oom_score_adj").read_text())
            for pid in (other.pid, status.pid, status.keeper_pid)
        ]
        assert scores[0] > max(scores[1:])


def test_running_out_of_descriptors_refuses_the_new_session(hive):
    subprocess.run(["sh", "-c", f"ulimit -n 80; exec {HIVED} start"], env=hive.env, check=True)
    first = hive.shell()
    with pytest.raises(HiveError, match="no file descriptors left"):
        for _ in range(80):
            hive.new("cat")
    hive.type_line(first.id, "echo fine $((1 + 1))")
    hive.wait_for_text(first.id, "fine 2")
    assert hive.status().sessions == hive.status().running


def test_a_shell_that_catches_the_shutdowns_signal_comes_back_too(daemon):
    (daemon.home / ".bashrc").write_text("PS1='$ '; trap 'exit 0' HUP\n")
    shell = daemon.shell()
    os.kill(shell.pid, signal.SIGHUP)
    daemon.wait_for_session(shell.id, state="exited", exit_code=0)
    daemon.reboot()
    daemon.wait_for_session(shell.id, state="idle")


def test_a_program_that_outlives_its_terminal_is_shown_as_unreachable(daemon):
    session, status = daemon.new("sh", "-c", "trap '' HUP; echo up; exec sleep 600"), daemon.status()
    daemon.wait_for_text(session.id, "up")
    os.kill(status.keeper_pid, signal.SIGSTOP)
    kill(status.pid, status.keeper_pid)
    daemon.run("start")
    until(lambda: f"Unreachable: 'sleep' (pid {session.pid})" in daemon.session(session.id).detail)
    daemon.run("session", "close", session.id)
    assert not is_alive(session.pid)


def test_a_deleted_socket_folder_is_put_back(daemon):
    session, keeper = daemon.shell(), daemon.status().keeper_pid
    shutil.rmtree(daemon.paths.runtime)
    until(lambda: daemon.status().keeper_pid not in (keeper, None))
    daemon.shell()
    daemon.run("restart")
    assert daemon.session(session.id).pid == session.pid
