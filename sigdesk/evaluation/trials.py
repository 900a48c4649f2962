"""Makes comparisons from labelled signatures, and scores them, describing each image once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from operator import methodcaller
from pathlib import Path

import numpy as np

from sigdesk.evaluation.labels import LabelledSignature, Labels, Trial, Truth, by_writer
from sigdesk.vision.features import Features
from sigdesk.vision.threads import map_in_threads
from sigdesk.vision.verifier import Result, Verifier
from sigdesk.vision.weighing import FEWEST_PAST, MOST_PAST

SPECIMENS = 3
OTHERS = 32  # comparisons with other people, for each genuine signature
_BATCH = 32

Specimens = tuple[LabelledSignature, ...]


@dataclass(frozen=True)
class Scored:
    trial: Trial
    result: Result


class Trials:
    """The comparisons that a file of labels allows, with one specimen, with several, and with history."""

    def __init__(self, labels: Labels, others: int = OTHERS) -> None:
        self.labels, self._others = labels, others
        self.specimens = {
            writer: chosen
            for writer, signatures in by_writer(labels.signatures).items()
            if (chosen := specimens_among(signatures))
        }

    @cached_property
    def one(self) -> list[Trial]:
        singly = {
            writer: [(specimen,) for specimen in specimens] for writer, specimens in self.specimens.items()
        }
        return self.labels.pairs or self._against(singly)

    @cached_property
    def several(self) -> list[Trial]:
        together = {writer: [specimens] for writer, specimens in self.specimens.items() if len(specimens) > 1}
        return [] if self.labels.pairs else self._against(together)

    @cached_property
    def history(self) -> list[Trial]:
        """The comparisons with the specimens and past signatures, of which every second one is stamped."""
        twins: dict[str, dict[Path, list[LabelledSignature]]] = {writer: {} for writer in self.specimens}
        for signature in self._questioned:
            if signature.kind == "genuine" and signature.writer in twins:
                twins[signature.writer].setdefault(signature.original, []).append(signature)
        orders = {
            writer: [versions[place % len(versions)] for place, versions in enumerate(own.values())]
            for writer, own in twins.items()
        }
        trials = []
        for trial in [] if self.labels.pairs else self.with_all_specimens:
            own = orders[trial.specimens[0].writer]
            if len(own) > FEWEST_PAST:
                others = (order for order in own if order.original != trial.questioned.original)
                trials.append(replace(trial, history=tuple(islice(others, min(MOST_PAST, len(own) - 1)))))
        return trials

    @cached_property
    def with_all_specimens(self) -> list[Trial]:
        """The comparisons as a desk makes them: with all of a writer's specimens together."""
        alone = [trial for trial in self.one if len(self.specimens[trial.specimens[0].writer]) == 1]
        return self.labels.pairs or self.several + alone

    @property
    def by_references(self) -> dict[str, list[Trial]]:
        """The comparisons under the names in REFERENCES, without those of which there are none."""
        every = {"one": self.one, "several": self.several, "history": self.history}
        return {references: trials for references, trials in every.items() if trials}

    @cached_property
    def _questioned(self) -> list[LabelledSignature]:
        enrolled = {specimen.original for specimens in self.specimens.values() for specimen in specimens}
        return [
            signature
            for signature in self.labels.signatures
            if signature.kind != "specimen" and signature.original not in enrolled
        ]

    def _against(self, references: Mapping[str, Sequence[Specimens]]) -> list[Trial]:
        writers = list(references)
        seeds: dict[Path, int] = {}
        trials = []
        for signature in self._questioned:
            truth: Truth = "forged" if signature.kind == "forged" else "genuine"
            trials += [Trial(own, signature, truth) for own in references.get(signature.writer, ())]
            if truth == "genuine":
                # A stamped crop is compared with the same people as its unstamped twin.
                rng = np.random.default_rng(seeds.setdefault(signature.original, len(seeds)))
                drawn = rng.choice(len(writers), min(self._others + 1, len(writers)), replace=False)
                theirs = [references[writers[place]] for place in drawn if writers[place] != signature.writer]
                trials += [
                    Trial(other, signature, "other") for other in islice(_deal(theirs, rng), self._others)
                ]
        return trials


