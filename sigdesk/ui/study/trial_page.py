"""Shows a rater one pair, and takes the answer: the same writer, or different writers."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from sigdesk.language import tr
from sigdesk.store.values import timestamp
from sigdesk.study.booklet import Trial
from sigdesk.study.records import CONFIDENCES, Answer
from sigdesk.study.settings import StudyError
from sigdesk.ui.guard import KeyGuard
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.comparison import Tile
from sigdesk.ui.widgets.image_view import ZOOM_STEP, Viewpoint
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, column, equal_row, row
from sigdesk.ui.widgets.score_scale import ScoreScale
from sigdesk.vision.image import Image, decode_png

_AID_HEIGHT = 132


@dataclass(frozen=True)
class Pictures:
    specimen: Image
    questioned: Image
    cleaned: Image | None

    @classmethod
    def of(cls, trial: Trial) -> "Pictures":
        try:
            cleaned = decode_png(trial.cleaned) if trial.cleaned else None
            return cls(decode_png(trial.specimen), decode_png(trial.questioned), cleaned)
        except ValueError as error:
            raise StudyError(tr("an image of this pair is damaged: tell the evaluator")) from error


class TrialPage(QWidget):
    def __init__(self, answered: Callable[[Answer], object], pause: Callable[[], object]) -> None:
        super().__init__()
        self._answered = answered
        self._shown_at: float | None = None
        self._seconds_before_break = 0.0
        self._pictures: Pictures | None = None
        self._confidence: int | None = None
        self.viewpoint = viewpoint = Viewpoint(self)
        self.specimen = Tile(tr("Specimen"), viewpoint)
        self.questioned = Tile(tr("Questioned signature"), viewpoint)
        self.cleaned = Tile(tr("Questioned signature, cleaned"))
        self._guard = KeyGuard(self.questioned.view, keys_from=self)
        self.scale = ScoreScale()
        self.position = Label("", "title")
        self.bar = QProgressBar()
        self.bar.setAccessibleName(tr("Progress"))

        self.commands = Actions(self)
        self.commands.add(
            [
                Action("same", tr("Same writer"), "S Left", lambda: self._answer(True)),
                Action("different", tr("Different writers"), "D Right", lambda: self._answer(False)),
                *(
                    Action(str(n), words, str(n), partial(self._toggle, n))
                    for n, words in CONFIDENCES.items()
                ),
                Action("swap", tr("Swap"), "C", self._swap),
                Action("in", tr("Zoom in"), "+ =", lambda: viewpoint.zoom_by(ZOOM_STEP), "zoom-in"),
                Action("out", tr("Zoom out"), "-", lambda: viewpoint.zoom_by(1 / ZOOM_STEP), "zoom-out"),
                Action("pause", tr("Take a break"), "Esc", pause, "pause"),
            ]
        )
        self._levels = {level: self.commands.button(str(level)) for level in CONFIDENCES}
        for button in self._levels.values():
            button.setCheckable(True)
        answers = [self.commands.button(id, "accent") for id in ("same", "different")]
        for button in answers:
            button.setMinimumSize(200, 44)

        images = equal_row(self.specimen, self.questioned, spacing=12)
        viewpoint.add_pan_keys(self)
        score = column(STRETCH, row(self.scale, self.commands.button("swap"), grow=self.scale), STRETCH)
        self.aid = as_widget(equal_row(score, self.cleaned, spacing=12))
        self.aid.setFixedHeight(_AID_HEIGHT)
        # A blind rater's page keeps this room empty, so that both arms see the pair at the same size.
        policy = self.aid.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.aid.setSizePolicy(policy)
        tools = [self.commands.tool("out"), self.commands.tool("in"), self.commands.button("pause")]
        optional = Label(tr("How sure? (optional)"), "muted")
        self.setLayout(
            column(
                row(self.position, STRETCH, *tools),
                self.bar,
                images,
                self.aid,
                row(optional, *self._levels.values(), STRETCH, *answers),
                grow=images,
                spacing=12,
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_trial(self, trial: Trial, pictures: Pictures, position: str, done: int, total: int) -> None:
        # At one width, since the scans' resolutions differ and their sizes could hint at their sources.
        unit = pictures.questioned.shape[1] / pictures.specimen.shape[1]
        self.specimen.view.set_image(pictures.specimen, unit=unit)
        self._pictures = pictures
        self._show_questioned(swapped=False)
        self.aid.setVisible(trial.score is not None)
        self.commands.enable(pictures.cleaned is not None, "swap")
        if trial.score:
            self.scale.show_score(trial.score.value, trial.score.band, trial.score.thresholds)
        self.viewpoint.look()
        self.position.setText(position)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self._toggle(None)
        self._seconds_before_break = 0.0
        self.start_clock()

    def start_clock(self) -> None:
        self._guard.restart()
        self._shown_at = time.monotonic()

    def stop_clock(self) -> None:
        """Stops the clock for a break. The time spent on the pair so far still counts."""
        self._seconds_before_break = self._seconds()
        self._shown_at = None

    def close_answers(self) -> None:
        """Ignores the answer keys until the next pair shows, so that none answers it unseen."""
        self._shown_at = None

    def _seconds(self) -> float:
        running = 0 if self._shown_at is None else time.monotonic() - self._shown_at
        return self._seconds_before_break + running

    def _swap(self) -> None:
        if self._pictures:
            self._show_questioned(swapped=self.questioned.view.image is self._pictures.questioned)

    def _show_questioned(self, swapped: bool) -> None:
        """Shows the original large and the cleaned image small or, if `swapped`, the other way round."""
        assert self._pictures is not None
        original, cleaned = self._pictures.questioned, self._pictures.cleaned
        contents = [(tr("Questioned signature"), original), (tr("Questioned signature, cleaned"), cleaned)]
        tiles = (self.cleaned, self.questioned) if swapped else (self.questioned, self.cleaned)
        for tile, (caption, image) in zip(tiles, contents, strict=True):
            tile.caption.setText(caption)
            tile.view.set_image(image, unit=1 if image is None else original.shape[1] / image.shape[1])

    def _toggle(self, level: int | None) -> None:
        self._confidence = None if level == self._confidence else level
        for confidence, button in self._levels.items():
            button.setChecked(confidence == self._confidence)

    def _answer(self, same: bool) -> None:
        if self._guard.admits() and self._shown_at is not None:
            seconds = round(self._seconds(), 3)
            self._answered(Answer(same, self._confidence, seconds, timestamp(datetime.now(UTC))))
