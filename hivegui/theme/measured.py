"""A label that remembers its sizes.

Qt forgets them whenever a label's parents change, and lays wrapped text out many times to find each.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel

Size = TypeVar("Size", int, QSize)
MAX_SIZES, MAX_CHARACTERS = 4096, 1000

_sizes: dict[tuple[object, ...], Any] = {}


class MeasuredLabel(QLabel):
    def sizeHint(self) -> QSize:
        return QSize(self._recall("best", super().sizeHint))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._recall("least", super().minimumSizeHint))

    def heightForWidth(self, width: int) -> int:
        return self._recall(width, lambda: QLabel.heightForWidth(self, width))

    def _recall(self, question: str | int, measure: Callable[[], Size]) -> Size:
        text = self.text()
        if not self.wordWrap() or len(text) > MAX_CHARACTERS:
            return measure()
        margins = self.contentsMargins()
        around = margins.left(), margins.top(), margins.right(), margins.bottom()
        bounds = self.minimumWidth(), self.minimumHeight(), self.maximumWidth()
        key = question, text, self.font().key(), self.textInteractionFlags(), around, bounds
        if key not in _sizes:
            if len(_sizes) >= MAX_SIZES:
                _sizes.clear()
            _sizes[key] = measure()
        size: Size = _sizes[key]
        return size
