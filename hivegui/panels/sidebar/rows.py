"""Painting the sidebar's rows, each from its look."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QTreeView,
)

from hivegui.model.host import Host, ProjectHandle, SessionHandle
from hivegui.model.moving import Handle
from hivegui.model.runs import RunHandle
from hivegui.model.selection import Selection
from hivegui.panels.badges import Badge
from hivegui.panels.host_look import host_description, is_in_trouble, status_text
from hivegui.panels.run_look import run_description, run_look
from hivegui.panels.session_look import Look, description, project_summary
from hivegui.panels.sidebar.badge_strip import Placed, paint_badges
from hivegui.panels.sidebar.items import HOST_GAP_PX, WORKTREE_LINE_PX, Index, Items, Row, handle_at, host_at
from hivegui.panels.sidebar.painted import Painted
from hivegui.panels.sidebar.pulses import Pulses
from hivegui.theme.icons import paint_icon
from hivegui.theme.marks import PIE_PX, centred, paint_mark, paint_pie
from hivegui.theme.rows import CHIP_HEIGHT_PX, RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import ICON, ROW_HEIGHT, SMALL_TEXT, TEXT, XS, M, S, font
from hivegui.theme.widgets import BOLD, MEDIUM, plain_tooltip
from wire.topics.sessions import State

LAST_NUMBER_WITH_A_KEY = 9
# Where the line runs that ties a run's sessions to it.
GUIDE_PX = 12
# How strongly the accent tints a row that waits, and one at the height of its pulse.
WAITING_TINT, PULSE_TINT = 0.13, 0.3


class Rows(QStyledItemDelegate):
    def __init__(
        self, view: QTreeView, items: Items, selection: Selection, pulses: Pulses, theme: Theme
    ) -> None:
        super().__init__(view)
        # Whether the keyboard is in the sidebar, which then shows where.
        self.shows_cursor = False
        self._view = view
        self._items = items
        self._selection = selection
        self._pulses = pulses
        self._theme = theme
        # Where each row's badges were painted last.
        self.badges: dict[Row, Placed] = {}
        self._painted = Painted()
        items.about_to_rebuild.connect(self.badges.clear)
        items.about_to_rebuild.connect(self._painted.clear)

    def badge_at(self, handle: Row | None, x: int) -> Badge | None:
        placed = self.badges.get(handle, []) if handle else []
        return next((badge for badge, place in placed if place.left() - 2 <= x <= place.right() + 2), None)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if isinstance(handle := handle_at(index), SessionHandle):
            self._show_session(painter, option, index, handle)
        elif handle:
            self._paint_group(painter, option, index, handle)
        elif host := host_at(index):
            self._paint_host(painter, option, index, host)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        handle = handle_at(index)
        if badge := self.badge_at(handle, event.pos().x()):
            text = badge.meaning
        elif isinstance(handle, ProjectHandle):
            look = self._items.project_look(handle)
            text = "\n".join((look.name, project_summary(look), handle.host.short_path(handle.record.dir)))
        elif isinstance(handle, RunHandle):
            text = run_description(handle)
        elif handle:
            text = description(handle)
        elif host := host_at(index):
            text = host_description(host)
        else:
            return False
        QToolTip.showText(event.globalPos(), plain_tooltip(text), view)
        return True

    def _paint_host(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, host: Host) -> None:
        palette, rect = self._theme.palette, option.rect.adjusted(S, HOST_GAP_PX, -S, 0)
        if index.row():
            painter.fillRect(
                rect.left(), rect.top() - HOST_GAP_PX // 2, rect.width(), 1, QColor(palette.line)
            )
        line, hovered = RowPainter(painter, rect), QStyle.StateFlag.State_MouseOver in option.state
        selected = self._selection.host is host and not self._selection.project
        if selected or hovered:
            line.highlight(palette.chosen if selected else palette.hover)
        tone = palette.color("bad" if is_in_trouble(host) else "faint")
        line.icon("server-off" if is_in_trouble(host) else "server", tone, 14)
        if hovered:
            line.icon("ellipsis", palette.color("muted"), right=True)
        line.text(status_text(host), font(SMALL_TEXT), tone, right=True)
        line.text(host.name, font(TEXT, BOLD), palette.color("muted"))
        self._paint_cursor(painter, rect, index)

    def _paint_group(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, group: ProjectHandle | RunHandle
    ) -> None:
        palette, selection, is_open = self._theme.palette, self._selection, self._view.isExpanded(index)
        # A collapsed project or run stands in for the session that it hides.
        holders = selection.project, handle_at(self._items.index_of(selection.session).parent())
        selected = group == (selection.session or selection.project) or (group in holders and not is_open)
        hovered = QStyle.StateFlag.State_MouseOver in option.state
        rect = option.rect.adjusted(S, S * isinstance(group, ProjectHandle), -S, 0)
        line = RowPainter(painter, rect)
        if selected or hovered:
            line.highlight(palette.chosen if selected else palette.hover)
        if isinstance(group, ProjectHandle):
            self._paint_project(painter, line, group, is_open, hovered)
        else:
            self._paint_run(painter, rect, group, is_open, self._items.rowCount(index))
        self._paint_cursor(painter, rect, index)

    def _paint_cursor(self, painter: QPainter, rect: QRect, index: Index) -> None:
        if self.shows_cursor and index == self._view.currentIndex():
            RowPainter(painter, rect).highlight("transparent", outline=self._theme.palette.busy)

    def _paint_project(
        self, painter: QPainter, line: RowPainter, project: ProjectHandle, is_open: bool, hovered: bool
    ) -> None:
        look, palette = self._items.project_look(project), self._theme.palette
        chevron = "chevron-down" if is_open else "chevron-right"
        paint_icon(painter, centred(line.slot(S), M), chevron, palette.color("faint"))
        line.icon("hexagon", QColor(look.color), M, filled=True)
        if hovered:
            line.icon("plus", palette.color("muted"), right=True)
        if look.needy:
            ink, round_px = QColor(palette.on_accent), CHIP_HEIGHT_PX // 2
            line.chip(str(look.needy), ink, palette.accent_fill, radius_px=round_px)
        self._paint_badges(painter, line, project, look.badges, font(TEXT, BOLD))
        line.text(look.name, font(TEXT, BOLD), palette.color("text"))
        if not is_open:
            line.text(str(look.sessions), font(SMALL_TEXT), palette.color("faint"))

    def _paint_run(
        self, painter: QPainter, rect: QRect, run: RunHandle, is_open: bool, sessions: int
    ) -> None:
        look, palette = run_look(run), self._theme.palette
        if look.mark.loud:
            RowPainter(painter, rect).highlight(self._tint(WAITING_TINT))
        line = RowPainter(painter, QRect(rect.left(), rect.top(), rect.width(), ROW_HEIGHT))
        margin = centred(line.slot(S), M)
        if sessions:
            paint_icon(
                painter, margin, "chevron-down" if is_open else "chevron-right", palette.color("faint")
            )
        paint_mark(painter, line.slot(), look.mark, palette)
        line.text(look.name, font(TEXT, MEDIUM), palette.color("text"))
        line = RowPainter(painter, rect.adjusted(0, WORKTREE_LINE_PX + 2, 0, 0))
        line.slot(2 * S + ICON)
        line.text(look.progress, font(SMALL_TEXT), palette.color("muted"), right=True)
        tone = palette.color("accent" if look.mark.loud else "faint")
        line.text(f"Run {run.id} · {look.status}", font(SMALL_TEXT), tone)

    def _tint(self, strength: float) -> QColor:
        tint = QColor(self._theme.palette.accent_fill)
        tint.setAlphaF(strength)
        return tint

    def _show_session(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, session: SessionHandle
    ) -> None:
        items, palette, look = self._items, self._theme.palette, self._items.row_look(session)
        selected, chosen = session == self._selection.session, session in self._selection.chosen
        hovered = QStyle.StateFlag.State_MouseOver in option.state
        rect = option.rect.adjusted(S, 0, -S, 0)
        if session.record.run and index.parent().parent().isValid():
            guide = QRect(rect.left() + GUIDE_PX, rect.top(), 1, rect.height())
            painter.fillRect(guide, QColor(palette.strong_line))
            rect.setLeft(guide.left() + XS)

        def paint(painter: QPainter) -> None:
            if selected or hovered or chosen:
                RowPainter(painter, rect).highlight(palette.chosen if selected else palette.hover)
            self._paint_session(painter, rect, session, look, selected, hovered)

        shown = (
            *(look, palette, hovered, chosen, session.record.state, self._pulses.strength(session)),
            *(items.numbers.get(session), items.matches.get(session)),
        )
        # A row is kept both ways, for switching back and forth.
        self._painted.draw(painter, rect, (session, selected), shown, palette.sidebar, paint)
        self._paint_cursor(painter, rect, index)

    def _paint_session(
        self,
        painter: QPainter,
        rect: QRect,
        session: SessionHandle,
        look: Look,
        selected: bool,
        hovered: bool,
    ) -> None:
        palette = self._theme.palette
        if strength := WAITING_TINT * look.mark.loud + PULSE_TINT * self._pulses.strength(session):
            RowPainter(painter, rect).highlight(
                self._tint(strength), outline=palette.accent if selected else ""
            )
        line = RowPainter(painter, QRect(rect.left(), rect.top(), rect.width(), ROW_HEIGHT))
        if rect.height() > ROW_HEIGHT:
            self._paint_worktree(RowPainter(painter, rect.adjusted(0, WORKTREE_LINE_PX + 2, 0, 0)), look)
            look = look._replace(branch="")
        margin = line.slot(S)
        if session in self._selection.chosen:
            paint_icon(painter, centred(margin, M), "check", palette.color("accent"))
        paint_mark(painter, line.slot(), look.mark, palette)
        end = line.slot(M, right=True)
        if look.bell or (hovered and session.record.state is not State.EXITED):
            color = palette.color("accent" if look.bell else "muted")
            paint_icon(painter, centred(end, 14), "bell", color, look.bell)
        elif 0 < (number := self._items.numbers.get(session, 0)) <= LAST_NUMBER_WITH_A_KEY:
            painter.setFont(font(SMALL_TEXT - 1))
            painter.setPen(palette.color("faint"))
            painter.drawText(end, Qt.AlignmentFlag.AlignCenter, str(number))
        if look.progress:
            paint_pie(painter, line.slot(PIE_PX, right=True), look.progress, palette)
        self._paint_badges(painter, line, session, look.badges, font(TEXT, BOLD if look.unread else MEDIUM))
        self._paint_words(line, look, selected, self._items.matches.get(session, frozenset()))

    def _paint_worktree(self, line: RowPainter, look: Look) -> None:
        color = self._theme.palette.color
        line.slot(2 * S + ICON)
        line.text(look.lines, font(SMALL_TEXT), color("muted"), right=True)
        line.tag("git-branch", look.branch, color("faint"))

    def _paint_badges(
        self, painter: QPainter, line: RowPainter, handle: Handle, badges: tuple[Badge, ...], name_font: QFont
    ) -> None:
        self.badges.pop(handle, None)
        if badges:
            name_px = QFontMetrics(name_font).horizontalAdvance(handle.record.name) + 1
            self.badges[handle] = paint_badges(painter, line, badges, name_px, self._theme.palette)

    def _paint_words(self, line: RowPainter, look: Look, selected: bool, matched: frozenset[int]) -> None:
        color = self._theme.palette.color
        stands_out = selected or look.unread or look.mark.loud
        tone = color("text" if stands_out else "faint" if look.greyed else "muted")
        weight = BOLD if look.unread else MEDIUM
        line.text(look.name, font(TEXT, weight), tone, marked=matched, mark_color=color("accent"))
        if look.branch and not look.aside_first:
            line.tag("git-branch", look.branch, color("faint"))
        line.text(look.aside, font(SMALL_TEXT), color("muted" if look.mark.loud else "faint"))
        if look.branch and look.aside_first:
            line.tag("git-branch", look.branch, color("faint"))
