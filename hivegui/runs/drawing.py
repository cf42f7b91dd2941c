"""Where the graph's cards and lines lie, before any panning or zooming."""

import itertools
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF
from PySide6.QtGui import QPainterPath

from hivegui.runs.boxes import Boxes
from hivegui.runs.cards import CARD_PX
from hivegui.runs.layers import Link, Spot, arrange
from hivegui.theme.tokens import XS, S
from wire.topics.tasks import Task

NODE_PX, LAYER_PX, ROW_PX = 184, 236, CARD_PX + 20


class Line(NamedTuple):
    ends: tuple[str, str]
    curve: QPainterPath
    straight: QLineF


class Drawing:
    def __init__(self, tasks: Collection[Task] = ()) -> None:
        spots, links = arrange({task.id: task.depends_on for task in tasks})
        lines = [_line(link) for link in links]
        self.nodes = {task_id: _node(spot) for task_id, spot in spots.items()}
        self.cards = Boxes(list(self.nodes), self.nodes.values())
        self.lines = Boxes(lines, (line.curve.controlPointRect() for line in lines))
        self.bounds = QRect()
        for node in self.nodes.values():
            self.bounds |= node
        self.dependants: dict[str, list[str]] = defaultdict(list)
        for task in tasks:
            for need in task.depends_on:
                self.dependants[need].append(task.id)


def _node(spot: Spot) -> QRect:
    return QRect(spot[0] * LAYER_PX, round(spot[1] * ROW_PX), NODE_PX, CARD_PX)


def _line(link: Link) -> Line:
    boxes = [QRectF(_node(spot)) for spot in link.route]
    curve = QPainterPath(start := QPointF(boxes[0].right(), boxes[0].center().y()))
    for left, right in itertools.pairwise(boxes):
        middle, top, bottom = (left.right() + right.left()) / 2, left.center().y(), right.center().y()
        curve.lineTo(left.right(), top)
        curve.cubicTo(middle, top, middle, bottom, right.left() - S, bottom)
    curve.lineTo(tip := curve.currentPosition() + QPointF(S - 1, 0))
    for side in (-XS, XS):
        curve.moveTo(tip + QPointF(-XS - 1, side))
        curve.lineTo(tip)
    return Line((link.source, link.target), curve, QLineF(start, tip))
