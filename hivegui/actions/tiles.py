"""Arranging the terminals, and moving between them."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.geometry import Direction
from hivegui.model.host import SessionHandle
from hivegui.model.place import Scope
from wire.system import IS_MACOS
from wire.topics.agents import SHELL
from wire.topics.sessions import NewSession, Session
from wire.wording import counted

MIN_HALF_PX = QSize(120, 70)
# Qt calls the Command key Control.
COMMAND = Qt.KeyboardModifier.ControlModifier
ARROW_MODIFIERS = COMMAND if IS_MACOS else COMMAND | Qt.KeyboardModifier.ShiftModifier


def go_vertically(context: Context, direction: Direction) -> None:
    layout, step = context.tiling.layout, direction.value[1]
    if not (context.stage.go(direction) or layout.grid):
        context.tiling.step_past_split(step)


def go_sideways(context: Context, direction: Direction) -> None:
    stage = context.stage
    if context.tiling.layout.grid or len(stage.places) > 1:
        stage.go(direction)
    elif stage.pane and not context.sheets.sheet:
        key = Qt.Key.Key_Left if direction is Direction.LEFT else Qt.Key.Key_Right
        target = stage.pane.transcript.field if stage.pane.transcript else stage.pane.view
        target.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, key, ARROW_MODIFIERS))


def split(context: Context, sideways: bool) -> None:
    """The new half is a shell in the same folder."""
    if not (tile := context.stage.tile):
        return
    half = QSize(tile.width() // 2, tile.height()) if sideways else QSize(tile.width(), tile.height() // 2)
    if half.expandedTo(MIN_HALF_PX) != half:
        context.toast.say("There is no room to split this tile again.")
        return
    session, record = tile.session, tile.session.record

    def join(new: Session) -> None:
        context.tiling.split(session, SessionHandle(session.host, new.id), sideways)

    size = context.stage.size_for_new_session(half)
    session.host.connection.call(NewSession(record.project, SHELL, cwd=record.cwd, size=size), join)


def show_chosen(context: Context) -> None:
    if context.selection.chosen:
        context.tiling.toggle_grid(Scope.CHOSEN)
    else:
        context.toast.say(f"{'⌘' if IS_MACOS else 'Ctrl'}-click sessions in the sidebar to choose them.")


@on_selected
def toggle_chosen(context: Context, session: SessionHandle) -> None:
    chosen = context.selection.chosen
    chosen = [other for other in chosen if other != session] if session in chosen else [*chosen, session]
    context.tiling.choose(chosen)
    context.toast.say(f"{counted(len(chosen), 'session')} chosen.")


@on_selected
def leave_split(context: Context, session: SessionHandle) -> None:
    context.tiling.leave_split(session)


def toggle_broadcast(context: Context) -> None:
    stage = context.stage
    wanted = not stage.broadcasting
    stage.broadcast(wanted and len(stage.places) > 1)
    if wanted and not stage.broadcasting:
        context.toast.say("Typing into all needs a grid or a split with every terminal in view.")


def _for_session(action_id: str, title: str, run: Callable[[Context], object], keys: str = "") -> Action:
    return Action(action_id, title, run, keys, needs_session=True)


def _arrow(action_id: str, title: str, direction: Direction) -> Action:
    go = go_sideways if direction.value[0] else go_vertically
    return Action(action_id, title, lambda c: go(c, direction), f"Cmd+{direction.name.title()}", repeats=True)


MENUS: Menus = {
    "View": [
        [
            Action(
                "grid.project", "Grid of This Project", lambda c: c.tiling.toggle_grid(Scope.PROJECT), "Cmd+G"
            ),
            Action(
                "grid.all", "Grid of All Sessions", lambda c: c.tiling.toggle_grid(Scope.ALL), "Cmd+Shift+G"
            ),
            Action("grid.chosen", "Grid of Chosen Sessions", show_chosen),
            _for_session("grid.choose", "Toggle Chosen for Grid", toggle_chosen),
            _for_session("view.alone", "Show Alone", lambda c: c.tiling.toggle_zoom(), "Cmd+Return"),
            _for_session("grid.broadcast", "Type into All Tiles", toggle_broadcast),
        ],
        [
            _for_session("split.right", "Split Right", lambda c: split(c, sideways=True), "Cmd+D"),
            _for_session("split.down", "Split Down", lambda c: split(c, sideways=False), "Cmd+Shift+D"),
            _for_session("split.grow", "Grow in Split", lambda c: c.tiling.grow(1)),
            _for_session("split.shrink", "Shrink in Split", lambda c: c.tiling.grow(-1)),
            _for_session("split.leave", "Take out of Split", leave_split),
        ],
    ],
    "Go": [
        [
            _arrow("go.previous", "Previous Session", Direction.UP),
            _arrow("go.next", "Next Session", Direction.DOWN),
            _arrow("go.left", "Tile to the Left", Direction.LEFT),
            _arrow("go.right", "Tile to the Right", Direction.RIGHT),
        ],
    ],
}
