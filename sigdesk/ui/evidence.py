"""One decision as its operator saw it: the page with its box, the crops, the specimens and the score."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import Decision
from sigdesk.desk.rules.signature import Signature
from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.reports.story import past_images
from sigdesk.reports.words import OBSTACLES, score_note
from sigdesk.ui import theme
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.sheets import Sheets
from sigdesk.ui.story import StoryDialog
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.comparison import Comparison
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.labels import Label, Line, Notice
from sigdesk.ui.widgets.layouts import card, column, row
from sigdesk.ui.widgets.score_scale import ScoreScale
from sigdesk.ui.words import (
    amount_text,
    decision_name,
    joined,
    reason_name,
    sentence,
    time_text,
)
from sigdesk.ui.work import Tasks
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class _Seen:
    signature: Signature
    specimens: list[Image]
    past: list[tuple[Image, str, float]]


class Evidence(QWidget):
    """With `blind`, nothing shows what was decided or by whom."""

    def __init__(self, session: Session, commands: Actions, blind: bool = False) -> None:
        """Adds its keys to `commands`."""
        super().__init__()
        self._session, self._blind = session, blind
        self._tasks = Tasks(self, session.report)
        self._seen: list[_Seen] = []
        self._place = 0
        self.pane = DocumentPane(session, commands, editable=False)
        self.pane.page_shown.connect(self._mark_page)
        self.comparison = Comparison(commands)
        self.scale = ScoreScale()
        self.customer, self.details = Line("", "title"), Line("", "muted")
        self.verdict, self.reason = Label("", "badge"), Line()
        self.by, self.note = Line("", "caption"), Label(wrap=True)
        self.flags, self.score_note = Notice(), Label("", "caption", wrap=True)
        commands.add([Action("next-signature", tr("Next signature"), "J N", self._next_signature)])
        self._next = commands.button("next-signature")
        verdict = row(self.verdict, self.reason, grow=self.reason)
        summary = card(column(self.scale, self.score_note, verdict, self.note, self.by, spacing=6, margin=10))
        summary.setHidden(blind)
        names = column(self.customer, self.details, spacing=1)
        heading = row(names, self._next, grow=names)
        right = column(heading, self.comparison, grow=self.comparison)
        layout = row(column(self.pane, self.flags, summary, grow=self.pane), right, spacing=10)
        layout.setStretch(0, 4)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def show_decision(self, decision: Decision) -> None:
        self.customer.setText(decision.customer_name or tr("No customer"))
        amount = amount_text(decision.amount, decision.currency)
        self.details.setText(joined(decision.account, decision.reference, amount, decision.payee))
        if not self._blind:
            self._show_verdict(decision)
        self._seen, self._place = [], 0
        self.pane.set_sheets(None)
        self._show_signature("")
        self._tasks.start(self._load(decision), "load")

    def _show_verdict(self, decision: Decision) -> None:
        self.verdict.show_text(decision_name(decision.decision), theme.TONES[decision.decision])
        self.reason.setText(reason_name(decision.reason))
        self.note.show_text(decision.note[:600])
        self.flags.show_text(
            " ".join(OBSTACLES.get(code, code) for code in decision.obstacles or decision.flags)
        )
        remarks = {
            tr("needed a second person"): decision.pending,
            tr("a correction"): decision.corrects,
            tr("a later decision follows it"): decision.superseded,
        }
        took = tr("took {:.1f} s").format(decision.seconds)
        said = (words for words, holds in remarks.items() if holds)
        self.by.setText(joined(decision.operator, time_text(decision.at), took, *said))

    async def _load(self, decision: Decision) -> None:
        def seen(desk: Desk) -> list[_Seen]:
            signatures = desk.history.signatures(decision.id)
            return [
                _Seen(one, desk.specimens.images(one.specimen_ids), past_images(desk, one))
                for one in signatures
            ]

        self._seen = await self._session.desk(seen)
        self._show_signature(tr("No signature was boxed, or it has been erased."))
        renderer = self._session.renderer
        try:
            sheets = await self._session.background(
                lambda desk: Sheets.of_file(desk, renderer, decision.file_id, decision.pages)
            )
        except SigdeskError as error:
            self.pane.set_sheets(None, placeholder=sentence(error))
            return
        sheets.corrections = {
            one.signature.page: fix for one in self._seen if (fix := one.signature.correction)
        }
        sheets.turns = {one.signature.page: one.signature.turn for one in self._seen}
        self.pane.set_sheets(sheets, self._seen[self._place].signature.page if self._seen else None)

    def _next_signature(self) -> None:
        if self._seen:
            self._place = (self._place + 1) % len(self._seen)
            self._show_signature("")
            self.pane.show_page(self._seen[self._place].signature.page)

    def _show_signature(self, otherwise: str) -> None:
        self._next.setVisible(len(self._seen) > 1)
        self.score_note.hide()
        if not self._seen:
            self.comparison.show_crop(None, None, otherwise)
            self.comparison.show_specimens([])
            self.comparison.show_past([])
            self.scale.show_score(None, None, None)
            return
        signature = self._seen[self._place].signature
        scores = () if self._blind else signature.specimen_scores
        self.comparison.show_crop(signature.raw, signature.cleaned)
        self.comparison.show_specimens(self._seen[self._place].specimens, scores)
        past = self._seen[self._place].past
        self.comparison.show_past([(image, at, None if self._blind else score) for image, at, score in past])
        if not self._blind:
            self.scale.show_score(signature.score, signature.band, signature.thresholds)
            self.score_note.show_text(score_note(signature))

    def _mark_page(self) -> None:
        here = {
            place: seen.signature.box
            for place, seen in enumerate(self._seen)
            if seen.signature.page == self.pane.page
        }
        box = here.pop(self._place, None)
        self.pane.view.set_boxes(box, kept=[(other, str(place + 1)) for place, other in here.items()])


class EvidenceDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, decision: Decision) -> None:
        super().__init__(parent, tr("The decision, as it was seen"))
        self.evidence = Evidence(session, self.commands)
        self.evidence.show_decision(decision)
        story = partial(StoryDialog, self, session, decision.order_id)
        self.commands.add([Action("story", tr("The order's story"), "Ctrl+Y", lambda: story().ask())])
        self.buttons.insertWidget(0, self.commands.button("story"))
        self.set_body(self.evidence, grow=self.evidence)
        self.heading.hide()
        self.evidence.pane.setFocus()
