"""What a run does when sessions stall, folders vanish, the machine restarts or the user steps in."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.daemon import until
from tests.support.repository import commit, git, write
from tests.support.runs import WRITE, Scripted, gate, plan_of, side_by_side
from tests.support.standin import StandIn
from wire.errors import HiveError
from wire.topics.asks import ListAsks
from wire.topics.runs import (
    ApproveRunPlan,
    GetRun,
    LandRun,
    RemoveRun,
    ResumeRun,
    StopRun,
    SubmitPlan,
)
from wire.topics.sessions import ListSessions
from wire.topics.tasks import AddTask, SkipTask
from wire.topics.worktrees import TrustProject


def agent_of(run, task_id, attempt=1):
    session = run.until(lambda: run.task(task_id).attempts[attempt - 1 :])[0].session
    agent = StandIn(run.daemon, session)
    agent.wait_for("start")
    return agent


def test_an_idle_agent_is_reminded_once_and_one_at_a_dialog_never(daemon):
    run = Scripted.start(daemon, side_by_side(2), None, agent="claude", limit=["stall=1s"])
    idle, held_up = agent_of(run, "1"), agent_of(run, "2")
    assert os.getpriority(os.PRIO_PROCESS, idle.record.pid) > os.getpriority(os.PRIO_PROCESS, 0)
    idle.finish_a_turn()
    held_up.become("blocked", "permission")
    until(lambda: "no report from you" in idle.typed(), "the reminder")
    run.until(lambda: run.states() == {"1": "blocked", "2": "blocked"})
    assert [ask.kind for ask in daemon.call(ListAsks())] == ["stalled"] * 2
    assert (idle.typed().count("no report from you"), held_up.typed()) == (1, "")

    held_up.become("working")
    run.until(lambda: run.states()["2"] == "running")
    daemon.call(StopRun(run.id))
    assert [run.outcomes(task) for task in "12"] == [["interrupted"]] * 2
    assert not daemon.call(ListAsks()) and not daemon.call(ListSessions())


def test_after_a_reboot_an_attempt_is_interrupted_and_its_conversation_resumes(daemon):
    run = Scripted.start(daemon, plan_of(""), None, agent="claude", limit=["retries=0"])
    first = agent_of(run, "1")
    (transcript := daemon.home / "transcript.jsonl").write_text("{}\n")
    conversation = first.record.conversation
    first.hook("UserPromptSubmit", session_id=conversation, transcript_path=str(transcript))
    first.run("echo unsaved > draft")
    daemon.reboot()

    second = agent_of(run, "1", attempt=2)
    arguments = second.wait_for("start")["args"]
    assert arguments[arguments.index("--resume") + 1] == conversation
    late = daemon.run("report", "done", env={"HIVE_SESSION_ID": first.id}, check=False)
    assert "attempt 1 at task" in late.stderr
    second.run("hived report done first && hived report failed second", wait=False)
    run.reach()
    assert (run.outcomes("1"), run.task("1").report) == (["interrupted", "done"], "first")
    assert git(daemon.work, "show", f"{run.branch}:draft") == "unsaved"
    assert len(first.logged("start")) == 1


def test_unmerged_work_is_rebuilt_kept_and_removed_only_by_force(daemon):
    line = f"""test -e kept || (touch kept; git add .; git -c user.name=A -c user.email=a@b commit -qm Kept)
        touch loose-$HIVE_ATTEMPT $HIVE_RUN_DIR/$HIVE_ATTEMPT; {gate("never")}"""
    run = Scripted.start(daemon, plan_of(""), line)
    until((run.shared / "1").exists)
    with pytest.raises(HiveError, match="stop it first"):
        daemon.call(RemoveRun(run.id))
    daemon.call(StopRun(run.id))
    shutil.rmtree(folder := Path(daemon.session(run.task("1").attempts[0].session).cwd))

    daemon.call(ResumeRun(run.id))
    until((folder / "loose-2").exists)
    daemon.call(SkipTask(f"{run.id}/1"))
    run.reach()
    branch = f"hive/run-{run.id}/task-1"
    assert git(daemon.work, "diff", "--name-only", "main", branch).split() == ["kept", "loose-2"]
    with pytest.raises(HiveError, match="unmerged work of task 1"):
        daemon.call(RemoveRun(run.id))

    daemon.call(RemoveRun(run.id, force=True))
    assert git(daemon.work, "branch", "--format=%(refname:short)") == "main" and not run.shared.exists()
    assert run.id not in [session.run for session in daemon.call(ListSessions(all=True))]
    with pytest.raises(HiveError, match="there is no run"):
        daemon.call(GetRun(run.id))


def test_a_landing_that_would_conflict_or_overwrite_changes_nothing(daemon):
    run = Scripted.start(daemon, plan_of(""), "echo theirs > a.txt; hived report done")
    run.reach()
    write(daemon.work, {"a.txt": "mine\n"})
    with pytest.raises(HiveError, match=r"local edits to a\.txt"):
        daemon.call(LandRun(run.id))
    commit(daemon.work, {})
    with pytest.raises(HiveError, match=r"conflicts with main in a\.txt"):
        daemon.call(LandRun(run.id))
    with pytest.raises(HiveError, match="has not landed"):
        daemon.call(RemoveRun(run.id))
    assert (daemon.work / "a.txt").read_text() == "mine\n" and not git(daemon.work, "status", "--short")

    git(daemon.work, "revert", "--no-edit", "HEAD")
    daemon.call(LandRun(run.id, squash=True))
    assert (daemon.work / "a.txt").read_text() == "theirs\n" and not git(daemon.work, "log", "--merges")
    with pytest.raises(HiveError, match="has landed"):
        daemon.call(AddTask(run.id, "More"))
    daemon.call(RemoveRun(run.id))


def test_each_way_to_fail_has_its_outcome(daemon):
    commit(daemon.work, {".hive/project.yml": "setup: test $HIVE_TASK != 1\nlimits: {retries: 0}\n"})
    line = f"""case $HIVE_ROLE-$HIVE_TASK in
        developer-2) hived report failed No disk;; developer-3) sleep 1000;; developer-4) {WRITE};; esac"""
    untrusted = Scripted.start(daemon, plan_of(""), "sleep 1000", limit=["run_time=1s"])
    daemon.call(TrustProject(str(daemon.work)))
    timed = Scripted.start(daemon, plan_of("", "", ""), line, approve=False, limit=["attempt_time=1s"])
    for task in "12":
        daemon.call(SkipTask(f"{timed.id}/{task}"))
    daemon.call(ApproveRunPlan(timed.id))
    run = Scripted.start(daemon, side_by_side(4), line, team=True, approve=False, limit=["failures=3"])
    daemon.call(SkipTask(f"{run.id}/3"))
    daemon.call(ApproveRunPlan(run.id))

    assert run.reach("stopped").reason == "failures"
    assert [run.outcomes(task) for task in "124"] == [["setup_failed"], ["reported_failed"], ["no_report"]]
    assert "The reviewer gave no verdict" in run.task("4").attempts[0].feedback
    timed.reach("failed")
    assert timed.outcomes("3") == ["timeout"]
    assert (untrusted.reach("stopped").reason, untrusted.outcomes("1")) == ("run_time", ["interrupted"])


def test_a_later_plan_needs_approval_and_changes_only_what_has_not_started(daemon):
    run = Scripted.start(daemon, plan_of("", "Old", "Dropped"), f"{gate('go')}; {WRITE}")
    with pytest.raises(HiveError, match="line 1: task 1 has started"):
        daemon.call(SubmitPlan(run.id, "-", plan_of("Changed", "Old")))
    daemon.call(SubmitPlan(run.id, "-", plan_of("", "New")))
    until(run.shared.exists)
    (run.shared / "go").touch()
    run.until(lambda: run.states() == {"1": "done", "2": "pending"})
    assert (run.record.state, run.outcomes("2")) == ("proposed", [])

    daemon.call(ApproveRunPlan(run.id))
    run.reach()
    # The user may look at the integration branch meanwhile.
    git(daemon.work, "switch", "-q", run.branch)
    assert daemon.call(AddTask(run.id, "More", after=["2"])).id == "3"
    run.reach()
    assert run.merges() == ["1", "2", "3"] and not git(daemon.work, "status", "--short")


def test_a_check_and_an_agent_outside_the_run_have_no_part_in_it(daemon):
    tries = "hived report done; hived plan comment $HIVE_RUN Change; hived run stop $HIVE_RUN"
    run = Scripted.start(daemon, plan_of(f"Role: worker\nCheck: ({tries}) 2> $HIVE_RUN_DIR/said || true"))
    run.reach()
    reporting, commenting, stopping = (run.shared / "said").read_text().splitlines()
    assert "only a session that works" in reporting and "only a session that works" in commenting
    assert "needs the grant `manage`" in stopping
    assert "needs the grant `full`" in StandIn.start(daemon).run(f"hived task add {run.id} More")["err"]


def test_a_report_outlasts_a_kill_in_the_middle_of_its_commit(daemon):
    marks = daemon.work.parent
    hook = f"""#!/bin/sh
        if mkdir {marks}/first; then until test -e {marks}/second; do sleep 0.05; done
        else touch {marks}/second; until git cat-file -e HEAD:1; do sleep 0.05; done; fi"""
    write(daemon.work, {".git/hooks/pre-commit": hook})
    (daemon.work / ".git/hooks/pre-commit").chmod(0o755)
    run = Scripted.start(daemon, plan_of(""))
    until((marks / "first").exists)
    daemon.kill_daemon()
    run.reach()
    assert (run.outcomes("1"), run.merges()) == (["done"], ["1"])
