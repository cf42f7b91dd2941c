"""What the selected session's processes use, and their ports. It asks only while it is on show."""

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hivegui.activity.figures import Figures
from hivegui.hosts.gestures import remote_of
from hivegui.model.host import SessionHandle
from hivegui.opening import open_in_browser
from hivegui.theme.tokens import SMALL_TEXT, XS, S
from hivegui.theme.widgets import (
    MEDIUM,
    STRETCH,
    ElidedLabel,
    Glyph,
    Label,
    RowButton,
    column,
    empty,
    plain_tooltip,
    rule,
)
from wire.errors import HiveError
from wire.topics.resources import GetResources, Port, Resources
from wire.wording import counted

INTERVAL_MS = 2000
MAX_PORTS_SHOWN = 5
UNKNOWN = "–"


def open_port(session: SessionHandle, port: Port) -> None:
    try:
        if remote := remote_of(session.host):
            remote.open_port(port.host, port.port, QUrl("http://localhost/"))
        else:
            open_in_browser(QUrl(port.url))
    except HiveError as error:
        session.host.connection.failed.emit(str(error))


def memory_text(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:.0f} MB" if size_bytes < 999.5e6 else f"{size_bytes / 1e9:.1f} GB"


class ResourcesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Processes and ports")
        self.session: SessionHandle | None = None
        self.figures = Figures("CPU", "Memory", "Processes")
        self.ports: list[Port] = []
        self._asking = False
        # Nothing tells of a change in these, so this is the one thing that polls.
        self.timer = QTimer(self, singleShot=True, interval=INTERVAL_MS)
        self.timer.timeout.connect(self._ask)
        self._port_rows = column(gap=0, margins=(S, 0, S, S))
        self.setLayout(column(rule(), self.figures, self._port_rows, gap=0))
        self._render(None)

    def show_session(self, session: SessionHandle | None) -> None:
        if session != self.session:
            self.session = session
            self._render(None)
            self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        self.timer.stop()

    def _ask(self) -> None:
        session = self.session
        if (
            self._asking
            or not (session and session.is_listed and self.isVisible())
            or self.window().isMinimized()
        ):
            return

        def answered(resources: Resources | None) -> None:
            self._asking = False
            if session == self.session:
                self._render(resources)
            if self.isVisible():
                self.timer.start(INTERVAL_MS if session == self.session else 0)

        self._asking = True
        session.host.connection.call(GetResources(session.id), answered, lambda _: answered(None))

    def _render(self, used: Resources | None) -> None:
        values = [UNKNOWN] * len(self.figures.labels)
        if used and used.processes:
            values = [f"{used.cpu_percent:.0f}%", memory_text(used.memory_bytes), str(used.processes)]
        self.figures.show_values(*values)
        if (ports := used.ports if used else []) != self.ports:
            self.ports = ports
            empty(self._port_rows)
            for port in ports[:MAX_PORTS_SHOWN]:
                self._port_rows.addWidget(self._port_button(port))
            if left_out := len(ports[MAX_PORTS_SHOWN:]):
                more = Label(
                    f"Open Port in Browser lists {counted(left_out, 'more port')}.",
                    "faint",
                    SMALL_TEXT,
                    wrap=True,
                )
                more.setContentsMargins(S, XS, S, 0)
                self._port_rows.addWidget(more)

    def _port_button(self, port: Port) -> RowButton:
        session = self.session
        assert session
        button = RowButton(
            f"Open port {port.port} in the browser",
            Glyph("globe", "accent", 14),
            ElidedLabel(port.address, weight=MEDIUM),
            ElidedLabel(port.process, "faint", SMALL_TEXT),
            STRETCH,
            Glyph("arrow-up-right", "faint", 14),
            on_click=lambda: open_port(session, port),
        )
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        forward = f"Forward {port.address} from {session.host.name}, and open it"
        button.setToolTip(plain_tooltip(forward if session.host.is_remote else f"Open {port.url}"))
        return button
