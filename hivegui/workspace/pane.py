"""One session in a window: its terminal view joined to its host's stream, or else its transcript."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hivegui.actions.keymap import SEPARATOR, Keymap
from hivegui.hosts.gestures import remote_of
from hivegui.model.host import SessionHandle
from hivegui.plans.bar import PlanBar
from hivegui.terminal.view import TerminalView
from hivegui.theme.widgets import column
from hivegui.transcript.hand_back import HandBackBar
from hivegui.transcript.panel import TranscriptPanel
from hivegui.workspace.appearance import Appearance
from hivegui.workspace.exit_card import ExitCard
from hivegui.workspace.prompt_bar import PromptBar
from hivegui.worktrees.set_up_bar import SetUpBar
from wire.topics.search import Match
from wire.topics.sessions import Size, State
from wire.topics.terminal import Attach, Capture, Detach, Input, Resize

REST_AFTER_MS = 30_000
# Text is smaller in a grid, so that more of each screen fits.
GRID_ZOOM_STEPS = -2
MENU = (
    *("edit.copy", "edit.paste", "edit.select-all", "edit.find"),
    *(SEPARATOR, "split.right", "split.down", "view.alone"),
    *(SEPARATOR, "session.rename", "session.duplicate", "session.duplicate-with", "session.restart"),
    *(SEPARATOR, "session.archive", "session.close"),
)

Bar = TypeVar("Bar", bound=QWidget)


class Pane(QWidget):
    message = Signal(str)
    # The widget that should have the keyboard is now another one.
    focus_target_changed = Signal()
    worked_in = Signal()

    def __init__(
        self, session: SessionHandle, appearance: Appearance, keymap: Keymap, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.session = session
        self._connection = session.host.connection
        self._appearance = appearance
        self._keymap = keymap
        self._attached = False
        self._exited = self._dismissed = self._selected = self._in_grid = False
        self._unsent_resize: Resize | None = None
        self.view = TerminalView(appearance.colors, appearance.settings, self)
        self.view.set_remote(remote_of(session.host))
        self.view.typed.connect(self._send)
        self.view.size_wanted.connect(self._resize)
        self.view.message.connect(self.message)
        self.view.worked_in.connect(self.worked_in)
        self.view.customContextMenuRequested.connect(self._show_menu)
        self._layout = column(self.view, gap=0)
        self._layout.setStretchFactor(self.view, 1)
        self.setLayout(self._layout)
        self.prompt_bar: PromptBar | None = None
        self.set_up_bar: SetUpBar | None = None
        self.plan_bar: PlanBar | None = None
        self.transcript: TranscriptPanel | None = None
        self.hand_back_bar: HandBackBar | None = None
        self.card: ExitCard | None = None
        self._rest = QTimer(self, singleShot=True, interval=REST_AFTER_MS)
        self._rest.timeout.connect(self.view.rest)
        self._configure()
        appearance.changed.connect(self._configure)
        session.host.synced.connect(self._attach_anew)
        self._connection.recovered.connect(self._catch_up)
        session.host.streams[session.id] = self.view.apply
        self._follow_transcript()

    @property
    def front(self) -> TerminalView | TranscriptPanel:
        return self.transcript or self.view

    def present(self, selected: bool, in_grid: bool) -> None:
        moved, self._in_grid, self._selected = in_grid != self._in_grid, in_grid, selected
        if moved:
            self._configure()
        if moved or not selected:
            self.view.set_only_watched(in_grid)
        # A closing sheet passes the keyboard along the tab order, which must not lead to another tile.
        policy = Qt.FocusPolicy.StrongFocus if selected else Qt.FocusPolicy.ClickFocus
        (self.transcript.field if self.transcript else self.view).setFocusPolicy(policy)

    def take_wheel(self, takes: bool) -> None:
        (self.transcript.page if self.transcript else self.view).takes_wheel = takes

    def take_keyboard(self) -> None:
        if self.card:
            self.card.wait_for_pause()
        (self.card or self.front).setFocus()

    def follow_record(self) -> None:
        record = self.session.record
        self.view.cwd = record.cwd
        self.view.setAccessibleName(f"Terminal of {record.name}")
        self._follow_transcript()
        self._follow_bars()
        self._exited = record.state is State.EXITED
        self._dismissed &= self._exited
        if not (self._exited and self._selected and self._connection.online) or self._dismissed:
            self._remove_card()
        elif self.card:
            self.card.announce(record)
        else:
            self.card = ExitCard(self, self.transcript.composer.sizeHint().height() if self.transcript else 0)
            self.card.close_wanted.connect(lambda: self._keymap.trigger("session.close"))
            self.card.restart_wanted.connect(lambda: self._keymap.trigger("session.restart"))
            self.card.fresh_start_wanted.connect(lambda: self._keymap.trigger("session.restart-fresh"))
            self.card.dismissed.connect(self._dismiss_card)
            self.card.announce(record)
            self.focus_target_changed.emit()

    def reveal(self, match: Match, on_missing: Callable[[], None]) -> None:
        """A pane that was out of sight has an old replica. The call returns behind the new one."""
        self._dismiss_card()
        if self.transcript:
            self.transcript.reveal(match, on_missing)
        else:
            self._connection.call(Capture(self.session.id), lambda _: self.view.reveal(match, on_missing))

    def release(self) -> None:
        if self.transcript:
            self.transcript.release()
        self._detach()
        self.session.host.synced.disconnect(self._attach_anew)
        self._connection.recovered.disconnect(self._catch_up)
        self._appearance.changed.disconnect(self._configure)
        del self.session.host.streams[self.session.id]
        self.view.forget()
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        self._rest.stop()
        self._attach()

    def hideEvent(self, event: QHideEvent) -> None:
        self._rest.start()
        self._unsent_resize = None
        self.view.set_only_watched(self._in_grid)
        if not self.view.holds_place:
            self._detach()

    @property
    def _reachable(self) -> bool:
        return self._connection.online and self.session.is_listed

    def _send(self, data: bytes) -> None:
        if not (self._exited or self.transcript):
            self._connection.tell(Input(self.session.id, data))

    def _resize(self, size: Size, cell_px: tuple[int, int]) -> None:
        self._unsent_resize = Resize(self.session.id, size, cell_px)
        self._send_resize()

    def _send_resize(self) -> None:
        if self._unsent_resize and self._reachable and self.isVisible():
            self._connection.tell(self._unsent_resize)
            self._unsent_resize = None

    def _attach(self) -> None:
        if not (self._attached or self.transcript) and self._reachable:
            self._attached = True
            self._connection.tell(Attach(self.session.id, self.view.position))

    def _detach(self) -> None:
        if self._attached and self._reachable:
            self._attached = False
            self._connection.call(Detach(self.session.id), self._follow_detach, self._follow_detach)

    def _follow_detach(self, _: object) -> None:
        """The answer comes behind the last of the stream."""
        if not self._attached:
            self.view.give_up_history()

    def _attach_anew(self) -> None:
        self._attached = False
        self._catch_up()

    def _catch_up(self) -> None:
        """Sends what could not be sent while the daemon was away."""
        self._send_resize()
        if self.isVisible() or self.view.holds_place:
            self._attach()
        else:
            self._detach()

    def _configure(self) -> None:
        appearance = self._appearance
        zoom_steps = appearance.zoom_steps + GRID_ZOOM_STEPS * self._in_grid
        self.view.configure(appearance.colors, appearance.settings, zoom_steps)
        if self.transcript:
            self.transcript.configure(appearance.theme.palette, zoom_steps)

    def _follow_transcript(self) -> None:
        record = self.session.record
        if record.acp != bool(self.transcript):
            self._change_front()
        if self.transcript:
            self.transcript.follow_record()

    def _change_front(self) -> None:
        old, had_keyboard = self.transcript, self.isAncestorOf(self.window().focusWidget() or self.window())
        self.transcript = None if old else TranscriptPanel(self.session, self._appearance, self._keymap)
        if self.transcript:
            self.transcript.message.connect(self.message)
            self.transcript.worked_in.connect(self.worked_in)
            self.transcript.customContextMenuRequested.connect(self._show_menu)
            self._layout.addWidget(self.transcript, 1)
            self._configure()
            self._detach()
        self.front.show()
        # Before the other is hidden, or the keyboard would pass to another tile.
        if had_keyboard:
            self.take_keyboard()
        if old:
            old.release()
            self._catch_up()
        else:
            self.view.hide()

    def _follow_bars(self) -> None:
        session, record, keymap = self.session, self.session.record, self._keymap
        is_skipped = session.worktree and session.worktree.set_up_skipped
        self.hand_back_bar = self._keep(self.hand_back_bar, record.taken_over, lambda: HandBackBar(keymap))
        self.prompt_bar = self._keep(self.prompt_bar, record.prompt, lambda: PromptBar(session, keymap))
        self.set_up_bar = self._keep(self.set_up_bar, is_skipped, lambda: SetUpBar(keymap))
        self.plan_bar = self._keep(self.plan_bar, record.plan, lambda: PlanBar(keymap))
        if self.prompt_bar:
            self.prompt_bar.describe(record)

    def _keep(self, bar: Bar | None, wanted: object, make: Callable[[], Bar]) -> Bar | None:
        """A bar exists only while it is wanted."""
        if wanted and not bar:
            self._layout.insertWidget(0, bar := make())
        elif bar and not wanted:
            bar.deleteLater()
            return None
        return bar

    def _dismiss_card(self) -> None:
        self._dismissed = True
        self._remove_card()

    def _remove_card(self) -> None:
        card, self.card = self.card, None
        if card:
            self.focus_target_changed.emit()
            card.disappear()
            card.deleteLater()

    def _show_menu(self, point: QPoint) -> None:
        self._keymap.context_menu(*MENU).popup(self.front.mapToGlobal(point))
