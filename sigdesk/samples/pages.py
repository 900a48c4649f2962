"""Signed payment orders and signature declarations, with the true box of each signature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from sigdesk.samples.layouts import LAYOUTS, declaration_sheet
from sigdesk.samples.people import SampleCustomer, SamplePayment, pick
from sigdesk.samples.scanning import Colour, pen_colour, press, scan, stamp_colour
from sigdesk.samples.sheet import MONO, PIXELS_PER_MM, WHITE, Sheet, SheetArea, Text, text_width
from sigdesk.samples.stamps import make_stamp
from sigdesk.samples.writing import written
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image, resize, to_rgb

Channel = Literal["digital", "colour", "grey", "fax"]
_WIDEST_ENTRY = 78  # millimetres
_MARGIN = 8  # pixels of paper around the ink in a true box


class Imprint(NamedTuple):
    """Pen or stamp ink, and the pixel at which its top left corner lies."""

    ink: np.ndarray
    x: int
    y: int
    colour: Colour


@dataclass(frozen=True)
class SamplePage:
    image: Image  # at 200 dpi, as it came through its channel
    boxes: tuple[Box, ...]
    sheet: Sheet
    imprints: tuple[Imprint, ...]


def make_order(
    payment: SamplePayment,
    rng: np.random.Generator,
    *,
    signatures: Sequence[np.ndarray] | None = None,
    stamped: bool = False,
    channel: Channel = "colour",
    layout: str | None = None,
    by_hand: bool = False,
) -> SamplePage:
    """A signed order. `signatures` are inks: by default one by the first signatory, and `[]` for none.

    `by_hand` fills a form's fields in with the pen. A letter has no fields.
    """
    sheet = LAYOUTS[layout or pick(rng, tuple(LAYOUTS))](payment, rng)
    inks = [payment.payer.hand().sign(rng)] if signatures is None else signatures
    stamp = make_stamp(rng, payment.payer.name) if stamped else None
    return finish_page(sheet, inks, stamp, channel, payment.payer.name, rng, by_hand)


def make_declaration(
    customer: SampleCustomer,
    rng: np.random.Generator,
    *,
    signatory: int = 0,
    signatures: Sequence[np.ndarray] | None = None,
    channel: Channel = "colour",
) -> SamplePage:
    """A signature declaration, by default with three genuine specimens."""
    inks = [customer.hand(signatory).sign(rng) for _ in range(3)] if signatures is None else signatures
    return finish_page(declaration_sheet(customer, signatory, rng), inks, None, channel, customer.name, rng)


def write_fax_header(sheet: Sheet, sender: str, rng: np.random.Generator) -> None:
    """The line that a fax machine prints along the top edge."""
    sent = f"{rng.integers(8, 18):02}:{rng.integers(60):02}"
    sheet.write(8, 6, f"{sent}  FAX 555 01{rng.integers(100):02}   {sender.upper()}", MONO, 9)
    sheet.write(sheet.width - 8, 6, "P.001", MONO, 9, align=1)


def finish_page(
    sheet: Sheet,
    inks: Sequence[np.ndarray],
    stamp: np.ndarray | None,
    channel: Channel,
    sender: str,
    rng: np.random.Generator,
    by_hand: bool = False,
) -> SamplePage:
    if len(inks) > len(sheet.signing_areas):
        raise ValueError(f"this sheet has room for {len(sheet.signing_areas)} signatures, not {len(inks)}")
    pen = pen_colour(rng)
    imprints = [_fit(ink, area, pen, rng) for ink, area in zip(inks, sheet.signing_areas, strict=False)]
    outlines = [np.argwhere(ink.T > 0.25) + np.array([x, y]) for ink, x, y, _ in imprints]
    if by_hand:
        hand = int(rng.integers(2**31))
        imprints += [_write_entry(entry, pen, hand) for entry in sheet.entries if entry.words]
        sheet.texts = [text for text in sheet.texts if text not in sheet.entries]
    if stamp is not None:
        x, y, width, height = np.multiply(sheet.signing_areas[0], PIXELS_PER_MM)
        left = x + width * rng.uniform(0.3, 0.7) - stamp.shape[1] / 2
        top = y + height * rng.uniform(0.3, 0.8) - stamp.shape[0] / 2
        imprints.append(Imprint(stamp, round(left), round(top), stamp_colour(rng)))
    if channel == "fax":
        write_fax_header(sheet, sender, rng)
    image = sheet.render()
    for imprint in imprints:
        press(image, *imprint)
    height, width = image.shape[:2]
    if channel != "digital":
        skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 0.4), 1)
        image = to_rgb(scan(cv2.warpAffine(image, skew, (width, height), borderValue=WHITE), channel, rng))
        outlines = [outline @ skew[:, :2].T + skew[:, 2] for outline in outlines]
    return SamplePage(image, tuple(map(_box_around, outlines)), sheet, tuple(imprints))


def _fit(ink: np.ndarray, area: SheetArea, colour: Colour, rng: np.random.Generator) -> Imprint:
    x, y, width, height = np.multiply(area, PIXELS_PER_MM)
    scale = min(width / ink.shape[1], height / ink.shape[0], 1)
    ink = resize(ink, round(ink.shape[1] * scale), round(ink.shape[0] * scale))
    left = x + (width - ink.shape[1]) * rng.uniform(0.2, 0.8)
    top = y + (height - ink.shape[0]) * rng.uniform(0.3, 0.9)
    return Imprint(ink, round(left), round(top), colour)


def _write_entry(entry: Text, colour: Colour, hand: int) -> Imprint:
    ink = written([entry.words], np.random.default_rng(hand), neat=True)
    room = min(1.8 * text_width(entry.words, entry.font, entry.points), _WIDEST_ENTRY) * PIXELS_PER_MM
    ink = resize(ink, min(ink.shape[1], round(room)), min(len(ink), round(7 * PIXELS_PER_MM)))
    return Imprint(
        ink, round(entry.x * PIXELS_PER_MM), round((entry.baseline + 1.8) * PIXELS_PER_MM) - len(ink), colour
    )


def _box_around(points: np.ndarray) -> Box:
    left, top = points.min(axis=0) - _MARGIN
    right, bottom = points.max(axis=0) + 1 + _MARGIN
    return Box.between(left, top, right, bottom)
