"""The recipes of `sigdesk train`, and what one run is asked to do. Listing them needs no torch."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sigdesk.errors import SigdeskError
from sigdesk.paths import MODELS

Results = dict[str, Any]  # as JSON holds them
_CHECKPOINTS = "checkpoints"


class Recipe(NamedTuple):
    summary: str
    module: str  # in this package; its function of the recipe's name takes a Job and returns Results
    options: tuple[str, ...]  # the fields of Job that it reads, beside out and seed


_SCHEDULE = ("steps", "minutes")
_SHIPPED = ("data", "models", *_SCHEDULE, "without", "generated", "each", "start")
_PUBLISHED = ("data", *_SCHEDULE, "reduced")
_CLASSIFIER = (*_PUBLISHED, "models", "images", "imagenet")
_PAIRS = ("set", "shade")

RECIPES = {
    "cleaner": Recipe("the shipped cleaner", "shipped", (*_SHIPPED, "ablation")),
    "verifier": Recipe("the shipped verifier", "shipped", (*_SHIPPED, "imagenet")),
    "hand": Recipe("the verifier against forgers, further, on a CPU too", "shipped", _SHIPPED[:-1]),
    "comparer": Recipe("the comparer's weights, and the bands", "shipped", ("orders", "models")),
    "locator": Recipe("the shipped locator", "shipped", ("data", "models", *_SCHEDULE, "start")),
    "adapt": Recipe("adapt a desk's models to its own signatures", "adapt.job", ("desk", *_SCHEDULE)),
    "cyclegan": Recipe(
        "Engin et al.: the unpaired cleaner", "published.jobs", (*_PUBLISHED, "models", "stamped", "clean")
    ),
    "vgg16": Recipe("Engin et al.: VGG-16's first fully connected layer", "published.jobs", _CLASSIFIER),
    "resnet50": Recipe("Engin et al.: ResNet-50's second-last convolution", "published.jobs", _CLASSIFIER),
    "knn": Recipe("Singh and Sun: nearest neighbours", "published.jobs", ("data", "reduced", *_PAIRS)),
    "difference-cnn": Recipe("Singh and Sun: a CNN on the difference", "published.jobs", _PUBLISHED + _PAIRS),
    "siamese": Recipe(
        "Singh and Sun: a Siamese ResNet", "published.jobs", (*_PUBLISHED, *_PAIRS, "models", "imagenet")
    ),
}


@dataclass(frozen=True)
class Job:
    """`sigdesk train RECIPE --help` says what each of these means."""

    recipe: str
    out: Path
    models: Path | None = None
    seed: int = 0
    data: Path | None = None
    desk: str | None = None
    steps: int | None = None
    minutes: float | None = None
    reduced: bool = False
    without: Sequence[str] = ()
    generated: int | None = None
    each: int | None = None
    orders: Path | None = None
    start: bool = False
    ablation: Literal["paired", "unpaired"] | None = None
    stamped: Path | None = None
    clean: Path | None = None
    images: Literal["raw", "cleaned", "inverted"] = "cleaned"
    imagenet: str | None = None
    set: str = "cedar"
    shade: Literal["kept", "removed"] = "removed"

    @property
    def base(self) -> Path:
        """The model folder that supplies whatever the recipe does not train."""
        return self.models or MODELS

    @property
    def checkpoints(self) -> Path:
        """Named for the job, so that a run resumes only its own, though it may be given longer."""
        name = hashlib.sha256(repr(replace(self, steps=None, minutes=None)).encode()).hexdigest()
        return self.out / _CHECKPOINTS / name[:12]

    def weights(self, published: str) -> str | None:
        """The ImageNet weights to start from."""
        return None if self.imagenet == "none" else self.imagenet or published


def train(job: Job) -> Results:
    if not all(map(find_spec, ("torch", "huggingface_hub", "safetensors", "tqdm"))):
        raise SigdeskError('training needs the train extra: pip install "sigdesk[train]"')
    if job.out.exists() and any(job.out.iterdir()) and not (job.out / _CHECKPOINTS).is_dir():
        raise SigdeskError(f"{job.out} is not empty, and holds no run to resume: name a new folder")
    if "models" in RECIPES[job.recipe].options:
        from sigdesk.vision.manifest import Manifest

        Manifest.load(job.base)  # a bad folder must not show only after hours of training
    job.out.mkdir(mode=0o700, parents=True, exist_ok=True)  # a desk's training leaves its traces here
    (job.out / _CHECKPOINTS).mkdir(exist_ok=True)
    module = import_module(f"sigdesk.training.{RECIPES[job.recipe].module}")
    results = getattr(module, job.recipe.replace("-", "_"))(job)
    shutil.rmtree(job.out / _CHECKPOINTS)
    return results
