"""Where the cells of a grid and the parts of a split lie, and which lies beside which."""

import math
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from hivegui.model.splits import Leaf, Split, Tree

MIN_CELL_PX = (300, 170)
# The width over the height at which a terminal reads best.
BEST_SHAPE = 1.4


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Direction(Enum):
    LEFT = (-1, 0)
    RIGHT = (1, 0)
    UP = (0, -1)
    DOWN = (0, 1)


class Grid(NamedTuple):
    """It scrolls by whole rows, so no tile is ever cut off."""

    cells: int
    cols: int
    rows_in_view: int

    @classmethod
    def fit(cls, cells: int, width: int, height: int) -> "Grid":
        most_cols, most_rows = max(1, width // MIN_CELL_PX[0]), max(1, height // MIN_CELL_PX[1])
        shapes = [cls(cells, cols, max(1, math.ceil(cells / cols))) for cols in range(1, most_cols + 1)]
        return max(
            (grid for grid in shapes if grid.rows_in_view <= most_rows),
            key=lambda grid: min(width / grid.cols / BEST_SHAPE, height / grid.rows_in_view),
            default=cls(cells, most_cols, most_rows),
        )

    @property
    def hidden_rows(self) -> int:
        return max(0, math.ceil(self.cells / self.cols) - self.rows_in_view)

    def in_view(self, top_row: int) -> range:
        return range(top_row * self.cols, min(self.cells, (top_row + self.rows_in_view) * self.cols))

    def around(self, index: int) -> range:
        """The cells of its row, and of the rows above and below."""
        row = index // self.cols
        return range(max(0, row - 1) * self.cols, min(self.cells, (row + 2) * self.cols))

    def box(self, index: int, top_row: int, width: int, height: int) -> Box:
        row, col = divmod(index, self.cols)
        # A short last row spreads out, unless scrolling would then make the columns jump.
        cols = self.cols if self.hidden_rows else min(self.cols, self.cells - row * self.cols)
        left, right = (width * edge // cols for edge in (col, col + 1))
        # A row keeps its height as it scrolls.
        origin, top, bottom = (height * edge // self.rows_in_view for edge in (top_row, row, row + 1))
        return Box(left, top - origin, right - left, bottom - top)


def halves(split: Split, box: Box) -> tuple[Box, Box]:
    x, y, width, height = box
    if split.sideways:
        cut = round(width * split.share)
        return Box(x, y, cut, height), Box(x + cut, y, width - cut, height)
    cut = round(height * split.share)
    return Box(x, y, width, cut), Box(x, y + cut, width, height - cut)


def spread(tree: Tree, box: Box) -> Iterator[tuple[Tree, Box]]:
    """Every leaf and split, with its space."""
    yield tree, box
    if isinstance(tree, Split):
        for side, half in zip((tree.first, tree.second), halves(tree, box), strict=True):
            yield from spread(side, half)


def neighbour(boxes: dict[Leaf, Box], start: Leaf, direction: Direction) -> Leaf | None:
    """The nearest that way. Above a gap in a grid's last row, down leads to the last tile."""
    here_back, here_front, here_low, here_high = _facing(boxes[start], direction)
    ranked = []
    for index, (leaf, box) in enumerate(boxes.items()):
        back, _, low, high = _facing(box, direction)
        overlap = min(high, here_high) - max(low, here_low)
        if leaf != start and back >= here_front > here_back and (overlap > 0 or direction is Direction.DOWN):
            ranked.append((overlap <= 0, back, -overlap, index, leaf))
    return min(ranked)[-1] if ranked else None


def _facing(box: Box, direction: Direction) -> tuple[int, int, int, int]:
    """Its back and front edges along the direction, and its two sides."""
    across, down = direction.value
    xs, ys = (box.x, box.x + box.width), (box.y, box.y + box.height)
    along, sides = (xs, ys) if across else (ys, xs)
    back, front = sorted(edge * (across + down) for edge in along)
    return back, front, *sides
