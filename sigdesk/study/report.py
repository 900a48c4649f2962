"""The report on a study, finished or not. It is computed from frozen scores: no model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sigdesk.reports.plots import Plot, Theme
from sigdesk.study import tables
from sigdesk.study.analysis import Judge, Machine, People
from sigdesk.study.records import Arm, Pair, Study
from sigdesk.study.settings import KINDS
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Report:
    study_id: str | None  # None for the operators' decisions
    title: str
    subtitle: str
    warnings: list[str]  # what is missing, tied, left out or not blind
    headline: list[tuple[str, Estimate | None]]
    tables: list[Table]
    disagreements: Table
    disputed: list[Pair]  # the pair of each row of `disagreements`
    has_customers: bool
    groups: list[People]
    machines: list[Machine]

    def plots(self) -> list[tuple[Plot, str]]:
        """With their captions."""
        return [
            (self._draw_accuracy, "Accuracy with its 95% interval. A cross is the figure of Engin et al."),
            (self._draw_roc, "ROC, with each person as a point. A square is a model's frozen threshold."),
        ]

    def _draw_roc(self, axes: "Axes", theme: Theme) -> None:
        for machine in self.machines:
            if curve := machine.curve:
                # A dollar sign in a name would start a formula, and an underscore hide it.
                label = " " + machine.model.name.replace("$", r"\$")
                line = axes.plot(100 * curve.false_match, 100 * (1 - curve.false_non_match), label=label)[0]
                axes.plot(*_points([machine.frozen]), "s", color=line.get_color(), clip_on=False)
        for people, colour in zip(self.groups, (theme.bad, theme.other), strict=False):
            each = _points([people.judge("", ratings) for ratings in people.by_rater.values()])
            style = {"color": colour, "clip_on": False, "zorder": 3}
            axes.scatter(*each, 26, alpha=0.5, linewidths=0, label=f"{people.name}, each", **style)
            if people.per_pair > 1:
                axes.scatter(*_points([people.majority]), 110, marker="*", label="Their majority", **style)
        points = [xy for marks in axes.collections for xy in marks.get_offsets()]  # type: ignore[union-attr]
        points += zip(*_points([machine.frozen for machine in self.machines]), strict=True)
        reach = min(max([30, *(10 + max(x, 100 - y) for x, y in points)]), 100)
        axes.set(xlim=(0, reach), ylim=(100 - reach, 100))
        axes.set(xlabel="False accepts, %", ylabel="Matching pairs accepted, %")
        axes.legend(loc="lower right")

    def _draw_accuracy(self, axes: "Axes", theme: Theme) -> None:
        rows = [row for row in self.tables[0].rows if row[1]]
        for place, (_, found, _, published) in enumerate(rows):
            if isinstance(found, Estimate):
                axes.plot([100 * found.low, 100 * found.high], [place] * 2, color=theme.accent)
                axes.plot(100 * found.value, place, "o", color=theme.accent, clip_on=False)
            if isinstance(published, Number):
                axes.plot(100 * published.value, place, "x", color=theme.muted)
        names = [str(row[0]).replace(", ", ",\n").replace("$", r"\$") for row in rows]
        axes.set_yticks(range(len(rows)), names)
        axes.set(xlabel="Right, %", xlim=(None, 100), ylim=(len(rows) - 0.5, -0.6))


def _points(judges: Sequence[Judge]) -> tuple[list[float], list[float]]:
    """Each judge's place in the ROC plot, if they met both matching and non-matching pairs."""
    across, up = [], []
    for judge in judges:
        accepted = [verdict.same for verdict in judge.verdicts if verdict.pair.same]
        let_through = [verdict.same for verdict in judge.verdicts if not verdict.pair.same]
        if accepted and let_through:
            across.append(100 * sum(let_through) / len(let_through))
            up.append(100 * sum(accepted) / len(accepted))
    return across, up


def study_report(study: Study) -> Report:
    groups = [_arm(study, "blind", study.settings.per_pair)]
    if study.settings.assisted_per_pair:
        groups.append(_arm(study, "assisted", study.settings.assisted_per_pair))
    return build_report(
        study_id=study.id,
        title=study.name,
        subtitle=study.describe(),
        warnings=_gaps(study, groups),
        groups=groups,
        machines=[Machine(model, study.pairs) for model in study.models],
        agreement={people.name: people.counts() for people in groups},
        has_customers=study.has_customers,
    )


