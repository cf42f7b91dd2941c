"""After a restart, busy sessions hold up neither the user nor their own checkpoints."""

import asyncio
import os
from types import SimpleNamespace

from hived.server.bus import Bus
from hived.server.notices import Notices
from hived.store import records
from hived.terminals.console import Console
from hived.terminals.recorder import WORTHWHILE_BYTES, Disk, Recorder
from hived.terminals.replay import replay
from wire.colors import DARK
from wire.settings import Settings
from wire.topics.sessions import Size

SIZE = Size(20, 5)


def disk_in(folder):
    return Disk(str(folder), SimpleNamespace(settings=Settings()), Notices(Bus()))


def test_a_terminal_that_is_asked_for_passes_those_that_only_have_output(tmp_path, monkeypatch):
    order = []

    def noted(journal, *rest):
        order.append(os.path.basename(journal.folder))
        return replay(journal, *rest)

    async def load():
        disk = disk_in(tmp_path)
        wanted, *busy = (Console(f"s{number}", SIZE, DARK, disk) for number in range(10))
        for console in busy:
            console.free_terminal()
        await asyncio.sleep(0)
        await wanted.load()

    monkeypatch.setattr("hived.terminals.recorder.replay", noted)
    asyncio.run(load())
    assert "s0" in order[:2]


def test_a_long_replay_leads_to_a_checkpoint_though_the_session_never_rests(tmp_path):
    async def asks_after(output):
        asks = []
        recorder = Recorder("s", disk_in(tmp_path), lambda: asks.append(True))
        await recorder.open(SIZE)
        recorder.append(records.pack(records.Kind.OUTPUT, None, output))
        recorder.close()
        return bool(asks)

    assert not asyncio.run(asks_after(b"x" * WORTHWHILE_BYTES))
    assert asyncio.run(asks_after(b"x"))
