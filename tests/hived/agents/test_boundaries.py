"""What must not pass: from a subagent to its session, from a replay to the user, or into the user's files."""

import json
import shlex
import shutil
import urllib.parse
from pathlib import Path

import pytest

from tests.conftest import scratch_hive
from tests.support.daemon import DEADLINE_S, until
from tests.support.repository import write
from tests.support.standin import install, report
from wire.topics.agents import Hook
from wire.topics.attention import Alert, Focus
from wire.topics.daemon import Subscribe
from wire.topics.sessions import RestartSession, Size
from wire.topics.terminal import Attach, Input, Resize

SETTINGS = {
    "claude": {".claude/settings.json": "{ }", ".claude.json": "{ }"},
    "codex": {".codex/config.toml": "# mine", ".codex/hooks.json": "{ }"},
    "copilot": {".copilot/config.json": "{ }"},
    "gemini": {".gemini/settings.json": "{ }"},
    "opencode": {".config/opencode/opencode.json": "{ }"},
    "pi": {".pi/agent/settings.json": "{ }"},
    "aider": {".aider.conf.yml": "# mine"},
}
PROFILES = """
[profiles.mute]
command = "goose"

[profiles.work]
command = "goose"
begin = "--new {conversation}"
resume = "--continue {conversation}"
env.ACCOUNT = "work"
"""
SUB = {"session_id": "own", "agent_id": "sub"}
# The events that start the session's own turn, and then those of others.
EVENTS = {
    "claude": [
        ("SessionStart", {"session_id": "own", "source": "clear"}),
        ("UserPromptSubmit", {"session_id": "own"}),
        *((name, SUB | {"error": "x"}) for name in ("SessionStart", "SubagentStop", "Stop", "StopFailure")),
        *((name, {"session_id": "nested", "source": "startup"}) for name in ("SessionStart", "Stop")),
    ],
    "codex": [
        ("SessionStart", {"session_id": "own"}),
        ("UserPromptSubmit", {"session_id": "own"}),
        *((name, SUB | {"session_id": "sub"}) for name in ("SessionStart", "Stop", "Interrupt")),
    ],
    "copilot": [
        ("sessionStart", {"sessionId": "own"}),
        ("userPromptSubmitted", {"sessionId": "own"}),
        *((name, {"sessionId": "sub", "parentAgentId": "own"}) for name in ("sessionStart", "agentStop")),
    ],
    "opencode": [("prompt", {"sessionID": "own"}), ("session.idle", {"sessionID": "sub"})],
}
# Each drives Hive's plugin as its agent would: the session's own turn starts, and then those of others end.
PLUGIN_DRIVERS = {
    "opencode": """
        const parents = { sub: "own" };
        const client = { session: { get: async ({ path }) => ({ data: { parentID: parents[path.id] } }) } };
        const plugin = await loaded.Hive({ client });
        async function wholeTurn(sessionID) {
          await plugin["chat.message"]?.({ sessionID });
          await plugin.event?.({ event: { type: "session.idle", properties: { sessionID } } });
        }
        if (process.env.NESTED) await wholeTurn("nested");
        else {
          await plugin["chat.message"]({ sessionID: "own" });
          await wholeTurn("sub");
          const { execFileSync } = await import("node:child_process");
          const env = { ...process.env, NESTED: "1" };
          process.once("beforeExit", () => execFileSync(process.execPath, process.execArgv, { env }));
        }""",
    "pi": """
        const handlers = [];
        loaded.default({ on: (...pair) => handlers.push(pair), registerTool() {} });
        function fire(id, hasUI, ...names) {
          const sessionManager = { getSessionId: () => id, getSessionFile() {}, getEntries: () => [] };
          for (const name of names)
            for (const [on, handler] of handlers) if (on === name) handler({}, { hasUI, sessionManager });
        }
        fire("own", true, "session_start", "agent_start");
        fire("sub", false, "session_start", "agent_start", "agent_settled");""",
}


