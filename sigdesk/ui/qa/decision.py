"""Shows a decision with what QA has learnt since, and records an order's truth."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.qa import record_truth
from sigdesk.desk.records.history import Decision
from sigdesk.language import tr
from sigdesk.reports.words import TRUTH_NAMES, TRUTH_SOURCE_NAMES
from sigdesk.ui.evidence import EvidenceDialog
from sigdesk.ui.qa.exporting import save_evidence_sheet
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import choice, field, form
from sigdesk.ui.widgets.labels import ElidedLabel, Label
from sigdesk.ui.words import decision_name, joined, time_text


class TruthDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, decision: Decision) -> None:
        super().__init__(parent, tr("Record the truth"), tr("Record"))
        self._session, self._order_id = session, decision.order_id
        unchosen = {None: tr("Choose…")}
        self.truth = choice("", unchosen | TRUTH_NAMES)
        self.source = choice("", unchosen | TRUTH_SOURCE_NAMES)
        self.note = field("", tr("Such as the case number"))
        text = tr("Record only what is known from outside the desk. A second opinion is not the truth.")
        fields = {tr("The signature is"): self.truth, tr("Known from"): self.source}
        self.set_body(
            ElidedLabel(joined(decision.customer_name, decision.reference, time_text(decision.at))),
            Label(text, "muted", wrap=True),
            form({**fields, tr("Note"): self.note}),
        )

    def submit(self) -> None:
        if not (self.truth.currentData() and self.source.currentData()):
            self.notice.show_text(tr("Choose what the signature is, and how that is known."))
        elif not self.tasks.is_running("save"):
            self.tasks.start(self._save(), "save")

    async def _save(self) -> None:
        known = self._order_id, self.truth.currentData(), self.source.currentData(), self.note.text()
        await self._session.desk(lambda desk: record_truth(desk, *known))
        self._session.say(tr("The truth is recorded."))
        self.accept()


class DecisionDialog(EvidenceDialog):
    def __init__(self, parent: QWidget, session: Session, decision: Decision) -> None:
        super().__init__(parent, session, decision)
        self._session, self._decision = session, decision
        self.commands.add(
            [
                Action("truth", tr("Record the truth…"), "T", self.tasks.starter(self._record)),
                Action("sheet", tr("Evidence sheet…"), "Ctrl+P", self._save_sheet, "download"),
            ]
        )
        self.since = ElidedLabel("", "muted")
        for index, part in enumerate(
            (self.commands.button("truth"), self.commands.button("sheet"), self.since), 1
        ):
            self.buttons.insertWidget(index, part)
        self.tasks.start(self._load())

    def _save_sheet(self) -> None:
        self.tasks.start(save_evidence_sheet(self, self._session, self._decision))

    async def _record(self) -> None:
        if await TruthDialog(self, self._session, self._decision).ask():
            await self._load()

    async def _load(self) -> None:
        decision, learnt = self._decision, []
        for truth in (await self._session.desk(lambda desk: desk.qa.truths(decision.order_id)))[-1:]:
            facts = TRUTH_NAMES[truth.truth], TRUTH_SOURCE_NAMES[truth.source], truth.recorded_by, truth.note
            learnt.append(tr("Truth: {}").format(joined(*facts)))
        if look := await self._session.desk(lambda desk: desk.qa.second_look(decision.id)):
            verdict = decision_name(look.decision)
            learnt.append(tr("Second look: {}").format(joined(verdict, look.reviewer, look.note)))
        self.since.setText("      ".join(learnt))
