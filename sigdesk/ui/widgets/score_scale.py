"""The overall score: its band in words, and its place on a scale that shows the bands."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.labels import Label, set_tone
from sigdesk.ui.widgets.layouts import row
from sigdesk.ui.words import band_name, score_text
from sigdesk.vision.bands import Thresholds


class ScoreScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.band = Label("", "figure")
        self.score = Label("", "figure")
        self.band.setAccessibleDescription(tr("Band"))
        self.score.setAccessibleDescription(tr("Score"))
        self._bar = _Bar()
        self.setLayout(row(self.band, self.score, self._bar, grow=self._bar, spacing=14))
        self.band.setMinimumWidth(122)
        self.score.setMinimumWidth(58)
        self.show_score(None, None, None)

    def show_score(self, score: float | None, band: str | None, thresholds: Thresholds | None) -> None:
        """Shows a score in its band. With no band, it says that there is no score."""
        self.band.setText(band_name(band) if band else tr("No score"))
        set_tone(self.band, theme.TONES[band] if band else "faint")
        self.score.setText("" if score is None else score_text(score))
        self._bar.score, self._bar.band, self._bar.thresholds = score, band, thresholds
        self._bar.update()


class _Bar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.score: float | None = None
        self.band: str | None = None
        self.thresholds: Thresholds | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(300, 46)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 46)

    def _x_of(self, score: float) -> float:
        """Where a score lies on the bar. Each band gets a third, so that a narrow one is easy to read."""
        assert self.thresholds is not None
        limits = (0, self.thresholds.mismatch, self.thresholds.match, 1)
        return float(np.interp(score, limits, np.linspace(8, self.width() - 8, 4)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            third = (self.width() - 16) / 3
            reached = None if self.score is None else self.band
            for index, band in enumerate(("mismatch", "unsure", "match")):
                stretch = QRectF(8 + index * third + 1, 20, third - 2, 6)
                fill = theme.colour(theme.TONES[band] if reached else "edge")
                fill.setAlphaF(1 if band == reached else 0.3)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(fill)
                painter.drawRoundedRect(stretch, 3, 3)
                painter.setPen(theme.colour("text" if band == reached else "muted"))
                painter.drawText(
                    stretch.adjusted(0, 10, 0, 20), Qt.AlignmentFlag.AlignCenter, band_name(band)
                )
            if self.thresholds is None or self.score is None:
                return
            painter.setPen(theme.colour("muted"))
            for index, limit in enumerate((self.thresholds.mismatch, self.thresholds.match), 1):
                above = QRectF(8 + index * third - 30, 0, 60, 15)
                painter.drawText(above, Qt.AlignmentFlag.AlignCenter, score_text(limit))
            painter.setPen(QPen(theme.colour("surface"), 2))
            painter.setBrush(theme.colour("text"))
            painter.drawEllipse(QPointF(self._x_of(self.score), 23), 7, 7)
