"""A private X server with a window manager, and real Hive windows on it."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import numpy
from Xlib import X, Xatom
from Xlib.display import Display
from Xlib.error import BadWindow

from tests.support.daemon import DEADLINE_S, until

BIN = Path(sys.executable).parent


class Desktop:
    def __init__(self, name):
        self.name = name
        self.x = Display(name)
        self.root = self.x.screen().root

    def run(self, *argv):
        env = {"DISPLAY": self.name, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        done = subprocess.run(
            list(map(str, argv)), env=env, capture_output=True, text=True, timeout=DEADLINE_S
        )
        return done.stdout.strip()

    def press(self, *chords):
        self.run("xdotool", "key", *chords)

    def type(self, text):
        self.run("xdotool", "type", "--delay", "4", "--", text.replace("\n", "\r"))

    # What tests poll is asked over our own connection, because each xdotool is a process and a new client.

    def root_property(self, name):
        return list(self._property(self.root.id, name))

    def shown_windows(self):
        shown = []
        for window in self.root_property("_NET_CLIENT_LIST"):
            with contextlib.suppress(BadWindow):
                if self.window(window).get_attributes().map_state == X.IsViewable:
                    shown.append(window)
        return shown

    def active(self):
        return next(iter(self.root_property("_NET_ACTIVE_WINDOW")), X.NONE)

    def title_of(self, window):
        return bytes(self._property(window, "_NET_WM_NAME")).decode()

    def pid_of(self, window):
        return next(iter(self._property(window, "_NET_WM_PID")), None)

    @contextlib.contextmanager
    def losing(self, window):
        """Waits until it has gone. A window outlasts its process for a moment, and the next reuses its id."""
        self.window(window).change_property(self.x.get_atom("DOOMED"), Xatom.CARDINAL, 32, [1])
        self.x.sync()
        yield
        until(lambda: not self._property(window, "DOOMED"), "the old window to go")

    def window(self, number):
        return self.x.create_resource_object("window", number)

    def _property(self, window, name):
        """Empty if it is not set, or the window has gone."""
        with contextlib.suppress(BadWindow):
            if found := self.window(window).get_full_property(self.x.get_atom(name), X.AnyPropertyType):
                return found.value
        return ()


@contextlib.contextmanager
def private_desktop(size="1600x1000"):
    read_end, write_end = os.pipe()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    argv = [
        "Xvfb",
        "-displayfd",
        str(write_end),
        "-screen",
        "0",
        f"{size}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(argv, pass_fds=[write_end], **quiet))
        stack.callback(server.terminate)
        os.close(write_end)
        with open(read_end) as announcement:
            desktop = Desktop(":" + announcement.readline().strip())
        stack.callback(desktop.x.close)
        env = {"DISPLAY": desktop.name, "PATH": os.environ["PATH"], "HOME": os.devnull}
        ready = ["--startup", "xdotool set_num_desktops 1"]
        manager = stack.enter_context(subprocess.Popen(["openbox", "--sm-disable", *ready], env=env, **quiet))
        stack.callback(manager.kill)
        until(lambda: desktop.root_property("_NET_NUMBER_OF_DESKTOPS") == [1], "the window manager")
        yield desktop


class Gui:
    """One `hivegui` process."""

    def __init__(self, desktop, hive, *arguments, env=None):
        self.desktop = desktop
        self.log = hive.root / f"gui-{len(list(hive.root.glob('gui-*')))}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [BIN / "hivegui", *arguments],
                env=hive.env | {"DISPLAY": desktop.name} | (env or {}),
                cwd=hive.work,
                stdin=subprocess.DEVNULL,
                stderr=log,
            )

    def windows(self):
        return [
            each for each in self.desktop.shown_windows() if self.desktop.pid_of(each) == self.process.pid
        ]

    def active(self):
        """The window that has the keyboard, if it is one of this process's."""
        window = self.desktop.active()
        return window if window in self.windows() else None

    def wait_for_title(self, start):
        def shown():
            window = self.active()
            return window and self.desktop.title_of(window).startswith(start)

        until(shown, f"a window titled {start!r}")

    def geometry(self):
        return self.desktop.run("xdotool", "getwindowgeometry", self.active()).splitlines()[1:]

    def count_pixels(self, rgb):
        window = self.desktop.window(self.active())
        size = window.get_geometry()
        image = window.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFF)
        return int((numpy.frombuffer(image.data, numpy.uint32) & 0xFFFFFF == rgb).sum())

    def wait_for_color(self, rgb):
        """Waits until the window has painted at least a few cells in this colour."""
        until(lambda: self.active() and self.count_pixels(rgb) > 200, f"#{rgb:06x} on the screen")

    def kill(self):
        self.process.kill()
        self.process.wait()
