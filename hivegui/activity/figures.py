"""A row of large figures, each under its caption."""

from PySide6.QtWidgets import QWidget

from hivegui.theme.tokens import LARGE_TEXT, SMALL_TEXT, XS, L, M
from hivegui.theme.widgets import BOLD, Label, column, row


class Figures(QWidget):
    def __init__(self, *captions: str) -> None:
        super().__init__()
        self.labels = {caption: Label(size_px=LARGE_TEXT, weight=BOLD) for caption in captions}
        cells = (
            column(Label(caption, "faint", SMALL_TEXT), label, gap=2)
            for caption, label in self.labels.items()
        )
        self.setLayout(row(*cells, margins=(L, M, L, XS)))

    def show_values(self, *values: str) -> None:
        for label, value in zip(self.labels.values(), values, strict=True):
            label.setText(value)
