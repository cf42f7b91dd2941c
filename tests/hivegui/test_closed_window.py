"""What a window leaves behind."""

import gc
import weakref


def test_a_closed_window_frees_its_terminals_with_no_search_for_cycles(app, daemon):
    daemon.new("cat")
    window = app.open()
    app.until(lambda: window.stage.pane and window.stage.pane.view.position is not None)
    terminal = weakref.ref(window.stage.pane.view._mirror.terminal)
    gc.disable()
    try:
        window.close()
        assert terminal() is None
    finally:
        gc.enable()
