"""The graph of dependencies, to pan and zoom. Only what has changed or come into view is painted."""

from PySide6.QtCore import QEvent, QMargins, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame

from hivegui.actions.layouts import latin_key
from hivegui.parts.sliding import slide
from hivegui.runs.cards import Cards, Key, faded
from hivegui.runs.drawing import Drawing, Line
from hivegui.runs.looks import TASK_MARKS
from hivegui.runs.mirror import RunMirror
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import XL, XS, S
from hivegui.theme.widgets import STRETCH, IconButton, column, row
from wire.topics.tasks import Task

MIN_ZOOM, MAX_ZOOM, ZOOM_STEP = 0.002, 2.0, 1.25
# Below this, text could not be read, so cards are plain boxes.
TEXT_ZOOM = 0.45
# A graph that would have to be smaller than this opens at its start instead.
FIRST_ZOOM = 0.6
PAN_PX, WHEEL_NOTCH = 120, 120
# Smooth curves cost more than a frame can spare when there are more than these.
MAX_CURVES = 250
# Rounding and smoothing reach this far past a card or a line.
FRINGE = QMargins(2, 2, 2, 2)
ARROWS: dict[int, QPoint] = {
    Key.Key_Left: QPoint(-1, 0),
    Key.Key_Right: QPoint(1, 0),
    Key.Key_Up: QPoint(0, -1),
    Key.Key_Down: QPoint(0, 1),
}


