"""What scenes are made from: pages at the network's scale, and signatures and stamps as ink (uint8)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigdesk.evaluation.locating import open_boxed_page
from sigdesk.samples.layouts import LAYOUTS, declaration_sheet
from sigdesk.samples.pages import write_fax_header
from sigdesk.samples.people import make_customer, make_payment, pick
from sigdesk.samples.scanning import CHANNELS, scan
from sigdesk.samples.sheet import Sheet
from sigdesk.training.locator.jumble import jumbled_sheet
from sigdesk.training.locator.notes import written_figures, written_note
from sigdesk.training.material import Material, Writer, in_parallel
from sigdesk.vision.box import Box
from sigdesk.vision.image import resize, to_grey
from sigdesk.vision.locator import page_ink

_SIGNATURE_WIDTH = 320
_NO_BOXES = np.zeros((0, 4), np.float32)


@dataclass(frozen=True)
class Page:
    ink: np.ndarray
    boxes: np.ndarray  # N x 4 corners: the signatures that it bears
    signing_areas: np.ndarray  # N x 4 corners: where a generated page may be signed


@dataclass(frozen=True)
class Stock:
    """Pages and signatures come in groups, and a scene draws on each group equally often."""

    pages: list[list[Page]]
    signatures: list[list[np.ndarray]]
    stamps: list[np.ndarray]
    figures: list[np.ndarray]
    notes: list[np.ndarray]
    names: list[np.ndarray]  # typed, at the network's scale
    fax_headers: list[np.ndarray]


def cut_to_ink(signature: np.ndarray) -> np.ndarray:
    """To nearly all of it, so that a stray speck does not widen its box."""
    for axis in (0, 1):
        running = signature.sum(axis=1 - axis).cumsum()
        first, last = np.searchsorted(running, running[-1] * np.array([0.002, 0.998]))
        signature = signature.take(range(first, last + 1), axis)
    return signature


def _small(signature: np.ndarray) -> np.ndarray:
    signature = cut_to_ink(signature)
    height, width = signature.shape
    return resize(signature, _SIGNATURE_WIDTH, max(height * _SIGNATURE_WIDTH // width, 8))


def _corners(rectangles: Sequence[Sequence[float]], scale: float) -> np.ndarray:
    sides = np.array(rectangles, np.float32).reshape(-1, 4) * scale
    return np.hstack([sides[:, :2], sides[:, :2] + sides[:, 2:]])


def real_pages(boxed: Mapping[Path, list[Box]]) -> tuple[list[Page], list[np.ndarray]]:
    """The pages, and the signatures cut out of them with whatever print runs through them."""
    read = in_parallel("real pages", _real_page, list(boxed.items()))
    return [page for page, _ in read], [signature for _, own in read for signature in own]


def _real_page(listed: tuple[Path, list[Box]]) -> tuple[Page, list[np.ndarray]]:
    opened, boxes = open_boxed_page(*listed)
    image = to_grey(opened)
    ink = page_ink(image)
    sides = [(box.x, box.y, box.width, box.height) for box in boxes]
    cut_outs = (image[max(y, 0) : y + height, max(x, 0) : x + width] for x, y, width, height in sides)
    page = Page(ink, _corners(sides, len(ink) / len(image)), _NO_BOXES)
    return page, [_small(255 - cut_out) for cut_out in cut_outs]


def _generated_page(seed: int) -> Page:
    rng = np.random.default_rng(seed)
    customer = make_customer(rng, signatories=pick(rng, (1, 2)))
    if rng.random() < 0.7:
        sheet = jumbled_sheet(rng)
    elif rng.random() < 0.25:
        sheet = declaration_sheet(customer, 0, rng)
    else:
        sheet = pick(rng, tuple(LAYOUTS.values()))(make_payment(rng, customer), rng)
    image = sheet.render(dpi=rng.uniform(130, 150))
    ink = page_ink(scan(to_grey(image), pick(rng, CHANNELS[1:]), rng) if rng.random() < 0.5 else image)
    return Page(ink, _NO_BOXES, _corners(sheet.signing_areas, len(ink) / sheet.height))


def _fax_header(rng: np.random.Generator) -> np.ndarray:
    strip = Sheet(height=8)
    write_fax_header(strip, make_customer(rng).name, rng)
    return 255 - to_grey(strip.render(dpi=rng.uniform(60, 72)))


def _signatures(writers: Sequence[Writer]) -> list[np.ndarray]:
    """A few of each writer's, so that those who signed most do not count most."""
    return [_small(ink) for writer in writers for ink in writer.genuine[:8] + writer.forged[:3]]


def make_stock(material: Material, pages: list[Page], cut_outs: list[np.ndarray], generated: int) -> Stock:
    """`pages` and `cut_outs` are from `real_pages`, and `generated` more pages are made up."""
    rng = np.random.default_rng(0)
    real = _signatures(material.writers)
    # Real pages with several signatures are few, and the hardest.
    weighted = [page for page in pages for _ in range(max(len(page.boxes), 1) ** 2)]
    made_up = in_parallel("pages", _generated_page, range(generated))
    return Stock(
        pages=list(filter(None, (pages, pages, weighted, weighted, made_up, made_up))),
        signatures=list(filter(None, (cut_outs, cut_outs, real, real, _signatures(material.generated)))),
        stamps=material.stamps + material.imprints,
        figures=[written_figures(rng) for _ in range(generated // 3 + 1)],
        notes=[written_note(rng) for _ in range(generated // 6 + 1)],
        names=[resize(ink, ink.shape[1] // 3 + 1, len(ink) // 3 + 1) for ink in material.print],
        fax_headers=[_fax_header(rng) for _ in range(generated // 16 + 1)],
    )
