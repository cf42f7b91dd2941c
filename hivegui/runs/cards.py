"""A task as a card, and what the board and the graph both do with the chosen one."""

import functools

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPixmap,
    QPixmapCache,
)
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from hivegui.actions.layouts import COMMANDING, latin_key
from hivegui.model.wording import one_line
from hivegui.parts.prompt_field import ENTER
from hivegui.runs.looks import TASK_MARKS, note_on
from hivegui.runs.mirror import RunMirror
from hivegui.theme.marks import MARK_PX
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import RADIUS, SMALL_TEXT, TEXT, S, font
from hivegui.theme.widgets import MEDIUM, plain_tooltip
from wire.topics.tasks import Task, TaskState

CARD_PX, LINE_PX, INSET_PX = 74, 18, 10
TINT_ALPHA, OUTLINE_ALPHA = 0x1C, 0x90
Key = Qt.Key
PAGES: dict[int, str] = {Key.Key_T: "terminal", Key.Key_B: "brief", Key.Key_D: "diff"}


class Cards(QWidget):
    # With a task, and the page to show, or "" for whichever suits it.
    opened = Signal(object, str)
    # Both with a task.
    retried = Signal(object)
    skipped = Signal(object)

    def __init__(self, name: str, mirror: RunMirror, theme: Theme) -> None:
        super().__init__()
        self.mirror, self.theme = mirror, theme
        self._title_font, self._small_font = font(TEXT, MEDIUM), font(SMALL_TEXT)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        mirror.chosen_changed.connect(self._announce)

    def task_at(self, point: QPoint) -> Task | None:
        raise NotImplementedError

    def place_of(self, task: Task) -> QRect:
        raise NotImplementedError

    def paint_card(self, painter: QPainter, rect: QRect, task: Task, is_tinted: bool = False) -> None:
        """From a kept picture, since laying out the text of a hundred cards takes more than a frame."""
        transform, ratio = painter.transform(), self.devicePixelRatioF()
        scale, is_chosen = transform.m11() * ratio, task is self.mirror.chosen
        facts = task.id, task.title, task.role, task.state, note_on(task, self.mirror.tasks)
        look = (
            id(self.theme.palette),
            rect.width(),
            scale,
            ratio,
            is_tinted,
            is_chosen,
            is_chosen and self.hasFocus(),
        )
        key, picture = repr((facts, look)), QPixmap()
        if not QPixmapCache.find(key, picture):
            picture = QPixmap(rect.size() * scale + QSize(1, 1))
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as inner:
                inner.scale(transform.m11(), transform.m11())
                self._draw_card(inner, QRect(QPoint(), rect.size()), task, is_tinted)
            QPixmapCache.insert(key, picture)
        painter.resetTransform()
        painter.drawPixmap(transform.map(rect.topLeft()), picture)
        painter.setTransform(transform)

    def _draw_card(self, painter: QPainter, rect: QRect, task: Task, is_tinted: bool) -> None:
        palette, mark = self.theme.palette, TASK_MARKS[task.state]
        color, box = palette.color(mark.tone), QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(palette.strong_line))
        painter.setBrush(QColor(palette.raised))
        painter.drawRoundedRect(box, RADIUS, RADIUS)
        if is_tinted and mark.tone not in ("faint", "muted"):
            painter.setPen(faded(color, OUTLINE_ALPHA))
            painter.setBrush(faded(color, TINT_ALPHA))
            painter.drawRoundedRect(box, RADIUS, RADIUS)
        if task is self.mirror.chosen:
            painter.setPen(QPen(palette.color("accent" if self.hasFocus() else "faint"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        room = rect.adjusted(INSET_PX, S, -INSET_PX, 0)
        painter.setFont(self._title_font)
        painter.setPen(palette.color("faint" if task.state is TaskState.SKIPPED else "text"))
        for number, line in enumerate(_two_lines(task.title, room.width())):
            painter.drawText(room.translated(0, number * LINE_PX), Qt.TextFlag.TextSingleLine, line)
        foot = RowPainter(
            painter, QRect(rect.x() + 2, rect.bottom() - LINE_PX - 6, rect.width() - 4, LINE_PX)
        )
        foot.icon(mark.icon, color, MARK_PX)
        foot.text(task.id, self._small_font, palette.color("muted"))
        note_color = color if mark.tone in ("bad", "accent") else palette.color("faint")
        foot.text(note_on(task, self.mirror.tasks), self._small_font, note_color, right=True)
        if task.role != task.id:
            foot.text(task.role, self._small_font, palette.color("faint"))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            task = self.task_at(event.pos())
            QToolTip.showText(event.globalPos(), plain_tooltip(self._describe(task)) if task else "", self)
            return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        task, key = self.mirror.chosen, latin_key(event)
        if not task or event.modifiers() & COMMANDING or event.isAutoRepeat():
            event.ignore()
        elif key in ENTER or key in PAGES:
            self.opened.emit(task, PAGES.get(key, ""))
        elif key in (Key.Key_R, Key.Key_S):
            (self.retried if key == Key.Key_R else self.skipped).emit(task)
        elif key in (Key.Key_Space, Key.Key_M):
            self._offer(task, self.mapToGlobal(self.place_of(task).center()))
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if task := self.task_at(event.position().toPoint()):
            self.opened.emit(task, "")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() is QContextMenuEvent.Reason.Keyboard:
            if task := self.mirror.chosen:
                self._offer(task, self.mapToGlobal(self.place_of(task).center()))
        elif task := self.task_at(event.pos()):
            self.mirror.choose(task.id)
            self._offer(task, event.globalPos())

    def _offer(self, task: Task, at: QPoint) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for title in ("Report", "Terminal\tT", "Brief\tB", "Diff\tD"):
            menu.addAction(title, functools.partial(self.opened.emit, task, title.split()[0].lower()))
        menu.addSeparator()
        menu.addAction("Retry\tR", lambda: self.retried.emit(task)).setEnabled(self.mirror.can_retry(task))
        menu.addAction("Skip\tS", lambda: self.skipped.emit(task)).setEnabled(self.mirror.can_skip(task))
        menu.popup(at)

    def _describe(self, task: Task) -> str:
        facts = filter(None, (task.state.title(), task.role, note_on(task, self.mirror.tasks)))
        return f"{task.id}. {one_line(task.title)}\n{' · '.join(facts)}"

    def _announce(self) -> None:
        self.setAccessibleDescription(self._describe(self.mirror.chosen) if self.mirror.chosen else "")


def faded(color: QColor, alpha: int) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), alpha)


@functools.lru_cache(maxsize=1024)
def _two_lines(title: str, width_px: int) -> tuple[str, ...]:
    metrics, text = QFontMetrics(font(TEXT, MEDIUM)), one_line(title)
    if (elided := metrics.elidedText(text, Qt.TextElideMode.ElideRight, width_px)) == text:
        return (text,)
    fits = elided.removesuffix("…")
    first = text[: len(fits) + 1].rpartition(" ")[0] or fits
    return first, metrics.elidedText(text[len(first) :].lstrip(), Qt.TextElideMode.ElideRight, width_px)
