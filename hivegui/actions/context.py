"""The parts of one window that an action may use."""

from dataclasses import dataclass
from typing import Protocol

from PySide6.QtWidgets import QWidget

from hivegui.actions.keymap import Keymap
from hivegui.activity.inspector import Inspector
from hivegui.model.attention import Round
from hivegui.model.drafts import Drafts
from hivegui.model.hosts import Hosts
from hivegui.model.selection import Selection
from hivegui.model.tiling import Tiling
from hivegui.panels.sidebar import Sidebar
from hivegui.panels.toast import Toast
from hivegui.parts.sheet_layer import SheetLayer
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.stage import Stage


class Windows(Protocol):
    drafts: Drafts

    def open_another(self) -> None: ...

    def reload(self) -> None: ...

    def quit(self) -> None: ...


@dataclass(frozen=True)
class Context:
    hosts: Hosts
    selection: Selection
    tiling: Tiling
    round: Round
    appearance: Appearance
    keymap: Keymap
    stage: Stage
    sidebar: Sidebar
    inspector: Inspector
    sheets: SheetLayer
    toast: Toast
    window: QWidget
    windows: Windows
