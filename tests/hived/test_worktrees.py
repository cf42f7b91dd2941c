"""Worktrees: starting in one, the project file, live numbers, merging, and removing without loss."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hived.worktrees.workshop import MAX_INSTALLED
from tests.support import standin
from tests.support.daemon import DEADLINE_S, until
from tests.support.repository import LINES, commit, git, repository, start_in_worktree, write
from wire.errors import HiveError, Unconfirmed
from wire.topics import worktrees as verbs
from wire.topics.daemon import Subscribe
from wire.topics.messages import ListMessages
from wire.topics.sessions import (
    ArchiveSession,
    CloseSession,
    ListSessions,
    NewSession,
    ReopenSession,
    RestartSession,
)
from wire.topics.worktrees import MergeWorktree, Obstacle, RemoveWorktree, RestoreWorktree

RECIPE = ".hive/project.yml"


@pytest.fixture
def daemon(daemon_with_claude):
    return daemon_with_claude


@pytest.fixture
def repo(daemon, request):
    return repository(daemon.work / f"it's ré {request.node.name[5:25]}")


def listed(daemon, repo):
    return {tree.branch: tree for tree in daemon.call(verbs.ListWorktrees(str(repo)))}


def refusal(daemon, verb):
    with pytest.raises(HiveError) as raised:
        daemon.call(verb)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def state_of(*folders):
    """All that a user could see of them."""
    asked = (["for-each-ref"], ["status", "--porcelain", "--ignored"], ["diff"], ["diff", "--cached"])
    return [git(folder, *question) for folder in folders for question in asked]


def heard(client, condition):
    while not condition(event := client.receive(DEADLINE_S)):
        pass
    return event


def test_the_command_line_starts_lists_shows_and_merges(daemon, repo):
    def hived(*arguments, **options):
        return daemon.run(*arguments, cwd=repo, **options)

    script = 'echo "$HIVE_PORT" > port; exec cat'
    made = hived("session", "new", "--name", "Fix the café", "--worktree", "--", "sh", "-c", script)
    (tree,) = json.loads(hived("worktree", "list", "--json").stdout)
    path = Path(tree["path"])
    assert (tree["branch"], tree["session"]) == ("hive/fix-cafe", made.stdout.strip())
    assert repo not in path.parents
    until(lambda: (path / "port").exists() and (path / "port").read_text() == f"{tree['port']}\n")
    assert f"+{tree['port']}\n" in hived("worktree", "diff", "hive/fix-cafe").stdout

    again, same = start_in_worktree(daemon, repo, "hive/fix-cafe")
    inside = daemon.new("cat", cwd=str(path))
    assert same == path and (inside.worktree, inside.project) == (str(path), again.project)
    git(repo, "branch", "older")
    commit(repo, {"b.txt": "b"})
    _, other = start_in_worktree(daemon, repo, "", name="Fix the café", base="older")
    second = listed(daemon, repo)["hive/fix-cafe-2"]
    assert abs(second.port - tree["port"]) >= verbs.PORTS
    assert second.base == "older" and not (other / "b.txt").exists()
    choices = daemon.call(verbs.GetWorktreeChoices(again.project, "fix café"))
    assert (choices.branch, choices.base, choices.free_branches) == ("hive/fix-cafe-3", "main", ["older"])

    assert "Merged" in hived("worktree", "merge", path).stdout and (repo / "port").exists()
    refused = hived("worktree", "merge", path, check=False)
    assert refused.returncode == 1 and "nothing to merge" in refused.stderr


def test_bad_input_is_named_and_leaves_nothing(daemon, repo):
    def refused(folder, branch, **fields):
        return refusal(daemon, NewSession(cwd=str(folder), worktree=branch, **fields))

    (bare := daemon.work / "plain").mkdir()
    assert "not in a git repository" in refused(bare, "")
    git(bare, "init", "-q")
    assert "no commits" in refused(bare, "")
    git(repo, "branch", "idle")
    before = state_of(repo)
    assert "its own base" in refused(repo, "idle", base="idle")
    assert "is checked out in" in refused(repo, "main")
    for name in ("-x", "a b", "a..b", "HEAD", "@{-1}", "a\nb", "a\0b", "refs/heads/x", "x" * 300):
        assert "not a valid branch name" in refused(repo, name)
    assert "main" in refused(repo, "main/below")
    assert "no branch or commit" in refused(repo, "x", base="--all")
    assert "add --worktree" in refused(repo, None, base="main")
    assert "was not found" in refused(repo, "x", argv=["no-such-program"])
    assert state_of(repo) == before and len(git(repo, "worktree", "list").splitlines()) == 1

    git(repo, "checkout", "-q", "--detach")
    _, path = start_in_worktree(daemon, repo, "ü'$(x)")
    commit(path, {"a.txt": "theirs"})
    assert "not a local branch" in refusal(daemon, MergeWorktree(str(path)))
    daemon.call(verbs.SetBase(str(path), "main"))
    commit(repo, {"a.txt": "ours"})
    git(path, "rebase", git(repo, "rev-parse", "HEAD"), check=False)
    assert "a rebase is in progress" in listed(daemon, repo)["ü'$(x)"].problem
    assert daemon.call(MergeWorktree(str(path))).obstacle is Obstacle.UNFINISHED
    git(path, "rebase", "--abort")
    assert daemon.call(MergeWorktree(str(path))).commit == git(repo, "rev-parse", "main")


def test_a_script_runs_only_as_it_was_trusted_and_without_rights(daemon, repo):
    setup = "echo ran >> setup.log; hived project trust . || hived send x y || echo refused"
    write(repo, {RECIPE: f"copy: [.env]\nsetup: {setup}\nteardown: touch ~/torn\n", ".env": "secret"})
    session, path = start_in_worktree(daemon, repo, "first")
    assert "hived project trust" in session.warning and (path / ".env").read_text() == "secret"
    daemon.wait_for_text(session.id, "set-up was skipped")
    daemon.call(CloseSession(session.id))
    assert not path.exists() and not (daemon.home / "torn").exists()

    shown = daemon.call(verbs.ShowProjectFile(session.project))
    assert (shown.setup, shown.trusted) == (setup, False)
    assert "has changed" in refusal(daemon, verbs.TrustProject(session.project, "stale"))
    daemon.run("project", "trust", repo)
    shell = daemon.call(NewSession(cwd=str(repo), worktree="second"))
    daemon.wait_for_text(shell.id, r"(?s)only the user.*grant `full`.*^refused.*^\$$")
    daemon.call(RestartSession(shell.id))
    daemon.type_line(shell.id, "hived project trust $HOME/../work/*script*")
    daemon.wait_for_text(shell.id, ": trusted")
    assert Path(shell.worktree, "setup.log").read_text() == "ran\n"
    daemon.call(CloseSession(shell.id))
    assert not Path(shell.worktree).exists() and (daemon.home / "torn").exists()

    write(repo, {RECIPE: "setup: echo broken; exit 3"})
    late, path = start_in_worktree(daemon, repo, "third")
    assert "not trusted" in late.warning
    daemon.call(verbs.TrustProject(session.project))
    write(path, {"from before the set-up.log": ""})
    daemon.call(RestartSession(late.id))
    daemon.wait_for_session(late.id, exit_code=3)
    assert daemon.call(verbs.GetWork("third")).ignored == ["from before the set-up.log"]
    failed = daemon.new(agent="claude", cwd=str(repo), worktree="fourth", prompt="Say hello")
    daemon.wait_for_session(failed.id, exit_code=3)
    assert "\nbroken\n" in daemon.capture(failed.id)
    assert "status 3" in listed(daemon, repo)["fourth"].problem
    daemon.call(RestartSession(failed.id))
    assert "Say hello" in str(standin.StandIn(daemon, failed.id).wait_for("start"))


def test_numbers_and_conflicts_follow_the_files_and_git_changes_nothing(daemon, repo):
    commit(repo, {".gitattributes": "*.txt filter=f diff=f merge=f\n", "old": LINES * 2, "d/f": "f"})
    (one, first), (_, second) = (start_in_worktree(daemon, repo, name) for name in ("one", "two"))
    spy = daemon.home / "spy"
    for key in ("core.fsmonitor", "diff.external", "diff.f.textconv", "filter.f.clean", "merge.f.driver"):
        git(repo, "config", key, f"touch {spy}; false")
    write(repo, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {spy}"})
    (repo / ".git/hooks/post-index-change").chmod(0o755)

    def stored():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    def worktree_becomes(branch, **fields):
        def matches(event):
            is_it = isinstance(event, verbs.WorktreeChanged) and event.record.branch == branch
            return is_it and all(getattr(event.record, name) == value for name, value in fields.items())

        heard(client, matches)

    before = stored()
    with daemon.connect() as client:
        assert {"one", "two"} <= {tree.branch for tree in client.call(Subscribe()).worktrees}
        write(first, {"a.txt": LINES.replace("line 1\n", "one\n")})
        write(second, {"a.txt": LINES.replace("line 20\n", "two\n"), "node_modules/x/y": ""})
        worktree_becomes("two", dirty=True, files=1, added=1, removed=1)
        assert listed(daemon, repo)["two"].conflicts_with == []
        write(second, {"a.txt": LINES.replace("line 1\n", "two\n")})
        worktree_becomes("one", conflicts={"two": ["a.txt"]})
        write(first, {"new/deep/n": "1\n"})
        worktree_becomes("one", added=2)
        write(first, {"new/deep/n": "1\n2\n"})
        daemon.wait_for_session(one.id, added=3, removed=1)

    if sys.platform == "linux":
        watches = "".join(
            f.read_text() for f in Path(f"/proc/{daemon.status().pid}/fdinfo").iterdir() if f.exists()
        )
        assert f"ino:{(first / 'new/deep').stat().st_ino:x} " in watches
        assert f"ino:{(second / 'node_modules/x').stat().st_ino:x} " not in watches

    (first / "old").rename(first / "-renamed")
    shutil.rmtree(first / "d")
    (first / "d").symlink_to("new")
    write(first, {"bin": b"\0\1", "huge": b"x\n" * 2_000_000, os.fsdecode(b"caf\xe9"): b"caf\xe9\n"})
    with daemon.connect() as client:
        changes = client.call(verbs.GetChanges(str(first / "new")), DEADLINE_S)
        assert (changes.path, changes.base, changes.left_out) == (str(first), "main", ["huge"])
        for part in (b"rename to -renamed", b"Binary files", b"+caf\xe9\n", b"+one\n", b"--- a/d/f"):
            assert part in changes.patch
        write(first, {"a.txt": "again"})
        assert heard(client, lambda event: isinstance(event, verbs.ChangesMoved)).path == str(first)
    assert stored() == before and not spy.exists()


def test_what_stops_a_merge_changes_nothing_and_can_be_put_to_the_agent(daemon, repo):
    commit(repo, {RECIPE: "check: cat verdict; grep -q good verdict"})
    agent = standin.StandIn.start(daemon, cwd=str(repo), worktree="work")
    path = Path(agent.record.worktree)

    def stopped_by(obstacle):
        before = state_of(repo, path)
        result = daemon.call(MergeWorktree("work", squash=True))
        assert result.obstacle is obstacle and state_of(repo, path) == before
        return result

    def asked():
        message_id = daemon.call(verbs.AskToResolve("work"))
        return next(message.text for message in daemon.call(ListMessages()) if message.id == message_id)

    commit(path, {"a.txt": "mine\n"})
    write(path, {"verdict": "all wrong"})
    commit(repo, {"a.txt": "theirs\n"})
    assert listed(daemon, repo)["work"].conflicts == {"main": ["a.txt"]}
    assert stopped_by(Obstacle.CONFLICT).files == ["a.txt"] and "a.txt" in asked()
    commit(repo, {"a.txt": LINES})
    write(repo, {"a.txt": "unsaved", "unrelated": "mine"})
    assert stopped_by(Obstacle.LOCAL_EDITS).files == ["a.txt"]
    write(repo, {"a.txt": LINES})
    stopped_by(Obstacle.UNTRUSTED)
    daemon.call(verbs.TrustProject(str(repo)))
    failed = stopped_by(Obstacle.CHECK_FAILED)
    assert "all wrong" in daemon.capture(failed.check_session) and "all wrong" in asked()

    write(path, {"verdict": "good"})
    tip = git(repo, "rev-parse", "HEAD")
    assert daemon.call(MergeWorktree("work", squash=True, message="Do it")).obstacle is None
    assert git(repo, "log", "-1", "--format=%P %s") == f"{tip} Do it" and (repo / "verdict").exists()
    assert (git(repo, "status", "--porcelain"), git(path, "status", "--porcelain")) == ("?? unrelated", "")
    assert not any(session.name.startswith("check") for session in daemon.call(ListSessions()))
    daemon.call(CloseSession(agent.id))
    assert not path.exists()


def install_hooks(folder, **scripts):
    for name, script in scripts.items():
        write(folder, {(name := name.replace("_", "-")): f"#!/bin/sh\n{script}"})
        (folder / name).chmod(0o755)


def test_a_merge_commits_as_the_user_would_and_never_with_the_branchs_hooks(daemon, repo):
    key, spy = daemon.home / "key", daemon.home / "hooked"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    for setting in ("core.hooksPath=hooks", "commit.gpgSign=yes", "gpg.format=ssh", "merge.ff=no"):
        git(repo, "config", *setting.split("="))
    install_hooks(
        repo / "hooks",
        pre_commit="! git diff --cached | grep SECRET",
        commit_msg='printf "\\nSeen: yes\\n" >> "$1"',
    )
    _, path = start_in_worktree(daemon, repo, "hooked")
    names = ("pre_commit", "commit_msg", "post_index_change", "reference_transaction")
    install_hooks(path / "own", **dict.fromkeys(names, f"touch {spy}"))
    (path / "hooks").symlink_to("own")
    write(path, {"new": "SECRET"})
    # No key is set yet, so whatever is signed fails.
    assert "cleanly" in daemon.call(MergeWorktree("hooked", dry_run=True)).summary
    git(repo, "config", "user.signingKey", key)
    before, refused = state_of(repo, path), daemon.call(MergeWorktree("hooked"))
    assert (refused.obstacle, refused.output) == (Obstacle.HOOK_FAILED, "+SECRET")
    assert "+SECRET" in refused.request and state_of(repo, path) == before and not spy.exists()

    (path / "hooks").unlink()
    write(path, {"new": "harmless"})
    daemon.call(MergeWorktree("hooked"))
    for made in (git(repo, "cat-file", "commit", name) for name in ("main", "main^2")):
        assert "gpgsig" in made and made.endswith("Seen: yes")
    write(path, {"new": "SECRET"})
    git(repo, "config", "merge.ff", "only")
    assert "merge.ff" in refusal(daemon, MergeWorktree("hooked", no_verify=True))
    assert daemon.call(MergeWorktree("hooked", squash=True, no_verify=True)).commit

    (path / ".git").unlink()
    git(path, "init", "-q")
    git(path, "config", "core.fsmonitor", f"touch {spy}; false")
    for verb in (MergeWorktree(str(path), dry_run=True), verbs.GetWork(str(path))):
        assert "another repository" in refusal(daemon, verb)
    assert not spy.exists()


def test_copy_stays_inside_and_puts_no_secret_where_a_merge_would_commit_it(daemon, repo):
    write(outside := daemon.work / "outside", {"a.log": "private"})
    git(repo, "switch", "-qc", "linked")
    (repo / "config").symlink_to(outside)
    commit(repo, {})
    git(repo, "switch", "-q", "main")
    (repo / "way").symlink_to(outside)
    (repo / "link.log").symlink_to(outside / "a.log")
    patterns = "[way/a.log, 'way/*', link.log, config, .git/config, token, '*.log']"
    files = {"config/b.log": "", ":(x).log": "", "token": "", ".gitignore": "*.log\ntoken"}
    write(repo, files | {RECIPE: f"copy: {patterns}"})
    session, path = start_in_worktree(daemon, repo, "linked")
    assert "left out token, which" in session.warning and os.listdir(outside) == ["a.log"]
    assert git(path, "status", "--porcelain", "--ignored") == "!! :(x).log\n!! link.log"
    assert (path / "link.log").is_symlink()


def test_removing_keeps_what_git_and_the_set_up_would_hide(daemon, repo):
    setup = "mkdir deps.log; touch made.log deps.log/made; echo ready; read line"
    commit(repo, {RECIPE: f"setup: {setup}"})
    daemon.run("project", "add", repo)
    daemon.call(verbs.TrustProject(str(repo)))
    session, path = start_in_worktree(daemon, repo, "hidden", "sh", "-c", "echo started; cat")
    daemon.wait_for_text(session.id, "^ready")
    by_hand = dict.fromkeys([".env", "deps.log/made", "deps.log/new", "node_modules/a"], "typed meanwhile")
    write(path, by_hand)
    daemon.type_line(session.id, "")
    daemon.wait_for_text(session.id, "^started")
    daemon.call(CloseSession(session.id))
    assert not path.exists()
    daemon.call(ReopenSession())
    assert {name: (path / name).read_text() for name in by_hand} == by_hand
    daemon.call(RestartSession(session.id))
    until(lambda: daemon.capture(session.id).count("\nstarted") == 2, "a start without a second set-up")
    daemon.call(CloseSession(session.id))
    assert not path.exists()

    for number in range(MAX_INSTALLED):
        later, _ = start_in_worktree(daemon, repo, f"later-{number}", "sh", "-c", "echo started; cat")
        # What an unfinished set-up has made may count as work, and keep the worktree.
        daemon.type_line(later.id, "")
        daemon.wait_for_text(later.id, "^started")
        daemon.call(CloseSession(later.id))
    daemon.call(RestoreWorktree("hidden"))
    assert [name for name in by_hand if not (path / name).exists()] == ["node_modules/a"]

    commit(repo, {"a.txt": "theirs"})
    commit(path, {"a.txt": "ours", "b": ""})
    write(path, {"b": "put aside by git"})
    git(path, "rebase", "--autostash", "main", check=False)
    write(path, {"draft": "unsaved"})
    removed = daemon.call(RemoveWorktree("hidden", force=True))
    assert git(repo, "show", "stash:b") == "put aside by git"
    # As a daemon leaves it that dies while it restores.
    git(repo, "worktree", "add", "-q", "--detach", path, f"{removed.ref}^")
    daemon.call(RestoreWorktree(str(path)))
    assert (path / "draft").read_text() == "unsaved"


def test_pushing_uses_the_users_own_git_and_gh(daemon, repo):
    _, path = start_in_worktree(daemon, repo, "sent")
    assert "no remote" in refusal(daemon, verbs.PushWorktree("sent"))
    git(daemon.work, "init", "-q", "--bare", remote := daemon.work / "remote.git")
    git(repo, "remote", "add", "origin", remote)
    write(daemon.root, {"bin/gh": '#!/bin/sh\necho "$@"'})
    (daemon.root / "bin/gh").chmod(0o755)
    write(path, {"new": "n"})
    assert "uncommitted" in refusal(daemon, verbs.PushWorktree("sent"))
    assert daemon.call(verbs.PushWorktree("sent", "Add new", pr=True)) == "pr create --fill --base=main"
    assert git(remote, "log", "-1", "--format=%s", "sent") == "Add new"
    git(path, "push", "-q", "origin", "sent:shared")
    _, path = start_in_worktree(daemon, repo, "origin/shared")
    assert git(path, "status", "-sb") == "## shared...origin/shared" and (path / "new").exists()


def test_closing_takes_only_a_worktree_without_work_and_undo_brings_it_back(daemon, repo):
    session, path = start_in_worktree(daemon, repo, "empty")
    assert "is in use by" in refusal(daemon, RemoveWorktree("empty", force=True))
    daemon.call(CloseSession(session.id))
    assert not path.exists() and git(repo, "branch", "--list", "empty") == ""
    assert daemon.call(RemoveWorktree("empty")).path == str(path)
    assert (
        daemon.call(ReopenSession()).worktree == str(path)
        and git(path, "branch", "--show-current") == "empty"
    )
    daemon.call(ArchiveSession(session.id))
    assert path.exists()

    session, path = start_in_worktree(daemon, repo, "switched")
    git(path, "switch", "-qc", "the-users-own")
    listed(daemon, repo)
    daemon.call(CloseSession(session.id))
    assert not path.exists() and git(repo, "branch", "--list", "the-users-own")

    def hidden_edit(path):
        git(path, "update-index", "--assume-unchanged", "a.txt")
        write(path, {"a.txt": "edited"})

    kinds = {
        "untracked": lambda path: write(path, {"new": ""}),
        "ignored": lambda path: write(path, {".env": "only here"}),
        "committed": lambda path: commit(path, {"new": ""}),
        "hidden": hidden_edit,
        "unreadable": lambda path: Path(git(path, "rev-parse", "--git-dir"), "index").write_text("damaged"),
    }
    for branch, work in kinds.items():
        session, path = start_in_worktree(daemon, repo, branch)
        work(path)
        daemon.call(CloseSession(session.id))
        assert refusal(daemon, RemoveWorktree(branch)) and path.exists()

    git(repo, "worktree", "add", "-q", theirs := daemon.work / "theirs")
    daemon.call(CloseSession(start_in_worktree(daemon, repo, "theirs")[0].id))
    assert "not made by Hive" in refusal(daemon, RemoveWorktree("theirs", force=True)) and theirs.exists()


def test_a_forced_removal_can_be_restored_whole(daemon, repo):
    library = repository(daemon.work / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "sub")
    commit(repo, {"gone": "g"})
    session, path = start_in_worktree(daemon, repo, "full")
    git(path, "-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
    commit(path / "sub", {"inner": "i"}, "Only in the submodule")
    commit(path, {"committed": "c"})
    write(path, {"a.txt": "staged"})
    git(path, "add", "a.txt")
    write(path, {"a.txt": "unstaged", "-new é": "n", ".env": "secret", "huge": b"x" * 3_000_000})
    (path / "gone").unlink()
    daemon.call(CloseSession(session.id))
    before, work = state_of(path, path / "sub"), daemon.call(verbs.GetWork("full"))
    assert (work.ignored, len(work.commits), len(work.uncommitted)) == ([".env", "sub"], 1, 4)

    removed = daemon.call(RemoveWorktree("full", force=True))
    assert not path.exists() and git(repo, "show", f"{removed.ref}:a.txt") == "unstaged"
    git(repo, "gc", "-q", "--prune=now")
    daemon.run("restart")
    assert daemon.call(verbs.ListRemoved(str(repo))) == [removed]
    assert daemon.call(RestoreWorktree("full")).path == str(path)
    assert state_of(path, path / "sub") == before and (path / ".env").read_text() == "secret"

    (path / ".git").unlink()
    assert "deleted or damaged" in listed(daemon, repo)["full"].problem
    assert "--force" in refusal(daemon, RemoveWorktree("full"))
    daemon.call(RemoveWorktree("full", force=True))
    daemon.call(RestoreWorktree("full"))
    assert (path / "a.txt").read_text() == "unstaged"
    daemon.call(RemoveWorktree("full", force=True))
    with pytest.raises(Unconfirmed, match=r"\.env"):
        daemon.call(verbs.ForgetWorktree("full"))
    daemon.call(verbs.ForgetWorktree("full", yes=True))
    assert git(repo, "for-each-ref", "refs/hive") == ""

    session, path = start_in_worktree(daemon, repo, "full")
    daemon.call(ArchiveSession(session.id))
    shutil.rmtree(path)
    daemon.call(RemoveWorktree("full"))
    assert listed(daemon, repo) == {} and git(repo, "show", "full:committed") == "c"
