"""Saving a decision: the rules that it must meet, and the rows that keep it."""

from dataclasses import dataclass, field
from itertools import combinations

from sigdesk.desk.errors import ClaimLost, DeskError, NotAllowed, StaleScore
from sigdesk.desk.orders import Order, State
from sigdesk.desk.part import Part
from sigdesk.desk.queue import FOR_SUPERVISORS
from sigdesk.desk.reasons import Verdict, reason_for
from sigdesk.desk.roles import Permission
from sigdesk.desk.signature import Signature, worst
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id
from sigdesk.vision.image import encode_png

MAX_NOTE = 10_000
_SAME_INK = 0.3  # boxes that overlap more than this are one signature


@dataclass(frozen=True)
class Draft:
    """A decision to be saved. Sending the same draft again changes nothing."""

    order_id: str
    decision: Verdict
    reason: str = ""  # a key of REASON_CODES
    note: str = ""
    customer_id: str | None = None
    signatures: tuple[Signature, ...] = ()  # as shown
    shown_pages: frozenset[int] = frozenset()  # of the file; the signatures' pages count without saying
    seconds: float = 0.0
    corrects: str | None = None  # the order's last decision; a correction needs no claim
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class Receipt:
    id: str
    state: State  # the order's, as this decision left it: "decided", "referred" or "awaiting"


def decision_row(draft: Draft, concerns: set[str], earlier: list[Row], needs_second: bool) -> Row:
    """The columns that follow from the draft and from its order's earlier decisions."""
    reason, leading = reason_for(draft.decision, draft.reason), worst(draft.signatures)
    band = leading.band if leading else "unscorable"
    pending = needs_second and draft.decision == "accept" and bool(concerns)
    told = [one["decision"] for one in earlier if one["outcome"]]
    news = draft.decision != "refer" and not pending and told[-1:] != [draft.decision]
    return {
        "id": draft.id,
        "order_id": draft.order_id,
        "step": len(earlier) + 1,
        "corrects": draft.corrects,
        "by_model": False,
        "seconds": max(0.0, draft.seconds),
        "decision": draft.decision,
        "reason": reason.code,
        "about_signature": reason.about_signature,
        "pending": pending,
        "outcome": ("reversal" if told else "final") if news else None,
        "customer_id": draft.customer_id,
        "score": leading and leading.score,
        "band": band,
        "flags": " ".join(sorted(concerns)),
        "disagrees": (draft.decision, band) == ("accept", "mismatch")
        or (reason.about_signature and (draft.decision, band) == ("reject", "match")),
        "models": leading.models if leading else {},
    }


def insert_decision(tx: Transaction, draft: Draft, row: Row, crops: list[tuple[str, str]]) -> None:
    """`crops` are the hashes of each signature's stored raw and cleaned image."""
    tx.insert("decisions", **row)
    for number, (signature, (raw, cleaned)) in enumerate(zip(draft.signatures, crops, strict=True)):
        place = {"decision_id": draft.id, "order_id": draft.order_id, "number": number}
        tx.insert("signatures", **signature.to_row(), **place, raw=raw, cleaned=cleaned)
    add_note(tx, draft.id, draft.order_id, draft.note)


def add_note(tx: Transaction, owner_id: str, order_id: str, note: str) -> None:
    if len(note) > MAX_NOTE:
        raise DeskError(tr("the note is too long: the limit is {:,} characters").format(MAX_NOTE))
    if note.strip():
        tx.insert("notes", id=owner_id, order_id=order_id, note=note.strip())


