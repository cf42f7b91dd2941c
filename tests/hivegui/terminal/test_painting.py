import random

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontDatabase

from hivegui.terminal import atlas, blinking
from hivegui.terminal.shapes import SHAPES
from hivegui.terminal.sizing import size_for
from wire.colors import DARK, LIGHT
from wire.settings import Settings
from wire.topics.sessions import MAX_COLS, MAX_ROWS, Size
from wire.topics.terminal import Resized
from wire.vt import picture

HIDE_CURSOR = "\x1b[?25l"


def ink(pixels):
    return pixels != DARK.background


def weight(pixels):
    return int((pixels & 0xFF).sum()) - pixels.size * (DARK.background & 0xFF)


def running_timers(desk):
    return [timer for timer in desk.view.findChildren(QTimer) if timer.isActive()]


def test_true_colour_is_exact(desk):
    desk.print("\x1b[48;2;1;2;3m \x1b[38;2;250;128;7m█")
    assert (desk.cell(0) == 0x010203).all()
    assert (desk.cell(1) == 0xFA8007).all()


def test_every_attribute_looks_different(desk):
    styles = ["0", "1", "2", "3", "1;3", "4", "4:2", "4:3", "4:4", "4:5", "4;58;5;1", "7", "8", "9", "53"]
    desk.print(" ".join(f"\x1b[{style}mn\x1b[m" for style in styles) + HIDE_CURSOR)
    looks = {style: desk.cell(2 * index) for index, style in enumerate(styles)}
    assert len({look.tobytes() for look in looks.values()}) == len(styles)
    assert weight(looks["1"]) > weight(looks["0"]) > weight(looks["2"]) > weight(looks["8"]) == 0


def test_an_italic_letter_leans_into_its_neighbour(desk):
    desk.print(" \x1b[1;3mW" + HIDE_CURSOR)
    assert ink(desk.cell(2)).any()


def test_a_combining_mark_is_drawn_on_its_letter(desk):
    desk.print("e e\u0301 é" + HIDE_CURSOR)
    assert (desk.cell(2) != desk.cell(0)).any()
    assert (desk.cell(2) == desk.cell(4)).all()


def test_an_emoji_keeps_its_colours_over_two_cells(desk):
    if not any("Emoji" in family for family in QFontDatabase.families()):
        pytest.skip("no emoji font is installed")
    desk.print("\x1b[34m😀" + HIDE_CURSOR)
    for half in (desk.cell(0), desk.cell(1)):
        assert ((half >> 16 > 200) & (half & 0xFF < 100)).any()


