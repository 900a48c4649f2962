"""Finds the sums on an order's pages, and decides which of them is its amount."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum

from sigdesk.desk.rules.facts import Fact
from sigdesk.intake.reading.cues import WORD
from sigdesk.intake.reading.money import AmountText, find_currencies
from sigdesk.intake.reading.number_words import Spelt, find_spelt
from sigdesk.intake.reading.page import Page, TextCell
from sigdesk.intake.reading.vocabulary import Kind

_SWIFT = re.compile(r"32A: ?\d{6} ?([A-Z]{3}) ?(\d{1,12}),(\d{0,2})")
_RANKING_WORDS: set[Kind] = {
    "amount",
    "total",
    "terms",
    "fee",
    "other_sum",
    "invoice",
    "pay",
    "debit",
    "past",
    "payee",
}
_AMOUNT_LABELS: set[Kind] = {"amount", "total", "pay", "currency", "to", "debit"}


class Rank(IntEnum):
    """How strongly the words beside a sum say that it is the order's amount."""

    OTHER = 0  # a fee, a balance, a limit
    BARE = 1  # nothing says what it is
    AMOUNT = 2
    TOTAL = 3


@dataclass(frozen=True)
class Sum:
    """A sum of money in figures, anywhere on a page."""

    page: Page
    cell: TextCell
    figures: AmountText
    rank: Rank
    label: TextCell | None

    @property
    def value(self) -> Decimal:
        return self.figures.value

    @property
    def is_sure(self) -> bool:
        return self.figures.is_clear and self.cell.is_sure(self.figures.start, self.figures.end)

    def fact(self, confirmed: bool = False) -> Fact:
        span = self.figures.start, self.figures.end
        return self.page.fact("amount", f"{self.value:.2f}", self.cell, span, confirmed)


@dataclass(frozen=True)
class Words:
    """An amount that is written in words."""

    page: Page
    cell: TextCell
    spelt: Spelt

    def fact(self) -> Fact:
        return self.page.fact(
            "amount", f"{self.spelt.value:.2f}", self.cell, (self.spelt.start, self.spelt.end)
        )


def find_sums(page: Page) -> Iterator[Sum]:
    for cell in page.cells:
        if field := _SWIFT.search(cell.text):
            value = Decimal(f"{field[2]}.{field[3] or 0}")
            yield Sum(
                page,
                cell,
                AmountText(field.start(1), field.end(), value, field[1], True, True),
                Rank.AMOUNT,
                None,
            )
            continue
        for figures in cell.money or cell.figures[-1:]:
            if figures.value and (found := _sum(page, cell, figures)):
                yield found


def _sum(page: Page, cell: TextCell, figures: AmountText) -> Sum | None:
    start, end = cell.sentence(figures.start)
    after = max((other.end for other in cell.money if start <= other.end <= figures.start), default=start)
    before = cell.text[after : figures.start]
    label = None if WORD.search(cell.text, 0, figures.start) else page.label(cell)
    is_field = (
        label or re.fullmatch(r"[^:]{1,45}: *", before) or (not cell.is_prose and len(before.split()) <= 4)
    )
    kinds = label.kinds_in(0, len(label.text)) if label else cell.kinds_in(after, figures.start)
    if "including" in kinds:  # "Total including VAT:" is a total, and "including VAT of" is not
        kinds = kinds[: kinds.index("including")] or ["other_sum"] if is_field else ["other_sum"]
    if not figures.is_money:
        # A plain number is an amount only where it is all that stands in an amount's field.
        is_alone = is_field and not cell.text[figures.end :].strip(" .*") and not re.search(r"\d", before)
        has_cents_apart = any(other.text.isdigit() for other in page.right_of(cell)[:1])
        if has_cents_apart or cell.unknown_words(after, figures.start):
            return None
        if not (is_alone and "amount" in kinds and set(kinds) <= _AMOUNT_LABELS):
            return None
    rank = _field_rank(set(kinds)) if is_field else _sentence_rank(cell, kinds, start, end)
    left = page.left_of(cell)
    if any(
        _field_rank(other_cell.kinds) == Rank.TOTAL and not other_cell.has_value for other_cell in left
    ) and not any(other_cell.money for other_cell in left):
        rank = Rank.TOTAL  # in a table's last row, whatever its column is called
    is_a_fee = any(cue.kind == "fee" and cue.start == figures.end + 1 for cue in cell.cues)
    if (is_a_fee and not re.search(":", cell.text[figures.end :])) or (
        page.in_foot(cell) and rank == Rank.BARE
    ):
        rank = Rank.OTHER
    return Sum(page, cell, figures, rank, label)


def _field_rank(kinds: set[Kind]) -> Rank:
    if kinds & {"fee", "past"}:
        return Rank.OTHER
    if "other_sum" in kinds:  # "Balance to pay"
        return Rank.BARE if {"to", "pay"} <= kinds else Rank.OTHER
    if "invoice" in kinds:
        return Rank.BARE
    if kinds & {"total", "terms"}:
        return Rank.TOTAL
    return Rank.AMOUNT if kinds & {"amount", "pay", "debit"} else Rank.BARE


