"""The recipes of the models in models/, as jobs."""

from sigdesk.training.cleaner.recipe import train_cleaner
from sigdesk.training.jobs import borrow, finish_folder, material_of, schedule_of
from sigdesk.training.locator import recipe as locator_recipe
from sigdesk.training.recipes import Job, Results
from sigdesk.training.resnet import RESNET18
from sigdesk.training.verifier.recipe import Settings, train_verifier
from sigdesk.vision.manifest import Manifest, write_manifest

_STEPS = {"cleaner": 24_000, "verifier": 5_000}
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
    settings = Settings(imagenet=job.weights(RESNET18))
    history = train_verifier(material, job.out, schedule, job.base if job.start else None, settings)
    write_manifest(job.out, Manifest.load(job.base).calibration)
    return {"history": history}


def locator(job: Job) -> Results:
    schedule = schedule_of(job, locator_recipe.STEPS)
    history = locator_recipe.train(job.data, job.out, schedule, job.base if job.start else None)
    finish_folder(job, {"locator"})
    return {"history": history}
