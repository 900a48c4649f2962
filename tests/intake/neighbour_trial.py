"""Two people's signatures under one stamp, and signatures of two lines: figures of docs/pages.md.

python -m tests.intake.neighbour_trial DATA SPLIT
"""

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
from sigdesk.samples.scanning import scan
from sigdesk.samples.sheet import PIXELS_PER_MM
from sigdesk.vision.box import Box
from sigdesk.vision.ink import ink_of
from sigdesk.vision.verifier import Verifier
from tests.intake.page_trial import OnePage, ink, writers
from tests.vision.form_trial import PENS, listed, put, sized, tinted

CHANNELS = ("colour", "grey", "fax")
GAPS = (20, 160)  # pixels between neighbours, at 200 dpi


def inks_of(writer, width, count):
    return [sized(ink(file), width) for file in writer["genuine"][:count]]


def stacked(upper, lower):
    """A signature of two lines, the second of them indented."""
    indent, drop = upper.shape[1] // 5, int(len(upper) * 0.95)
    whole = np.zeros((max(drop + len(lower), len(upper)), indent + lower.shape[1]), np.float32)
    whole[: len(upper), : upper.shape[1]] = upper
    whole[drop : drop + len(lower), indent:] = np.maximum(whole[drop : drop + len(lower), indent:], lower)
    return whole


def signed_page(inks, stamp, channel, rng):
    """A letter with the inks side by side under the stamp, and their boxes."""
    letter = make_order(make_payment(rng, make_customer(rng)), rng, signatures=[], channel="digital")
    page = letter.image.astype(float)
    _, top, _, height = np.multiply(letter.sheet.signing_areas[0], PIXELS_PER_MM)
    left, boxes = rng.uniform(150, 400), []
    for one in inks:
        middle = np.array([left + one.shape[1] / 2, top + height / 2 + rng.normal(0, 15)])
        boxes.append(put(page, tinted(255 * one, rng.choice(PENS)), middle))
        left = boxes[-1].right + rng.uniform(*GAPS)
    both = Box.around(boxes)
    imprint = sized(ink_of(read_image(stamp["file"])), np.clip(0.8 * both.width, 350, 620))
    put(page, tinted(imprint, (90, 70, 170)), both.middle + rng.normal(0, (30, 15)))
    return scan(page.astype(np.uint8), channel, rng), boxes


def cases(data, split):
    """Each case's kind, its page, its true boxes, and each signatory's specimens."""
    everyone, stamps = writers(data, split), listed(data / "stamps", split)
    stamps = [stamp for stamp in stamps if stamp["kind"] == "mask"]
    for number, writer in enumerate(everyone):
        rng = np.random.default_rng(number)
        pair, count = (writer, everyone[(number + 7) % len(everyone)]), 3 + len(CHANNELS)
        neighbours = [inks_of(one, rng.uniform(260, 460), count) for one in pair]
        lines = [list(map(stacked, *(inks_of(one, 330, count) for one in pair)))]
        for kind, signers in (("neighbours", neighbours), ("two lines", lines)):
            specimens = [[signed_crop(one, rng) for one in inks[:3]] for inks in signers]
            for place, channel in enumerate(CHANNELS, 3):
                signing = [inks[place] for inks in signers]
                yield kind, *signed_page(signing, rng.choice(stamps), channel, rng), specimens


def tally(verifier, page, boxes, specimens):
    """For each signature, whether it is boxed, and its band with that box and with the true one."""
    finder = SignatureFinder()
    finder.add(upright_page(verifier, OnePage(page), 0))
    chosen = finder.choose(verifier, [features for own in specimens for features in own]).signatures
    yield from ["further boxes"] * len(chosen[len(boxes) :])
    for box, own in zip(boxes, specimens, strict=True):
        yield "signatures"
        loose = Box(max(box.x - 8, 0), box.y - 8, box.width + 16, box.height + 16)
        yield f"true box: {verifier.compare(loose.cut(page), own).band}"
        best = max(chosen, key=lambda found: found.box.overlap(loose), default=None)
        if best and best.box.overlap(loose):
            yield "boxed" if best.box.overlap(loose) >= 0.6 else "badly boxed"
            yield verifier.compare(best.crop, own).band


def main(data, split):
    cv2.setNumThreads(1)
    verifier, counts = Verifier(threads=1), defaultdict(Counter)
    for kind, page, boxes, specimens in cases(Path(data), split):
        counts[kind].update(tally(verifier, page, boxes, list(map(verifier.describe_many, specimens))))
    for kind, count in counts.items():
        print(kind, dict(sorted(count.items())), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
