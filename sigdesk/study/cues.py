"""Checks that nothing but the handwriting gives a pair's answer away, and levels the images where it does.

In CEDAR, for example, every forgery is on lighter paper than every genuine signature.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median_low
from typing import NamedTuple

import cv2
import numpy as np

from sigdesk.language import tr
from sigdesk.study.design import ChosenPair
from sigdesk.study.images import scale_to_width
from sigdesk.study.records import CUES, UnintendedCue
from sigdesk.study.settings import StudyError
from sigdesk.vision.image import Image, decode_png, to_grey, to_rgb
from sigdesk.vision.ink import darkness_of, even_ink

_SIGNIFICANT = 0.001  # strict, since a study is put to about thirty of these tests
_LEAST_REPORTED = 0.6  # a cue that gives this share of right answers is levelled, or else reported
_LEAST_REFUSED = 0.8  # one that still gives this share after levelling stops the study
_GRAIN = 16  # grey levels under white that are still paper

PairImages = tuple[bytes, bytes]  # the specimen and the questioned signature, as PNG


class Appearance(NamedTuple):
    """What an image shows apart from the handwriting. A tint is how much bluer it is than red."""

    paper_shade: int
    paper_tint: int
    ink_shade: int
    ink_tint: int
    width: int


@dataclass(frozen=True)
class Levelling:
    """What is done to every image that raters see. By default, nothing."""

    paper: bool = False
    ink: bool = False
    width: int | None = None

    def apply(self, image: Image) -> Image:
        if self.width:
            image = scale_to_width(image, self.width)
        if self.ink:
            image = cv2.bitwise_not(even_ink(to_grey(darkness_of(image))))
        elif self.paper:
            image = cv2.convertScaleAbs(cv2.bitwise_not(darkness_of(image)), alpha=255 / (255 - _GRAIN))
        return image


def check_cues(
    choices: Sequence[ChosenPair], images: Sequence[PairImages]
) -> tuple[list[UnintendedCue], Levelling]:
    """Measures how much each cue gives away, before and after the levelling that the images need."""
    levelling = Levelling()
    looks = _appearances(images, levelling)
    before = after = _accuracies(choices, looks)
    width = median_low(questioned.width for _, questioned in looks)
    while True:  # levelling one cue can uncover another, as white paper does the ink's shade
        needed = Levelling(
            levelling.paper or bool(after["paper"]),
            levelling.ink or bool(after["ink"]),
            width if levelling.width or after["size"] else None,
        )
        if needed == levelling:
            break
        levelling = needed
        after = _accuracies(choices, _appearances(images, levelling))
    levelled = {"paper": levelling.paper or levelling.ink, "ink": levelling.ink, "size": levelling.width}
    return [
        UnintendedCue(name, before[name], after[name], bool(levelled.get(name))) for name in CUES
    ], levelling


def refuse_giveaways(cues: Sequence[UnintendedCue]) -> None:
    for cue in cues:
        if cue.shown and cue.shown >= _LEAST_REFUSED:
            raise StudyError(
                tr(
                    "raters could get {share:.0%} right without comparing the handwriting, from this alone: "
                    "{cue}. Take matching and non-matching pairs from the same sources, or allow cues, and "
                    "the report will say so"
                ).format(share=cue.shown, cue=CUES[cue.name])
            )


def _appearances(images: Sequence[PairImages], levelling: Levelling) -> list[tuple[Appearance, Appearance]]:
    look = cache(lambda png: _appearance(levelling.apply(decode_png(png))))
    return [(look(specimen), look(questioned)) for specimen, questioned in images]


def _appearance(image: Image) -> Appearance:
    grey, colours = to_grey(image), to_rgb(image)
    # The darkest half percent is the middle of the strokes, and most of a crop is paper.
    ink_limit, paper_limit = np.percentile(grey[::2, ::2], [0.5, 50])
    values = []
    for mask in (grey >= paper_limit, grey <= ink_limit):
        red, green, blue, _ = cv2.mean(colours, mask.view(np.uint8))
        values += [round((red + green + blue) / 3), round(blue - red)]
    return Appearance._make([*values, image.shape[1]])


def _accuracies(
    choices: Sequence[ChosenPair], looks: Sequence[tuple[Appearance, Appearance]]
) -> dict[str, float | None]:
    """For each cue, the share that the best rule on it gets right, or None if that could be chance."""
    kinds = np.array([choice.question.cell.kind for choice in choices])
    crops = [(choice.specimen, choice.question.crop) for choice in choices]
    specimens, questioned = np.array(looks).transpose(1, 2, 0)
    measures = {
        field: [specimen, other, abs(specimen - other)]
        for field, specimen, other in zip(Appearance._fields, specimens, questioned, strict=True)
    }
    amounts = {
        "paper": measures["paper_shade"] + measures["paper_tint"],
        "ink": measures["ink_shade"] + measures["ink_tint"],
        # Without the difference: one writer signs at one size, and a pair is shown at one width anyway.
        "size": measures["width"][:2],
    }
    labels = {
        "channel": [_numbered([(specimen.channel, other.channel) for specimen, other in crops])],
        "dataset": [_numbered([(specimen.dataset, other.dataset) for specimen, other in crops])],
    }
    accuracies: dict[str, float | None] = {}
    for rule, cues in ((_best_threshold, amounts), (_best_grouping, labels)):
        for name, columns in cues.items():
            results = [
                rule(column[kinds == "genuine"], column[kinds == kind])
                for column in columns
                for kind in set(kinds) - {"genuine"}
            ]
            significant = [share for share, p in results if p < _SIGNIFICANT and share >= _LEAST_REPORTED]
            accuracies[name] = max(significant, default=None)
    return accuracies


def _best_threshold(matching: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """The balanced accuracy of the best threshold, and Kolmogorov and Smirnov's p."""
    from scipy import stats

    thresholds = np.union1d(matching, others)
    below = [stats.ecdf(side).cdf.evaluate(thresholds) for side in (matching, others)]
    gap = float(np.abs(below[0] - below[1]).max())
    # Not ks_2samp: its exact method can fail, and its asymptotic p is far too small for a few pairs.
    effective = len(matching) * len(others) / (len(matching) + len(others))
    return (1 + gap) / 2, float(stats.kstwobign.sf(gap * effective**0.5))


def _best_grouping(matching: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """The balanced accuracy of giving each label its likelier answer, and the chi-squared test's p."""
    from scipy import stats

    labels = np.union1d(matching, others)
    counts = np.array([(side[:, None] == labels).sum(axis=0) for side in (matching, others)])
    shares = counts / counts.sum(axis=1, keepdims=True)
    return float(shares.max(axis=0).sum()) / 2, float(stats.chi2_contingency(counts).pvalue)


def _numbered(labels: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels])
