"""An order's whole story, in sentences that the window, the command and the evidence sheet all show."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.records import signature_rows
from sigdesk.desk.records.history import Decision
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.desk.rules.calls import ANSWERS
from sigdesk.desk.rules.facts import FACT_LABELS, SOURCE_LABELS, Fact, by_trust
from sigdesk.desk.rules.mandates import MandateVersion
from sigdesk.desk.rules.orders import Order
from sigdesk.desk.rules.payments import VALUES
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.reasons import REASON_CODES
from sigdesk.desk.rules.signature import Signature
from sigdesk.desk.rules.states import STATES
from sigdesk.drafts import replacing
from sigdesk.language import tr
from sigdesk.reports.log import LogLine, lines_of_order
from sigdesk.reports.words import BAND_NAMES, OBSTACLES, TRUTH_NAMES, TRUTH_SOURCE_NAMES, VERDICT_NAMES
from sigdesk.store.table import Row
from sigdesk.store.values import sha256, storable
from sigdesk.vision.image import Image

Detail = tuple[str, str]  # a label, and its text


@dataclass(frozen=True)
class Event:
    at: str
    who: str
    what: str
    details: tuple[Detail, ...] = ()
    decision_id: str | None = None


@dataclass(frozen=True)
class Story:
    order_id: str
    title: str
    summary: tuple[Detail, ...]  # the arrival, and where the order stands
    facts: tuple[Detail, ...]  # every value, read or typed, with its source
    events: tuple[Event, ...]  # oldest first
    file_name: str  # "" once the file is erased


def story_of(desk: Desk, order_id: str) -> Story:
    """Tells an order's story. An erased order keeps its decisions, with no name in them."""
    desk.require(Permission.READ)
    order_id = storable(order_id)
    with desk.store.snapshot():
        order = next(iter(desk.orders.select("WHERE o.id = ?", [order_id])), None)
        decisions = desk.history.of_order(order_id)
        if not (order or decisions):
            raise NotFound(tr("there is no order {} on this desk").format(order_id))
        events = _events(desk, order_id, decisions)
        if order is None:
            summary = _filled((tr("Order id"), order_id), (tr("State"), tr("Erased")))
            return Story(order_id, order_id, summary, (), events, "")
        summary, facts = _filled(*_arrival(desk, order)), _filled(*_facts(desk, order))
    return Story(order_id, order.title or order_id, summary, facts, events, order.file_name)


def export_original(desk: Desk, order_id: str, path: Path) -> None:
    """Writes the order's file as it came, locked if it was. No file appears unless the export is logged."""
    desk.require(Permission.EXPORT)
    order = desk.orders.get(order_id)
    if not order.file_name:
        raise DeskError(tr("the original is gone, since another order in the same file has been erased"))
    data = desk.files.content(order.file_id, as_it_came=True).data
    with replacing(path) as draft:
        draft.write_bytes(data)
        desk.log_export("file", order=order.id, sha256=sha256(data))


def _arrival(desk: Desk, order: Order) -> Iterator[Detail]:
    file = desk.files.get(order.file_id)
    yield tr("Order id"), order.id
    yield tr("State"), STATES[order.state].label
    yield tr("Customer"), order.customer_name
    yield tr("Arrived"), _utc(order.received_at)
    yield tr("Sender"), order.details.sender
    yield tr("File"), file.path
    yield tr("Pages"), tr("{} to {}, of {}").format(order.pages.start + 1, order.pages.stop, file.page_count)
    yield tr("File's SHA-256"), order.document
    for signed in order.inspection.digital_signatures if order.inspection else ():
        trust = tr("The bank trusts the certificate.") if signed.trusted else tr("The name is only a claim.")
        yield tr("Digital signature"), f"{signed.signer}. {trust}"


