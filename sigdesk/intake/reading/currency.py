"""Decides which currency an order is in."""

import re
from collections.abc import Sequence

from sigdesk.desk.rules.facts import Fact
from sigdesk.intake.reading.amounts import Sum
from sigdesk.intake.reading.money import find_currencies
from sigdesk.intake.reading.page import Page, TextCell


def currency_fact(amount: Sum | None, pages: Sequence[Page]) -> Fact | None:
    """Takes the currency beside the amount, or else in its label or a field, or else the only one named."""
    if amount and amount.figures.currency:
        return _beside(amount, amount.figures.currency)
    named = [
        (page, cell, page.fact("currency", code, cell, (start, end)))
        for page in pages
        for cell in page.cells
        for start, end, code in find_currencies(cell.text)
        if code and cell.is_sure(start, end) and not page.in_foot(cell)
    ]
    near = [fact for page, cell, fact in named if (amount and cell is amount.label) or _is_field(page, cell)]
    # A fee is in the bank's currency, which need not be the payment's.
    elsewhere = [fact for _, cell, fact in named if amount and not cell.money]
    if near or elsewhere:
        codes = {fact.value for fact in near or [fact for *_, fact in named]}
        return (near or elsewhere)[0] if len(codes) == 1 else None
    sign = amount.cell.text[amount.figures.start : amount.figures.end] if amount else ""
    # A bare "$" is taken for US dollars, as it is in the bank's list.
    return _beside(amount, "USD") if amount and not named and re.search(r"(?<![A-Z])\$", sign) else None


def _beside(amount: Sum, code: str) -> Fact | None:
    span = amount.figures.start, amount.figures.end
    return amount.page.fact("currency", code, amount.cell, span) if amount.cell.is_sure(*span) else None


def _is_field(page: Page, cell: TextCell) -> bool:
    return not cell.money and "currency" in (cell.kinds or (page.label(cell) or cell).kinds)
