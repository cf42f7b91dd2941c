"""The daemon's life: take the lock, put the features together, serve, and leave."""

import asyncio
import contextlib
import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import partial

from hived.acp.transcripts import Transcripts
from hived.agents.catalogue import Catalogue
from hived.attention.alerts import Alerts
from hived.attention.awake import Awake
from hived.attention.limits import Limits
from hived.blueprints.features import BlueprintFeatures
from hived.desktop.relay import Relay
from hived.desktop.tray import look_after_tray
from hived.files.folders import Folders
from hived.files.uploads import Uploads
from hived.git.branches import Branches
from hived.ideas.ideas import Ideas
from hived.keeper.children import raise_descriptor_limit
from hived.laya.advisor import Advisor
from hived.memory.features import MemoryFeatures
from hived.messages.messages import Messages
from hived.plans.reviews import PlanReviews
from hived.plugins.plugins import Plugins
from hived.projects.projects import Projects
from hived.rights.guard import Guard
from hived.runs.features import RunFeatures
from hived.search.search import Searches
from hived.server.bus import Bus
from hived.server.config import Config
from hived.server.connection import Connection
from hived.server.dispatch import Dispatcher
from hived.server.garbage import Garbage
from hived.server.listener import Listener
from hived.server.log import log_loop_error, start_logging, watch_for_crashes
from hived.server.notices import Notices
from hived.server.tasks import start_task
from hived.server.verbs import DaemonVerbs
from hived.sessions.environment import Environment
from hived.sessions.keeper_link import Held, KeeperLink
from hived.sessions.lifecycle import Lifecycle
from hived.sessions.order import Order
from hived.sessions.programs import Programs
from hived.sessions.recovery import recover_sessions
from hived.sessions.registry import Registry
from hived.sessions.resources import Meter
from hived.sessions.terminal_verbs import TerminalVerbs
from hived.sessions.verbs import SessionVerbs
from hived.store.database import Database
from hived.store.landing import Landing
from hived.terminals.consoles import Consoles
from hived.terminals.recorder import Disk
from hived.trackers.features import TrackerFeatures
from hived.tracking.activity import Activities
from hived.tracking.hooks import Hooks
from hived.tracking.monitors import Monitors
from hived.tracking.permissions import Permissions
from hived.tracking.relaunches import Relaunches
from hived.triggers.features import TriggerFeatures
from hived.waiting.graph import WaitGraph
from hived.waiting.slots import Slots
from hived.waiting.waits import Waits
from hived.worktrees.features import WorktreeFeatures
from wire import VERSION
from wire.errors import HiveError
from wire.paths import Paths
from wire.system import anonymous_file, return_large_blocks

log = logging.getLogger(__name__)

LANDING_KEY = "landing"


def serve(paths: Paths, on_ready: Callable[[], None]) -> None:
    """Runs until the daemon is stopped or replaced, and then ends the process."""
    listener = Listener(paths)
    if "HIVE_STATE_DIR" in os.environ:
        os.environ["HIVE_STATE_DIR"] = paths.config if os.environ["HIVE_STATE_DIR"] else ""
    os.environ.pop("HIVE_SESSION_ID", None)
    os.environ.pop("HIVE_PLUGIN", None)
    os.chdir("/")
    # The loop gives up the GIL at every system call, and must not wait 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    return_large_blocks()
    log_writer = start_logging(paths.log)
    try:
        # Not asyncio.run, which would wait for every thread at the end.
        asyncio.new_event_loop().run_until_complete(_serve(paths, listener, on_ready))
    except (HiveError, OSError) as error:
        log.error("Cannot start: %s", error)
        raise HiveError(
            str(error) if isinstance(error, HiveError) else f"cannot start in {paths.runtime}: {error}"
        ) from None
    finally:
        log_writer.stop()
    os._exit(0)


