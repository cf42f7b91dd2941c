"""The settings sheet: a list of pages beside the one that is shown."""

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy, QSpacerItem, QStackedWidget, QWidget

from hivegui.actions.context import Context
from hivegui.model.worker import Worker
from hivegui.opening import Place, open_link
from hivegui.parts.sheet import Sheet
from hivegui.settings.fields import Form
from hivegui.settings.pages import PAGES, Page
from hivegui.theme.controls import OneOf, Option, tab_stops
from hivegui.theme.rows import RowPainter
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import LARGE_TEXT, ROW_HEIGHT, XL, L, M, S, font
from hivegui.theme.widgets import BOLD, STRETCH, IconButton, Label, column, row, rule, small_button, with_role
from wire.errors import HiveError
from wire.settings.writing import ensure_file

SIZE = QSize(860, 640)
LIST_PX = 156


class SettingsSheet(Sheet):
    def __init__(self, context: Context, title: str = "") -> None:
        super().__init__("Settings", width_px=SIZE.width())
        self._context = context
        self._preferences = context.appearance.preferences
        self._form = Form(self._preferences, self)
        self._worker = Worker(self)
        self._built: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._list = OneOf({page.title: _PageButton(page, context.appearance.theme) for page in PAGES})
        self._list.setAccessibleName("Pages")
        self._lay_out()
        self._list.chosen.connect(self.show_page)
        self._form.complained.connect(self.complain)
        self._preferences.error_changed.connect(self.complain)
        first = title or PAGES[0].title
        self.later(
            lambda: self._page(first),
            lambda: self._page(first).setParent(self._stack),
            lambda: self.show_page(first),
        )

    @property
    def page(self) -> QWidget | None:
        return self._stack.currentWidget()

    def show_page(self, title: str) -> None:
        page = self._page(title)
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        self._list.show_value(title)
        self._list.buttons[title].setFocus()
        self._stack.setCurrentWidget(page)
        self.complain()

    def complain(self, error: str = "") -> None:
        """A fault in the file shows for as long as it lasts, since the banner is behind the scrim."""
        super().complain(error or self._preferences.error)

    def submit(self) -> None:
        """Enter ends the editing of a field, and the sheet stays."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        field = self.page and self.page.focusProxy()
        is_letter = event.text().strip() and event.text().isprintable()
        if isinstance(field, QLineEdit) and is_letter and self._list.isAncestorOf(self.focusWidget()):
            field.setFocus()
            field.insert(event.text())
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return SIZE

    def focusInEvent(self, event: QFocusEvent) -> None:
        if first := next(tab_stops(self._list), None):
            first.setFocus()

    def _page(self, title: str) -> QWidget:
        if title not in self._built:
            build = next(page.build for page in PAGES if page.title == title)
            self._built[title] = build(self._context, self._form)
        return self._built[title]

    def _lay_out(self) -> None:
        self._list.setLayout(column(*self._list.buttons.values(), gap=0))
        self._list.setFixedWidth(LIST_PX - 2 * S)
        close = IconButton("x", "Close", self.finished.emit, "Esc")
        file = small_button("Open the File", self._open_file)
        file.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        heading = Label("Settings", size_px=LARGE_TEXT, weight=BOLD)
        top = row(heading, STRETCH, file, close, margins=(L, S, M, S))
        divider = with_role(QFrame(), "rule")
        divider.setFixedWidth(1)
        self.error.setContentsMargins(XL, S, XL, M)
        side = column(self._list, margins=(S, S, S, S))
        # It asks for the whole height, so that the sheet is as tall on one page as on the next.
        side.addItem(QSpacerItem(0, SIZE.height(), vData=QSizePolicy.Policy.Expanding))
        self.setMaximumHeight(SIZE.height())
        body = row(side, divider, column(self._stack, self.error, gap=0), gap=0)
        self.setLayout(column(top, rule(), body, gap=0))

    def _open_file(self) -> None:
        path = self._preferences.path

        def show(_: None) -> None:
            try:
                open_link(Place(path, 1), "", self._preferences.settings.terminal.editor)
            except HiveError as error:
                if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
                    self.complain(f"{error}. The file is {path}")

        self._worker.submit(lambda: ensure_file(path), show, lambda error: self.complain(str(error)))


class _PageButton(Option):
    def __init__(self, page: Page, theme: Theme) -> None:
        super().__init__(page.title)
        self._icon, self._theme = page.icon, theme
        self.setFixedHeight(ROW_HEIGHT + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self._theme.palette
        with QPainter(self) as painter:
            line = RowPainter(painter, self.rect())
            if self.isChecked() or self.underMouse():
                fill = palette.chosen if self.isChecked() else palette.hover
                line.highlight(fill, palette.accent if self.hasFocus() else "")
            line.icon(self._icon, palette.color("accent" if self.isChecked() else "muted"))
            line.text(self.text(), font(), palette.color("text"))
