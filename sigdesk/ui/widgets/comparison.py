"""The raw and cleaned crop beside the specimens, at one scale and with linked zoom."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QKeyCombination, QPointF, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from sigdesk.language import tr
from sigdesk.ui.widgets.image_view import ARROWS, PAN_STEP, ImageView, Viewpoint
from sigdesk.ui.widgets.labels import Line
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.words import joined, score_text
from sigdesk.vision.image import Image

SHOWN_SPECIMENS = 3
SAME_RESOLUTION = 1.8  # widths further apart than this ratio come from scans of different resolutions


def likeliest(scores: Sequence[float | None]) -> int:
    return max(range(len(scores)), key=lambda place: scores[place] or 0, default=0)


class Tile(QFrame):
    """A captioned image on a card."""

    def __init__(self, caption: str, viewpoint: Viewpoint | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.caption = Line(caption, "caption")
        self.figure = Line("", "caption")
        self.figure.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.view = ImageView(caption, viewpoint)
        self.header = row(self.caption, STRETCH, self.figure, spacing=2)
        self.header.setContentsMargins(5, 0, 5, 0)
        self.header.addStrut(20)
        self.setLayout(column(self.header, self.view, grow=self.view, spacing=1, margin=4))


class Comparison(QWidget):
    specimen_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.viewpoint = Viewpoint(self)
        self.raw = Tile(tr("On the order"), self.viewpoint)
        self.cleaned = Tile(tr("Cleaned"), self.viewpoint)
        self.specimens = [Tile(tr("Specimen"), self.viewpoint) for _ in range(SHOWN_SPECIMENS)]
        self.left = column(self.raw, self.cleaned, spacing=6)
        self.signatory = ""  # whose specimens they are
        self.chosen = 0  # the specimen that an explanation is drawn on
        self._specimens: Sequence[Image] = ()
        self._scores: Sequence[float | None] = ()
        self._no_specimens = ""
        layout = row(self.left, column(*self.specimens, spacing=6), spacing=6)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for key, (across, down) in ARROWS.items():
            pan = partial(self.viewpoint.pan_by, QPointF(across, down) * PAN_STEP)
            QShortcut(QKeyCombination(Qt.KeyboardModifier.AltModifier, key), self).activated.connect(pan)

    def show_crop(self, raw: Image | None, cleaned: Image | None, placeholder: str = "") -> None:
        self.raw.view.set_image(raw, placeholder)
        self.cleaned.view.set_image(cleaned)
        self._show_specimens()
        self.viewpoint.look()

    def show_specimens(
        self, images: Sequence[Image], scores: Sequence[float | None] = (), placeholder: str = ""
    ) -> None:
        self._specimens, self._scores, self._no_specimens = images, scores, placeholder
        self.chosen = likeliest(scores)
        self._show_specimens()

    def magnify(self) -> None:
        """Twice, three times, and back."""
        self.viewpoint.look(int(self.viewpoint.zoom) + 1 if self.viewpoint.zoom < 3 else 1)

    def next_specimen(self) -> None:
        if self._specimens:
            self.chosen = (self.chosen + 1) % len(self._specimens)
            self._show_specimens()
            self.specimen_changed.emit()

    def _show_specimens(self) -> None:
        count = len(self._specimens)
        first = max(self.chosen - SHOWN_SPECIMENS + 1, 0)
        for place, tile in enumerate(self.specimens, first):
            tile.figure.setText(score_text(self._scores[place]) if place < len(self._scores) else "")
            if place < count:
                tile.caption.setText(joined(tr("Specimen {} of {}").format(place + 1, count), self.signatory))
                tile.view.set_image(self._specimens[place], unit=self._unit(self._specimens[place]))
            else:
                tile.caption.setText(tr("Specimens") if place == 0 else "")
                tile.view.set_image(None, self._no_specimens if place == 0 else "")

    def _unit(self, specimen: Image) -> float:
        raw = self.raw.view.image
        ratio = (self._specimens[0] if raw is None else raw).shape[1] / specimen.shape[1]
        return 1.0 if 1 / SAME_RESOLUTION < ratio < SAME_RESOLUTION else ratio
