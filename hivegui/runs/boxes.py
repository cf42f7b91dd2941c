"""Finds which of thousands of things lie in a small part of the plane, without a loop over them all."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

import numpy
from PySide6.QtCore import QRect, QRectF

Thing = TypeVar("Thing")


class Boxes(Generic[Thing]):
    def __init__(self, things: Sequence[Thing] = (), bounds: Iterable[QRect | QRectF] = ()) -> None:
        self._things = things
        self._edges = numpy.array([box.getCoords() for box in bounds], float).reshape(-1, 4).T

    def touching(self, *areas: QRectF) -> list[Thing]:
        """In the order in which they were given."""
        left, top, right, bottom = self._edges
        is_hit = numpy.zeros(len(self._things), bool)
        for area in areas:
            is_across = (left <= area.right()) & (right >= area.left())
            is_hit |= is_across & (top <= area.bottom()) & (bottom >= area.top())
        return [self._things[index] for index in numpy.flatnonzero(is_hit).tolist()]
