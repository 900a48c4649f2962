"""A model folder's manifest: each file's hash, the preprocessing, the comparer and the bands."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sigdesk.errors import ModelError
from sigdesk.language import tr
from sigdesk.vision.bands import Calibration

FILE = "manifest.json"
FORMAT, _OLDEST_FORMAT = 3, 2
ROLES = ("locator", "cleaner", "verifier", "comparer")

# What the verifier takes: the evened frame, or the cleaned crop: whole, cut to its ink, or unshaded.
Preprocessing = Literal["even-frame", "crop", "tight", "ink"]
# A grid of cells goes through comparer.onnx; a vector is compared by its cosine.
Comparer = Literal["grid", "vector"]


class ObsoleteModels(ModelError):
    """The folder was made by sigdesk 0.1.0, whose models this release cannot run."""


@dataclass(frozen=True)
class Manifest:
    folder: Path
    hashes: dict[str, str]  # by role; the file is ROLE.onnx
    preprocessing: Preprocessing
    comparer: Comparer
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / FILE
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise ModelError(tr("the models in {} need a newer sigdesk").format(folder))
            if stored["format"] < _OLDEST_FORMAT or stored["preprocessing"] == "frame":
                raise ObsoleteModels(
                    tr(
                        "the models in {} were made by sigdesk 0.1.0 and no longer run. Go back to the "
                        "shipped ones with `sigdesk models rollback`, and adapt those with "
                        "`sigdesk train adapt`"
                    ).format(folder)
                )
            calibration = Calibration.from_json(stored["calibration"])
            return cls(
                folder, dict(stored["sha256"]), stored["preprocessing"], stored["comparer"], calibration
            )
        except OSError as error:
            raise ModelError(
                tr("the models' manifest {} cannot be read: {}").format(path, error.strerror)
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(tr("the models' manifest {} is damaged: {!r}").format(path, error)) from error

    def read(self, role: str) -> bytes:
        """The model's file, if it is the one that the manifest names."""
        path = self.folder / f"{role}.onnx"
        if role not in self.hashes or not path.is_file():
            raise ModelError(tr("the model {} is missing").format(path))
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != self.hashes[role]:
            raise ModelError(
                tr("the model {} was altered: it does not have the hash in its manifest").format(path)
            )
        return data


def write_manifest(
    folder: Path,
    calibration: Calibration,
    preprocessing: Preprocessing = "even-frame",
    comparer: Comparer = "grid",
) -> None:
    """Records the ONNX files that are in `folder` now."""
    files = {role: folder / f"{role}.onnx" for role in ROLES}
    hashes = {
        role: hashlib.sha256(path.read_bytes()).hexdigest() for role, path in files.items() if path.exists()
    }
    stored = {"format": FORMAT, "sha256": hashes, "preprocessing": preprocessing, "comparer": comparer}
    (folder / FILE).write_text(json.dumps({**stored, "calibration": calibration.to_json()}, indent=1) + "\n")
