"""Light and dark colours, the style sheet made from them, and icons in those colours."""

from functools import cache
from string import Template
from typing import cast

import cv2
from PySide6.QtCore import QRectF, QSettings, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QPushButton

from sigdesk.paths import RESOURCES
from sigdesk.vision.image import Image

# name: (light, dark). A tone is accent, good, warn, bad or muted; each has a "_soft" background.
COLOURS = {
    "window": ("#f4f5f7", "#15181d"),
    "surface": ("#ffffff", "#1d2128"),
    "sunken": ("#e4e7ec", "#0f1115"),
    "hover": ("#eaedf1", "#282d37"),
    "line": ("#dcdfe5", "#2d333d"),
    "edge": ("#c3c9d3", "#434b59"),
    "text": ("#1a202b", "#e4e8ee"),
    "faint": ("#9aa2b0", "#626b7a"),
    "on_tone": ("#ffffff", "#10141a"),
    "paper": ("#ffffff", "#e4e4e4"),
    "muted": ("#5a6474", "#9aa4b3"),
    "muted_soft": ("#eceef2", "#282d37"),
    "accent": ("#2459c9", "#7da9ff"),
    "accent_soft": ("#e3ebfb", "#213150"),
    "good": ("#137547", "#5bcb91"),
    "good_soft": ("#dff3e8", "#17352a"),
    "warn": ("#935a00", "#ebb452"),
    "warn_soft": ("#fdf0d5", "#3a2e15"),
    "bad": ("#ba2d2d", "#ff8c85"),
    "bad_soft": ("#fce5e3", "#42211f"),
}
# The tone of each band and decision.
TONES = {
    "match": "good",
    "unsure": "warn",
    "mismatch": "bad",
    "unscorable": "muted",
    "accept": "good",
    "refer": "warn",
    "reject": "bad",
}
ICONS = RESOURCES / "icons"
ICON_PIXELS = 72
ICON_STROKE = "#8791a1"  # the colour in the icons' files, which shows on either background
PALETTE = {
    QPalette.ColorRole.Window: "window",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "surface",
    QPalette.ColorRole.AlternateBase: "window",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.PlaceholderText: "muted",
    QPalette.ColorRole.Button: "surface",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.HighlightedText: "on_tone",
    QPalette.ColorRole.Link: "accent",
}

_dark = False


def colour(name: str) -> QColor:
    """A colour of the current theme. Ask at each paint, since the theme can change."""
    return QColor(COLOURS[name][_dark])


def on_paper(name: str) -> QColor:
    """A colour for marks on a page, which is light in either theme."""
    return QColor(COLOURS[name][0])


def dimmed(image: Image) -> Image:
    """Dims a picture in the dark theme, where white paper would glare."""
    return cv2.convertScaleAbs(image, alpha=colour("paper").lightnessF()) if _dark else image


def toggle() -> None:
    QSettings().setValue("theme", "light" if _dark else "dark")
    apply()


def apply(choice: str | None = None) -> None:
    """Applies the "light" or the "dark" theme. By default it is the last one chosen, or the system's."""
    global _dark
    application = cast(QApplication, QApplication.instance())
    choice = choice or str(QSettings().value("theme", "system"))
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _dark = system_is_dark if choice == "system" else choice == "dark"
    palette = QPalette(colour("surface"), colour("window"))
    for role, name in PALETTE.items():
        palette.setColor(role, colour(name))
    application.setPalette(palette)
    values = {name: pair[_dark] for name, pair in COLOURS.items()}
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(values, icons=ICONS.as_posix()))
    for widget in application.allWidgets():
        if isinstance(widget, QAbstractButton) and widget.property("iconName"):
            set_icon(widget, widget.property("iconName"), widget.property("iconTone"))


def load_font() -> QFont:
    for file in (RESOURCES / "fonts" / "inter").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont("Inter")
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def set_icon(button: QAbstractButton, name: str, tone: str = "") -> None:
    """Gives a button of that tone an icon from resources/icons that follows the theme."""
    button.setProperty("iconName", name)
    button.setProperty("iconTone", tone)
    gap = 14 if isinstance(button, QPushButton) else 0  # Qt leaves none before the text
    icon = QIcon(pixmap(name, "on_tone" if tone == "accent" else tone or "muted", gap))
    icon.addPixmap(pixmap(name, "accent", gap), QIcon.Mode.Normal, QIcon.State.On)
    icon.addPixmap(pixmap(name, "faint", gap), QIcon.Mode.Disabled)
    if gap:
        button.setIconSize(QSize(19, 16))
    button.setIcon(icon)


def pixmap(name: str, tone: str = "muted", gap: int = 0) -> QPixmap:
    return _draw(name, colour(tone).name(), gap)


@cache
def _draw(name: str, stroke: str, gap: int) -> QPixmap:
    source = (ICONS / f"{name}.svg").read_text(encoding="utf-8").replace(ICON_STROKE, stroke)
    drawn = QPixmap(ICON_PIXELS + gap, ICON_PIXELS)
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(source.encode()).render(painter, QRectF(0, 0, ICON_PIXELS, ICON_PIXELS))
    return drawn
