"""Volume, time per order, overrides and score drift, day by day, and their plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from sigdesk.desk.desk import Desk
from sigdesk.desk.records.history import EVERYTHING, HistoryFilter
from sigdesk.desk.rules.permissions import Permission
from sigdesk.reports.days import day_end
from sigdesk.reports.plots import Theme
from sigdesk.store.values import timestamp

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Quartiles = tuple[float, float, float]
_FEWEST_DAYS_SHOWN = 6
_MOST_TICKS = 7
_SELECT = """
    SELECT d.at, CASE d.decision WHEN 'accept' THEN d.disagrees WHEN 'reject' THEN 2 + d.disagrees ELSE 4 END,
        CASE WHEN d.by_model = 0 THEN d.seconds END, CASE WHEN d.decision = 'accept' THEN d.score END
    FROM decisions d"""
_ROW = np.dtype([("minute", "S16"), ("kind", "i1"), ("seconds", float), ("score", float)])


@dataclass(frozen=True)
class Day:
    day: date
    accept: int
    refer: int
    reject: int
    accepted_mismatches: int
    rejected_matches: int
    seconds: Quartiles  # of people's decisions; NaN if there were none
    score: Quartiles  # of accepted signatures, so that a wave of forgeries does not pass for drift

    @property
    def decisions(self) -> int:
        return self.accept + self.refer + self.reject


def days_of(desk: Desk, wanted: HistoryFilter = EVERYTHING) -> list[Day]:
    """Those with a decision, oldest first."""
    desk.require(Permission.READ)
    where, parameters = wanted.where()
    # Straight into one array, in the order of storage: sorting and Python's objects would double the time.
    rows = np.fromiter(desk.store.stream(f"{_SELECT} WHERE {where}", parameters), _ROW)
    minutes = rows["minute"]
    order = np.argsort(minutes, kind="stable")
    minutes, days, first = minutes[order], [], 0
    while first < len(rows):
        day = datetime.fromisoformat(f"{minutes[first].decode()}Z").astimezone().date()
        end = int(minutes.searchsorted(np.array(timestamp(day_end(day)), minutes.dtype)))
        days.append(_summary(day, rows[order[first:end]]))
        first = end
    return days


def _summary(day: date, rows: np.ndarray) -> Day:
    counts = np.bincount(rows["kind"], minlength=5).tolist()
    accept, accepted_mismatches, reject, rejected_matches, refer = counts
    return Day(
        day,
        accept + accepted_mismatches,
        refer,
        reject + rejected_matches,
        accepted_mismatches,
        rejected_matches,
        _quartiles(rows["seconds"]),
        _quartiles(rows["score"]),
    )


def _quartiles(values: np.ndarray) -> Quartiles:
    known = values[~np.isnan(values)]
    return tuple(np.percentile(known, (25, 50, 75))) if len(known) else (np.nan,) * 3


def plot_volume(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    counts = np.array([(one.accept, one.refer, one.reject) for one in days])
    _stack(axes, days, counts, names, (theme.good, theme.warn, theme.bad))
    axes.locator_params("y", integer=True)


def plot_overrides(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    counts = np.array([(one.accepted_mismatches, one.rejected_matches) for one in days])
    shares = 100 * counts / np.array([[one.decisions] for one in days])
    _stack(axes, days, shares, names, (theme.bad, theme.accent))
    axes.set_ylim(0, max(axes.get_ylim()[1], 1))
    axes.yaxis.set_major_formatter("{x:g}%")


def plot_time(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    _spread(axes, days, [one.seconds for one in days], names, theme.accent)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter("{x:g} s")


def plot_drift(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    _spread(axes, days, [one.score for one in days], names, theme.good)
    axes.margins(y=0.5)  # or daily noise would fill the plot and look like drift


def _stack(
    axes: "Axes", days: list[Day], values: np.ndarray, names: Sequence[str], colours: Sequence[str]
) -> None:
    # One stepped area for each kind: a year of separate bars takes seconds to draw.
    starts = _dates(days)[:, None] + np.array([-10, 10, 10], "timedelta64[h]")
    below = np.zeros(len(days) * 3)
    for column, name, colour in zip(values.T, names, colours, strict=True):
        above = below + np.outer(column, (1, 0, 0)).ravel()
        axes.fill_between(starts.ravel(), below, above, step="post", color=colour, linewidth=0, label=name)
        below = above
    axes.set_ylim(bottom=0)
    _finish(axes, days)


def _spread(
    axes: "Axes", days: list[Day], quartiles: list[Quartiles], names: Sequence[str], colour: str
) -> None:
    low, middle, high = np.array(quartiles).T
    axes.plot(_dates(days), middle, color=colour, marker="o", markersize=3 * (len(days) < 45), label=names[0])
    axes.fill_between(_dates(days), low, high, color=colour, alpha=0.16, linewidth=0, label=names[1])
    _finish(axes, days)


def _dates(days: list[Day]) -> np.ndarray:
    return np.array([one.day for one in days], "datetime64[h]")


def _finish(axes: "Axes", days: list[Day]) -> None:
    first = min(days[0].day, days[-1].day - timedelta(_FEWEST_DAYS_SHOWN))
    margin = np.timedelta64(15, "h")
    axes.set_xlim(np.datetime64(first) - margin, np.datetime64(days[-1].day) + margin)  # type: ignore[arg-type]
    span = (days[-1].day - first).days
    ticks = [days[-1].day - timedelta(back) for back in range(0, span + 1, span // _MOST_TICKS + 1)]
    axes.set_xticks(
        np.array(ticks, "datetime64[h]"), [f"{day:%b %Y}" if span > 365 else f"{day:%d %b}" for day in ticks]
    )
    axes.grid(axis="x", visible=False)
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0, handlelength=1, columnspacing=1.2
    )
