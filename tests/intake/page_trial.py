"""From the page to the band, for real signatures on generated pages: the figures of docs/pages.md.

python -m tests.intake.page_trial DATA SPLIT [MODELS]
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from sigdesk.documents import read_image
from sigdesk.intake.signatures import SignatureFinder
from sigdesk.intake.upright import upright_page
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.pages import make_order
from sigdesk.samples.people import make_customer, make_payment
from sigdesk.samples.photos import photographed
from sigdesk.vision.ink import extract_ink
from sigdesk.vision.verifier import Verifier

WRITERS = 30
KINDS = ("scan", "fax", "photo", "hand-filled")


class OnePage:
    def __init__(self, image):
        self.page = lambda _: image


def writers(data, split):
    """Those who were forged, spread evenly over the sets."""
    files = defaultdict(lambda: defaultdict(list))
    with (data / "signatures" / "index.csv").open() as table:
        for row in csv.DictReader(table):
            if row["split"] == split:
                files[row["set"], row["writer"]][row["kind"]].append(data / "signatures" / row["file"])
    forged = [writer for writer in files.values() if writer["forged"] and len(writer["genuine"]) > 6]
    return [forged[place] for place in np.unique(np.linspace(0, len(forged) - 1, WRITERS).astype(int))]


def ink(file):
    return extract_ink(read_image(file)).astype(np.float32) / 255


def order(kind, signature, rng):
    """The page as it arrives, and the crop that a perfect box would cut from it before any photo."""
    page = make_order(
        make_payment(rng, make_customer(rng)),
        rng,
        signatures=[signature],
        stamped=rng.random() < 0.5,
        channel="fax" if kind == "fax" else "colour",
        layout="form" if kind == "hand-filled" else None,
        by_hand=kind == "hand-filled",
    )
    return photographed(page, rng).image if kind == "photo" else page.image, page.boxes[0].cut(page.image)


def main(data, split, models=None):
    cv2.setNumThreads(1)
    verifier, counts = Verifier(models, threads=1), defaultdict(Counter)
    for number, writer in enumerate(writers(Path(data), split)):
        rng = np.random.default_rng(number)
        specimens = [verifier.describe(signed_crop(ink(file), rng)) for file in writer["genuine"][:3]]
        trials = [("genuine", kind, file) for kind, file in zip(KINDS, writer["genuine"][3:], strict=False)]
        trials += [("forged", "hand-filled", file) for file in writer["forged"][:2]]
        for truth, kind, file in trials:
            image, perfect = order(kind, ink(file), rng)
            finder = SignatureFinder()
            finder.add(upright_page(verifier, OnePage(image), 0))
            crops = {"true box": [perfect]}
            for way, known in (("by name", specimens), ("by confidence", ())):
                crops[way] = [found.crop for found in finder.choose(verifier, known).signatures]
            bands = {}
            for way, chosen in crops.items():
                if chosen and chosen[0].tobytes() not in bands:
                    bands[chosen[0].tobytes()] = verifier.compare(chosen[0], specimens).band
                counts[truth, kind, way][bands[chosen[0].tobytes()] if chosen else "not found"] += 1
                counts[truth, kind, way]["further boxes"] += len(chosen[1:])
    for row, count in counts.items():
        print(*row, dict(sorted(count.items())), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