@pytest.mark.parametrize("zoom_steps", [-4, 0, 3, 9])
@pytest.mark.parametrize("box", ["┌─┐│└┘", "┏━┓┃┗┛", "╔═╗║╚╝", "╭─╮│╰╯"])
def test_a_box_has_no_gaps(desk, box, zoom_steps):
    desk.view.configure(DARK, Settings(), zoom_steps)
    desk.print("{0}{1}{2}\r\n{3} {3}\r\n{4}{1}{5}".format(*box) + HIDE_CURSOR)
    paper = np.pad(~ink(desk.pixels(0, 0, 3, 3)), 1)
    wet = np.zeros_like(paper)
    wet[1, 1] = True
    for _ in range(sum(paper.shape)):
        wet = paper & (
            wet | np.any([np.roll(wet, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
        )
    middle = paper.shape[0] // 2, paper.shape[1] // 2
    assert wet[-2, -2] and paper[middle] and not wet[middle]


def test_halves_and_quadrants_fill_the_cell_between_them(desk):
    desk.print("▀▄▌▐▚▞" + HIDE_CURSOR)
    for x in (0, 2, 4):
        assert (ink(desk.cell(x)) ^ ink(desk.cell(x + 1))).all()


def test_every_drawn_shape_has_ink(desk):
    shared = atlas.atlas_for(desk.canvas.metrics.face)
    codepoints = np.array([ord(shape) for shape in SHAPES if shape != "\u2800"], np.uint32)
    tiles = shared.tiles(codepoints, np.zeros_like(codepoints))
    assert shared.pixels[tiles].any(axis=(1, 2)).all()


def test_a_full_atlas_starts_afresh(desk, monkeypatch):
    desk.print("text 日本 e\u0301")
    before = desk.pixels()
    monkeypatch.setattr(atlas, "MAX_BYTES", 0)
    assert (desk.pixels() == before).all()


def test_glyphs_that_miss_a_frame_come_in_the_next(desk, monkeypatch):
    monkeypatch.setattr(atlas, "MAX_DRAWING_S", 0)
    atlas.atlas_for.cache_clear()
    desk.print("abcde█" + HIDE_CURSOR)
    screen, last = desk.view.screen(), desk.point(5.5, 0).toPoint()
    desk.qtbot.waitUntil(
        lambda: screen.grabWindow(desk.view.winId()).toImage().pixel(last) & 0xFFFFFF == DARK.foreground
    )


def test_cursor_shapes(desk):
    def cursor(style):
        desk.print(f"\x1b[{style} q")
        return desk.cell(0) == DARK.cursor

    assert cursor(2).all()
    assert (underline := cursor(4))[-1].all() and not underline[0].any()
    assert (bar := cursor(6))[:, 0].all() and not bar[:, -1].any()
    desk.view.clearFocus()
    assert (hollow := cursor(2))[0].all() and hollow[:, -1].all() and not hollow[3, 3]


def test_an_echo_is_painted_at_once_and_only_around_itself(desk):
    desk.print("one\r\ntwo\r\n")
    desk.next_frame()
    desk.painted.clear()
    desk.qtbot.keyClick(desk.view, Qt.Key.Key_A)
    desk.print("a")
    assert desk.painted == [desk.canvas.metrics.rect(0, 2, 4, 1)]


def test_partial_repaints_leave_what_a_whole_one_would(desk):
    pieces = [
        "\x1b[3mWf",
        "\x1b[m日本",
        "😀",
        "e\u0301",
        "e\u0300",
        "\x1b[44m x",
        "\x1b[K",
        "\x1b[P",
        "\x1b[4m★",
    ]
    choose = random.Random(1)
    screen = desk.view.screen()
    for _ in range(60):
        desk.qtbot.keyClick(desk.view, Qt.Key.Key_A)
        desk.print(f"\x1b[{choose.randint(1, 2)};{choose.randint(1, 12)}H{choose.choice(pieces)}")
        patched = screen.grabWindow(desk.view.winId()).toImage()
        desk.canvas.repaint()
        assert patched == screen.grabWindow(desk.view.winId()).toImage()
    assert patched.pixel(0, 0) & 0xFFFFFF == DARK.background


@pytest.mark.parametrize("rows", [8, 5])
def test_scrolled_pixels_are_what_a_whole_repaint_would_leave(desk, rows):
    pieces = [
        "\r\n",
        "\r\n\r\n",
        "\r\n\x1b[3mWf日本",
        "\r\ne\u0301",
        "\r\ne\u0300",
        "\x1b[44m x\x1b[m",
        "\x1b7\x1b[4Hup\x1b8",
    ]
    choose, screen = random.Random(1), desk.view.screen()
    desk.view.set_only_watched(True)
    desk.resize(Size(30, rows))
    desk.print_lines(10)
    for _ in range(40):
        desk.qtbot.keyClick(desk.view, Qt.Key.Key_A)
        desk.print("".join(choose.choices(pieces, k=2)))
        desk.next_frame()
        patched = screen.grabWindow(desk.view.winId()).toImage()
        desk.view.repaint()
        assert patched == screen.grabWindow(desk.view.winId()).toImage()
    desk.painted.clear()
    desk.print("\r\nmore")
    desk.next_frame()
    assert desk.painted[0].height() <= 2 * desk.cell_px[1]


def test_text_stays_legible_on_a_background_from_another_theme(desk):
    desk.view.configure(LIGHT, Settings())
    desk.print("\x1b[48;2;48;50;54mM█\x1b[8mM" + HIDE_CURSOR)
    assert (desk.cell(0) & 0xFF).max() > 0xA0
    assert (desk.cell(1) == LIGHT.foreground).all() and (desk.cell(2) == 0x303236).all()


@pytest.mark.parametrize("colors", [DARK, LIGHT], ids=["dark", "light"])
def test_black_and_white_can_be_read_on_every_bar_and_hidden_text_stays_hidden(desk, colors):
    desk.view.configure(colors, Settings())
    bars = [f"\x1b[{ink};{paper}m#" for ink in (30, 39) for paper in range(41, 47)]
    desk.print("".join(bars) + "\x1b[39;40m#\x1b[32;42m#" + HIDE_CURSOR)
    lightness = desk.pixels(cols=14, rows=1)[..., None].view(np.uint8) @ [0.114, 0.587, 0.299, 0]
    *read, hidden = map(np.ptp, np.hsplit(lightness, 14))
    assert min(read) > 60 and hidden == 0


def test_white_text_can_be_read_on_a_light_page_and_white_is_still_a_pale_background(desk):
    desk.view.configure(LIGHT, Settings())
    desk.print("\x1b[37mM\x1b[97mM\x1b[37;47mM" + HIDE_CURSOR)
    assert all((desk.cell(x) & 0xFF).min() < 0x70 for x in (0, 1))
    assert (desk.cell(2) == LIGHT.ansi[7]).all()


def test_a_watched_view_shows_the_question_of_a_program_that_hides_its_cursor(desk):
    desk.view.set_only_watched(True)
    desk.resize(Size(20, 3))
    desk.print("\x1b[?1049h\x1b[7H█ Proceed?\x1b[1;39H" + HIDE_CURSOR)
    assert (desk.cell(0, 2) == DARK.foreground).all()


def test_a_burst_costs_one_frame(desk):
    desk.next_frame()
    desk.painted.clear()
    for _ in range(200):
        desk.print("x")
    desk.next_frame()
    assert len(desk.painted) == 1


def test_blinking_ends_so_that_an_idle_view_is_still(desk, monkeypatch):
    monkeypatch.setattr(blinking, "PHASES", 2)
    desk.print("\x1b[5mX" + HIDE_CURSOR)
    desk.canvas._blinker.setInterval(100_000)
    assert ink(desk.cell(0)).any()
    desk.canvas._blinker.timeout.emit()
    assert not ink(desk.cell(0)).any()
    desk.canvas._blinker.timeout.emit()
    assert ink(desk.cell(0)).any()
    desk.qtbot.waitUntil(lambda: not running_timers(desk))


def test_a_hidden_view_does_nothing_and_catches_up_when_shown(desk):
    desk.view.hide()
    desk.print_lines(3000)
    desk.view.rest()
    desk.qtbot.waitUntil(lambda: not running_timers(desk))
    desk.print("\x1b[48;2;1;2;3m\x1b[2J" + HIDE_CURSOR)
    assert not running_timers(desk)
    desk.view.show()
    assert (desk.pixels() == 0x010203).all()


def test_a_synchronised_update_that_never_ends_is_shown_after_a_while(desk, monkeypatch):
    monkeypatch.setattr(picture, "MAX_HOLD_S", 0.05)
    desk.print(HIDE_CURSOR)
    desk.next_frame()
    desk.painted.clear()
    desk.print("\x1b[?2026h█")
    desk.qtbot.waitUntil(lambda: bool(desk.painted))
    assert ink(desk.cell(0)).all()


def test_a_synchronised_update_that_runs_out_during_a_frame_is_shown(desk, monkeypatch):
    update = picture.Picture.update

    def update_and_run_out(self, cropper):
        damage, self._held_until = update(self, cropper), 0.0
        return damage

    desk.print(HIDE_CURSOR)
    desk.next_frame()
    desk.painted.clear()
    monkeypatch.setattr(picture, "MAX_HOLD_S", 0.05)
    monkeypatch.setattr(picture.Picture, "update", update_and_run_out)
    desk.print("\x1b[?2026h█")
    desk.qtbot.waitUntil(lambda: bool(desk.painted))


def test_a_new_scheme_recolours_what_is_there(desk):
    desk.print("\x1b[41m \x1b[m ")
    desk.view.configure(LIGHT, Settings())
    assert (desk.cell(0) == LIGHT.ansi[1]).all() and (desk.cell(1) == LIGHT.background).all()


def test_dragging_an_edge_crops_around_the_cursor_and_then_asks_once(desk):
    desk.print_lines(7)
    for rows in (7, 6, 5, 4):
        desk.resize(Size(30, rows))
    assert desk.sizes == []
    assert (desk.cell(0, 3) == DARK.cursor).all()
    desk.qtbot.waitUntil(lambda: bool(desk.sizes))
    desk.view.apply(Resized("s", Size(30, 4)))
    assert desk.sizes == [Size(30, 4)]


def test_a_size_chosen_elsewhere_stands_until_the_view_is_focused(desk):
    desk.qtbot.waitUntil(lambda: not running_timers(desk))
    desk.view.apply(Resized("s", Size(100, 30)))
    desk.next_frame()
    assert desk.sizes == []
    desk.view.clearFocus()
    desk.view.setFocus()
    assert desk.sizes == [desk.size]


def test_sizes_follow_zoom_and_stay_within_the_limits(desk):
    pixels = desk.view.size()
    assert size_for(pixels, Settings()) == desk.view.wanted_size() == desk.size
    assert size_for(pixels, Settings(), zoom_steps=3).cols < desk.size.cols
    assert size_for(pixels * 1000, Settings()) == Size(MAX_COLS, MAX_ROWS)
    assert size_for(pixels * 0, Settings()) == Size(2, 1)
