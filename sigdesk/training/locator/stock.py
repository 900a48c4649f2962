"""What scenes are made from: pages at twice the network's scale, and writing, stamps and print as ink."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from sigdesk.documents import read_image
from sigdesk.evaluation.locating import open_boxed_page, read_boxed_pages
from sigdesk.samples.fonts import FONT_FILES
from sigdesk.samples.layouts import LAYOUTS, declaration_sheet
from sigdesk.samples.pages import write_fax_header
from sigdesk.samples.people import make_customer, make_payment, pick
from sigdesk.samples.sheet import Sheet
from sigdesk.samples.stamps import made_up_words, typeset
from sigdesk.tables import read_table
from sigdesk.training.locator.inks import Writing, cut_to_ink
from sigdesk.training.locator.jumble import jumbled_sheet
from sigdesk.training.locator.notes import written_figures, written_note
from sigdesk.training.material import Material, Writer, as_bytes, in_parallel
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize, to_grey, to_rgb
from sigdesk.vision.ink import ink_of
from sigdesk.vision.page_ink import LONG_SIDE, SHORT_SIDE, shrink

_PLAIN_NAMES = ("hindi", "bengali")  # sets whose signatures are names in everyday handwriting
_DEVANAGARI = ("कखगचजटडतदधनपफबभमयरलवशसह", ("", "", "", *"ााििीुूेैों", "्र"))
_CAPTIONS = ("Signature", "Authorised Signatory", "Proprietor", "Partner", "Customer's Signature", "Manager")


@dataclass(frozen=True)
class TrainingPage:
    """A page to fill in. Each area is its left, top, right and bottom."""

    image: Image
    boxes: list[np.ndarray] = field(default_factory=list)  # the signatures that it bears
    signing_areas: list[np.ndarray] = field(default_factory=list)
    fields: list[np.ndarray] = field(default_factory=list)  # to write words in
    cells: list[np.ndarray] = field(default_factory=list)  # to write figures in
    empty_rows: list[np.ndarray] = field(default_factory=list)  # to strike through
    strokes: np.ndarray | None = None  # once it is filled in: its signatures' ink alone


@dataclass
class Stock:
    """Signatures and words come in groups, and a scene draws on each group equally often."""

    pages: dict[str, list[TrainingPage]]  # by kind: generated, tobacco, cheques, blanks
    signatures: list[list[Writing]]
    words: list[list[Writing]]
    figures: list[list[Writing]]
    notes: list[Writing]
    stamps: list[list[np.ndarray]]  # at 200 dpi
    print: list[list[np.ndarray]]  # long lines, in a group for each typeface
    captions: list[np.ndarray]  # what is printed under a place to sign
    fax_headers: list[np.ndarray]
    pictures: list[Image] = field(default_factory=list)
    plain_names: list[Writing] = field(default_factory=list)  # only their place tells them from words


def _corners(rectangles: Sequence[Sequence[float]], scale: float) -> list[np.ndarray]:
    return [np.array([x, y, x + width, y + height]) * scale for x, y, width, height in rectangles]


def _to_scale(image: Image) -> Image:
    long, short = sorted(image.shape[:2], reverse=True)
    scale = 2 * min(LONG_SIDE / long, SHORT_SIDE / short)
    return shrink(image, round(image.shape[1] * scale), round(image.shape[0] * scale))


def _real_page(in_colour: bool, listed: tuple[Path, list[Box]]) -> tuple[TrainingPage, list[Writing]]:
    """The page, and the signatures cut out of it with whatever print runs through them."""
    opened, boxes = open_boxed_page(*listed)
    opened = opened if in_colour else to_grey(opened)
    image = _to_scale(opened)
    sides = [(box.x, box.y, box.width, box.height) for box in boxes]
    cut_outs = (opened[max(y, 0) : y + height, max(x, 0) : x + width] for x, y, width, height in sides)
    return TrainingPage(image, _corners(sides, len(image) / len(opened))), [
        Writing.of(ink_of(cut)) for cut in cut_outs
    ]


def _blank_form(file: Path) -> TrainingPage:
    """A real blank form, whose fields are the empty stretches above its rules."""
    image = _to_scale(to_rgb(read_image(file)))
    marks = (to_grey(image) < 190).view(np.uint8)
    dots_joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    rules = cv2.morphologyEx(dots_joined, cv2.MORPH_OPEN, np.ones((1, 110), np.uint8))
    fields = [
        np.array([x, y - 36, x + width, y])
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(rules)[2][1:]
        if height < 7 and y > 36 and marks[y - 22 : y - 2, x : x + width].mean() < 0.08
    ]
    return TrainingPage(image, fields=fields)


def _generated_page(seed: int) -> TrainingPage:
    rng = np.random.default_rng(seed)
    customer = make_customer(rng, signatories=pick(rng, (1, 2)))
    if rng.random() < 0.7:
        sheet = jumbled_sheet(rng)
    elif rng.random() < 0.25:
        sheet = declaration_sheet(customer, 0, rng)
    else:
        sheet = pick(rng, tuple(LAYOUTS.values()))(make_payment(rng, customer), rng)
    scale = 2 * min(LONG_SIDE / max(sheet.width, sheet.height), SHORT_SIDE / min(sheet.width, sheet.height))
    return TrainingPage(
        to_grey(sheet.render(dpi=25.4 * scale)), signing_areas=_corners(sheet.signing_areas, scale)
    )


def _fax_header(rng: np.random.Generator) -> np.ndarray:
    strip = Sheet(height=8)
    write_fax_header(strip, make_customer(rng).name, rng)
    return 255 - to_grey(strip.render(dpi=rng.uniform(60, 72)))


def _printed_lines(file: Path, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Lines of made-up words, in Devanagari if the typeface has it."""
    font = ImageFont.truetype(file, 32)
    has_devanagari = bytes(font.getmask("क")) != bytes(font.getmask("ख"))

    def line() -> str:
        if has_devanagari:
            lengths = rng.integers(2, 5, 22)
            return " ".join("".join(pick(rng, pool) for pool in _DEVANAGARI * length) for length in lengths)
        words = made_up_words(rng, 18)
        return pick(rng, (words, words.lower(), words.upper()))

    return [cut_to_ink(as_bytes(typeset([line()], font))) for _ in range(count)]


