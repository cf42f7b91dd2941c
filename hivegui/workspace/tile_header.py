"""The strip above a tile: whose it is and what it is doing."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hivegui.model.host import SessionHandle
from hivegui.panels.session_look import description, look_of
from hivegui.panels.sidebar.painted import Painted
from hivegui.panels.sidebar.pulses import Pulses
from hivegui.theme.icons import paint_icon
from hivegui.theme.marks import PIE_PX, centred, paint_mark, paint_pie
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, M, S, font
from hivegui.theme.widgets import BOLD, MEDIUM, plain_tooltip

HEIGHT_PX = 28
# How strongly the accent tints a header that waits, and one at the height of its pulse.
WAITING_TINT, PULSE_TINT = 0.16, 0.35


class TileHeader(QWidget):
    double_clicked = Signal()

    def __init__(self, session: SessionHandle, theme: Theme, pulses: Pulses, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session, self._theme, self._pulses = session, theme, pulses
        self._selected = self._broadcasting = self._names_project = False
        self._shown: object = None
        self._painted = Painted()

    def describe(self, selected: bool, broadcasting: bool, names_project: bool) -> None:
        session, project = self._session, self._session.project.record
        self._selected, self._broadcasting, self._names_project = selected, broadcasting, names_project
        self.setToolTip(plain_tooltip(description(session)))
        self._look = look_of(session)
        shown = (self._look, project.color, project.name, selected, broadcasting, names_project)
        if shown != self._shown:
            self._shown = shown
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self._theme.palette
        plain = palette.raised if self._selected else palette.sidebar
        background = palette.bad if self._broadcasting else plain
        shown = self._shown, palette, self._pulses.strength(self._session)
        with QPainter(self) as painter:
            self._painted.draw(painter, self.rect(), None, shown, background, self._paint)

    def _paint(self, painter: QPainter) -> None:
        if not self._session.is_listed:
            return
        line = RowPainter(painter, self.rect())
        if self._broadcasting:
            self._paint_warning(line)
        else:
            self._paint_session(painter, line)

    def _paint_warning(self, line: RowPainter) -> None:
        ink = QColor(self._theme.palette.canvas)
        line.icon("radio", ink)
        line.text(self._session.record.name, font(SMALL_TEXT, BOLD), ink)
        line.text("Typing into all", font(SMALL_TEXT, BOLD), ink, right=True)

    def _paint_session(self, painter: QPainter, line: RowPainter) -> None:
        session, palette = self._session, self._theme.palette
        look, project, faint = self._look, session.project.record, palette.color("faint")
        if strength := WAITING_TINT * look.mark.loud + PULSE_TINT * self._pulses.strength(session):
            tint = QColor(palette.accent_fill)
            tint.setAlphaF(strength)
            painter.fillRect(self.rect(), tint)
        paint_mark(painter, line.slot(right=True), look.mark, palette)
        if look.progress:
            paint_pie(painter, line.slot(PIE_PX, right=True), look.progress, palette)
        if look.unread:
            dot = centred(line.slot(PIE_PX, right=True), S)
            paint_icon(painter, dot, "circle", palette.color("busy"), filled=True)
        paint_icon(painter, centred(line.slot(M), M), "hexagon", QColor(project.color), filled=True)
        stands_out = self._selected or look.unread or look.mark.loud
        tone = palette.color("text" if stands_out else "faint" if look.greyed else "muted")
        line.text(look.name, font(SMALL_TEXT, BOLD if look.unread or self._selected else MEDIUM), tone)
        if look.aside_first:
            line.text(look.aside, font(SMALL_TEXT), palette.color("muted"))
        if self._names_project:
            line.text(project.name, font(SMALL_TEXT), faint)
        if session.host.is_remote:
            line.tag("server", session.host.name, faint)
        if look.branch:
            line.tag("git-branch", look.branch, faint)
        if not look.aside_first:
            line.text(look.aside, font(SMALL_TEXT), faint)
