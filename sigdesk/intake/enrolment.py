"""Enrols customers in bulk from a CSV or XLSX list, with a report by row. Repeating it changes nothing."""

import os
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Literal

from sigdesk.desk.actions.customers import add_account, add_customer
from sigdesk.desk.actions.enrol import Checked, check_specimens, enrol_specimens
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.names import account_key, checked_name, folded
from sigdesk.desk.rules.permissions import Permission
from sigdesk.documents import SUFFIXES, Document
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError
from sigdesk.intake.signatures import declared_crops, specimen_crops
from sigdesk.intake.values import day_comes_first, parse_account, parse_due
from sigdesk.language import tr
from sigdesk.store.values import sha256
from sigdesk.tables import Cell, Row, Table, TableError, read_table
from sigdesk.vision.image import Image, encode_png
from sigdesk.vision.verifier import Verifier

_NAME = {"name": ("customer", "customer name", "account holder", "account name", "full name", "company")}
_OTHERS = {
    "account": ("account number", "account no", "account nr", "acct", "acct no", "customer account"),
    "iban": (),
    "signatory": ("signatory name", "signer", "authorised signatory", "authorized signatory"),
    "specimen": (
        "specimens",
        "specimen file",
        "specimen files",
        "signature",
        "signatures",
        "image",
        "images",
        "file",
        "files",
    ),
    "declaration": ("declaration file", "signature declaration", "signature card"),
    "signatures needed": (
        *("signatures required", "required signatures", "signatories needed", "signatories required"),
        *(
            f"{count} of signatures {word}"
            for count in ("no", "number")
            for word in ("", "needed", "required")
        ),
    ),
    "expires": ("expiry", "expiry date", "valid until"),
}
# Without these columns more would be accepted, so a title that only resembles one stops the import.
_RESTRICTING = {"signatures needed", "expires"}
_DECLARED = 3  # specimens on a declaration
_BATCH_SECONDS, _BATCH_ROWS = 1.0, 200  # a commit for each row would take most of the time


@dataclass(frozen=True)
class RowReport:
    """In a dry run, `result` is what would happen."""

    row: int
    account: str
    name: str
    result: Literal["added", "updated", "unchanged", "refused"]
    specimens: int = 0  # new ones
    note: str = ""  # why it was refused, or a warning
    sheet: str = ""  # where the workbook has several

    def __str__(self) -> str:
        who = " ".join(filter(None, (self.account, self.name)))
        specimens = f" with {self.specimens} specimen{'s' * (self.specimens > 1)}" if self.specimens else ""
        row = f"{self.sheet}, row {self.row}" if self.sheet else f"row {self.row}"
        return f"{row}: {who}: {self.result}{specimens}{': ' if self.note else ''}{self.note}"


@dataclass(frozen=True)
class _Plan:
    report: RowReport
    account: str = ""  # the customer's main one
    new_accounts: Sequence[str] = ()
    signatures_needed: int = 1
    signatory: str = ""
    specimens: Checked | None = None
    expires: datetime | None = None


def import_customers(
    desk: Desk,
    path: str | Path,
    *,
    dry_run: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda note: None,
) -> Iterator[RowReport]:
    """A report for each row, once it is saved. A bad row is refused whole, and the others go on.

    `warn` is first told of the sheets, columns and rows that are not used.
    """
    desk.require(Permission.ENROL)
    table = read_table(path, _NAME, _OTHERS, one_of=("account", "iban"))
    for column in _RESTRICTING & table.near_misses.keys():
        raise TableError(
            tr('{}: if the column "{}" means "{}", give it that name. If not, remove it.').format(
                table.path.name, table.near_misses[column], column
            )
        )
    for note in table.notes:
        warn(note)
    if not table.rows:
        raise TableError(tr("{} has a header but no customers").format(table.path.name))
    batch: list[_Plan] = []
    began = time.monotonic()
    with Renderer() as renderer:
        planner = _Planner(desk, renderer, table)
        for done, row in enumerate(table, 1):
            batch.append(planner.plan(row))
            is_full = len(batch) == _BATCH_ROWS or time.monotonic() - began > _BATCH_SECONDS
            if is_full or done == len(table.rows):
                yield from [plan.report for plan in batch] if dry_run else _save(desk, batch)
                progress(done, len(table.rows))
                batch, began = [], time.monotonic()


