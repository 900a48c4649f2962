"""The Verifier: finds, cleans, describes and compares signatures with one folder of models."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from sigdesk.errors import ModelError
from sigdesk.language import tr
from sigdesk.paths import MODELS
from sigdesk.vision import copies, explaining, locator
from sigdesk.vision.bands import Band, Calibration, Thresholds, condition
from sigdesk.vision.box import Box
from sigdesk.vision.comparing import Scores, compare_grids, compare_vectors, vector_input
from sigdesk.vision.features import Features
from sigdesk.vision.frame import evened
from sigdesk.vision.image import Image, checked
from sigdesk.vision.ink import is_faxed
from sigdesk.vision.manifest import Manifest
from sigdesk.vision.pen_boxes import pen_boxes
from sigdesk.vision.preprocessing import Preprocessed, preprocess
from sigdesk.vision.runtime import Device, Model
from sigdesk.vision.screening import is_buried, is_poor
from sigdesk.vision.simplicity import are_simple
from sigdesk.vision.threads import map_in_threads
from sigdesk.vision.weighing import WEIGHTS_KEY, Weigher

HISTORY = 12  # the newest past signatures that `compare` looks at
_SEARCHED = 500  # past signatures in which a copy is looked for, if they need no describing
_STAMPED = 0.15  # A crop counts as stamped if it has this much other ink, against the pen's.
_GPU_BATCH = 32
# A GPU rounds a little differently. In the other models that would move a box or a stroke, and so the score.
GPU_ROLE = "verifier"


@dataclass(frozen=True)
class Result:
    score: float | None  # from 0 to 1, higher is more alike
    band: Band
    reasons: tuple[str, ...] = ()  # keys of REASONS
    specimen_scores: tuple[float | None, ...] = ()  # None for a specimen that could not be used
    thresholds: Thresholds | None = None
    condition: str | None = None
    history_scores: tuple[float | None, ...] = ()  # None for a past signature that was not used
    specimen_band: Band = "unscorable"  # against the specimens alone
    simple: bool = False  # The specimens are easy to copy, so "match" needed a higher score.


class Verifier:
    """Finds, cleans and scores signatures, with the shipped models or those of the folder `models`.

    Any thread may call it. `threads=1` leaves the other cores to the window.
    """

    def __init__(
        self,
        models: Path | str | None = None,
        *,
        calibration: Calibration | None = None,
        device: Literal["auto", "cpu"] = "auto",
        threads: int | None = None,
    ) -> None:
        self.manifest = manifest = Manifest.load(Path(models or MODELS))
        self.calibration = calibration or manifest.calibration
        self.versions = {role: digest[:12] for role, digest in manifest.hashes.items()}
        self._threads = threads
        self._models = {
            role: Model(role, manifest.read(role), gpu=device == "auto" and role == GPU_ROLE, threads=threads)
            for role in ("locator", "cleaner", "verifier")
        }
        if manifest.comparer == "grid":
            # One comparison is too small for a GPU, or to be shared between cores.
            self._models["comparer"] = Model("comparer", manifest.read("comparer"), gpu=False, threads=1)
        described_by = manifest.hashes["cleaner"] + manifest.hashes["verifier"] + manifest.preprocessing
        self.features_version = hashlib.sha256(described_by.encode()).hexdigest()[:16]

    @cached_property
    def weigher(self) -> Weigher | None:
        """Turns the comparer's measures into scores. None for a vector model or a folder of format 2."""
        comparer = self._models.get("comparer")
        return Weigher(comparer, self._threads) if comparer and WEIGHTS_KEY in comparer.metadata else None

    def warm_up(self) -> None:
        """Loads and runs each model, so that the first order does not wait for it."""
        scribble = np.full((160, 440), 255, np.uint8)
        cv2.putText(scribble, "sigdesk", (20, 110), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 3, 0, 2)
        features = self._describe([replace(self._preprocess([scribble])[0], problem=None)])[0]
        self._score(features, [features])
        self.locate(scribble)

    def devices(self) -> dict[str, Device]:
        """The device on which each model runs. It is certain only after `warm_up`."""
        return {role: model.device for role, model in self._models.items() if role != "comparer"}

    def locate(self, page: Image) -> list[Box]:
        """The signatures on a page, best first, in its pixels. It may be a photo, crooked or turned."""
        return self.survey(page).boxes

    def survey(self, page: Image) -> locator.Survey:
        """Locates the signatures, and also gives the page straightened and upright, with the boxes on it."""
        return locator.survey(self._models["locator"], checked(page))

    def clean(self, crop: Image) -> Image:
        """The crop without stamps, print and lines, at the same size."""
        return self._preprocess([crop])[0].cleaned

    def describe(self, crop: Image, clean: bool = True) -> Features:
        """The crop's features, which `compare` takes in its place. `clean=False` skips the cleaner."""
        return self.describe_many([crop], clean)[0]

    def describe_many(self, crops: Sequence[Image], clean: bool = True) -> list[Features]:
        """The features of each crop. It works in batches on a GPU, and on several crops at once on a CPU."""
        # On a CPU a batch is no faster, and only takes more memory.
        size = _GPU_BATCH if len(crops) > 1 and self._models["verifier"].device.name == "CUDA" else 1
        batches = [crops[first : first + size] for first in range(0, len(crops), size)]
        described = map_in_threads(
            lambda batch: self._describe(self._preprocess(batch, clean)), batches, self._threads
        )
        return [features for batch in described for features in batch]

    def examine(self, crop: Image) -> tuple[Image, Features]:
        """Both `clean` and `describe`, with one run of the cleaner."""
        preprocessed = self._preprocess([crop])
        return preprocessed[0].cleaned, self._describe(preprocessed)[0]

    def compare(
        self,
        crop: Image | Features,
        specimens: Sequence[Image | Features],
        history: Sequence[Image | Features] = (),
    ) -> Result:
        """The score and band of a signature against specimens, each a crop or its features.

        `history` holds the signatory's accepted signatures, newest first. The first HISTORY can count in the
        score. A copy is also looked for in the older ones that are given as features.
        """
        questioned, *references = (self._features(item) for item in (crop, *specimens))
        readable = [features for features in references if not features.problem]
        unused = (None,) * len(history)
        if questioned.problem or not readable:
            reason = questioned.problem or "no-specimen"
            return Result(None, "unscorable", (reason,), (None,) * len(references), history_scores=unused)
        # One signing given or scanned twice is one reference, not two that agree perfectly.
        originals = copies.originals(readable)
        usable = {index: readable[index] for index in originals}
        newest = [self._features(item) for item in history[:HISTORY]]
        past = [features for features in newest if not features.problem]
        scores = self._score(questioned, list(usable.values()), past)
        each = dict(zip(usable, scores.each, strict=True))
        simple = are_simple(readable)
        circumstances = len(usable), questioned.stamped, questioned.faxed
        name = condition(*circumstances, history=bool(scores.past))
        alone, thresholds = (
            self.calibration.thresholds_for(key, simple) for key in (condition(*circumstances), name)
        )
        specimen_band, band = alone.band(scores.without_history), thresholds.band(scores.overall)
        alike = [usable[index] for index, score in each.items() if score >= alone.mismatch]
        alike += [features for features in past if scores.past.get(features, 1) >= alone.mismatch]
        doubts = {
            "copy": not scores.stranger and self._is_copied(questioned, alike, history[HISTORY:_SEARCHED]),
            "buried": is_buried(questioned),
            "poor": questioned.poor,
        }
        if reasons := tuple(reason for reason, holds in doubts.items() if holds):
            specimen_band = band = "unsure"
        elif (specimen_band, band) == ("mismatch", "match"):  # History never outvotes the specimens.
            band = "unsure"
        readable_scores = (each[index] for index in originals)
        return Result(
            score=scores.overall,
            band=band,
            reasons=reasons,
            specimen_scores=tuple(
                None if features.problem else next(readable_scores) for features in references
            ),
            thresholds=thresholds,
            condition=name,
            history_scores=(*map(scores.past.get, newest), *unused[len(newest) :]),
            specimen_band=specimen_band,
            simple=simple,
        )

    def same_name(self, crop: Image | Features, specimens: Sequence[Image | Features]) -> float | None:
        """The chance that the crop holds the name of any of the specimens, even forged.

        None for models that cannot tell the name from the hand.
        """
        if self.weigher is None:
            return None
        questioned, *references = (self._features(item) for item in (crop, *specimens))
        readable = [features for features in references if not features.problem]
        return self.weigher.same_name(questioned, readable) if readable and not questioned.problem else 0.0

    def boxes_like(self, area: Image, near: Box, specimens: Sequence[Features]) -> list[Box]:
        """Boxes around the handwriting that is level with `near` and shaped like a specimen, best first."""
        readable = [features for features in specimens if not features.problem]
        return pen_boxes(self._models["cleaner"], checked(area), near, readable) if self.weigher else []

    def is_simple(self, specimens: Sequence[Image | Features]) -> bool:
        """Whether a signatory's signature is so simple that anyone could copy it."""
        return are_simple([self._features(item) for item in specimens])

    def is_copy(self, one: Features, other: Features) -> bool:
        """Whether the two are the same signing, even if one was rescaled, turned or faxed."""
        return not (one.problem or other.problem) and copies.is_copy(one, other)

    def odd_specimens(self, specimens: Sequence[Features]) -> list[int]:
        """The indexes of the specimens that are a mismatch with most of the others."""
        mismatches = [0] * len(specimens)
        for first, second in combinations(range(len(specimens)), 2):
            if self.compare(specimens[first], [specimens[second]]).band == "mismatch":
                mismatches[first] += 1
                mismatches[second] += 1
        return [index for index, count in enumerate(mismatches) if count > (len(specimens) - 1) / 2]

    def explain(self, crop: Image, specimen: Image) -> explaining.Explanation | None:
        """Pictures of where a signature and a specimen differ, or None if either holds no signature."""
        ours, theirs = self._preprocess([crop, specimen])
        if ours.problem or theirs.problem:
            return None
        return explaining.explain(crop, ours.cleaned, ours.frame, theirs.cleaned, theirs.frame)

    def _preprocess(self, crops: Sequence[Image], clean: bool = True) -> list[Preprocessed]:
        # Format 2 keeps its scores.
        return preprocess(
            crops, self._models["cleaner"] if clean else None, reconsider=self.weigher is not None
        )

    def _describe(self, preprocessed: Sequence[Preprocessed]) -> list[Features]:
        inputs = [self._verifier_input(item) for item in preprocessed if not item.problem]
        cells = iter(self._models["verifier"].run(image=np.stack(inputs))[0] if inputs else ())
        described = []
        for item in preprocessed:
            if item.problem:
                described.append(Features(self.features_version, item.problem))
                continue
            ink, cover = item.frame.layers
            stamped, faxed = bool(cover.sum() > _STAMPED * ink.sum()), is_faxed(item.crop)
            grid, proportions = next(cells).astype(np.float16), item.frame.proportions
            poor = is_poor(item.patch) and self.weigher is not None  # Format 2 keeps its bands.
            described.append(
                Features(self.features_version, None, stamped, faxed, grid, proportions, ink, cover, poor)
            )
        return described

    def _verifier_input(self, item: Preprocessed) -> np.ndarray:
        if self.manifest.comparer == "grid":
            return evened(item.frame.layers)
        height, width = map(int, self._models["verifier"].input_shape[1:3])
        return vector_input(item.cleaned, height, width, self.manifest.preprocessing)

    def _is_copied(
        self, questioned: Features, alike: list[Features], older: Sequence[Image | Features]
    ) -> bool:
        """Searches the older ones apart, or so many would crowd the specimens out of the nearest few."""
        described = [
            self._features(item) for item in older if isinstance(item, Features) and not item.problem
        ]
        return any(copies.is_copy_of_any(questioned, group, self._threads) for group in (alike, described))

    def _features(self, item: Image | Features) -> Features:
        if not isinstance(item, Features):
            return self.describe(item)
        if item.version != self.features_version:
            raise ModelError(tr("these features come from other models: describe the crop again"))
        return item

    def _score(
        self, questioned: Features, specimens: Sequence[Features], history: Sequence[Features] = ()
    ) -> Scores:
        if self.manifest.comparer == "vector":
            return compare_vectors(questioned, specimens)
        if self.weigher is None:
            return compare_grids(self._models["comparer"], questioned, specimens)
        return self.weigher.score(questioned, specimens, history)
