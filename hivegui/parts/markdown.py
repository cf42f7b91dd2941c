"""Markdown in the theme's type and colours. It is safe for untrusted text.

HTML stays text, an image becomes its description, nothing is loaded, and only a click opens a link.
"""

import contextlib
from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from hivegui.opening import open_in_browser
from hivegui.theme.theme import Theme
from hivegui.theme.tokens import HUGE_TEXT, LARGE_TEXT, TEXT, XL, XS, L, M, Palette, S, Tone, code_font, font
from hivegui.theme.widgets import BOLD, plain_tooltip
from wire.errors import HiveError

MAX_CHARACTERS = 100_000
# Past these, Qt would take seconds over the formatting, so the source is shown as it is.
MAX_MARKS, MAX_CELLS = 4000, 10_000
MARKS = "\n\r|*_`[>~-+"
HEADING_PX = {1: HUGE_TEXT, 2: LARGE_TEXT}
LINE_PERCENT = 128
DIALECT = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
Property = QTextFormat.Property


class MarkdownView(QTextBrowser):
    # A click on a link to another page or to a heading, which the owner may follow.
    followed = Signal(QUrl)

    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__(openLinks=False)
        self._theme = theme
        self._source = ""
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setProperty("role", "clear")
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._show_target)
        theme.changed.connect(self._render)

    def show_markdown(self, source: str) -> None:
        self.show_document(self.typeset(source))

    def typeset(self, source: str) -> QTextDocument:
        """Styled before it is shown, so that it is laid out once and with no image left to load."""
        self._source = source
        cut = f"\n\nOnly the first {MAX_CHARACTERS:,} characters are shown." * (len(source) > MAX_CHARACTERS)
        document = QTextDocument(self, undoRedoEnabled=False, documentMargin=XL, indentWidth=L + XS)
        Typesetter(self._theme.palette).fill(document, source[:MAX_CHARACTERS].removeprefix("\ufeff") + cut)
        return document

    def show_document(self, document: QTextDocument) -> None:
        self.document().deleteLater()
        self.setDocument(document)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        return None

    def _show_target(self, url: QUrl) -> None:
        self.setToolTip(plain_tooltip(url.toDisplayString()) if url.scheme() else "")

    def _open(self, url: QUrl) -> None:
        if url.isRelative():
            self.followed.emit(url)
        else:
            with contextlib.suppress(HiveError):
                open_in_browser(url)

    def _render(self) -> None:
        self.show_markdown(self._source)


class Typesetter:
    def __init__(self, palette: Palette, size_px: int = TEXT, tone: Tone = "text") -> None:
        self._palette, self._size_px, self._tone = palette, size_px, tone

    def fill(self, document: QTextDocument, source: str) -> None:
        document.setDefaultFont(font(self._size_px))
        if _is_too_intricate(source):
            document.setPlainText(source)
        else:
            document.setMarkdown(source, DIALECT)
            self._dress(document)

    def _dress(self, document: QTextDocument) -> None:
        edit = QTextCursor(document)
        edit.beginEditBlock()
        tables = [frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)]
        for table in tables:
            _mend_first_cell(table)
        for block in list(_blocks(document)):
            self._space(block)
            for run in reversed(block.textFormats()):
                self._style(block, run.start, run.length, run.format)
        for table in tables:
            self._rule(table)
        edit.endEditBlock()

    def _space(self, block: QTextBlock) -> None:
        cursor, shape = QTextCursor(block), block.blockFormat()
        top, bottom = (XS // 2, XS // 2) if block.textList() else (S, S)
        if shape.headingLevel():
            top = XL
        elif cursor.currentTable():
            top = bottom = 0
        elif _is_code(block):
            top, bottom = S * (not _is_code(block.previous())), S * (not _is_code(block.next()))
            shape.setBackground(QColor(self._palette.hover))
            shape.setNonBreakableLines(False)
            shape.setTextIndent(M)
        shape.setTopMargin(top * bool(block.position()))
        shape.setBottomMargin(bottom)
        if not _is_code(block):
            shape.setLineHeight(LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.setBlockFormat(shape)

    def _style(self, block: QTextBlock, start: int, length: int, old: QTextCharFormat) -> None:
        palette, level = self._palette, block.blockFormat().headingLevel()
        is_bold = bool(level) or old.fontWeight() > QFont.Weight.Normal
        size_px = HEADING_PX.get(level, TEXT) * self._size_px // TEXT
        face = font(size_px, BOLD if is_bold else QFont.Weight.Normal)
        new = QTextCharFormat()
        if old.fontFixedPitch() or _is_code(block):
            face = code_font()
            face.setPixelSize(self._size_px - 1)
            if not _is_code(block):
                new.setBackground(QColor(palette.chosen))
        face.setItalic(old.fontItalic())
        face.setStrikeOut(old.fontStrikeOut())
        new.setFont(face)
        new.setForeground(palette.color("accent" if old.anchorHref() else self._tone))
        new.setAnchor(bool(old.anchorHref() or level))
        if old.anchorHref():
            new.setAnchorHref(old.anchorHref())
        if level:
            new.setAnchorNames(["-".join(block.text().lower().replace(",", "").split())])
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + start)
        cursor.setPosition(cursor.position() + length, QTextCursor.MoveMode.KeepAnchor)
        if old.isImageFormat():
            cursor.insertText(f"[{old.stringProperty(Property.ImageAltText) or 'image'}]", new)
        else:
            cursor.setCharFormat(new)

    def _rule(self, table: QTextTable) -> None:
        shape = table.format()
        shape.setBorder(1)
        shape.setBorderCollapse(True)
        shape.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        shape.setBorderBrush(QColor(self._palette.strong_line))
        shape.setCellSpacing(0)
        shape.setCellPadding(S - 2)
        shape.setTopMargin(S)
        shape.setBottomMargin(S)
        shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        table.setFormat(shape)


def _mend_first_cell(table: QTextTable) -> None:
    """After a block of code, Qt opens it with an empty line and leaves it out of the bold."""
    cell = table.cellAt(0, 0)
    cursor, bold = cell.firstCursorPosition(), QTextCharFormat()
    if cursor.atBlockEnd() and cursor.position() < cell.lastPosition():
        cursor.deleteChar()
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        bold.setFontWeight(BOLD)
        cursor.mergeCharFormat(bold)


def _is_too_intricate(source: str) -> bool:
    paragraphs = (paragraph.splitlines() for paragraph in source.replace("\r\n", "\n").split("\n\n"))
    cells = sum(len(lines) * max(line.count("|") for line in lines) for lines in paragraphs if lines)
    return cells > MAX_CELLS or sum(map(source.count, MARKS)) > MAX_MARKS


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(Property.BlockCodeLanguage)
