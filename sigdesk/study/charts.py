"""A report's two plots, for the window and the HTML page alike."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from sigdesk.language import tr
from sigdesk.reports.plots import Plot, Theme
from sigdesk.study.analysis import Judge
from sigdesk.study.report import Report
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def charts(report: Report) -> list[tuple[Plot, str]]:
    """The plots of a report, each with its caption."""
    caption = tr("Accuracy with its 95% interval.")
    if report.study:
        caption += " " + tr("A cross is the figure of Engin et al.")
    return [
        (partial(_accuracy, report), caption),
        (
            partial(_roc, report),
            tr("ROC, with each person as a point. A square is a model's frozen threshold."),
        ),
    ]


def _accuracy(report: Report, axes: "Axes", theme: Theme) -> None:
    names: list[str] = []
    for name, found, *others in report.tables[0].rows:
        if isinstance(found, Estimate):
            index = len(names)
            names.append(_literal(str(name)).replace(", ", ",\n"))
            axes.plot([100 * found.low, 100 * found.high], [index] * 2, color=theme.accent)
            axes.plot(100 * found.value, index, "o", color=theme.accent, clip_on=False)
            if isinstance(published := others[-1], Number):
                axes.plot(100 * published.value, index, "x", color=theme.muted)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=tr("Right, %"), xlim=(None, 100), ylim=(len(names) - 0.5, -0.6))


def _roc(report: Report, axes: "Axes", theme: Theme) -> None:
    reach = 30.0  # how far from the perfect corner the plot goes

    def mark(judges: Sequence[Judge], **style: Any) -> None:
        nonlocal reach
        if points := [point for point in map(_point, judges) if point]:
            axes.scatter(*np.transpose(points), clip_on=False, zorder=3, linewidths=0, **style)
            reach = min(max(reach, *(5 + max(across, 100 - up) for across, up in points)), 100)

    for machine in report.machines:
        if curve := machine.curve:
            label = _literal(machine.model.name)
            (line,) = axes.plot(100 * curve.false_match, 100 * (1 - curve.false_non_match), label=label)
            mark([machine.frozen], marker="s", color=line.get_color())
    for people, colour in zip(report.groups, (theme.bad, theme.other), strict=False):
        individuals = [people.judge("", ratings) for ratings in people.by_rater.values()]
        mark(individuals, color=colour, alpha=0.5, label=people.name)
        if people.per_pair > 1:
            mark([people.majority], color=colour, marker="*", s=150, label=tr("Their majority"))
    axes.set(xlim=(0, reach), ylim=(100 - reach, 100))
    axes.set(xlabel=tr("False accepts, %"), ylabel=tr("Matching pairs accepted, %"))
    if axes.has_data():
        axes.figure.legend(loc="outside upper right", ncols=2, handlelength=1.2)


def _point(judge: Judge) -> tuple[float, float] | None:
    """A judge's point in the ROC plot, if they met both matching and non-matching pairs."""
    matching = [judgement.same for judgement in judge.judgements if judgement.pair.same]
    others = [judgement.same for judgement in judge.judgements if not judgement.pair.same]
    return (100 * fmean(others), 100 * fmean(matching)) if matching and others else None


def _literal(name: str) -> str:
    """Escapes a name for matplotlib, where $ starts a formula and a leading underscore hides a label."""
    return name.replace("$", r"\$").lstrip("_")
