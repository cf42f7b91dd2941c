"""Profiles, opening prompts, and resuming."""

import subprocess
from pathlib import Path

from tests.support.daemon import is_alive, until
from tests.support.standin import StandIn
from wire.topics.activity import GetActivity
from wire.topics.daemon import Subscribe
from wire.topics.sessions import RestartSession
from wire.topics.terminal import Input


def have_a_turn(daemon, goose):
    goose.show("goose>")
    goose.wait(state="idle")
    daemon.call(Input(goose.id, b"hello\r"))
    goose.show("thinking...")
    return goose.wait(state="working").conversation


def test_restart_undo_archive_and_reboot_resume_the_conversation(daemon, start):
    (daemon.work / "inner").mkdir()
    goose = start(cwd="inner", prompt="-v now")
    conversation, pids = have_a_turn(daemon, goose), []
    assert goose.logged("start")[0]["args"] == ["chat", "--new", conversation, "--ask=-v now"]
    ways = [
        [("restart", goose.id)],
        [("close", goose.id), ("reopen",)],
        [("archive", goose.id), ("restore", goose.id)],
        [],
    ]
    for count, commands in enumerate(ways, 2):
        pids.append(daemon.session(goose.id).pid)
        for command in commands:
            daemon.run("session", *command)
        if not commands:
            daemon.reboot()
        again = goose.wait_for("start", count)
        assert (again["args"], again["cwd"]) == (
            ["chat", "--continue", conversation],
            str(daemon.work / "inner"),
        )
    assert not any(map(is_alive, pids))

    goose.exit(1)
    assert "could not resume" in goose.wait(state="exited").detail
    daemon.run("session", "restart", goose.id, "--fresh")
    assert goose.wait_for("start", 6)["args"] == ["chat", "--new", daemon.session(goose.id).conversation]
    assert daemon.session(goose.id).conversation != conversation


def test_after_a_reboot_agents_resume_a_few_at_a_time(daemon, start):
    geese = [start() for _ in range(5)]

    def resumed():
        return [goose for goose in geese if len(goose.logged("start")) == 2]

    daemon.reboot()
    until(lambda: len(resumed()) == 3)
    assert [daemon.session(goose.id).state for goose in geese] == ["starting"] * 5
    assert [record.state for record in daemon.call(Subscribe()).sessions] == ["starting"] * 5
    for goose in resumed():
        goose.show("goose>")
    until(lambda: len(resumed()) == 5)


def test_a_profile_has_its_agents_hooks_and_its_own_account_and_can_be_a_default(daemon, start):
    with open(daemon.paths.settings, "a") as settings:
        settings.write('[profiles.Work]\nagent = "claude"\nargs = "--model big"\nenv.ACCOUNT = "~/work"\n')
    daemon.run("config", "set", "agents.pinned", "work, goose")
    daemon.run("config", "set", "agents.hidden", "pi")
    agents = {agent["id"]: agent for agent in daemon.json("agents")}
    assert list(agents)[:3] == ["goose", "work", "shell"]
    assert (agents["work"]["base"], agents["work"]["installed"], agents["pi"]["hidden"]) == (
        "claude",
        True,
        True,
    )

    daemon.run("project", "edit", daemon.json("project", "add", ".")["id"], "--agent", "work")
    work = start("default")
    launch = work.logged("start")[0]
    assert (launch["args"][-2:], launch["environment"]["ACCOUNT"]) == (
        ["--model", "big"],
        f"{daemon.home}/work",
    )
    work.hook("UserPromptSubmit", prompt="go")
    first = work.wait(state="working", agent="work")

    twin, other = (
        daemon.json("session", "duplicate", work.id, *flags) for flags in ([], ["--agent", "goose"])
    )
    assert (twin["agent"], other["agent"], other["cwd"]) == ("work", "goose", first.cwd)
    assert twin["conversation"] not in (None, first.conversation)


def test_a_prompt_that_cannot_be_an_argument_waits_and_is_never_pasted_into_a_dialog(daemon):
    session = daemon.run(
        "session", "new", "--agent", "mute", "--prompt", "-", input="two\nlines"
    ).stdout.strip()
    mute = StandIn(daemon, session)
    mute.show("\x1b[?2004hContinue? [y/N]")
    mute.wait(state="waiting_input", prompt="two\nlines")
    assert "not at its prompt" in daemon.run("session", "prompt", session, check=False).stderr
    mute.show(">")
    mute.wait(state="idle")
    daemon.run("session", "prompt", session)
    assert mute.wait_for("input") == "\x1b[200~two\nlines\x1b[201~"
    assert daemon.session(session).prompt is None
    assert "takes no prompt" in daemon.run("session", "new", "--prompt", "hi", check=False).stderr


def test_what_the_last_run_left_on_the_screen_gives_no_state(daemon, start):
    goose = start()
    goose.show("Allow this?")
    goose.wait(state="waiting_permission")
    daemon.run("session", "restart", goose.id)
    goose.wait_for("start", 2)
    # The title is read together with the screen.
    goose.print("\x1b]0;loading\a")
    assert goose.wait(title="loading").state == "starting"
    assert "Allow this?" in daemon.capture(goose.id)


def test_a_turn_too_short_to_be_seen_is_resumed(daemon, start):
    aider = start("aider")
    history = Path(aider.logged("start")[0]["args"][-1])
    history.write_text("#### hello\n\nHi\n\n> Tokens: 1k sent, 5 received.\n")
    daemon.run("session", "restart", aider.id)
    assert aider.wait_for("start", 2)["args"] == [
        "--restore-chat-history",
        "--chat-history-file",
        str(history),
    ]


def test_codex_finds_hived_after_a_profile_has_replaced_the_path(daemon, start):
    environment = start("codex", name="finder").wait_for("start")["environment"]
    command = ["bash", "-c", "PATH=/usr/bin:/bin; hived session list"]
    assert "finder" in subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_a_cost_that_the_agent_forgot_is_carried_on(daemon, start):
    claude = start("claude")

    def cost_after(*totals):
        for total in totals:
            claude.hook("status", cost={"total_cost_usd": total})
        return daemon.call(GetActivity(claude.id)).usage.cost_usd

    claude.hook("UserPromptSubmit", prompt="hello", session_id=claude.record.conversation)
    assert cost_after(1.0, 2.0) == 2.0
    daemon.run("restart")
    daemon.call(RestartSession(claude.id))
    claude.wait_for("start", 2)
    assert cost_after(0.0, 0.5) == 2.5
    daemon.call(RestartSession(claude.id, fresh=True))
    claude.wait_for("start", 3)
    assert cost_after(0.0) == 0


def test_gemini_is_resumed_once_when_its_own_relaunch_finds_its_id_taken(daemon, start):
    gemini = start("gemini", prompt="hello")
    conversation = gemini.wait_for("start")["args"][1]
    (chats := daemon.home / ".gemini/tmp/work/chats").mkdir(parents=True)
    (chats / f"session-1-{conversation[:8]}.jsonl").write_text('{"type": "user", "content": "hello"}\n')
    gemini.exit(42)
    assert gemini.wait_for("start", 2)["args"] == ["--resume", conversation]
    gemini.exit(42)
    gemini.wait(state="exited", exit_code=42)

    unused = start("gemini")
    unused.exit(42)
    unused.wait(state="exited", exit_code=42)
    assert [len(each.logged("start")) for each in (gemini, unused)] == [2, 1]
