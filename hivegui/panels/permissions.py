"""The list of every open permission request. An answer goes only to the requests that were on show."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollBar

from hivegui.actions.layouts import latin_key
from hivegui.model.host import Host
from hivegui.model.hosts import Hosts
from hivegui.model.selection import Selection
from hivegui.panels.permission_card import PermissionCard
from hivegui.parts.picker import STEPS, key_hint
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import Sheet
from hivegui.theme.tokens import LARGE_TEXT, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, IconButton, Label, Nothing, column, row, rule
from wire.topics.permissions import AllowPermissions, DenyPermissions, Permission

PAGES: dict[int, QScrollBar.SliderAction] = {
    Qt.Key.Key_PageUp: QScrollBar.SliderAction.SliderPageStepSub,
    Qt.Key.Key_PageDown: QScrollBar.SliderAction.SliderPageStepAdd,
}
GONE = "that request is no longer open; choose another with the arrows"


class PermissionsSheet(Sheet):
    def __init__(self, hosts: Hosts, selection: Selection) -> None:
        super().__init__("Permission requests", width_px=680)
        self._hosts = hosts
        self._selection = selection
        # In the order in which they came, so that a new one moves none.
        self.cards: dict[tuple[Host, str], PermissionCard] = {}
        self.chosen: PermissionCard | None = None
        # The chosen card went by itself, and only the user may choose the next.
        self._lost_choice = False
        self._answered: set[tuple[Host, str]] = set()
        self._list = column(STRETCH, margins=(M, M, M, M))
        self._scroller = Scroller(self._list)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.nothing = Nothing(
            "shield-check", "No open requests", "When an agent asks for permission, you can answer it here."
        )
        self.error.setContentsMargins(L, 0, L, M)
        heading = Label("Permission requests", size_px=LARGE_TEXT, weight=BOLD)
        top = row(heading, STRETCH, IconButton("x", "Close", self.finished.emit, "Esc"), margins=(L, S, S, S))
        hints = (key_hint("A", "Allow once"), key_hint("D", "Deny"), key_hint("Enter", "Go to session"))
        footer = row(key_hint("↑ ↓", "Choose"), STRETCH, *hints, margins=(L, M, S, M))
        self.setLayout(column(top, rule(), self._scroller, self.nothing, self.error, rule(), footer, gap=0))
        hosts.permissions_changed.connect(self._refresh)
        self._refresh()

    def submit(self) -> None:
        if self.chosen and (sessions := self.chosen.sessions):
            self._selection.go_to(sessions[0])
            self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_plain = latin_key(event), not event.modifiers() & ~Qt.KeyboardModifier.GroupSwitchModifier
        if key in STEPS:
            self._step(STEPS[key])
        elif key in PAGES:
            self._scroller.verticalScrollBar().triggerAction(PAGES[key])
        elif key in (Qt.Key.Key_A, Qt.Key.Key_D):
            if self.chosen and is_plain and not event.isAutoRepeat():
                (self.chosen.allow if key == Qt.Key.Key_A else self.chosen.deny).click()
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        groups: dict[tuple[Host, str], list[Permission]] = {}
        for host in self._hosts:
            for request in host.open_requests():
                if (host, request.id) not in self._answered:
                    groups.setdefault((host, request.group), []).append(request)
        for key in self.cards.keys() - groups.keys():
            card = self.cards.pop(key)
            if card is self.chosen:
                self.chosen, self._lost_choice = None, True
                self.complain(GONE)
            card.hide()
            card.deleteLater()
        for key, requests in groups.items():
            (self.cards.get(key) or self._add(key, requests[0])).describe(requests)
        if self.cards and not (self.chosen or self._lost_choice):
            self._step(1)
        self._scroller.setVisible(bool(self.cards))
        self.nothing.setVisible(not self.cards)

    def _add(self, key: tuple[Host, str], first: Permission) -> PermissionCard:
        card = self.cards[key] = PermissionCard(key[0], first)
        card.pressed.connect(self._choose)
        card.answered.connect(self._answer)
        self._list.insertWidget(self._list.count() - 1, card)
        return card

    def _step(self, step: int) -> None:
        if cards := list(self.cards.values()):
            index = cards.index(self.chosen) + step if self.chosen else 0
            self._choose(cards[max(0, min(index, len(cards) - 1))])

    def _choose(self, card: PermissionCard | None) -> None:
        self.chosen, self._lost_choice = card, False
        self.complain("")
        for each in self.cards.values():
            each.set_chosen(each is card)
        # After the layout has placed it.
        QTimer.singleShot(0, self, self._reveal_chosen)

    def _reveal_chosen(self) -> None:
        if card := self.chosen:
            self._scroller.ensureVisible(0, card.geometry().bottom(), 0, M)
            self._scroller.ensureVisible(0, card.y(), 0, M)

    def _answer(self, card: PermissionCard, allow: bool) -> None:
        ids, connection = [request.id for request in card.requests], card.host.connection
        keys = {(card.host, request_id) for request_id in ids}

        def refused(error: Exception) -> None:
            if self.is_open:
                self._answered.difference_update(keys)
                self._refresh()
                self.complain(str(error))
            else:
                connection.failed.emit(str(error))

        cards = list(self.cards.values())
        index = cards.index(card)
        heir = next(iter([*cards[index + 1 :], *reversed(cards[:index])]), None)
        self._choose(heir)
        if heir:
            heir.hold()
        self._answered.update(keys)
        self._refresh()
        connection.call((AllowPermissions if allow else DenyPermissions)(ids), lambda _: None, refused)
