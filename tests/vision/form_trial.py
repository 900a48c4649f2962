"""The locator on real blank forms that it never saw, filled in with real ink: a figure of docs/pages.md.

It shares no code with the generator that the locator trains on. The places on the forms are model-labelled.

python -m tests.vision.form_trial DATA SPLIT [MODELS]
"""

import csv
import sys
from pathlib import Path

import cv2
import numpy as np

from sigdesk.documents import read_image
from sigdesk.evaluation.locating import locator_figures
from sigdesk.samples.photos import moved_box, photograph
from sigdesk.samples.scanning import scan
from sigdesk.vision.box import Box
from sigdesk.vision.image import resize, to_rgb
from sigdesk.vision.ink import darkness_of, extract_ink, ink_of
from sigdesk.vision.verifier import Verifier

PAGES = 90
PIXELS_PER_CM = 57
# In hundredths of the page: the middle of the place to sign, and each field's left, right and baseline.
FORMS = {
    "identity": (
        (65, 89.5),
        "15 93 16.2, 35 93 19, 26 93 21.7, 21 75 24.5, 31 56 47.3, 81 93 47.3, 32 93 57.2, 17 93 68, "
        "17 34 70.6, 46 61 70.6, 31 52 76, 61 93 76, 19 93 78.5, 12 25 89, 12 25 92.5",
    ),
    "pay-in-1": (
        (88, 40.5),
        "57 97 18, 49 97 21, 52 64 24.3, 45 65 27.8, 54 76 47.6, 86 97 47.6, 22 37 22.8, 11 37 25.2, "
        "90 96 25, 45 57 12.2, 83 97 12.2",
    ),
    "withdrawal": ((72, 63), "16 82 46.5, 35 86 49.7, 28 80 52.7, 25 72 55.8, 19 42 65.5, 69 85 44"),
}
PENS = ((30, 45, 150), (50, 70, 180), (35, 35, 45))
PAPERS = ((255, 255, 255),) * 3 + ((250, 240, 170), (250, 205, 215))


def listed(folder, split):
    with (folder / "index.csv").open() as table:
        return [
            row | {"file": folder / row["file"]} for row in csv.DictReader(table) if row["split"] == split
        ]


def tinted(ink, colour):
    return ink[..., None] / 255 * (1 - np.divide(colour, 255))


def put(page, darkness, middle):
    """Darkens the page, and returns the box of what it put there."""
    size = np.array(darkness.shape[1::-1])
    x, y = np.clip(middle - size / 2, 0, page.shape[1::-1] - size).astype(int)
    page[y : y + size[1], x : x + size[0]] *= 1 - darkness
    return Box(int(x), int(y), *size.tolist())


def sized(image, width):
    return resize(image, max(int(width), 2), max(int(width * len(image) / image.shape[1]), 2))


def forms(data, split):
    """Each page with its signature's box. Three in four are stamped, and a third are photographed."""
    rng = np.random.default_rng(len(split))
    signatures = [row for row in listed(data / "signatures", split) if row["kind"] == "genuine"]
    stamps, words = listed(data / "stamps", split), listed(data / "handwriting", "val")
    for number in range(PAGES):
        name = list(FORMS)[number % len(FORMS)]
        page = to_rgb(read_image(data / "blanks" / f"{name}.webp")) * np.divide(rng.choice(PAPERS), 255)
        hundredth, pen = np.divide(page.shape[1::-1], 100), rng.choice(PENS)
        place, fields = FORMS[name]
        for left, right, baseline in (map(float, field.split()) for field in fields.split(",")):
            x = left * hundredth[0]
            while x < right * hundredth[0] - 90 and rng.random() < 0.85:
                ink = ink_of(read_image(rng.choice(words)["file"]))[2:-2, 3:-3]
                ink = sized(ink, min(rng.uniform(36, 58) * ink.shape[1] / len(ink), 300))
                middle = np.array([x + ink.shape[1] / 2, baseline * hundredth[1] - len(ink) / 3])
                x = put(page, tinted(ink, pen), middle).right + 15
        ink = extract_ink(read_image(rng.choice(signatures)["file"]))
        ink = sized(cv2.dilate(ink, np.ones((2, 2))), rng.uniform(2.3, 4.5) * PIXELS_PER_CM)
        box = put(page, tinted(ink, pen), place * hundredth + rng.normal(0, (15, 6)))
        if number % 4:
            stamp = rng.choice(stamps)
            image = read_image(stamp["file"])
            image = sized(image, min(image.shape[1] * 145 / int(stamp["dpi"]), 6 * PIXELS_PER_CM))
            mask = tinted(ink_of(image), (110, 90, 190))
            darkness = darkness_of(to_rgb(image)) / 255 if stamp["kind"] == "scan" else mask
            put(page, darkness, box.middle + rng.normal(0, (30, 15)))
        page = page.astype(np.uint8)
        if number // 3 % 3 == 0:
            page, move = photograph(page, rng)
            box = moved_box(box, move)
        yield scan(page, "colour", rng), [box]


def main(data, split, models=None):
    verifier = Verifier(models)
    found, true = zip(
        *((verifier.locate(page), boxes) for page, boxes in forms(Path(data), split)), strict=True
    )
    print(locator_figures(found, true))


if __name__ == "__main__":
    main(*sys.argv[1:])
