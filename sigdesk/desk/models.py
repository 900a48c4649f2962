"""The models and bands that a desk uses: the shipped ones, or those that were installed on it."""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from sigdesk.desk.records.installations import Installation, Installations
from sigdesk.desk.records.queue import Queue
from sigdesk.desk.records.settings import Settings
from sigdesk.errors import ModelError
from sigdesk.language import tr
from sigdesk.paths import MODELS
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id, sha256
from sigdesk.vision import manifest
from sigdesk.vision.bands import Calibration

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier

COMPARISON = "comparison.json"  # in a model folder: current_models, new_models, current_eer, new_eer, worse
OTHER_RELEASE = tr(
    "this desk was last upgraded by a sigdesk with other models. Put one release on every workstation, "
    "and have the desk's owner run `sigdesk admin upgrade`"
)
_OLDEST_FOLDER_FORMAT = 2


@lru_cache(maxsize=4)
def _verifier(folder: Path, calibration: str | None, threads: int | None) -> "Verifier":
    from sigdesk.vision.verifier import Verifier  # ONNX Runtime is slow to load, and most commands do without

    bands = Calibration.from_json(json.loads(calibration)) if calibration else None
    return Verifier(folder, calibration=bands, threads=threads)


@lru_cache(maxsize=1)
def _shipped() -> manifest.Manifest:
    return manifest.Manifest.load(MODELS)


@lru_cache(maxsize=1)
def shipped_version() -> str:
    return sha256(json.dumps([_shipped().hashes, _shipped().calibration.to_json()["thresholds"]]).encode())


class Models:
    def __init__(self, store: Store, threads: int | None = None) -> None:
        self._store, self._threads = store, threads
        self._settings, self._installations = Settings(store), Installations(store)
        self._installation = cache(self._installations.get)  # An installation never changes.
        self._loaded: tuple[str, Verifier] | None = None

    def in_use(self) -> Installation | None:
        """Returns the installation in use, or None for the shipped models with the shipped bands."""
        return self._installation(self._settings.get("models"))

    def is_other_release(self) -> bool:
        """Whether the desk runs on shipped models that are not this release's."""
        current = self.in_use()
        return not (current and current.files_id) and self._settings.get("shipped") != shipped_version()

    def version(self) -> str:
        """Identifies the models and bands. An installation, a rollback or new shipped models change it."""
        current_id, shipped = self._settings.get_all("models", "shipped")
        current = self._installation(current_id)
        if current and current.files_id:
            return current.id
        if shipped != shipped_version():
            raise ModelError(OTHER_RELEASE)
        return shipped + (current_id or "")

    def verifier(self) -> "Verifier":
        version = self.version()
        if self._loaded is None or self._loaded[0] != version:
            current = self.in_use()
            self._loaded = version, _verifier(self.folder(), current and current.calibration, self._threads)
        return self._loaded[1]

    def folder(self) -> Path:
        """Returns the folder of the models in use: the shipped one, or a copy in this user's cache."""
        current = self.in_use()
        if not current or not current.files_id:
            return MODELS
        files = self._installations.files(current.files_id)
        key = sha256(" ".join(sorted(files.values())).encode())[:16]
        folder = platformdirs.user_cache_path("sigdesk", appauthor=False) / "models" / key
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, digest in files.items():
            path = folder / Path(name).name
            if not _file_has_hash(path, digest):
                draft = folder / new_id()
                draft.write_bytes(self._store.blob(digest))
                try:
                    draft.replace(path)
                except PermissionError:  # on Windows, while a process that was quicker reads it
                    draft.unlink()
                    if not _file_has_hash(path, digest):
                        raise
        return folder

    def why_unusable(self, installation: Installation) -> str:
        """Says why this release cannot use the installation, or returns "" if it can."""
        if installation.files_id:
            stored = self._store.blob(self._installations.files(installation.files_id)[manifest.FILE])
            too_old = json.loads(stored)["format"] < _OLDEST_FOLDER_FORMAT
            return tr("It was made by sigdesk 0.1.0: train it again with `sigdesk train adapt`.") * too_old
        shipped = {role: digest[:12] for role, digest in _shipped().hashes.items()}
        words = tr(
            "It was fitted to another release's models: run `sigdesk evaluate --calibrate desk` again."
        )
        return words * (installation.versions != shipped)

    def use(self, tx: Transaction, installation_id: str | None) -> None:
        """Switches to an installation. Straight-through acceptance goes off, since its preview is stale."""
        if self._settings.get("straight_through"):
            self._settings.put(tx, "straight_through", None)
            tx.log("straight-through.off")
        self._settings.put(tx, "models", installation_id)
        self._settings.put(tx, "shipped", shipped_version())
        Queue(self._store).outdate(tx)


def _file_has_hash(path: Path, digest: str) -> bool:
    return path.is_file() and sha256(path.read_bytes()) == digest
