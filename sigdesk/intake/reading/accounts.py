"""Finds the accounts on a page, and weighs all that the page says of whose each one is.

No single rule decides. Wording, headings, the holder's name and the other accounts each add points for the
payer or take them away, so that a layout or a word that is unknown costs only one piece of evidence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.intake.reading.holders import Directory, Holder, find_holders
from sigdesk.intake.reading.names import Name, shows_name
from sigdesk.intake.reading.numbers import PrintedNumber, same_account
from sigdesk.intake.reading.page import Page, TextCell
from sigdesk.intake.reading.vocabulary import Kind
from sigdesk.intake.reading.wording import HINT, LIKELY, SURE, Wording, read_wording

_SIGNED_FOR = re.compile(r"(?:[Ff]or|[Pp]\.? ?p\.?|[Pp]our|[Ff]ür) [A-Z]")
_MAX_NUMBERS = 300  # on one page


@dataclass
class Account:
    page: Page
    cell: TextCell
    number: PrintedNumber
    holder: Holder | None
    wording: Wording
    points: int = 0  # for being the payer's; negative for the payee's

    def is_same(self, other: "Account") -> bool:
        return same_account(self.number.text, other.number.text)

    @property
    def is_sure(self) -> bool:
        """Whether the number was surely read correctly."""
        number = self.number
        return not number.broken and (number.iban or self.cell.is_sure(number.start, number.end))


def find_accounts(page: Page, names: Sequence[Name], directory: Directory) -> list[Account]:
    """The numbers on a page that are accounts, each with its points for being the payer's."""
    found = [(cell, number) for cell in page.cells for number in cell.numbers][:_MAX_NUMBERS]
    text = " ".join(cell.text for cell in page.cells)
    holders = find_holders([number for _, number in found], directory, text)
    accounts = [
        Account(page, cell, number, holder, wording)
        for (cell, number), holder in zip(found, holders, strict=True)
        if (holder or len(number.text) >= 6) and (wording := read_wording(page, cell, number, bool(holder)))
    ]
    for account in accounts:
        account.points = _points(account, accounts, names)
    return accounts


def is_bill(page: Page) -> bool:
    """Whether the page is an invoice. Its payee wrote it, so "our account" means the opposite there."""
    return _has_title(page, "invoice") or any("terms" in cell.kinds for cell in page.cells)


def _has_title(page: Page, kind: Kind) -> bool:
    """Whether a title begins with such a word. A field such as "Invoice: 77" is no title."""
    titles = (cell for cell in page.titles if len(cell.text.split()) <= 4 and ":" not in cell.text)
    return any(
        cue.kind == kind and cue.start < 6 and not cue.is_guess for cell in titles for cue in cell.cues
    )


def _points(account: Account, accounts: list[Account], names: Sequence[Name]) -> int:
    page, words = account.page, account.wording.points
    if account.wording.is_aside or _has_title(page, "advice"):
        return 0
    if is_bill(page):
        return _points_on_a_bill(account, accounts)
    if not (account.holder or words):
        return 0
    others = [other for other in accounts if not other.is_same(account) and not other.wording.is_aside]
    by_name = _name_points(account, names)
    if words == SURE:
        return words + min(by_name, 0)
    if words < 0 or any(other.wording.points == SURE for other in others):
        return min(words, 0) or min(by_name, 0)
    by_others = max((_other_points(account, other, by_name) for other in others), default=0)
    # A cheque has only the writer's account, and names someone else to be paid.
    if not others and not words and by_name == LIKELY and _pays_another(account, names):
        by_others = LIKELY
    # Where the only other account is plainly the payee's, a hint is enough.
    is_named = "account" in (account.wording.label or account.cell).kinds
    if others and is_named and by_name > 0 and all(map(_is_plainly_payees, others)):
        by_others += HINT
    has_both_parties = account.wording.heading == "payer" and any(
        page.introduces(cell) == "payee" for cell in page.cells
    )
    if not (by_others or has_both_parties):
        return min(words + by_name, LIKELY)  # a payee's letter also has a letterhead and "our account"
    return words + by_name + by_others


def _pays_another(account: Account, names: Sequence[Name]) -> bool:
    payees = [name for name in names if name.side == "payee"]
    is_paid = any(name.is_labelled or name.cell.text.lower().startswith("pay ") for name in payees)
    holder = account.holder.customer.name if account.holder else ""
    return is_paid and not any(shows_name(name.text, holder) for name in payees)


def _is_plainly_payees(account: Account) -> bool:
    return account.wording.said == -SURE or account.wording.heading == "payee"


def _points_on_a_bill(account: Account, accounts: list[Account]) -> int:
    """On an invoice, only an instruction that was added to it can name the payer."""
    wording = account.wording
    kinds = (wording.label or account.cell).kinds
    if wording.points == SURE and (
        "debit" in kinds or {"pay", "from"} <= kinds or {"payer", "account"} <= kinds
    ):
        return SURE
    return min(wording.points, 0) or (-LIKELY if len(accounts) == 1 else 0)


def _other_points(account: Account, other: Account, by_name: int) -> int:
    """The points that an account gains because the order's other account is the payee's."""
    if other.wording.points <= -LIKELY:
        return LIKELY
    page = account.page
    # An account of which nothing is said is likely the payee's if it follows the request to pay.
    follows_request = page.request_row <= other.cell.row
    comes_later = (other.cell.row, other.number.start) > (account.cell.row, account.number.start)
    is_placed = comes_later or page.in_foot(account.cell) or account.wording.points > 0
    is_payees = follows_request and is_placed and other.wording.points <= 0 and not page.in_foot(other.cell)
    return (
        LIKELY if is_payees and (by_name > 0 or any(cell.money for cell in page.rows[other.cell.row])) else 0
    )


def _name_points(account: Account, names: Sequence[Name]) -> int:
    """The points that an account gains or loses by where its holder's name stands."""
    row = account.page.rows[account.cell.row]
    in_list = account.wording.points <= 0 and len(row) > 1 and any(cell.money for cell in row)
    if not account.holder or in_list:  # there, each payee's name stands beside the account
        return 0
    page, name = account.page, account.holder.customer.name
    payers = [found for found in names if found.side == "payer"]
    if any(shows_name(found.text, name) for found in payers):
        return LIKELY
    as_payee = {found.cell for found in names if found.side == "payee" and shows_name(found.text, name)}
    cells = [cell for cell in page.cells if cell not in as_payee and shows_name(cell.text, name)]
    if any(_is_writers(page, cell, name) for cell in cells):
        return 0 if payers else LIKELY
    if account.wording.points == SURE and cells:
        return 0  # the payer's field may name a department or a signatory first
    return -SURE if as_payee or payers else HINT if cells else 0


def _is_writers(page: Page, cell: TextCell, name: str) -> bool:
    """Whether the name is in the letterhead, in the customer's field, at the signature or at the foot."""
    closings = [cell.row - row for row in page.closing_rows]
    is_alone = not any(other.has_value for other in page.rows[cell.row])
    is_signed = is_alone and (any(-1 <= rows <= 3 for rows in closings) or bool(_SIGNED_FOR.match(cell.text)))
    in_head = cell in page.titles and not cell.is_prose and shows_name(cell.text[: len(name) + 8], name)
    is_customer = (
        "holder" in (page.label(cell) or cell).kinds and not cell.is_prose and not page.heading(cell, "none")
    )
    return in_head or is_signed or is_customer or page.in_foot(cell)
