"""Finding out what Hive can do."""

from hivegui.actions.action import Action, Menus
from hivegui.actions.context import Context


def show_help(context: Context) -> None:
    from hivegui.panels.help import HelpSheet

    context.sheets.open(HelpSheet(context.keymap))


def show_manual(context: Context) -> None:
    from hivegui.panels.help import ManualSheet

    context.sheets.open(ManualSheet(context.appearance.theme))


def show_shortcuts(context: Context) -> None:
    from hivegui.panels.shortcuts import ShortcutsSheet

    context.sheets.open(ShortcutsSheet(context.keymap, context.window.width()))


def show_news(context: Context) -> None:
    from hivegui.panels.help import NewsSheet

    context.sheets.open(NewsSheet(context.sidebar.news, context.appearance.theme))


MENUS: Menus = {
    "Help": [
        [
            Action("help.open", "Help", show_help),
            Action("help.manual", "Read the Manual", show_manual),
            Action("help.shortcuts", "All Shortcuts", show_shortcuts, "Cmd+/"),
            Action("help.news", "What's New", show_news),
        ]
    ],
}
