"""Changes that wait for a second person, with the specimens that they would add or revoke."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QScrollArea

from sigdesk.desk.actions.approve import approve, decline
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.approvals import ABOUT_SIGNING, Approval
from sigdesk.intake.preparing import once_prepared
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.comparison import Tile
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.widgets.inputs import button
from sigdesk.ui.widgets.labels import Label, section, set_tone
from sigdesk.ui.widgets.layouts import STRETCH, clear, column, evenly, holder, row
from sigdesk.ui.widgets.table import Column, Table, time_column
from sigdesk.vision.image import Image

_TILES_A_ROW = 3
_TILE_HEIGHT = 140


class ApprovalsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        columns = [
            Column(tr("Request"), lambda one: one.summary),
            Column(tr("From"), lambda one: one.requested_by, 130),
            time_column(tr("When"), lambda one: one.requested_at),
        ]
        self.table = Table(tr("Requests"), columns, tr("Nothing waits for a second person."))
        self.table.moved.connect(lambda approval: self.tasks.start(self._show(approval), "show"))
        self.summary = Label(wrap=True)
        self.tiles = QGridLayout()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName(tr("Specimens"))
        scroll.setWidget(specimens := holder(column(self.tiles, STRETCH)))
        for clear_part in specimens, scroll.viewport():
            clear_part.setAutoFillBackground(False)
        self.approve = button(tr("&Approve"), self.tasks.starter(self._approve), "good", "check")
        self.decline = button(tr("&Decline"), self.tasks.starter(self._decline), "bad", "x")
        text = tr("No one approves their own request. Orders that need a second person are in the queue.")
        answers = row(STRETCH, self.decline, self.approve)
        request = section(tr("The second person"), text, self.summary, scroll, answers, grow=scroll)
        sides = evenly(self.table, request)
        self.set_body(sides, grow=sides)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        self.table.set_rows(
            await self.session.desk(lambda desk: desk.approvals.waiting()), lambda one: one.id
        )

    async def _show(self, approval: Approval | None) -> None:
        clear(self.tiles)
        self.summary.setText(approval.summary if approval else "")
        self.approve.setEnabled(False)
        self.decline.setEnabled(approval is not None)
        if approval is None:
            return
        captions = {"activate": tr("New"), "revoke": tr("To be revoked"), "keep": tr("In use")}
        for place, (fate, image) in enumerate(await self.session.desk(partial(_specimens, approval))):
            tile = Tile(captions[fate])
            tile.setFixedHeight(_TILE_HEIGHT)
            tile.view.set_image(image)
            set_tone(tile.caption, {"activate": "accent", "revoke": "bad"}.get(fate, ""))
            self.tiles.addWidget(tile, *divmod(place, _TILES_A_ROW))
        self.approve.setEnabled(approval.requested_by != self.session.login)

    async def _approve(self) -> None:
        approval = self.table.current()
        tone = "bad" if approval.kind in ("erasure", "retention") else "accent"
        if await confirm(self, tr("Approve this?"), approval.summary, tr("Approve"), tone):
            await self.change(
                lambda desk: once_prepared(desk, partial(approve, desk, approval.id)),
                tr("Approved."),
            )

    async def _decline(self) -> None:
        approval = self.table.current()
        if await confirm(self, tr("Decline this?"), approval.summary, tr("Decline")):
            await self.change(lambda desk: decline(desk, approval.id), tr("Declined."))


def _specimens(approval: Approval, desk: Desk) -> list[tuple[str, Image]]:
    """What would become of each: "activate", "revoke" or "keep"."""
    if approval.kind not in ABOUT_SIGNING or not approval.customer_id:
        return []
    change = desk.approvals.change(approval.id)
    fates = {one: fate for fate in ("activate", "revoke") for one in change.get(fate, ())}
    for specimen in desk.specimens.in_use(approval.customer_id):
        fates.setdefault(specimen.id, "keep")
    return list(zip(fates.values(), desk.specimens.images(list(fates)), strict=True))
