"""The places where a decision can mention a search's text, as SQL that an index can answer."""

import re
import string
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from sigdesk.desk.records.base import contains
from sigdesk.desk.records.customers import search_patterns
from sigdesk.desk.rules.names import MAX_NAME, account_key, name_key
from sigdesk.store.table import marks
from sigdesk.store.values import storable

# For columns that are stored in one letter case. PostgreSQL gets ILIKE for "LIKE", which is far slower.
_CONTAINS = "like ? ESCAPE '!'"
_SHORTEST_PART = 3  # of a payee's name or account, since nearly every one holds any shorter text
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CURRENCY = r"[^\d\s.,-]{0,3}"


@dataclass(frozen=True)
class Mention:
    """One place where a text can be, as two conditions on `search_rows d` that hold for the same rows."""

    indexed: str  # finds the rows through an index, which is quick where they are few
    test: str  # tries one row, which is quick where most of them pass
    parameters: tuple[str | None, ...]
    by_period: bool = False  # its index starts with the period, so a query must list the periods
    possible: str = ""  # with the same parameters: whether any row can hold the text, which is asked once


def mentions(text: str) -> list[Mention]:
    """Lists the places to search for a text. A blank text has none."""
    if not (text := storable(text).strip()[:MAX_NAME]):
        return []

    name, account, key = *search_patterns(text), name_key(text)
    amounts = _spellings_of_amount(text)
    if amounts and re.search(r",|\.\d\d?\D*$", text):  # The digits of "810,70" are no account's.
        account, key = None, ""
    found = [
        _through("customer_id", "customers", f"search {_CONTAINS} OR search {_CONTAINS}", name, account),
        _through("signatory_id", "signatories", f"search {_CONTAINS}", name),
        _through("note_id", "notes", "note LIKE ? ESCAPE '!'", contains(text)),
        _direct("d.order_id = ?", text),
        _direct(
            "d.order_id = (SELECT order_id FROM decisions WHERE id = ?) AND d.decision_id = ?", text, text
        ),
    ]
    starts = [("reference", text), ("reference", text.upper()), ("reference_key", key)]
    for column, start in dict.fromkeys([*starts, ("file_name", sql_lower(text))]):
        if start:
            found.append(_direct(f"d.{column} >= ? AND d.{column} < ?", *_range_of(start), by_period=True))
    for column in ("amount", "later_amount") if amounts else ():
        found.append(_direct(f"d.{column} IN ({marks(amounts)})", *amounts))
    if len(key) >= _SHORTEST_PART and key.isdecimal():
        found.append(
            _through("payee_id", "search_payees", f"account {_CONTAINS}", contains(account_key(text)))
        )
    elif len(key) >= _SHORTEST_PART:
        either = f"name {_CONTAINS} OR account >= ? AND account < ?"
        found.append(
            _through("payee_id", "search_payees", either, contains(key), *_range_of(account_key(text)))
        )
    return found


def sql_lower(text: str) -> str:
    """Lowers the case as SQL's `lower` does on both engines, which leave letters outside ASCII alone."""
    return text.translate(_ASCII_LOWER)


def _direct(condition: str, *parameters: str, by_period: bool = False) -> Mention:
    return Mention(condition, condition, parameters, by_period)


def _through(column: str, table: str, condition: str, *parameters: str | None) -> Mention:
    """The text is in a row of another table, whose id is in the column."""
    indexed = f"d.{column} IN (SELECT id FROM {table} WHERE {condition})"
    test = f"(SELECT CASE WHEN {condition} THEN 1 END FROM {table} WHERE id = d.{column}) = 1"
    # Without this, PostgreSQL may read the whole history before it learns that no such row exists.
    return Mention(indexed, test, parameters, possible=f"EXISTS (SELECT 1 FROM {table} WHERE {condition})")


def _range_of(start: str) -> tuple[str, str]:
    """Returns the bounds of all texts that start like this."""
    return start, start + "\U0010ffff"


def _spellings_of_amount(text: str) -> list[str]:
    """Lists every way in which a desk may have stored the amount. "1.250" is read as 1250 and as 1.25."""
    text = unicodedata.normalize("NFKC", text)
    if not (typed := re.fullmatch(rf"{_CURRENCY} ?(\d[\d.,' ’]{{0,24}}?)(?:[.,]-+)? ?{_CURRENCY}", text)):
        return []
    groups = re.split(r"[.,]", re.sub("[' ’]", "", typed[1]))
    readings = ["".join(groups[:-1]) + "." + groups[-1]] if len(groups) > 1 else []
    if len(groups) == 1 or len(groups[-1]) == 3:
        readings.append("".join(groups))
    amounts = [Decimal(reading) for reading in readings]
    # Format 1 kept an amount with as many decimals as it came with.
    spellings = ((amount, f"{amount:.{decimals}f}") for amount in amounts for decimals in range(5))
    return [spelling for amount, spelling in spellings if Decimal(spelling) == amount]
