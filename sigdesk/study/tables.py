"""A report's tables, from which the window, the HTML page and the CSV file all take their figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sigdesk.evaluation.rates import equal_error_interval
from sigdesk.language import tr
from sigdesk.study import doubts, statistics
from sigdesk.study.analysis import TIE, Judge, People, ScoredModel, Votes
from sigdesk.study.records import CONFIDENCES, CUES, EXPERIENCES, Pair, Rating, Study, UnintendedCue
from sigdesk.study.settings import KINDS, STAMPS
from sigdesk.study.statistics import Coefficient, Estimate

PUBLISHED_MAJORITY, PUBLISHED_INDIVIDUAL, PUBLISHED_MODEL = 0.9166, 0.8925, 0.7638
_CHANNELS = {"colour": tr("Colour"), "grey": tr("Grey"), "fax": tr("Fax")}


@dataclass(frozen=True)
class Number:
    value: float
    form: str  # a format specification


Entry = Estimate | Number | int | str | None


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: list[str]
    rows: list[list[Entry]]  # the first entry names the row
    note: str = ""

    def text_columns(self) -> set[int]:
        """The columns that hold words, which are aligned to the left."""
        return {index for row in self.rows for index, entry in enumerate(row) if isinstance(entry, str)}


def show(entry: Entry) -> tuple[str, str]:
    """An entry as text, and its interval if it has one."""
    if isinstance(entry, Coefficient):
        return f"{entry.value:.3f}", tr("{:.3f} to {:.3f}").format(entry.low, entry.high)
    if isinstance(entry, Estimate):
        return f"{entry.value:.1%}", tr("{:.1f} to {:.1f}").format(100 * entry.low, 100 * entry.high)
    if isinstance(entry, Number):
        return format(entry.value, entry.form), ""
    return "–" if entry is None else f"{entry:,}" if isinstance(entry, int) else entry, ""


def in_one_line(entry: Entry) -> str:
    text, interval = show(entry)
    return f"{text} ({interval})" if interval else text


def accuracy(judges: Sequence[Judge], published: dict[str, float]) -> ReportTable:
    """Each judge's accuracy. `published` holds the paper's figures by judge, where they compare."""
    columns = [tr("Judge"), tr("Right"), tr("Answers")]
    rows: list[list[Entry]] = [[judge.name, judge.accuracy(), len(judge.judgements)] for judge in judges]
    note = tr(
        "Ranges are 95% intervals that allow for repeated raters and writers. The EER's threshold is chosen "
        "with the truth in view, which flatters a model."
    )
    if published:
        columns.append("Engin et al.")
        for row, judge in zip(rows, judges, strict=True):
            row.append(_number(published.get(judge.name), ".2%"))
        note += " " + tr(
            "Engin et al. (2020) chose it so too, on one bank's private signatures; their models had 76.38% "
            "(VGG-16) and 75.00% (ResNet-50)."
        )
    return ReportTable(tr("Accuracy"), columns, rows, note)


def by_stamp_and_kind(judges: Sequence[Judge], pairs: Sequence[Pair]) -> list[ReportTable]:
    def among(stamped: bool | None, kind: str | None) -> Callable[[Pair], bool]:
        return lambda pair: stamped in (None, pair.stamped) and kind in (None, pair.kind)

    def table(title: str, groups: dict[str, Callable[[Pair], bool]]) -> ReportTable:
        present = {name.capitalize(): group for name, group in groups.items() if any(map(group, pairs))}
        rows: list[list[Entry]] = [[judge.name, *map(judge.accuracy, present.values())] for judge in judges]
        return ReportTable(title, [tr("Judge"), *present], rows)

    return [
        table(
            tr("Accuracy by stamp and by kind of pair"),
            {name: among(stamped, None) for stamped, name in STAMPS.items()}
            | {name: among(None, kind) for kind, name in KINDS.items()},
        ),
        table(
            tr("Accuracy by both together"),
            {f"{s}, {k}": among(stamped, kind) for stamped, s in STAMPS.items() for kind, k in KINDS.items()},
        ),
    ]


def people_less_models(people: Sequence[Judge], models: Sequence[Judge]) -> ReportTable:
    return ReportTable(
        tr("People less model"),
        [tr("Judge"), *(model.name for model in models)],
        [[judge.name, *map(judge.lead_over, models)] for judge in people],
        tr("In points of accuracy, on the same pairs. An interval that holds 0 favours neither."),
    )


def by_source(people: Sequence[Judge], model: Judge) -> list[ReportTable]:
    """A table by channel and one by data set. Each is empty where the source did not say."""

    def table(title: str, column: str, source: Callable[[Pair], str | None]) -> ReportTable:
        counts = Counter(source(judgement.pair) or "" for judgement in model.judgements)
        rows: list[list[Entry]] = []
        for name in sorted(counts) if any(counts) else ():

            def among(pair: Pair, name: str = name) -> bool:
                return (source(pair) or "") == name

            accuracies = [judge.accuracy(among) for judge in (*people, model)]
            rows.append([name or tr("Not given"), counts[name], *accuracies])
        return ReportTable(title, [column, tr("Pairs"), *(judge.name for judge in (*people, model))], rows)

    return [
        table(
            tr("Accuracy by channel"),
            tr("Channel"),
            lambda pair: _CHANNELS.get(pair.channel or "", pair.channel),
        ),
        table(tr("Accuracy by data set"), tr("Data set"), lambda pair: pair.dataset),
    ]


def errors(judges: Sequence[Judge]) -> ReportTable:
    return ReportTable(
        tr("False accepts and false rejects"),
        [tr("Judge"), tr("False accepts"), tr("False rejects")],
        [[judge.name, *_errors(judge)] for judge in judges],
        tr(
            "A false accept calls a non-matching pair the same; a false reject calls a matching pair "
            "different."
        ),
    )


def thresholds(machines: Sequence[ScoredModel]) -> ReportTable:
    rows: list[list[Entry]] = []
    for machine in machines:
        pairs, model, found = machine.pairs, machine.model, machine.equal_error
        scores = [machine.score(pair) for pair in pairs]
        rate = None
        if found:
            writers = [(pair.writer, pair.specimen_writer) for pair in pairs]
            interval = equal_error_interval(scores, [pair.same for pair in pairs], writers)
            rate = Estimate(found.rate, *interval, len(pairs))
        at_equal_error = _number(found.threshold if found else None, ".3f")
        rows.append([model.name, _number(model.threshold, ".3f"), at_equal_error, rate, scores.count(None)])
    versions = "; ".join(
        f"{machine.model.name}: {', '.join(map(' '.join, machine.model.versions.items()))}"
        for machine in machines
        if machine.model.versions
    )
    return ReportTable(
        tr("Models"),
        [tr("Model"), tr("Frozen threshold"), tr("EER threshold"), tr("EER"), tr("Unscorable")],
        rows,
        tr("A score at or above the threshold says same, and an unscorable pair says different. {}").format(
            versions
        ),
    )


def agreement(panels: dict[str, Votes]) -> ReportTable:
    return ReportTable(
        tr("Agreement"),
        [tr("People"), tr("Pairs"), tr("Unanimous"), tr("Fleiss' kappa")],
        [
            [
                name,
                len(votes),
                Number(sum(0 in pair for pair in votes) / len(votes), ".1%") if votes else None,
                statistics.fleiss_kappa(votes, raters, writers),
            ]
            for name, (votes, raters, writers) in panels.items()
        ],
        tr("Kappa is 0 for agreement by chance and 1 for full agreement."),
    )


def mcnemar(comparisons: Sequence[tuple[Judge, Judge]]) -> ReportTable:
    rows: list[list[Entry]] = []
    for first, second in comparisons:
        pairs, only_first, only_second = first.against(second)
        p_value = Number(statistics.mcnemar(only_first, only_second), ".2g") if pairs else None
        rows.append([f"{first.name}  /  {second.name}", pairs, only_first, only_second, p_value])
    return ReportTable(
        tr("McNemar's test"),
        [tr("First  /  second"), tr("Pairs"), tr("Only the first right"), tr("Only the second right"), "p"],
        rows,
        tr(
            "Exact and two-sided, without tied pairs. It takes the pairs as independent, so where a few "
            "writers hold most of the difference, trust the intervals over a small p."
        ),
    )


def assistance(blind: People, assisted: People) -> ReportTable:
    times = [_seconds(people.ratings, 50) for people in (assisted, blind)]
    return ReportTable(
        tr("Does the tool help?"),
        [tr("Difference"), tr("Individual accuracy"), tr("Median seconds")],
        [
            [
                tr("Assisted less blind"),
                assisted.individuals.gain_over(blind.individuals),
                Number(times[0].value - times[1].value, "+z.1f") if times[0] and times[1] else None,
            ]
        ],
        tr("In points of accuracy. An interval that holds 0 shows no effect either way."),
    )


def times(groups: Sequence[People]) -> ReportTable:
    rows: list[list[Entry]] = []
    for people in groups:
        judgements = list(zip(people.ratings, people.individuals.judgements, strict=True))
        parts = {
            tr("all"): people.ratings,
            STAMPS[False]: [rating for rating, judgement in judgements if not judgement.pair.stamped],
            STAMPS[True]: [rating for rating, judgement in judgements if judgement.pair.stamped],
            tr("when right"): [rating for rating, judgement in judgements if judgement.right],
            tr("when wrong"): [rating for rating, judgement in judgements if not judgement.right],
        }
        rows += [
            [f"{people.name}, {part}", len(ratings), *(_seconds(ratings, at) for at in (25, 50, 75, 95))]
            for part, ratings in parts.items()
            if ratings
        ]
    return ReportTable(
        tr("Seconds an answer"), [tr("People"), tr("Answers"), "25%", tr("Median"), "75%", "95%"], rows
    )


def confidence(groups: Sequence[People]) -> ReportTable:
    rows: list[list[Entry]] = []
    for people in groups:
        for level, words in CONFIDENCES.items():
            if ratings := [rating for rating in people.ratings if rating.answer.confidence == level]:
                name = f"{people.name}, {words.lower()}"
                rows.append([name, len(ratings), people.judge(name, ratings).accuracy()])
    return ReportTable(tr("Accuracy by confidence"), [tr("People"), tr("Answers"), tr("Right")], rows)


def raters(groups: Sequence[People]) -> ReportTable:
    rows: list[list[Entry]] = []
    for people in groups:
        for rater, ratings in people.by_rater.items():
            judge = people.judge(people.names[rater], ratings)
            rows.append([judge.name, len(ratings), judge.accuracy(), *_errors(judge), _seconds(ratings, 50)])
    columns = [
        tr("Person"),
        tr("Answers"),
        tr("Right"),
        tr("False accepts"),
        tr("False rejects"),
        tr("Median seconds"),
    ]
    return ReportTable(tr("Each person"), columns, rows)


def experience(study: Study, groups: Sequence[People]) -> ReportTable:
    """Accuracy by the raters' experience. It is empty if no rater gave theirs."""
    levels = {rater.number: study.participant(rater).experience for rater in study.active_raters}
    rows: list[list[Entry]] = []
    for people in groups if any(levels.values()) else ():
        for level, words in (EXPERIENCES | {None: tr("Not given")}).items():
            if ratings := [rating for rating in people.ratings if levels[rating.rater] == level]:
                judge = people.judge(f"{people.name}: {words}", ratings)
                rows.append(
                    [judge.name, len({rating.rater for rating in ratings}), len(ratings), judge.accuracy()]
                )
    return ReportTable(
        tr("Accuracy by experience"), [tr("People"), tr("Raters"), tr("Answers"), tr("Right")], rows
    )


