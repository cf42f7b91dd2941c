"""A project's trackers, one at a time."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from hivegui.actions.context import Context
from hivegui.model.fetcher import Fetcher
from hivegui.model.host import ProjectHandle, SessionHandle
from hivegui.parts.picker import key_hint
from hivegui.parts.sheet import Sheet
from hivegui.runs.header import keyed_button
from hivegui.runs.mirror import RunMirror
from hivegui.runs.tabs import Body, Slot
from hivegui.theme.controls import ComboBox
from hivegui.theme.tokens import AS_LARGE_AS_POSSIBLE, LARGE_TEXT, SMALL_TEXT, L, M, S
from hivegui.theme.widgets import BOLD, STRETCH, ElidedLabel, IconButton, Label, Nothing, column, row, rule
from hivegui.trackers.rows import Rows
from hivegui.trackers.table import Table
from hivegui.trackers.taking import ExportSheet, copy_cells
from wire.errors import HiveError
from wire.topics.tasks import GetTask, Task
from wire.topics.trackers import ListTrackers, Tracker
from wire.wording import counted

CHOICE_PX, FILTER_PX = 200, 260
HINTS = (("Enter", "Open the task"), ("S", "Sort"), ("/", "Filter"), ("Ctrl+C", "Copy"), ("[ ]", "Tracker"))
ADVICE = (
    "A tracker is a table whose rows workers fill in. Start a run with a lead, or use hived tracker create."
)
NEIGHBOURS = {"[": -1, "]": 1}


class TrackersSheet(Sheet):
    fills_window = True

    def __init__(self, context: Context, project: ProjectHandle) -> None:
        super().__init__("Trackers", AS_LARGE_AS_POSSIBLE.width())
        self._context, self._project = context, project
        self.table: Table | None = None
        # None until the daemon has answered.
        self._trackers: dict[str, Tracker] | None = None
        self.choice, self.filter, self._slot = ComboBox(), QLineEdit(placeholderText="Filter rows"), Slot()
        self.count = Label(tone="muted", size_px=SMALL_TEXT)
        self._lay_out()
        self.setFocusProxy(self._slot)
        self.choice.activated.connect(self._show_tracker)
        self.filter.textChanged.connect(self._filter)
        self._fetcher = Fetcher(project.host, self, lambda: ListTrackers(project.id), self._take)
        self._fetcher.refused.connect(self.complain)
        project.host.synced.connect(self._fetcher.fetch)
        project.host.trackers_changed.connect(self._follow)
        self._fetcher.fetch()

    def submit(self) -> None:
        self._slot.setFocus()

    def copy(self) -> None:
        if self.table and self.table.rows.total:
            try:
                copy_cells(self.table.rows, *self.table.selection, self._context.toast.say)
            except HiveError as error:
                self._context.toast.complain(str(error))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and (self.filter.text() or self.filter.hasFocus()):
            self.filter.clear()
            self.submit()
        elif event.key() == Qt.Key.Key_Down:
            self.submit()
        elif event.text() == "/" and self.table:
            self.filter.setFocus(Qt.FocusReason.ShortcutFocusReason)
        elif event.text() in NEIGHBOURS and self.table:
            wanted = self.choice.currentIndex() + NEIGHBOURS[event.text()]
            self.choice.setCurrentIndex(wanted % self.choice.count())
            self._show_tracker()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.choice.setAccessibleName("Tracker")
        self.choice.setFixedWidth(CHOICE_PX)
        self.filter.setAccessibleName("Filter rows")
        self.filter.setFixedWidth(FILTER_PX)
        export = keyed_button("Export…", "Alt+E", self._export)
        self._tools, self._foot, body = QWidget(), QWidget(), Body()
        self._tools.setLayout(
            row(self.choice, self.filter, self.count, STRETCH, export, gap=M, margins=(M, 0, M, M))
        )
        self._foot.setLayout(
            column(rule(), row(*(key_hint(*h) for h in HINTS), STRETCH, margins=(M, S, M, S)), gap=0)
        )
        self._foot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        body.setLayout(column(self._slot, margins=(1, 0, 1, 0)))
        name = ElidedLabel(self._project.record.name, size_px=LARGE_TEXT, weight=BOLD)
        close = IconButton("x", "Close", self.finished.emit, "Esc")
        top = row(Label("Trackers", "faint", LARGE_TEXT), name, STRETCH, close, margins=(L, M, S, S))
        self.error.setContentsMargins(L, 0, L, S)
        self.setLayout(layout := column(top, self._tools, self.error, rule(), body, self._foot, gap=0))
        layout.setStretchFactor(body, 1)
        self._tools.hide()
        self._foot.hide()

    def _follow(self, project: str) -> None:
        if project == self._project.id:
            self._fetcher.fetch_soon()

    def _take(self, trackers: list[Tracker]) -> None:
        before, self._trackers = self._trackers, {tracker.name: tracker for tracker in trackers}
        if before is None or list(before) != list(self._trackers):
            chosen = self.choice.currentText()
            self.choice.clear()
            self.choice.addItems(list(self._trackers))
            self.choice.setCurrentIndex(max(0, self.choice.findText(chosen)))
            self._show_tracker()
        self._count()

    def _show_tracker(self) -> None:
        name = self.choice.currentText()
        if self.table and self.table.rows.name == name:
            return
        self.table = None
        self.complain("")
        self.filter.clear()
        if name:
            rows = Rows(self._project, name, self)
            self.table = table = Table(rows, self._context.appearance.theme)
            rows.setParent(table)
            self._nothing = Nothing("table-2")
            table.viewport().setLayout(column(STRETCH, self._nothing, STRETCH))
            self._nothing.hide()
            rows.arrived.connect(self._take_rows)
            rows.fetcher.refused.connect(self.complain)
            table.opened.connect(self._open_task)
            table.copy_wanted.connect(self.copy)
            self._slot.hold(table)
        else:
            self._slot.say("table-2", "No trackers yet", ADVICE)
            self._slot.setFocus()
        self._tools.setVisible(bool(name))
        self._foot.setVisible(bool(name))

    def _filter(self, text: str) -> None:
        if self.table and text.strip() != self.table.rows.order.holding:
            self.table.rows.arrange(self.table.rows.order._replace(holding=text.strip()))
            self.table.start_over(self.table.current.column)

    def _take_rows(self) -> None:
        if self.table:
            self.complain("")
            is_filtered = self.table.rows.order.holding
            empty = "No rows yet", "A lead adds them, or hived tracker put."
            self._nothing.say(*(("No row matches", "Esc clears the filter.") if is_filtered else empty))
            self._nothing.setVisible(not self.table.rows.total)
            self._count()

    def _count(self) -> None:
        if self.table and self._trackers:
            rows = self.table.rows
            total = self._trackers[rows.name].rows if rows.order.holding else rows.total
            self.count.setText(f"{rows.total:,} of " * bool(rows.order.holding) + counted(total, "row"))

    def _export(self) -> None:
        self.led_to.emit(ExportSheet(self._project, self.choice.currentText(), self._context.toast.say))

    def _open_task(self, ref: str) -> None:
        host = self._project.host

        def show(task: Task) -> None:
            if self.is_open and self.isVisible() and task.run in host.runs.by_id:
                mirror = RunMirror(host, task.run, self)
                # Not at the top, so that a table does not wait for a task's pages to load.
                from hivegui.runs.task import TaskSheet

                sheet = TaskSheet(mirror, task, "", self._context.appearance, self._go_to)
                mirror.setParent(sheet)
                self.led_to.emit(sheet)

        if ref:
            host.connection.call(GetTask(ref), show)
        else:
            self._context.toast.say("No fan-out has made a task of this row.")

    def _go_to(self, session: SessionHandle) -> None:
        self._context.sheets.dismiss()
        self._context.selection.go_to(session)
