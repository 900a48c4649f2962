"""The certificates that digital signatures are checked against."""

from collections.abc import Sequence

from sigdesk.intake.trust_list import Certificate, change_trust, read_certificate_file, trusted
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.dialogs import choose_files, confirm
from sigdesk.ui.widgets.inputs import button
from sigdesk.ui.widgets.labels import section
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.widgets.table import Column, TableView, muted

_NAMED = 8  # how many certificates the confirmation lists; more would not fit the screen


class TrustTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        columns = [
            Column(tr("Name"), lambda certificate: certificate.name),
            Column(tr("Expires"), lambda certificate: certificate.expires, 110, muted),
            Column(tr("SHA-256"), lambda certificate: certificate.fingerprint, 540, muted),
        ]
        self.table = TableView(tr("Certificates"), columns, tr("No certificate is trusted."))
        self.add = button(tr("&Add from a file…"), self.tasks.starter(self._add), "accent", "plus")
        self.remove = button(tr("&Remove…"), self.tasks.starter(self._remove), icon="trash-2")
        self.table.moved.connect(lambda certificate: self.remove.setEnabled(certificate is not None))
        text = tr(
            "A PDF's digital signature is trusted if its certificate is one of these, or was issued under "
            "one. The check is offline, so it does not know of a certificate that has been revoked."
        )
        tools = row(self.add, self.remove, STRETCH)
        body = section(tr("Trusted certificates"), text, self.table, tools, grow=self.table)
        self.set_body(body, grow=body)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        self.table.set_rows(await self.session.background(trusted), lambda certificate: certificate.pem)

    async def _add(self) -> None:
        kinds = tr("Certificates (*.pem *.crt *.cer *.der);;All files (*)")
        paths = await choose_files(self, tr("Add certificates"), kinds)
        found = await self.session.background(
            lambda _: [certificate for path in paths for certificate in read_certificate_file(path)]
        )
        lines = [tr("Check each SHA-256 with its issuer."), *map(str, found[:_NAMED])]
        if len(found) > _NAMED:
            lines.append(tr("Certificates in all: {:,}.").format(len(found)))
        if found and await confirm(self, tr("Trust these certificates?"), "\n\n".join(lines), tr("Trust")):
            await self._save(add=found)

    async def _remove(self) -> None:
        certificate = self.table.current()
        if await confirm(self, tr("Stop trusting this certificate?"), str(certificate), tr("Remove"), "bad"):
            await self._save(remove=[certificate])

    async def _save(self, **change: Sequence[Certificate]) -> None:
        done = await self.change(lambda desk: change_trust(desk, **change))
        self.session.say(tr("The list is saved.") if done else tr("The change waits for a second person."))