def _facts(desk: Desk, order: Order) -> Iterator[Detail]:
    # Format 1 kept no sources. The rules presume one, which is no evidence.
    is_sourced = desk.store.value("SELECT facts FROM orders WHERE id = ?", (order.id,))
    for name, label in FACT_LABELS.items():
        for fact in by_trust(order.facts, name):
            yield label, _sourced(fact) if is_sourced else tr("{} (source not recorded)").format(fact.value)


def _sourced(fact: Fact) -> str:
    value = _utc(fact.value) if fact.name == "due" else fact.value or tr("none")
    if fact.source == "operator":
        return tr("{} (typed by {})").format(value, fact.by)
    page = "" if fact.page is None else tr("page {}").format(fact.page + 1)
    return f"{value} ({', '.join(filter(None, (SOURCE_LABELS[fact.source], page)))})"


def _events(desk: Desk, order_id: str, decisions: list[Decision]) -> tuple[Event, ...]:
    """Lists the events by time. Those of the same millisecond keep the order of the log."""
    # These have records of their own, which say more than their entries in the log.
    recorded = {
        ("order.call", order_id): _calls(desk, order_id),
        ("truth", order_id): _truths(desk, order_id),
    }
    for decision in decisions:
        recorded["decision", decision.id] = _decided(desk, decision)
        recorded["second-look", decision.id] = _second_look(desk, decision)
    events: list[Event] = []
    for line in lines_of_order(desk, order_id):
        records = recorded.get((line.action, line.subject))
        events += [_logged(line, order_id)] if records is None else islice(records, 1)
    events += chain(*recorded.values())  # A record is told even if the log has lost its entry.
    return tuple(sorted(events, key=lambda event: event.at))


def _logged(line: LogLine, order_id: str) -> Event:
    if line.action == "order.split" and line.subject != order_id:
        origin = ((tr("Order id"), line.subject),)
        return Event(line.at, line.person, tr("Split this order off another"), origin)
    details = json.loads(line.details or "{}")
    exports = {"evidence": tr("Saved an evidence sheet"), "file": tr("Saved the original file")}
    told = _filled(
        (tr("File"), line.about if line.action.startswith("file.") else ""),
        (tr("Values"), ", ".join(FACT_LABELS[name] for name in details.get("names", ()))),
        *((tr("Concern"), OBSTACLES.get(code, code)) for code in details.get("concerns", ())),
    )
    return Event(line.at, line.person, exports.get(line.subject, line.what), told)


def _calls(desk: Desk, order_id: str) -> Iterator[Event]:
    for call in desk.calls.of(order_id):
        payment = call.payment
        about = filter(None, (_money(payment.amount, payment.currency), payment.payee, payment.payee_account))
        details = _filled(
            (tr("Number"), call.number),
            (tr("Reached"), call.reached),
            (tr("About"), ", ".join(about)),
            (tr("Note"), call.note),
        )
        yield Event(call.at, call.caller, tr("Call-back: {}").format(ANSWERS[call.answer]), details)


def _truths(desk: Desk, order_id: str) -> Iterator[Event]:
    for truth in desk.qa.truths(order_id):
        details = _filled((tr("Known from"), TRUTH_SOURCE_NAMES[truth.source]), (tr("Note"), truth.note))
        yield Event(truth.at, truth.recorded_by, tr("Truth: {}").format(TRUTH_NAMES[truth.truth]), details)


def _decided(desk: Desk, decision: Decision) -> Iterator[Event]:
    remarks = {
        tr("needed a second person"): decision.pending,
        tr("a correction"): decision.corrects,
        tr("a later decision follows it"): decision.superseded,
    }
    details = [
        (tr("Reason"), REASON_CODES[decision.reason].label),
        (tr("Note"), decision.note),
        (tr("Remarks"), ", ".join(words for words, holds in remarks.items() if holds)),
        *((tr("Obstacle"), OBSTACLES.get(code, code)) for code in decision.obstacles or decision.flags),
        (tr("Customer"), decision.customer_name),
        *_payment(desk, decision),
        (tr("Signed by"), decision.signed_by),
    ]
    for row in desk.store.query(
        "SELECT * FROM signatures WHERE decision_id = ? ORDER BY number", (decision.id,)
    ):
        details += _signature(desk, signature_rows.from_row(row, None, None))
    what = VERDICT_NAMES[decision.decision]
    yield Event(decision.at, decision.operator, what, _filled(*details), decision.id)


