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
_HOLDS = "like ? ESCAPE '!'"
_SHORTEST_PART = 3  # of a payee's name or account, since nearly every one holds any shorter text
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CURRENCY = r"[^\d\s.,-]{0,3}"


@dataclass(frozen=True)
class Mention:
    """The rows of `source` that meet `condition`. A row's `key` is its decisions' `link`."""

    link: str
    key: str
    source: str
    condition: str
    parameters: tuple[str | None, ...]

    @property
    def _keys(self) -> str:
        once = "DISTINCT" if self.source == "signatures" else ""  # a decision may have several
        return f"SELECT {once} {self.key} AS linked FROM {self.source} WHERE {self.condition}"

    def joined(self, alias: str) -> str:
        """Follows FROM. CROSS JOIN makes SQLite start from the mentions."""
        return f"({self._keys}) k CROSS JOIN decisions {alias} WHERE {alias}.{self.link} = k.linked"

    @property
    def all_ids(self) -> str:
        """Selects the ids of the decisions. It is quick where there are few, and can stop at a LIMIT."""
        return self._keys if self.link == "id" else f"SELECT m.id FROM {self.joined('m')}"

    @property
    def test(self) -> str:
        """Whether the decision `d` is one of them. It is quick where most are."""
        met = f"max(CASE WHEN {self.condition} THEN 1 ELSE 0 END)"  # out of WHERE, so it chooses no index
        return f"(SELECT {met} FROM {self.source} WHERE {self.key} = d.{self.link}) = 1"


def mentions(text: str) -> list[Mention]:
    """A blank text has none."""
    if not (text := storable(text).strip()[:MAX_NAME]):
        return []

    name, account, key = *search_patterns(text), name_key(text)
    amounts = _spellings_of_amount(text)
    if amounts and re.search(r",|\.\d\d?\D*$", text):  # the digits of "810,70" are no account's
        account, key = None, ""
    signatories = f"signatory_id IN (SELECT id FROM signatories WHERE search {_HOLDS})"
    files = "files f JOIN orders o ON o.file_id = f.id"
    found = [
        Mention("customer_id", "id", "customers", f"search {_HOLDS} OR search {_HOLDS}", (name, account)),
        Mention("id", "decision_id", "signatures", signatories, (name,)),
        Mention("id", "id", "notes", "note LIKE ? ESCAPE '!'", (contains(text),)),
        Mention("order_id", "o.id", files, *_starts("lower(f.name)", sql_lower(text))),
        Mention("id", "id", "decisions", "id = ? OR order_id = ?", (text, text)),
    ]
    starts = [("reference", text), ("reference", text.upper()), ("reference_key", key)]
    conditions, ranges = zip(*(_starts(*start) for start in dict.fromkeys(starts) if start[1]), strict=True)
    found.append(Mention("order_id", "id", "orders", " OR ".join(conditions), sum(ranges, ())))
    if amounts:
        is_amount = f"amount IN ({marks(amounts)})", tuple(amounts)
        found += [
            Mention("order_id", "id", "orders", *is_amount),
            Mention("id", "id", "payments", *is_amount),
        ]
    if len(key) >= _SHORTEST_PART and key.isdecimal():
        found.append(_part_of_payment("payee_account", account_key(text)))
    elif len(key) >= _SHORTEST_PART:
        found.append(_part_of_payment("payee_key", key))
        found.append(Mention("id", "id", "payments", *_starts("payee_account", account_key(text))))
    return found


def sql_lower(text: str) -> str:
    """As `lower` does on both engines, which leave letters outside ASCII alone."""
    return text.translate(_ASCII_LOWER)


def _starts(column: str, start: str) -> tuple[str, tuple[str, str]]:
    return f"{column} >= ? AND {column} < ?", (start, start + "\U0010ffff")


def _part_of_payment(column: str, part: str) -> Mention:
    """The comparison with '' has the engine read the narrow index, and not the table."""
    return Mention("id", "id", "payments", f"{column} > '' AND {column} {_HOLDS}", (contains(part),))


def _spellings_of_amount(text: str) -> list[str]:
    """Every way in which a desk may have stored the amount. "1.250" is read as 1250 and as 1.25."""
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
