"""Grids, splits and typing into all, in a real window."""

from functools import partial

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from hivegui.terminal.canvas import Canvas
from hivegui.theme.widgets import RowButton
from hivegui.workspace.divider import Divider
from tests.support.views import screen_text
from wire.topics.sessions import CloseSession, Size

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def five(app, daemon):
    """The window shows a. Only e is in another project."""
    (other := daemon.home / "other").mkdir()
    records = {
        name: daemon.new("cat", name=name, cwd=str(other if name == "e" else daemon.work), size=Size(150, 60))
        for name in "abcde"
    }
    app.open().resize(1240, 780)
    app.wait_for_selection("a")
    return records


def shown(app):
    app.until(lambda: len(app.window.stage.shown) == len(app.window.stage.places))
    return [tile.session.record.name for tile in app.window.stage.shown]


def walk(app, *steps):
    return "".join(app.act(f"go.{step}") or app.selected.name for step in steps)


def wait_for_tiles(app):
    shown(app)
    app.until(lambda: all(tile.pane.view.position is not None for tile in app.window.stage.shown))


def pixels(pixmap):
    return pixmap.toImage().convertToFormat(QImage.Format.Format_RGB32)


def choose(app, project, row):
    tree = app.window.sidebar.tree
    place = tree.visualRect(tree.model().item(project).child(row).index()).center()
    QTest.mouseClick(tree.viewport(), LEFT, CONTROL, place)


def test_arrows_move_by_position_and_only_typing_resizes(app, daemon, five):
    app.act("grid.project")
    assert shown(app) == list("abcd")
    wait_for_tiles(app)
    assert walk(app, "right", "right", "next", "next", "left", "previous", "next") == "bbddcac"
    app.type("hello")
    app.wait_for_line("hello")
    app.until(lambda: Size(app.selected.cols, app.selected.rows) == app.window.stage.pane.view.wanted_size())
    watched = app.window.stage.shown[1].pane.view
    QTest.mouseClick(watched, LEFT)
    assert app.selected.name == "b" and watched.hasFocus()
    app.settle()
    assert [daemon.session(five[name].id).cols for name in "bd"] == [150, 150]
    app.act("view.alone")
    assert shown(app) == ["b"]
    app.until(lambda: app.selected.cols == watched.wanted_size().cols != 150)


def test_a_chosen_set_spans_projects_and_any_grid_can_show_activity(app, five):
    for place in ((1, 0), (0, 2), (0, 1), (0, 2)):
        choose(app, *place)
    assert shown(app) == list("aeb")
    app.act("view.activity")
    tiles = app.window.stage.shown
    app.until(lambda: all(tile.activity and tile.activity.isVisible() for tile in tiles))
    assert not any(tile.pane.isVisible() for tile in tiles)
    app.act("view.activity")
    app.act("grid.activity")
    assert shown(app) == list("abcde")
    app.until(lambda: all(tile.activity and tile.activity.list.lines for tile in app.window.stage.shown))
    app.act("grid.activity")
    assert shown(app) == list("aeb")
    app.act("grid.activity")
    app.press("Return")
    assert shown(app) == ["a"] and app.window.stage.pane.view.hasFocus()


def test_typing_into_all_reaches_just_those_on_show_and_ends_when_they_change(app, daemon, five, qapp):
    choose(app, 1, 0)
    app.act("grid.broadcast")
    assert app.window.header.broadcast.text() == "Stop Typing into 2"
    assert all("typing into all" in tile.accessibleName() for tile in app.window.stage.shown)
    qapp.clipboard().setText("th")
    app.type("bo")
    app.act("edit.paste")
    qapp.clipboard().clear()
    choose(app, 0, 1)
    assert not app.window.header.broadcast.isVisible()
    app.type("!")
    daemon.wait_for_text(five["a"].id, "both!")
    daemon.wait_for_text(five["e"].id, "both")
    assert [daemon.capture(five[name].id).strip() for name in "ebc"] == ["both", "", ""]


def test_typing_into_all_ends_for_a_tile_that_keeps_its_place_in_the_next_grid(app, daemon, five):
    for row in (1, 2):
        choose(app, 0, row)
    app.act("go.1")
    app.act("grid.broadcast")
    app.type("all")
    app.act("grid.project")
    assert shown(app) == list("abcd")
    app.type("!")
    daemon.wait_for_text(five["a"].id, "all!")
    app.act("go.right")
    app.type("?")
    assert daemon.wait_for_text(five["b"].id, r"all.*\?")[0] == "all?"


def test_keys_straight_after_a_grid_opens_reach_tiles_that_were_not_there_yet(app, daemon, five):
    app.act("grid.project")
    assert [tile.session.record.name for tile in app.window.stage.shown] == ["a"]
    app.type("1")
    app.act("go.right")
    app.type("2")
    app.act("grid.broadcast")
    app.type("3")
    for name, text in zip("abcd", ("13", "23", "3", "3"), strict=True):
        daemon.wait_for_text(five[name].id, f"^{text}")


