"""The desk's own orders as labelled comparisons, for validating the bands and for fitting new ones."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.stored_features import features_of
from sigdesk.evaluation.calibration import banded
from sigdesk.evaluation.labels import TRUTHS, LabelledSignature, Trial, Truth
from sigdesk.evaluation.protocols import group
from sigdesk.evaluation.trials import Scored
from sigdesk.language import tr
from sigdesk.store.table import Row, marks
from sigdesk.vision.bands import CONDITIONS, Calibration
from sigdesk.vision.verifier import Result

MOST_OF_A_KIND = 3000
# The truth of an order with several signatures does not say which of them was false.
_KIND = f"""CASE coalesce({TRUTH}, 'unknown') WHEN 'genuine' THEN 'genuine'
    WHEN 'unknown'
        THEN CASE WHEN d.decision = 'accept' AND d.pending = 0 AND d.by_model = 0 THEN 'presumed' END
    ELSE CASE WHEN NOT EXISTS (SELECT 1 FROM signatures x WHERE x.decision_id = d.id AND x.number > 0)
        THEN {TRUTH} END END"""
# A salt is random and never changes, so the same desk gives the same draw.
# Salts are read a range at a time, since in a long history the first range fills the common kinds.
_SALT_STEPS = ("", "08", "3", "~")
_SHUFFLED = f"""
    SELECT d.id, {_KIND} FROM decisions d
    WHERE {{}} AND d.score IS NOT NULL AND NOT {SUPERSEDED} ORDER BY d.salt
"""
_SIGNATURES = """
    SELECT s.signatory_id, s.raw, s.specimen_ids, s.score, s.band, s.reasons, s.condition, s.match_threshold,
        s.models, d.channel, d.at
    FROM decisions d CROSS JOIN signatures s
    WHERE d.id IN ({}) AND s.decision_id = d.id AND s.score IS NOT NULL ORDER BY s.id
"""


@dataclass(frozen=True)
class DeskSample:
    scored: dict[str, list[Scored]]  # by references, under the bands in use now
    counts: Counter[str]  # of the signatures, by their recorded truth or as "presumed"
    scored_again: int  # those that other models had scored
    selection: str  # which orders they are, in words

    def caveats(self) -> list[str]:
        """Says how the figures are biased by the way in which a desk learns the truth."""
        presumed = tr(
            "Genuine signatures: {:,} have a recorded truth, and {:,} are only presumed genuine, because a "
            "person accepted them after seeing the band. A forgery that no one noticed is among those, and a "
            "genuine signature that was rejected is not, so mismatches look rarer than they are."
        )
        caught = tr(
            "False signatures: {:,} forged and {:,} by another person. A desk learns mostly of those that "
            "were caught, so false matches look rarer than they are."
        )
        again = tr("Scored again, against the specimens alone, since the models have changed: {:,}.")
        return [
            presumed.format(self.counts["genuine"], self.counts["presumed"]),
            caught.format(self.counts["forged"], self.counts["other"]),
            *([again.format(self.scored_again)] if self.scored_again else []),
        ]


def desk_sample(
    desk: Desk,
    since: datetime | None,
    until: datetime | None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> DeskSample:
    """Draws a period's sample. Each order counts by its last decision, and each image once."""
    desk.require(Permission.AUDIT)
    rows: dict[str, Row] = {}
    for kind, ids in _draw(desk, HistoryFilter(since, until)).items():
        for row in desk.store.query(_SIGNATURES.format(marks(ids)), ids):
            rows.setdefault(row["raw"], row | {"kind": kind})
    if not rows:
        raise DeskError(tr("no order in that period was accepted by a person or has a recorded truth"))
    versions, cautious = desk.verifier.versions, cautious_thresholds(desk)
    scored: list[Scored] = []
    again = 0
    for row in rows.values():
        if json.loads(row["models"]) == versions:
            reasons, simple = tuple(json.loads(row["reasons"])), row["match_threshold"] in cautious
            result = Result(row["score"], row["band"], reasons, condition=row["condition"], simple=simple)
        else:
            progress(len(scored), len(rows))
            result, again = _scored_again(desk, row), again + 1
        if result.condition:
            scored.append(Scored(_trial(row), result))
    by_references = group(
        banded(scored, desk.verifier.calibration), lambda trial: str(trial.result.condition).partition("/")[0]
    )
    days = [row["at"][:10] for row in rows.values()]
    words = tr("Orders decided from {} to {}, and of each kind at most {:,}, drawn at random")
    selection = words.format(min(days), max(days), MOST_OF_A_KIND)
    return DeskSample(by_references, Counter(row["kind"] for row in rows.values()), again, selection)


def _draw(desk: Desk, period: HistoryFilter) -> dict[str, list[str]]:
    """Returns, for each kind, the ids of the decisions with the lowest salts."""
    where, parameters = period.plain_conditions()
    drawn: dict[str, list[str]] = {kind: [] for kind in (*TRUTHS, "presumed")}
    for low, high in pairwise(_SALT_STEPS):
        short = [kind for kind, ids in drawn.items() if len(ids) < MOST_OF_A_KIND]
        among, values = f"d.salt >= ? AND d.salt < ? AND {where}", [low, high, *parameters]
        if "presumed" not in short:  # The other kinds have a recorded truth, which few orders do.
            among += f" AND d.order_id IN (SELECT order_id FROM truths WHERE truth IN ({marks(short)}))"
            values += short
        for decision_id, kind in desk.store.stream(_SHUFFLED.format(among), values):
            if kind and len(drawn[kind]) < MOST_OF_A_KIND:
                drawn[kind].append(decision_id)
    return drawn


def cautious_thresholds(desk: Desk) -> set[float]:
    """Returns the raised thresholds for simple signatures, which are all that a decision keeps of that."""
    stored = filter(None, (installed.calibration for installed in desk.installations.all()))
    every = [
        desk.verifier.manifest.calibration,
        *(Calibration.from_json(json.loads(text)) for text in stored),
    ]
    return {bands.thresholds_for(condition, simple=True).match for bands in every for condition in CONDITIONS}


def _scored_again(desk: Desk, row: Row) -> Result:
    """Scores a signature with today's models, against the specimens that it was judged by."""
    ids = json.loads(row["specimen_ids"])
    specimens = desk.store.column(f"SELECT image FROM specimens WHERE id IN ({marks(ids)}) ORDER BY id", ids)
    questioned, *references = features_of(desk, [row["raw"], *specimens])
    return desk.verifier.compare(questioned, references)


def _trial(row: Row) -> Trial:
    """Labels a signature for evaluation. Its image's hash stands in for a file, which nothing opens."""
    writer = row["signatory_id"]
    truth: Truth = "genuine" if row["kind"] == "presumed" else row["kind"]
    dataset = "presumed genuine" if row["kind"] == "presumed" else "recorded truth"
    questioned = LabelledSignature(
        Path(row["raw"]), writer, truth, channel=row["channel"] or "", dataset=dataset
    )
    return Trial((LabelledSignature(Path(writer), writer, "specimen"),), questioned, truth)
