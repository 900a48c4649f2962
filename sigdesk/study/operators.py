"""The desk's own orders whose truth is known: as pairs for a study, and as real decisions to analyse."""

import json
import random
from collections import Counter
from collections.abc import Iterable
from functools import partial

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.store.table import Row
from sigdesk.study.analysis import People, ScoredModel, Votes
from sigdesk.study.design import Question, SourceImage
from sigdesk.study.records import Answer, Pair, PairScore, Rating, StudyModel
from sigdesk.study.report import Report, build_report
from sigdesk.study.settings import DesignCell, StudyError
from sigdesk.study.sources import PairSource
from sigdesk.vision.bands import Thresholds

_OTHERS = 32  # other customers' specimens on offer for each genuine signature
_NO_TRUTH = tr("QA records an order's truth after a call-back or a fraud case")

# A row for each signature of each decision on an order with a truth; a decision's worst signature is last.
_KNOWN = """
SELECT d.id, d.order_id, d.operator, d.at, d.seconds, d.decision, d.about_signature, d.by_model, d.channel,
    g.customer_id, g.signatory_id, g.raw, g.stamped, g.score, g.band, g.reasons, g.specimen_ids,
    g.mismatch_threshold, g.match_threshold, t.truth,
    (SELECT reference FROM orders WHERE id = d.order_id) AS reference,
    (SELECT min(at) FROM truths WHERE order_id = t.order_id) AS known_at,
    (SELECT count(*) FROM signatures WHERE decision_id = d.id) AS signatures
FROM truths t
CROSS JOIN decisions d CROSS JOIN signatures g
WHERE d.order_id = t.order_id AND g.decision_id = d.id
    AND t.step = (SELECT max(step) FROM truths WHERE order_id = t.order_id)
ORDER BY d.order_id, d.step, coalesce(g.score, -1) DESC
"""
_SECOND_LOOKS = """
SELECT d.operator, d.decision AS first, l.decision AS second
FROM second_looks l JOIN decisions d ON d.id = l.id
WHERE d.by_model = 0 AND d.about_signature = 1 AND d.decision <> 'refer'
"""


def from_desk(desk: Desk) -> PairSource:
    """Pairs each order's crop with the specimens it was decided on and, if genuine, other customers'."""
    desk.require(Permission.STUDY)
    orders = {row["order_id"]: row for row in desk.store.query(_KNOWN)}
    usable = [
        row
        for row in orders.values()
        if row["score"] is not None
        # An order's truth does not say which of two signatures is false, and a copy is the customer's hand.
        and (row["signatures"] == 1 or row["truth"] == "genuine")
        and not {"copy", "reused"}.intersection(json.loads(row["reasons"]))
    ]
    if not usable:
        raise StudyError(tr("no scored order on this desk has a known truth: {}").format(_NO_TRUTH))
    images = _specimen_images(desk)
    specimens = {
        row["order_id"]: [
            SourceImage(f"specimen {id}", partial(desk.image, image), _writer(row), row["customer_id"])
            for id, image in _shown(row, images).items()
        ]
        for row in usable
    }
    everyones = list({crop.name: crop for crops in specimens.values() for crop in crops}.values())
    rng, questions = random.Random(0), []
    for row in usable:
        order, customer, stamped = row["order_id"], row["customer_id"], bool(row["stamped"])
        read = partial(desk.image, row["raw"])
        crop = SourceImage(f"order {order}", read, _writer(row), customer, order, row["channel"] or "")
        questions.append(Question(crop, row["raw"], DesignCell(stamped, row["truth"]), specimens[order]))
        if row["truth"] == "genuine":
            drawn = rng.sample(everyones, min(_OTHERS, len(everyones)))
            others = [specimen for specimen in drawn if specimen.customer != customer]
            questions.append(Question(crop, row["raw"], DesignCell(stamped, "other"), others))
    return PairSource(tr("the desk's orders whose truth is known"), questions, has_customers=True)


