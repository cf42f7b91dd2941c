"""The list that paints an activity's lines. Only those in sight cost anything."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from hivegui.activity.lines import Kind, Line
from hivegui.theme.marks import paint_mark
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, TEXT, M, S, font
from hivegui.theme.widgets import BOLD, MEDIUM, plain_tooltip

Index = QModelIndex | QPersistentModelIndex

LINE_HEIGHT = 26
HEADING_GAP_PX = M


class _Lines(QStyledItemDelegate):
    def __init__(self, theme: Theme, view: QListView) -> None:
        super().__init__(view)
        self.lines: list[Line] = []
        self._theme = theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, LINE_HEIGHT + HEADING_GAP_PX * (self.lines[index.row()].kind is Kind.HEADING))

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if index.isValid():
            QToolTip.showText(event.globalPos(), plain_tooltip(index.data()), view)
        return index.isValid()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, palette = self.lines[index.row()], self._theme.palette
        row = RowPainter(painter, option.rect.adjusted(S, option.rect.height() - LINE_HEIGHT, -S, 0))
        faint, small = palette.color("faint"), font(SMALL_TEXT)
        if line.fold and QStyle.StateFlag.State_MouseOver in option.state:
            row.highlight(palette.hover)
        if line.nested:
            slot = row.slot()
            painter.fillRect(
                QRect(slot.center().x(), slot.top(), 1, slot.height()), QColor(palette.strong_line)
            )
        if line.mark:
            paint_mark(painter, row.slot(), line.mark, palette)
        note_tone = palette.color("busy") if line.is_open_call else faint
        row.text(line.note, font(SMALL_TEXT - 1), note_tone, right=True)
        tone = palette.color("text" if line.live else "muted")
        match line.kind:
            case Kind.HEADING:
                row.text(line.text, font(SMALL_TEXT, BOLD), palette.color("text"))
            case Kind.STEP:
                row.text(line.text, font(TEXT, MEDIUM), tone)
            case Kind.MORE:
                row.icon("chevrons-up-down", faint, M)
                row.text(line.text, small, faint)
            case Kind.CALL | Kind.MOMENT:
                row.text(line.text, font(SMALL_TEXT, MEDIUM), tone)
                row.text(line.detail, small, faint)


class LineList(QListView):
    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._texts = QStringListModel(self)
        self._painter = _Lines(theme, self)
        self.setModel(self._texts)
        self.setItemDelegate(self._painter)
        self.setProperty("role", "list")
        self.setAccessibleName("Plan, tool calls and timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def lines(self) -> list[Line]:
        return self._painter.lines

    def show_lines(self, lines: list[Line]) -> None:
        if lines != self.lines:
            scrolled_px = self.verticalScrollBar().value()
            self._painter.lines = lines
            self._texts.setStringList([f"{line.text} {line.detail}".strip() for line in lines])
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled_px)
