"""The program that ssh runs to ask for a password or about a host key. The answer goes only to ssh."""

import os
import sys
import textwrap

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from hivegui.desktop import open_application
from hivegui.hosts.refusal import Refusal
from hivegui.model.preferences import Preferences
from hivegui.parts.dialog import SheetDialog
from hivegui.parts.sheet import FormSheet
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT
from hivegui.theme.widgets import CodeBlock, Label

MAX_PROMPT_CHARS, MAX_PROMPT_LINES = 1500, 16
# A key's fingerprint fits on one line.
WIDTH_PX, PROMPT_COLUMNS = 520, 56
WATCH_SSH_MS = 500


class Question(FormSheet):
    """`kind` is ssh's SSH_ASKPASS_PROMPT. A server may word the prompt, so it is shown as a quotation."""

    def __init__(self, name: str, destination: str, prompt: str, kind: str = "") -> None:
        self.answer: str | None = None
        self.secret: QLineEdit | None = None
        lines = prompt.strip()[-MAX_PROMPT_CHARS:].splitlines()[-MAX_PROMPT_LINES:]
        prompt = "\n".join(textwrap.fill(line, PROMPT_COLUMNS, break_on_hyphens=False) for line in lines)
        asker = Label(f"ssh asks, on its way to {destination}:", "muted", wrap=True)
        if kind == "none":
            super().__init__(f"Logging in to {name}", "OK", asker, CodeBlock(prompt))
        elif kind == "confirm" or "(yes/no" in prompt:
            super().__init__(f"Connect to {name}?", "Yes, Connect", asker, CodeBlock(prompt), is_risky=True)
        else:
            self.secret = secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
            secret.setAccessibleName("Password")
            promise = Label("Hive passes this to ssh and does not store it.", "faint", SMALL_TEXT)
            parts = asker, CodeBlock(prompt), secret, promise
            super().__init__(f"Log in to {name}", "Log In", *parts, focus=secret)
        self.setMaximumWidth(WIDTH_PX)

    def submit(self) -> None:
        self.answer = self.secret.text() if self.secret else "yes"
        self.finished.emit()


def main(name: str, destination: str, settings_path: str, refusal_path: str, prompt: str) -> int:
    refusal, ssh = Refusal(refusal_path), os.getppid()
    # To ssh, a cancelled question is a wrong password, and it asks again.
    if refusal.reason():
        return 1
    app = open_application("hivegui")
    theme = Theme(app, Preferences(settings_path, app))
    theme.dress(app)
    question = Question(name, destination, prompt, os.environ.get("SSH_ASKPASS_PROMPT", ""))
    dialog = SheetDialog(question)
    dialog.setWindowTitle(f"{question.accessibleName()} — Hive")
    watch = QTimer(theme, interval=WATCH_SSH_MS)
    watch.timeout.connect(lambda: os.getppid() == ssh or dialog.close())
    watch.start()
    app.exec()
    if question.answer is None:
        refusal.note(
            "the login was cancelled" if os.getppid() == ssh else "ssh stopped waiting for an answer"
        )
        return 1
    print(question.answer, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