def _second_look(desk: Desk, decision: Decision) -> Iterator[Event]:
    if look := desk.qa.second_look(decision.id):
        what = tr("Second look: {}").format(VERDICT_NAMES[look.decision])
        yield Event(look.at, look.reviewer, what, _filled((tr("Note"), look.note)))


def _payment(desk: Desk, decision: Decision) -> Iterator[Detail]:
    """Describes the payment as it stood at the decision, with the mandate that held then."""
    kept: Row = desk.decisions.payment(decision.id) or {}
    sources = json.loads(kept.get("sources") or "{}")
    for name in VALUES:
        if value := kept.get(name):
            source = SOURCE_LABELS.get(sources.get(name))
            yield FACT_LABELS[name], f"{value} ({source})" if source else value
    if not decision.customer_name:
        return
    if not (desk.decisions.find(decision.id) or {})["payment_key"]:
        yield tr("Mandate"), tr("Not recorded: the decision is older than the desk's mandates.")
        return
    version = desk.mandates.get(kept["mandate_id"]) if kept.get("mandate_id") else MandateVersion()
    words = version.mandate.in_full()
    if version.set_at:
        origin = version.version, version.set_by, version.set_at[:10]
        words = tr("{} (version {}, set by {} on {})").format(words, *origin)
    yield tr("Mandate"), words


def _signature(desk: Desk, signature: Signature) -> Iterator[Detail]:
    result = f"{BAND_NAMES[signature.band]}, {_score(signature.score)}"
    if signature.signatory_id:
        name = desk.customers.signatory(signature.signatory_id).name
        words = tr("On page {}, against {}: {}")
        yield tr("Signature"), words.format(signature.page + 1, name, result)
    else:
        yield tr("Signature"), tr("On page {}: {}").format(signature.page + 1, result)
    scores = dict(zip(signature.specimen_ids, signature.specimen_scores, strict=False))
    for specimen in desk.specimens.of(signature.customer_id or ""):
        if specimen.id in scores:
            enrolled = specimen.enrolled_by, specimen.enrolled_at[:10]
            yield (
                tr("Specimen"),
                tr("Score {}; enrolled by {} on {}").format(_score(scores[specimen.id]), *enrolled),
            )
    for past, score in _past_used(desk, signature):
        if past:
            words = tr("Score {}; from the order {}, accepted on {}")
            told = words.format(_score(score), desk.orders.get(past.order_id).title, past.at[:10])
        else:
            told = tr("Score {}; erased since").format(_score(score))
        yield tr("Past signature"), told


def past_images(desk: Desk, signature: Signature) -> list[tuple[Image, str, float]]:
    """Returns each past signature that counted in the score, with its date and its own score."""
    return [(desk.image(past.image), past.at, score) for past, score in _past_used(desk, signature) if past]


def _past_used(desk: Desk, signature: Signature) -> Iterator[tuple[PastSignature | None, float]]:
    """Pairs each past signature with its score. None stands for one that has been erased."""
    kept = {past.id: past for past in desk.past_signatures.get_all(signature.past_ids)}
    return zip(map(kept.get, signature.past_ids), signature.past_scores, strict=True)


def _filled(*details: Detail) -> tuple[Detail, ...]:
    return tuple(detail for detail in details if detail[1])


def _score(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def _money(amount: str, currency: str) -> str:
    return f"{Decimal(amount):,f} {currency}".strip() if amount else ""


def _utc(at: str) -> str:
    return tr("{} UTC").format(at[:19].replace("T", " "))
