"""Turns rows of cells into pixels, with array operations whose number does not depend on the text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage, QPainter

from hivegui.terminal.atlas import BLANK, Atlas, Tiles
from hivegui.terminal.contrast import make_legible
from hivegui.terminal.shapes import Ornament
from wire.colors import Colors
from wire.vt import cells as cell
from wire.vt.cells import Words
from wire.vt.picture import CursorShape, Picture

# Attributes that the widget adds to the terminal's own.
MATCH, CURRENT_MATCH, LINK = (1 << cell.FIRST_FREE_BIT + bit for bit in range(3))
OPAQUE = 0xFF000000
# How many cells away a glyph can leave ink: a wide one's second half, and what hangs over from that.
REACH = 2

# The ornaments of a cursor: on its first cell, on each of its cells, and on its last.
_CURSORS: dict[CursorShape, tuple[list[Ornament], list[Ornament], list[Ornament]]] = {
    CursorShape.BAR: ([Ornament.BAR_CURSOR], [], []),
    CursorShape.UNDERLINE: ([], [Ornament.UNDERLINE_CURSOR], []),
    CursorShape.HOLLOW: (
        [Ornament.LEFT_EDGE],
        [Ornament.OVERLINE, Ornament.BOTTOM_EDGE],
        [Ornament.RIGHT_EDGE],
    ),
}


class Look(NamedTuple):
    """What the widget decides about a frame."""

    colors: Colors
    # The cursor as it is to be drawn, or None.
    cursor: CursorShape | None
    blinked_off: bool
    # MATCH, CURRENT_MATCH and LINK for each cell of the picture, or None.
    marks: Words | None


def compose(atlas: Atlas, picture: Picture, rows: list[int], cols: range, look: Look) -> Words:
    """The pixels of part of some rows, each below the one before. `REACH` columns at a cut may be wrong."""
    cells = picture.cells.take(rows, axis=1)[:, :, cols.start : cols.stop]
    codepoints, attributes, foreground, background, underline_color = cells
    if look.marks is not None:
        attributes |= look.marks[rows, cols.start : cols.stop]
    hidden = cell.INVISIBLE | (cell.BLINK if look.blinked_off else 0)
    present = int(np.bitwise_or.reduce(attributes, axis=None))

    tiles = atlas.tiles(codepoints, attributes)
    if present & cell.CLUSTER:
        for row, y in enumerate(rows):
            for x, text in picture.clusters[y].items():
                if x in cols:
                    place = row, x - cols.start
                    tiles[place] = atlas.cluster_tile(text, attributes.item(place))
    if present & cell.WIDE:
        is_left_half = (attributes[:, :-1] & cell.WIDE != 0) & (tiles[:, :-1] != BLANK)
        np.copyto(tiles[:, 1:], tiles[:, :-1] + 1, where=is_left_half)
    if present & hidden:
        is_hidden = attributes & hidden != 0
        tiles[is_hidden] = BLANK
        attributes[is_hidden] &= ~np.uint32(cell.UNDERLINE | cell.STRIKETHROUGH | cell.OVERLINE)
    make_legible(cells, picture.palette, look.colors)
    if present & (cell.SELECTED | MATCH | CURRENT_MATCH):
        _highlight(cells, look.colors, picture.palette.background)

    cursor_row, cursor_cols = 0, range(0)
    if look.cursor is not None and (at := picture.cursor) and at.y in rows and at.x in cols:
        cursor_row, x = rows.index(at.y), at.x - cols.start
        cursor_cols = range(x, min(len(cols), x + (2 if attributes.item(cursor_row, x) & cell.WIDE else 1)))
        if look.cursor is CursorShape.BLOCK:
            background[cursor_row, x : cursor_cols.stop] = picture.palette.cursor
            foreground[cursor_row, x : cursor_cols.stop] = picture.palette.background

    surface = _Surface(atlas, tiles, foreground, background)
    overhang = atlas.overhang.take(tiles, axis=0)
    if np.count_nonzero(overhang):
        surface.overlay(overhang[:, 1:, 0], foreground[:, 1:])
        surface.overlay(overhang[:, :-1, 1], foreground[:, :-1], first_col=1)
    if present & cell.UNDERLINE:
        surface.overlay((attributes & cell.UNDERLINE) >> cell.UNDERLINE_SHIFT, underline_color)
    for bit, ornament in (
        (cell.STRIKETHROUGH, Ornament.STRIKETHROUGH),
        (cell.OVERLINE, Ornament.OVERLINE),
        (LINK, Ornament.UNDERLINE),
    ):
        if present & bit:
            surface.overlay(np.where(attributes & bit, ornament, BLANK), foreground)
    if cursor_cols and look.cursor in _CURSORS:
        for xs, ornaments in zip(
            (cursor_cols[:1], cursor_cols, cursor_cols[-1:]), _CURSORS[look.cursor], strict=True
        ):
            for x in xs:
                for ornament in ornaments:
                    surface.stamp(cursor_row, x, ornament, picture.palette.cursor)
    return surface.pixels.reshape(len(rows) * atlas.face.height, -1)


def image_of(pixels: Words, kind: QImage.Format = QImage.Format.Format_RGB32) -> QImage:
    """An image that shares the memory of an array, which must outlive it."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, kind)