def build_report(
    *,
    study_id: str | None,
    title: str,
    subtitle: str,
    warnings: list[str],
    groups: list[People],
    machines: list[Machine],
    agreement: dict[str, list[tuple[int, int]]],
    has_customers: bool,
) -> Report:
    """The first of `groups` and the first of `machines` are the main comparison."""
    people, machine = groups[0], machines[0]
    models = [judge for each in machines for judge in (each.frozen, each.at_equal_error)]
    judges = [judge for each in groups for judge in (each.majority, each.individuals)] + models
    published = {
        people.majority.name: tables.PUBLISHED_MAJORITY,
        people.individuals.name: tables.PUBLISHED_INDIVIDUAL,
        machine.at_equal_error.name: tables.PUBLISHED_MODEL,
    }
    comparisons = [(each.majority, model) for each in groups for model in models]
    comparisons += [(each.majority, people.majority) for each in groups[1:]]
    comparisons += [(each.frozen, machine.frozen) for each in machines[1:]]
    everything = [
        tables.accuracy(judges, published),
        *(tables.assistance(people, each) for each in groups[1:]),
        *tables.by_stamp_and_kind(judges, machine.pairs),
        tables.errors(judges),
        tables.thresholds(machines),
        tables.mcnemar(comparisons),
        tables.agreement(agreement),
        tables.times(groups),
        tables.confidence(groups),
        tables.raters(groups),
    ]
    main = (people.majority, people.individuals, machine.frozen, machine.at_equal_error)
    return Report(
        study_id,
        title,
        subtitle,
        warnings + [text for text in map(tables.ties, groups) if text],
        [(judge.name, judge.accuracy()) for judge in main],
        [table for table in everything if table.rows],
        *_disagreements(people, machine),
        has_customers,
        groups,
        machines,
    )


def _disagreements(people: People, machine: Machine) -> tuple[Table, list[Pair]]:
    disputed = [
        verdict
        for verdict in people.majority.verdicts
        if verdict.same != machine.model.says_same(verdict.pair.number)
    ]
    disputed.sort(key=lambda verdict: -verdict.right)
    rows: list[list[tables.Entry]] = []
    for verdict in disputed:
        pair, votes, score = verdict.pair, people.votes[verdict.pair.number], machine.score(verdict.pair)
        rows.append(
            [
                f"Pair {pair.number}",
                KINDS[pair.kind] + (", stamped" if pair.stamped else ""),
                f"{sum(votes)} of {len(votes)}",
                "unscorable" if score is None else Number(score, ".3f"),
                {1: "the people", 0: "the model"}.get(verdict.right, "tied"),  # type: ignore[call-overload]
            ]
        )
    table = Table(
        "Where people and the model disagree",
        ["Pair", "Truth", "Said same", "Score", "Who was right"],
        rows,
        f"{people.majority.name}, against {machine.frozen.name}. Tied pairs come between the two sorts.",
    )
    return table, [verdict.pair for verdict in disputed]


def _arm(study: Study, arm: Arm, per_pair: int) -> People:
    names = {
        rater.number: f"Rater {rater.number}" + (", assisted" if arm == "assisted" else "")
        for rater in study.active_raters
        if rater.arm == arm
    }
    ratings = [rating for rating in study.ratings if rating.rater in names]
    pairs = {pair.number: pair for pair in study.pairs}
    return People(f"{arm.capitalize()} raters", pairs, ratings, names, per_pair)


def _gaps(study: Study, groups: Sequence[People]) -> list[str]:
    gaps = []
    given, wanted = study.progress()
    if given < wanted:
        owing = [(rater, *study.progress(rater)) for rater in study.active_raters]
        waiting = ", ".join(str(rater.number) for rater, has, needs in owing if not has and needs)
        begun = ", ".join(f"{r.number} ({has} of {needs})" for r, has, needs in owing if 0 < has < needs)
        whole = " and ".join(f"{len(people.votes)} for {people.name.lower()}" for people in groups)
        gaps.append(
            f"Unfinished: {wanted - given:,} of {wanted:,} ratings are missing."
            + (f" Raters who have not started: {waiting}." if waiting else "")
            + (f" Raters who have not finished: {begun}." if begun else "")
            + f" A majority counts only on pairs with all their ratings: {whole}, of {len(study.pairs)}."
            " The models are measured on every pair."
        )
    for old, new in study.replaced.items():
        left_out = study.progress(study.raters[old - 1])[0]
        gaps.append(f"Rater {old} was replaced by rater {new}. Ratings left out with them: {left_out}.")
    if erased := study.settings.pairs - len(study.pairs):
        gaps.append(f"Pairs erased with a customer, and left out with their ratings: {erased}.")
    return gaps
