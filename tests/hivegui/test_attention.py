import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from hivegui.model.wording import clock_time
from hivegui.panels.session_look import description, look_of
from hivegui.theme.marks import SILENT
from tests.support.standin import StandIn, install
from wire.topics.sessions import Cause, SessionChanged, State


@pytest.fixture
def agents(app, hive):
    """Starts idle stand-ins, and opens a window on the first."""

    def start(*names):
        install(hive, "claude")
        hive.start()
        started = [StandIn.start(hive, name) for name in names]
        app.open()
        app.wait_for_selection(names[0])
        for agent in started:
            agent.become("idle")
        return started

    return start


def test_only_the_session_in_front_of_the_user_is_read(app, hive, agents):
    front, behind = agents("front", "behind")
    for agent in (front, behind):
        agent.finish_a_turn()
    app.until(lambda: look_of(app.handle(behind)).unread)
    assert not front.record.unread
    app.show(behind)
    hive.wait_for_session(behind.id, unread=False)
    app.window.showMinimized()
    app.settle()
    behind.finish_a_turn()
    assert behind.record.unread
    app.window.come_forward("local", behind.id)
    hive.wait_for_session(behind.id, unread=False)


def test_a_new_daemon_is_told_what_the_user_looks_at(app, hive, agents, qtbot):
    (agent,) = agents("front")
    with qtbot.waitSignal(app.window.hosts.local.synced, timeout=30_000):
        hive.kill_daemon()
    app.settle()
    agent.finish_a_turn()
    assert not agent.record.unread


def test_the_jump_visits_waiting_then_failed_then_unread_and_goes_back(app, agents):
    _, unread, failed, _, waiting = agents("home", "unread", "failed", "calm", "waiting")
    app.act("go.needy")
    app.wait_for_toast("No other session")
    unread.finish_a_turn()
    failed.become("error")
    waiting.become("blocked", "question")
    app.settle()
    visited = []
    for action in ("needy", "needy", "needy", "needy", "back", "back"):
        app.act(f"go.{action}")
        visited.append(app.selected.name)
    assert visited == ["waiting", "failed", "unread", "waiting", "home", "home"]


def test_an_alert_pulses_a_row_once_and_only_where_it_shows(app, agents, qtbot):
    _, first, second = agents("home", "first", "second")
    pulses = app.window.sidebar.tree.pulses
    with qtbot.waitSignal(pulses.stepped, timeout=30_000) as step:
        first.finish_a_turn()
    assert step.args == [app.handle(first)]
    app.until(lambda: not pulses.running)
    app.act("view.sidebar")
    with qtbot.waitSignal(app.window.hosts.alerted, timeout=30_000):
        second.finish_a_turn()
    assert not pulses.running


def test_the_bell_is_set_by_a_click_and_cleared_by_its_key(app, hive, agents):
    _, other = agents("home", "other")
    tree = app.window.sidebar.tree
    app.until(lambda: app.sidebar() == {"work": ["home", "other"]})
    row = tree.visualRect(tree.model().item(0).child(1).index())
    QTest.mouseClick(
        tree.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(row.right() - 22, row.center().y())
    )
    app.until(lambda: look_of(app.handle(other)).bell)
    assert app.selected.name == "home"
    app.show(other)
    app.act("session.notify")
    hive.wait_for_session(other.id, notify_on_stop=False)


def test_the_header_names_the_agent_and_gives_its_reasons_as_plain_text(app, agents):
    (agent,) = agents("fix")
    agent.become("blocked", "question", "<b>Which</b> one?")
    header = app.window.header
    app.until(lambda: (header.agent.text(), header.state.text()) == ("Claude", "Waiting for you"))
    assert "Waiting for you, from the program's own report\n<b>Which</b>" in description(app.handle(agent))
    assert "&lt;b&gt;Which" in header.status.toolTip()


def test_a_silent_agent_greys_out_and_says_for_how_long(app, agents):
    (agent,) = agents("fix")
    record = agent.record
    app.settle()
    # The daemon would take two minutes to send this.
    record.state, record.silent_s = State.WORKING, 120
    app.window.hosts.local._receive(SessionChanged(record))
    look = look_of(app.handle(agent))
    assert (look.mark, look.greyed, look.aside) == (SILENT, True, "silent for 2 min")
    assert app.window.header.state.text() == "Working, silent for 2 min"


def test_a_dismissed_banner_returns_only_for_a_new_stop(app, agents):
    first, second = agents("first", "second")
    banner = app.window.stoppages.banners[Cause.RATE_LIMIT]
    first.become("error", message="Rate limit reached.")
    app.until(banner.isVisible)
    app.act("window.dismiss")
    app.act("session.notify")
    app.until(lambda: app.selected.notify_on_stop)
    assert banner.isHidden()
    second.become("error", message="Rate limit reached.")
    app.until(banner.isVisible)


def test_one_banner_continues_every_session_that_a_limit_stopped(app, hive, agents):
    drafted, first, second = agents("drafted", "first", "second")
    for agent in (drafted, first, second):
        agent.become("error", message="Rate limit reached. Try again in 2 hours.")
    banner = app.window.stoppages.banners[Cause.RATE_LIMIT]
    app.until(lambda: banner.isVisible() and banner.headline.text() == "A rate limit stopped 3 sessions")
    assert banner.detail.text() == f"Resets at {clock_time(second.record.resets_at)} · drafted, first, second"
    banner.later.click()
    app.until(lambda: banner.cancel.isVisible() and not banner.later.isVisible())
    banner.cancel.click()
    app.until(lambda: not banner.cancel.isVisible())
    assert first.record.continue_at is None
    app.type("my draft")
    banner.now.click()
    app.wait_for_toast("has been typed in")
    for agent in (first, second):
        app.until(lambda: agent.typed() == "continue\r")  # noqa: B023
        agent.become("working")
    app.until(lambda: banner.headline.text() == "A rate limit stopped 1 session")
    drafted.become("working")
    app.until(banner.isHidden)
