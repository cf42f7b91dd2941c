import contextlib

import pytest

from tests.support.daemon import DEADLINE_S, is_alive, until
from tests.support.standin import report
from wire.errors import Disconnected
from wire.topics.attention import Alert, Focus, Notify, OfferNotifications
from wire.topics.daemon import GetStatus, Stop, Subscribe
from wire.topics.terminal import Input


@pytest.fixture
def window(daemon):
    with daemon.connect() as client:
        client.call(Subscribe())
        client.call(OfferNotifications())
        yield client


def next_of(client, kind):
    while not isinstance(message := client.receive(DEADLINE_S), kind):
        pass
    return message


def finish_a_turn(agent, *signs):
    agent.report("working")
    agent.wait(state="working")
    agent.print("".join(signs) or report("done"))


def test_a_slow_stop_ends_every_session_and_raises_no_alert(daemon, window):
    sessions = [daemon.new("cat") for _ in range(10)]
    # It holds the stop up for longer than alerts are gathered.
    sessions += [
        daemon.new("sh", "-c", "trap '' HUP; trap 'sleep 0.3; exit' TERM; echo ready; sleep 99 & wait")
    ]
    daemon.wait_for_text(sessions[-1].id, "ready")
    window.call(Stop())
    with contextlib.suppress(Disconnected):
        while True:
            assert not isinstance(window.receive(DEADLINE_S), Alert | Notify)
    assert not any(is_alive(session.pid) for session in sessions)


def test_one_event_gives_one_notification_and_the_session_in_focus_none(daemon, start, window):
    focused, busy, last = start(name="focused"), start(name="busy"), start(name="last")
    with daemon.connect() as second:
        second.call(OfferNotifications())
        window.call(Focus(focused.id))
        finish_a_turn(focused, report("done"), "\a")
        focused.wait(state="idle", unread=False)
        finish_a_turn(busy, "\a", report("blocked", "Which?", kind="question"), "\x1b]9;Look\a\a")
        notify = next_of(window, Notify)
        assert (notify.session, notify.title, notify.body) == (busy.id, "busy", "Has a question: Which?")
        busy.print("\a")
        last.print("\a")
        assert next_of(window, Notify).title == "last"
        second.call(GetStatus())
        assert not second.has_unread
    daemon.run("restart")
    assert daemon.session(busy.id).unread
    daemon.call(Focus(busy.id))
    assert not daemon.session(busy.id).unread


def test_a_shell_notifies_once_and_only_when_asked(daemon, window):
    shell = daemon.shell().id
    for asked in (False, True):
        daemon.type_line(shell, "head -n1")
        daemon.wait_for_session(shell, state="working")
        if asked:
            daemon.run("session", "notify", shell)
        daemon.type_line(shell, "")
        assert daemon.wait_for_session(shell, state="idle").unread == asked
    assert next_of(window, Alert).body == "Finished"
    daemon.wait_for_session(shell, notify_on_stop=False)


def test_sessions_stopped_by_one_limit_raise_one_alert_and_continue_together(daemon, start, window):
    *stopped, drafted, other = (start() for _ in range(4))
    for agent in (*stopped, drafted):
        finish_a_turn(agent, report("error", "Rate limit reached. Try again in 2 hours."))
        assert agent.wait(cause="rate_limit", unread=True).resets_at
    assert next_of(window, Alert).body == "Stopped by a rate limit"
    finish_a_turn(other)
    assert next_of(window, Alert).sessions == [other.id]

    ids = [agent.id for agent in stopped]
    daemon.run("session", "continue", *ids, drafted.id)
    daemon.call(Input(drafted.id, b"my own words"))
    drafted.print("my own words")
    drafted.wait(continue_at=None)
    daemon.kill_daemon()
    record = daemon.session(ids[0])
    assert record.continue_at > record.resets_at
    daemon.run("session", "continue", *ids, "--now")
    for agent in stopped:
        until(lambda: agent.typed() == "continue\r")  # noqa: B023
    assert daemon.run("session", "continue", drafted.id, "--now", check=False).returncode == 1


def test_a_failed_login_is_an_error_at_the_prompt_and_a_wait_in_a_dialog(daemon, start):
    goose = start()
    goose.show("Sign in with:", "❯ 1. Browser", "  2. Key")
    goose.report("blocked", "Expired", kind="auth")
    goose.wait(state="waiting_input", cause="login")
    assert daemon.run("session", "continue", goose.id, "--now", check=False).returncode == 1
    goose.show("goose>")
    goose.wait(state="error", cause="login", detail="Expired")
    daemon.run("session", "continue", goose.id, "--now")
    until(lambda: goose.typed() == "continue\r")


def test_the_machine_is_kept_awake_only_while_an_agent_works(daemon, start):
    for name in ("systemd-inhibit", "caffeinate"):
        (script := daemon.root / "bin" / name).write_text("#!/bin/sh\necho $$ > ~/holder; exec cat\n")
        script.chmod(0o755)
    daemon.run("config", "set", "agents.keep_awake", "true")
    (goose := start()).report("working")
    holder = daemon.home / "holder"
    pid = int(until(lambda: holder.exists() and holder.read_text()))
    assert is_alive(pid)
    goose.report("done")
    until(lambda: not is_alive(pid))
