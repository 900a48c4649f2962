"""The orders that wait in the demo's queue: the usual kinds first, then each kind that needs thought."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal

import numpy as np

from sigdesk.demo.cast import JOINT, NEWCOMER, SOLE, declaration, enrol
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.facts import Details
from sigdesk.documents import open_document
from sigdesk.intake.preparing import prepare
from sigdesk.samples import files
from sigdesk.samples.pages import Channel, SamplePage, make_order
from sigdesk.samples.people import Payment, SampleCustomer, make_customer, make_payment, pick
from sigdesk.vision.image import encode_png

Signer = Literal["genuine", "forged", "other", "copy", "nobody"]


@dataclass(frozen=True)
class Case:
    payer: SampleCustomer
    channel: Channel
    signer: Signer = "genuine"
    stamped: bool = False
    layout: str | None = None
    arrives: Literal["listed", "bare", "by e-mail", "upside down", "in a batch"] = "listed"


_PREPARED = 3
QUEUE = (
    Case(SOLE[0], "colour", stamped=True, layout="form"),
    Case(SOLE[2], "colour", layout="letter"),
    Case(SOLE[1], "colour", "forged", stamped=True, layout="columns"),
    Case(SOLE[3], "fax", stamped=True, layout="form"),
    Case(SOLE[5], "digital", layout="columns", arrives="bare"),
    Case(SOLE[4], "grey", "other", stamped=True, layout="letter"),
    Case(SOLE[6], "colour", stamped=True, layout="slip", arrives="by e-mail"),
    Case(SOLE[2], "grey", "copy", layout="form"),
    Case(SOLE[7], "fax", layout="letter", arrives="upside down"),
    Case(JOINT, "colour", layout="form"),
    Case(SOLE[5], "fax", "forged", layout="slip"),
    Case(SOLE[0], "grey", stamped=True, layout="columns", arrives="bare"),
    Case(SOLE[4], "fax", layout="form", arrives="in a batch"),
    Case(SOLE[3], "colour", "nobody", stamped=True, layout="form"),
    Case(NEWCOMER, "colour", stamped=True, layout="columns"),
)


def _signatures(case: Case, rng: np.random.Generator) -> Sequence[np.ndarray]:
    payer = case.payer
    match case.signer:
        case "genuine":
            return [payer.hand(signatory).sign(rng) for signatory in range(len(payer.signatories))]
        case "forged":
            return [payer.hand().forge(rng)]
        case "other":
            return [make_customer(rng).hand().sign(rng)]
        case "copy":
            return [declaration(payer).imprints[1].ink]
    return []


def draw_order(case: Case, day: date, rng: np.random.Generator) -> tuple[Payment, SamplePage]:
    payment, inks = make_payment(rng, case.payer, day=day), _signatures(case, rng)
    page = make_order(
        payment, rng, signatures=inks, stamped=case.stamped, channel=case.channel, layout=case.layout
    )
    return payment, page


def as_file(name: str, channel: Channel, pages: Sequence[SamplePage]) -> tuple[str, bytes]:
    images = [page.image for page in pages]
    if channel == "fax":
        return f"{name}.tif", files.fax_tiff(images)
    return f"{name}.pdf", files.digital_pdf(pages) if channel == "digital" else files.scanned_pdf(images)


def listed_details(payment: Payment, due: datetime | None = None) -> Details:
    """As the payment system would give them in a sidecar list."""
    payer = payment.payer
    return Details(payment.reference, payment.amount, payment.currency, payer.name, due, payer.iban)


def receive_order(desk: Desk, place: int, seed: int = 0) -> None:
    """The one at that place in the queue. The first few are prepared; the window prepares the rest."""
    case, now, rng = QUEUE[place], desk.store.time(), np.random.default_rng([2, seed, place])
    enrol(desk, case.payer)
    payment, page = draw_order(case, now.date(), rng)
    pages = [page]
    if case.arrives == "in a batch":
        pages.append(draw_order(Case(pick(rng, SOLE), "fax", layout="letter"), now.date(), rng)[1])
    name, data = as_file(payment.reference, case.channel, pages)
    if case.arrives == "upside down":
        data = files.fax_tiff([np.rot90(page.image, 2).copy()])
    elif case.arrives == "by e-mail":
        name, data = f"{payment.reference}.eml", files.email(payment, {name: data})
    due = now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=2, minutes=15 * place)
    details = Details(due=due) if case.arrives in ("bare", "in a batch") else listed_details(payment, due)
    arrival = receive_file(desk, Source(name, len(data)), data, len(pages), details)
    for order in map(desk.orders.get, arrival.order_ids if place < _PREPARED else ()):
        with open_document(data) as document:
            save_preparation(desk, order, prepare(desk, order, document))


def write_files(folder: Path) -> None:
    """The newcomer's declaration, specimens and orders, to open, enrol and verify by hand."""
    rng, page = np.random.default_rng(3), declaration(NEWCOMER)
    contents = {
        f"specimen-{number}.png": encode_png(box.cut(page.image)) for number, box in enumerate(page.boxes, 1)
    }
    contents["declaration.pdf"] = files.scanned_pdf([page.image])
    for name, case in (
        ("order", Case(NEWCOMER, "colour", stamped=True, layout="form")),
        ("fax", Case(NEWCOMER, "fax", layout="letter")),
        ("forged", Case(NEWCOMER, "colour", "forged", layout="columns")),
    ):
        contents.update([as_file(name, case.channel, [draw_order(case, date.today(), rng)[1]])])
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in contents.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(data)
