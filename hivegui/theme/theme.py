"""The palette in force, which follows the settings and the desktop."""

import fontpkg_inter
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QWidget

from hivegui.model.preferences import Preferences
from hivegui.theme import tokens
from hivegui.theme.palettes import palette_for
from hivegui.theme.stylesheet import qt_palette, stylesheet
from wire.colors import DARK_SCHEMES, LIGHT_SCHEMES


class Theme(QObject):
    changed = Signal()
    # With the style sheet.
    _styled = Signal(str)

    def __init__(self, app: QApplication, preferences: Preferences) -> None:
        super().__init__(preferences)
        self._app = app
        self._preferences = preferences
        QFontDatabase.addApplicationFont(str(fontpkg_inter.ROOT / "files" / "Inter[opsz,wght].ttf"))
        app.setStyle("Fusion")
        app.setFont(tokens.font())
        self._apply(self._wanted())
        preferences.changed.connect(self._follow)
        app.styleHints().colorSchemeChanged.connect(self._follow)

    def dress(self, wearer: QWidget | QApplication) -> None:
        """Gives it the style sheet. A window's is cheaper: an app's is applied again at each reparenting."""
        wearer.setStyleSheet(stylesheet(self.palette))
        self._styled.connect(wearer.setStyleSheet)

    def _wanted(self) -> tokens.Palette:
        chosen = self._preferences.settings.appearance
        desktop_is_light = self._app.styleHints().colorScheme() is Qt.ColorScheme.Light
        is_light = chosen.theme == "light" or (chosen.theme == "system" and desktop_is_light)
        scheme = LIGHT_SCHEMES[chosen.light_scheme] if is_light else DARK_SCHEMES[chosen.dark_scheme]
        return palette_for(scheme.colors)

    def _follow(self) -> None:
        if (wanted := self._wanted()) is not self.palette:
            self._apply(wanted)
            self.changed.emit()

    def _apply(self, palette: tokens.Palette) -> None:
        self.palette = palette
        self._app.setPalette(qt_palette(palette))
        self._styled.emit(stylesheet(palette))
