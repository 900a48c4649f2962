"""The signature in hand beside its specimens, with its score and what that means."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.review import advice
from sigdesk.ui.review.bands_dialog import BandsDialog, band_meaning
from sigdesk.ui.review.case import Case, Mark, explain
from sigdesk.ui.review.marking import Marking
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.comparison import Comparison, Tile
from sigdesk.ui.widgets.labels import Label, set_tone
from sigdesk.ui.widgets.layouts import card, clear, column, row
from sigdesk.ui.widgets.score_scale import ScoreScale
from sigdesk.ui.words import band_name
from sigdesk.ui.work import Tasks, painted
from sigdesk.vision.bands import Calibration
from sigdesk.vision.image import Image


class SignaturePanel(QWidget):
    def __init__(self, session: Session, marking: Marking, commands: Actions) -> None:
        super().__init__()
        self._session, self._marking = session, marking
        self._tasks = Tasks(self, lambda error: None)  # scoring reports what is wrong with the models
        self._calibration: Calibration | None = None
        self._shown: tuple[object, ...] = ()
        self.comparison = Comparison(commands)
        self.why = Tile("", self.comparison.viewpoint)
        self.why.view.setAccessibleName(tr("Why it scored so"))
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
        for place, (view, (title, _)) in enumerate(self._views.items()):
            self._view_buttons.addButton(button := _chip(title, partial(self._choose_view, view)), place)
            self.why.header.insertWidget(place, button)
        self.why.header.setContentsMargins(0, 0, 5, 0)
        self._marks = row(spacing=2)
        self.comparison.raw.header.insertLayout(2, self._marks)
        commands.add([
            Action("view", tr("Overlay, heat map or removed"), "V", self._next_view),
            Action("bands", tr("What the bands mean"), "I", self._show_bands, "info"),
        ])  # fmt: skip
        self.other_order = commands.button("other-order")
        meaning = row(self.meaning, self.other_order, commands.tool("bands"), grow=self.meaning)
        summary = column(self.scale, meaning, spacing=0)
        summary.setContentsMargins(6, 6, 8, 6)
        self.scale.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(self.comparison, card(summary), grow=self.comparison, spacing=6))
        self.comparison.specimen_changed.connect(self._show_why)
        self._choose_view(self.view)

    def refresh(self) -> bool:
        """True if it now shows something else than before."""
        case, mark = self._marking.case, self._marking.mark
        if case is None:
            self._shown = ()
            return True
        signature = mark.signature if mark else None
        self._show_marks(case)
        self._show_meaning(case, mark)
        if mark and signature:
            mark.seen = True
        shown = (case, id(case.payer), mark, signature, self._marking.is_busy and mark is None)
        if shown == self._shown:
            return False
        self._shown = shown
        no_specimens = tr("None. Press E to enrol some.") if case.payer else tr("No customer is chosen.")
        self.comparison.signatory = (
            case.payer.signatories.get(signature.signatory_id or "", "") if case.payer and signature else ""
        )
        self.comparison.show_specimens(
            case.specimens_for(mark), signature.specimen_scores if signature else (), no_specimens
        )
        if signature:
            self.comparison.show_crop(signature.raw, signature.cleaned)
        else:
            self.comparison.show_crop(self._crop(case, mark), None, self._no_crop(mark))
        scored = signature if case.payer else None
        self.scale.show_score(
            *((scored.score, scored.band, scored.thresholds) if scored else (None, None, None))
        )
        self._show_why()
        if signature or self._calibration is None:
            self._tasks.start(self._load_calibration(), "calibration")
        return True

    def _crop(self, case: Case, mark: Mark | None) -> Image | None:
        page = case.sheets.ready(mark.spot.page) if case.sheets and mark else None
        return mark.spot.box.cut(page) if mark and page is not None else None

    def _no_crop(self, mark: Mark | None) -> str:
        if mark or self._marking.is_busy:
            return ""
        return tr("No signature is boxed. Draw a box on the page, or press B.")

    def _show_marks(self, case: Case) -> None:
        clear(self._marks)
        for place, mark in enumerate(case.marks if len(case.marks) > 1 else ()):
            band = mark.signature.band if mark.signature and case.payer else None
            chip = _chip(f"{place + 1} {band_name(band)}".strip(), partial(self._marking.go_to, place))
            chip.setChecked(place == self._marking.place)
            chip.setProperty("tone", theme.TONES.get(band or ""))
            self._marks.addWidget(chip)

    def _show_meaning(self, case: Case, mark: Mark | None) -> None:
        signature = mark.signature if mark and case.payer else None
        text, tone = "", ""
        if mark and mark.problem:
            text, tone = mark.problem, "bad"
        elif caution := advice.caution(case, mark):
            text, tone = caution, "warn"
        elif signature and self._calibration:
            text = band_meaning(self._calibration, signature.band, len(signature.specimen_ids))
        self.meaning.setText(text)
        set_tone(self.meaning, tone)
        self.other_order.setVisible(bool(signature and signature.copy_of))

    async def _load_calibration(self) -> None:
        await painted()
        self._calibration = await self._session.ahead(lambda desk: desk.verifier.calibration)
        if case := self._marking.case:
            self._show_meaning(case, self._marking.mark)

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
        self._tasks.start(
            self._explain(self._marking.case, self._marking.mark, self.comparison.chosen), "why"
        )

    async def _explain(self, case: Case | None, mark: Mark | None, place: int) -> None:
        self.why.view.set_image(None)
        self.why.figure.setText("")
        if case is None or mark is None or mark.signature is None:
            return
        if place not in mark.explanations:
            await painted()  # the score is on the screen before this takes the processor
            await self._session.ahead(lambda desk: explain(desk, case, mark, place))
        if explanation := mark.explanations[place]:
            self.why.view.set_image(getattr(explanation, self.view))
            self.why.figure.setText(self._views[self.view][1].format(place + 1))


def _chip(text: str, handler: Callable[[], object]) -> QToolButton:
    chip = QToolButton()
    chip.setProperty("role", "chip")
    chip.setText(text)
    chip.setCheckable(True)
    chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    chip.clicked.connect(lambda: handler())
    return chip
