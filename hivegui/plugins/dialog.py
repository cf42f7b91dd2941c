"""A plugin's dialog. It always names the plugin, so that none can pass for Hive."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from hivegui.model.host import Host
from hivegui.model.wording import menu_text
from hivegui.parts.prompt_field import PromptField
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import FORM_PX, Sheet
from hivegui.plugins.controls import breakable, field_control, title_of
from hivegui.theme.tokens import LARGE_TEXT, SMALL_TEXT, XS, L, M
from hivegui.theme.widgets import BOLD, MEDIUM, STRETCH, Glyph, Label, Part, button, column, row
from wire.topics.plugins import DialogAsked, Field, InvokePlugin, Value

WIDTH_PX = 520
TEXT_LINES = range(4, 13)
MAX_BUTTON_PX = 160


class DialogSheet(Sheet):
    def __init__(self, host: Host, asked: DialogAsked) -> None:
        dialog = asked.dialog
        super().__init__(dialog.title, WIDTH_PX)
        self._connection, self._asked = host.connection, asked
        self._values: dict[str, Callable[[], Value]] = {}
        self._controls: list[QWidget] = []
        # The host comes first, so that no plugin's name can push it out of sight.
        name = f"On {host.name}: {asked.plugin}" if host.is_remote else asked.plugin
        maker = row(Glyph("puzzle", "faint", M), Label(name, "faint", SMALL_TEXT), STRETCH, gap=XS)
        parts: list[Part] = [
            column(maker, Label(breakable(dialog.title), size_px=LARGE_TEXT, weight=BOLD, wrap=True), gap=XS)
        ]
        parts += [Label(breakable(dialog.text), "muted", wrap=True)] if dialog.text else []
        form = column(*parts, *map(self._field, dialog.fields), gap=M, margins=(FORM_PX, FORM_PX, FORM_PX, 0))
        scroller = Scroller(form)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cancel = button("Cancel" if dialog.buttons else "Close", self.finished.emit)
        answers = [
            button(self._fitted(each.title), partial(self._answer, each.command), "" if place else "primary")
            for place, each in enumerate(dialog.buttons)
        ]
        buttons = row(STRETCH, cancel, *reversed(answers))
        foot = column(self.error, buttons, gap=L, margins=(FORM_PX, L, FORM_PX, FORM_PX))
        self.setLayout(column(scroller, foot, gap=0))
        self.setFocusProxy([*self._controls, *answers, cancel][0])

    def submit(self) -> None:
        if buttons := self._asked.dialog.buttons:
            self._answer(buttons[0].command)
        else:
            self.finished.emit()

    def _answer(self, command: str) -> None:
        values = {key: value() for key, value in self._values.items()}
        self.request(self._connection, InvokePlugin(self._asked.plugin, command, self._asked.session, values))

    def _fitted(self, title: str) -> str:
        return menu_text(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, MAX_BUTTON_PX))

    def _field(self, field: Field) -> Part:
        title = Label(title_of(field), weight=MEDIUM, wrap=True)
        advice = [Label(breakable(field.help), "muted", SMALL_TEXT, wrap=True)] if field.help else []
        if isinstance(field.value, str) and not field.choices:
            self._controls.append(self._text_box(field, field.value))
            return column(title, self._controls[-1], *advice, gap=XS + 2)

        def store(value: Value) -> None:
            self._values[field.key] = lambda: value

        widget, show = field_control(field, store)
        store(field.value)
        show(field.value)
        self._controls.append(widget)
        line = row(column(title, *advice, gap=2), widget, gap=L)
        line.setStretch(0, 1)
        return line

    def _text_box(self, field: Field, text: str) -> QWidget:
        if field.multiline and not field.secret:
            box = PromptField(title_of(field), TEXT_LINES)
            box.fill(text)
            box.left.connect(self.finished)
            self._values[field.key] = box.toPlainText
            return box
        line = QLineEdit(text)
        line.setAccessibleName(title_of(field))
        line.setEchoMode(QLineEdit.EchoMode.Password if field.secret else QLineEdit.EchoMode.Normal)
        self._values[field.key] = line.text
        return line
