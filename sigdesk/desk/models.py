"""Which models and bands a desk uses. They are kept on the desk, so every workstation has the same."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from sigdesk.desk.errors import DeskError
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.paths import MODELS
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id, sha256
from sigdesk.vision import manifest
from sigdesk.vision.bands import Calibration

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier

COMPARISON = "comparison.json"  # in a model folder: current_models, new_models, current_eer, new_eer, worse


class NeedsOverride(DeskError):
    """The new models are worse than the desk's, or were not compared with them."""


@dataclass(frozen=True)
class Installation:
    """New models, or new bands for the same ones."""

    id: str
    name: str
    versions: dict[str, str]
    comparison: dict[str, Any] | None
    override: str  # why it went in although it was not shown to be as good
    installed_by: str
    installed_at: str
    in_use: bool


@lru_cache(maxsize=4)
def _verifier(folder: Path, calibration: str | None, threads: int | None) -> "Verifier":
    from sigdesk.vision.verifier import Verifier  # ONNX Runtime is slow to load, and most commands do without

    return Verifier(
        folder,
        calibration=Calibration.from_json(json.loads(calibration)) if calibration else None,
        threads=threads,
    )


@lru_cache(maxsize=1)
def _shipped_version() -> str:
    shipped = manifest.Manifest.load(MODELS)
    return sha256(json.dumps([shipped.hashes, shipped.calibration.to_json()["thresholds"]]).encode())


class Models(Part):
    _loaded: tuple[str, "Verifier"] | None = None

    def version(self) -> str:
        """Changes with an installation, a rollback, or a release that ships other models."""
        row = self._current()
        return row["id"] if row and row["files_id"] else _shipped_version() + (row["id"] if row else "")

    def verifier(self) -> "Verifier":
        version = self.version()
        if self._loaded is None or self._loaded[0] != version:
            folder, row = self.folder(), self._current()
            verifier = _verifier(folder, None, self.desk.threads)
            # Bands that were fitted to the models of an earlier release mean nothing for this one's.
            if row and row["calibration"] and json.loads(row["versions"]) == verifier.versions:
                verifier = _verifier(folder, row["calibration"], self.desk.threads)
            self._loaded = version, verifier
        return self._loaded[1]

    def folder(self) -> Path:
        """The models in use, as files: the shipped ones, or a copy in this user's cache."""
        row = self._current()
        if not row or not row["files_id"]:
            return MODELS
        files = self.store.query("SELECT name, data FROM model_files WHERE models_id = ?", (row["files_id"],))
        key = sha256(" ".join(sorted(file["data"] for file in files)).encode())[:16]
        folder = platformdirs.user_cache_path("sigdesk", appauthor=False) / "models" / key
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in files:
            path = folder / Path(file["name"]).name
            if not _holds(path, file["data"]):
                draft = folder / new_id()
                draft.write_bytes(self.store.blob(file["data"]))
                try:
                    draft.replace(path)
                except PermissionError:  # on Windows, while a process that was quicker reads it
                    draft.unlink()
                    if not _holds(path, file["data"]):
                        raise
        return folder

    def installations(self) -> list[Installation]:
        """Newest first. With none in use, the desk has the shipped models."""
        self.desk.require(Permission.READ)
        current = self.desk.settings.get("models")
        return [
            Installation(
                **{name: row[name] for name in ("id", "name", "override", "installed_by", "installed_at")},
                versions=json.loads(row["versions"]),
                comparison=json.loads(row["comparison"] or "null"),
                in_use=row["id"] == current,
            )
            for row in self.store.query("SELECT * FROM models ORDER BY id DESC")
        ]

    def install(self, folder: Path, override: str = "") -> None:
        """`override` is the reason for installing models that are not shown to be as good."""
        from sigdesk.vision.verifier import Verifier

        self.desk.require(Permission.ADMINISTER)
        new = Verifier(folder, device="cpu")
        new.warm_up()
        comparison = _read_comparison(folder)
        if (objection := self._objection(comparison, new.versions)) and not override.strip():
            raise NeedsOverride(
                tr("{}. To install them all the same, give a reason as an override").format(objection)
            )
        files = {f"{role}.onnx": new.manifest.read(role) for role in new.manifest.hashes}
        files[manifest.FILE] = (folder / manifest.FILE).read_bytes()
        with self.desk.write(Permission.ADMINISTER) as tx:
            tx.execute("DELETE FROM features")
            models_id = new_id()
            for name, data in files.items():
                tx.insert("model_files", models_id=models_id, name=name, data=tx.put_blob(data))
            values = {"comparison": comparison, "override": override.strip() if objection else ""}
            self._add(
                tx,
                id=models_id,
                files_id=models_id,
                name=folder.resolve().name,
                versions=new.versions,
                **values,
            )
            tx.log("models.install", models_id, versions=new.versions, overridden=bool(objection))

    def calibrate(self, calibration: Calibration) -> None:
        """New bands for the models in use."""
        versions = self.verifier().versions
        with self.desk.write(Permission.ADMINISTER) as tx:
            files_id = (self._current() or {}).get("files_id")
            name = tr("Bands from {}").format(calibration.source)
            row_id = self._add(
                tx, files_id=files_id, name=name, versions=versions, calibration=calibration.to_json()
            )
            tx.log("models.calibrate", row_id)

    def roll_back(self) -> None:
        """Undoes the last installation or calibration."""
        with self.desk.write(Permission.ADMINISTER) as tx:
            if (row := self._current()) is None:
                raise DeskError(
                    tr("the desk uses the shipped models and bands, so there is nothing to roll back")
                )
            self._use(tx, row["previous"])
            tx.log("models.rollback", row["id"], now_in_use=row["previous"])

    def _objection(self, comparison: dict[str, Any] | None, versions: dict[str, str]) -> str | None:
        compared = comparison and (comparison["current_models"], comparison["new_models"])
        if not comparison or compared != (self.verifier().versions, versions):
            return tr(
                "these models have not been compared with the ones in use (`sigdesk train adapt` does that)"
            )
        if comparison["worse"]:
            errors = tr("{:.2%} against {:.2%}").format(comparison["new_eer"], comparison["current_eer"])
            return tr("these models are worse than the ones in use, with an EER of {}").format(errors)
        return None

    def _current(self) -> Row | None:
        current = self.desk.settings.get("models")
        return self._row("models", current, "installation") if current else None

    def _add(self, tx: Transaction, **values: Any) -> str:
        previous = self.desk.settings.get("models")
        row_id = tx.insert(
            "models", previous=previous, installed_by=self.store.login, installed_at=tx.now, **values
        )
        self._use(tx, row_id)
        return row_id

    def _use(self, tx: Transaction, row_id: str | None) -> None:
        self.desk.straight_through.switch_off()
        self.desk.settings.put(tx, "models", row_id)
        self.desk.preparations.outdate(tx)


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and sha256(path.read_bytes()) == digest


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
