"""Hints that name an action's keys, and follow a rebinding."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hivegui.actions.keymap import Keymap
from hivegui.theme.widgets import empty, keycaps, row


class KeyCaps(QWidget):
    def __init__(self, keymap: Keymap, action_id: str) -> None:
        super().__init__()
        self._keymap, self._action_id = keymap, action_id
        self._row = row()
        self.setLayout(self._row)
        keymap.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        empty(self._row)
        self._row.addWidget(keycaps(*self._keymap.keys(self._action_id)))


class KeyTip(QObject):
    """Gives a widget the action's title and keys as its tooltip."""

    def __init__(self, widget: QWidget, keymap: Keymap, action_id: str) -> None:
        super().__init__(widget)
        self._widget, self._keymap, self._action_id = widget, keymap, action_id
        keymap.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._widget.setToolTip(
            f"{self._keymap.title(self._action_id)}   {self._keymap.hint(self._action_id)}".strip()
        )
