"""The tiles of a stage. They exist only for what is in view, and the last few are kept ready to return."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hivegui.actions.keymap import Keymap
from hivegui.model.geometry import Box
from hivegui.model.host import SessionHandle
from hivegui.model.hosts import Hosts
from hivegui.model.tiling import Role
from hivegui.panels.sidebar.pulses import Pulses
from hivegui.parts.turns import Turns
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.floor import Floor
from hivegui.workspace.spares import surplus

if TYPE_CHECKING:
    from hivegui.workspace.tile import Tile


class Cast(QObject):
    message = Signal(str)
    # Within the selected tile.
    focus_target_changed = Signal()
    worked_in = Signal()

    def __init__(self, hosts: Hosts, appearance: Appearance, keymap: Keymap, floor: Floor) -> None:
        super().__init__(floor)
        # The one shown longest ago comes first.
        self.tiles: dict[SessionHandle, Tile] = {}
        self.places: dict[SessionHandle, Box] = {}
        self._roles: dict[SessionHandle, Role] = {}
        self._hosts, self._appearance, self._keymap, self._floor = hosts, appearance, keymap, floor
        self._turns, self._pulses = Turns(self), Pulses(self)
        hosts.session_changed.connect(self._follow_record)
        for signal in (hosts.outline_changed, hosts.status_changed, hosts.agents_changed):
            signal.connect(self._follow_records)
        hosts.alerted.connect(self._pulse)
        self._pulses.stepped.connect(self._show_pulse)

    @property
    def shown(self) -> "list[Tile]":
        return [tile for session in self.places if (tile := self._shown_tile(session))]

    def arrange(self, places: dict[SessionHandle, Box], roles: dict[SessionHandle, Role]) -> None:
        """A whole grid takes many frames to make, so most of its tiles follow a few at a time."""
        self.places, self._roles = places, roles
        late = {session: box for session, box in places.items() if self._can_wait(session)}
        for session in places:
            if session not in late:
                self._show(session)
        for session, tile in list(self.tiles.items()):
            is_misplaced = session in late and late[session] != tile.geometry().getRect()
            if not session.is_listed:
                self.tiles.pop(session).release()
            elif tile.is_shown and (is_misplaced or session not in places):
                tile.leave()
        # A late tile still has its old role.
        views = [tile.pane.view for tile in self.shown if tile.pane and roles[tile.session].broadcasting]
        for view in (tile.pane.view for tile in self.tiles.values() if tile.pane):
            view.type_also_into([other for other in views if other is not view])
        self._floor.reserve(late.values())
        self._turns.start(self._complete(late))

    def _can_wait(self, session: SessionHandle) -> bool:
        """A tile that takes keys cannot. Nor can one that only moves, or it would flicker."""
        role, tile = self._roles[session], self._shown_tile(session)
        if not role.grid or role.selected or role.broadcasting:
            return False
        return not tile or (tile.role.grid, tile.role.activity) != (role.grid, role.activity)

    def _complete(self, late: dict[SessionHandle, Box]) -> Iterator[None]:
        spare = [tile for session, tile in reversed(self.tiles.items()) if session not in self.places]
        for tile in spare:
            tile.hide()
            yield None
        for tile in surplus(spare):
            self.tiles.pop(tile.session).release()
            yield None
        for session, box in late.items():
            self._show(session)
            self._floor.note_filled(box)
            yield None

    def _show(self, session: SessionHandle) -> None:
        from hivegui.workspace.tile import Tile

        if not (tile := self.tiles.pop(session, None)):
            tile = Tile(session, self._hosts, self._appearance, self._keymap, self._pulses, self._floor)
            tile.message.connect(self.message)
            tile.focus_target_changed.connect(self._follow_focus_target)
            tile.worked_in.connect(self.worked_in)
        self.tiles[session] = tile
        tile.play(self._roles[session], self.places[session])

    def _shown_tile(self, session: SessionHandle) -> "Tile | None":
        tile = self.tiles.get(session)
        return tile if tile and tile.is_shown else None

    def _follow_focus_target(self) -> None:
        if any(role.selected and self.tiles.get(each) is self.sender() for each, role in self._roles.items()):
            self.focus_target_changed.emit()

    def _follow_record(self, session: SessionHandle) -> None:
        if session.is_listed and (tile := self._shown_tile(session)):
            tile.follow_record()

    def _follow_records(self) -> None:
        for session in list(self.places):
            self._follow_record(session)

    def _pulse(self, session: SessionHandle) -> None:
        if session in self.places:
            self._pulses.start(session)

    def _show_pulse(self, session: SessionHandle) -> None:
        if tile := self.tiles.get(session):
            tile.header.update()
