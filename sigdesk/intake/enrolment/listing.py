"""Reads a list of customers, with a row for each signatory. It writes nothing, and opens no specimen."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.names import account_key, checked_name, folded
from sigdesk.desk.rules.signatories import end_of, start_of
from sigdesk.documents import SUFFIXES
from sigdesk.intake.enrolment.mandate_text import MandateChange, parse_mandate
from sigdesk.intake.enrolment.terms_text import parse_class, parse_day, parse_phones
from sigdesk.intake.values import day_comes_first, parse_account, parse_currency, parse_due
from sigdesk.language import tr
from sigdesk.tables import Cell, Row, RowList, TableError, read_table

_NAME = {"name": ("customer", "customer name", "account holder", "account name", "full name", "company")}
_ORDINARY_COLUMNS = {
    "account": ("account number", "account no", "account nr", "acct", "acct no", "customer account"),
    "iban": (),
    "signatory": ("signatory name", "signer", "authorised signatory", "authorized signatory"),
    "specimen": (
        *("specimens", "specimen file", "specimen files", "signature", "signatures"),
        *("image", "images", "file", "files"),
    ),
    "declaration": ("declaration file", "signature declaration", "signature card"),
    "currency": ("mandate currency", "limit currency", "ccy"),
    "facsimiles": ("facsimile", "facsimiles allowed", "facsimile allowed", "allow facsimiles"),
    "phone": ("phones", "phone number", "phone numbers", "telephone", "tel", "call-back number"),
}
# Without these columns more would be accepted, so a title that only resembles one stops the import.
_RESTRICTING_COLUMNS = {
    "signatures needed": (
        *("signatures required", "required signatures", "signatories needed", "signatories required"),
        *(
            f"{count} of signatures {word}"
            for count in ("no", "number")
            for word in ("", "needed", "required")
        ),
    ),
    "mandate": ("signing mandate", "signing rule", "signing rules", "signing authority", "who may sign"),
    "instructions": ("instruction", "special instructions", "mandate instructions"),
    "always refer": ("refer", "refer always"),
    "class": ("signing class", "signatory class", "signature class", "signing group", "signatory group"),
    "valid from": ("start date", "from", "effective from"),
    "valid until": ("valid to", "valid till", "end date", "until", "leaving date"),
    "expires": ("expiry", "expiry date"),
}
_LIMIT = r"(?i)\blimits?\b|\bmax(imum)?\b|\bup to\b"
_MANDATE_COLUMNS = {
    "tiers": "mandate",
    "currency": "currency",
    "signatures_needed": "signatures needed",
    "instructions": "instructions",
    "always_refer": "always refer",
    "facsimiles": "facsimiles",
}
_SIGNATORY_COLUMNS = {"signing_class": "class", "valid_from": "valid from", "valid_until": "valid until"}


@dataclass
class ListRow:
    """A row. Its mandate and terms are what all the rows of its customer and its signatory say together."""

    row: Row
    refusal: str = ""
    accounts: list[str] = field(default_factory=list)
    name: str = ""
    signatory: str = ""
    mandate: dict[str, Any] = field(default_factory=dict)  # the fields of a MandateChange
    terms: dict[str, Any] = field(default_factory=dict)  # some of the fields of Terms
    phones: list[Phone] = field(default_factory=list)  # of all the customer's rows
    expires: datetime | None = None
    has_later_rows: bool = False  # of the same signatory

    def as_written(self, column: str) -> str:
        """The cell's text as it stands, even in a row that cannot be read."""
        return next((" ".join(self.row.line[place].text.split()) for place in self.row.places(column)), "")

    def files(self, column: str) -> Iterator[Path]:
        """The files that a column names: one, several with ";" or "|" between them, or a folder of them."""
        for cell in self.row.cells(column):
            whole = self.row.beside(cell.text)
            names = [cell.text] if os.path.exists(whole) else re.split(r"\s*[;|,\n]\s*", cell.text)  # noqa: PTH110
            for path in (self.row.beside(name) for name in names if name):
                if not os.path.isdir(path):  # noqa: PTH112  (pathlib raises for a name that is too long)
                    yield path
                else:
                    yield from sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)

    def refuse(self, error: Exception) -> None:
        self.refusal = str(error).removeprefix(str(self.row.error("")))


def open_list(path: str | Path) -> RowList:
    table = read_table(path, _NAME, _ORDINARY_COLUMNS | _RESTRICTING_COLUMNS, one_of=("account", "iban"))
    near_misses = table.near_misses.copy()
    for title in table.unused_titles:
        if re.search(_LIMIT, title.replace("_", " ")):
            words = tr(
                '{}: the column "{}" is not read. Write limits in the column "mandate", and remove it.'
            )
            raise TableError(words.format(table.path.name, title))
        # A title may also begin like a column that the list has, or that is too short to be resembled.
        near_misses |= {name: title for name in _RESTRICTING_COLUMNS if re.match(rf"(?i){name}\b", title)}
    for column in _RESTRICTING_COLUMNS.keys() & near_misses.keys():
        words = tr('{}: if the column "{}" means "{}", give it that name. If not, remove it.')
        raise TableError(words.format(table.path.name, near_misses[column], column))
    return table