def attention(study: Study) -> ReportTable:
    """Lists every rater who met an attention check, is doubted, or was excluded."""
    rows: list[list[Entry]] = []
    for rater in study.raters:
        passed, answered = study.checks_passed(rater)
        found, reason = doubts.doubts(study, rater), study.exclusions.get(rater.number)
        if (answered or found or reason) and study.state(rater) != "replaced":
            checks = tr("{} of {}").format(passed, answered) if answered else None
            rows.append([tr("Rater {}").format(rater.number), checks, "; ".join(found) or None, reason])
    return ReportTable(
        tr("Attention and exclusions"),
        [tr("Person"), tr("Checks passed"), tr("Doubts"), tr("Excluded because")],
        rows,
        tr(
            "A rater is doubted who fails a check, gives one answer {:.0%} of the time, or takes a median of "
            "under {} s. Only the evaluator excludes a rater."
        ).format(doubts.MAX_ANSWER_SHARE, doubts.FASTEST_SECONDS),
    )


def exclusions(without: Sequence[People], everyone: Sequence[People], model: Judge) -> ReportTable:
    rows: list[list[Entry]] = []
    for kept, whole in zip(without, everyone, strict=True):
        for judges in ((kept.majority, whole.majority), (kept.individuals, whole.individuals)):
            accuracies = [judge.accuracy() for judge in judges]
            rows.append([judges[0].name, *accuracies, *(judge.lead_over(model) for judge in judges)])
    return ReportTable(
        tr("Without and with the excluded raters"),
        [
            tr("Judge"),
            tr("Right, without"),
            tr("Right, with"),
            tr("Less model, without"),
            tr("Less model, with"),
        ],
        rows,
        tr("The model: {}.").format(model.name),
    )