def summary(reports: Sequence[RowReport], dry_run: bool) -> str:
    wording = {
        "added": tr("{:,} added"),
        "updated": tr("{:,} updated"),
        "unchanged": tr("{:,} unchanged"),
        "refused": tr("{:,} refused"),
    }
    results = Counter(one.result for one in reports)
    counts = ", ".join(wording[result].format(count) for result, count in results.items())
    return tr("Dry run, nothing was saved: {}.").format(counts) if dry_run else f"{counts}."


def crops_in(
    desk: Desk, open_file: Callable[[Path], Document], specimens: Iterable[Path], declarations: Iterable[Path]
) -> list[Image]:
    """The signatures in specimen files and on declarations."""
    crops = []
    for paths, find in (specimens, specimen_crops), (declarations, _declaration_crops):
        for path in paths:
            with open_file(path) as document:
                crops += find(desk.verifier, document)
    return crops


def _declaration_crops(verifier: Verifier, document: Document) -> list[Image]:
    """Only where there is no doubt which they are."""
    crops = declared_crops(verifier, document)
    if not crops:
        raise DeskError(
            tr("no signature was found on {}: box its specimens in the window").format(document.name)
        )
    if len(crops) > _DECLARED:
        raise DeskError(
            tr("{} signatures were found on {}: box its specimens in the window").format(
                len(crops), document.name
            )
        )
    if verifier.odd_specimens(verifier.describe_many(crops)):
        raise DeskError(
            tr("the signatures on {} disagree, so one may be a witness's: box them in the window").format(
                document.name
            )
        )
    return crops


class _Planner:
    """Works out each row without writing, and remembers the rows before it, so that a dry run is true."""

    def __init__(self, desk: Desk, renderer: Renderer, table: Table) -> None:
        self._desk, self._renderer = desk, renderer
        self._holders: dict[str, Customer] = {}  # by account; one not yet saved has its main account as id
        self._images: set[tuple[str, str, str]] = set()
        padded = (account for account in table.texts("account") if re.fullmatch(r"0\d+", account))
        self._padded_length = min(map(len, padded), default=0)
        self._parse_date = partial(parse_due, day_first=day_comes_first(table.texts("expires")))

    def plan(self, row: Row) -> _Plan:
        account = name = ""
        try:
            account, name = row["account"] or row["iban"], " ".join(row["name"].split())
            return self._plan(row, RowReport(row.number, account, name, "unchanged", sheet=row.sheet))
        except (TableError, DocumentError, DeskError) as error:
            cause = str(error).removeprefix(str(row.error("")))
            return _Plan(RowReport(row.number, account, name, "refused", note=cause, sheet=row.sheet))

    def _plan(self, row: Row, report: RowReport) -> _Plan:
        accounts = self._accounts(row)
        name = checked_name(row.need("name"))
        signatory = checked_name(row["signatory"] or name)
        needed = row.parse("signatures needed", _parse_needed)
        holder, new_accounts = self._holder(accounts, name)
        saved = holder and self._desk.customers.by_account(holder.account)
        if saved and needed and self._desk.mandates.in_force(saved.id)[0].mandate != Mandate.of_any(needed):
            raise row.error(
                tr("{} has another mandate than {} signatures: change that apart").format(name, needed)
            )
        customer = holder or Customer(account_key(accounts[0]), name, accounts[0])
        crops = crops_in(self._desk, self._renderer.open, _files(row, "specimen"), _files(row, "declaration"))
        specimens = self._new_specimens(customer, signatory, crops)
        expires = row.parse("expires", self._parse_date)
        if specimens and expires and expires <= datetime.now(UTC):
            raise row.error(tr("the specimens' expiry date has passed already"))
        self._holders |= dict.fromkeys(map(account_key, accounts), customer)
        if specimens:
            self._images |= {(customer.account, folded(signatory), image) for image in specimens.hashes}
            odd = ", ".join(str(place + 1) for place in specimens.odd)
            note = tr("the specimens disagree with each other: check number {}").format(odd) if odd else ""
            report = replace(report, result="updated", specimens=len(specimens.images), note=note)
        if holder is None:
            report = replace(
                report, result="added", note=report.note if crops else tr("no specimens were given")
            )
        elif new_accounts:
            report = replace(
                report, result="updated", note=report.note or tr("new account {}").format(new_accounts[0])
            )
        return _Plan(report, customer.account, new_accounts, needed or 1, signatory, specimens, expires)

    def _accounts(self, row: Row) -> list[str]:
        cell = row.cell("account")
        accounts = [row.parse("account", parse_account), row.parse("iban", parse_account)]
        if isinstance(cell.value, Decimal) and len(cell.text) < self._padded_length:
            raise row.error(
                tr(
                    "the account {!r} is a number, and shorter than the others: a spreadsheet may have "
                    "dropped its leading zeros. Format the column as text and enter it again."
                ).format(cell.text)
            )
        if not any(accounts):
            raise row.error(tr("the account is empty"))
        return [account for account in accounts if account]

    def _holder(self, accounts: list[str], name: str) -> tuple[Customer | None, list[str]]:
        """Whose some of the accounts are already, and the rest of them."""
        saved = self._desk.customers.by_accounts(accounts)
        holders = {one: saved.get(one) or self._holders.get(account_key(one)) for one in accounts}
        for account, holder in holders.items():
            if holder and folded(holder.name) != folded(name):
                raise DeskError(tr("the account {} belongs to {}").format(account, holder.name))
        known = {holder.account: holder for holder in holders.values() if holder}
        if len(known) > 1:
            raise DeskError(
                tr("{} belong to two customers, both called {}").format(" and ".join(accounts), name)
            )
        return next(iter(known.values()), None), [one for one in accounts if not holders[one]]

    def _new_specimens(self, customer: Customer, signatory: str, crops: list[Image]) -> Checked | None:
        """Leaves out all that the signatory has ever had: a repeat must not bring a revoked specimen back."""
        if not crops:
            return None
        known = self._desk.customers.find_signatory(customer.id, signatory)
        had = {one.image for one in self._desk.specimens.of(customer.id)}
        by_hash = {sha256(encode_png(crop)): crop for crop in crops}
        new = [
            crop
            for image, crop in by_hash.items()
            if image not in had and (customer.account, folded(signatory), image) not in self._images
        ]
        return check_specimens(self._desk, new, beside=known.id if known else None) if new else None