async def _serve(paths: Paths, listener: Listener, on_ready: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(log_loop_error)
    # True ends every session, and False leaves them to the next daemon.
    ending: asyncio.Queue[bool] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, ending.put_nowait, False)

    bus = Bus()
    notices = Notices(bus)
    database = Database(paths.database, notices)
    config = Config(paths.settings, database, notices)
    catalogue = Catalogue(config, notices)
    projects = Projects(database, bus, catalogue)
    disk = Disk(paths.journals, config, notices)
    if watch_for_crashes(os.path.join(paths.runtime, "crash")):
        disk.blame_replay()

    keeper = KeeperLink(paths, raise_descriptor_limit())
    await keeper.connect()
    if LANDING_KEY not in keeper.held:
        keeper.hold(LANDING_KEY, Held(anonymous_file()))
    landing = Landing(keeper.held[LANDING_KEY].descriptor)
    unheard = landing.recover(paths.journals)

    consoles = Consoles(disk, landing, config)
    environment = Environment(paths, config)
    programs = Programs(environment, catalogue, paths, config)
    registry = Registry(database, bus, projects, keeper)
    lifecycle = Lifecycle(registry, keeper, programs, consoles, database)
    ideas = Ideas(database, bus, projects, registry)
    worktrees = WorktreeFeatures(paths, database, bus, projects, registry, lifecycle, environment)
    programs.adapters.append(worktrees.sessions.adapt)
    session_verbs = SessionVerbs(
        registry, lifecycle, projects, environment, catalogue, database, ideas, worktrees.sessions
    )

    monitors = Monitors(catalogue, registry, lifecycle)
    Relaunches(catalogue, registry, projects, lifecycle)
    activities = Activities(registry, catalogue, database, bus, config)
    permissions = Permissions(monitors, lifecycle, bus)
    transcripts = Transcripts(
        registry, lifecycle, projects, monitors, activities, permissions, database, config, catalogue, paths
    )
    wait_graph = WaitGraph(registry, bus)
    slots = Slots(database, wait_graph)
    messages = Messages(registry, monitors, lifecycle, catalogue, wait_graph, database, bus, paths.agents)
    plugins = Plugins(paths, database, bus, notices, registry, environment)
    plans = PlanReviews(registry, permissions, plugins, bus)
    programs.plan_review = plans.offered
    runs = RunFeatures(
        paths,
        database,
        bus,
        config,
        catalogue,
        projects,
        registry,
        lifecycle,
        programs,
        session_verbs,
        worktrees,
        messages,
    )
    triggers = TriggerFeatures(database, bus, notices, runs)
    uploads = Uploads(paths)
    Awake(monitors, lifecycle, config, notices)
    Advisor(monitors, config, notices)

    stop = partial(ending.put_nowait, True)
    dispatcher = Dispatcher(
        Guard(registry, projects, catalogue, keeper, database, plugins),
        DaemonVerbs(
            paths.socket,
            bus,
            notices,
            config,
            keeper,
            projects,
            registry,
            permissions,
            ideas,
            worktrees.worktrees,
            runs.store,
            stop,
        ),
        projects,
        ideas,
        consoles,
        programs,
        session_verbs,
        Order(registry, projects, database),
        TerminalVerbs(registry, transcripts.text),
        transcripts,
        Searches(registry),
        Meter(registry),
        activities,
        permissions,
        messages,
        plans,
        Hooks(catalogue, monitors, activities, permissions, plans),
        Limits(registry, monitors),
        Alerts(registry, monitors, lifecycle, bus, config),
        Relay(),
        Folders(),
        uploads,
        Waits(registry, wait_graph, monitors, bus),
        slots,
        plugins,
        plugins.additions,
        *worktrees.handlers(messages),
        *runs.handlers,
        *BlueprintFeatures(paths, runs).handlers,
        *TrackerFeatures(paths, bus, runs).handlers,
        *MemoryFeatures(paths, bus, notices, runs).handlers,
        *triggers.handlers,
    )
    recover_sessions(database, keeper, disk, notices, projects, registry, lifecycle, unheard)
    activities.restore_progress()
    messages.resume()
    slots.restore()
    runs.engine.restore()
    registry.update_all()
    Branches(registry, monitors, bus)

    await listener.open(lambda: Connection(dispatcher))
    watch = start_task(listener.keep_reachable(keeper.holds_programs, keeper.replace_if_unreachable))
    watch.add_done_callback(lambda _: ending.put_nowait(False))
    for work in (config.follow_file(), session_verbs.keep_expiring(), environment.profile()):
        start_task(work)
    start_task(plugins.start(dispatcher))
    start_task(triggers.start())
    start_task(uploads.keep_expiring())
    start_task(worktrees.survey.keep_up())
    start_task(look_after_tray(config, notices))
    Garbage()
    log.info("Hive %s is serving %d sessions as pid %d", VERSION, len(registry.by_id), os.getpid())
    on_ready()

    stop_everything = await ending.get()
    watch.cancel()
    if stop_everything:
        listener.mark_stopped()
    listener.stop_accepting()
    runs.engine.close()
    await plugins.stop()
    if stop_everything:
        with contextlib.suppress(HiveError):
            await lifecycle.end_all()
    await activities.save()
    runs.store.flush()
    await database.save()
    await keeper.leave(quit=not keeper.holds_programs())
    listener.remove_socket()
    log.info("Stopped" if stop_everything else "Left the sessions to the next daemon")
