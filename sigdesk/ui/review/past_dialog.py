"""A signatory's past signatures. A supervisor can strike one out, or make it a specimen."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.enrol import promote_past_signature, strike_past_signature
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import past_signatures
from sigdesk.language import tr
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.comparison import Tile, units
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.widgets.image_view import Viewpoint
from sigdesk.ui.widgets.layouts import STRETCH, column, evenly, row
from sigdesk.ui.widgets.table import Column, Table, time_column
from sigdesk.ui.words import score_text, time_text
from sigdesk.vision.image import Image


class PastDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, signature: Signature) -> None:
        super().__init__(parent, tr("Past signatures"))
        self._session, self._signature = session, signature
        self._images: dict[str, Image] = {}
        scores = dict(zip(signature.past_ids, signature.past_scores, strict=True))
        columns = [
            time_column(tr("Accepted"), lambda past: past.at),
            Column(
                tr("Likeness to this order's"),
                lambda past: score_text(scores[past.id]) if past.id in scores else tr("not used"),
                numeric=True,
            ),
        ]
        none = tr("None yet. An accepted signature counts once it has stood undisputed for long enough.")
        self.table = Table(tr("Past signatures"), columns, none)
        self.table.moved.connect(self._show)
        viewpoint = Viewpoint(self)
        self.ours, self.past = Tile(tr("On this order"), viewpoint), Tile(tr("Past signature"), viewpoint)
        self.ours.view.set_image(signature.raw)
        self.commands.add([
            Action("strike", tr("Strike out…"), "Del", self.tasks.starter(self._strike), "trash-2"),
            Action("promote", tr("Make it a specimen…"), "E", self.tasks.starter(self._promote), "plus"),
        ])  # fmt: skip
        tools = row(self.commands.button("strike"), self.commands.button("promote"), STRETCH)
        body = evenly(column(self.table, tools), column(self.ours, self.past, spacing=6))
        self.set_body(body, grow=body)
        self.resize(940, 560)
        self.table.setFocus()
        self._show(None)
        self.tasks.start(self._load())

    async def _load(self) -> None:
        def read(desk: Desk) -> tuple[str, list[PastSignature], dict[str, Image]]:
            signatory = desk.customers.signatory(self._signature.signatory_id or "")
            found = past_signatures(desk, signatory.customer_id, signatory.id)
            return signatory.name, found, {past.id: desk.image(past.image) for past in found}

        name, found, self._images = await self._session.search(read)
        self.heading.setText(tr("Past signatures of {}").format(name))
        self.table.set_rows(found)

    def _show(self, past: PastSignature | None) -> None:
        image = self._images[past.id] if past else None
        self.past.view.set_image(image, unit=1 if image is None else units(self._signature.raw, [image])[0])
        self.commands.enable(
            past is not None and self._session.may(Permission.SUPERVISE), "strike", "promote"
        )

    async def _strike(self) -> None:
        past = self.table.current()
        words = tr("The signature of {} will have no part in any later score. Its order stays accepted.")
        if await confirm(
            self, tr("Strike it out?"), words.format(time_text(past.at)), tr("Strike out"), "bad"
        ):
            await self._session.desk(lambda desk: strike_past_signature(desk, past.id))
            await self._load()

    async def _promote(self) -> None:
        past = self.table.current()
        words = tr("The signature of {} will be enrolled beside this signatory's specimens.")
        if await confirm(self, tr("Make it a specimen?"), words.format(time_text(past.at)), tr("Enrol")):
            enrolment = await self._session.scoring(lambda desk: promote_past_signature(desk, past.id))
            done = tr("It waits for a second person.") if enrolment.waiting else tr("It is a specimen now.")
            self.notice.show_text(done, "accent")