def specimens_among(signatures: Sequence[LabelledSignature]) -> Specimens:
    """One writer's specimens: those so marked, or else the first unstamped genuine signatures."""
    if marked := tuple(signature for signature in signatures if signature.kind == "specimen"):
        return marked
    genuine = [signature for signature in signatures if signature.kind == "genuine"]
    spare = len({signature.original for signature in genuine}) - 1
    return tuple(signature for signature in genuine if not signature.stamp)[: np.clip(spare, 1, SPECIMENS)]


def thinned(signatures: Sequence[LabelledSignature], each: int) -> list[LabelledSignature]:
    """Each writer's specimens, and the first `each` genuine and `each` forged signatures with their twins."""
    kept = []
    for own in by_writer(signatures).values():
        specimens = specimens_among(own)
        kept += [replace(specimen, kind="specimen") for specimen in specimens]
        enrolled = {specimen.original for specimen in specimens}
        for kind in ("genuine", "forged"):
            rest = [
                signature
                for signature in own
                if signature.kind == kind and signature.original not in enrolled
            ]
            first = list(dict.fromkeys(signature.original for signature in rest))[:each]
            kept += [signature for signature in rest if signature.original in first]
    return kept


def _deal(writers: list[Sequence[Specimens]], rng: np.random.Generator) -> Iterable[Specimens]:
    """Takes one reference from each writer before a second from any."""
    starts = rng.integers(SPECIMENS, size=len(writers))
    turned = ([*own[start:], *own[:start]] for own, start in zip(writers, starts, strict=True))
    return (reference for row in zip_longest(*turned) for reference in row if reference)


class Scorer:
    def __init__(self, verifier: Verifier) -> None:
        self.verifier = verifier
        if verifier.weigher:  # The protocols share most of their pairs.
            verifier.weigher.most_remembered = 1_000_000
        self._features: dict[tuple[Path, bool], Features] = {}
        self._results: dict[tuple[Trial, bool, bool], Result] = {}

    def describe(self, signatures: Sequence[LabelledSignature], clean: bool = True) -> list[Features]:
        new = list(
            {
                signature.file: signature
                for signature in signatures
                if (signature.file, clean) not in self._features
            }.values()
        )
        for first in range(0, len(new), _BATCH):
            batch = new[first : first + _BATCH]
            described = self.verifier.describe_many(map_in_threads(methodcaller("read"), batch), clean)
            self._features.update(
                zip(((signature.file, clean) for signature in batch), described, strict=True)
            )
        return [self._features[signature.file, clean] for signature in signatures]

    def score(
        self, trials: Sequence[Trial], clean_specimens: bool = True, clean_questioned: bool = True
    ) -> list[Scored]:
        self.describe([specimen for trial in trials for specimen in trial.specimens], clean_specimens)
        self.describe(
            [signature for trial in trials for signature in (trial.questioned, *trial.history)],
            clean_questioned,
        )

        def scored(trial: Trial) -> Scored:
            key = trial, clean_specimens, clean_questioned
            if key not in self._results:
                questioned, *history = self.describe([trial.questioned, *trial.history], clean_questioned)
                specimens = self.describe(trial.specimens, clean_specimens)
                self._results[key] = self.verifier.compare(questioned, specimens, history)
            return Scored(trial, self._results[key])

        return map_in_threads(scored, trials)

    def score_all(self, trials: Trials) -> dict[str, list[Scored]]:
        """Scores every comparison, by the names in REFERENCES. Some models cannot use history."""
        return {
            references: self.score(part)
            for references, part in trials.by_references.items()
            if references != "history" or self.verifier.weigher
        }
