"""Which sessions a window shows together: its grid and its splits. It knows no widget or pixel."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from hivegui.model import splits
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.place import Layout, Scope
from hivegui.model.selection import Selection
from hivegui.model.splits import Leaf, Split, Tree, leaves

GROWTH = 0.1


class Role(NamedTuple):
    """The part that one session plays in a layout."""

    selected: bool = False
    framed: bool = False
    grid: Scope | None = None
    # The grid has more rows than are in view.
    scrolls: bool = False
    activity: bool = False
    broadcasting: bool = False


def leaf_of(session: SessionHandle) -> Leaf:
    return Leaf(session.host.name, session.id)


class Tiling(QObject):
    changed = Signal()

    def __init__(self, hosts: Hosts, selection: Selection, layout: Layout) -> None:
        super().__init__(selection)
        self.layout = layout
        self._hosts = hosts
        self._selection = selection
        self._previous: SessionHandle | None = None
        self._grid_before_activity: Scope | None = None
        selection.changed.connect(self._follow_selection)
        selection.chosen_changed.connect(self._follow_chosen)
        hosts.outline_changed.connect(self._follow_outline)

    def handle(self, leaf: Leaf) -> SessionHandle:
        return SessionHandle(next(host for host in self._hosts if host.name == leaf.host), leaf.session)

    def cells(self) -> list[Tree]:
        """What is on show. Without a grid there is at most one."""
        session, grid = self._selection.session, self.layout.grid
        if not (session and session.is_listed):
            return []
        if grid:
            return self._grouped(self._sessions_in(grid))
        tree = self._tree_of(session)
        return [leaf_of(session) if self.layout.zoomed else splits.pruned(tree, self._is_listed) or tree]

    def toggle_grid(self, scope: Scope) -> None:
        if scope is self.layout.grid and not self.layout.activity:
            self._change(grid=None)
        else:
            self._open(scope)

    def toggle_activity(self) -> None:
        self._grid_before_activity = self.layout.grid
        self._change(activity=not self.layout.activity)

    def toggle_activity_grid(self) -> None:
        if self.layout.activity:
            self._open(self._grid_before_activity)
        else:
            self._grid_before_activity = self.layout.grid
            self._change(grid=Scope.ALL, activity=True, zoomed=False)

    def toggle_zoom(self) -> None:
        """Shows the selected session alone, or its split again."""
        zoomed = self._parent() is not None and not self.layout.zoomed
        self._change(grid=None, activity=False, zoomed=zoomed)

    def choose(self, sessions: list[SessionHandle]) -> None:
        """Unlike a choice in the sidebar, this opens no grid."""
        self.layout = replace(self.layout, chosen=tuple(map(leaf_of, sessions)))
        self._selection.choose(sessions)
        if self.layout.grid is Scope.CHOSEN:
            self._open(Scope.CHOSEN)
        self.changed.emit()

    def split(self, session: SessionHandle, new: SessionHandle, sideways: bool) -> None:
        old = self._tree_of(session)
        tree = splits.divided(old, leaf_of(session), leaf_of(new), sideways)
        others = (other for other in self.layout.splits if other != old)
        self.layout = replace(self.layout, splits=(*others, tree), zoomed=False, activity=False)
        if self.layout.grid is Scope.CHOSEN:
            self.choose([*self._selection.chosen, new])
        self._selection.go_to(new)

    def leave_split(self, session: SessionHandle) -> None:
        self._change(splits=self._splits_of(leaf_of(session).__ne__), zoomed=False)

    def move_divider(self, split: Split, share: float) -> None:
        self._change(splits=tuple(splits.reshared(tree, split, share) for tree in self.layout.splits))

    def grow(self, steps: int) -> None:
        """Gives the selected session more of its split, or less."""
        if (split := self._parent()) and (session := self._selection.session):
            sign = 1 if split.first == leaf_of(session) else -1
            self.move_divider(split, split.share + sign * steps * GROWTH)

    def step_past_split(self, step: int) -> None:
        """Goes to the session or split that comes after the selected one's, or before it."""
        cells, session = self._grouped(self._hosts.sessions()), self._selection.session
        if session and len(cells) > 1:
            here = next(index for index, cell in enumerate(cells) if leaf_of(session) in leaves(cell))
            there = list(leaves(cells[(here + step) % len(cells)]))
            self._selection.go_to(self.handle(there[0 if step > 0 else -1]))
        else:
            self._selection.step_session(step)

    def _change(self, **fields: Any) -> None:
        if (layout := replace(self.layout, **fields)) != self.layout:
            self.layout = layout
            self.changed.emit()

    def _open(self, scope: Scope | None) -> None:
        if scope is Scope.CHOSEN:
            if not (chosen := self._sessions_in(scope)):
                scope = None
            elif self._selection.session not in chosen:
                self._selection.go_to(chosen[-1])
        elif scope and not self._selection.session and (sessions := self._sessions_in(scope)):
            self._selection.go_to(sessions[0])
        self._change(grid=scope, activity=False, zoomed=False)

    def _sessions_in(self, scope: Scope) -> list[SessionHandle]:
        if scope is Scope.PROJECT:
            project = self._selection.project
            return self._hosts.outline.get(project, []) if project else []
        if scope is Scope.CHOSEN:
            return [self.handle(leaf) for leaf in self.layout.chosen if self._is_listed(leaf)]
        return self._hosts.sessions()

    def _grouped(self, sessions: list[SessionHandle]) -> list[Tree]:
        """A split takes the place of its first session."""
        wanted = dict.fromkeys(map(leaf_of, sessions))
        homes = {leaf: tree for tree in self._splits_of(wanted.__contains__) for leaf in leaves(tree)}
        return list(dict.fromkeys(homes.get(leaf, leaf) for leaf in wanted))

    def _splits_of(self, keep: Callable[[Leaf], bool]) -> tuple[Split, ...]:
        trees = (splits.pruned(tree, keep) for tree in self.layout.splits)
        return tuple(tree for tree in trees if isinstance(tree, Split))

    def _tree_of(self, session: SessionHandle) -> Tree:
        leaf = leaf_of(session)
        return next((tree for tree in self.layout.splits if leaf in leaves(tree)), leaf)

    def _parent(self) -> Split | None:
        session = self._selection.session
        return splits.parent(self._tree_of(session), leaf_of(session)) if session else None

    def _is_listed(self, leaf: Leaf) -> bool:
        return any(SessionHandle(h, leaf.session).is_listed for h in self._hosts if h.name == leaf.host)

    def _may_be_listed(self, leaf: Leaf) -> bool:
        return self._is_listed(leaf) or any(h.name == leaf.host and not h.was_synced for h in self._hosts)

    def _heir_of(self, gone: SessionHandle) -> SessionHandle | None:
        """One that was on show beside it."""
        split = splits.parent(self._tree_of(gone), leaf_of(gone))
        beside = list(leaves(split)) if split else []
        if self.layout.grid is Scope.CHOSEN:
            beside = [leaf for leaf in (*beside, *self.layout.chosen) if leaf in self.layout.chosen]
        return next((self.handle(leaf) for leaf in beside if self._is_listed(leaf)), None)

    def _follow_selection(self) -> None:
        previous, session = self._previous, self._selection.session
        self._previous = session
        if previous:
            self.layout = replace(self.layout, zoomed=False)
            if not previous.is_listed and (heir := self._heir_of(previous)) and heir != session:
                self._selection.go_to(heir)
                return
        if self.layout.grid is Scope.CHOSEN and not (session and leaf_of(session) in self.layout.chosen):
            self.layout = replace(self.layout, grid=None, activity=False, chosen=())
            self._selection.choose([])
        self.changed.emit()

    def _follow_chosen(self) -> None:
        chosen = tuple(leaf_of(session) for session in self._selection.chosen if session.is_listed)
        if chosen != tuple(filter(self._is_listed, self.layout.chosen)):
            self.layout = replace(self.layout, chosen=chosen)
            if chosen or self.layout.grid is Scope.CHOSEN:
                self._open(Scope.CHOSEN)
            self.changed.emit()

    def _follow_outline(self) -> None:
        chosen = tuple(filter(self._may_be_listed, self.layout.chosen))
        self.layout = replace(self.layout, splits=self._splits_of(self._may_be_listed), chosen=chosen)
        self._selection.choose(self._sessions_in(Scope.CHOSEN))
        self.changed.emit()
