"""Composes pixels from a picture's cells, and puts them on a widget."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion, QTransform

from hivegui.terminal.atlas import Atlas
from hivegui.terminal.compositor import REACH, Look, compose, image_of
from hivegui.terminal.metrics import Metrics
from hivegui.terminal.stills import STILLS
from wire.vt.picture import Picture

# Rows are composed in bands of about this size. Each costs some fifty array operations, however small.
BAND_PIXELS = 500_000


def paint_cells(
    painter: QPainter,
    event: QPaintEvent,
    metrics: Metrics,
    atlas: Atlas,
    picture: Picture,
    look: Look,
    is_changing: bool,
) -> list[int]:
    """Gives the rows that it painted, and leaves the painter in device pixels from the terminal's corner."""
    crop, (width, height), (left, top) = picture.crop, metrics.cell_px, metrics.origin_px
    above, shown, before = crop.rows.start, len(crop.rows), crop.cols.start
    region, grid = event.region(), metrics.rect(0, 0, len(crop.cols), shown)
    rows = sorted(
        {y + above for rect in _rects(region & grid) for y in metrics.rows_under(rect) if 0 <= y < shown}
    )
    atlas.start_frame()
    under = metrics.cols_under(event.rect())
    part = widened(range(under.start + before, under.stop + before), crop.cols)
    if not is_changing and 2 * len(part) > len(crop.cols):
        part = crop.cols
    band_rows = max(1, BAND_PIXELS // (max(1, len(part)) * width * height))
    # Output seldom repeats. What is uncovered or shown again does.
    draw = compose if is_changing else partial(STILLS.compose, ratio=metrics.ratio)
    if not (metrics.is_whole and grid.contains(event.rect())):
        # The grid's edge may lie within a logical pixel, and then all of `grid` is filled first.
        for rect in _rects(region - grid if metrics.is_whole else region):
            painter.fillRect(rect, QColor(picture.palette.background))
    if metrics.ratio != 1:
        _use_device_pixels(painter)
    painter.translate(left - before * width, top - above * height)
    for first in range(0, len(rows), band_rows):
        band = rows[first : first + band_rows]
        pixels = draw(atlas, picture, band, part, look)
        image, line = image_of(pixels), 0
        for run in runs(band):
            painter.drawImage(part.start * width, run.start * height, image, 0, line, -1, len(run) * height)
            line += len(run) * height
    return rows


def _use_device_pixels(painter: QPainter) -> None:
    """Undoes the screen's scale, so that images are copied and never resampled."""
    device = painter.deviceTransform()
    corner = QTransform.fromTranslate(math.floor(device.dx() + 0.5), math.floor(device.dy() + 0.5))
    painter.setWorldTransform(corner * device.inverted()[0])


def widened(cols: range, within: range) -> range:
    return range(max(within.start, cols.start - REACH), min(cols.stop + REACH, within.stop))


def _rects(region: QRegion) -> Iterable[QRect]:
    # PySide's stubs leave out that a region can be iterated.
    return cast(Iterable[QRect], region)


def runs(rows: list[int]) -> Iterator[range]:
    """Sorted rows as ranges without gaps."""
    start = 0
    for index, row in enumerate(rows):
        if index + 1 == len(rows) or rows[index + 1] != row + 1:
            yield range(rows[start], row + 1)
            start = index + 1
