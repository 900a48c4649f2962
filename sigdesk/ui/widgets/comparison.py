"""Shows the raw and cleaned crop beside the specimens and past signatures, at one scale and one zoom."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from sigdesk.language import tr
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.image_view import ImageView, Viewpoint
from sigdesk.ui.widgets.labels import ElidedLabel, Label
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, equal_row, row
from sigdesk.ui.words import joined, score_text, time_text
from sigdesk.vision.image import Image

SHOWN_SPECIMENS = 3
SAME_RESOLUTION = 1.8  # sizes further apart than this ratio come from scans of different resolutions


def likeliest(scores: Sequence[float | None]) -> int:
    """The index of the highest score."""
    return max(range(len(scores)), key=lambda index: scores[index] or 0, default=0)


def units(crop: Image, specimens: Sequence[Image]) -> list[float]:
    """How much to enlarge each specimen beside the crop: not at all, unless the resolutions differ."""
    ratios = [math.hypot(*crop.shape[:2]) / math.hypot(*specimen.shape[:2]) for specimen in specimens]
    is_one_resolution = all(1 / SAME_RESOLUTION < ratio < SAME_RESOLUTION for ratio in ratios)
    return [1.0] * len(ratios) if is_one_resolution else ratios


class Tile(QFrame):
    """A picture with a caption, in a frame."""

    def __init__(self, caption: str, viewpoint: Viewpoint | None = None) -> None:
        super().__init__()
        self.setProperty("role", "frame")
        self.caption = ElidedLabel(caption, "caption")
        self.figure = Label("", "caption")  # a score, which is never cut short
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
        self._past_column = as_widget(column(*self.past, spacing=6))
        self._past: Sequence[tuple[Image, str, float | None]] = ()
        self.left = column(self.raw, self.cleaned, spacing=6)
        self.signatory = ""  # whose specimens they are
        self.chosen = 0  # the specimen that an explanation is drawn on
        self._specimens: Sequence[Image] = ()
        self._scores: Sequence[float | None] = ()
        self._no_specimens = ""
        self.setLayout(equal_row(self.left, column(*self.specimens, spacing=6), self._past_column, spacing=6))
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
        """Takes each past signature's picture, date and score. With none, their column is hidden."""
        self._past = past
        self._past_column.setVisible(bool(past))
        self._show_past()

    def hide_scores(self) -> None:
        """Hides the references' scores, while the current signature has none."""
        self._scores = ()
        self._past = [(image, at, None) for image, at, _ in self._past]

    def _magnify(self) -> None:
        """Zooms to twice the size, then three times, and then back."""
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
        for index, tile in enumerate(self.specimens, first):
            if index < count:
                score = score_text(self._scores[index]) if index < len(self._scores) else ""
                tile.figure.setText(joined("" if sizes[index] == 1 else tr("resized"), score))
                tile.caption.setText(joined(tr("Specimen {} of {}").format(index + 1, count), self.signatory))
                tile.view.set_image(self._specimens[index], unit=sizes[index])
            else:
                tile.figure.setText("")
                tile.caption.setText(tr("Specimens") if index == 0 else "")
                tile.view.set_image(None, self._no_specimens if index == 0 else "")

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
