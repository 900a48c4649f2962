"""Where a study's pairs come from: a file of labels, the desk's own orders, or generated signatures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from sigdesk.evaluation.labels import LabelledSignature, read_labels
from sigdesk.evaluation.trials import Trials
from sigdesk.language import tr
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.people import SampleCustomer, make_customers
from sigdesk.samples.scanning import CHANNELS
from sigdesk.samples.stamps import make_stamp
from sigdesk.study.design import Question, SourceImage
from sigdesk.study.settings import KINDS, DesignCell, Kind
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class PairSource:
    name: str
    questions: Sequence[Question]
    has_customers: bool = False


def from_file(path: Path, split: str | None = None, has_customers: bool = False) -> PairSource:
    """Reads an index or a pair list, as `sigdesk evaluate` does."""
    labels = read_labels(path, split)
    folder = path.resolve().parent

    @cache
    def crop(signature: LabelledSignature) -> SourceImage:
        file = signature.file.resolve()
        name = file.relative_to(folder) if file.is_relative_to(folder) else file
        return SourceImage(
            name.as_posix(),
            signature.read,
            signature.writer,
            channel=signature.channel,
            dataset=signature.dataset,
        )

    specimens: dict[tuple[LabelledSignature, Kind], list[LabelledSignature]] = defaultdict(list)
    listed = set()
    for trial in Trials(labels).one:
        files = frozenset((trial.specimens[0].file, trial.questioned.file))
        if len(files) == 2 and files not in listed:
            listed.add(files)
            specimens[trial.questioned, trial.truth].append(trial.specimens[0])
    questions = []
    for (questioned, kind), theirs in specimens.items():
        # A specimen from another data set, perhaps in another script, would give the answer away.
        alike = [specimen for specimen in theirs if specimen.dataset == questioned.dataset]
        crops = [crop(specimen) for specimen in (theirs if labels.pairs else alike or theirs)]
        cell = DesignCell(bool(questioned.stamp), kind)
        questions.append(Question(crop(questioned), questioned.original, cell, crops))
    return PairSource(f"{folder.name}/{path.name}", questions, has_customers)


def generated(writers: int, seed: int) -> PairSource:
    """Makes one question of each cell for each generated writer. An image is drawn only if it is read."""
    customers = make_customers(np.random.default_rng(seed), writers)

    def crop(customer: SampleCustomer, number: int, cell: DesignCell | None) -> SourceImage:
        return SourceImage("generated", partial(_draw, customer, number, cell), customer.account)

    specimens = [crop(customer, 0, None) for customer in customers]
    questions = []
    for index, customer in enumerate(customers):
        for number, cell in enumerate(map(DesignCell._make, product((False, True), KINDS)), 1):
            theirs = (
                specimens[:index] + specimens[index + 1 :] if cell.kind == "other" else [specimens[index]]
            )
            questions.append(Question(crop(customer, number, cell), (index, number), cell, theirs))
    return PairSource(tr("generated signatures"), questions)


def _draw(customer: SampleCustomer, number: int, cell: DesignCell | None) -> Image:
    rng, hand = np.random.default_rng([int(customer.account), number]), customer.hand()
    if cell is None:
        return signed_crop(hand.sign(rng), rng)
    ink = hand.forge(rng) if cell.kind == "forged" else hand.sign(rng)
    return signed_crop(
        ink, rng, CHANNELS[rng.integers(len(CHANNELS))], make_stamp(rng) if cell.stamped else None
    )
