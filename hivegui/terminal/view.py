"""One session's terminal on screen. It takes a stream and gives bytes, and knows no socket or session."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hivegui.actions.layouts import RunsForeignShortcuts
from hivegui.hosts.gestures import Remote
from hivegui.opening import Place, open_link
from hivegui.terminal import findbar
from hivegui.terminal.accessible import Readable
from hivegui.terminal.backlog import Backlog
from hivegui.terminal.metrics import MARGINS
from hivegui.terminal.mirror import LONG_HISTORY_CELLS
from hivegui.terminal.reveal import Reveal
from hivegui.terminal.scrollbar import ScrollBar
from hivegui.terminal.sizing import ScaleWatch, metrics_for
from hivegui.terminal.surface import Surface
from wire.colors import Colors
from wire.errors import HiveError
from wire.settings import Settings
from wire.topics.search import Match
from wire.topics.sessions import Size
from wire.topics.terminal import Output, Resized, Screen, Stream

# Rows that were already read, left in view above the new ones.
CONTEXT_ROWS = 2


class TerminalView(Surface, RunsForeignShortcuts, Readable):
    # A Size, and a cell's width and height in pixels. The terminal keeps its size until the stream says so.
    size_wanted = Signal(object, object)

    def __init__(self, colors: Colors, settings: Settings, parent: QWidget | None = None) -> None:
        super().__init__(colors, settings, parent)
        # Where relative paths in the output start from.
        self.cwd = ""
        self._colors, self._settings, self._zoom_steps = colors, settings, 0
        self._backlog = Backlog(self._mirror, self._apply, self)
        self._scroll_bar: ScrollBar | None = None
        self._find_bar: findbar.FindBar | None = None
        self._scale: ScaleWatch | None = None

        self._sizer.wanted.connect(self.size_wanted)
        self._canvas.refreshing.connect(self._follow_history)
        self._canvas.refreshing.connect(self._pointer.follow_text)
        self._pointer.link_clicked.connect(self._open_link)
        self._mirror.broke.connect(self.message)

        self.setAccessibleName("Terminal")

    def configure(self, colors: Colors, settings: Settings, zoom_steps: int = 0) -> None:
        self._settings, self._zoom_steps = settings, zoom_steps
        if colors != self._colors:
            self._colors = colors
            self._mirror.set_colors(colors)
            if self._scroll_bar:
                self._scroll_bar.set_colors(colors)
            if self._find_bar:
                self._find_bar.set_colors(colors)
        metrics = metrics_for(settings, zoom_steps, self.devicePixelRatioF())
        if metrics != self._canvas.metrics:
            self._sizer.ask_once_settled()
        self._canvas.configure(colors, metrics)

    def set_remote(self, remote: Remote | None) -> None:
        """For a session on another machine, whose output must never name anything on this one."""
        self._clipboard.remote = remote

    @property
    def is_only_watched(self) -> bool:
        return self._sizer.is_only_watched

    def set_only_watched(self, only_watched: bool) -> None:
        """A view that is only watched crops, and asks for no size until it is typed in."""
        if only_watched != self.is_only_watched:
            self._sizer.is_only_watched = only_watched
            self._canvas.request()
            self._sizer.timer.start(0)

    def type_also_into(self, others: "list[TerminalView]") -> None:
        self._keyboard.others = [other._keyboard for other in others]
        self._clipboard.others = [other._clipboard for other in others]

    def apply(self, message: Stream) -> None:
        self._backlog.add(message)

    @property
    def position(self) -> int | None:
        return self._mirror.replica.position

    @property
    def holds_place(self) -> bool:
        """Whether a fresh snapshot would lose something: a place in the history, a selection or a search."""
        finding = self._find_bar is not None and not self._find_bar.isHidden()
        return (
            finding or self._pointer.selecting or self._mirror.selection.exists or self._mirror.viewport.held
        )

    @property
    def history_cells(self) -> int:
        return self._mirror.history_cells

    def wanted_size(self) -> Size:
        return self._canvas.metrics.fit(self.size())

    def settle_size(self) -> None:
        """Says that the last resize was no part of a drag, so the terminal need not wait for another."""
        self._sizer.stop_waiting()

    def copy(self) -> None:
        if self._find_bar and self._find_bar.field.hasFocus() and not self._mirror.selection.exists:
            self._find_bar.field.copy()
        else:
            self._clipboard.copy()

    def paste(self) -> None:
        if self._find_bar and self._find_bar.field.hasFocus():
            self._find_bar.field.paste()
        else:
            self._clipboard.paste()

    def select_all(self) -> None:
        self._mirror.selection.select_all()
        self._canvas.request()

    def find(self) -> None:  # type: ignore[override]
        if not self._find_bar:
            self._find_bar = findbar.FindBar(self._mirror, self._canvas, self)
            self._find_bar.set_colors(self._colors)
            self._find_bar.closed.connect(self.setFocus)
            self._lay_out()
        selected = self._mirror.selection.text()
        self._find_bar.offer("" if "\n" in selected else selected)

    def scroll_to_new(self) -> None:
        if (row := self._mirror.first_new_row) is None:
            self.message.emit("Nothing is marked as new in this session.")
        else:
            self._mirror.viewport.scroll_to(row - CONTEXT_ROWS)
            self._canvas.request()

    def scroll_by(self, rows: int) -> None:
        self._mirror.viewport.scroll_by(rows)
        self._canvas.request()

    def reveal(self, match: Match, on_missing: Callable[[], None]) -> None:
        """Scrolls to a line of the history, and selects the match in it."""
        self._backlog.catch_up()
        Reveal(self._mirror, match, on_missing)

    def rest(self) -> None:
        """Compresses the history in idle time."""
        self._mirror.compress()

    def give_up_history(self) -> None:
        self._mirror.replica.give_up_history()

    def forget(self) -> None:
        self._backlog.clear()
        self._mirror.forget()

    def _apply(self, message: Stream) -> None:
        if isinstance(message, Resized) and self.history_cells > LONG_HISTORY_CELLS and not self.holds_place:
            self._mirror.reflow_in_thread(message)
            return
        self._mirror.apply(message)
        if isinstance(message, Output):
            if self._canvas.on_screen:
                self._canvas.pacer.output(len(message.data))
            if self._mirror.copies:
                self._clipboard.copy_for_program(allowed=self._settings.terminal.clipboard_write)
        elif isinstance(message, Screen | Resized):
            self._sizer.follow_terminal()

    def _open_link(self, target: str | Place) -> None:
        try:
            if remote := self._clipboard.remote:
                remote.open_link(target)
            else:
                open_link(target, self.cwd, self._settings.terminal.editor)
        except HiveError as error:
            self.message.emit(str(error))

    def _follow_history(self) -> None:
        """A view that is only watched has no scroll bar until it is scrolled up."""
        extent, bar = self._mirror.viewport.extent, self._scroll_bar
        wanted = extent.last_top > (extent.top if self._sizer.is_only_watched else 0)
        if wanted and not bar:
            self._scroll_bar = bar = ScrollBar(self._mirror, self)
            bar.set_colors(self._colors)
            self._lay_out()
        if bar:
            bar.follow(extent)
            bar.setVisible(wanted or bar.isSliderDown())

    def _follow_scale(self) -> None:
        if self._canvas.metrics.ratio != self.devicePixelRatioF():
            self.configure(self._colors, self._settings, self._zoom_steps)

    def _lay_out(self) -> None:
        self._canvas.setGeometry(self.rect())
        if self._scroll_bar:
            self._scroll_bar.setGeometry(self.width() - MARGINS.right(), 0, MARGINS.right(), self.height())
        if self._find_bar:
            right = self.width() - MARGINS.right() - 4
            width = min(findbar.SIZE.width(), right - MARGINS.left())
            self._find_bar.setGeometry(right - width, MARGINS.top() + 2, width, findbar.SIZE.height())

    def showEvent(self, event: QShowEvent) -> None:
        if not self._scale:
            self._scale = ScaleWatch.of(self.window())
            self._scale.changed.connect(self._follow_scale)
        self._follow_scale()
        # Not at once, since a layout may yet move the view.
        self._sizer.timer.start(0)

    def hideEvent(self, event: QHideEvent) -> None:
        self._sizer.timer.stop()
        self._pointer.stop_selecting()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._sizer.ask_once_settled()
