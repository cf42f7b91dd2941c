"""How every sheet comes and goes."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit


def on_screen(window):
    return window.screen().grabWindow(window.winId()).toImage().convertToFormat(QImage.Format.Format_RGB32)


def test_a_sheet_has_the_keys_at_once_and_leaves_no_stale_pixel(app, daemon):
    window = app.open()

    def wait_for_corner(is_dimmed):
        app.until(lambda: (on_screen(window).pixel(0, 0) != clear) == is_dimmed)
        app.until(lambda: on_screen(window) == window.grab().toImage())

    app.settle()
    clear = window.grab().toImage().pixel(0, 0)
    app.act("palette.open")
    app.type("add host")
    assert app.sheet.query.text() == "add host"
    wait_for_corner(is_dimmed=True)
    app.type("\nme@there")
    fields = app.sheet.findChildren(QLineEdit)
    assert fields[0].text() == "me@there"
    wait_for_corner(is_dimmed=True)
    assert [field.height() for field in fields] == [field.sizeHint().height() for field in fields]
    for closings in (("Escape",), ("Ctrl+Shift+K", "Escape")):
        app.press(*closings)
        app.until(window.sheets.isHidden)
        wait_for_corner(is_dimmed=False)
    app.act("help.shortcuts")
    before = window.styleSheet()
    app.act("theme.dark" if window.palette().base().color().lightness() > 127 else "theme.light")
    app.until(lambda: window.styleSheet() != before)
    wait_for_corner(is_dimmed=True)
