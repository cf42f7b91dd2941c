"""Which hidden tiles a window lets go of. The rest stay ready to return."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hivegui.workspace.tile import Tile

# A whole grid on a large screen.
MAX_HIDDEN_TILES = 35
# Two full histories of the default length. One takes 20 MB when plain, and 37 MB when coloured.
MAX_HIDDEN_CELLS = 5_500_000


def surplus(hidden: "list[Tile]") -> "list[Tile]":
    """Of these, in which the one shown last comes first."""
    unwanted, cells = hidden[MAX_HIDDEN_TILES:], 0
    for tile in hidden[:MAX_HIDDEN_TILES]:
        # The daemon can send a history again, but not the user's place in it.
        if tile.pane and not tile.pane.view.holds_place and (own := tile.pane.view.history_cells):
            if cells and cells + own > MAX_HIDDEN_CELLS:
                unwanted.append(tile)
            else:
                cells += own
    return unwanted
