"""The report on a study, finished or not. It is computed from frozen scores: no model runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.language import ngettext, tr
from sigdesk.study import tables
from sigdesk.study.analysis import TIE, Judge, People, ScoredModel, Votes
from sigdesk.study.doubts import doubts
from sigdesk.study.records import CUES, Arm, Pair, Rater, Study
from sigdesk.study.settings import KINDS, STAMPS
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number, ReportTable

_ARMS: dict[Arm, tuple[str, str]] = {
    "blind": (tr("Blind raters"), tr("Rater {}")),
    "assisted": (tr("Assisted raters"), tr("Rater {}, assisted")),
}


@dataclass(frozen=True)
class Report:
    study: Study | None  # None for the operators' decisions
    title: str
    subtitle: str
    warnings: list[str]  # what is missing, tied, left out or not blind
    headline: list[tuple[str, Estimate | None]]
    tables: list[ReportTable]
    disagreements: ReportTable
    disputed: list[Pair]  # the pair of each row of `disagreements`
    groups: list[People]
    machines: list[ScoredModel]

    @property
    def has_customers(self) -> bool:
        return self.study is None or self.study.has_customers

    @property
    def texts(self) -> dict[str, str]:
        """What the evaluator wrote for the raters, by heading."""
        if self.study is None:
            return {}
        settings = self.study.settings
        texts = {tr("Consent text"): settings.consent, tr("Instructions"): settings.instructions}
        return {heading: text for heading, text in texts.items() if text}


def study_report(study: Study) -> Report:
    arms = [arm for arm in _ARMS if any(rater.arm == arm for rater in study.raters)]
    groups = [_arm(study, arm, study.active_raters) for arm in arms]
    machines = [ScoredModel(model, study.pairs) for model in study.models]
    panels = {people.name: people.panel() for people in groups if people.per_pair > 1}
    own_tables = [tables.experience(study, groups), tables.attention(study)]
    if study.exclusions:
        raters = [rater for rater in study.raters if study.state(rater) != "replaced"]
        everyone = [_arm(study, arm, raters) for arm in arms]
        own_tables.append(tables.exclusions(groups, everyone, machines[0].frozen))
        for kept, whole in zip(groups, everyone, strict=True):
            if whole.per_pair > 1 and whole.names != kept.names:
                panels[tr("{}, with the excluded").format(whole.name)] = whole.panel()
    return build_report(
        study=study,
        title=study.name,
        subtitle=study.describe(),
        warnings=[*_gaps(study, groups), *_cautions(study), *filter(None, map(tables.ties, groups))],
        groups=groups,
        machines=machines,
        panels=panels,
        own_tables=[*own_tables, tables.cues(study.cues)],
    )


def build_report(
    *,
    study: Study | None,
    title: str,
    subtitle: str,
    warnings: list[str],
    groups: list[People],
    machines: list[ScoredModel],
    panels: dict[str, Votes],
    own_tables: Sequence[ReportTable] = (),
) -> Report:
    """The first of `groups` and the first of `machines` are the main comparison.

    With no study, these are operators' decisions. They are not blind, so the paper's figures do not compare,
    and an order has one operator as a rule, so a majority would only repeat the individuals' figures.
    """

    def judges_of(people: People) -> list[Judge]:
        return [people.majority, people.individuals] if study else [people.individuals]

    people, machine = groups[0], machines[0]
    humans = [judge for group in groups for judge in judges_of(group)]
    models = [judge for scored in machines for judge in (scored.frozen, scored.at_equal_error)]
    judges = humans + models
    published = {
        people.majority.name: tables.PUBLISHED_MAJORITY,
        people.individuals.name: tables.PUBLISHED_INDIVIDUAL,
        machine.at_equal_error.name: tables.PUBLISHED_MODEL,
    }
    comparisons = [(group.majority, model) for group in groups for model in models]
    comparisons += [(group.majority, people.majority) for group in groups[1:]]
    comparisons += [(other.frozen, machine.frozen) for other in machines[1:]]
    everything = [
        tables.accuracy(judges, published if study else {}),
        tables.people_less_models(humans, models),
        *(tables.assistance(people, group) for group in groups[1:]),
        *tables.by_stamp_and_kind(judges, machine.pairs),
        *tables.by_source(humans, machine.frozen),
        tables.errors(judges),
        tables.thresholds(machines),
        tables.mcnemar(comparisons),
        tables.agreement(panels),
        tables.times(groups),
        tables.confidence(groups),
        tables.raters(groups),
        *own_tables,
    ]
    main = (*judges_of(people), machine.frozen, machine.at_equal_error)
    return Report(
        study,
        title,
        subtitle,
        warnings,
        [(judge.name, judge.accuracy()) for judge in main],
        [table for table in everything if table.rows],
        *_disagreements(people, machine, numbered=study is not None),
        groups,
        machines,
    )


def _disagreements(people: People, machine: ScoredModel, numbered: bool) -> tuple[ReportTable, list[Pair]]:
    """Lists the disputed pairs. A study's pair is named by its number, and a decision by its order."""
    disputed = [
        judgement
        for judgement in people.majority.judgements
        if judgement.same != machine.model.says_same(judgement.pair.number)
    ]
    disputed.sort(key=lambda judgement: -judgement.right)
    rows: list[list[tables.Entry]] = []
    for judgement in disputed:
        pair, votes, score = (
            judgement.pair,
            people.votes[judgement.pair.number],
            machine.score(judgement.pair),
        )
        rows.append(
            [
                tr("Pair {}").format(pair.number) if numbered else pair.origin,
                KINDS[pair.kind] + (f", {STAMPS[True]}" if pair.stamped else ""),
                tr("{} of {}").format(sum(votes), len(votes)),
                tr("unscorable") if score is None else Number(score, ".3f"),
                {1.0: tr("the people"), TIE: tr("tied"), 0.0: tr("the model")}[judgement.right],
            ]
        )
    table = ReportTable(
        tr("Where people and the model disagree"),
        [tr("Pair"), tr("Truth"), tr("Said same"), tr("Score"), tr("Who was right")],
        rows,
        tr("{}, against {}.").format(people.majority.name, machine.frozen.name),
    )
    return table, [judgement.pair for judgement in disputed]


