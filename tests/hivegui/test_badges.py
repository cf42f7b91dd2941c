"""The grant in the window, and the tags on a session's row."""

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QToolTip

from tests.support.standin import install
from wire.rights import Grant


def row_of(app):
    return app.window.sidebar.tree.items.index_of(app.window.selection.session)


def described(app):
    app.settle()
    return row_of(app).data(Qt.ItemDataRole.AccessibleDescriptionRole)


def test_a_grant_is_ticked_in_the_launcher_changed_in_the_palette_and_shown(app, hive):
    install(hive, "claude")
    hive.start()
    hive.shell()
    app.open()
    assert "Granted" not in described(app)
    app.act("session.new")
    app.type("claude")
    app.until(lambda: app.sheet.choice.key == "claude")
    app.press("Alt+M", "Return")
    app.wait_for_selection("claude")
    assert "Granted direct" in described(app)

    app.act("palette.open")
    app.type("change what this session may do\n")
    assert app.sheet.choice.key == "direct"
    app.press("Down", "Return")
    app.until(lambda: not app.sheet)
    assert "Granted manage" in described(app)
    assert hive.session(app.selected.id).grant == "manage"


def test_tags_give_way_to_the_name_and_are_still_described(app, daemon, qapp):
    daemon.shell(name="api")
    window = app.open()
    tree, session = window.sidebar.tree, window.selection.session

    def painted(width_px, name):
        tags = {"queued": 3, "waiting_for": "the slot <b>build</b>", "grant": Grant.NONE, "idea": "1"}
        session.host.sessions[session.id] = replace(session.record, name=name, **tags)
        session.host.session_changed.emit(session)
        window.sidebar.setFixedWidth(width_px)
        window.grab()
        return {badge.icon: place for badge, place in tree.itemDelegate().badges[session]}

    app.settle()
    assert list(painted(180, "a rather long name for a session")) == ["mail"]
    # Not after settling, when news from the daemon could replace the record.
    description = row_of(app).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    assert all(words in description for words in ("3 messages queued", "Granted none", "from an idea"))
    places = painted(500, "api")
    assert list(places) == ["mail", "hourglass", "lock", "lightbulb"]
    point = places["hourglass"].center()
    qapp.sendEvent(tree.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, tree.mapToGlobal(point)))
    assert (
        QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText() == "Waiting for the slot <b>build</b>"
    )
