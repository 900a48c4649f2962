"""A report's tables, from which the window, the HTML page and the CSV file all take their figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sigdesk.evaluation.rates import equal_error_interval
from sigdesk.language import tr
from sigdesk.study import statistics
from sigdesk.study.analysis import TIE, Judge, Machine, People
from sigdesk.study.records import CONFIDENCES, Pair, Rating
from sigdesk.study.settings import KINDS, STAMPS
from sigdesk.study.statistics import Estimate

PUBLISHED_MAJORITY, PUBLISHED_INDIVIDUAL, PUBLISHED_MODEL = 0.9166, 0.8925, 0.7638


@dataclass(frozen=True)
class Number:
    value: float
    form: str  # a format specification


Entry = Estimate | Number | int | str | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[Entry]]  # the first entry names the row
    note: str = ""


def show(entry: Entry) -> tuple[str, str]:
    """An entry as text, and its interval if it has one."""
    if isinstance(entry, Estimate):
        return f"{entry.value:.1%}", tr("{:.1f} to {:.1f}").format(100 * entry.low, 100 * entry.high)
    if isinstance(entry, Number):
        return format(entry.value, entry.form), ""
    return "–" if entry is None else f"{entry:,}" if isinstance(entry, int) else entry, ""


def in_one_line(entry: Entry) -> str:
    text, interval = show(entry)
    return f"{text} ({interval})" if interval else text


def accuracy(judges: Sequence[Judge], published: dict[str, float]) -> Table:
    return Table(
        tr("Accuracy"),
        [tr("Judge"), tr("Right"), tr("Answers"), "Engin et al."],
        [
            [judge.name, judge.accuracy(), len(judge.verdicts), _number(published.get(judge.name), ".2%")]
            for judge in judges
        ],
        tr(
            "Ranges are 95% intervals that allow for repeated raters and writers. The EER's threshold is "
            "chosen with the truth in view, as in the paper, which flatters a model. Engin et al. (2020) "
            "used one bank's private signatures; their models had 76.38% (VGG-16) and 75.00% (ResNet-50)."
        ),
    )


def by_stamp_and_kind(judges: Sequence[Judge], pairs: Sequence[Pair]) -> list[Table]:
    def among(stamped: bool | None, kind: str | None) -> Callable[[Pair], bool]:
        return lambda pair: stamped in (None, pair.stamped) and kind in (None, pair.kind)

    def table(title: str, groups: dict[str, Callable[[Pair], bool]]) -> Table:
        present = {name.capitalize(): group for name, group in groups.items() if any(map(group, pairs))}
        rows: list[list[Entry]] = [[judge.name, *map(judge.accuracy, present.values())] for judge in judges]
        return Table(title, [tr("Judge"), *present], rows)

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


def errors(judges: Sequence[Judge]) -> Table:
    return Table(
        tr("False accepts and false rejects"),
        [tr("Judge"), tr("False accepts"), tr("False rejects")],
        [[judge.name, *_errors(judge)] for judge in judges],
        tr(
            "A false accept calls a non-matching pair the same; a false reject calls a matching pair "
            "different."
        ),
    )


def thresholds(machines: Sequence[Machine]) -> Table:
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
    return Table(
        tr("Models"),
        [tr("Model"), tr("Frozen threshold"), tr("EER threshold"), tr("EER"), tr("Unscorable")],
        rows,
        tr("A score at or above the threshold says same, and an unscorable pair says different. {}").format(
            versions
        ),
    )


def agreement(counts: dict[str, list[tuple[int, int]]]) -> Table:
    """`counts` holds, for each group of people, how many said same and different on each pair."""
    return Table(
        tr("Agreement"),
        [tr("People"), tr("Pairs"), tr("Unanimous"), tr("Fleiss' kappa")],
        [
            [
                name,
                len(votes),
                Number(sum(0 in pair for pair in votes) / len(votes), ".1%") if votes else None,
                _number(statistics.fleiss_kappa(votes), ".3f"),
            ]
            for name, votes in counts.items()
        ],
        tr("Kappa is 0 for agreement by chance and 1 for full agreement."),
    )


def mcnemar(comparisons: Sequence[tuple[Judge, Judge]]) -> Table:
    rows: list[list[Entry]] = []
    for first, second in comparisons:
        pairs, only_first, only_second = first.against(second)
        p_value = Number(statistics.mcnemar(only_first, only_second), ".2g") if pairs else None
        rows.append([f"{first.name}  /  {second.name}", pairs, only_first, only_second, p_value])
    return Table(
        tr("McNemar's test"),
        [tr("First  /  second"), tr("Pairs"), tr("Only the first right"), tr("Only the second right"), "p"],
        rows,
        tr(
            "Exact and two-sided, without tied pairs. It takes the pairs as independent, so where a few "
            "writers hold most of the difference, trust the intervals over a small p."
        ),
    )


def assistance(blind: People, assisted: People) -> Table:
    times = [_seconds(people.ratings, 50) for people in (assisted, blind)]
    return Table(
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


def times(groups: Sequence[People]) -> Table:
    rows: list[list[Entry]] = []
    for people in groups:
        verdicts = list(zip(people.ratings, people.individuals.verdicts, strict=True))
        parts = {
            tr("all"): people.ratings,
            STAMPS[False]: [rating for rating, verdict in verdicts if not verdict.pair.stamped],
            STAMPS[True]: [rating for rating, verdict in verdicts if verdict.pair.stamped],
            tr("when right"): [rating for rating, verdict in verdicts if verdict.right],
            tr("when wrong"): [rating for rating, verdict in verdicts if not verdict.right],
        }
        rows += [
            [f"{people.name}, {part}", len(ratings), *(_seconds(ratings, at) for at in (25, 50, 75, 95))]
            for part, ratings in parts.items()
            if ratings
        ]
    return Table(
        tr("Seconds an answer"), [tr("People"), tr("Answers"), "25%", tr("Median"), "75%", "95%"], rows
    )


def confidence(groups: Sequence[People]) -> Table:
    rows: list[list[Entry]] = []
    for people in groups:
        for level, words in CONFIDENCES.items():
            if ratings := [rating for rating in people.ratings if rating.answer.confidence == level]:
                name = f"{people.name}, {words.lower()}"
                rows.append([name, len(ratings), people.judge(name, ratings).accuracy()])
    return Table(tr("Accuracy by confidence"), [tr("People"), tr("Answers"), tr("Right")], rows)


def raters(groups: Sequence[People]) -> Table:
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
    return Table(tr("Each person"), columns, rows)


def ties(people: People) -> str | None:
    verdicts = people.majority.verdicts
    tied = [verdict.pair.number for verdict in verdicts if verdict.same == TIE]
    if not tied:
        return None
    right = sum(verdict.right == 1 for verdict in verdicts)
    return tr(
        "{} tied on {} of {} pairs. A tie counts as half right. The majority would have {:.1%} if all"
        " ties were wrong, and {:.1%} if all were right."
    ).format(
        people.name, len(tied), len(verdicts), right / len(verdicts), (right + len(tied)) / len(verdicts)
    )


def _errors(judge: Judge) -> list[Entry]:
    return [judge.error(lambda pair: not pair.same), judge.error(lambda pair: pair.same)]


def _seconds(ratings: Sequence[Rating], percentile: int) -> Number | None:
    seconds = [rating.answer.seconds for rating in ratings]
    return Number(float(np.percentile(seconds, percentile)), ".1f") if seconds else None


def _number(value: float | None, form: str) -> Number | None:
    return None if value is None else Number(value, form)
