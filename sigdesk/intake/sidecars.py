"""Reads what the bank knows of an order besides its pages: from a list beside the file, or its e-mail."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path, PurePath, PureWindowsPath
from typing import TypeVar

from sigdesk.desk.rules.facts import Details
from sigdesk.documents import Mail
from sigdesk.intake.quotations import own_words
from sigdesk.intake.values import (
    CURRENCIES,
    currency_code,
    day_comes_first,
    parse_account,
    parse_amount,
    parse_currency,
    parse_due,
)
from sigdesk.language import tr
from sigdesk.store.values import sha256
from sigdesk.tables import Cell, Row, RowList, TableError, read_table

LIST_SUFFIXES = (".csv", ".tsv", ".xlsx")
_FILE = {"file": ("file name", "document", "order file", "scan", "path")}
_AMOUNT = ("amount", "sum", "value", "total amount", "payment amount", "order amount", "amt")
_PAYEE = ("payee", "payees", "beneficiary", "creditor")
_DETAILS = {
    "account": (
        *("account number", "account no", "customer account", "payer account", "payer account number"),
        *("payers account", "debit account", "from account", "ordering account"),
    ),
    "iban": ("payer iban", "payers iban", "debit iban", "customer iban"),
    "payee": (*_PAYEE, *(f"{word} name" for word in _PAYEE), "pay to"),
    "payee account": (
        *(f"{word} account {end}" for word in _PAYEE for end in ("", "no", "number")),
        "credit account",
        "to account",
    ),
    "payee iban": (*(f"{word} iban" for word in _PAYEE), "credit iban", "to iban"),
    "reference": (
        *("ref", "ref no", "reference no", "reference number"),
        *("bank reference", "order reference", "order number"),
    ),
    "amount": (
        *_AMOUNT,
        *(
            f"{word} {join} {code}"
            for word in _AMOUNT
            for join in ("", "in")
            for code in (*CURRENCIES, "euro")
        ),
        *(f"{code} amount" for code in CURRENCIES),
    ),
    "currency": ("ccy", "cur", "currency code"),
    "sender": ("from", "sent by"),
    "due": ("due time", "due date", "due at", "due by", "deadline", "cut off"),
}
# A mail program may have broken the line in the middle of an amount or a time.
_REST_OF_A_VALUE = r"(?:[.,']?\d{3}\b|[.,]\d|\d\d?:\d\d|(?:mio|mill\w*|mn|bn|thousand)\b)"
T = TypeVar("T")


@dataclass(frozen=True)
class Listed:
    """What a list's row says of a file."""

    details: Details
    name: str

    @property
    def fingerprint(self) -> str:
        """Identifies the row, however the list is sorted or saved. Desks store it, so never change it."""
        given = {
            field: str(value.normalize() if isinstance(value, Decimal) else value)
            for field, value in vars(self.details).items()
            if value not in (None, "")
        }
        return sha256(json.dumps([_key(self.name), given], sort_keys=True).encode())


@dataclass(frozen=True)
class _Entry:
    row: Row
    day_first: bool | None

    def details(self) -> Details:
        row = self.row
        amount, currency = row.parse("amount", parse_amount) or (None, None)
        if any("000" in title for title in row.titles("amount")):
            raise row.error(tr("the header gives the amount in thousands: write it in full"))
        currencies = sorted(
            filter(None, {currency, row.parse("currency", parse_currency), *_titled_currencies(row)})
        )
        if len(currencies) > 1:
            raise row.error(tr("it gives two currencies: {} and {}").format(*currencies))
        return Details(
            reference=row["reference"],
            amount=amount,
            currency="".join(currencies),
            sender=row["sender"],
            due=row.parse("due", partial(parse_due, day_first=self.day_first)),
            account=row.parse("account", parse_account) or row.parse("iban", parse_account) or "",
            payee=" ".join(row["payee"].split()),
            payee_account=row.parse("payee iban", parse_account)
            or row.parse("payee account", parse_account)
            or "",
        )


