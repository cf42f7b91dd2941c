"""The library of one project, with a page for each kind of thing in it."""

import functools
from collections.abc import Callable
from typing import Any

from hivegui.actions.context import Context
from hivegui.library.blueprints import Blueprints
from hivegui.library.notes import Notes
from hivegui.library.roles import Roles
from hivegui.library.shelf import Shelf
from hivegui.library.skills import Skills
from hivegui.library.triggers import Triggers
from hivegui.model.host import ProjectHandle
from hivegui.runs.tabs import TabbedSheet
from hivegui.theme.tokens import LARGE_TEXT, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, ElidedLabel, IconButton, Label, row

Maker = Callable[[Context, ProjectHandle], Shelf[Any]]


class LibrarySheet(TabbedSheet):
    def __init__(self, context: Context, project: ProjectHandle, tab: str) -> None:
        shelves = Blueprints, Triggers, Notes, Skills, Roles
        super().__init__("Library", {each.NAME: functools.partial(self._make, each) for each in shelves})
        self._context, self._project = context, project
        name = ElidedLabel(project.record.name, size_px=LARGE_TEXT, weight=BOLD)
        close = IconButton("x", "Close", self.finished.emit, "Esc")
        title = Label("Library", "faint", LARGE_TEXT)
        self.lay_out(row(title, name, L, self.tabs, STRETCH, close, margins=(L, M, S, M)))
        self.show_tab_later(tab)
        project.host.outline_changed.connect(self._follow_project)

    def show_tab(self, name: str) -> None:
        self.complain("")
        super().show_tab(name)

    def _make(self, make: Maker) -> Shelf[Any]:
        shelf = make(self._context, self._project)
        shelf.led_to.connect(self.led_to)
        shelf.refused.connect(self.complain)
        return shelf

    def _follow_project(self) -> None:
        if self.is_open and self._project.id not in self._project.host.projects:
            self._context.sheets.dismiss()
