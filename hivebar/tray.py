"""The icon in the tray: it keeps its menu up to date, and does what the menu offers."""

import os

from PySide6.QtCore import QProcess, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from hivebar.icons import tray_icon
from hivebar.listing import Listing
from hivebar.live_menu import Entry, LiveMenu
from hivebar.updates import Announcer, update_entry
from hivegui.model.connection import Status
from hivegui.model.hosts import LOCAL, Hosts
from hivegui.model.preferences import Preferences
from hivegui.model.relay import Relay
from hivegui.notifications.notifier import Notifier
from hivegui.panels.stop_sheet import StopSheet
from hivegui.parts.dialog import SheetDialog
from hivegui.theme.theme import Theme
from hivegui.updates.updater import Updater
from wire.launch import HIVEBAR, HIVEGUI
from wire.paths import Paths
from wire.system import IS_MACOS

REFRESH_DELAY_MS = 200


class Tray(QSystemTrayIcon):
    def __init__(self, app: QApplication, paths: Paths) -> None:
        super().__init__()
        self.hosts = hosts = Hosts(paths, self)
        self.menu = LiveMenu()
        self._app = app
        preferences = Preferences(paths.settings, self)
        self._theme = Theme(app, preferences)
        self._theme.dress(app)
        hosts.follow(preferences)
        self._dialog: SheetDialog | None = None
        self._relay = Relay(paths, self)
        self._relay.follow(hosts.local.connection)
        self._relay.reload_asked.connect(_reload_here)
        self._relay.quit_asked.connect(app.exit)
        notifier = Notifier(self, self)
        notifier.clicked.connect(self._show)
        notifier.serve(hosts)
        self.updater = Updater(paths, preferences, self)
        self.updater.changed.connect(Announcer(self, self.updater))
        # Some desktops copy the menu and draw it themselves, so it cannot wait until it is opened.
        self._stale = QTimer(self, singleShot=True, interval=REFRESH_DELAY_MS)
        self._stale.timeout.connect(self._refresh)
        for signal in (
            hosts.outline_changed,
            hosts.session_changed,
            hosts.run_changed,
            hosts.asks_changed,
            hosts.status_changed,
            self._theme.changed,
            self.updater.changed,
        ):
            signal.connect(self._note_change)
        self.activated.connect(self._answer_click)
        self._refresh()
        self.setContextMenu(self.menu)

    def _note_change(self) -> None:
        if not self._stale.isActive():
            self._stale.start()

    def _refresh(self) -> None:
        connection = self.hosts.local.connection
        listing = Listing(self.hosts, self._theme.palette, self._show)
        if (icon := tray_icon(listing.badge(), connection.online)).cacheKey() != self.icon().cacheKey():
            self.setIcon(icon)
        if (tip := "\n".join(listing.summary()[: 2 if connection.welcome else 1])) != self.toolTip():
            self.setToolTip(tip)
        self.menu.show_entries(
            [
                *listing.entries(),
                Entry("open", "Open Hive", run=lambda: self._show(LOCAL, "")),
                Entry("reload", "Reload GUI", run=self._reload),
                Entry("start", "Start Daemon", run=connection.start)
                if connection.status is Status.CUT_OFF
                else Entry("restart", "Restart Daemon", run=connection.restart),
                update_entry(self.updater),
                Entry("above the ways out"),
                Entry("quit", "Quit", run=self._quit),
                Entry("stop", "Stop Everything…", run=self._ask_to_stop),
            ]
        )

    def _answer_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is QSystemTrayIcon.ActivationReason.Trigger and not IS_MACOS:
            self.menu.popup(QCursor.pos())

    def _show(self, host_name: str, target: str) -> None:
        kind, _, name = target.rpartition("/")
        arguments = [*HIVEGUI[1:], *([f"--{kind or 'session'}", name] if target else [])]
        arguments += ["--host", host_name] * (host_name != LOCAL)
        self._relay.show(host_name, target, lambda: QProcess.startDetached(HIVEGUI[0], arguments))

    def _reload(self) -> None:
        self._relay.reload_others()
        _reload_here()

    def _quit(self) -> None:
        self._relay.quit_others()
        self._app.exit()

    def _ask_to_stop(self) -> None:
        if self._dialog:
            self._dialog.close()
        self._dialog = SheetDialog(StopSheet(self.hosts.local, self._app.exit))


def _reload_here() -> None:
    os.execv(HIVEBAR[0], [*HIVEBAR, "--join"])
