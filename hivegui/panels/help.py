"""The sheets that explain Hive: its ideas, its manual and what is new."""

import functools

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QUrl
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from hivegui.actions.keymap import Keymap
from hivegui.model.manual import News, read_changelog, read_pages
from hivegui.model.worker import Worker
from hivegui.parts.choices import Choice, ChoiceList
from hivegui.parts.markdown import MarkdownView
from hivegui.parts.picker import key_hint
from hivegui.parts.scroller import Scroller
from hivegui.parts.sheet import TitledSheet
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import SMALL_TEXT, XL, L, M, S
from hivegui.theme.widgets import (
    BOLD,
    STRETCH,
    ElidedLabel,
    Glyph,
    Label,
    button,
    column,
    keycaps,
    row,
    rule,
    with_role,
)

CONTENTS_PX, READING_HEIGHT_PX = 220, 720
PAGE_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
# An icon, a name, the action to begin with, and the explanation.
IDEAS = (
    (
        "hexagon",
        "Projects",
        "project.new",
        "A project is a folder, usually a repository. It groups sessions in the sidebar, and has a colour "
        "and a default agent.",
    ),
    (
        "square-terminal",
        "Sessions",
        "session.new",
        "A session is one program in one terminal. The daemon keeps it running with every window closed, "
        "and its history outlives a reboot.",
    ),
    (
        "sparkles",
        "Agents",
        "go.needy",
        "An agent is a coding tool such as Claude or Codex. Its mark shows whether it works, waits for you "
        "or has failed, and one key goes to the next that needs you.",
    ),
    (
        "git-branch",
        "Worktrees",
        "worktree.new",
        "A worktree gives an agent its own branch and folder. Hive warns you when two would conflict. "
        "Review the work, then merge it, with the project's check run first.",
    ),
)


class HelpSheet(TitledSheet):
    def __init__(self, keymap: Keymap) -> None:
        def lead_to(action_id: str, role: str = "") -> QWidget:
            return button(keymap.title(action_id), lambda: keymap.trigger(action_id), role)

        cards = QGridLayout()
        cards.setSpacing(M)
        cards.setContentsMargins(XL, L + 4, XL, L + 4)
        for number, idea in enumerate(IDEAS):
            cards.addWidget(_card(keymap, *idea), *divmod(number, 2))
            cards.setColumnStretch(number % 2, 1)
        ways = lead_to("help.manual", "primary"), lead_to("help.shortcuts"), lead_to("help.news")
        finder = keycaps(*keymap.keys("palette.open")), Label("finds everything", "faint")
        foot = row(*ways, STRETCH, *finder, margins=(XL, M, XL, M))
        scroller = Scroller(cards)
        scroller.setAccessibleName("Projects, sessions, agents and worktrees")
        super().__init__("How Hive works", 760, scroller, rule(), foot)
        self.setFocusProxy(ways[0])


def _card(keymap: Keymap, icon: str, name: str, action_id: str, explanation: str) -> QWidget:
    heading = row(Glyph(icon, "accent"), Label(name, weight=BOLD), STRETCH)
    way_in = row(
        ElidedLabel(keymap.title(action_id), "faint", SMALL_TEXT), STRETCH, keycaps(*keymap.keys(action_id))
    )
    card = with_role(QWidget(), "request")
    card.setLayout(
        column(heading, Label(explanation, "muted", wrap=True), STRETCH, way_in, margins=(L, L, L, L))
    )
    return card


class NewsSheet(TitledSheet):
    def __init__(self, news: News, theme: Theme) -> None:
        view = MarkdownView("Changelog", theme)
        super().__init__("What's new", 640, view)
        self.view = view
        self.setFocusProxy(view)

        def show(changelog: str) -> None:
            self.later(functools.partial(view.show_document, view.typeset(changelog)), news.mark_read)

        Worker(self).submit(
            read_changelog,
            lambda text: self.later(lambda: show(text)),
            lambda error: self.complain(str(error)),
        )

    def sizeHint(self) -> QSize:
        return QSize(self.maximumWidth(), READING_HEIGHT_PX * 2 // 3)


class ManualSheet(TitledSheet):
    def __init__(self, theme: Theme) -> None:
        contents, view = ChoiceList("Pages", theme, max_rows=20), MarkdownView("Manual", theme)
        contents.setFixedWidth(CONTENTS_PX)
        hints = row(key_hint("←", "Previous"), key_hint("→", "Next"))
        side = column(contents, STRETCH, hints, margins=(S, M, 0, M))
        super().__init__("Manual", 1000, row(side, view, gap=0))
        self.contents, self.view = contents, view
        self._pages: dict[str, str] = {}
        self.setFocusProxy(view)
        view.followed.connect(self._follow)
        view.installEventFilter(self)
        contents.selectionModel().currentChanged.connect(self._show_page)
        Worker(self).submit(read_pages, self._take_pages, lambda error: self.complain(str(error)))

    def sizeHint(self) -> QSize:
        return QSize(self.maximumWidth(), READING_HEIGHT_PX)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() is QEvent.Type.KeyPress
            and event.key() in PAGE_STEPS
        ):
            self.contents.step(PAGE_STEPS[event.key()])
            return True
        return False

    def _take_pages(self, pages: dict[str, str]) -> None:
        self._pages = pages
        titles = {name: page.partition("\n")[0].lstrip("# ") for name, page in pages.items()}
        self.contents.show_choices([Choice("file-text", titles[n], lambda: None, key=n) for n in pages])
        self.contents.highlight(0)

    def _show_page(self) -> None:
        if choice := self.contents.choice:
            self.view.show_markdown(self._pages[choice.key])

    def _follow(self, url: QUrl) -> None:
        if url.path() in self._pages:
            self.contents.highlight(list(self._pages).index(url.path()))
        self.view.scrollToAnchor(url.fragment())
