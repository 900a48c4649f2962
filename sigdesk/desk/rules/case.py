"""A case: an order with all that a decision on it depends on, as plain data."""

from dataclasses import dataclass
from functools import cached_property

from sigdesk.desk.rules.calls import Call, CallLimits
from sigdesk.desk.rules.concerns import Concern
from sigdesk.desk.rules.customers import Customer, Phone, Signatory
from sigdesk.desk.rules.facts import by_trust, settled
from sigdesk.desk.rules.mandates import MandateVersion
from sigdesk.desk.rules.names import account_key, same_account
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import VALUES, OtherOrder, Payment, Told
from sigdesk.desk.rules.reasons import Verdict
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.states import FOR_SUPERVISORS

_SAME_INK = 0.3  # boxes that overlap more than this are one signature


@dataclass(frozen=True)
class Payer:
    customer: Customer
    accounts: tuple[str, ...]  # their keys
    signatories: tuple[Signatory, ...]
    mandates: tuple[MandateVersion, ...]  # those in force: the customer's first, then any account's own
    phones: tuple[Phone, ...]

    def own_account(self, key: str) -> str | None:
        """Returns the enrolled account that a number stands for, if it is one of theirs."""
        alike = (account for account in self.accounts if same_account(account, key))
        return key if key in self.accounts else next(alike, None)

    def mandate_for(self, account: str) -> MandateVersion:
        return next(
            (own for own in self.mandates[1:] if same_account(own.account, account)), self.mandates[0]
        )


@dataclass(frozen=True)
class Step:
    """An earlier decision on the order."""

    id: str
    decision: Verdict
    reason: str
    operator: str
    by_model: bool
    file_id: str


@dataclass(frozen=True)
class Case:
    """The window replaces `signatures` and `shown_pages` as the operator works, and asks the rules again."""

    order: Order
    payer: Payer | None
    login: str
    supervisor: bool  # the login is one
    second_person: bool  # the desk wants one for risky steps
    steps: tuple[Step, ...] = ()
    concerns: tuple[Concern, ...] = ()  # of every box ever tried
    listed_payer: Customer | None = None  # whose account the bank's list gives
    duplicates: tuple[OtherOrder, ...] = ()
    has_look_alike: bool = False  # nothing known tells it from an earlier order of the same amount
    payee_accounts: frozenset[str] = frozenset()  # at which the customer has paid a payee of this name
    paid_before: bool = False  # the customer has paid to the payee's account
    calls: tuple[Call, ...] = ()
    call_limits: CallLimits = CallLimits()  # noqa: RUF009
    told: Told | None = None
    lost_twin: Told | None = None  # a lost accept of the same signed page in another file
    absent: frozenset[str] = frozenset()  # the ids of signatories who may not sign today
    signatures: tuple[Signature, ...] = ()
    shown_pages: frozenset[int] = frozenset()  # of the file; the signatures' pages count without saying

    @property
    def customer_id(self) -> str | None:
        return self.payer.customer.id if self.payer else None

    @cached_property
    def payment(self) -> Payment:
        return payment_of(self.order, self.payer)

    @property
    def mandate(self) -> MandateVersion:
        return self.payer.mandate_for(self.payment.account) if self.payer else MandateVersion()

    @property
    def passed_on(self) -> bool:
        """Whether this login is a supervisor who takes over someone else's accept or referral."""
        by_another = bool(self.steps) and self.steps[-1].operator != self.login
        return self.order.state in FOR_SUPERVISORS and by_another and self.supervisor

    def signers(self) -> list[Signatory]:
        """Lists who has signed, each once. A mismatch counts only if the operator said whose it is."""
        signatories = {signatory.id: signatory for signatory in self.payer.signatories} if self.payer else {}
        counted: list[Signature] = []
        for signature in sorted(self.signatures, key=lambda signature: -(signature.score or 0)):
            is_blank = not {"no-signature", "too-small"}.isdisjoint(signature.reasons)
            is_theirs = signature.band in ("match", "unsure") or (signature.picked and not is_blank)
            may_sign = signature.signatory_id in signatories.keys() - self.absent
            is_new = not any(_is_the_same(signature, other) for other in counted)
            if is_theirs and may_sign and is_new and "leaver" not in signature.reasons:
                counted.append(signature)
        return [signatories[signature.signatory_id or ""] for signature in counted]


def payment_of(order: Order, payer: Payer | None) -> Payment:
    facts = {name: fact for name in VALUES if name != "account" and (fact := settled(order.facts, name))}
    values: dict[str, str] = {name: fact.value for name, fact in facts.items()}
    sources: dict[str, str] = {name: fact.source for name, fact in facts.items()}
    if payer:
        named = ((payer.own_account(fact.value), fact.source) for fact in by_trust(order.facts, "account"))
        main = account_key(payer.customer.account), "customer"
        values["account"], sources["account"] = next(((key, source) for key, source in named if key), main)
    return Payment(payer.customer.id if payer else None, **values, sources=sources)


def _is_the_same(first: Signature, second: Signature) -> bool:
    """Whether both have one signatory, or box the same ink. Boxes drawn before and after a turn may."""
    overlap = first.turn != second.turn or first.box.overlap(second.box) > _SAME_INK
    return first.signatory_id == second.signatory_id or (first.page == second.page and overlap)
