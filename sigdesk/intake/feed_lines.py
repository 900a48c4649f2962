"""Reads back the feed's lines, as the payment system kept them."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sigdesk.desk.records.outcomes import Outcome
from sigdesk.desk.rules.facts import stored_value
from sigdesk.errors import SigdeskError
from sigdesk.store.values import timestamp
from sigdesk.tables import read_table

_NEEDED = ("at", "order_id", "outcome", "decision_id")
_TEXTS = [name for name in Outcome._fields if name not in ("cursor", "reversal")]


def read_feed_lines(path: Path) -> list[Outcome]:
    """Reads JSON Lines, CSV or XLSX. One line that cannot be read refuses the whole file."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        table = read_table(path, _NEEDED, [name for name in _TEXTS if name not in _NEEDED])
        records: list[Any] = [(row.number, {name: row[name] for name in _TEXTS}) for row in table]
    else:
        lines = enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1)
        records = [(number, line) for number, line in lines if line.strip()]
    outcomes = []
    for number, record in records:
        try:
            outcomes.append(_outcome(json.loads(record) if isinstance(record, str) else record))
        except (ValueError, ArithmeticError, AttributeError) as error:
            raise SigdeskError(f"{path.name}, line {number}, is not a line of the feed: {error}") from None
    return outcomes


def _outcome(record: dict[str, Any]) -> Outcome:
    texts = {name: str(record.get(name) or "").strip() for name in _TEXTS}
    if missing := [name for name in _NEEDED if not texts[name]]:
        raise ValueError(f"it has no {missing[0]}")
    if (outcome := texts["outcome"].lower()) not in ("accept", "reject"):
        raise ValueError("its outcome is neither accept nor reject")
    moment = datetime.fromisoformat(texts["at"])
    at = timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))  # a workbook holds no zone
    texts |= {"at": at, "outcome": outcome, "amount": stored_value("amount", texts["amount"])}
    return Outcome(cursor=0, reversal=False, **texts)
