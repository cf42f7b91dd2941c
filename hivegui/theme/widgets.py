"""The small parts that every panel is built from. All of them show their text as plain text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from hivegui.theme.icons import paint_icon
from hivegui.theme.keys import Keys
from hivegui.theme.measured import MeasuredLabel
from hivegui.theme.tokens import ICON, ROW_HEIGHT, SMALL_TEXT, TEXT, XL, XS, M, S, Tone, code_font, font

Widget = TypeVar("Widget", bound=QWidget)
# A number is a gap of that many pixels, and STRETCH takes whatever room is left.
Part = QWidget | QLayout | int | None
STRETCH = None
Margins = tuple[int, int, int, int]

MEDIUM, BOLD = QFont.Weight.Medium, QFont.Weight.DemiBold


def row(*parts: Part, gap: int = S, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margins)


def column(*parts: Part, gap: int = S, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            empty(inner)


def with_role(widget: Widget, role: str) -> Widget:
    widget.setProperty("role", role)
    return widget


def set_look(widget: QWidget, name: str, value: object) -> None:
    """Changes a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def set_tone(widget: QWidget, tone: Tone) -> None:
    set_look(widget, "tone", tone)


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always given markup that says just this text."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def rule() -> QFrame:
    line = with_role(QFrame(), "rule")
    line.setFixedHeight(1)
    return line


def button(title: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    result = with_role(QPushButton(title), role)
    result.setFont(font(TEXT, MEDIUM))
    result.setAutoDefault(True)
    result.clicked.connect(lambda: on_click())
    return result


def small_button(title: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    """For a bar or a list. It leaves the keyboard where it is."""
    result = button(title, on_click, role)
    result.setProperty("small", True)
    result.setFont(font(SMALL_TEXT, MEDIUM))
    result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return result


class Label(MeasuredLabel):
    def __init__(
        self,
        text: str = "",
        tone: Tone = "text",
        size_px: int = TEXT,
        weight: QFont.Weight = QFont.Weight.Normal,
        wrap: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("tone", tone)
        self.setFont(font(size_px, weight))
        self.setWordWrap(wrap)


class ElidedLabel(Label):
    """One line that gives way, with an ellipsis, when there is no room for it."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 2, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class CodeBlock(Label):
    """All of a text, broken wherever it must be, so that no part of it is out of sight."""

    FLAGS = Qt.TextFlag.TextWrapAnywhere | Qt.TextFlag.TextExpandTabs

    def __init__(self, text: str) -> None:
        super().__init__(text, wrap=True)
        self.setProperty("role", "code")
        self.setFont(code_font())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 2 * S)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def heightForWidth(self, width: int) -> int:
        room = QRect(0, 0, width - 2 * M, 0)
        return self.fontMetrics().boundingRect(room, self.FLAGS, self.text()).height() + 2 * S

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect().adjusted(M, S, -M, 0), self.FLAGS, self.text())


class Glyph(QLabel):
    """An icon in one of the theme's tones, or filled with a colour of its own."""

    def __init__(self, name: str, tone: Tone = "muted", size_px: int = ICON) -> None:
        super().__init__()
        self._name = name
        self._fill: QColor | None = None
        self.setProperty("tone", tone)
        self.setFixedSize(size_px, size_px)

    def show_icon(self, name: str, tone: Tone) -> None:
        self._name = name
        set_tone(self, tone)
        self.update()

    def fill_with(self, color: str | None) -> None:
        self._fill = QColor(color) if color else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        color = self._fill or self.palette().color(self.foregroundRole())
        with QPainter(self) as painter:
            paint_icon(painter, self.rect(), self._name, color, filled=self._fill is not None)


class Nothing(QWidget):
    """What an empty list shows: why it is empty, and what would fill it."""

    def __init__(self, icon: str, headline: str = "", advice: str = "") -> None:
        super().__init__()
        self.headline = Label(headline, "muted", weight=MEDIUM, wrap=True)
        self._advice = Label(advice, "faint", SMALL_TEXT, wrap=True)
        for label in (self.headline, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        glyph = row(STRETCH, Glyph(icon, "faint", XL), STRETCH)
        self.setLayout(
            column(glyph, XS, self.headline, self._advice, gap=XS, margins=(XL, XL + S, XL, XL + S))
        )

    def say(self, headline: str, advice: str) -> None:
        self.headline.setText(headline)
        self._advice.setText(advice)


class IconButton(QToolButton):
    def __init__(self, name: str, title: str, on_click: Callable[[], object], hint: str = "") -> None:
        super().__init__()
        self._name = name
        self.setFixedSize(ICON + M, ICON + M)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(title)
        self.setToolTip(f"{title}   {hint}".strip())
        self.clicked.connect(lambda: on_click())

    def paintEvent(self, event: QPaintEvent) -> None:
        # At rest it has no face, and the style takes longer to find that out than the icon takes to paint.
        if self.underMouse() or self.hasFocus() or self.isDown() or self.isChecked():
            super().paintEvent(event)
        with QPainter(self) as painter:
            square = QRect(M // 2, M // 2, ICON, ICON)
            paint_icon(painter, square, self._name, self.palette().buttonText().color())


class RowButton(QPushButton):
    """A button whose face is a row of other widgets. It leaves the keyboard where it is."""

    def __init__(self, title: str, *parts: Part, on_click: Callable[[], object]) -> None:
        super().__init__()
        self._row = row(*parts, margins=(S, 0, S, 0))
        self.setLayout(self._row)
        self.setProperty("role", "row")
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: on_click())

    def sizeHint(self) -> QSize:
        return QSize(self._row.sizeHint().width(), ROW_HEIGHT + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(self._row.minimumSize().width(), ROW_HEIGHT + 2)


def keycaps(*keys: str) -> Keys:
    return Keys(keys)