def mix(one: int, other: int, share: float) -> int:
    """The colour that is that share of the way from one to the other."""
    channels = zip(one.to_bytes(3), other.to_bytes(3), strict=True)
    return int.from_bytes(bytes(round(start + (end - start) * share) for start, end in channels))


def _highlight(cells: Words, colors: Colors, page: int) -> None:
    _, attributes, foreground, background, _ = cells
    marked = attributes & (cell.SELECTED | MATCH) != 0
    # Text keeps its colour, unless that was chosen for a background which is now covered.
    foreground[marked & (background != page)] = colors.foreground
    background[attributes & MATCH != 0] = mix(colors.background, colors.cursor, 0.3)
    background[attributes & cell.SELECTED != 0] = colors.selection
    current = attributes & CURRENT_MATCH != 0
    foreground[current], background[current] = colors.background, colors.cursor


class _Surface:
    """Pixels by row, line within the row, column, and place within the column."""

    def __init__(self, atlas: Atlas, tiles: Tiles, foreground: Words, background: Words) -> None:
        self._atlas = atlas
        (rows, cols), (_, height, width) = tiles.shape, atlas.pixels.shape
        pixels = np.empty((rows, height, cols * width), np.uint32)
        pixels[:] = (background | OPAQUE).repeat(width, axis=1)[:, None]
        # Most lines end long before the right edge.
        if inked := tiles.any(axis=0).tobytes().rfind(1) + 1:
            ink = _ink(atlas, tiles[:, :inked], foreground[:, :inked])
            _blend(pixels.reshape(rows * height, -1), ink.reshape(rows * height, -1))
        self.pixels: Words = pixels.reshape(rows, height, cols, width)

    def overlay(self, tiles: NDArray[np.integer], colors: Words, first_col: int = 0) -> None:
        """Draws a second tile over the few cells that have one."""
        ys, xs = tiles.nonzero()
        if len(ys):
            chosen, atlas = tiles[ys, xs], self._atlas
            under = np.ascontiguousarray(self.pixels[ys, :, xs + first_col])
            ink = atlas.pixels[chosen] | (colors[ys, xs] & atlas.tint[chosen])[:, None, None]
            _blend(under.reshape(len(ys), -1), ink.reshape(len(ys), -1))
            self.pixels[ys, :, xs + first_col] = under

    def stamp(self, row: int, col: int, ornament: Ornament, color: int) -> None:
        self.pixels[row, :, col][self._atlas.pixels[ornament] != 0] = color | OPAQUE


def _ink(atlas: Atlas, tiles: Tiles, colors: Words) -> Words:
    """Glyphs in their colours, by row, line within the row, and pixel."""
    (rows, cols), (_, height, width) = tiles.shape, atlas.pixels.shape
    ink = np.empty((rows, height, cols * width), np.uint32)
    # Moving each line of a tile as one item is several times quicker than moving its pixels.
    line = np.dtype((np.void, 4 * width))
    lines = (tiles * height)[:, None] + np.arange(height)[:, None]
    atlas.pixels.view(line).take(lines, out=ink.view(line), mode="clip")
    ink |= (colors & atlas.tint.take(tiles)).repeat(width, axis=1)[:, None]
    return ink


def _blend(pixels: Words, ink: Words) -> None:
    """Qt's vectorised blend is much quicker than the same arithmetic in numpy."""
    target = image_of(pixels)
    with QPainter(target) as painter:
        painter.drawImage(0, 0, image_of(ink, QImage.Format.Format_ARGB32))
