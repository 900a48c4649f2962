"""Volume, bands, overrides, the one-key share, time per order and scores, day by day, and their plots."""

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
from sigdesk.reports.words import CHANNEL_NAMES
from sigdesk.store.values import timestamp
from sigdesk.vision.bands import BANDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Quartiles = tuple[float, float, float]
CHANNELS = tuple(CHANNEL_NAMES)
# A person's first decision on an order, where keys were counted: 1 for an accept with one key, or else 0.
ONE_KEY = """CASE WHEN d.step = 1 AND d.by_model = 0 AND d.keys IS NOT NULL
    THEN CASE WHEN d.decision = 'accept' AND d.keys <= 1 THEN 1 ELSE 0 END END"""
# A row for each decision. A band or a channel is its place in BANDS or CHANNELS, and -1 is "none".
ROW = np.dtype(
    [
        *[("minute", "S16"), ("verdict", "i1"), ("override", "?"), ("band", "i1"), ("one_key", "i1")],
        *[("channel", "i1"), ("seconds", float), ("score", float)],
    ]
)
VERDICTS = ("accept", "refer", "reject")
_FEWEST_DAYS_SHOWN = 6
_MOST_TICKS = 6


def _place(column: str, names: Sequence[str]) -> str:
    cases = " ".join(f"WHEN '{name}' THEN {place}" for place, name in enumerate(names))
    return f"CASE {column} {cases} ELSE -1 END"


# Only an order's first decision has a band here, or a referred order would count twice.
_SELECT = f"""
    SELECT d.at, {_place("d.decision", VERDICTS)}, d.disagrees,
        CASE WHEN d.step = 1 THEN {_place("d.band", BANDS)} ELSE -1 END, coalesce({ONE_KEY}, -1),
        {_place("d.channel", CHANNELS)},
        CASE WHEN d.by_model = 0 THEN d.seconds END, CASE WHEN d.decision = 'accept' THEN d.score END
    FROM decisions d"""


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
    bands: tuple[int, ...]  # how many orders were in each of BANDS
    one_key: float  # the share of orders; NaN if no keys were counted

    @property
    def decisions(self) -> int:
        return self.accept + self.refer + self.reject


def days_of(desk: Desk, wanted: HistoryFilter = EVERYTHING) -> list[Day]:
    """Summarises each day that has a decision, oldest first."""
    return [_summary(day, rows) for day, rows in rows_by_day(desk, wanted).items()]


def rows_by_day(desk: Desk, wanted: HistoryFilter) -> dict[date, np.ndarray]:
    """Returns an array of ROW for each day, in this machine's time zone, oldest first."""
    desk.require(Permission.READ)
    where, parameters = desk.history.where(wanted)
    # Straight into one array, in the order of storage: sorting and Python's objects would double the time.
    rows = np.fromiter(desk.store.stream(f"{_SELECT} WHERE {where}", parameters), ROW)
    order = np.argsort(rows["minute"], kind="stable")
    minutes, days, first = rows["minute"][order], {}, 0
    while first < len(rows):
        day = datetime.fromisoformat(f"{minutes[first].decode()}Z").astimezone().date()
        end = int(minutes.searchsorted(np.array(timestamp(day_end(day)), minutes.dtype)))
        days[day], first = rows[order[first:end]], end
    return days


def model_changes(desk: Desk) -> list[date]:
    """Lists the days on which the desk's models or bands changed, oldest first."""
    # A new desk takes up its first models at once, which is no change.
    times = desk.store.column(
        "SELECT at FROM log WHERE subject IN (SELECT id FROM models UNION ALL SELECT '') "
        "AND action LIKE 'models.%' AND at > (SELECT at FROM log WHERE seq = 1)"
    )
    return sorted({datetime.fromisoformat(at).astimezone().date() for at in times})


def _summary(day: date, rows: np.ndarray) -> Day:
    accept, refer, reject = np.bincount(rows["verdict"], minlength=3).tolist()
    accepted_mismatches, _, rejected_matches = np.bincount(
        rows["verdict"][rows["override"]], minlength=3
    ).tolist()
    counted = rows["one_key"][rows["one_key"] >= 0]
    return Day(
        day,
        accept,
        refer,
        reject,
        accepted_mismatches,
        rejected_matches,
        _quartiles(rows["seconds"]),
        _quartiles(rows["score"]),
        tuple(np.bincount(rows["band"][rows["band"] >= 0], minlength=len(BANDS)).tolist()),
        float(counted.mean()) if len(counted) else np.nan,
    )


def _quartiles(values: np.ndarray) -> Quartiles:
    known = values[~np.isnan(values)]
    return tuple(np.percentile(known, (25, 50, 75))) if len(known) else (np.nan,) * 3


def plot_volume(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    counts = np.array([(day.accept, day.refer, day.reject) for day in days])
    _stack(axes, days, counts, names, (theme.good, theme.warn, theme.bad))
    axes.locator_params("y", integer=True)


def plot_overrides(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    counts = np.array([(day.accepted_mismatches, day.rejected_matches) for day in days])
    shares = 100 * counts / np.array([[day.decisions] for day in days])
    _stack(axes, days, shares, names, (theme.bad, theme.accent))
    axes.set_ylim(0, max(axes.get_ylim()[1], 1))
    axes.yaxis.set_major_formatter("{x:g}%")


def plot_bands(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    counts = np.array([day.bands for day in days])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    _stack(axes, days, shares, names, (theme.good, theme.warn, theme.bad, theme.muted))
    axes.set_ylim(0, 100)
    axes.yaxis.set_major_formatter("{x:g}%")


def plot_one_key(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    _line(axes, days, [100 * day.one_key for day in days], names[0], theme.accent)
    _finish(axes, days)
    axes.set_ylim(0, 102)
    axes.yaxis.set_major_formatter("{x:g}%")


def mark_changes(changes: Sequence[date], days: list[Day], axes: "Axes", theme: Theme, name: str) -> None:
    """Draws a dashed line on each day on which the models changed."""
    shown = [day for day in changes if days[0].day <= day <= days[-1].day]
    for day in np.array(shown, "datetime64[h]"):
        axes.axvline(day, color=theme.text, linestyle="--", linewidth=1, label=name)
    _legend(axes)


def plot_time(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    _spread(axes, days, [day.seconds for day in days], names, theme.accent)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter("{x:g} s")


def plot_drift(days: list[Day], axes: "Axes", theme: Theme, names: Sequence[str]) -> None:
    _spread(axes, days, [day.score for day in days], names, theme.good)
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
    _line(axes, days, middle, names[0], colour)
    axes.fill_between(_dates(days), low, high, color=colour, alpha=0.16, linewidth=0, label=names[1])
    _finish(axes, days)


def _line(axes: "Axes", days: list[Day], values: Sequence[float], name: str, colour: str) -> None:
    axes.plot(_dates(days), values, color=colour, marker="o", markersize=3 * (len(days) < 45), label=name)


def _dates(days: list[Day]) -> np.ndarray:
    return np.array([day.day for day in days], "datetime64[h]")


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
    _legend(axes)


def _legend(axes: "Axes") -> None:
    handles, names = axes.get_legend_handles_labels()
    each_once = dict(zip(names, handles, strict=True))
    spacing = {
        "borderaxespad": 0.2,
        "borderpad": 0,
        "handlelength": 1,
        "handletextpad": 0.4,
        "columnspacing": 0.9,
    }
    axes.legend(
        each_once.values(),
        each_once,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=5,
        fontsize=7.5,
        **spacing,
    )
