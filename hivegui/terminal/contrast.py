"""Keeps text legible when a program chose its colours for another theme."""

import numpy as np

from hivegui.terminal.shapes import SHAPES
from wire.colors import Colors
from wire.vt.cells import BACKGROUND, CODEPOINT, FOREGROUND, Palette, Words

# In lightness, from 0 to 255. A light page needs more. Text that is meant to be faint stays above it.
MIN_DIFFERENCE, SHARE_OF_PAGE = 24, 0.085
# Black on a dark bar or white on a pale one needs more. Programs expect other shades of the 16 colours.
MIN_BACKWARD_DIFFERENCE = 72
# So does ANSI white on a light page, since programs take it for the colour of plain text.
WHITE, MIN_WHITE_DIFFERENCE = 7, 96
# For the bytes of a colour as they lie in memory: blue, green, red and nothing.
_LIGHTNESS = np.array([0.114, 0.587, 0.299, 0], np.float32)
ON_DARK, ON_LIGHT = 0xF0F0F0, 0x202020
# Lines and blocks make pictures, in which a colour may well match its background.
_IS_PICTORIAL = np.zeros(0x110000, np.bool_)
_IS_PICTORIAL[[*map(ord, SHAPES)]] = True


def make_legible(cells: Words, palette: Palette, theme: Colors) -> None:
    colors = cells[FOREGROUND : BACKGROUND + 1, :, :, None].view(np.uint8)
    text, page = colors.reshape(2, -1, 4).astype(np.float32) @ _LIGHTNESS
    is_dark = page < 128
    difference = np.where(is_dark, text - page, page - text)
    needed = MIN_DIFFERENCE + SHARE_OF_PAGE * page
    if not theme.dark:
        needed[(cells[FOREGROUND].ravel() == theme.ansi[WHITE]) & ~is_dark] = MIN_WHITE_DIFFERENCE
    is_close = (difference > -MIN_BACKWARD_DIFFERENCE) & (difference < needed)
    if len(close := np.flatnonzero(is_close)):
        ink, paper = cells[FOREGROUND].flat[close], cells[BACKGROUND].flat[close]
        # One colour on itself is meant to hide, unless the theme chose one of the two.
        is_hidden = (ink == paper) & (ink != palette.foreground) & (ink != palette.background)
        close = close[~(is_hidden | _IS_PICTORIAL.take(cells[CODEPOINT].flat[close]))]
        cells[FOREGROUND].flat[close] = np.where(is_dark[close], ON_DARK, ON_LIGHT)