def _arm(study: Study, arm: Arm, raters: Sequence[Rater]) -> People:
    group, person = _ARMS[arm]
    names = {rater.number: person.format(rater.number) for rater in raters if rater.arm == arm}
    ratings = [rating for rating in study.ratings if rating.rater in names]
    per_pair = study.settings.per_pair if arm == "blind" else study.settings.assisted_per_pair
    vacated = study.exclusions.keys() - study.replaced.keys() - names.keys()
    vacancies = Counter(
        rater.subset for rater in study.raters if rater.arm == arm and rater.number in vacated
    )
    return People(group, study.pairs_by_number, ratings, names, per_pair, vacancies)


def _cautions(study: Study) -> list[str]:
    cautions = [
        tr("Not fully blind: raters could get {share:.0%} right from this alone: {cue}.").format(
            share=cue.shown, cue=CUES[cue.name]
        )
        for cue in study.cues
        if cue.shown
    ]
    cautions += [
        tr("Rater {} may not have looked, and still counts: {}.").format(rater.number, "; ".join(found))
        for rater in study.active_raters
        if (found := doubts(study, rater))
    ]
    if study.exclusions:
        cautions.append(
            tr(
                "Raters excluded: {}. The figures are without them, and a majority is of the raters who are "
                "left. Two tables near the end give the reasons, and the figures with them."
            ).format(", ".join(map(str, study.exclusions)))
        )
    return cautions


def _gaps(study: Study, groups: Sequence[People]) -> list[str]:
    gaps = []
    given, wanted = study.progress()
    if given < wanted:
        owing = [(rater, *study.progress(rater)) for rater in study.active_raters]
        waiting = ", ".join(str(rater.number) for rater, has, needs in owing if not has and needs)
        begun = ", ".join(
            tr("{} ({} of {})").format(rater.number, has, needs)
            for rater, has, needs in owing
            if 0 < has < needs
        )
        share = tr("{}: {} of {}")
        complete = "; ".join(share.format(group.name, len(group.votes), len(study.pairs)) for group in groups)
        gaps.append(
            ngettext(
                "Unfinished: {:,} of {:,} ratings is missing.",
                "Unfinished: {:,} of {:,} ratings are missing.",
                wanted - given,
            ).format(wanted - given, wanted)
            + (tr(" Raters who have not started: {}.").format(waiting) if waiting else "")
            + (tr(" Raters who have not finished: {}.").format(begun) if begun else "")
            + tr(
                " A majority counts only on pairs with all their ratings ({}). The models are "
                "measured on every pair."
            ).format(complete)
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
