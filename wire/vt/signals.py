"""What a program says to the terminal about itself, rather than draws. Only the daemon listens."""

from typing import Any

from wire.vt.native import ffi, lib, text_of
from wire.vt.terminal import Terminal

MAX_REPORT_BYTES = 4096

_STATUS = b"7501;"
_STATUS_SUPPORT = b"\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\"


class Signals:
    """Collects them while the terminal parses. Whoever reads them calls `clear`."""

    def __init__(self, replies: bytearray) -> None:
        # The probe's reply goes among the other answers, because it must come before the one to DA1.
        self._replies = replies
        self.any = False
        self.reports: list[bytes] = []
        # A bell, or a desktop notification with its text.
        self.ring: str | None = None
        self.busy = False

    def install(self, terminal: Terminal) -> None:
        terminal.set("UNKNOWN_MAX_BYTES", ffi.new("size_t*", MAX_REPORT_BYTES))
        terminal.on("UNKNOWN_SEQUENCE", "GhosttyTerminalUnknownSequenceFn", self._unknown)
        terminal.on("BELL", "GhosttyTerminalBellFn", self._bell)
        terminal.on("DESKTOP_NOTIFICATION", "GhosttyTerminalDesktopNotificationFn", self._notification)
        terminal.on("PROGRESS_REPORT", "GhosttyTerminalProgressReportFn", self._progress)

    def clear(self) -> None:
        self.any, self.reports, self.ring = False, [], None

    def _unknown(self, sequence: Any) -> None:
        if sequence.tag == lib.GHOSTTY_TERMINAL_UNKNOWN_SEQUENCE_OSC:
            string = sequence.value.osc.content
            content = ffi.buffer(string.ptr, string.len)[:]
            if content.startswith(_STATUS + b"?"):
                self._replies += _STATUS_SUPPORT
            elif content.startswith(_STATUS):
                self.any = True
                self.reports.append(content.removeprefix(_STATUS))

    def _bell(self) -> None:
        self.any, self.ring = True, self.ring or ""

    def _notification(self, notification: Any) -> None:
        self.any = True
        self.ring = ": ".join(filter(None, (text_of(notification.title), text_of(notification.body))))

    def _progress(self, report: Any) -> None:
        self.busy = report.state in (
            lib.GHOSTTY_TERMINAL_PROGRESS_STATE_SET,
            lib.GHOSTTY_TERMINAL_PROGRESS_STATE_INDETERMINATE,
        )
