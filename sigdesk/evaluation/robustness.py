"""Checks beyond the error rates: pasted copies, the score's drift, and a control that sees only shade."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import TypeVar

import cv2
import numpy as np

from sigdesk.evaluation.alterations import ALTERATIONS, pasted
from sigdesk.evaluation.labels import LabelledSignature, Trial
from sigdesk.evaluation.protocols import Figures, curve
from sigdesk.evaluation.rates import Writers, equal_error, share_interval
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.samples.scanning import CHANNELS
from sigdesk.vision.frame import evened
from sigdesk.vision.image import Image, to_grey

_COPIED = 100  # specimens, each through every channel, with a stamp and without
_DRIFTING = 40  # genuine signatures, and as many impostors
CUES = ("paper", "ink", "width")
T = TypeVar("T")


def copy_figures(trials: Trials, scorer: Scorer) -> Figures:
    """How many pasted specimens and past signatures are flagged, and how many genuine signatures."""

    def flagged(hits: list[bool], writers: Writers) -> Figures:
        return {
            "count": len(hits),
            "flagged": float(np.mean(hits)),
            "interval": share_interval(hits, writers),
        }

    genuine = scorer.score(
        [trial for trial in trials.history or trials.with_all_specimens if trial.truth == "genuine"]
    )
    if not genuine:
        return {}
    hits = ["copy" in comparison.result.reasons for comparison in genuine]
    figures = {"genuine signatures": flagged(hits, [comparison.trial.writers for comparison in genuine])}
    specimens = _sample([specimen for own in trials.specimens.values() for specimen in own], _COPIED)
    crops, rng = [specimen.read() for specimen in specimens], np.random.default_rng(0)
    for stamped, channel in product((False, True), CHANNELS):
        copies = scorer.verifier.describe_many([pasted(crop, channel, stamped, rng) for crop in crops])
        hits = [
            "copy" in scorer.verifier.compare(copy, scorer.describe([specimen])).reasons
            for copy, specimen in zip(copies, specimens, strict=True)
        ]
        name = f"copies, {channel}" + ", stamped" * stamped
        figures[name] = flagged(hits, [(specimen.writer, specimen.writer) for specimen in specimens])
    if with_history := _sample(
        [comparison.trial for comparison in genuine if comparison.trial.history], _COPIED
    ):
        hits = []
        for place, trial in enumerate(with_history):
            original = trial.history[place % len(trial.history)]
            copy = pasted(original.read(), CHANNELS[rng.integers(len(CHANNELS))], False, rng)
            references = scorer.describe(trial.specimens), scorer.describe(trial.history)
            hits.append("copy" in scorer.verifier.compare(copy, *references).reasons)
        figures["copies of past signatures"] = flagged(hits, [trial.writers for trial in with_history])
    return figures


def drift_figures(trials: Trials, scorer: Scorer) -> Figures:
    """How far each alteration of the questioned crop moves the score, on unstamped signatures."""
    genuine, impostors = _hardest(
        [trial for trial in trials.several or trials.one if not trial.questioned.stamp]
    )
    if not (genuine and impostors):
        return {}
    before = scorer.score(_sample(genuine, _DRIFTING) + _sample(impostors, _DRIFTING))
    crops = [comparison.trial.questioned.read() for comparison in before]
    figures = {"as given": _drift(before, before)}
    for name, alter in ALTERATIONS.items():
        altered = scorer.verifier.describe_many([alter(crop) for crop in crops])
        after = [
            Scored(
                comparison.trial,
                scorer.verifier.compare(features, scorer.describe(comparison.trial.specimens)),
            )
            for comparison, features in zip(before, altered, strict=True)
        ]
        figures[name] = _drift(before, after)
    return figures


def control_figures(trials: Trials, scorer: Scorer) -> Figures:
    """The EER of scoring by each of CUES alone: far from 50%, it gives the label away."""
    genuine, impostors = _hardest([trial for trial in trials.one if not trial.questioned.stamp])
    if not (genuine and impostors):
        return {}

    def model_input(signature: LabelledSignature) -> Image:
        if scorer.verifier.manifest.comparer != "vector":
            features = scorer.describe([signature])[0]
            return 255 - evened(np.stack([features.ink, features.cover]))[0]
        return scorer.verifier.clean(signature.read())

    def rates(view: Callable[[LabelledSignature], Image]) -> Figures:
        cues = cache(lambda signature: _cues(view(signature)))
        near, far = (
            -np.abs([cues(trial.specimens[0]) - cues(trial.questioned) for trial in part])
            for part in (genuine, impostors)
        )
        return {name: equal_error(near[:, n], far[:, n]).rate for n, name in enumerate(CUES)}

    return {"as given": rates(LabelledSignature.read), "after preprocessing": rates(model_input)}


def _cues(image: Image) -> np.ndarray:
    """The paper's brightness, that of the heart of the strokes, and their width."""
    grey = to_grey(image)
    paper = np.median(grey)
    strokes = grey <= (paper + grey.min()) / 2
    outline = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return np.array([paper, np.percentile(grey[strokes], 25), strokes.sum() / (outline.sum() + 1)])


def _drift(before: Sequence[Scored], after: Sequence[Scored]) -> Figures:
    both = list(
        zip(
            (comparison.result for comparison in before),
            (comparison.result for comparison in after),
            strict=True,
        )
    )
    moves = np.array([(new.score or 0) - (old.score or 0) for old, new in both])
    genuine = [
        pair for pair, comparison in zip(both, before, strict=True) if comparison.trial.truth == "genuine"
    ]
    matched = [new.band for old, new in genuine if old.band == "match"]
    return {
        "count": len(both),
        "genuine_shift": float(moves[[comparison.trial.truth == "genuine" for comparison in before]].mean()),
        "mean_move": float(np.abs(moves).mean()),
        "large_move": float(np.percentile(np.abs(moves), 95)),
        "band_changed": float(np.mean([new.band != old.band for old, new in both])),
        "matches": len(matched),
        "still_match": matched.count("match"),
        "now_mismatch": matched.count("mismatch"),
        "eer": curve(after).equal_error().rate,
    }


def _hardest(trials: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    """The genuine comparisons, and the forgeries or, with none, the other people."""
    genuine, forged, other = (
        [trial for trial in trials if trial.truth == truth] for truth in ("genuine", "forged", "other")
    )
    return genuine, forged or other


def _sample(items: Sequence[T], count: int) -> list[T]:
    return [items[place] for place in np.random.default_rng(0).permutation(len(items))[:count]]
