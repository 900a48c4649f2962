"""Order layouts and wordings that the sample generator does not make, some of them built to mislead.

A layout is a "# name" line and rows of text, with "|" between columns; an empty row is a small gap.
{A} and {a} are the payer's account and name, {B} and {b} the payee's. {N} is the payee's number but never
an IBAN, and {X} and {A2} are no customer's.
"""

from pathlib import Path

import pymupdf


def _read(kind):
    text = Path(__file__).with_name(f"layouts-{kind}.txt").read_text(encoding="utf-8")
    return dict(layout.split("\n", 1) for layout in f"\n{text}".split("\n# ")[1:])


CLEAR = _read("clear")  # the payer must be preselected
MISLEADING = _read("misleading")  # the operator must be asked, or the payer preselected: never the payee


def layout_pdf(layout, values, font="helv", size=10.5):
    with pymupdf.open() as document:
        page = document.new_page()
        y = 110
        for row in layout.format(**values).split("\n"):
            for column, text in enumerate(row.split("|")):
                page.insert_text((50 + 165 * column, y), text, fontname=font, fontsize=size)
            y += 1.55 * size if row else size
        return document.tobytes()