class Graph(Cards):
    HINTS = (("Enter", "Open"), ("Shift+↓", "Pan"), ("+", "Zoom in"), ("−", "Zoom out"), ("F", "Fit"))

    def __init__(self, mirror: RunMirror, theme: Theme) -> None:
        super().__init__("Graph of dependencies", mirror, theme)
        self.zoom, self._origin = 1.0, QPointF()
        self._drawing = Drawing()
        self._is_stale = True
        # Until the user moves it, it follows the size of the window and of the plan.
        self._is_moved = False
        self._held: QPointF | None = None
        buttons = (
            IconButton("zoom-out", "Zoom out", lambda: self._zoom_by(1 / ZOOM_STEP), "−"),
            IconButton("zoom-in", "Zoom in", lambda: self._zoom_by(ZOOM_STEP), "+"),
            IconButton("scan", "Fit", self.fit, "F"),
        )
        tools = QFrame()
        tools.setProperty("role", "card")
        tools.setLayout(row(*buttons, gap=0, margins=(XS, XS, XS, XS)))
        self.setLayout(column(STRETCH, row(STRETCH, tools), margins=(S, S, S, S)))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        mirror.reshaped.connect(self._outdate)
        mirror.task_changed.connect(self._repaint)
        mirror.chosen_changed.connect(self._reveal)

    def task_at(self, point: QPoint) -> Task | None:
        spot = self._transform.inverted()[0].map(QPointF(point))
        return next((self.mirror.tasks[i] for i in self._drawing.cards.touching(QRectF(spot, spot))), None)

    def place_of(self, task: Task) -> QRect:
        return self._transform.mapRect(self._drawing.nodes[task.id])

    def fit(self, least: float = MIN_ZOOM) -> None:
        bounds, room = QRectF(self._drawing.bounds), QRectF(self.rect()).adjusted(XL, XL, -XL, -XL)
        if not bounds.isEmpty():
            self.zoom = max(least, min(1, room.width() / bounds.width(), room.height() / bounds.height()))
            self._origin = room.center() - bounds.center() * self.zoom
            if (
                bounds.width() * self.zoom > room.width() + 1
                or bounds.height() * self.zoom > room.height() + 1
            ):
                first = QRectF(next(iter(self._drawing.nodes.values())))
                self._origin = QPointF(
                    XL - bounds.x() * self.zoom, room.center().y() - first.center().y() * self.zoom
                )
                self._origin.setY(min(self._origin.y(), XL - bounds.y() * self.zoom))
            self._is_moved = least == MIN_ZOOM
            self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()
        self._reveal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._is_moved:
            self.fit(FIRST_ZOOM)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() is Qt.NativeGestureType.ZoomNativeGesture
        ):
            self._zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = latin_key(event)
        if key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(QPointF(ARROWS[key] * -PAN_PX))
        elif key in ARROWS:
            self._step(ARROWS[key])
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self._zoom_by(1 / ZOOM_STEP if key == Key.Key_Minus else ZOOM_STEP)
        elif key == Key.Key_F:
            self.fit()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_by(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())
        else:
            self._pan(QPointF(event.pixelDelta() or event.angleDelta()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = event.position()
        if task := self.task_at(event.position().toPoint()):
            self.mirror.choose(task.id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            self._pan(event.position() - self._held)
            self._held = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, drawing = self.theme.palette, self._drawing
        seen = [self._under(part) for part in event.region()]  # type: ignore[attr-defined]
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(palette.sidebar))
            painter.setTransform(self._transform)
            self._paint_lines(painter, drawing.lines.touching(*seen))
            colors = {state: palette.color(mark.tone) for state, mark in TASK_MARKS.items()}
            for task_id in drawing.cards.touching(*seen):
                task, node = self.mirror.tasks[task_id], drawing.nodes[task_id]
                if self.zoom >= TEXT_ZOOM:
                    self.paint_card(painter, node, task, is_tinted=True)
                else:
                    is_chosen = task is self.mirror.chosen
                    painter.fillRect(node, palette.color("text") if is_chosen else colors[task.state])

    @property
    def _transform(self) -> QTransform:
        origin = self._origin.toPoint()
        return QTransform(self.zoom, 0, 0, self.zoom, origin.x(), origin.y())

    @property
    def _is_curved(self) -> bool:
        return len(self._drawing.lines.touching(self._under(self.rect()))) <= MAX_CURVES

    def _under(self, rect: QRect) -> QRectF:
        """The part of the drawing that can show there."""
        return self._transform.inverted()[0].mapRect(QRectF(rect + FRINGE))

    def _paint_lines(self, painter: QPainter, lines: list[Line]) -> None:
        palette, chosen = self.theme.palette, self.mirror.chosen and self.mirror.chosen.id
        is_curved = self._is_curved
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_curved)
        for color, some in (
            (faded(palette.color("faint"), 0xB0), lines),
            (palette.color("accent"), [line for line in lines if chosen in line.ends]),
        ):
            painter.setPen(QPen(color, 0))
            if is_curved:
                for line in some:
                    painter.drawPath(line.curve)
            elif some:
                painter.drawLines([line.straight for line in some])

    def _outdate(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self._lay_out()

    def _lay_out(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self._drawing = Drawing(self.mirror.tasks.values())
            if not self._is_moved:
                self.fit(FIRST_ZOOM)
            self.update()

    def _repaint(self, _: Task, task: Task) -> None:
        """A card names the tasks that it waits for."""
        if self.isVisible():
            for task_id in (task.id, *self._drawing.dependants[task.id]):
                self.update(self.place_of(self.mirror.tasks[task_id]) + FRINGE)

    def _pan(self, by: QPointF) -> None:
        """Some of the graph always stays in view."""
        shown = self._transform.mapRect(QRectF(self._drawing.bounds)).translated(by)
        by += QPointF(
            max(0, 2 * XL - shown.right()) + min(0, self.width() - 2 * XL - shown.left()),
            max(0, 2 * XL - shown.bottom()) + min(0, self.height() - 2 * XL - shown.top()),
        )
        before, was_curved = self._origin.toPoint(), self._is_curved
        self._origin += by
        self._is_moved = True
        if self._is_curved == was_curved:
            slide(self, self.rect(), self._origin.toPoint() - before)
        else:
            self.update()

    def _zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if about is None:
            place = self.place_of(self.mirror.chosen) if self.mirror.chosen else self.rect()
            about = QPointF((place if self.rect().intersects(place) else self.rect()).center())
        zoom = max(MIN_ZOOM, min(self.zoom * factor, MAX_ZOOM))
        self._origin = about - (about - self._origin) * (zoom / self.zoom)
        self.zoom = zoom
        self._pan(QPointF())
        self.update()

    def _step(self, way: QPoint) -> None:
        """To the nearest card that way. Up and down stay in the layer."""
        if not (task := self.mirror.chosen):
            self.mirror.choose(next(iter(self._drawing.nodes), ""))
            return
        here = self._drawing.nodes[task.id].topLeft()
        offsets = ((node.topLeft() - here, task_id) for task_id, node in self._drawing.nodes.items())
        ahead = [
            (abs(offset.x()), abs(offset.y()), task_id)
            for offset, task_id in offsets
            if QPoint.dotProduct(offset, way) > 0 and (way.x() or not offset.x())
        ]
        if ahead:
            self.mirror.choose(min(ahead)[2])

    def _reveal(self) -> None:
        if self.isVisible() and self.mirror.chosen and self._held is None:
            place, room = self.place_of(self.mirror.chosen), self.rect().adjusted(S, S, -S, -S)
            if not room.contains(place):
                self._pan(QPointF(room.center() - place.center()))
        self.update()