def cues(found: Sequence[UnintendedCue]) -> ReportTable:
    def shown(share: float | None) -> Entry:
        return Number(share, ".0%") if share else tr("no sign")

    return ReportTable(
        tr("Does anything but the handwriting give the answer away?"),
        [tr("Cue"), tr("In the source"), tr("Levelled"), tr("As raters saw it")],
        [
            [CUES[cue.name], shown(cue.original), tr("yes") if cue.levelled else tr("no"), shown(cue.shown)]
            for cue in found
        ],
        tr(
            "The share that the best rule on this cue alone gets right, where 50% is chance. Models score "
            "the images as they were in the source."
        ),
    )


def ties(people: People) -> str | None:
    judgements = people.majority.judgements
    tied = [judgement.pair.number for judgement in judgements if judgement.same == TIE]
    if not tied:
        return None
    right = sum(judgement.right == 1 for judgement in judgements)
    return tr(
        "{}: tied pairs, {} of {}. A tie counts as half right. The majority would have {:.1%} if all"
        " ties were wrong, and {:.1%} if all were right."
    ).format(
        people.name,
        len(tied),
        len(judgements),
        right / len(judgements),
        (right + len(tied)) / len(judgements),
    )


def _errors(judge: Judge) -> list[Entry]:
    return [judge.error(lambda pair: not pair.same), judge.error(lambda pair: pair.same)]


def _seconds(ratings: Sequence[Rating], percentile: int) -> Number | None:
    seconds = [rating.answer.seconds for rating in ratings]
    return Number(float(np.percentile(seconds, percentile)), ".1f") if seconds else None


def _number(value: float | None, form: str) -> Number | None:
    return None if value is None else Number(value, form)