def _parse_needed(cell: Cell) -> int:
    # A column with empty cells often comes back from a script as 1.0 and 2.0.
    if count := re.fullmatch(r"([12])([.,]0+)?", unicodedata.normalize("NFKC", cell.text)):
        return int(count[1])
    raise ValueError(tr("is neither 1, for any one signatory, nor 2, for two jointly"))


def _files(row: Row, column: str) -> Iterator[Path]:
    """A cell names a file, several with ";" or "|" between them, or a folder of them."""
    for cell in row.cells(column):
        whole = row.beside(cell.text)
        names = [cell.text] if os.path.exists(whole) else re.split(r"\s*[;|,\n]\s*", cell.text)  # noqa: PTH110
        for path in (row.beside(name) for name in names if name):
            if not os.path.isdir(path):  # noqa: PTH112  (pathlib raises over a name that is too long)
                yield path
            else:
                yield from sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)


def _save(desk: Desk, batch: Sequence[_Plan]) -> list[RowReport]:
    try:
        with desk.write(Permission.ENROL):
            return [_save_row(desk, plan) for plan in batch]
    except DeskError as error:  # someone else got there first, or a limit is passed
        if len(batch) == 1:
            return [replace(batch[0].report, result="refused", specimens=0, note=str(error))]
        return [report for plan in batch for report in _save(desk, [plan])]


def _save_row(desk: Desk, plan: _Plan) -> RowReport:
    report = plan.report
    if report.result in ("refused", "unchanged"):
        return report
    customer = desk.customers.by_account(plan.account) if report.result == "updated" else None
    if customer:
        waiting = not all(add_account(desk, customer.id, one) for one in plan.new_accounts)
    else:
        waiting, needed = False, plan.signatures_needed
        customer = add_customer(
            desk, report.name, plan.account, other_accounts=plan.new_accounts, mandate=Mandate.of_any(needed)
        )
    if plan.specimens:
        waiting |= enrol_specimens(
            desk, customer.id, plan.signatory, plan.specimens, expires=plan.expires
        ).waiting
    return (
        replace(report, note=tr("it waits for a second person. {}").format(report.note).strip())
        if waiting
        else report
    )