def _signatures(writers: Sequence[Writer]) -> list[Writing]:
    """A few signatures of each writer, so that those who signed most do not count most."""
    return [Writing.of(ink) for writer in writers for ink in writer.genuine[:4] + writer.forged[:2]]


def make_stock(material: Material, count: int, fonts: Sequence[Path] = FONT_FILES) -> Stock:
    """A stock made of the material and `count` generated pages."""
    rng = np.random.default_rng(0)
    plain = _signatures([writer for writer in material.writers if writer.source in _PLAIN_NAMES])
    real = _signatures([writer for writer in material.writers if writer.source not in _PLAIN_NAMES])
    captions = (typeset([words], ImageFont.truetype(file, 32)) for words in _CAPTIONS for file in FONT_FILES)
    return Stock(
        pages={"generated": in_parallel("pages", _generated_page, range(count))},
        signatures=list(filter(None, (*[real] * 6, _signatures(material.generated)))),
        words=[[Writing.of(written_note(rng, lines=1)) for _ in range(count // 2 + 1)]],
        figures=[[Writing.of(written_figures(rng)) for _ in range(count // 2 + 1)]],
        notes=[Writing.of(written_note(rng, int(rng.integers(2, 6)))) for _ in range(count // 4 + 1)],
        stamps=list(filter(None, (material.stamps, material.stamps, material.imprints))),
        print=[_printed_lines(file, min(count, 14), rng) for file in fonts],
        captions=[cut_to_ink(as_bytes(caption)) for caption in captions],
        fax_headers=[_fax_header(rng) for _ in range(count // 16 + 1)],
        plain_names=plain,
    )


def add_real_data(stock: Stock, data: Path, split: str = "train") -> None:
    """Adds what the data folder has of: tobacco, cheques, blanks, pictures and handwriting."""
    for kind in ("tobacco", "cheques"):
        if (data / kind).is_dir() and (boxed := read_boxed_pages(data / kind, split)):
            read = in_parallel(kind, partial(_real_page, kind == "cheques"), list(boxed.items()))
            # Pages with several signatures are few, and the hardest.
            stock.pages[kind] = [page for page, _ in read for _ in range(max(len(page.boxes), 1) ** 2)]
            stock.signatures += filter(None, [[signature for _, own in read for signature in own]])
    if blanks := [_blank_form(file) for file in sorted(data.glob("blanks/*"))]:
        stock.pages["blanks"] = blanks
    stock.pictures += [resize(to_rgb(read_image(file)), 400, 400) for file in sorted(data.glob("pictures/*"))]
    if (data / "handwriting").is_dir():
        sets = defaultdict(list)
        for row in read_table(data / "handwriting" / "index.csv", ("file", "set", "split")):
            if row["split"] == split:
                # The edges of a crop often hold a piece of its frame.
                sets[row["set"]].append(Writing.of(ink_of(to_grey(read_image(row.file("file"))))[2:-2, 3:-3]))
        stock.figures += [sets.pop("amounts")] * 3 if "amounts" in sets else []
        stock.words += list(sets.values()) * 3
