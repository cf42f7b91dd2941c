"""The kanban board: a column for each state. Dragging a card retries or skips its task."""

import bisect

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from hivegui.parts.scroller import ScrollArea
from hivegui.runs.cards import Cards, Key
from hivegui.runs.column import GAP_PX, STEP_PX, Column
from hivegui.runs.mirror import RunMirror
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import M
from hivegui.theme.widgets import column, row, with_role
from wire.topics.tasks import Task, TaskState

RETRY, SKIP = "Drop to retry", "Drop to skip"
SIDEWAYS: dict[int, int] = {Key.Key_Left: -1, Key.Key_Right: 1}


class Board(Cards):
    HINTS = (("Enter", "Open"), ("T", "Terminal"), ("D", "Diff"), ("R", "Retry"), ("S", "Skip"))

    def __init__(self, mirror: RunMirror, theme: Theme) -> None:
        super().__init__("Board", mirror, theme)
        self.columns = {state: Column(state, self) for state in TaskState}
        self._ranks: dict[str, int] = {}
        # Where the card under the pressed button was taken hold of.
        self._grip: QPoint | None = None
        self._pressed_at = QPoint()
        content = with_role(QWidget(), "clear")
        content.setLayout(row(*self.columns.values(), gap=GAP_PX, margins=(M, M, M, M)))
        self._area = ScrollArea(content)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._area))
        self._ghost = QLabel(self)
        self._ghost.hide()
        mirror.reshaped.connect(self._fill)
        mirror.task_changed.connect(self._move)
        mirror.chosen_changed.connect(self._reveal)
        self._fill()

    def task_at(self, point: QPoint) -> Task | None:
        under = self._column_at(point)
        return self.mirror.tasks.get(under.id_at(under.mapFrom(self, point))) if under else None

    def place_of(self, task: Task) -> QRect:
        home = self.columns[task.state]
        return home.place(home.ids.index(task.id)).translated(home.mapTo(self, QPoint()))

    def showEvent(self, event: QShowEvent) -> None:
        self._reveal()

    def hideEvent(self, event: QHideEvent) -> None:
        self._let_go()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = self.height() // STEP_PX - 1
        steps: dict[int, int] = {Key.Key_Up: -1, Key.Key_Down: 1, Key.Key_PageUp: -page}
        steps |= {Key.Key_PageDown: page, Key.Key_Home: -len(self._ranks), Key.Key_End: len(self._ranks)}
        # Any other key might choose another card, which the drop would then act on.
        if self._ghost.isVisible():
            self._let_go()
        elif event.key() in steps or event.key() in SIDEWAYS:
            self._step(SIDEWAYS.get(event.key(), 0), steps.get(event.key(), 0))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = point = event.position().toPoint()
        if event.button() is Qt.MouseButton.LeftButton and (task := self.task_at(point)):
            self._grip = point - self.place_of(task).topLeft()
            self.mirror.choose(task.id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, task = event.position().toPoint(), self.mirror.chosen
        if self._grip is None or not task:
            return
        if self._ghost.isHidden():
            if (point - self._pressed_at).manhattanLength() < QApplication.startDragDistance():
                return
            self._lift(task)
        self._ghost.move(point - self._grip)
        under = self._column_at(point)
        for each in self.columns.values():
            if each.is_aimed_at != (each is under):
                each.is_aimed_at = each is under
                each.update()
        self.setCursor(
            Qt.CursorShape.ClosedHandCursor if under and under.offer else Qt.CursorShape.ForbiddenCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        under = self._column_at(event.position().toPoint())
        offer = under.offer if under else ""
        self._let_go()
        if offer and self.mirror.chosen:
            (self.retried if offer == RETRY else self.skipped).emit(self.mirror.chosen)

    def _lift(self, task: Task) -> None:
        size, ratio = self.place_of(task).size(), self.devicePixelRatioF()
        picture = QPixmap(size * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setOpacity(0.9)
            self.paint_card(painter, QRect(QPoint(), size), task)
        self._ghost.setPixmap(picture)
        self._ghost.resize(size)
        self._ghost.show()
        self.columns[TaskState.PENDING].offer = RETRY * self.mirror.can_retry(task)
        self.columns[TaskState.SKIPPED].offer = SKIP * self.mirror.can_skip(task)
        self.update()

    def _let_go(self) -> None:
        self._grip = None
        self._ghost.hide()
        self.unsetCursor()
        for each in self.columns.values():
            each.offer = ""
        self.update()

    def _column_at(self, point: QPoint) -> Column | None:
        return next((c for c in self.columns.values() if c.rect().contains(c.mapFrom(self, point))), None)

    def _step(self, across: int, down: int) -> None:
        filled, task = [each for each in self.columns.values() if each.ids], self.mirror.chosen
        if task:
            home = self.columns[task.state]
            target = filled[max(0, min(filled.index(home) + across, len(filled) - 1))]
            # Sideways, it goes to the card at the same height.
            index = home.ids.index(task.id) + down + round((target.bar.value() - home.bar.value()) / STEP_PX)
            self.mirror.choose(target.ids[max(0, min(index, len(target.ids) - 1))])
        elif filled:
            self.mirror.choose(filled[0].ids[0])

    def _reveal(self) -> None:
        if self.isVisible() and (task := self.mirror.chosen):
            home = self.columns[task.state]
            home.reveal(home.ids.index(task.id))
            self._area.ensureWidgetVisible(home, M, 0)
        self.update()

    def _fill(self) -> None:
        self._ranks = {task_id: rank for rank, task_id in enumerate(self.mirror.tasks)}
        for state, each in self.columns.items():
            each.ids = [task.id for task in self.mirror.tasks.values() if task.state is state]
            each.fit()

    def _move(self, old: Task, new: Task) -> None:
        if old.state is not new.state:
            self.columns[old.state].ids.remove(old.id)
            bisect.insort(self.columns[new.state].ids, new.id, key=self._ranks.__getitem__)
        for state in {old.state, new.state}:
            self.columns[state].fit()
        # Its cards name the tasks that they wait for.
        self.columns[TaskState.PENDING].update()
