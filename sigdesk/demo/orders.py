"""The orders that wait in the demo's queue: the usual kinds first, then each kind that needs thought."""

import email.policy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Literal

import numpy as np

from sigdesk.demo.cast import JOINT, LEAVER, NEWCOMER, SOLE, TIERED, card, declaration, enrol, supplier
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.actions.receive import receive_file
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import Source
from sigdesk.desk.rules.facts import Details
from sigdesk.documents import open_document
from sigdesk.intake.preparing import prepare
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.samples import files
from sigdesk.samples.pages import Channel, SamplePage, make_order
from sigdesk.samples.people import SampleCustomer, SamplePayment, make_customer, make_payment, pick
from sigdesk.samples.photos import photographed
from sigdesk.vision.image import encode_png

Signer = Literal["genuine", "forged", "other", "copy", "nobody"]


@dataclass(frozen=True)
class Scenario:
    payer: SampleCustomer
    channel: Channel
    signer: Signer = "genuine"
    stamped: bool = False
    layout: str | None = None
    arrives: Literal["listed", "bare", "by e-mail", "upside down", "in a batch", "as a photo"] = "listed"
    signatories: tuple[int, ...] = (0,)  # who signs a genuine one
    amount: int | None = None
    payee: Literal["new", "the supplier", "the supplier, at a new account"] = "new"
    by_hand: bool = False
    repeats: int | None = None  # the index of the order whose payment it asks for again
    message: str = ""  # of its e-mail


_PLEA = "Our supplier has changed bank details. Please pay today, and do not phone: I am in meetings all day."
QUEUE = (
    Scenario(SOLE[0], "colour", stamped=True, layout="form"),
    Scenario(SOLE[2], "colour", layout="letter"),
    Scenario(SOLE[1], "colour", "forged", stamped=True, layout="columns"),
    Scenario(SOLE[3], "fax", stamped=True, layout="form"),
    Scenario(SOLE[5], "digital", layout="columns", arrives="bare"),
    Scenario(SOLE[4], "grey", "other", stamped=True, layout="letter"),
    Scenario(SOLE[6], "colour", stamped=True, layout="slip", arrives="by e-mail"),
    Scenario(SOLE[2], "grey", "copy", layout="form"),
    Scenario(SOLE[7], "fax", layout="letter", arrives="upside down"),
    Scenario(JOINT, "colour", layout="form", signatories=(0, 1)),
    Scenario(SOLE[5], "fax", "forged", layout="slip"),
    Scenario(SOLE[0], "grey", stamped=True, layout="columns", arrives="bare"),
    Scenario(SOLE[4], "fax", layout="form", arrives="in a batch"),
    Scenario(SOLE[3], "colour", "nobody", stamped=True, layout="form"),
    Scenario(TIERED, "colour", layout="form", signatories=(0, 2), amount=48_500),
    Scenario(TIERED, "grey", layout="columns", signatories=(2,), amount=25_000),
    Scenario(TIERED, "colour", layout="slip", signatories=(LEAVER,), amount=3_200),
    Scenario(SOLE[3], "colour", layout="columns", repeats=3),
    Scenario(SOLE[0], "colour", layout="letter", payee="the supplier, at a new account"),
    Scenario(
        SOLE[6],
        "grey",
        layout="form",
        arrives="by e-mail",
        payee="the supplier, at a new account",
        message=_PLEA,
    ),
    Scenario(SOLE[1], "digital", layout="form"),
    Scenario(SOLE[2], "colour", layout="slip", by_hand=True, payee="the supplier"),
    Scenario(SOLE[4], "colour", layout="form", arrives="as a photo", payee="the supplier"),
    Scenario(NEWCOMER, "colour", stamped=True, layout="columns"),
)


def _signatures(scenario: Scenario, rng: np.random.Generator) -> Sequence[np.ndarray]:
    payer = scenario.payer
    match scenario.signer:
        case "genuine":
            return [payer.hand(signatory).sign(rng) for signatory in scenario.signatories]
        case "forged":
            return [payer.hand().forge(rng)]
        case "other":
            return [make_customer(rng).hand().sign(rng)]
        case "copy":
            return [declaration(payer).imprints[1].ink]
    return []


