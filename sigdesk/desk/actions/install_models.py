"""Puts models and bands on the desk, and takes them off again."""

import json
from pathlib import Path
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.models import COMPARISON
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id
from sigdesk.vision import manifest
from sigdesk.vision.bands import Calibration


class NeedsOverride(DeskError):
    """The new models are worse than the desk's, or were not compared with them."""


def install_models(desk: Desk, folder: Path, override: str = "") -> None:
    """Installs a folder's models. Any not shown to be as good as the desk's need a reason in `override`."""
    from sigdesk.vision.verifier import Verifier

    desk.require(Permission.ADMINISTER)
    new = Verifier(folder, device="cpu")
    new.warm_up()
    comparison = _read_comparison(folder)
    if (objection := _objection(comparison, desk.verifier.versions, new.versions)) and not override.strip():
        raise NeedsOverride(
            tr("{}. To install them all the same, give a reason as an override").format(objection)
        )
    files = {f"{role}.onnx": new.manifest.read(role) for role in new.manifest.hashes}
    files[manifest.FILE] = (folder / manifest.FILE).read_bytes()
    with desk.write(Permission.ADMINISTER) as tx:
        desk.features.clear(tx)
        models_id = new_id()
        desk.installations.add_files(tx, models_id, files)
        values = {"name": folder.resolve().name, "versions": new.versions, "comparison": comparison}
        reason = override.strip() if objection else ""
        desk.models.use(
            tx, desk.installations.add(tx, id=models_id, files_id=models_id, override=reason, **values)
        )
        tx.log("models.install", models_id, versions=new.versions, overridden=bool(objection))


def install_calibration(desk: Desk, calibration: Calibration, summary: str = "") -> bool:
    """Installs new bands. Returns False if they wait for a second person, who is shown the summary."""
    change = {"calibration": calibration.to_json(), "versions": desk.verifier.versions}
    with desk.write(Permission.ADMINISTER) as tx:
        summary = tr("Use the bands from {}. {}").format(calibration.source, summary).strip()
        if done := desk.approvals.request(tx, "calibration", "", summary, None, **change):
            apply_calibration(desk, tx, **change)
    return done


def apply_calibration(
    desk: Desk, tx: Transaction, calibration: dict[str, Any], versions: dict[str, str]
) -> None:
    if versions != desk.verifier.versions:
        raise DeskError(tr("the models have changed since these bands were fitted: calibrate again"))
    current, name = desk.models.in_use(), tr("Bands from {}").format(calibration["source"])
    values = {"files_id": current and current.files_id, "versions": versions, "calibration": calibration}
    desk.models.use(tx, row_id := desk.installations.add(tx, name=name, **values))
    tx.log("models.calibrate", row_id)


def roll_back_models(desk: Desk) -> None:
    """Undoes the last installation or calibration. What this release cannot use is passed over."""
    with desk.write(Permission.ADMINISTER) as tx:
        if (current := desk.models.in_use()) is None:
            raise DeskError(
                tr("the desk uses the shipped models and bands, so there is nothing to roll back")
            )
        previous = desk.installations.get(current.previous)
        while previous and desk.models.why_unusable(previous):
            previous = desk.installations.get(previous.previous)
        previous_id = previous.id if previous else None
        desk.models.use(tx, previous_id)
        tx.log("models.rollback", current.id, now_in_use=previous_id)


def _objection(comparison: dict[str, Any] | None, current: dict[str, str], new: dict[str, str]) -> str | None:
    if not comparison or (comparison["current_models"], comparison["new_models"]) != (current, new):
        return tr(
            "these models have not been compared with the ones in use (`sigdesk train adapt` does that)"
        )
    if comparison["worse"]:
        words = tr("these models are worse than the ones in use, with an EER of {:.2%} against {:.2%}")
        return words.format(comparison["new_eer"], comparison["current_eer"])
    return None


def _read_comparison(folder: Path) -> dict[str, Any] | None:
    path = folder / COMPARISON
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        rates = {name: float(stored[name]) for name in ("current_eer", "new_eer")}
        return {name: stored[name] for name in ("current_models", "new_models", "worse")} | rates
    except (ValueError, KeyError, TypeError) as error:
        raise DeskError(tr("{} is damaged: {!r}").format(path, error)) from error
