"""Lists the changes that wait for a second person, with each old value beside the new one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea

from sigdesk.desk.actions.approve import approve, decline
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.approvals import Approval
from sigdesk.intake.preparing import once_prepared
from sigdesk.language import tr
from sigdesk.reports.approvals import Difference, differences
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.comparison import Tile
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.widgets.inputs import button
from sigdesk.ui.widgets.labels import Label, section, set_tone
from sigdesk.ui.widgets.layouts import STRETCH, as_widget, clear, column, equal_row, row
from sigdesk.ui.widgets.table import Column, TableView, time_column
from sigdesk.vision.image import Image

_TILES_A_ROW = 3
_TILE_HEIGHT = 140


class ApprovalsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        columns = [
            Column(tr("Request"), lambda approval: approval.summary),
            Column(tr("From"), lambda approval: approval.requested_by, 130),
            time_column(tr("When"), lambda approval: approval.requested_at),
        ]
        self.table = TableView(tr("Requests"), columns, tr("Nothing waits for a second person."))
        self.table.moved.connect(lambda approval: self.tasks.start(self._show(approval), "show"))
        self.summary = Label(wrap=True)
        self.tiles, self.differences = QGridLayout(), QGridLayout()
        self.differences.setHorizontalSpacing(16)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName(tr("What would change"))
        scroll.setWidget(specimens := as_widget(column(self.differences, self.tiles, STRETCH, spacing=14)))
        for clear_part in specimens, scroll.viewport():
            clear_part.setAutoFillBackground(False)
        self.approve = button(tr("&Approve"), self.tasks.starter(self._approve), "good", "check")
        self.decline = button(tr("&Decline"), self.tasks.starter(self._decline), "bad", "x")
        text = tr("No one approves their own request. Orders that need a second person are in the queue.")
        answers = row(STRETCH, self.decline, self.approve)
        request = section(tr("The second person"), text, self.summary, scroll, answers, grow=scroll)
        sides = equal_row(self.table, request)
        self.set_body(sides, grow=sides)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        self.table.set_rows(
            await self.session.desk(lambda desk: desk.approvals.waiting()), lambda approval: approval.id
        )

    async def _show(self, approval: Approval | None) -> None:
        clear(self.tiles)
        clear(self.differences)
        self.summary.setText(approval.summary if approval else "")
        self.approve.setEnabled(False)
        self.decline.setEnabled(approval is not None)
        if approval is None:
            return
        self._show_differences(await self.session.background(lambda desk: differences(desk, approval)))
        captions = {"activate": tr("New"), "revoke": tr("To be revoked"), "keep": tr("In use")}
        for index, (fate, image) in enumerate(await self.session.desk(partial(_specimens, approval))):
            tile = Tile(captions[fate])
            tile.setFixedHeight(_TILE_HEIGHT)
            tile.view.set_image(image)
            set_tone(tile.caption, {"activate": "accent", "revoke": "bad"}.get(fate, ""))
            self.tiles.addWidget(tile, *divmod(index, _TILES_A_ROW))
        self.approve.setEnabled(approval.requested_by != self.session.login)

    def _show_differences(self, found: list[Difference]) -> None:
        heading = [Label(words, "caption") for words in ("", tr("Now"), tr("If approved")) if found]
        rows = [
            [Label(what, "muted", wrap=True), Label(old, wrap=True), Label(new, tone="accent", wrap=True)]
            for what, old, new in found
        ]
        for line, labels in enumerate([heading, *rows]):
            for index, label in enumerate(labels):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                self.differences.addWidget(label, line, index)
                self.differences.setColumnStretch(index, 1)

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
    """Loads a request's specimens, each with what would happen to it: "activate", "revoke" or "keep"."""
    if approval.kind != "specimens" or not approval.customer_id:
        return []
    change = desk.approvals.change(approval.id)
    fates = {specimen_id: fate for fate in ("activate", "revoke") for specimen_id in change[fate]}
    held = desk.specimens.of(approval.customer_id)
    owners = {specimen.signatory_id for specimen in held if specimen.id in fates}
    for specimen in held:
        if specimen.state == "active" and specimen.signatory_id in owners:
            fates.setdefault(specimen.id, "keep")
    return list(zip(fates.values(), desk.specimens.images(list(fates)), strict=True))
