"""The order in hand, with all that the screen shows of it. Loading blocks; nothing here needs Qt."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from sigdesk.desk import cases, scoring
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import Decision
from sigdesk.desk.rules import case as rules
from sigdesk.desk.rules.customers import Customer, Specimen, references
from sigdesk.desk.rules.findings import Candidate, Findings, Preparation
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.signature import Signature
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, ModelError
from sigdesk.ui.sheets import Sheets
from sigdesk.vision.explaining import Explanation
from sigdesk.vision.image import Image


@dataclass(eq=False)
class Mark:
    """One boxed signature. A new box or customer makes a new Mark, so no score outlives what it was for."""

    spot: Candidate
    signature: Signature | None = None  # once it is scored
    problem: str = ""  # why it could not be
    seen: bool = False
    explanations: dict[int, Explanation | None] = field(default_factory=dict)  # by specimen

    @classmethod
    def of(cls, signature: Signature) -> "Mark":
        return cls(Candidate(signature.page, signature.turn, signature.box), signature)


@dataclass(frozen=True)
class Payer:
    customer: Customer
    signatories: dict[str, str]  # names by id
    specimens: dict[str, Image]  # those in use, by id

    @classmethod
    def load(cls, desk: Desk, customer_id: str | None) -> "Payer | None":
        if customer_id is None:
            return None
        return cls(
            desk.customers.get(customer_id),
            {one.id: one.name for one in desk.customers.signatories(customer_id)},
            {one.id: desk.image(one.image) for one in shown_specimens(desk, customer_id)},
        )


@dataclass(eq=False)
class Case:
    order: Order
    payer: Payer | None
    standing: rules.Case  # on the desk, without the boxes
    earlier: Decision | None  # the order's last decision
    correcting: bool = False
    sheets: Sheets | None = None
    problem: str = ""  # why the file cannot be shown
    prepared: bool = False
    findings: Findings = field(default_factory=Findings)
    signed_pages: tuple[int, ...] = ()
    marks: list[Mark] = field(default_factory=list)
    shown_pages: set[int] = field(default_factory=set)
    touched: bool = False  # the boxes are the operator's, and no preparation may replace them

    @property
    def customer_id(self) -> str | None:
        return self.payer.customer.id if self.payer else None

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(mark.signature for mark in self.marks if mark.signature)

    @property
    def first_page(self) -> int:
        return self.marks[0].spot.page if self.marks else self.order.pages.start

    @property
    def judged(self) -> rules.Case:
        """What the desk's rules are asked about."""
        return replace(self.standing, signatures=self.signatures, shown_pages=frozenset(self.shown_pages))

    @property
    def lacks_signatory(self) -> bool:
        is_scored = bool(self.marks) and len(self.signatures) == len(self.marks)
        return is_scored and any(obstacle.code == "mandate" for obstacle in obstacles(self.judged))

    def unseen_page(self) -> int | None:
        """A page that has to be shown before an accept. Until the order is prepared, any may be signed."""
        pages = self.signed_pages if self.prepared else self.order.pages
        return next((page for page in pages if page not in self.shown_pages), None)

    def specimens_for(self, mark: Mark | None) -> list[Image]:
        images = self.payer.specimens if self.payer else {}
        if mark is None or mark.signature is None:
            return list(images.values())
        return [images[id] for id in mark.signature.specimen_ids if id in images]

    def is_current(self, mark: Mark) -> bool:
        """False if its specimens are not those at hand, as when they changed while it was being loaded."""
        scored = mark.signature
        return not scored or (
            scored.customer_id == self.customer_id
            and len(self.specimens_for(mark)) == len(scored.specimen_ids)
        )

    def take(self, preparation: Preparation) -> None:
        self.prepared = True
        self.findings = preparation.findings
        self.signed_pages = self.order.inspection.signed_pages if self.order.inspection else ()
        if self.sheets is not None and not self.touched:
            self.sheets.turns = dict(self.findings.turns)
            self.sheets.corrections = dict(self.findings.corrections)
            self.marks = [Mark.of(one) for one in sorted(preparation.signatures, key=lambda one: one.page)]
            self.marks = self.marks or [Mark(spot) for spot in self.findings.candidates[:1]]


def shown_specimens(desk: Desk, customer_id: str) -> list[Specimen]:
    return [specimen for group in references(desk.specimens.of(customer_id)).values() for specimen in group]


def load_case(desk: Desk, renderer: Renderer, order_id: str, correcting: bool = False) -> Case:
    order = desk.orders.get(order_id)
    case = Case(
        order,
        Payer.load(desk, order.customer_id),
        cases.load_case(desk, order, order.customer_id),
        desk.history.get(order.last_decision_id) if order.last_decision_id else None,
        correcting,
    )
    try:
        case.sheets = sheets = Sheets.of_file(desk, renderer, order.file_id, order.pages)
        with suppress(ModelError):  # the status bar says so, and the order can still be judged by eye
            if preparation := desk.preparations.get(order_id):
                case.take(preparation)
        if case.earlier and (signatures := desk.history.signatures(case.earlier.id)):
            case.marks, case.touched = [Mark.of(signature) for signature in signatures], True
            sheets.corrections |= {one.page: one.correction for one in signatures if one.correction}
            sheets.turns |= {signature.page: signature.turn for signature in signatures}
        with suppress(ModelError):
            if not scoring.is_current(desk, case.signatures, case.customer_id):
                case.marks = [Mark(mark.spot) for mark in case.marks]
        if case.earlier and order.state == "decided":  # its preparation is gone
            accepted = case.earlier.decision == "accept"
            case.prepared, case.signed_pages = True, () if accepted else tuple(order.pages)
        sheets.page(case.first_page)
    except DocumentError as error:
        case.problem = str(error)
    return case


def explain(desk: Desk, case: Case, mark: Mark, place: int) -> None:
    """Draws the explanations of a scored mark on one of its specimens, and keeps them with it."""
    specimens = case.specimens_for(mark)
    drawn = None
    if mark.signature and place < len(specimens):
        drawn = desk.verifier.explain(mark.signature.raw, specimens[place])
    mark.explanations[place] = drawn
