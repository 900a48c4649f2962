"""Composes a benchmark of orders from plain signatures and stamps, so that choices need no test data."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image

from sigdesk.documents import read_image
from sigdesk.evaluation.labels import LabelledSignature, by_writer, spread
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.trials import specimens_among
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.scanning import CHANNELS
from sigdesk.samples.stamps import make_stamp
from sigdesk.tables import read_table
from sigdesk.vision.image import resize
from sigdesk.vision.ink import extract_ink, ink_of

Stamps = dict[str, list[np.ndarray]]  # imprints as ink at 200 dpi, by design

_GENERATED = 0.4  # the share of stamps that are generated, for more designs than any collection has


def read_stamps(index: Path, split: str | None) -> Stamps:
    stamps: Stamps = {}
    for row in read_table(index, ("file", "design", "dpi"), ("split",)):
        if not split or row["split"].casefold() == split.casefold():
            ink = ink_of(read_image(row.file("file"))).astype(np.float32) / 255
            scale = 200 / (row.parse("dpi", lambda cell: int(cell.text)) or 200)
            size = (max(int(side * scale), 1) for side in ink.shape[::-1])
            stamps.setdefault(row.need("design"), []).append(resize(ink, *size))
    return stamps


def compose_orders(
    signatures: Sequence[LabelledSignature],
    stamps: Stamps,
    folder: Path,
    each: int | None = None,
    twins: bool = True,
) -> Path:
    """Writes the specimens, and up to `each` signatures of each kind with a stamp and without.

    Without `twins` every second one is stamped. A writer's orders are the same whoever else is composed.
    Returns the index.
    """
    if folder.exists() and any(folder.iterdir()):
        raise EvaluationError(f"{folder} is not empty: name a new folder for the orders")
    rows = []
    for place, (writer, own) in enumerate(by_writer(signatures).items()):
        rng = np.random.default_rng(list(writer.encode()))
        name = writer if re.fullmatch(r"[\w-]+-\d+", writer) else f"writer-{place}"
        (folder / name).mkdir(parents=True)
        specimens, dataset = specimens_among(own), own[0].dataset
        for kind in ("specimen", "genuine", "forged"):
            rest = [
                signature
                for signature in own
                if signature.kind == kind and not signature.stamp and signature not in specimens
            ]
            for number, signature in enumerate(specimens if kind == "specimen" else spread(rest, each)):
                channel = "colour" if kind == "specimen" else CHANNELS[number % len(CHANNELS)]
                ink = extract_ink(signature.read(), int(rng.uniform(400, 470))).astype(np.float32) / 255
                twin_seed = rng.integers(2**31)
                for design, stamp in [("", None)] + ([] if kind == "specimen" else [_draw(stamps, rng)]):
                    if not twins and kind != "specimen" and bool(design) != bool(number % 2):
                        continue
                    file = f"{name}/{kind}-{number + 1}{'-stamped' if design else ''}.png"
                    crop = signed_crop(ink, np.random.default_rng(twin_seed), channel, stamp)
                    PIL.Image.fromarray(crop).save(folder / file, compress_level=1)
                    rows.append((file, dataset, name.removeprefix(f"{dataset}-"), kind, channel, design))
    index = folder / "index.csv"
    with index.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("file", "set", "writer", "kind", "channel", "stamp"), *rows])
    return index


def _draw(stamps: Stamps, rng: np.random.Generator) -> tuple[str, np.ndarray]:
    if not stamps or rng.random() < _GENERATED:
        return "generated", make_stamp(rng)
    design = str(rng.choice(list(stamps)))
    return design, stamps[design][rng.integers(len(stamps[design]))]
