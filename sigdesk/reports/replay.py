"""What new bands would have said of the signatures that the desk has decided lately."""

import json
from collections import Counter
from datetime import datetime, timedelta

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.decisions import SUPERSEDED
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.desk_sample import cautious_thresholds
from sigdesk.reports.evaluation_tables import FigureTable
from sigdesk.reports.words import BAND_NAMES
from sigdesk.store.values import timestamp
from sigdesk.vision.bands import CONDITIONS, Band, Calibration

REPLAYED_DAYS = 30  # up to the last decision
_BANDS: tuple[Band, ...] = ("match", "unsure", "mismatch")
COLUMNS = (tr("Decisions"), tr("Signatures"), *(BAND_NAMES[band] for band in _BANDS))
_GROUPS = {
    "all": tr("All"),
    "accept": tr("Accepted"),
    "reject": tr("Rejected for the signature"),
}
_SELECT = f"""
    SELECT CASE WHEN d.decision = 'accept' OR d.about_signature = 1 THEN d.decision END, s.score, s.condition,
        s.match_threshold, s.reasons, s.alone_band
    FROM decisions d CROSS JOIN signatures s
    WHERE d.at >= ? AND s.decision_id = d.id AND s.score IS NOT NULL AND s.models = ? AND NOT {SUPERSEDED}
"""
Replay = Counter[tuple[str | None, Band, Band]]  # signatures, by the decision, the band now and the new band


def replay(desk: Desk, new: Calibration) -> Replay:
    """Bands the recent scores under the current and the new thresholds. Other models' are left out."""
    desk.require(Permission.AUDIT)
    last = desk.store.value("SELECT max(at) FROM decisions") or desk.store.now()
    since = timestamp(datetime.fromisoformat(last) - timedelta(REPLAYED_DAYS))
    cautious = cautious_thresholds(desk)
    both = {
        (condition, simple): [
            bands.thresholds_for(condition, simple) for bands in (desk.verifier.calibration, new)
        ]
        for condition in CONDITIONS
        for simple in (False, True)
    }
    counts: Replay = Counter()
    for decision, score, condition, threshold, reasons, alone in desk.store.stream(
        _SELECT, (since, json.dumps(desk.verifier.versions))
    ):
        bands = [thresholds.band(score) for thresholds in both[condition, threshold in cautious]]
        # No threshold makes a match of a copy, or of what the specimens alone reject.
        held_down = reasons != "[]" or (alone == "mismatch" and condition.startswith("history"))
        old, newer = ("unsure" if held_down and band == "match" else band for band in bands)
        counts[decision, old, newer] += 1
    return counts


def replay_table(counts: Replay) -> FigureTable:
    rows = []
    for decision, name in _GROUPS.items():
        own = {key: count for key, count in counts.items() if decision in ("all", key[0])}
        if total := sum(own.values()):
            shares = [
                [sum(count for key, count in own.items() if key[side] == band) / total for side in (1, 2)]
                for band in _BANDS
            ]
            rows.append((name, f"{total:,}", *(f"{old:.1%} → {new:.1%}" for old, new in shares)))
    caption = tr("The desk's last {} days of decisions, under the current bands and the new ones")
    return FigureTable(caption.format(REPLAYED_DAYS), COLUMNS, list(rows))


def replay_summary(counts: Replay) -> str:
    """Says what the new bands would change, for the second person."""
    if not counts:
        return tr("These models have scored no decision yet, so there is no history to try the bands on.")

    def becoming(band: Band, decision: str | None = None) -> int:
        changed = (key for key in counts if key[1] != key[2] == band and decision in (None, key[0]))
        return sum(counts[key] for key in changed)

    words = tr(
        "Signatures in the last {} days of decisions: {:,}. New matches: {:,}, of which rejected: {:,}. "
        "Newly unsure: {:,}. New mismatches: {:,}, of which accepted: {:,}."
    )
    matches, mismatches = (
        (becoming("match"), becoming("match", "reject")),
        (becoming("mismatch"), becoming("mismatch", "accept")),
    )
    return words.format(REPLAYED_DAYS, counts.total(), *matches, becoming("unsure"), *mismatches)
