"""The report on a study, finished or not. It is computed from frozen scores: no model runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.study import tables
from sigdesk.study.analysis import TIE, Machine, People
from sigdesk.study.records import Arm, Pair, Study
from sigdesk.study.settings import KINDS
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number, Table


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
                f"Pair {pair.number}" if numbered else pair.origin,
                KINDS[pair.kind] + (", stamped" if pair.stamped else ""),
                f"{sum(votes)} of {len(votes)}",
                "unscorable" if score is None else Number(score, ".3f"),
                {1.0: "the people", TIE: "tied", 0.0: "the model"}[verdict.right],
            ]
        )
    table = Table(
        "Where people and the model disagree",
        ["Pair", "Truth", "Said same", "Score", "Who was right"],
        rows,
        f"{people.majority.name}, against {machine.frozen.name}.",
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