def decisions_report(desk: Desk) -> Report:
    """Analyses each operator's last decision on a signature before its truth was recorded, like a study."""
    desk.require(Permission.STUDY)
    with desk.store.snapshot():
        decisions = {row["id"]: row for row in desk.store.query(_KNOWN)}
        looks, images = desk.store.query(_SECOND_LOOKS), _specimen_images(desk)
    left_out = Counter(filter(None, map(_why_left_out, decisions.values())))
    fitting = [row for row in decisions.values() if not _why_left_out(row)]
    counted = list({(row["order_id"], row["operator"]): row for row in fitting}.values())
    left_out[tr("corrected by the same operator")] = len(fitting) - len(counted)
    reasons = "; ".join(f"{count} {why}" for why, count in left_out.items() if count)
    if not counted:
        raise StudyError(
            tr("no decision about a signature has a known truth: {}").format(reasons or _NO_TRUTH)
        )

    orders = {row["order_id"]: row for row in counted}
    numbers, operators = _numbers(orders), _numbers(sorted(row["operator"] for row in counted))
    writers = _numbers(map(_writer, counted))
    pairs = {
        numbers[id]: _pair(numbers[id], writers[_writer(row)], row, images) for id, row in orders.items()
    }
    ratings = [
        Rating(
            operators[row["operator"]],
            numbers[row["order_id"]],
            Answer(row["decision"] == "accept", None, row["seconds"], row["at"]),
        )
        for row in counted
    ]
    model = StudyModel("sigdesk", {}, None, {numbers[id]: _score(row) for id, row in orders.items()})
    accepts = [[look["first"], look["second"]].count("accept") for look in looks]
    looked_at = _numbers(look["operator"] for look in looks)
    panel = Votes(
        [(count, 2 - count) for count in accepts], [looked_at[look["operator"]] for look in looks], []
    )
    return build_report(
        study=None,
        title=tr("Operators' decisions"),
        subtitle=tr(
            "Decisions: {:,}. Orders whose truth is known: {:,}. The score is the one that was shown, "
            "and its frozen threshold is the middle of the unsure band that was saved with it."
        ).format(len(counted), len(pairs)),
        warnings=[
            tr(
                "Not blind: operators saw the order, the customer, the cleaned image and the score. Orders "
                "whose truth becomes known are seldom a fair sample of all orders."
            ),
            *([tr("Decisions left out: {}.").format(reasons)] if reasons else []),
        ],
        groups=[People(tr("Operators"), pairs, ratings, {n: login for login, n in operators.items()}, 1)],
        machines=[ScoredModel(model, list(pairs.values()))],
        panels={tr("Operators and QA's second looks, truth known or not"): panel},
    )


def _why_left_out(decision: Row) -> str | None:
    if decision["by_model"]:
        return tr("made by the model")
    if decision["decision"] == "refer":
        return tr("referred")
    if not decision["about_signature"]:
        return tr("not about the signature")
    return tr("made after the truth was recorded") if decision["at"] > decision["known_at"] else None


def _writer(row: Row) -> str:
    return row["signatory_id"] or row["order_id"]


def _numbers(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names), 1)}


def _specimen_images(desk: Desk) -> dict[str, str]:
    """The hashes of the specimens' images by id, for the customers of orders whose truth is known."""
    rows = desk.store.query(
        "SELECT id, image FROM specimens WHERE customer_id IN "
        "(SELECT d.customer_id FROM truths t CROSS JOIN decisions d WHERE d.order_id = t.order_id)"
    )
    return {row["id"]: row["image"] for row in rows}


def _shown(row: Row, images: dict[str, str]) -> dict[str, str]:
    """The specimens that a decision was made on."""
    return {id: images[id] for id in json.loads(row["specimen_ids"]) if id in images}


def _pair(number: int, writer: int, row: Row, images: dict[str, str]) -> Pair:
    specimen, origin = next(iter(_shown(row, images).values()), ""), row["reference"] or row["order_id"]
    return Pair(
        number,
        1,
        bool(row["stamped"]),
        row["truth"],
        writer,
        writer,
        specimen,
        row["raw"],
        None,
        origin,
        row["channel"],
    )


def _score(row: Row) -> PairScore:
    limits = row["mismatch_threshold"], row["match_threshold"]
    return PairScore(row["score"], row["band"], None if None in limits else Thresholds(*limits))
