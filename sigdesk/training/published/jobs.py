"""The published recipes as jobs, at the paper's size or reduced to what two cores can afford."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from sigdesk.documents import SUFFIXES, read_image
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.calibration import UNCALIBRATED, propose, save_calibration
from sigdesk.evaluation.composing import compose_orders, read_stamps
from sigdesk.evaluation.labels import read_index, read_labels
from sigdesk.evaluation.trials import Scorer, Trials, thinned
from sigdesk.training.jobs import borrow, finish_folder, material_of, schedule_of
from sigdesk.training.loop import Schedule
from sigdesk.training.published import classifiers, pairs
from sigdesk.training.published import cyclegan as gan
from sigdesk.training.published.backbones import Classifier, ResNet50, Vgg16
from sigdesk.training.published.difference import BATCH, train_difference_cnn
from sigdesk.training.published.knn import train_knn
from sigdesk.training.published.siamese import train_siamese
from sigdesk.training.recipes import Job, Results
from sigdesk.training.resnet import RESNET18
from sigdesk.training.scenes import BARE, ORDER, make_scene
from sigdesk.vision.image import Image
from sigdesk.vision.manifest import Preprocessing, write_manifest
from sigdesk.vision.verifier import Verifier

_STAMPED = replace(BARE, stamp=1, form=ORDER.form)
_PREPROCESSING: dict[str, Preprocessing] = {"kept": "tight", "removed": "ink"}


def cyclegan(job: Job) -> Results:
    if job.stamped and job.clean:
        stamped, clean = _read_folder(job.stamped), _read_folder(job.clean)
    elif job.data and not (job.stamped or job.clean):
        stamped, clean = _composed_domains(job)
    else:
        raise SigdeskError("cyclegan needs both --stamped and --clean, or else --data")
    steps = 3500 if job.reduced else 200 * len(stamped)  # CycleGAN's 200 epochs
    size = gan.REDUCED if job.reduced else gan.PAPER
    _, history = gan.train_cyclegan(stamped, clean, job.out, schedule_of(job, steps), size)
    finish_folder(job, {"cleaner"})
    return {"history": history}


def vgg16(job: Job) -> Results:
    return _classifier(job, Vgg16)


def resnet50(job: Job) -> Results:
    return _classifier(job, ResNet50)


def knn(job: Job) -> Results:
    return train_knn(_splits(job, (32, 64), 10_000), job.out)[1]


def difference_cnn(job: Job) -> Results:
    splits = _splits(job, (48, 96), 10_000)
    return train_difference_cnn(splits, job.out, _one_epoch(job, splits))[1]


def siamese(job: Job) -> Results:
    splits = _splits(job, (64, 128), None)
    _, results = train_siamese(splits, job.out, _one_epoch(job, splits), job.reduced, job.weights(RESNET18))
    _finish_vector_folder(job, _PREPROCESSING[job.shade])
    return results


def _classifier(job: Job, kind: type[Classifier]) -> Results:
    _signature_index(job)
    size = classifiers.REDUCED if job.reduced else classifiers.PAPER
    material = material_of(job, 40 if job.reduced else 500, size.examples // 2)
    clean = Verifier(job.base).clean if job.images == "cleaned" else None
    schedule = schedule_of(job, 9600 // kind.BATCH if job.reduced else 100_000, anneal=False)
    _, history = classifiers.train_classifier(
        kind, material, job.out, schedule, size, clean, job.images == "inverted", job.weights(kind.IMAGENET)
    )
    _finish_vector_folder(job, "crop")
    return {"history": history}


def _read_folder(folder: Path) -> list[Image]:
    files = sorted(
        file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES and file.name[0] != "."
    )
    if not files:
        raise SigdeskError(f"there are no images in {folder}")
    return [read_image(file) for file in files]


def _composed_domains(job: Job) -> tuple[list[Image], list[Image]]:
    """Stamped and clean crops, as many as the paper had. Real crops count as stamped, for their print."""
    counts = (500, 500) if job.reduced else (3607, 1287)
    material, rng = material_of(job, 100, 2 if job.reduced else None), np.random.default_rng(job.seed)
    stamped, clean = (
        [make_scene(material.any_signature(rng), material, odds, rng).crop() for _ in range(count)]
        for odds, count in zip((_STAMPED, BARE), counts, strict=True)
    )
    return stamped + [crop for writer in material.writers for crop in writer.crops], clean


def _signature_index(job: Job) -> Path:
    if not job.data:
        raise SigdeskError(f"{job.recipe} needs --data, a folder that holds signatures/index.csv")
    return job.data / "signatures" / "index.csv"


def _splits(job: Job, reduced_shape: tuple[int, int], reduced_sample: int | None) -> pairs.Splits:
    shape, sample = (reduced_shape, reduced_sample) if job.reduced else (pairs.PAPER_SHAPE, None)
    signatures = read_index(_signature_index(job), None, job.set)
    return pairs.load_splits(signatures, shape, _PREPROCESSING[job.shade], sample, job.seed)


def _one_epoch(job: Job, splits: pairs.Splits) -> Schedule:
    return schedule_of(job, math.ceil(len(splits.train.same) / BATCH), anneal=False)


def _finish_vector_folder(job: Job, preprocessing: Preprocessing) -> None:
    """Makes a folder that a desk or a study can use, with bands from orders composed of the val writers."""
    borrow(job, {"locator", "cleaner"})
    write_manifest(job.out, UNCALIBRATED, preprocessing, "vector")
    index = _signature_index(job)
    signatures = thinned(read_index(index, "val"), 3 if job.reduced else 30)
    stamps = index.parents[1] / "stamps" / "index.csv"
    verifier = Verifier(job.out)
    with tempfile.TemporaryDirectory(dir=job.checkpoints.parent) as folder:
        orders = compose_orders(
            signatures, read_stamps(stamps, "val") if stamps.exists() else {}, Path(folder)
        )
        trials = Trials(read_labels(orders), others=8 if job.reduced else 32)
        source = f"orders composited from {len(trials.specimens)} validation writers"
        # A published system is kept for comparison even where its bands would be refused.
        save_calibration(
            verifier, propose(Scorer(verifier).score_all(trials), UNCALIBRATED, source).calibration
        )
