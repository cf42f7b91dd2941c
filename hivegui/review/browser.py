"""A patch as a file tree beside its diff. It knows no socket."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from hivegui.model.worker import Worker
from hivegui.review.patch import FileDiff, parse
from hivegui.review.tree import FileTree
from hivegui.review.view import DiffView
from hivegui.theme.tokens import AS_LARGE_AS_POSSIBLE, XS
from hivegui.theme.widgets import STRETCH, Nothing, column, row, with_role
from hivegui.workspace.appearance import Appearance

MAX_TREE_PX = 300


class DiffBrowser(QWidget):
    # A patch has been read, and is on show.
    shown = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.view, self.tree = DiffView(appearance), FileTree(appearance.theme)
        self.nothing = Nothing("file-diff", "Reading the changes…")
        self._worker = Worker(self)
        divider = with_role(QFrame(), "rule")
        divider.setFixedWidth(1)
        self._panes, self._blank = QWidget(), QWidget()
        self._panes.setLayout(row(column(self.tree, margins=(XS, XS, 0, XS)), divider, self.view, gap=0))
        self._blank.setLayout(column(STRETCH, self.nothing, STRETCH))
        self.setLayout(column(self._panes, self._blank, gap=0))
        self._panes.hide()
        self.view.laid_out.connect(self._follow_view)
        self.view.file_reached.connect(self.tree.follow)
        self.tree.chosen.connect(self.view.go_to_file)
        self.tree.entered.connect(self.view.setFocus)

    def show_patch(self, patch: bytes, left_out: Sequence[str] = ()) -> None:
        """The place, the selection and the comments carry over from the patch before."""
        known = self.view.files

        def read() -> list[FileDiff]:
            return parse(patch, left_out, known)

        self._worker.submit(read, self._take, lambda error: self.nothing.say("No diff", str(error)))

    def sizeHint(self) -> QSize:
        return AS_LARGE_AS_POSSIBLE

    def hasHeightForWidth(self) -> bool:
        """Or it would shrink to the wrapped words that stand in for a diff."""
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tree.setFixedWidth(min(MAX_TREE_PX, self.width() // 4))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The diff's letters work from the tree too."""
        if self.tree.hasFocus() and event.text().isalpha():
            self.view.setFocus()
            self.view.keyPressEvent(event)
        else:
            event.ignore()

    def _take(self, files: list[FileDiff]) -> None:
        self.view.files = files
        self.view.lay_out()
        self.shown.emit()

    def _follow_view(self) -> None:
        rows = self.view.rows
        self.tree.show_files(rows.files, self.view.comments.all)
        if rows.files:
            self.tree.follow(self.view.file_in_view.path)
        self._blank.setVisible(not rows.files)
        self._panes.setVisible(bool(rows.files))
