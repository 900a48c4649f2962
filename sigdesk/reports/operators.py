"""Each operator's volume, speed, overrides, and agreement with second looks and truths."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.decisions import TRUTH
from sigdesk.desk.records.history import EVERYTHING, OPERATOR, HistoryFilter
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.trends import ONE_KEY

# Each gives 1 or 0 for a decision that counts, and NULL for one that does not. Only a verdict on the
# signature can be right or wrong about it: a genuine order may well be rejected for its date.
_SHARES = {
    "one_key": ONE_KEY,
    "referred": "CASE WHEN d.decision = 'refer' THEN 1 ELSE 0 END",
    "overrides": "d.disagrees",
    "looks_agreed": "CASE WHEN l.decision = d.decision THEN 1 WHEN l.decision <> d.decision THEN 0 END",
    "genuine_accepted": f"""CASE WHEN d.decision <> 'refer' AND d.about_signature = 1 AND {TRUTH} = 'genuine'
        THEN CASE d.decision WHEN 'accept' THEN 1 ELSE 0 END END""",
    "false_stopped": f"""CASE WHEN {TRUTH} <> 'genuine'
        THEN CASE d.decision WHEN 'accept' THEN 0 ELSE 1 END END""",
}
TITLES = {
    "one_key": tr("One key"),
    "referred": tr("Referred"),
    "overrides": tr("Overrides"),
    "looks_agreed": tr("Second look agreed"),
    "genuine_accepted": tr("Genuine accepted"),
    "false_stopped": tr("False stopped"),
}


class Share(NamedTuple):
    hits: int
    total: int

    def __str__(self) -> str:
        """Writes the share with its total, since a share of a few says little."""
        return tr("{:.1%} of {:,}").format(self.hits / self.total, self.total) if self.total else "–"


@dataclass(frozen=True)
class OperatorFigures:
    operator: str
    decisions: int
    seconds: float  # the median
    shares: dict[str, Share]  # under the keys of TITLES


def by_operator(desk: Desk, wanted: HistoryFilter = EVERYTHING) -> list[OperatorFigures]:
    """Lists each operator's figures, the busiest first. A decision that was corrected later counts."""
    desk.require(Permission.EXPORT)
    where, parameters = desk.history.where(wanted)
    source = f"FROM decisions d LEFT JOIN second_looks l ON l.id = d.id WHERE {where}"
    rows = defaultdict(list)
    sql = f"SELECT {OPERATOR}, d.seconds, {', '.join(_SHARES.values())} {source}"
    for row in desk.store.stream(sql, parameters):
        rows[row[0]].append(row[1:])
    figures = []
    for operator, own in rows.items():
        seconds, *columns = zip(*own, strict=True)
        shares = (Share(column.count(1), len(column) - column.count(None)) for column in columns)
        figures.append(
            OperatorFigures(operator, len(own), median(seconds), dict(zip(_SHARES, shares, strict=True)))
        )
    return sorted(figures, key=lambda row: (-row.decisions, row.operator))
