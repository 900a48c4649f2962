"""A desk's labelled signatures, split by customer, and the training material in them. None is put on disk."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
from tqdm import tqdm

from sigdesk.desk.desk import Desk
from sigdesk.desk.training_set import training_set
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.calibration import FEWEST_WRITERS
from sigdesk.evaluation.labels import LabelledSignature, by_writer
from sigdesk.training.material import Material, Writer
from sigdesk.vision.image import Image
from sigdesk.vision.ink import darkness_of, even_ink, extract_ink, strongest
from sigdesk.vision.verifier import Verifier

CUSTOMERS, EACH = 2000, 20  # at most: customers, and crops of one kind by one signatory
_SPLITS = ("train", "train", "train", "val", "test")


@dataclass(frozen=True)
class DeskSignature(LabelledSignature):
    """A signature on a desk. Its file's name is its image's hash."""

    load: Callable[[str], Image] = field(kw_only=True, compare=False, repr=False)

    def read(self) -> Image:
        return self.load(self.file.name)


def split_of(customer_id: str) -> str:
    """The customer's split. It never changes, so no earlier adaptation has trained on the test customers."""
    return _SPLITS[int.from_bytes(hashlib.sha256(customer_id.encode()).digest()) % len(_SPLITS)]


def desk_splits(desk: Desk) -> dict[str, list[LabelledSignature]]:
    splits: dict[str, list[LabelledSignature]] = {split: [] for split in _SPLITS}
    for known in training_set(desk, CUSTOMERS, EACH):
        labels = known.signatory_id, known.kind, known.channel or "", "stamp" if known.stamped else ""
        splits[split_of(known.customer_id)].append(DeskSignature(Path(known.image), *labels, load=desk.image))
    counts = {
        split: len({signature.writer for signature in signatures if signature.kind == "genuine"})
        for split, signatures in splits.items()
    }
    if min(counts.values()) < FEWEST_WRITERS:
        raise SigdeskError(
            f"the desk has too few signatories with accepted orders: {counts['train']} to train on, "
            f"{counts['val']} to calibrate on and {counts['test']} to judge by. "
            f"Each takes {FEWEST_WRITERS}."
        )
    return splits


def add_to_material(material: Material, signatures: Sequence[LabelledSignature], verifier: Verifier) -> None:
    """Unstamped crops give their ink. Stamped ones go in as they are, and give the stamps' imprints."""
    for own in tqdm(by_writer(signatures).values(), "reading the desk", delay=2, mininterval=2):
        writer = Writer("desk")
        for signature in own:
            crop = signature.read()
            cleaned = verifier.clean(crop)
            if signature.kind == "forged":
                writer.forged.append(extract_ink(cleaned))
            elif signature.stamp:
                writer.crops.append(crop)
                lifted = cv2.subtract(darkness_of(crop), darkness_of(cleaned))
                material.imprints.append(even_ink(strongest(lifted)))
            else:
                writer.genuine.append(extract_ink(cleaned))
        material.writers.append(writer)
