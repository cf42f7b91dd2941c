"""Every colour, space and text size that the window uses."""

import functools
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont

from wire import colors

# Spaces and sizes, in device-independent pixels.
XS, S, M, L, XL = 4, 8, 12, 16, 24
RADIUS, CARD_RADIUS = 6, 10
ICON = 16
ROW_HEIGHT, BAR_HEIGHT = 30, 42
SMALL_TEXT, TEXT, LARGE_TEXT, HUGE_TEXT = 12, 13, 15, 20
AS_LARGE_AS_POSSIBLE = QSize(10_000, 10_000)

FONT_FAMILY = "Inter"

Tone = Literal["text", "muted", "faint", "accent", "good", "bad", "busy"]


def font(size_px: int = TEXT, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    # Copies share the work of finding the font's file and its metrics.
    return QFont(_font(size_px, weight))


@functools.cache
def _font(size_px: int, weight: QFont.Weight) -> QFont:
    result = QFont(FONT_FAMILY)
    result.setPixelSize(size_px)
    # The font is one variable file, in which Qt finds only the regular weight by itself.
    result.setVariableAxis(QFont.Tag("wght"), weight.value)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result


def code_font() -> QFont:
    """For commands, where every character must look like itself."""
    result = QFont("JetBrains Mono")
    result.setStyleHint(QFont.StyleHint.Monospace)
    result.setPixelSize(TEXT)
    result.setFeature(QFont.Tag("calt"), 0)
    return result


@dataclass(frozen=True)
class Palette:
    terminal: colors.Colors
    sidebar: str
    # Sheets, menus and cards.
    raised: str
    line: str
    strong_line: str
    # These two are translucent (#aarrggbb), so that they suit any surface.
    hover: str
    chosen: str
    scrim: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_fill: str
    accent_wash: str
    on_accent: str
    good: str
    bad: str
    busy: str

    @property
    def canvas(self) -> str:
        return f"#{self.terminal.background:06x}"

    def color(self, tone: Tone) -> QColor:
        return QColor(getattr(self, tone))


DARK = Palette(
    terminal=colors.DARK,
    sidebar="#0f1115",
    raised="#1c1f27",
    line="#23262f",
    strong_line="#333845",
    hover="#0cffffff",
    chosen="#18ffffff",
    scrim="#99060709",
    text="#e6e8ee",
    muted="#a0a7b5",
    faint="#788091",
    accent="#f5b83d",
    accent_fill="#f5b83d",
    accent_wash="#2b2618",
    on_accent="#1d1503",
    good="#7fcf8b",
    bad="#f2707a",
    busy="#6ca9f5",
)

LIGHT = Palette(
    terminal=colors.LIGHT,
    sidebar="#f4f2ee",
    raised="#ffffff",
    line="#e6e3dc",
    strong_line="#d3cfc6",
    hover="#0b3a2c10",
    chosen="#173a2c10",
    scrim="#4d3b3830",
    text="#20232b",
    muted="#565c69",
    faint="#757a86",
    accent="#a86400",
    accent_fill="#f5b83d",
    accent_wash="#fcf1d8",
    on_accent="#1d1503",
    good="#217a3c",
    bad="#c4323f",
    busy="#1f62c9",
)
