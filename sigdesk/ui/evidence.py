"""Shows a decision as its operator saw it: the page with its box, the crops, the specimens and the score."""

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
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.story import StoryDialog
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.comparison import Comparison
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.widgets.labels import ElidedLabel, Label, Notice
from sigdesk.ui.widgets.layouts import column, framed, row
from sigdesk.ui.widgets.score_scale import ScoreScale
from sigdesk.ui.words import (
    amount_text,
    decision_name,
    flag_sentence,
    joined,
    reason_name,
    sentence,
    time_text,
)
from sigdesk.ui.work import Tasks
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class _Seen:
    """A signature with the pictures that the operator compared it with."""

    signature: Signature
    specimens: list[Image]
    past: list[tuple[Image, str, float]]  # the most alike first, as on the review screen

    @classmethod
    def load(cls, desk: Desk, signature: Signature) -> "_Seen":
        past = sorted(past_images(desk, signature), key=lambda entry: entry[2], reverse=True)
        return cls(signature, desk.specimens.images(signature.specimen_ids), past)


class Evidence(QWidget):
    """The page and pictures of one decision.

    With `blind`, it hides the score, the decision and who made it.
    """

    def __init__(self, session: Session, commands: Actions, blind: bool = False) -> None:
        """Adds its keys to `commands`."""
        super().__init__()
        self._session, self._blind = session, blind
        self._tasks = Tasks(self, session.report)
        self._seen: list[_Seen] = []
        self._index = 0
        self.pane = DocumentPane(session, commands, editable=False)
        self.pane.page_shown.connect(self._mark_page)
        self.comparison = Comparison(commands)
        self.scale = ScoreScale()
        self.customer, self.details = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.verdict, self.reason = Label("", "badge"), ElidedLabel()
        self.by, self.note = ElidedLabel("", "caption"), Label(wrap=True)
        self.flags, self.score_note = Notice(), Label("", "caption", wrap=True)
        commands.add([Action("next-signature", tr("Next signature"), "J N", self._next_signature)])
        self._next = commands.button("next-signature")
        verdict = row(self.verdict, self.reason, grow=self.reason)
        summary = framed(
            column(self.scale, self.score_note, verdict, self.note, self.by, spacing=6, margin=10)
        )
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
        self._seen, self._index = [], 0
        self.pane.set_file(None)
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
            return [_Seen.load(desk, signature) for signature in desk.history.signatures(decision.id)]

        self._seen = await self._session.desk(seen)
        self._show_signature(tr("No signature was boxed, or it has been erased."))
        renderer = self._session.renderer
        try:
            file = await self._session.background(
                lambda desk: OpenFile.of_file(desk, renderer, decision.file_id, decision.pages)
            )
        except SigdeskError as error:
            self.pane.set_file(None, placeholder=sentence(error))
            return
        signatures = [seen.signature for seen in self._seen]
        file.corrections = {signed.page: signed.correction for signed in signatures if signed.correction}
        file.turns = {signed.page: signed.turn for signed in signatures}
        self.pane.set_file(file, self._seen[self._index].signature.page if self._seen else None)

    def _next_signature(self) -> None:
        if self._seen:
            self._index = (self._index + 1) % len(self._seen)
            self._show_signature("")
            self.pane.show_page(self._seen[self._index].signature.page)

    def _show_signature(self, placeholder: str) -> None:
        self._next.setVisible(len(self._seen) > 1)
        self.score_note.hide()
        if not self._seen:
            self.comparison.show_crop(None, None, placeholder)
            self.comparison.show_specimens([])
            self.comparison.show_past([])
            self.scale.show_score(None, None, None)
            return
        signature = self._seen[self._index].signature
        scores = () if self._blind else signature.specimen_scores
        self.comparison.show_crop(signature.raw, signature.cleaned)
        self.comparison.show_specimens(self._seen[self._index].specimens, scores)
        past = self._seen[self._index].past
        self.comparison.show_past([(image, at, None if self._blind else score) for image, at, score in past])
        if not self._blind:
            self.scale.show_score(signature.score, signature.band, signature.thresholds)
            unflagged = (reason for reason in signature.reasons if reason not in signature.concerns)
            notes = [*map(flag_sentence, unflagged), score_note(signature)]
            self.score_note.show_text(" ".join(filter(None, notes)))

    def _mark_page(self) -> None:
        here = {
            index: seen.signature.box
            for index, seen in enumerate(self._seen)
            if seen.signature.page == self.pane.page
        }
        box = here.pop(self._index, None)
        self.pane.view.set_boxes(box, kept=[(other, str(index + 1)) for index, other in here.items()])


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