class Decisions(Part):
    def decide(self, draft: Draft) -> Receipt:
        """On the disk when it returns. After ConnectionLost, send the same draft again."""
        images = self.encode(draft)
        with self.desk.write(Permission.DECIDE) as tx:
            if draft.customer_id:
                tx.lock(draft.customer_id)
            queued = self.desk.queue.locked_row(tx, draft.order_id)
            if saved := self.store.one("SELECT * FROM decisions WHERE id = ?", (draft.id,)):
                if (saved["order_id"], saved["decision"]) != (draft.order_id, draft.decision):
                    raise DeskError(tr("another decision was saved under this id: make a correction instead"))
                return Receipt(draft.id, state_after(saved))
            self._check_turn(tx, draft, queued)
            return self.save(tx, draft, images, by_model=False)

    @staticmethod
    def encode(draft: Draft) -> list[tuple[bytes, bytes]]:
        return [(encode_png(one.raw), encode_png(one.cleaned)) for one in draft.signatures]

    def save(
        self, tx: Transaction, draft: Draft, images: list[tuple[bytes, bytes]], by_model: bool
    ) -> Receipt:
        """For an order that is locked, and whose decider has been checked."""
        order = self.desk.orders.get(draft.order_id)
        earlier = self._earlier(order.id)
        self._check_signatures(draft, order)
        if draft.decision == "accept":
            self._check_accept(draft, order)
        self.desk.orders.raise_concerns(order.id, set().union(*(one.concerns for one in draft.signatures)))
        concerns = self.desk.orders.concerns(order.id) | (set() if draft.signatures else {"unscorable"})
        row = decision_row(draft, concerns, earlier, self._lacks_second_person(order, earlier)) | {
            "at": tx.now,
            "operator": self.store.login,
            "by_model": by_model,
            "routine": not earlier and self.desk.straight_through.is_routine(order, draft, concerns),
            "channel": order.channel,
            "file_id": order.file_id,
            "document": order.document,
            "first_page": order.pages.start,
            "page_count": len(order.pages),
        }
        crops = [(tx.put_blob(raw), tx.put_blob(cleaned)) for raw, cleaned in images]
        insert_decision(tx, draft, row, crops)
        for signature, (raw, _) in zip(draft.signatures, crops, strict=True):
            if signature.features:
                self.desk.scoring.remember(tx, raw, signature.features)
        state = state_after(row)
        if state == "decided":
            tx.erase("queue", order.id)
            self.desk.preparations.remove(tx, order.id)
        else:
            is_chosen = draft.customer_id and not (
                draft.customer_id == order.customer_id and order.customer_source
            )
            chosen = {"customer_id": draft.customer_id, "customer_source": "operator"} if is_chosen else {}
            self.desk.queue.enter(tx, order.id, state, band=row["band"], **chosen)
        tx.log("decision", draft.id)
        return Receipt(draft.id, state)

    def _earlier(self, order_id: str) -> list[Row]:
        return self.store.query("SELECT * FROM decisions WHERE order_id = ? ORDER BY step", (order_id,))

    def _check_turn(self, tx: Transaction, draft: Draft, queued: Row | None) -> None:
        """That this order is this login's to decide, now."""
        if draft.corrects is None:
            if self.desk.queue.hold(tx, draft.order_id)["state"] in FOR_SUPERVISORS:
                self.desk.require(Permission.SUPERVISE)
            return
        last = next(reversed(self._earlier(draft.order_id)), None)
        if last is None or last["id"] != draft.corrects:
            raise ClaimLost(tr("only an order's last decision can be corrected, and there is a later one"))
        if queued:
            self.desk.queue.check_free(tx, queued)
            if last["file_id"] != self.desk.orders.get(draft.order_id).file_id:
                raise ClaimLost(tr("the file grew after that decision: a supervisor takes it from the queue"))
        own = last["operator"] == self.store.login and not last["by_model"]
        if not own and not self.desk.roles.may(Permission.SUPERVISE):
            raise NotAllowed(tr("only a supervisor may correct a decision that is not their own"))

    def _check_signatures(self, draft: Draft, order: Order) -> None:
        if draft.customer_id:
            self.desk.customers.get(draft.customer_id)
        for signature in draft.signatures:
            if signature.page not in order.pages:
                raise DeskError(tr("page {} is not part of this order").format(signature.page + 1))
            if signature.customer_id != draft.customer_id:
                raise StaleScore(tr("the signature was scored for another customer"))
            if not self.desk.scoring.is_current(signature, draft.customer_id):
                raise StaleScore(
                    tr("the specimens or the models have changed: the signature must be scored again")
                )

    def _check_accept(self, draft: Draft, order: Order) -> None:
        signed = self.desk.preparations.signed_pages(order.id)
        if signed is None:  # any page may be signed, unless an earlier accept has seen to that
            accepted = any(
                one["decision"] == "accept" and one["file_id"] == order.file_id
                for one in self._earlier(order.id)
            )
            signed = [] if accepted else list(order.pages)
        unseen = sorted(set(signed) - draft.shown_pages - {one.page for one in draft.signatures})
        if len(order.pages) > 1 and unseen:
            raise DeskError(
                tr("page {} may hold a signature and has not been shown: look at it first").format(
                    unseen[0] + 1
                )
            )
        jointly = draft.customer_id and self.desk.customers.get(draft.customer_id).signatures_needed > 1
        if jointly and not any(_by_two_people(*pair) for pair in combinations(draft.signatures, 2)):
            raise DeskError(tr("two of this customer's signatories must sign jointly: box both signatures"))

    def _lacks_second_person(self, order: Order, earlier: list[Row]) -> bool:
        """A supervisor is the second person to someone else's accept or referral."""
        if not self.desk.settings.second_person:
            return False
        passed_on = order.state in FOR_SUPERVISORS and earlier[-1]["operator"] != self.store.login
        return not (passed_on and self.desk.roles.may(Permission.SUPERVISE))


def state_after(row: Row) -> State:
    return "referred" if row["decision"] == "refer" else "awaiting" if row["pending"] else "decided"


def _by_two_people(one: Signature, other: Signature) -> bool:
    same_ink = one.page == other.page and (one.turn != other.turn or one.box.overlap(other.box) > _SAME_INK)
    signatories = {one.signatory_id, other.signatory_id} - {None}
    return len(signatories) == 2 and not same_ink
