"""How much of the hidden sessions a window keeps."""

from hivegui.workspace import spares


def has_settled(view):
    return view.position and view.history_cells and view._mirror.terminal.size == view.wanted_size()


def test_old_histories_are_freed_unless_the_user_has_a_place_in_them(app, daemon, monkeypatch):
    monkeypatch.setattr(spares, "MAX_HIDDEN_CELLS", 1)
    records = [daemon.new("sh", "-c", f"seq 500; echo {name}; cat", name=name) for name in "abcd"]
    window, views = app.open(), {}
    for record in records:
        app.show(record)
        app.wait_for_line(record.name)
        views[record.name] = view = window.stage.pane.view
        app.until(lambda view=view: has_settled(view))
        if record.name == "a":
            view.select_all()
    app.until(lambda: [session.record.name for session in window.stage.tiles] == ["a", "c", "d"])
    assert views["b"].history_cells == 0
    app.show(records[1])
    app.wait_for_line("b")