def test_a_grid_that_is_left_at_once_brings_no_more_tiles(app, five):
    app.act("grid.all")
    app.act("grid.all")
    app.settle()
    assert [session.record.name for session in app.window.stage.tiles] == ["a"]


def test_a_grid_of_100_paints_only_what_is_in_view(app, daemon):
    class Paints(QObject):
        def eventFilter(self, watched, event):
            if event.type() is QEvent.Type.Paint:
                painted.add(watched)
            return False

    records = [daemon.new("cat", name=f"s{number}") for number in range(100)]
    stage, painted, paints = app.open().stage, set(), Paints()
    app.act("grid.all")
    wait_for_tiles(app)
    in_view = len(stage.shown)
    assert 4 <= in_view == len(stage.tiles) <= 16
    app.act("grid.broadcast")
    app.wait_for_toast("every terminal in view")
    gone = stage.shown[1].findChild(Canvas)
    stage.scroll_bar.setValue(stage.scroll_bar.maximum())
    wait_for_tiles(app)
    assert shown(app)[-1] == "s99" and len(stage.tiles) <= 2 * in_view
    last = stage.shown[-1].findChild(Canvas)
    for canvas in (gone, last):
        canvas.installEventFilter(paints)
    for record in (records[1], records[-1]):
        daemon.type_line(record.id, "news")
    app.until(lambda: "news" in screen_text(stage.shown[-1].pane.view) and painted)
    assert painted == {last}
    app.type("x")
    assert stage.scroll_bar.value() == 0


def test_scrolling_leaves_the_pixels_that_a_fresh_paint_would(app, daemon):
    for number in range(14):
        daemon.new("sh", "-c", f"echo {number}; cat", name=f"s{number}")
    window = app.open()
    window.resize(900, 441)
    stage = window.stage
    app.act("grid.all")
    app.act("sidebar.focus")
    for rows in ((1,), (2, 3), (9,), (4, 3)):
        for row in rows:
            stage.scroll_bar.setValue(row)
        wait_for_tiles(app)
        area = stage.rect().translated(stage.mapTo(window, QPoint())).getRect()
        on_screen = partial(window.screen().grabWindow, window.winId(), *area)
        app.until(lambda on_screen=on_screen: pixels(on_screen()) == pixels(stage.grab()))


def test_splits_are_dragged_zoomed_restored_and_closed(app, daemon):
    daemon.new("cat", name="a")
    stage = app.open().stage
    for count, action in enumerate(("split.right", "split.down"), 2):
        app.act(action)
        app.until(lambda count=count: len(stage.shown) == count)
    left, top, bottom = stage.shown
    assert (left.height(), top.x(), bottom.x()) == (stage.height(), left.width(), left.width())
    divider = stage.findChildren(Divider)[0]
    QTest.mousePress(divider, LEFT)
    QTest.mouseMove(divider, divider.mapFrom(stage, QPoint(300, 100)))
    QTest.mouseRelease(divider, LEFT)
    assert left.width() == 300
    app.until(lambda: left.session.record.cols == left.pane.view.wanted_size().cols)
    app.act("view.alone")
    assert stage.shown == [bottom] and bottom.size() == stage.size()
    app.act("view.alone")
    app.act("grid.all")
    before = app.window.tiling.layout, app.selected.id

    app.close()
    stage = app.open().stage
    app.until(lambda: len(stage.shown) == 3)
    assert (app.window.tiling.layout, app.selected.id) == before
    assert app.window.header.mode.text() == "All sessions"
    daemon.call(CloseSession(app.selected.id))
    app.until(lambda: len(stage.shown) == 2)
    assert stage.tile is stage.shown[1] and stage.tile.height() == stage.height()


@pytest.mark.parametrize("width", [1240, 720])
def test_the_exit_card_has_room_for_its_choices(app, daemon, five, width):
    app.window.resize(width, 780)
    app.act("grid.all")
    app.until(lambda: app.window.stage.pane.view.position is not None)
    app.press("Ctrl+D")
    app.until(lambda: app.window.stage.pane.card)
    app.settle()
    card = app.window.stage.pane.card
    buttons = [button for button in card.findChildren(RowButton) if button.isVisible()]
    assert len(buttons) == 3 and card.parent().rect().contains(card.geometry())
    assert all(button.size().expandedTo(button.sizeHint()) == button.size() for button in buttons)
    daemon.run("stop", "--force")
    app.until(app.window.cut_off.isVisible)
    assert not (app.window.stage.pane and app.window.stage.pane.card)


def test_the_empty_window_offers_to_reopen_only_after_a_close(app, daemon):
    empty = app.open().stage.empty
    app.until(empty.rows["session.new"].isVisible)
    assert not empty.rows["session.reopen"].isVisible()
    daemon.call(CloseSession(daemon.new("cat").id))
    app.until(empty.rows["session.reopen"].isVisible)
