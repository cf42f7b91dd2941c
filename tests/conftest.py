import gc
import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.support import standin
from tests.support.daemon import Daemon
from wire.topics.sessions import CloseSession, ListSessions

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# No window or tray of a test may look at this checkout's own remote.
NO_UPDATE_CHECK = {"HIVE_NO_UPDATE_CHECK": "1"}
os.environ.update(NO_UPDATE_CHECK)

# These start first, so that no worker is left with one of them when the others have finished.
LONG_FILES = (
    "test_install.py",
    "updates/test_updating.py",
    "hived/test_acp.py",
    "e2e/",
    "hivegui/test_transcript.py",
    "hived/runs/",
    "hived/test_",
)


def pytest_collection_modifyitems(items):
    def rank(item):
        name = item.nodeid.removeprefix("tests/")
        return [name.startswith(start) for start in LONG_FILES]

    items.sort(key=rank, reverse=True)
    # Or each full collection would search all that the tests have imported.
    gc.freeze()


def scratch_hive():
    # Not tmp_path, which can be too long for a socket address.
    scratch = Daemon(os.path.realpath(tempfile.mkdtemp(prefix="hive-", dir="/tmp")))
    scratch.env |= NO_UPDATE_CHECK
    yield scratch
    scratch.stop()
    log = scratch.log()
    shutil.rmtree(scratch.root, ignore_errors=True)
    assert "Unexpected error" not in log and "A verb failed" not in log, log


@pytest.fixture
def hive():
    """A scratch Hive whose daemon has not been started."""
    yield from scratch_hive()


@pytest.fixture
def daemon(hive):
    hive.start()
    return hive


@pytest.fixture(scope="module")
def shared_daemon():
    """One daemon for those tests of a module that do not disturb each other."""
    for hive in scratch_hive():
        hive.start()
        yield hive


@pytest.fixture(scope="module")
def daemon_with_claude():
    for hive in scratch_hive():
        standin.install(hive, "claude")
        hive.start()
        yield hive


@pytest.fixture
def emptied_daemon(daemon_with_claude, tmp_path):
    """One daemon for a module, with a stand-in for Claude. Each test has its own folder and sessions."""
    daemon_with_claude.work = tmp_path
    yield daemon_with_claude
    for session in daemon_with_claude.call(ListSessions()):
        daemon_with_claude.call(CloseSession(session.id))
