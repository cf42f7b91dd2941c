"""A page of headings, paragraphs and code to read. All that is written on it stays plain text."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from hivegui.parts.markdown import LINE_PERCENT
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import LARGE_TEXT, SMALL_TEXT, TEXT, XL, M, S, Tone, code_font, font
from hivegui.theme.widgets import BOLD, MEDIUM
from wire.wording import clipped

MAX_CHARACTERS = 20_000
LINE_SEPARATOR = "\u2028"


class WriteUp(QTextEdit):
    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._theme = theme
        self._compose: Callable[[], None] = lambda: None
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setProperty("role", "clear")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.document().setDocumentMargin(XL)
        theme.changed.connect(self._render)

    def fill(self, compose: Callable[[], None]) -> None:
        """`compose` writes the page, and does so again in each new theme."""
        self._compose = compose
        self._render()

    def heading(self, text: str) -> None:
        self.block(XL)
        self.write(text, font(LARGE_TEXT, BOLD), "text")

    def paragraph(self, text: str, tone: Tone) -> None:
        self.block(S)
        self.write(text, font(), tone)

    def entry(self, name: str, facts: str, more: str = "") -> None:
        self.block(S)
        self.write(f"{name}   ", font(TEXT, MEDIUM), "text")
        self.write(facts, font(SMALL_TEXT), "faint")
        if more:
            self.block(0)
            self.write(more, font(), "muted")

    def code(self, text: str) -> None:
        face = code_font()
        face.setPixelSize(SMALL_TEXT)
        self.block(S, indent_px=M)
        self.write(text, face, "muted")

    def block(self, top_px: int, indent_px: int = 0) -> None:
        shape, is_first = QTextBlockFormat(), not self._edit.position()
        shape.setTopMargin(0 if is_first else top_px)
        shape.setLeftMargin(indent_px)
        shape.setLineHeight(LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        (self._edit.setBlockFormat if is_first else self._edit.insertBlock)(shape)

    def write(self, text: str, face: QFont, tone: Tone) -> None:
        look = QTextCharFormat()
        look.setFont(face)
        look.setForeground(self._theme.palette.color(tone))
        self._edit.insertText(LINE_SEPARATOR.join(clipped(text, MAX_CHARACTERS).splitlines()), look)

    def _render(self) -> None:
        scrolled_px = self.verticalScrollBar().value()
        self.clear()
        self._edit = QTextCursor(self.document())
        # Laid out once, and not after each piece.
        self._edit.beginEditBlock()
        self._compose()
        self._edit.endEditBlock()
        self.verticalScrollBar().setValue(scrolled_px)