@pytest.fixture(scope="module")
def daemon():
    for hive in scratch_hive():
        install(hive, "goose", *SETTINGS)
        write(hive.state_dir, {"settings.toml": PROFILES})
        hive.start()
        yield hive


def states_of(daemon, agent):
    return [moment["state"] for moment in daemon.json("activity", agent.id)["timeline"]]


@pytest.mark.parametrize("name", EVENTS)
def test_a_subagent_neither_ends_the_turn_nor_replaces_the_conversation(daemon, start, name):
    agent = start(name)
    for event, payload in EVENTS[name]:
        daemon.call(Hook(agent.id, "", name, event, json.dumps(payload).encode()))
    assert (agent.record.state, agent.record.conversation) == ("working", "own")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("name", PLUGIN_DRIVERS)
def test_a_plugin_tells_nothing_of_a_subagent_or_of_an_agent_started_inside(daemon, start, name):
    agent = start(name)
    source = Path(daemon.paths.agents, agent.id, "hive.js").read_text()
    address = "data:text/javascript," + urllib.parse.quote(source)
    script = f'const loaded = await import("{address}");{PLUGIN_DRIVERS[name]}'
    ran = agent.run(shlex.join([shutil.which("node"), "--input-type=module", "-e", script]))
    assert ran["code"] == 0, ran
    assert (agent.record.state, agent.record.conversation) == ("working", "own")


def test_starting_an_agent_changes_none_of_the_users_files(daemon, start):
    def users_files():
        paths = [*daemon.home.rglob("*"), *daemon.work.rglob("*")]
        return {p: p.read_bytes() for p in paths if p.is_file() and p.suffix != ".log"}

    for files in SETTINGS.values():
        write(daemon.home, files)
    before = users_files()
    for name in SETTINGS:
        start(name)
    assert users_files() == before


def test_nothing_in_an_opening_prompt_acts_as_a_key(daemon, start):
    mute = start("mute", prompt="a\x1b[201~\x03b")
    mute.show("\x1b[?2004h>")
    mute.wait(state="idle")
    daemon.run("session", "prompt", mute.id)
    typed = until(lambda: mute.typed().endswith("b\x1b[201~") and mute.typed())
    assert typed.startswith("\x1b[200~") and typed[6:-6].isprintable()


def test_attaching_resizing_and_an_echo_are_not_work(daemon, start):
    mute = start("mute")
    mute.show(">")
    mute.wait(state="idle")
    with daemon.connect() as client:
        for number, verb in enumerate(
            (Attach(mute.id), Resize(mute.id, Size(60, 20)), Input(mute.id, b"x"), Focus(mute.id))
        ):
            client.call(verb)
            mute.show(f"\x1b]0;redrawn {number}\a>")
            mute.wait(title=f"redrawn {number}")
    assert states_of(daemon, mute) == ["starting", "idle"]


def test_a_resumed_agent_keeps_its_account(daemon, start):
    agent = start("work")
    agent.hook("UserPromptSubmit", prompt="go")
    daemon.call(RestartSession(agent.id))
    again = agent.wait_for("start", 2)
    assert (again["args"][0], again["environment"]["ACCOUNT"]) == ("--continue", "work")


def test_a_replay_does_not_ring_or_notify_again(daemon, start):
    old, new = start("mute"), start("mute")
    old.print(report("working") + "\a\x1b]9;Look\a" + report("done"))
    old.wait(state="idle", unread=True)
    daemon.call(Focus(old.id))
    daemon.run("restart")
    with daemon.connect() as client:
        client.call(Subscribe())
        client.call(Attach(old.id))
        old.print("\x1b]0;replayed\a")
        assert not old.wait(title="replayed").unread
        new.print("\a")
        while not isinstance(alert := client.receive(DEADLINE_S), Alert):
            pass
    assert alert.sessions == [new.id]
