"""`sigdesk train adapt`: trains on most customers, calibrates on some, and judges on the rest."""

import json
from dataclasses import replace
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.models import COMPARISON
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.calibration import FitOptions, propose, save_calibration
from sigdesk.evaluation.labels import Labels
from sigdesk.evaluation.limits import LIMITS
from sigdesk.evaluation.trials import Scorer, Trials
from sigdesk.training.adapt.comparison import compare_models
from sigdesk.training.adapt.signatures import add_to_material, desk_splits
from sigdesk.training.cleaner.recipe import train_cleaner
from sigdesk.training.jobs import borrow, material_of, schedule_of
from sigdesk.training.recipes import Job, Results
from sigdesk.training.verifier.recipe import Hyperparameters, train_verifier
from sigdesk.vision.manifest import write_manifest
from sigdesk.vision.verifier import Verifier

_STEPS = 1000
_CLEANER_SHARE = 0.25  # of the steps and of the time
_RATE = 6e-5  # low, so that the models keep what they knew


def adapt(job: Job) -> Results:
    with Desk(job.desk) as desk:
        current = desk.verifier
        if current.manifest.preprocessing != "even-frame":
            raise SigdeskError(
                "the desk's verifier is not of the shipped design, so it cannot be trained further: "
                "go back to the shipped one with `sigdesk models rollback`"
            )
        splits = desk_splits(desk)
        job = replace(job, models=current.manifest.folder)
        # Generated writers bring forgeries, of which a desk has few or none.
        material = material_of(job, min(len(splits["train"]) // 30 + 2, 300))
        add_to_material(material, splits["train"], current)

        whole = schedule_of(job, _STEPS)
        brief, rest = whole.part(_CLEANER_SHARE), whole.part(1 - _CLEANER_SHARE)
        history = {
            "cleaner": train_cleaner(material, job.out, brief, job.base, warm_share=0),
            "verifier": train_verifier(material, job.out, rest, job.base, Hyperparameters(rate=_RATE)),
        }
        borrow(job, {"locator", "comparer"})
        write_manifest(job.out, current.calibration)

        val, test = (Trials(Labels(Path(desk.name), splits[split], [])) for split in ("val", "test"))
        new = Verifier(job.out)
        source = f"{len(val.specimens)} of this bank's signatories"
        policy = FitOptions(current.calibration.limits or LIMITS, biased=True)
        proposal = propose(Scorer(new).score_all(val), new.calibration, source, policy, own_data=True)
        save_calibration(new, proposal.accepted())
        comparison = compare_models(test, current, Verifier(job.out))
    (job.out / COMPARISON).write_text(json.dumps(comparison, indent=1) + "\n")
    return {"comparison": comparison, "history": history}
