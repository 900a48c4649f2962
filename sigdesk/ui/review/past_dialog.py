"""Lists a signatory's past signatures. A supervisor can strike one out, or make it a specimen."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.scoring import past_signatures
from sigdesk.language import tr
from sigdesk.ui.customers.past_signatures import make_specimen, strike_out
from sigdesk.ui.large_dialog import LargeDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.comparison import Tile, units
from sigdesk.ui.widgets.image_view import Viewpoint
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import STRETCH, column, equal_row, row
from sigdesk.ui.widgets.table import Column, TableView, time_column
from sigdesk.ui.words import score_text
from sigdesk.vision.image import Image


class PastDialog(LargeDialog):
    def __init__(self, parent: QWidget, session: Session, signature: Signature) -> None:
        super().__init__(parent, tr("Past signatures"))
        self._session, self._signature = session, signature
        self._name = ""  # the signatory's
        self._images: dict[str, Image] = {}
        scores = dict(zip(signature.past_ids, signature.past_scores, strict=True))
        columns = [
            time_column(tr("Accepted"), lambda past: past.at),
            Column(
                tr("Score against this order"),
                lambda past: score_text(scores[past.id]) if past.id in scores else tr("not used"),
                numeric=True,
            ),
        ]
        none = tr("None yet. An accepted signature counts once it has stood undisputed for long enough.")
        self.table = TableView(tr("Past signatures"), columns, none)
        self.table.moved.connect(self._show)
        viewpoint = Viewpoint(self)
        self.ours, self.past = Tile(tr("On this order"), viewpoint), Tile(tr("Past signature"), viewpoint)
        self.ours.view.set_image(signature.raw)
        change = partial(self.tasks.starter, self._change)
        self.commands.add([
            Action("strike", tr("Strike out…"), "Del", change(strike_out), "trash-2"),
            Action("promote", tr("Make it a specimen…"), "E", change(make_specimen), "plus"),
        ])  # fmt: skip
        tools = row(self.commands.button("strike"), self.commands.button("promote"), STRETCH)
        unused = tr("They are not used if they are too few, too unlike the specimens, or copies of one.")
        listing = column(self.table, Label(unused, "caption", wrap=True), tools)
        body = equal_row(listing, column(self.ours, self.past, spacing=6))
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

        self._name, found, self._images = await self._session.search(read)
        self.heading.setText(tr("Past signatures of {}").format(self._name))
        self.table.set_rows(found)

    def _show(self, past: PastSignature | None) -> None:
        image = self._images[past.id] if past else None
        self.past.view.set_image(image, unit=1 if image is None else units(self._signature.raw, [image])[0])
        self.commands.enable(
            past is not None and self._session.may(Permission.SUPERVISE), "strike", "promote"
        )

    async def _change(self, change: Callable[..., Awaitable[str]]) -> None:
        if done := await change(self, self._session, self.table.current(), self._name):
            self.notice.show_text(done, "accent")
            await self._load()
