"""How every sheet comes and goes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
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


def test_keys_reach_a_sheet_that_is_still_being_made(app, daemon):
    session = daemon.shell()
    window = app.open()
    app.show(session)

    def open_and_press(action, *keys, modifiers=Qt.KeyboardModifier.NoModifier):
        # Not through the driver, which finishes the sheet first.
        window.keymap.trigger(action)
        assert not window.sheets.sheet.isVisible()
        for key in keys:
            QTest.keyClick(window.windowHandle(), key, modifiers)

    open_and_press("settings.shortcuts", *"zoom")
    assert app.sheet.page.query.text() == "zoom"
    open_and_press("session.new", Qt.Key.Key_W, modifiers=Qt.KeyboardModifier.AltModifier)
    assert app.sheet.place.tick.isChecked()
    open_and_press("library.roles", Qt.Key.Key_Escape)
    assert not app.sheet
    for action in ("settings.plugins", "library.roles"):
        window.keymap.trigger(action)
        app.until(lambda: window.sheets.sheet.updatesEnabled() and window.sheets.sheet.isVisible())
        app.until(lambda: on_screen(window) == window.grab().toImage())
