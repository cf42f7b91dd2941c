"""The tokens as Qt wants them: a style sheet and a palette.

A widget picks its look with the properties `role` and `tone`. No rule matches every widget, so the
terminal never pays for the style sheet.
"""

from typing import get_args

from PySide6.QtGui import QColor, QPalette

from hivegui.theme.tokens import CARD_RADIUS, RADIUS, XL, XS, L, M, Palette, S, Tone


def qt_palette(p: Palette) -> QPalette:
    result = QPalette(QColor(p.raised), QColor(p.canvas))
    role = QPalette.ColorRole
    for roles, color in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), QColor(p.text)),
        ((role.Base,), QColor(p.canvas)),
        ((role.AlternateBase,), QColor(p.hover)),
        ((role.BrightText,), QColor(p.muted)),
        ((role.PlaceholderText,), QColor(p.faint)),
        ((role.Highlight,), QColor(p.terminal.selection)),
        ((role.Mid,), QColor(p.strong_line)),
        ((role.Accent,), QColor(p.accent)),
        ((role.Shadow,), QColor(p.scrim)),
    ):
        for each in roles:
            result.setColor(each, color)
    return result


def stylesheet(p: Palette) -> str:
    tones = "\n".join(f'[tone="{tone}"] {{ color: {getattr(p, tone)}; }}' for tone in get_args(Tone))
    return f"""
[role="sidebar"] {{ background: {p.sidebar}; }}
[role="banner"] {{ background: {p.accent_wash}; border-bottom: 1px solid {p.line}; }}
[role="card"] {{ background: {p.raised}; border: 1px solid {p.strong_line}; border-radius: {CARD_RADIUS}px; }}
[role="bar"] {{ background: {p.raised}; border: solid {p.line}; border-width: 1px 0; }}
[role="aside"] {{ background: {p.sidebar}; border-left: 1px solid {p.line}; }}
[role="request"] {{ border: 1px solid {p.strong_line}; border-radius: {S}px; }}
[role="request"][chosen="true"] {{ border-color: {p.accent}; background: {p.hover}; }}
[role="code"] {{ background: {p.canvas}; border: 1px solid {p.line}; border-radius: {RADIUS}px; }}
[role="rule"] {{ background: {p.strong_line}; }}
[role="hairline"] {{ background: {p.chosen}; }}
QSplitter::handle {{ background: {p.line}; }}
QTreeView[role="list"], QListView[role="list"], QScrollArea, [role="clear"] {{
    background: transparent; border: none; outline: none;
}}

QLineEdit, QPlainTextEdit {{
    color: {p.text}; background: {p.canvas}; border: 1px solid {p.strong_line};
    border-radius: {RADIUS}px; padding: {RADIUS}px {S}px; placeholder-text-color: {p.faint};
}}
QPlainTextEdit {{ padding: {S}px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {p.accent}; }}
QPlainTextEdit[role="prompt"] {{ background: {p.raised}; border-radius: {S}px; padding: {S}px {M}px; }}
QPlainTextEdit[role="prompt"]:focus {{ border-color: {p.faint}; }}
QLineEdit:disabled {{ color: {p.faint}; }}
QLineEdit[role="query"] {{ background: transparent; border: none; padding: {M}px 0; }}

QPushButton {{
    color: {p.text}; background: {p.hover}; border: 1px solid {p.strong_line};
    border-radius: {RADIUS}px; padding: {RADIUS}px {M}px; outline: none;
}}
QPushButton:hover {{ background: {p.chosen}; }}
QPushButton:focus {{ border-color: {p.accent}; }}
QPushButton[role="primary"] {{
    color: {p.on_accent}; background: {p.accent_fill}; border-color: {p.accent_fill};
}}
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus {{ border-color: {p.text}; }}
QPushButton[role="floating"] {{ background: {p.raised}; }}
QPushButton[role="floating"]:hover {{ border-color: {p.faint}; }}
QPushButton[role="danger"] {{ color: {p.bad}; }}
QPushButton[small="true"] {{ padding: {XS}px {M - 2}px; }}
QPushButton:disabled, QPushButton[role="primary"]:disabled {{
    color: {p.faint}; background: {p.hover}; border-color: {p.line};
}}
QPushButton[role="call"] {{ background: {p.accent_wash}; border-color: {p.line}; padding: 0; }}
QPushButton[role="call"]:hover {{ border-color: {p.accent}; }}
QPushButton[role="row"] {{ background: transparent; border-color: transparent; padding: 0; }}
QPushButton[role="row"]:hover {{ background: {p.hover}; }}

QToolButton {{
    color: {p.muted}; background: transparent; border: none; border-radius: {RADIUS}px; padding: {XS}px;
}}
QToolButton:hover, QToolButton:focus {{ background: {p.hover}; }}
QToolButton:pressed, QToolButton:checked {{ background: {p.chosen}; }}
QToolButton::menu-indicator {{ image: none; }}

QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {p.strong_line}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: {XL + S}px; }}
QScrollBar::handle:horizontal {{ min-width: {XL + S}px; }}
QScrollBar::handle:hover, QScrollBar::handle:pressed {{ background: {p.faint}; }}
QScrollBar::handle:disabled, QAbstractScrollArea::corner {{ background: transparent; border: none; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}

QMenu {{ color: {p.text}; background: {p.raised}; border: 1px solid {p.strong_line}; padding: {XS}px; }}
QMenu::item {{ padding: {RADIUS}px {L}px {RADIUS}px {M}px; border-radius: {XS}px; min-width: 120px; }}
QMenu::item:selected {{ background: {p.chosen}; }}
QMenu::item:disabled {{ color: {p.faint}; }}
QMenu::icon, QMenu::indicator {{ left: {S}px; }}
QMenu::separator {{ height: 1px; background: {p.strong_line}; margin: {XS}px {S}px; }}
QToolTip {{ color: {p.text}; background: {p.raised}; border: 1px solid {p.strong_line}; padding: {XS}px; }}
{_controls(p)}
{tones}
"""


