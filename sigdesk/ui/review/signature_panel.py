"""Shows the current signature beside its specimens and past signatures, with its score."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.review.bands_dialog import BandsDialog
from sigdesk.ui.review.loading import nearest_past
from sigdesk.ui.review.meaning import score_meaning
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.updating import explain
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.comparison import Comparison, Tile
from sigdesk.ui.widgets.labels import Label, set_tone
from sigdesk.ui.widgets.layouts import STRETCH, clear, column, framed, row
from sigdesk.ui.widgets.score_scale import ScoreScale
from sigdesk.ui.words import band_name, joined
from sigdesk.ui.work import Tasks, painted
from sigdesk.vision.bands import Calibration


class SignaturePanel(QWidget):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        self._session = session
        self._tasks = Tasks(self, lambda error: None)  # scoring reports what is wrong with the models
        self._calibration: Calibration | None = None
        self._review: Review | None = None
        self._shown: tuple[object, object] = (None, None)
        self.comparison = Comparison(commands)
        self.why = Tile("", self.comparison.viewpoint)
        self.why.view.setAccessibleName(tr("Why it scored so"))
        # The legend lies on the picture, since the three buttons can fill the header.
        self.legend = Label("", "legend")
        self.why.view.setLayout(column(STRETCH, row(STRETCH, self.legend), margin=2))
        self.comparison.left.addWidget(self.why)
        self.scale = ScoreScale()
        self.meaning = Label("", "meaning", wrap=True)
        self.meaning.setMinimumHeight(2 * self.fontMetrics().height() + 2)
        self._views = {
            "overlay": (tr("Overlay"), tr("orange: specimen {}")),
            "heat": (tr("Heat map"), tr("red: unlike specimen {}")),
            "removed": (tr("Removed"), tr("red: cleaned away")),
        }
        self.view = "overlay"
        self._view_buttons = QButtonGroup(self)
        for index, (view, (title, _)) in enumerate(self._views.items()):
            self._view_buttons.addButton(button := _chip(title, partial(self._choose_view, view)), index)
            self.why.header.insertWidget(index, button)
        self.why.header.setContentsMargins(0, 0, 5, 0)
        self._chips = row(spacing=2)
        self.comparison.raw.header.insertLayout(2, self._chips)
        commands.add([
            Action("view", tr("Overlay, heat map or removed"), "V", self._next_view),
            Action("bands", tr("What the bands mean"), "I", self._show_bands, "info"),
        ])  # fmt: skip
        meaning = row(self.meaning, commands.tool("bands"), grow=self.meaning)
        summary = column(self.scale, meaning, spacing=0)
        summary.setContentsMargins(6, 4, 8, 4)
        self.scale.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(self.comparison, framed(summary), grow=self.comparison, spacing=6))
        self.comparison.specimen_changed.connect(self._show_why)
        self._choose_view(self.view)

    @property
    def _signature(self) -> Signature | None:
        return self._review.mark.signature if self._review and self._review.mark else None

    def show_review(self, review: Review, is_busy: bool) -> None:
        self._review = review
        self._show_chips(review)
        self._show_meaning()
        customer = (review, review.snapshot.case.payer, review.snapshot.specimens)
        current = (review.mark, is_busy and review.mark is None)
        if (customer, current) == self._shown:
            return
        # While a box is moved and scored, the pictures that it was compared with stay.
        keeps_references = review.mark and review.mark.needs_score and customer == self._shown[0]
        self._shown, signature = (customer, current), self._signature
        with QSignalBlocker(self.comparison.viewpoint):  # the pictures are fitted once, below
            if not keeps_references:
                self._show_references(review, signature)
            self._show_crop(review, is_busy)
            self._show_why()
        self.comparison.viewpoint.look()
        if signature and signature.customer_id:
            self.scale.show_score(signature.score, signature.band, signature.thresholds)
        else:
            self.scale.show_score(None, None, None)
        if signature or self._calibration is None:
            self._tasks.start(self._load_calibration(), "calibration")

    def _show_crop(self, review: Review, is_busy: bool) -> None:
        if signature := self._signature:
            self.comparison.show_crop(signature.raw, signature.cleaned)
            return
        self.comparison.hide_scores()
        if review.mark and review.file:
            page = review.file.ready(review.page)
            self.comparison.show_crop(None if page is None else review.mark.spot.box.cut(page), None)
        else:
            no_box = tr("No signature is boxed. Draw a box on the page, or press B.")
            self.comparison.show_crop(None, None, "" if is_busy else no_box)

    def _show_references(self, review: Review, signature: Signature | None) -> None:
        payer, references = review.snapshot.case.payer, review.references
        names = {signatory.id: signatory.name for signatory in payer.signatories} if payer else {}
        usual = review.snapshot.specimens
        if signature and signature.signatory_id:
            signatory_id, ids = signature.signatory_id, signature.specimen_ids
        else:
            signatory_id, ids = (
                usual[0].signatory_id if usual else "",
                tuple(specimen.id for specimen in usual),
            )
        picked = tr("your pick") if signature and signature.picked else ""
        self.comparison.signatory = joined(names.get(signatory_id), picked)
        none = tr("This customer has no specimens. Press E to enrol some.")
        self.comparison.show_specimens(
            [references[id].image for id in ids if id in references],
            signature.specimen_scores if signature else (),
            none if payer else tr("No customer is chosen."),
        )
        scores = nearest_past(signature) if signature else {}
        past = [(references[id], score) for id, score in scores.items() if id in references]
        self.comparison.show_past([(earlier.image, earlier.accepted_at, score) for earlier, score in past])

    def _show_chips(self, review: Review) -> None:
        signatures = [mark.signature for mark in review.marks] if len(review.marks) > 1 else []
        bands = [signature.band if signature and signature.customer_id else None for signature in signatures]
        clear(self._chips)
        for index, band in enumerate(bands):
            chip = _chip(f"{index + 1} {band_name(band)}".strip(), partial(review.go_to, index))
            chip.setChecked(index == review.index)
            chip.setProperty("tone", theme.TONES.get(band or ""))
            self._chips.addWidget(chip)

    def _show_meaning(self) -> None:
        mark, signature = self._review.mark if self._review else None, self._signature
        text, tone = "", ""
        if mark and mark.problem:
            text, tone = mark.problem, "bad"
        elif signature and signature.customer_id and self._calibration:
            text = score_meaning(self._calibration, signature)
        self.meaning.setText(text)
        set_tone(self.meaning, tone)

    async def _load_calibration(self) -> None:
        await painted()
        self._calibration = await self._session.ahead(lambda desk: desk.verifier.calibration)
        self._show_meaning()

    def _show_bands(self) -> None:
        if self._calibration:
            BandsDialog(self, self._calibration).ask()

    def _next_view(self) -> None:
        views = list(self._views)
        self._choose_view(views[(views.index(self.view) + 1) % len(views)])

    def _choose_view(self, view: str) -> None:
        self.view = view
        self._view_buttons.button(list(self._views).index(view)).setChecked(True)
        self._show_why()

    def _show_why(self) -> None:
        self._tasks.start(self._explain(self._review, self._signature, self.comparison.chosen), "why")

    async def _explain(self, review: Review | None, signature: Signature | None, index: int) -> None:
        self.why.view.set_image(None)
        self.legend.setText("")
        if review is None or signature is None or index >= len(signature.specimen_ids):
            return
        specimen_id = signature.specimen_ids[index]
        if not review.has_explanation(signature, specimen_id):
            await painted()  # the score is on the screen before this takes the processor
            await explain(self._session, review, signature, specimen_id)
        if explanation := review.explanation(signature, specimen_id):
            self.why.view.set_image(getattr(explanation, self.view))
            self.legend.setText(self._views[self.view][1].format(index + 1))


def _chip(text: str, handler: Callable[[], object]) -> QToolButton:
    chip = QToolButton()
    chip.setProperty("role", "chip")
    chip.setText(text)
    chip.setCheckable(True)
    chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    chip.clicked.connect(lambda: handler())
    return chip
