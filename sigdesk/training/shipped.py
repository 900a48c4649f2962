"""The recipes of the models in models/, as jobs."""

from dataclasses import replace

from sigdesk.errors import SigdeskError
from sigdesk.evaluation.calibration import UNCALIBRATED, FitOptions, left_out_by_set, propose
from sigdesk.evaluation.fitting import fit_weights
from sigdesk.evaluation.labels import read_labels
from sigdesk.evaluation.protocols import error_rates
from sigdesk.evaluation.trials import Scorer, Trials
from sigdesk.training.cleaner.recipe import train_cleaner
from sigdesk.training.jobs import borrow, finish_folder, material_of, schedule_of
from sigdesk.training.locator import recipe as locator_recipe
from sigdesk.training.recipes import Job, Results
from sigdesk.training.resnet import RESNET18
from sigdesk.training.verifier.comparer import export_comparer
from sigdesk.training.verifier.hand import train_hand
from sigdesk.training.verifier.recipe import Hyperparameters, train_verifier
from sigdesk.vision.manifest import Manifest, write_manifest
from sigdesk.vision.verifier import Verifier
from sigdesk.vision.weighing import Weights

_STEPS = {"cleaner": 24_000, "verifier": 5_000, "hand": 5_000}
_NOT_COMPARER = {"cleaner", "verifier", "locator"}
# All conditions share their thresholds, since after cleaning they differ far less than data sets do.
_FITTING = FitOptions(pooled=True, worst_set=0.04)
_OTHERS = 2  # comparisons with other people for each genuine signature
_CAUTION = 1.4  # Forgers of simple signatures score about this much higher, in odds.
_GENERATED = 2000  # writers
_ABLATIONS: dict[str | None, dict] = {
    None: {},
    "paired": {"warm_share": 1},
    "unpaired": {"warm_share": 0, "paired": False},
}


def cleaner(job: Job) -> Results:
    material, schedule = material_of(job, _GENERATED), schedule_of(job, _STEPS["cleaner"])
    history = train_cleaner(
        material, job.out, schedule, job.base if job.start else None, **_ABLATIONS[job.ablation]
    )
    finish_folder(job, {"cleaner"})
    return {"history": history}


def verifier(job: Job) -> Results:
    borrow(job, {"cleaner", "locator"})
    material, schedule = material_of(job, _GENERATED), schedule_of(job, _STEPS["verifier"])
    settings = Hyperparameters(imagenet=job.weights(RESNET18))
    history = train_verifier(material, job.out, schedule, job.base if job.start else None, settings)
    # A vector model has no comparer to copy, so the shipped one is taken.
    finish_folder(
        job if Manifest.load(job.base).comparer == "grid" else replace(job, models=None), _NOT_COMPARER
    )
    return {"history": history}


def hand(job: Job) -> Results:
    borrow(job, {"cleaner"})
    material, schedule = material_of(job, 100, each=20), schedule_of(job, _STEPS["hand"])
    history = train_hand(material, job.out, schedule, job.base)
    finish_folder(job, {"verifier"})
    return {"history": history}


def comparer(job: Job) -> Results:
    if not job.orders or Manifest.load(job.base).comparer != "grid":
        raise SigdeskError("the comparer is fitted to --orders, for a verifier of the shipped design")
    trials = Trials(read_labels(job.orders), others=_OTHERS)
    borrow(job, _NOT_COMPARER)
    export_comparer(job.out / "comparer.onnx", Weights((), (), (), ()))
    start = replace(UNCALIBRATED, caution=_CAUTION)
    write_manifest(job.out, start)
    scorer = Scorer(Verifier(job.out))
    export_comparer(job.out / "comparer.onnx", fit_weights(trials, scorer))
    scored = scorer.score_all(trials)
    sets = len({signature.dataset for signature in trials.labels.signatures})
    source = f"orders of {len(trials.specimens)} validation writers from {sets} data sets"
    calibration = propose(scored, start, source, _FITTING).accepted()
    write_manifest(job.out, calibration)
    return {
        "calibration": calibration.to_json(),
        "left_out": left_out_by_set(scored, start, _FITTING),
        "skilled": {
            name: error_rates([comparison for comparison in part if comparison.trial.truth != "other"])
            for name, part in scored.items()
        },
    }


def locator(job: Job) -> Results:
    schedule = schedule_of(job, locator_recipe.STEPS)
    history = locator_recipe.train(job.data, job.out, schedule, job.base if job.start else None)
    finish_folder(job, {"locator"})
    return {"history": history}
