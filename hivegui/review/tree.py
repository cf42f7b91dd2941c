"""The changed files as a tree."""

import itertools
from collections import Counter

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from hivegui.parts.prompt_field import ENTER
from hivegui.review.comments import Comment
from hivegui.review.headings import STATUS_LOOKS, paint_counts
from hivegui.review.patch import FileDiff, visible
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import XS, M, font
from hivegui.theme.widgets import plain_tooltip

ROW_PX = 26
MAX_INDENTS = 6
MIN_ROOM_FOR_COUNTS_PX = 180
Role = Qt.ItemDataRole
# A folder's path ends with a slash.
PATH, DEPTH = Role.UserRole, Role.UserRole + 1


class FileTree(QTreeWidget):
    chosen = Signal(str)
    # Enter was pressed on a file, or it was clicked.
    entered = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.files: dict[str, FileDiff] = {}
        self.commented: Counter[str] = Counter()
        self._items: dict[str, QTreeWidgetItem] = {}
        self._is_following = False
        self.setProperty("role", "list")
        self.setAccessibleName("Changed files")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setItemDelegate(_Delegate(self))
        # Then Qt scrolls by moving pixels, and asks only for the rows that come into view.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._enter)

    def show_files(self, files: list[FileDiff], comments: list[Comment]) -> None:
        old, self.files = self.files, {file.path: file for file in files}
        self.commented = Counter(comment.file.path for comment in comments)
        if is_rebuilt := old.keys() != self.files.keys():
            self._rebuild(files)
        for file in files:
            if is_rebuilt or old[file.path] is not file:
                self._items[file.path].setData(0, Role.AccessibleTextRole, file.summary)
                self._items[file.path].setToolTip(0, plain_tooltip(file.summary))
        self.viewport().update()

    def follow(self, path: str) -> None:
        """Shows which file is being read, or the closed folder that holds it."""
        item = shown = self._items.get(path)
        while item := item and item.parent():
            shown = shown if item.isExpanded() else item
        if shown and shown is not self.currentItem():
            self._is_following = True
            self.setCurrentItem(shown)
            self._is_following = False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self.theme.palette.raised)
        super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._enter(self.currentItem())
        elif event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and not self._is_following and not item.childCount():
            self.chosen.emit(item.data(0, PATH))

    def _enter(self, item: QTreeWidgetItem | None) -> None:
        if item and item.childCount():
            item.setExpanded(not item.isExpanded())
        elif item:
            self._choose(item)
            self.entered.emit()

    def _rebuild(self, files: list[FileDiff]) -> None:
        closed = [path for path, item in self._items.items() if item.childCount() and not item.isExpanded()]
        scrolled = self.verticalScrollBar().value()
        self._is_following = True
        self._items = {}
        self.clear()
        self.addTopLevelItems(self._branches([file.path for file in files], "", 0))
        self.expandAll()
        for path in self._items.keys() & closed:
            self._items[path].setExpanded(False)
        self.verticalScrollBar().setValue(scrolled)
        self._is_following = False

    def _branches(self, paths: list[str], folder: str, depth: int) -> list[QTreeWidgetItem]:
        items = []
        for name, group in itertools.groupby(
            paths, lambda path: "".join(path[len(folder) :].partition("/")[:2])
        ):
            inside, path = list(group), folder + name
            if is_folder := name.endswith("/"):
                # Folders that hold only one folder share a row.
                pairs = zip(inside[0].split("/")[:-1], inside[-1].split("/")[:-1], strict=False)
                path = "".join(
                    f"{one}/" for one, _ in itertools.takewhile(lambda two: two[0] == two[1], pairs)
                )
            item = self._items[path] = QTreeWidgetItem([visible(path[len(folder) :].removesuffix("/"))])
            item.setData(0, PATH, path)
            item.setData(0, DEPTH, depth)
            if is_folder:
                item.addChildren(self._branches(inside, path, depth + 1))
            items.append(item)
        return items


class _Delegate(QStyledItemDelegate):
    def __init__(self, tree: FileTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, ROW_PX)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        tree, palette = self._tree, self._tree.theme.palette
        painter.save()
        row = RowPainter(painter, option.rect.adjusted(XS, 0, -XS, 0))
        if index == tree.currentIndex():
            row.highlight(palette.chosen, palette.accent if tree.hasFocus() else "")
        if depth := min(index.data(DEPTH), MAX_INDENTS):
            row.skip(depth * M)
        if file := tree.files.get(index.data(PATH)):
            icon, tone = STATUS_LOOKS[file.status]
            row.icon(icon, palette.color(tone), M + 2)
            if row.room_px >= MIN_ROOM_FOR_COUNTS_PX:
                paint_counts(row, file, palette)
            if tree.commented[file.path]:
                row.icon("message-square", palette.color("accent"), M, filled=True, right=True)
        else:
            row.icon(
                "chevron-down" if tree.isExpanded(index) else "chevron-right", palette.color("faint"), M + 2
            )
        row.text(index.data(), font(), palette.color("text" if file else "muted"))
        painter.restore()
