"""A customer's signatories, and below them the chosen one's specimens and past signatures."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.rules.customers import Signatory, Specimen
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signatories import day_text, has_left, standing
from sigdesk.desk.scoring import past_signatures
from sigdesk.language import tr
from sigdesk.ui.customers.change_dialog import make_change
from sigdesk.ui.customers.gallery import Gallery, Picture
from sigdesk.ui.customers.past_signatures import make_specimen, strike_out
from sigdesk.ui.customers.profile import Profile
from sigdesk.ui.customers.signatory_dialogs import LeaverDialog, TermsDialog
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.widgets.table import Column, TableView
from sigdesk.ui.words import joined
from sigdesk.ui.work import Tasks
from sigdesk.vision.image import Image

_STATES = ("active", "waiting", "expired", "revoked", "declined")  # in the order shown
_ROWS_SHOWN = 4.5  # the half shows that there are more
Signed = Specimen | PastSignature


class SignaturesPanel(QWidget):
    changed = Signal()

    def __init__(self, session: Session, commands: Actions) -> None:
        """Adds its keys to `commands`, which must already have "enrol", "card" and "cards"."""
        super().__init__()
        self._session, self._commands, self._tasks = session, commands, Tasks(self, session.report)
        self._profile: Profile | None = None
        self._found: list[Signatory] = []
        self._shown: list[Signed] = []
        self._last_chosen: Signed | None = None
        start = self._tasks.starter
        commands.add([
            Action("terms", tr("Class and dates…"), "Ctrl+D", start(self._ask, TermsDialog)),
            Action("leaver", tr("Revoke as a leaver…"), "Ctrl+L", start(self._ask, LeaverDialog)),
            Action("revoke", tr("Take the signature out of use…"), "Del", start(self._take_out), "trash-2"),
            Action("promote", tr("Make it a specimen…"), "Ctrl+M", start(self._promote)),
        ])  # fmt: skip
        columns = [
            Column(
                tr("Signatory"),
                lambda person: person.name,
                220,
                lambda person: "accent" if person in self._found else "",
            ),
            Column(tr("Class"), lambda person: person.signing_class, 70),
            Column(tr("Status"), lambda person: standing(person, self._now), tone=self._tone),
            Column(tr("Specimens"), self._count, 90, numeric=True),
        ]
        self.table = TableView(tr("Signatories"), columns)
        self.gallery = Gallery(tr("Specimens and past signatures"), "")
        button = commands.button
        promote = button("promote")
        for_signatory = row(button("enrol"), button("terms"), button("leaver"), STRETCH)
        take_out = button("revoke", text=tr("Take out of use"))
        for_signature = row(take_out, promote, STRETCH, button("cards"), button("card"))
        self.setLayout(column(self.table, for_signatory, self.gallery, for_signature, grow=self.gallery))
        promote.setVisible(session.may(Permission.SUPERVISE))
        self.table.moved.connect(
            lambda signatory: self._tasks.start(self._show_signatures(signatory), "show")
        )
        self.table.chosen.connect(lambda: self.gallery.setFocus())
        self.gallery.currentRowChanged.connect(self._enable)
        self.setFocusProxy(self.table)

    def show_profile(self, profile: Profile | None, found: list[Signatory]) -> None:
        """Shows a customer. The selection stays, or else goes to the first signatory that was `found`."""
        self._profile, self._found = profile, found
        signatories = profile.payer.signatories if profile else ()
        is_kept = self.table.current() is not None and self.table.current().id in {
            known.id for known in signatories
        }
        self.table.empty = (
            tr("No specimens yet, so this customer's orders cannot be scored.") if profile else ""
        )
        self.table.set_rows(signatories, lambda signatory: signatory.id)
        if found and not is_kept:
            self.table.selectRow(signatories.index(found[0]))
        rows = min(max(len(signatories), 2), _ROWS_SHOWN) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(round(rows) + self.table.horizontalHeader().sizeHint().height() + 4)

    @property
    def _now(self) -> str:
        return self._profile.now if self._profile else ""

    def _tone(self, signatory: Signatory) -> str:
        return "bad" if has_left(signatory, self._now) else "" if signatory.may_sign(self._now) else "warn"

    def _count(self, signatory: Signatory) -> int:
        return sum(specimen.state == "active" for specimen in self._specimens(signatory))

    def _specimens(self, signatory: Signatory) -> list[Specimen]:
        held = self._profile.specimens if self._profile else []
        own = (specimen for specimen in held if specimen.signatory_id == signatory.id)
        return sorted(own, key=lambda specimen: _STATES.index(specimen.state))

    async def _show_signatures(self, signatory: Signatory | None) -> None:
        kept = self._chosen() or self._last_chosen
        self._shown, self._last_chosen = [], kept
        self.gallery.show_pictures([])
        self._enable()
        if signatory is None:
            return
        signed = await self._session.desk(partial(_with_past, signatory, self._specimens(signatory)))
        self._shown = [signature for signature, _ in signed]
        ids = [signature.id for signature in self._shown]
        current = ids.index(kept.id) if kept and kept.id in ids else 0
        self.gallery.show_pictures([_picture(*pair) for pair in signed], current)
        self._enable()

    def _chosen(self) -> Signed | None:
        index = self.gallery.currentRow()
        return self._shown[index] if 0 <= index < len(self._shown) else None

    def _enable(self) -> None:
        signatory, chosen = self.table.current(), self._chosen()
        may_change_past = isinstance(chosen, PastSignature) and self._session.may(Permission.SUPERVISE)
        self._commands.enable(signatory is not None, "terms")
        self._commands.enable(
            signatory is not None and (signatory.may_sign(self._now) or not has_left(signatory, self._now)),
            "leaver",
        )
        self._commands.enable(
            may_change_past or (isinstance(chosen, Specimen) and chosen.state == "active"), "revoke"
        )
        self._commands.enable(may_change_past, "promote")

    async def _ask(self, dialog: type[TermsDialog | LeaverDialog]) -> None:
        if await dialog(self, self._session, self.table.current()).ask():
            self.changed.emit()

    async def _take_out(self) -> None:
        name, chosen = self.table.current().name, self._chosen()
        if isinstance(chosen, Specimen):
            text = tr("No order will be compared with it again. Past decisions keep it.")
            if await confirm(self, tr("Revoke this specimen of {}?").format(name), text, tr("Revoke"), "bad"):
                revoke = partial(revoke_specimens, customer_id=chosen.customer_id, specimen_ids=[chosen.id])
                await make_change(self._session, revoke, tr("A specimen of {} is revoked.").format(name))
        elif chosen:
            self._session.say(await strike_out(self, self._session, chosen, name))
        self.changed.emit()

    async def _promote(self) -> None:
        if isinstance(chosen := self._chosen(), PastSignature):
            self._session.say(await make_specimen(self, self._session, chosen, self.table.current().name))
            self.changed.emit()


def _with_past(signatory: Signatory, specimens: list[Specimen], desk: Desk) -> list[tuple[Signed, Image]]:
    """Loads the pictures: specimens in use, then past signatures, then specimens that are out of use."""
    in_use = [specimen for specimen in specimens if specimen.state in _STATES[:2]]
    past = past_signatures(desk, signatory.customer_id, signatory.id)
    signed: list[Signed] = [*in_use, *past, *specimens[len(in_use) :]]
    return [(signature, desk.image(signature.image)) for signature in signed]


def _picture(signed: Signed, image: Image) -> Picture:
    if isinstance(signed, PastSignature):
        return Picture(image, joined(tr("Past signature"), day_text(signed.at)), "muted")
    until = signed.expires_at and tr("until {}").format(day_text(signed.expires_at))
    state, tone = {
        "active": (until or tr("since {}").format(day_text(signed.enrolled_at)), "text"),
        "waiting": (tr("awaits a second person"), "warn"),
        "expired": (tr("expired"), "bad"),
        "revoked": (tr("revoked"), "bad"),
        "declined": (tr("declined"), "bad"),
    }[signed.state]
    return Picture(image, joined(tr("Version {}").format(signed.version), state), tone)
