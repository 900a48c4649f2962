"""Puts together what an order's pages say of the payment: one payee, a list of them, or several orders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sigdesk.desk.rules.facts import Fact, FactName
from sigdesk.intake.reading import amounts
from sigdesk.intake.reading.accounts import Account, find_accounts, is_bill
from sigdesk.intake.reading.amounts import Rank, Sum
from sigdesk.intake.reading.currency import currency_fact
from sigdesk.intake.reading.holders import Directory
from sigdesk.intake.reading.names import Name, find_names, shows_name
from sigdesk.intake.reading.page import Page
from sigdesk.intake.reading.references import reference_fact
from sigdesk.intake.reading.wording import LIKELY, SURE


class PageValues:
    """The names, accounts and sums on one page, before any of them is chosen."""

    def __init__(self, page: Page, directory: Directory) -> None:
        self.page = page
        self.names = find_names(page)
        self.accounts = find_accounts(page, self.names, directory)
        self.sums = list(amounts.find_sums(page))
        self.words = list(amounts.find_words(page))

    @property
    def is_attachment(self) -> bool:
        return is_bill(self.page) and not any(account.points >= SURE for account in self.accounts)


@dataclass(frozen=True)
class PaymentReading:
    facts: tuple[Fact, ...]
    is_several: bool  # more than one order, and no list with a total
    is_total_too_low: bool  # a list's rows add up to more, which could slip under a mandate's limit


def read_payment(pages: Sequence[PageValues]) -> PaymentReading:
    # An invoice that comes with an order may be for another sum.
    if any(not values.is_attachment and (values.sums or values.accounts) for values in pages):
        pages = [values for values in pages if not values.is_attachment]
    accounts = [account for values in pages for account in values.accounts]
    sums = [found for values in pages for found in values.sums]
    payers = _distinct([account for account in accounts if account.points >= SURE])
    payees = _payees(accounts, payers)
    rows = _rows(payees, sums)
    in_table = _distinct([payee for payee in payees if len(payee.page.rows[payee.cell.row]) > 2])
    is_list = len(_distinct(payees)) > 1 and (
        len(rows) > 1 or len({payee.cell.row for payee in in_table}) > 2
    )
    chosen = amounts.choose_amount(sums, is_list)
    facts = [_account_fact("account", payers)]
    is_several = _are_separate_orders(pages, payers, is_list) or _lacks_a_total(
        payees, sums, chosen, is_list and len(rows) > 1
    )
    if not is_several:
        facts += amounts.amount_facts(chosen, [found for values in pages for found in values.words])
        facts.append(currency_fact(chosen, [values.page for values in pages]))
        facts.append(reference_fact([values.page for values in pages]))
        # A row with only a part of the amount is a list's, even if its other rows could not be read.
        is_part = chosen and rows and not any(row.value == chosen.value or row.cell.is_prose for row in rows)
        if not (is_list or is_part):
            facts.append(_account_fact("payee_account", _likeliest(payees)))
            facts.append(_payee_fact([name for values in pages for name in values.names]))
    in_rows = sum(row.value for row in rows if row.is_sure) if is_list and not is_several else 0
    is_too_low = bool(chosen and chosen.is_sure and in_rows > chosen.value)
    return PaymentReading(tuple(fact for fact in facts if fact), is_several, is_too_low)


def _distinct(accounts: Sequence[Account]) -> list[Account]:
    """Keeps one sighting of each account, and prefers one that is sure and is an IBAN."""
    kept: list[Account] = []
    for account in sorted(accounts, key=lambda seen: (not seen.is_sure, not seen.number.iban)):
        kept += [] if any(map(account.is_same, kept)) else [account]
    return kept


def _payees(accounts: Sequence[Account], payers: Sequence[Account]) -> list[Account]:
    """The accounts that are marked as a payee's. Where the payer is known, all but the writer's own."""
    owners = {payer.holder.customer.id for payer in payers if payer.holder}
    payees = []
    for account in accounts:
        if account.wording.is_aside or any(map(account.is_same, payers)):
            continue
        is_writers = account.wording.points > 0 or account.page.in_foot(account.cell) or account.cell.row < 2
        is_writers = is_writers or bool(account.holder and account.holder.customer.id in owners)
        is_writers = is_writers or any(1 < row < account.cell.row for row in account.page.closing_rows)
        in_row = any(cell.money for cell in account.page.rows[account.cell.row] if cell is not account.cell)
        if account.points <= -LIKELY or ((payers or in_row) and not is_writers):
            payees.append(account)
    return payees


def _likeliest(payees: Sequence[Account]) -> list[Account]:
    """Narrows the payees' accounts to a plainly labelled one, if nothing is said of the others."""
    labelled = [account for account in payees if account.wording.points == -SURE]
    is_clear = all(payee in labelled or not (payee.wording.points or payee.number.iban) for payee in payees)
    return _distinct(labelled if labelled and is_clear else payees)


