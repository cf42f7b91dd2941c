"""Which keys each action has: its own, its preset's, or the user's. No key has two meanings."""

import functools
from collections.abc import Iterable

from PySide6.QtGui import QKeySequence

from hivegui.actions.action import Action
from hivegui.actions.chords import for_system, from_qt, to_qt
from hivegui.actions.presets import PRESETS
from wire.settings import Settings
from wire.settings.keys import PLUGIN_ACTIONS, PREFIX, split
from wire.system import IS_MACOS

Shortcuts = dict[str, tuple[str, ...]]
KEY_SYMBOLS = {"Up": "↑", "Down": "↓", "Left": "←", "Right": "→"}


class Bindings:
    def __init__(self, actions: Iterable[Action], settings: Settings, macos: bool = IS_MACOS) -> None:
        preset = PRESETS[settings.keyboard.preset]
        self._defaults: Shortcuts = {
            action.id: (
                *(PREFIX + key for key in preset.get(action.id, "").split()),
                *(from_qt(chord, macos) for chord in action.shortcuts(macos)),
            )
            for action in actions
        }
        self.own: Shortcuts = {
            action: tuple(each if each.startswith(PREFIX) else for_system(each, macos) for each in shortcuts)
            for action, shortcuts in settings.keys.items()
            if action in self._defaults or is_plugins(action)
        }
        built_in = {
            each for action, keys in self._defaults.items() if not is_plugins(action) for each in keys
        }
        for action in filter(is_plugins, self._defaults):
            self._defaults[action] = tuple(
                each for each in self._defaults[action] if each not in built_in and _is_spare(each)
            )
        wanted = {action: self.own.get(action, keys) for action, keys in self._defaults.items()}
        # The user's choice wins over a default, and any of Hive's own actions over a plugin's.
        ranked = sorted(wanted, key=lambda action: (not is_plugins(action), action in self.own))
        self.owners = {each: action for action in ranked for each in wanted[action]}
        is_used = any(each.startswith(PREFIX) for each in self.owners)
        self.prefix = for_system(settings.keyboard.prefix, macos) if is_used else ""
        # The action whose keys the prefix has taken.
        self.displaced = self.owners.pop(self.prefix, None)
        self.shortcuts: Shortcuts = {
            action: tuple(each for each in shortcuts if self.owners.get(each) == action)
            for action, shortcuts in wanted.items()
        }

    def giving(self, action: str, shortcuts: tuple[str, ...] | None) -> Shortcuts:
        """The user's own shortcuts once the action has these, or for None its defaults, whoever had them."""
        taken = self._defaults[action] if shortcuts is None else shortcuts
        own = {other: tuple(each for each in kept if each not in taken) for other, kept in self.own.items()}
        own[action] = taken
        if taken == self._defaults[action]:
            del own[action]
        return own

    def defaults(self, action: str) -> tuple[str, ...]:
        return self._defaults[action]

    def hint(self, shortcut: str) -> str:
        if shortcut.startswith(PREFIX):
            return f"{self.hint(self.prefix)}, {self.hint(shortcut.removeprefix(PREFIX))}"
        return _native_text(shortcut)

    def caps(self, shortcut: str) -> list[str]:
        """The hint, cut into one piece for each key."""
        if shortcut.startswith(PREFIX):
            return [self.hint(self.prefix), *self.caps(shortcut.removeprefix(PREFIX))]
        return list(_caps(shortcut))


@functools.cache
def _native_text(chord: str) -> str:
    return to_qt(chord).toString(QKeySequence.SequenceFormat.NativeText)


@functools.cache
def _caps(chord: str) -> tuple[str, ...]:
    hint = _native_text(chord)
    return tuple(KEY_SYMBOLS.get(key, key) for key in (hint if IS_MACOS else split(hint)) if key)


def is_plugins(action: str) -> bool:
    return action.startswith(PLUGIN_ACTIONS)


def _is_spare(shortcut: str) -> bool:
    """Whether a plugin may ask for it. With fewer modifiers, terminals and text fields have a use for it."""
    return len(split(shortcut)) > 2 or shortcut.startswith("Cmd+")
