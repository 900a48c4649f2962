"""The steps that all recipes share: making a schedule and material, and completing a model folder."""

from collections.abc import Collection

from sigdesk.training.loop import Schedule
from sigdesk.training.material import Material, generated_material, load_material
from sigdesk.training.recipes import Job
from sigdesk.vision.manifest import Manifest, write_manifest


def schedule_of(job: Job, steps: int, anneal: bool = True) -> Schedule:
    """The job's schedule. `steps` is the recipe's default."""
    return Schedule(job.steps or steps, job.minutes and 60 * job.minutes, job.seed, job.checkpoints, anneal)


def material_of(job: Job, generated: int, each: int | None = None) -> Material:
    """The train split of the job's data, or with none only generated writers."""
    generated = job.generated or generated
    if job.data:
        return load_material(job.data, "train", generated, job.without, job.each or each)
    return generated_material(generated, job.seed)


def borrow(job: Job, roles: Collection[str]) -> None:
    """Copies in the models that the recipe does not train."""
    base = Manifest.load(job.base)
    for role in base.hashes.keys() & roles:
        (job.out / f"{role}.onnx").write_bytes(base.read(role))


def finish_folder(job: Job, trained: Collection[str]) -> None:
    """Completes the model folder with the bands and the untrained models of its base."""
    base = Manifest.load(job.base)
    borrow(job, base.hashes.keys() - trained)
    write_manifest(job.out, base.calibration, base.preprocessing, base.comparer)
