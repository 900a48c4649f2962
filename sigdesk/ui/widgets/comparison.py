"""The raw and cleaned crop beside the specimens and past signatures, at one scale and with linked zoom."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from sigdesk.language import tr
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.image_view import ImageView, Viewpoint
from sigdesk.ui.widgets.labels import Line
from sigdesk.ui.widgets.layouts import STRETCH, column, evenly, holder, row
from sigdesk.ui.words import joined, score_text, time_text
from sigdesk.vision.image import Image

SHOWN_SPECIMENS = 3
SAME_RESOLUTION = 1.8  # sizes further apart than this ratio come from scans of different resolutions


def likeliest(scores: Sequence[float | None]) -> int:
    return max(range(len(scores)), key=lambda place: scores[place] or 0, default=0)


def units(crop: Image, specimens: Sequence[Image]) -> list[float]:
    """The size of each specimen's pixels beside the crop's: all 1, or all such that the sizes agree."""
    ratios = [math.hypot(*crop.shape[:2]) / math.hypot(*one.shape[:2]) for one in specimens]
    return (
        [1.0] * len(ratios) if all(1 / SAME_RESOLUTION < one < SAME_RESOLUTION for one in ratios) else ratios
    )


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

    def __init__(self, commands: Actions) -> None:
        """Adds its keys to `commands`."""
        super().__init__()
        self.viewpoint = Viewpoint(self)
        self.raw = Tile(tr("On the order"), self.viewpoint)
        self.cleaned = Tile(tr("Cleaned"), self.viewpoint)
        self.specimens = [Tile(tr("Specimen"), self.viewpoint) for _ in range(SHOWN_SPECIMENS)]
        self.past = [Tile(tr("Past signature"), self.viewpoint) for _ in range(SHOWN_SPECIMENS)]
        self._past_column = holder(column(*self.past, spacing=6))
        self._past: Sequence[tuple[Image, str, float | None]] = ()
        self.left = column(self.raw, self.cleaned, spacing=6)
        self.signatory = ""  # whose specimens they are
        self.chosen = 0  # the specimen that an explanation is drawn on
        self._specimens: Sequence[Image] = ()
        self._scores: Sequence[float | None] = ()
        self._no_specimens = ""
        self.setLayout(evenly(self.left, column(*self.specimens, spacing=6), self._past_column, spacing=6))
        self._past_column.hide()
        commands.add([
            Action("specimen", tr("Next specimen"), "S", self._next_specimen),
            Action("magnify", tr("Magnify the signatures"), "Z", self._magnify),
        ])  # fmt: skip
        self.viewpoint.add_pan_keys(self)
        commands.hints.append((tr("Pan the signatures"), [tr("Alt+Arrows")]))

    def show_crop(self, raw: Image | None, cleaned: Image | None, placeholder: str = "") -> None:
        self.raw.view.set_image(raw, placeholder)
        self.cleaned.view.set_image(cleaned)
        self._show_specimens()
        self._show_past()
        self.viewpoint.look()

    def show_specimens(
        self, images: Sequence[Image], scores: Sequence[float | None] = (), placeholder: str = ""
    ) -> None:
        self._specimens, self._scores, self._no_specimens = images, scores, placeholder
        self.chosen = likeliest(scores)
        self._show_specimens()

    def show_past(self, past: Sequence[tuple[Image, str, float | None]]) -> None:
        """Each past signature with when it was accepted, and its score. With none, they take no room."""
        self._past = past
        self._past_column.setVisible(bool(past))
        self._show_past()

    def hide_scores(self) -> None:
        """While the signature in hand has none."""
        self._scores = ()
        self._past = [(image, at, None) for image, at, _ in self._past]

    def _magnify(self) -> None:
        """Twice, three times, and back."""
        self.viewpoint.look(int(self.viewpoint.zoom) + 1 if self.viewpoint.zoom < 3 else 1)

    def _next_specimen(self) -> None:
        if self._specimens:
            self.chosen = (self.chosen + 1) % len(self._specimens)
            self._show_specimens()
            self.specimen_changed.emit()

    def _show_specimens(self) -> None:
        count, raw = len(self._specimens), self.raw.view.image
        first = max(self.chosen - SHOWN_SPECIMENS + 1, 0)
        sizes = units(self._specimens[0] if raw is None else raw, self._specimens) if count else []
        for place, tile in enumerate(self.specimens, first):
            if place < count:
                score = score_text(self._scores[place]) if place < len(self._scores) else ""
                tile.figure.setText(joined("" if sizes[place] == 1 else tr("resized"), score))
                tile.caption.setText(joined(tr("Specimen {} of {}").format(place + 1, count), self.signatory))
                tile.view.set_image(self._specimens[place], unit=sizes[place])
            else:
                tile.figure.setText("")
                tile.caption.setText(tr("Specimens") if place == 0 else "")
                tile.view.set_image(None, self._no_specimens if place == 0 else "")

    def _show_past(self) -> None:
        images, raw = [image for image, _, _ in self._past], self.raw.view.image
        sizes = units(images[0] if raw is None else raw, images) if images else []
        for tile, (image, at, score), size in zip(self.past, self._past, sizes, strict=False):
            tile.caption.setText(tr("Past signature, {}").format(time_text(at)[:10]))
            tile.figure.setText(
                joined("" if size == 1 else tr("resized"), "" if score is None else score_text(score))
            )
            tile.view.set_image(image, unit=size)
        for tile in self.past[len(images) :]:
            tile.caption.setText("")
            tile.figure.setText("")
            tile.view.set_image(None)
