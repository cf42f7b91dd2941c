"""The page of plugins in Settings: installing one, and a section for each."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton, QScrollArea, QWidget
from shiboken6 import isValid

from hivegui.actions.context import Context
from hivegui.model.host import Host
from hivegui.model.wording import sentence
from hivegui.panels.host_look import host_title
from hivegui.plugins.controls import breakable, field_control, title_of
from hivegui.runs.tabs import Slot
from hivegui.settings.dialogue import Dialogue
from hivegui.settings.fields import FIELD_PX, Form, caption, scrolling
from hivegui.theme.controls import ComboBox, Switch
from hivegui.theme.tokens import SMALL_TEXT, L, M, S, Tone, code_font
from hivegui.theme.widgets import (
    BOLD,
    STRETCH,
    Label,
    button,
    column,
    empty,
    row,
    rule,
    set_tone,
    small_button,
    with_role,
)
from wire.errors import HiveError
from wire.topics.plugins import (
    DisablePlugin,
    EnablePlugin,
    GetPluginLog,
    InstallPlugin,
    Plugin,
    PluginState,
    RemovePlugin,
    SetPluginSetting,
    Value,
)
from wire.verbs import Verb

LOG_PX = 132
TONES: dict[PluginState, Tone] = {
    PluginState.DISABLED: "faint",
    PluginState.STARTING: "muted",
    PluginState.RUNNING: "good",
    PluginState.RESTARTING: "accent",
    PluginState.STOPPED: "bad",
    PluginState.BROKEN: "bad",
}


def page(context: Context, form: Form) -> QWidget:
    if not context.hosts.remote():
        return scrolling(PluginList(context.hosts.local, form))
    hosts, choice, slot = list(context.hosts), ComboBox(), Slot()
    slot.hold(PluginList(context.hosts.local, form))
    choice.setAccessibleName("Host")
    choice.setFixedWidth(FIELD_PX)
    choice.addItems([host_title(host) for host in hosts])
    choice.activated.connect(lambda index: slot.hold(PluginList(hosts[index], form)))
    heading = row(caption("Host", "Each host has its own plugins, and runs them itself."), choice)
    heading.setStretch(0, 1)
    return scrolling(heading, slot)


class _Caller(QWidget):
    # A call has ended, one way or the other.
    settled = Signal()

    def __init__(self, host: Host, form: Form) -> None:
        super().__init__()
        self._host, self._form = host, form

    def _call(self, verb: Verb[Any], then: Callable[[Any], object] = lambda _: None) -> None:
        def agreed(result: Any) -> None:
            if isValid(self):
                then(result)
                self.settled.emit()

        def refused(error: HiveError) -> None:
            if isValid(self):
                self._form.complained.emit(str(error))
                self.settled.emit()
            else:
                self._host.connection.failed.emit(str(error))

        self._form.complained.emit("")
        self._host.connection.call(verb, agreed, refused)


class PluginList(_Caller):
    def __init__(self, host: Host, form: Form) -> None:
        super().__init__(host, form)
        self.sections: dict[str, Section] = {}
        self.source = QLineEdit(placeholderText="A folder or a git URL")
        self.source.setAccessibleName("Plugin to install")
        self.source.returnPressed.connect(self._install)
        self._button = button("Install", self._install)
        self._list = column(gap=M)
        heading = caption(
            "Install a plugin", "It arrives disabled, and none of its code runs until you enable it."
        )
        self.setLayout(column(heading, row(self.source, self._button), self._list, gap=M))
        self.settled.connect(partial(self._show_waiting, False))
        host.plugins.changed.connect(self._follow)
        self._follow()

    def _install(self) -> None:
        if not self.source.isReadOnly():
            self._show_waiting(True)
            self._call(InstallPlugin(self.source.text()), lambda _: self.source.clear())

    def _show_waiting(self, waiting: bool) -> None:
        self.source.setReadOnly(waiting)
        self._button.setText("Installing…" if waiting else "Install")

    def _follow(self) -> None:
        listed = {plugin.name: plugin for plugin in self._host.plugins.listed}
        for name in self.sections.keys() - listed.keys():
            if self.sections[name].isAncestorOf(self.focusWidget()):
                self.source.setFocus()
            self._list.removeWidget(gone := self.sections.pop(name))
            gone.hide()
            gone.deleteLater()
        for name, plugin in listed.items():
            if name in self.sections:
                self.sections[name].describe(plugin)
            else:
                self._form.later(partial(self._add, name))

    def _add(self, name: str) -> None:
        if not isValid(self) or name in self.sections:
            return
        listed = {plugin.name: plugin for plugin in self._host.plugins.listed}
        if name in listed:
            self.sections[name] = section = Section(listed[name], self._host, self._form)
            section.describe(listed[name])
            self._list.insertWidget([each for each in listed if each in self.sections].index(name), section)


class Section(_Caller):
    def __init__(self, plugin: Plugin, host: Host, form: Form) -> None:
        super().__init__(host, form)
        self._plugin = plugin
        self._state = Label(size_px=SMALL_TEXT)
        self._description = Label(tone="muted", size_px=SMALL_TEXT, wrap=True)
        self.problem = Label(tone="bad", size_px=SMALL_TEXT, wrap=True)
        self.switch = Switch()
        self.switch.setAccessibleName(f"Enable {plugin.name}")
        self.again = _tool("Start Again", self._ask_to_enable)
        self.log_button = _tool("Log", lambda: self._show_log(not self._shows_log))
        self.remove = _tool("Remove", self._ask_to_remove)
        self._shows_log = False
        self._fields = column(gap=S, margins=(L, 0, 0, 0))
        self._shapes: list[object] = []
        self._shows: dict[str, Callable[[Value], None]] = {}
        title = row(Label(plugin.name, weight=BOLD), self._state, STRETCH)
        top = row(
            column(title, self._description, gap=2), self.again, self.log_button, self.remove, self.switch
        )
        top.setStretch(0, 1)
        line = with_role(rule(), "hairline")
        self._layout = column(line, top, self.problem, self._fields, gap=M)
        self.setLayout(self._layout)
        self.switch.clicked.connect(self._toggle)
        self.settled.connect(lambda: self.describe(self._plugin))

    @cached_property
    def dialogue(self) -> Dialogue:
        dialogue = Dialogue()
        dialogue.cancelled.connect(self._rest)
        self._layout.insertWidget(self._layout.indexOf(self.problem) + 1, dialogue)
        return dialogue

    @cached_property
    def log(self) -> QPlainTextEdit:
        log = QPlainTextEdit(readOnly=True, placeholderText="Nothing has been logged.")
        log.setAccessibleName(f"Log of {self._plugin.name}")
        log.setFont(code_font())
        log.setFixedHeight(LOG_PX)
        log.hide()
        self._layout.insertWidget(self._layout.indexOf(self._fields), log)
        return log

    def describe(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._state.setText(plugin.state.capitalize())
        set_tone(self._state, TONES[plugin.state])
        self._description.setText(breakable(f"{plugin.description}\n{plugin.source}".strip()))
        self.problem.setText(breakable(sentence(plugin.problem)))
        self.problem.setVisible(bool(plugin.problem))
        self.switch.setChecked(plugin.enabled)
        self.again.setVisible(plugin.state is PluginState.STOPPED)
        self.remove.setVisible(bool(plugin.source))
        if plugin.state is PluginState.STOPPED or self._shows_log:
            self._show_log(True)
        self._show_fields()

    def _show_fields(self) -> None:
        fields = self._plugin.settings
        shapes: list[object] = [(f.key, f.title, f.help, f.choices, f.secret, type(f.value)) for f in fields]
        if shapes != self._shapes:
            self._shapes = shapes
            empty(self._fields)
            for field in fields:
                widget, self._shows[field.key] = field_control(field, partial(self._store, field.key))
                words = column(Label(title_of(field), wrap=True), gap=2)
                if field.help:
                    words.addWidget(Label(breakable(field.help), "muted", SMALL_TEXT, wrap=True))
                self._fields.addLayout(line := row(words, widget, gap=L))
                line.setStretch(0, 1)
        for field in fields:
            if field.secret and (box := self.findChild(QLineEdit, field.key)):
                # What stands in for a secret must not become part of the next one.
                box.setPlaceholderText("Set, and hidden" if field.value else "Not set")
            self._shows[field.key]("" if field.secret else field.value)

    def _store(self, key: str, value: Value) -> None:
        self._call(SetPluginSetting(self._plugin.name, key, str(value)))

    def _toggle(self) -> None:
        self.switch.setChecked(self._plugin.enabled)
        if self._plugin.enabled:
            self._call(DisablePlugin(self._plugin.name))
        else:
            self._ask_to_enable()

    def _ask_to_enable(self) -> None:
        verb = EnablePlugin(self._plugin.name, yes=True, terms=self._plugin.terms)
        if verb.terms:
            self._ask(".\n".join(verb.terms) + ".", "Enable", verb)
        else:
            self._call(verb)

    def _ask_to_remove(self) -> None:
        name = self._plugin.name
        self._ask(
            f"This deletes Hive's copy of {name}, with its settings and data.", "Remove", RemovePlugin(name)
        )

    def _ask(self, text: str, answer: str, verb: Verb[Any]) -> None:
        def proceed() -> None:
            self._rest()
            self._call(verb)

        self.dialogue.ask(breakable(text), {answer: proceed}, "accent", is_risky=True)
        QTimer.singleShot(0, self, self._scroll_to_question)

    def _scroll_to_question(self) -> None:
        for area in self.window().findChildren(QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self.dialogue)

    def _rest(self) -> None:
        self.switch.setFocus()
        self.dialogue.hide()

    def _show_log(self, shown: bool) -> None:
        def fill(text: str) -> None:
            if isValid(self):
                self.log.setPlainText(text)
                self.log.moveCursor(QTextCursor.MoveOperation.End)

        self._shows_log = shown
        self.log.setVisible(shown)
        if shown:
            self._host.connection.call(GetPluginLog(self._plugin.name), fill, lambda _: None)


def _tool(title: str, on_click: Callable[[], object]) -> QPushButton:
    tool = small_button(title, on_click)
    tool.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return tool