def read_entries(desk: Desk, table: RowList) -> list[ListRow]:
    reader, entries = _RowReader(table), [ListRow(row) for row in table]
    for rows in _by_customer(desk, entries):
        mandate = _agreed(rows, reader.mandate, _MANDATE_COLUMNS)
        by_signatory = defaultdict(list)
        for entry in rows:
            by_signatory[folded(entry.as_written("signatory") or entry.as_written("name"))].append(entry)
        for own in by_signatory.values():
            terms = _agreed(own, reader.terms, _SIGNATORY_COLUMNS)
            for entry in own:
                entry.mandate, entry.terms, entry.has_later_rows = mandate, terms, entry is not own[-1]
                reader.read_the_rest(entry)
        phones = [phone for entry in rows if not entry.refusal for phone in entry.phones]
        for entry in rows:
            entry.phones = phones
    return entries


def _by_customer(desk: Desk, entries: list[ListRow]) -> list[list[ListRow]]:
    """Groups the rows that have the same name and are linked by an account, in the list or on the desk."""
    parent: dict[tuple[str, str], tuple[str, str]] = {}

    def root(link: tuple[str, str]) -> tuple[str, str]:
        while link in parent:
            link = parent[link]
        return link

    firsts = []
    for entry in entries:
        accounts = [account for account in map(entry.as_written, ("account", "iban")) if account]
        owners = [owner.id for owner in desk.customers.by_accounts(accounts).values()] if accounts else []
        name = folded(entry.as_written("name"))
        first, *others = (root((name, key)) for key in [*map(account_key, accounts), *owners] or [""])
        parent |= {other: first for other in others if other != first}
        firsts.append(first)
    groups = defaultdict(list)
    for entry, first in zip(entries, firsts, strict=True):
        groups[root(first)].append(entry)
    return list(groups.values())


def _agreed(
    rows: list[ListRow], read: Callable[[Row], dict[str, Any]], columns: dict[str, str]
) -> dict[str, Any]:
    """What the rows say together. If one cannot be read, or two disagree, all of them are refused.

    Otherwise a row with empty cells would enrol the customer without the restriction that the bad row holds.
    """
    said: dict[str, Any] = {}
    said_in: dict[str, int] = {}
    refusal = ""
    for entry in rows:
        try:
            values = {name: value for name, value in read(entry.row).items() if value is not None}
        except (TableError, DeskError) as error:
            entry.refuse(error)
            refusal = refusal or tr("it goes with row {}, which is refused").format(entry.row.number)
            continue
        for name, value in values.items():
            if said.setdefault(name, value) != value:
                words = tr('rows {} and {} disagree in the column "{}"')
                refusal = words.format(said_in[name], entry.row.number, columns[name])
            said_in.setdefault(name, entry.row.number)
    for entry in rows:
        entry.refusal = entry.refusal or refusal
    return said


class _RowReader:
    """Reads rows, in the light of how the whole list writes its dates and its account numbers."""

    def __init__(self, table: RowList) -> None:
        padded = (account for account in table.texts("account") if re.fullmatch(r"0\d+", account))
        self._padded_length = min(map(len, padded), default=0)
        dates = (text for column in ("expires", "valid from", "valid until") for text in table.texts(column))
        self._day_first = day_comes_first(dates)

    def mandate(self, row: Row) -> dict[str, Any]:
        # Without a mandate, a currency column is likely the account's, and says nothing of limits.
        currency = row.parse("currency", parse_currency) if row["mandate"] else None
        who = row.parse("mandate", partial(parse_mandate, currency=currency)) or MandateChange()
        return vars(who) | {
            "signatures_needed": row.parse("signatures needed", _parse_needed),
            "instructions": row["instructions"] or None,
            "always_refer": row.flag("always refer") if row["always refer"] else None,
            "facsimiles": row.flag("facsimiles") if row["facsimiles"] else None,
        }

    def terms(self, row: Row) -> dict[str, Any]:
        read_day = partial(parse_day, day_first=self._day_first)
        first, last = row.parse("valid from", read_day), row.parse("valid until", read_day)
        return {
            "signing_class": row.parse("class", parse_class),
            "valid_from": first and start_of(first),
            "valid_until": last and end_of(last),
        }

    def read_the_rest(self, entry: ListRow) -> None:
        row = entry.row
        try:
            entry.accounts = self._accounts(row)
            entry.name = checked_name(row.need("name"))
            entry.signatory = checked_name(row["signatory"] or entry.name)
            entry.expires = row.parse("expires", partial(parse_due, day_first=self._day_first))
            phones = row.parse("phone", parse_phones) or []
            entry.phones = [
                replace(phone, name=phone.name or entry.as_written("signatory")) for phone in phones
            ]
        except (TableError, DeskError) as error:
            entry.refuse(error)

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


def _parse_needed(cell: Cell) -> int:
    # A column with empty cells often comes back from a script as 1.0 and 2.0.
    if count := re.fullmatch(r"([12])([.,]0+)?", unicodedata.normalize("NFKC", cell.text)):
        return int(count[1])
    raise ValueError(tr("is neither 1, for any one signatory, nor 2, for two jointly"))