def _controls(p: Palette) -> str:
    return f"""
QComboBox, QAbstractSpinBox {{
    color: {p.text}; background: {p.canvas}; border: 1px solid {p.strong_line};
    border-radius: {RADIUS}px; padding: {RADIUS}px {S}px; outline: none;
}}
QComboBox {{ combobox-popup: 0; padding-left: {S + 2}px; }}
QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {p.accent}; }}
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{
    width: {XL}px; border: none; background: transparent;
}}
QComboBox QAbstractItemView {{
    color: {p.text}; background: {p.raised}; border: 1px solid {p.strong_line}; outline: none;
}}
QComboBox QAbstractItemView::item {{ padding: {RADIUS}px {S}px; }}
QComboBox QAbstractItemView::item:selected {{
    color: {p.text}; background: {p.chosen};
}}

[role="segments"] {{ background: {p.canvas}; border: 1px solid {p.strong_line}; border-radius: {S}px; }}
QPushButton[role="segment"] {{
    color: {p.muted}; background: transparent; border-color: transparent; padding: {XS}px {M}px;
}}
QPushButton[role="segment"]:hover {{ color: {p.text}; }}
QPushButton[role="segment"]:checked {{ color: {p.text}; background: {p.chosen}; }}
QPushButton[role="segment"]:disabled {{ color: {p.strong_line}; }}
QPushButton[role="segment"]:focus {{ border-color: {p.accent}; }}

QTabWidget::pane {{ border: none; border-top: 1px solid {p.strong_line}; }}
QTabBar {{ qproperty-drawBase: 0; outline: none; }}
QTabBar::tab {{
    color: {p.muted}; background: transparent; padding: {S}px {M}px; border-bottom: 2px solid transparent;
}}
QTabBar::tab:hover {{ color: {p.text}; }}
QTabBar::tab:selected {{ color: {p.text}; border-bottom-color: {p.accent}; }}
QTabBar::tab:focus {{ background: {p.hover}; }}

QHeaderView {{ background: transparent; }}
QHeaderView::section, QTableCornerButton::section {{
    color: {p.faint}; background: transparent; padding: {XS}px {S}px;
    border: none; border-bottom: 1px solid {p.strong_line};
}}
"""
