"""Moves what a widget has painted, so that it need paint only what comes into view."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QWidget


def slide(widget: QWidget, area: QRect, by: QPoint) -> None:
    """The widget must be opaque. Its children stay where they are."""
    if by.isNull():
        return
    widget.scroll(by.x(), by.y(), area)
    for child in widget.children():
        if isinstance(child, QWidget) and child.isVisible() and area.intersects(child.geometry()):
            # Qt has moved their pixels with the rest.
            widget.update(child.geometry())
            widget.update(child.geometry().translated(by))
