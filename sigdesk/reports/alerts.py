"""Says when band shares, overrides, the one-key share or the time per order have moved beyond chance.

The last week, and its last day, are each set against the four weeks before. Chance is measured on those
weeks, from how much their days differ, since a bank's orders come in batches and not one by one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import EVERYTHING, HistoryFilter
from sigdesk.language import tr
from sigdesk.reports.days import day_end, day_start
from sigdesk.reports.trends import CHANNELS, model_changes, rows_by_day
from sigdesk.reports.words import CHANNEL_NAMES
from sigdesk.vision.bands import BANDS

RECENT_DAYS, BASELINE_DAYS = 7, 28
FEWEST_BASELINE_DAYS = 7
FALSE_ALARMS = 0.01  # the chance of any alert, in one check of a desk on which nothing has changed
_LEAST_ODDS_RATIO = 1.25  # A large desk can prove a move that is too small to matter.

SENTENCES = {
    "match": tr("Matches went from {} to {} of orders."),
    "unsure": tr("Unsure signatures went from {} to {} of orders."),
    "mismatch": tr("Mismatches went from {} to {} of orders."),
    "unscorable": tr("Unscorable signatures went from {} to {} of orders."),
    "overrides": tr("Overrides went from {} to {} of decisions."),
    "one-key": tr("One-key accepts went from {} to {} of orders."),
    "seconds": tr("The median time per order went from {} s to {} s."),
}
_TESTS = len(SENTENCES) * (1 + len(CHANNELS)) * 2


@dataclass(frozen=True)
class Alert:
    measure: str  # a key of SENTENCES
    channel: str | None  # None for all of them
    since: date
    before: float  # a share, or for "seconds" the median
    now: float
    count: int  # how many orders or decisions `now` is of

    @property
    def text(self) -> str:
        shape = "{:.1f}" if self.measure == "seconds" else "{:.1%}"
        moved = SENTENCES[self.measure].format(shape.format(self.before), shape.format(self.now))
        channel = CHANNEL_NAMES[self.channel] if self.channel else tr("All channels")
        return tr("{}, since {}: {}").format(channel, self.since, moved)


@dataclass(frozen=True)
class Watch:
    day: date
    judged: bool  # False if the weeks before, or the last one, have too few decisions
    alerts: tuple[Alert, ...] = ()
    model_changes: tuple[date, ...] = ()  # in the weeks that were compared

    def sentences(self) -> list[str]:
        if not self.judged:
            words = tr(
                "No alert is possible yet: that takes decisions in the last week, and on {} days before."
            )
            return [words.format(FEWEST_BASELINE_DAYS)]
        if not self.alerts:
            return [tr("Nothing has moved beyond chance in the week to {}.").format(self.day)]
        changed = [tr("The models or bands changed on {}.").format(day) for day in self.model_changes[-1:]]
        return [alert.text for alert in self.alerts] + changed


def watch(desk: Desk, day: date, wanted: HistoryFilter = EVERYTHING) -> Watch:
    """Checks the week that ends on `day`. The filter's own dates are ignored."""
    first = day - timedelta(RECENT_DAYS + BASELINE_DAYS - 1)
    found = judge(rows_by_day(desk, replace(wanted, since=day_start(first), until=day_end(day))), day)
    return replace(found, model_changes=tuple(then for then in model_changes(desk) if first <= then <= day))


def judge(days: Mapping[date, np.ndarray], day: date) -> Watch:
    """Finds the alerts in five weeks of rows, as `trends.rows_by_day` gives them."""
    recent = {then: rows for then, rows in days.items() if (day - then).days < RECENT_DAYS}
    baseline = [rows for then, rows in days.items() if then not in recent]
    if not recent or len(baseline) < FEWEST_BASELINE_DAYS:
        return Watch(day, judged=False)
    # A fault of one day would be lost in the week.
    spans = {min(recent): np.concatenate(list(recent.values())), max(recent): recent[max(recent)]}
    in_all = _alerts(baseline, spans, None)
    by_channel = [_alerts(baseline, spans, channel) for channel in CHANNELS]
    alerts = []
    for measure in SENTENCES:
        named = [found[measure] for found in by_channel if measure in found]
        alerts += [in_all[measure]] if measure in in_all and len(named) != 1 else named
    return Watch(day, True, tuple(alerts))


def _alerts(
    baseline: Sequence[np.ndarray], spans: Mapping[date, np.ndarray], channel: str | None
) -> dict[str, Alert]:
    """Returns one channel's alerts, by measure. If the week and its last day both moved, the week's."""

    def of_channel(rows: np.ndarray) -> np.ndarray:
        return rows[rows["channel"] == CHANNELS.index(channel)] if channel else rows

    days = list(map(of_channel, baseline))
    usual_seconds = _median_seconds(np.concatenate(days))
    before = np.array([list(_counts(rows, usual_seconds)) for rows in days])
    found: dict[str, Alert] = {}
    for since, all_rows in spans.items():
        rows = of_channel(all_rows)
        for place, (measure, (hits, total)) in enumerate(
            zip(SENTENCES, _counts(rows, usual_seconds), strict=True)
        ):
            if measure not in found and has_moved(before[:, place], hits, total):
                shares = before[:, place, 0].sum() / before[:, place, 1].sum(), hits / total
                was, now = (usual_seconds, _median_seconds(rows)) if measure == "seconds" else shares
                found[measure] = Alert(measure, channel, since, float(was), float(now), total)
    return found


def _counts(rows: np.ndarray, usual_seconds: float) -> Iterator[tuple[int, int]]:
    """Yields each measure's hits and total. For time, a hit is a decision that is slower than usual."""
    bands, one_key, seconds = rows["band"], rows["one_key"], rows["seconds"]
    for hits, among in (
        *((bands == place, bands >= 0) for place in range(len(BANDS))),
        (rows["override"], rows["verdict"] >= 0),
        (one_key == 1, one_key >= 0),
        (seconds > usual_seconds, seconds >= 0),
    ):
        yield int(np.count_nonzero(hits)), int(np.count_nonzero(among))


def _median_seconds(rows: np.ndarray) -> float:
    timed = rows["seconds"][rows["seconds"] >= 0]
    return float(np.median(timed)) if len(timed) else np.nan


def has_moved(before: np.ndarray, hits: int, total: int) -> bool:
    """Tests a share against each earlier day's hits and total, by a quasi-binomial analysis of deviance."""
    from scipy.special import fdtrc, xlogy

    day_hits, day_totals = before[before[:, 1] > 0].T
    if len(day_totals) < FEWEST_BASELINE_DAYS or not total:
        return False
    table = np.array([[day_hits.sum(), (day_totals - day_hits).sum()], [hits, total - hits]], float)
    (old_hits, old_rest), (new_hits, new_rest) = table + 0.5
    if not table.sum(axis=0).all() or abs(np.log(new_hits * old_rest / (new_rest * old_hits))) < np.log(
        _LEAST_ODDS_RATIO
    ):
        return False
    share, freedom = table[0, 0] / table[0].sum(), len(day_totals) - 1
    spread = ((day_hits - share * day_totals) ** 2 / day_totals).sum() / freedom
    dispersion = max(spread / (share * (1 - share)), 1) if 0 < share < 1 else 1
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    deviance = 2 * xlogy(table, table / expected).sum()
    return bool(fdtrc(1, freedom, deviance / dispersion) < FALSE_ALARMS / _TESTS)
