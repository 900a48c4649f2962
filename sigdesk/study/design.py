"""Chooses a study's pairs and deals them into subsets, so that no subset holds a signature twice.

Both steps are exact: if the source allows any such design, one is found.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from sigdesk.language import tr
from sigdesk.study.settings import DesignCell, StudyError, StudySettings
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class SourceImage:
    """A signature's image in a source, not yet read."""

    name: str  # how an evaluator would find it
    read: Callable[[], Image]
    writer: str  # of a forgery, the writer whom it imitates
    customer: str | None = None  # these two let an erasure find it
    order: str | None = None
    channel: str = ""  # these two are empty where the source does not say
    dataset: str = ""


@dataclass(frozen=True)
class Question:
    """A questioned crop, and the specimens beside which it makes a pair of this cell."""

    crop: SourceImage
    signature: Hashable  # shared by a signature's stamped and unstamped crops
    cell: DesignCell
    specimens: Sequence[SourceImage]


@dataclass(frozen=True)
class ChosenPair:
    question: Question
    specimen: SourceImage


def design(questions: Sequence[Question], settings: StudySettings) -> list[list[ChosenPair]]:
    """Returns the subsets, each in a shuffled order."""
    rng = random.Random(settings.seed)
    subsets = _deal(_choose(questions, settings, rng), settings.subsets, rng)
    for subset in subsets:
        rng.shuffle(subset)
    return subsets


def _offers(
    questions: Sequence[Question], settings: StudySettings, rng: random.Random
) -> list[tuple[ChosenPair, float]]:
    """Lists the possible pairs with costs, which are least for a spread over many writers and crops."""
    offers = []
    for cell in settings.cells():
        fitting = [question for question in questions if question.cell == cell and question.specimens]
        rng.shuffle(fitting)
        turns: Counter[str] = Counter()
        ranked = []
        for question in fitting:
            ranked.append((turns[question.crop.writer], question))
            turns[question.crop.writer] += 1
        ranked.sort(key=lambda entry: entry[0])
        offered: Counter[Hashable] = Counter()
        for turn, question in ranked:
            if len(offered) > 2 * settings.pairs:  # more signatures than any design can use
                break
            room = min(settings.subsets - offered[question.signature], len(question.specimens))
            for specimen in rng.sample(question.specimens, room):
                cost = min(turn, 100) + rng.random() + 200 * offered[question.signature]
                offers.append((ChosenPair(question, specimen), cost))
                offered[question.signature] += 1
    return offers


def _choose(questions: Sequence[Question], settings: StudySettings, rng: random.Random) -> list[ChosenPair]:
    """Fills every cell, with a signature in no more pairs than there are subsets, and in as few as can be.

    This is a least-cost flow from cells to signatures, so the linear programme's answer is whole numbers.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    wanted = settings.cells()
    offers = _offers(questions, settings, rng)
    rows: dict[Hashable, int] = {cell: row for row, cell in enumerate(wanted)}
    for choice, _ in offers:
        rows.setdefault(choice.question.signature, len(rows))

    def ones(at_rows: Sequence[int]) -> sparse.coo_array:
        count = len(at_rows)
        return sparse.coo_array((np.ones(count), (at_rows, range(count))), shape=(len(rows), count))

    # The variables: each offer, each signature's first, second... use, and each cell's shortfall.
    uses = Counter(rows[choice.question.signature] for choice, _ in offers)
    slots = [(row, use) for row, count in uses.items() for use in range(min(count, settings.subsets))]
    taken = ones([rows[choice.question.cell] for choice, _ in offers])
    taken += ones([rows[choice.question.signature] for choice, _ in offers])
    shortfall_cost = 1e5 * settings.subsets
    solution = linprog(
        [cost for _, cost in offers] + [1000 * use for _, use in slots] + [shortfall_cost] * len(wanted),
        A_eq=sparse.hstack([taken, -ones([row for row, _ in slots]), ones(range(len(wanted)))]),
        b_eq=[*wanted.values()] + [0] * len(uses),
        bounds=[(0, 1)] * (len(offers) + len(slots)) + [(0, None)] * len(wanted),
        method="highs-ds",
    ).x
    chosen = [choice for (choice, _), share in zip(offers, solution, strict=False) if share > 0.5]
    if len(chosen) < settings.pairs:
        raise StudyError(_what_is_short([choice for choice, _ in offers], len(chosen), settings))
    return chosen


def _what_is_short(offers: Sequence[ChosenPair], possible: int, settings: StudySettings) -> str:
    lacks = []
    for cell, wanted in settings.cells().items():
        found = sum(offer.question.cell == cell for offer in offers)
        if found < wanted:
            lacks.append(
                tr("{}: {} needed, {} possible, {} short").format(cell, wanted, found, wanted - found)
            )
    if not lacks:
        signatures = len({offer.question.signature for offer in offers})
        lacks = [
            tr("{} short; different questioned signatures: {}; needed in each subset: {}").format(
                settings.pairs - possible, signatures, settings.pairs // settings.subsets
            )
        ]
    remedy = tr("Add signatures, or ask for fewer pairs or another mix")
    if settings.stamped and not any(offer.question.cell.stamped for offer in offers):
        remedy = tr("The source marks no signature as stamped: ask for 0% stamped")
    return tr(
        "too few pairs for a study of {} in which no rater sees a questioned signature twice ({}). {}"
    ).format(settings.pairs, "; ".join(lacks), remedy)


def _deal(chosen: Sequence[ChosenPair], subsets: int, rng: random.Random) -> list[list[ChosenPair]]:
    """Cuts the pairs into groups of one sort, and gives each subset one pair of every group.

    Groups and signatures form a bipartite graph whose edges are pairs, and subsets are its edge colours.
    By König's theorem, swapping two colours along a path always frees one.
    """
    by_cell = defaultdict(list)
    for choice in sorted(chosen, key=lambda choice: (choice.question.cell, choice.question.crop.writer)):
        by_cell[choice.question.cell].append(choice)
    whole, rest = [], []
    for choices in by_cell.values():
        odd = len(choices) % subsets
        whole += choices[odd:]
        rest += choices[:odd]
    pairs = whole + rest
    ends = [(("group", index // subsets), pair.question.signature) for index, pair in enumerate(pairs)]
    dealt: dict[Hashable, dict[int, int]] = defaultdict(dict)  # group or signature -> subset -> pair

    for index, (group, signature) in enumerate(ends):
        mine = rng.choice([subset for subset in range(subsets) if subset not in dealt[group]])
        if mine in dealt[signature]:
            free = next(subset for subset in range(subsets) if subset not in dealt[signature])
            swap = {mine: free, free: mine}
            path, at, subset = [signature], signature, mine
            while subset in dealt[at]:
                at = next(end for end in ends[dealt[at][subset]] if end != at)
                path.append(at)
                subset = swap[subset]
            for at in path:
                dealt[at] = {swap.get(subset, subset): pair for subset, pair in dealt[at].items()}
        dealt[group][mine] = dealt[signature][mine] = index

    groups = [dealt["group", number] for number in range(len(pairs) // subsets)]
    return [[pairs[group[subset]] for group in groups] for subset in range(subsets)]
