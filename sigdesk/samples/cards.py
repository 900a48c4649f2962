"""A signature card: a row of three specimens for each signatory, with a caption to its left."""

from collections.abc import Mapping

import numpy as np

from sigdesk.samples.handwriting import Hand
from sigdesk.samples.pages import Channel, SamplePage, finish_page
from sigdesk.samples.sheet import BLACK, BOLD, SANS, Sheet, SheetArea

_LEFT, _CAPTION, _CELL, _ROW = 10, 40, 50, 36  # millimetres


def make_card(
    holder: str, mandate: str, rows: Mapping[str, Hand], rng: np.random.Generator, channel: Channel = "colour"
) -> SamplePage:
    """A signed card. `rows` has a hand for each caption, and at most six."""
    sheet = Sheet()
    sheet.write(_LEFT, 22, "Signature card", BOLD, 18)
    sheet.write(_LEFT, 31, holder, SANS, 11)
    sheet.write(_LEFT, 38, mandate, SANS, 10)
    for place, caption in enumerate(rows):
        top = 48 + place * _ROW
        sheet.panel(SheetArea(_LEFT, top, _CAPTION, _ROW), edge=BLACK)
        sheet.paragraph(_LEFT + 2, top + 14, _CAPTION - 4, caption, SANS, 9)
        for left in range(_LEFT + _CAPTION, _LEFT + _CAPTION + 3 * _CELL, _CELL):
            sheet.panel(SheetArea(left, top, _CELL, _ROW), edge=BLACK)
            sheet.signing_areas.append(SheetArea(left + 3, top + 4, _CELL - 6, _ROW - 8))
    inks = [hand.sign(rng) for hand in rows.values() for _ in range(3)]
    return finish_page(sheet, inks, None, channel, holder, rng)