def _rows(payees: Sequence[Account], sums: Sequence[Sum]) -> list[Sum]:
    """For each payee's account, the sum that stands with it in a table's row or before it in a sentence."""
    rows: list[Sum] = []
    for account in payees:
        row = account.page.rows[account.cell.row]
        beside = [found for found in sums if found.cell in row and Rank.OTHER < found.rank < Rank.TOTAL]
        if account.cell.is_prose:
            beside = [found for found in beside if found.figures.start < account.number.start][-1:] or beside[
                :1
            ]
        # Of a gross and a net sum, the smaller is paid.
        if beside and (paid := min(beside, key=lambda found: found.value)) not in rows:
            rows.append(paid)
    return rows


def _are_separate_orders(pages: Sequence[PageValues], payers: Sequence[Account], is_list: bool) -> bool:
    """Whether there are several payers, or pages that each name the payer and differ in the payment."""
    if len({payer.holder.customer.id for payer in payers if payer.holder}) > 1:
        return True
    orders = [page for page in pages if any(account.points >= SURE for account in page.accounts)]
    if len(orders) < 2:
        return False
    own = [amounts.choose_amount(order.sums, is_list) for order in orders]
    values = {
        found.value for found in own if found and found.is_sure and (found.rank == Rank.TOTAL or not is_list)
    }
    has_grand_total = len(values) > 2 and sum(values) == 2 * max(values)
    payees = _distinct(
        [payee for order in orders for payee in order.accounts if payee.points <= -LIKELY and payee.is_sure]
    )
    return not has_grand_total and (
        len(values) > 1 or (not is_list and len({payee.page for payee in payees}) > 1)
    )


def _lacks_a_total(payees: Sequence[Account], sums: Sequence[Sum], chosen: Sum | None, is_list: bool) -> bool:
    """Whether several payees each have an amount, and no sum is given for them all."""
    if any(found.rank == Rank.TOTAL for found in sums) or (is_list and chosen):
        return False
    marked = _distinct([account for account in payees if account.points <= -LIKELY and account.is_sure])
    return is_list or (
        len({(payee.page, payee.cell.row) for payee in marked}) > 1
        and sum(found.rank == Rank.AMOUNT for found in sums) > 1
    )


def _account_fact(name: FactName, accounts: Sequence[Account]) -> Fact | None:
    if len(accounts) != 1 or not accounts[0].is_sure:
        return None
    (account,) = accounts
    number = account.number
    value = account.holder.account if account.holder and name == "account" else number.text
    return account.page.fact(name, value, account.cell, (number.start, number.end), number.iban)


def _payee_fact(names: Sequence[Name]) -> Fact | None:
    """The payee's name, if the names agree. A name in a field outweighs one in a sentence."""
    named = [name for name in names if name.side == "payee"]
    best = sorted([name for name in named if name.is_labelled] or named, key=lambda name: -len(name.text))
    if not best or not all(shows_name(best[0].text, name.text) for name in best):
        return None
    name = best[0]
    is_sure = name.cell.is_sure(name.start, name.end)
    text = re.sub(r"\bL[il1]d\b", "Ltd", name.text) if name.page.source == "ocr" else name.text
    return name.page.fact("payee", text, name.cell, (name.start, name.end)) if is_sure else None