def _payment(scenario: Scenario, day: date, rng: np.random.Generator) -> SamplePayment:
    payment = make_payment(rng, scenario.payer, day=day)
    if scenario.payee == "the supplier":
        payment = replace(payment, payee=supplier(scenario.payer))
    elif scenario.payee != "new":
        payment = replace(payment, payee=replace(payment.payee, name=supplier(scenario.payer).name))
    return replace(payment, amount=Decimal(scenario.amount)) if scenario.amount else payment


def draw_order(
    scenario: Scenario, day: date, rng: np.random.Generator, payment: SamplePayment | None = None
) -> tuple[SamplePayment, SamplePage]:
    payment, inks = payment or _payment(scenario, day, rng), _signatures(scenario, rng)
    page = make_order(
        payment,
        rng,
        signatures=inks,
        stamped=scenario.stamped,
        channel=scenario.channel,
        layout=scenario.layout,
        by_hand=scenario.by_hand,
    )
    return payment, page


def as_file(name: str, channel: Channel, pages: Sequence[SamplePage]) -> tuple[str, bytes]:
    images = [page.image for page in pages]
    if channel == "fax":
        return f"{name}.tif", files.fax_tiff(images)
    return f"{name}.pdf", files.digital_pdf(pages) if channel == "digital" else files.scanned_pdf(images)


def listed_details(payment: SamplePayment, due: datetime | None = None) -> Details:
    """The payment's details, as the bank's list would give them."""
    payer, payee = payment.payer, payment.payee
    return Details(
        payment.reference,
        payment.amount,
        payment.currency,
        payer.name,
        due,
        payer.iban,
        payee.name,
        payee.iban,
    )


def _by_mail(payment: SamplePayment, name: str, data: bytes, text: str) -> bytes:
    message = email.message_from_bytes(files.email(payment, {name: data}), policy=email.policy.default)
    if text and (body := message.get_body()):
        body.set_content(f"{text}\n\n{payment.payer.signatories[0]}\n")
    return message.as_bytes()


def receive_order(desk: Desk, index: int, seed: int = 0) -> None:
    """Receives that order of QUEUE. Only the first is prepared here, since the window prepares the rest."""
    scenario, now, rng = QUEUE[index], desk.store.time(), np.random.default_rng([2, seed, index])
    enrol(desk, scenario.payer)
    repeated = None
    if scenario.repeats is not None:
        repeated = _payment(
            QUEUE[scenario.repeats], now.date(), np.random.default_rng([2, seed, scenario.repeats])
        )
    payment, page = draw_order(scenario, now.date(), rng, repeated)
    pages = [page]
    if scenario.arrives == "in a batch":
        pages.append(draw_order(Scenario(pick(rng, SOLE), "fax", layout="letter"), now.date(), rng)[1])
    name, data = as_file(payment.reference, scenario.channel, pages)
    if scenario.arrives == "upside down":
        data = files.fax_tiff([np.rot90(page.image, 2).copy()])
    elif scenario.arrives == "by e-mail":
        name, data = f"{payment.reference}.eml", _by_mail(payment, name, data, scenario.message)
    elif scenario.arrives == "as a photo":
        name, data = f"{payment.reference}.jpg", files.jpeg(photographed(page, rng).image)
    due = now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=2, minutes=15 * index)
    details = Details(due=due) if scenario.arrives in ("bare", "in a batch") else listed_details(payment, due)
    arrival = receive_file(desk, Source(name, len(data)), data, len(pages), details)
    for order in map(desk.orders.get, arrival.order_ids if index == 0 else ()):
        with open_document(data) as document:
            save_preparation(desk, order, prepare(desk, order, document, Ocr()))


def write_files(folder: Path) -> None:
    """Writes files to try by hand: the newcomer's declaration, specimens and orders, and a card."""
    rng, page = np.random.default_rng(3), declaration(NEWCOMER)
    contents = {
        f"specimen-{number}.png": encode_png(box.cut(page.image)) for number, box in enumerate(page.boxes, 1)
    }
    contents["declaration.pdf"] = files.scanned_pdf([page.image])
    contents["card.pdf"] = files.scanned_pdf([card().image])
    for name, scenario in (
        ("order", Scenario(NEWCOMER, "colour", stamped=True, layout="form")),
        ("fax", Scenario(NEWCOMER, "fax", layout="letter")),
        ("forged", Scenario(NEWCOMER, "colour", "forged", layout="columns")),
    ):
        contents.update([as_file(name, scenario.channel, [draw_order(scenario, date.today(), rng)[1]])])
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in contents.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(data)