class Sidecars:
    """The rows of some lists, by the file that each is about.

    A list has a column "file"; or it has one row, and is named after its order, as "a.csv" for "a.pdf".
    """

    def __init__(self, lists: Iterable[Path]) -> None:
        self.problems: list[str] = []  # tables that could not be used, and why
        self.notes: list[str] = []  # the sheets, columns and rows that were not used, in the others
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        for path in lists:
            try:
                self._read(path)
            except TableError as error:
                self.problems.append(str(error))

    def find(self, name: str, used: Container[str] = ()) -> Listed | None:
        """Finds the row about a file. Scanners reuse names, so `used` holds the rows that other files took.

        Raises TableError for a row that cannot be read, or for two unused rows that differ.
        """
        entries = self._entries.get(_key(name)) or self._entries.get(_key(PurePath(name).stem), [])
        rows = {Listed(entry.details(), name): entry.row for entry in entries}
        unused = {listed: row for listed, row in rows.items() if listed.fingerprint not in used}
        if len(unused) > 1:
            first, *_, last = unused.values()
            raise last.error(tr("it differs from {}, about {}").format(first.where, name))
        return next(iter(unused), None)

    def names(self, name: str) -> bool:
        """Whether any row is about a file of this name."""
        return _key(name) in self._entries or _key(PurePath(name).stem) in self._entries

    def _read(self, path: Path) -> None:
        try:
            table = read_table(path, _FILE, _DETAILS)
            names = [_file_of(row, self.problems) for row in table]
        except TableError as error:
            table, names = RowList(path), [path.stem]
            with suppress(TableError):
                table = read_table(path, (), _DETAILS)
            if len(table.rows) != 1:
                raise error
        self.notes += table.notes
        day_first = day_comes_first(table.texts("due"))
        for name, row in zip(names, table, strict=True):
            self._entries[_key(name)].append(_Entry(row, day_first))


def lists_in(folder: Path) -> list[Path]:
    """The lists in a folder, without the lock files that Excel and LibreOffice keep beside an open one."""
    names = (entry.name for entry in os.scandir(folder))
    return sorted(
        folder / name for name in names if name.lower().endswith(LIST_SUFFIXES) and name[0] not in "~."
    )


def _titled_currencies(row: Row) -> set[str]:
    """The currencies that the amount's title names, as in "Amount (EUR)"."""
    words = re.findall(r"[a-z]+|[^\w\s()\[\]]", " ".join(row.titles("amount")), re.IGNORECASE)
    return set(map(currency_code, words)) & CURRENCIES


def _file_of(row: Row, problems: list[str]) -> str:
    try:
        return PureWindowsPath(row["file"]).name  # takes either kind of slash
    except TableError as error:
        problems.append(str(error))
        return ""


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def from_mail(mail: Mail | None) -> Details:
    """Reads details from the sender's own words. It skips what is unclear, and never takes an account."""
    if mail is None:
        return Details()
    text = own_words(mail)
    reference = re.search(
        r"(?i)\b(?:ref(?:erence)?|order)\b\W{1,3}(?:no\b\W{1,3})?((?=[\w/-]*\d)\w[\w/-]{2,39})", text
    )
    amount, currency = _field(text, "amount", parse_amount) or (None, None)
    due = mail.due or _field(text, "due(?: date| time| by)?|deadline", parse_due)
    return Details(reference[1] if reference else "", amount, currency or "", mail.sender, due)


def _field(text: str, label: str, parser: Callable[[Cell], T]) -> T | None:
    """The value of a line such as "Amount: 250.00", or None unless the text gives exactly one."""
    lines = rf"(?im)^[ \t]*(?:{label}) ?:\s*(\S.{{0,60}}?)\.?[ \t]*$"
    if re.search(rf"{lines}\n[ \t]*{_REST_OF_A_VALUE}", text):
        return None
    values = set(re.findall(lines, text))
    try:
        return parser(Cell(values.pop())) if len(values) == 1 else None
    except ValueError:
        return None
