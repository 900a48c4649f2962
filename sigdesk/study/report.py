"""The report on a study, finished or not. It is computed from frozen scores: no model runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.language import tr
from sigdesk.study import tables
from sigdesk.study.analysis import TIE, Machine, People
from sigdesk.study.records import Arm, Pair, Study
from sigdesk.study.settings import KINDS, STAMPS
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number, Table

_ARMS = {
    "blind": (tr("Blind raters"), tr("Rater {}")),
    "assisted": (tr("Assisted raters"), tr("Rater {}, assisted")),
}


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
        agreement={people.name: people.counts() for people in groups if people.per_pair > 1},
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
        *_disagreements(people, machine, numbered=study_id is not None),
        has_customers,
        groups,
        machines,
    )


def _disagreements(people: People, machine: Machine, numbered: bool) -> tuple[Table, list[Pair]]:
    """A study's pairs have numbers that its other files share; a decision is known by its order."""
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
                tr("Pair {}").format(pair.number) if numbered else pair.origin,
                KINDS[pair.kind] + (f", {STAMPS[True]}" if pair.stamped else ""),
                tr("{} of {}").format(sum(votes), len(votes)),
                tr("unscorable") if score is None else Number(score, ".3f"),
                {1.0: tr("the people"), TIE: tr("tied"), 0.0: tr("the model")}[verdict.right],
            ]
        )
    table = Table(
        tr("Where people and the model disagree"),
        [tr("Pair"), tr("Truth"), tr("Said same"), tr("Score"), tr("Who was right")],
        rows,
        tr("{}, against {}.").format(people.majority.name, machine.frozen.name),
    )
    return table, [verdict.pair for verdict in disputed]


def _arm(study: Study, arm: Arm, per_pair: int) -> People:
    group, one = _ARMS[arm]
    names = {rater.number: one.format(rater.number) for rater in study.active_raters if rater.arm == arm}
    ratings = [rating for rating in study.ratings if rating.rater in names]
    pairs = {pair.number: pair for pair in study.pairs}
    return People(group, pairs, ratings, names, per_pair)


def _gaps(study: Study, groups: Sequence[People]) -> list[str]:
    gaps = []
    given, wanted = study.progress()
    if given < wanted:
        owing = [(rater, *study.progress(rater)) for rater in study.active_raters]
        waiting = ", ".join(str(rater.number) for rater, has, needs in owing if not has and needs)
        begun = ", ".join(
            tr("{} ({} of {})").format(r.number, has, needs) for r, has, needs in owing if 0 < has < needs
        )
        whole = tr(" and ").join(
            tr("{} for {}").format(len(people.votes), people.name.lower()) for people in groups
        )
        gaps.append(
            tr("Unfinished: {:,} of {:,} ratings are missing.").format(wanted - given, wanted)
            + (tr(" Raters who have not started: {}.").format(waiting) if waiting else "")
            + (tr(" Raters who have not finished: {}.").format(begun) if begun else "")
            + tr(
                " A majority counts only on pairs with all their ratings: {}, of {}. The models are "
                "measured on every pair."
            ).format(whole, len(study.pairs))
        )
    for old, new in study.replaced.items():
        left_out = study.progress(study.raters[old - 1])[0]
        gaps.append(
            tr("Rater {} was replaced by rater {}. Ratings left out with them: {}.").format(
                old, new, left_out
            )
        )
    if erased := study.settings.pairs - len(study.pairs):
        gaps.append(tr("Pairs erased with a customer, and left out with their ratings: {}.").format(erased))
    return gaps
