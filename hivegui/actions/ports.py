"""Opening a port that the session listens on."""

from functools import partial

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context
from hivegui.actions.sessions import on_selected
from hivegui.model.host import SessionHandle
from hivegui.parts.picker import Choice, Picker, best_choices, key_hint
from hivegui.theme.theme import Theme
from hivegui.theme.widgets import STRETCH
from wire.topics.resources import GetResources, Port, Resources


class PortPicker(Picker):
    def __init__(self, session: SessionHandle, ports: list[Port], theme: Theme) -> None:
        footer = (STRETCH, key_hint("Enter", "Open"), key_hint("Esc", "Close"))
        super().__init__("Listening ports", "globe", "Open a port in the browser", theme, *footer)
        self._ports = [Choice("globe", p.address, partial(self._open, session, p), p.process) for p in ports]
        self.nothing.setText("No port matches.")
        self.refresh()

    def matching(self, query: str) -> list[Choice]:
        return best_choices(query, self._ports)

    def _open(self, session: SessionHandle, port: Port) -> None:
        self.finished.emit()
        _open_port(session, port)


def _open_port(session: SessionHandle, port: Port) -> None:
    from hivegui.activity.resources import open_port

    open_port(session, port)


@on_selected
def choose_port(context: Context, session: SessionHandle) -> None:
    def offer(used: Resources) -> None:
        if len(used.ports) > 1:
            context.sheets.open(PortPicker(session, used.ports, context.appearance.theme))
        elif used.ports:
            _open_port(session, used.ports[0])
        else:
            context.toast.say("Nothing in this session listens on a port.")

    session.host.connection.call(GetResources(session.id), offer)


MENUS: Menus = {
    "Session": [
        [Action("session.port", "Open Port in Browser…", choose_port, "Cmd+Shift+O", needs_session=True)]
    ]
}