def _sentence_rank(cell: TextCell, lead: list[Kind], start: int, end: int) -> Rank:
    ranking = [kind for kind in lead if kind in _RANKING_WORDS]
    nearest = [kind for kind in ranking if kind != "amount"][-1:]  # "a fee in the sum of"
    is_order = bool(set(cell.kinds_in(start, end)) & {"pay", "debit", "payee"})
    if "negation" in lead or "not_whole" in lead or nearest == ["past"]:
        return Rank.OTHER
    if nearest in (["fee"], ["other_sum"], ["invoice"]) and set(lead[-2:]) & set(nearest):
        # "Pay the balance of" gives the amount, unless the page gives a better one.
        is_paid = any(start <= number.start < end for number in cell.long_numbers) and "pay" in ranking
        return Rank.BARE if is_paid else Rank.OTHER
    if "total" in ranking[-2:] and is_order:
        return Rank.TOTAL
    if ranking or (is_order and cell.long_numbers):
        return Rank.AMOUNT
    return Rank.BARE if is_order or cell.long_numbers else Rank.OTHER


def find_words(page: Page) -> Iterator[Words]:
    """The amounts in words that were surely read whole."""
    for cell in page.cells:
        for spelt in find_spelt(cell.text, page.language):
            is_sure = cell.is_sure(max(spelt.start - 3, 0), spelt.end + 3)
            if is_sure and _is_an_amount(page, cell, spelt) and not _is_cut(page, cell, spelt):
                yield Words(page, cell, spelt)


def _is_an_amount(page: Page, cell: TextCell, spelt: Spelt) -> bool:
    """Whether the words have a clear start and end. A misread word beside them would change the sum."""
    before, behind = cell.text[: spelt.start].rstrip(" #*"), cell.text[spelt.end :].lstrip(" #*.-")
    label = None if WORD.search(before) else page.label(cell)
    lead = cell.cues_in(max(spelt.start - 30, 0), spelt.start)
    kinds = label.kinds if label else {cue.kind for cue in lead[-2:]}
    has_currency = any(end == len(before) for _, end, _ in find_currencies(before))
    follows_cue = (
        lead
        and lead[-1].kind in ("amount", "pay", "in_words")
        and not cell.unknown_words(lead[-1].end, spelt.start)
    )
    begins = not before or before[-1] in "(:" or has_currency or follows_cue
    ends = not behind or behind[0] in ",)" or (spelt.closed and not re.match(r"(?i)and\b|\d", behind))
    is_money = spelt.closed or has_currency or "in_words" in kinds
    is_scale = re.search(r"\d ?$", before)  # "5 million euros"
    return bool(begins and ends and is_money and not is_scale and not kinds & {"fee", "other_sum"})


def _is_cut(page: Page, cell: TextCell, spelt: Spelt) -> bool:
    """Whether the words go on in the cell above or below, which was not seen to be the same paragraph."""
    above, below = page.neighbour(cell, -1), page.neighbour(cell, 1)
    if (
        above
        and spelt.start < 5
        and any(other.end >= len(above.text) - 5 for other in find_spelt(above.text, page.language))
    ):
        return True
    is_last = spelt.end >= len(cell.text) - 5
    return bool(below and is_last and any(other.start < 5 for other in find_spelt(below.text, page.language)))


def choose_amount(sums: Sequence[Sum], is_list: bool) -> Sum | None:
    """The figures that are the order's amount, if the page leaves no doubt."""
    ranked = {rank: _distinct([found for found in sums if found.rank == rank]) for rank in Rank}
    totals, amounts = ranked[Rank.TOTAL], ranked[Rank.AMOUNT]
    if not totals:
        # In a calculation, a sum with an unknown label may be any of its steps.
        is_calculation = any("other_sum" in found.label.kinds for found in ranked[Rank.OTHER] if found.label)
        best = [] if is_calculation and ranked[Rank.BARE] else amounts or ranked[Rank.BARE]
        if len(best) == 1 and not (is_list and _is_a_list_row(best[0], sums)):
            return best[0]
        # A sum that all the others add up to is their total, whatever it is called.
        parts = [found for found in sums if found.rank > Rank.OTHER]
        largest = max(parts, key=lambda found: found.value, default=None)
        others = [found.value for found in parts if largest and found.value != largest.value]
        return largest if largest and len(others) > 1 and sum(others) == largest.value else None
    total = max(totals, key=lambda found: found.value)
    if len(totals) > 1 and sum(found.value for found in totals) != 2 * total.value:
        return None
    if is_list or len(amounts) != 1 or amounts[0].value == total.value:
        return total
    fees = [found.value for found in ranked[Rank.OTHER] if "fee" in (found.label or found.cell).kinds]
    if total.value - amounts[0].value in fees:
        return amounts[0]  # the total is with the bank's fee
    parts = [found for found in sums if found.rank < Rank.TOTAL and found.value != total.value]
    return total if sum(found.value for found in parts) == total.value else None


def _is_a_list_row(row_sum: Sum, sums: Sequence[Sum]) -> bool:
    """Whether the sum belongs to one row of a list, and is not the sum of all its rows."""
    return any(other.rank > Rank.OTHER and other.value > row_sum.value for other in sums) or any(
        cell.long_numbers for cell in row_sum.page.rows[row_sum.cell.row]
    )


def _distinct(sums: list[Sum]) -> list[Sum]:
    """Keeps one sum for each value, and prefers one that is sure and has a currency."""
    best = sorted(sums, key=lambda found: (not found.is_sure, not found.figures.currency))
    return list({found.value: found for found in reversed(best)}.values())


def amount_facts(chosen: Sum | None, words: Sequence[Words]) -> list[Fact]:
    """The amount as a fact. Where figures and words disagree, each gives a fact."""
    if chosen and any(written.spelt.value == chosen.value for written in words):
        return [chosen.fact(confirmed=True)]
    if not (chosen and chosen.is_sure):
        return []
    # Cents are often left out of the words.
    differing = [written for written in words if written.spelt.value != int(chosen.value)]
    return [chosen.fact(), *(written.fact() for written in differing[:1])]
