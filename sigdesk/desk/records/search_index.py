"""Keeps the tables that the history is searched in. They only copy other rows, and are not logged."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from sigdesk.desk.records.base import Records
from sigdesk.store.table import chunks, marks
from sigdesk.store.transaction import Transaction

_PAYEE_ID = "nullif(p.payee_key || '/' || p.payee_account, '/')"
_COLUMNS = {
    "id": "coalesce(s.id, d.id)",
    "decision_id": "d.id",
    "period": "substr(d.at, 1, 9)",
    **{name: f"d.{name}" for name in ("order_id", "at", "by_model", "operator", "band", "decision")},
    **{name: f"d.{name}" for name in ("disagrees", "channel", "customer_id")},
    "signatory_id": "s.signatory_id",
    "note_id": "n.id",
    "payee_id": _PAYEE_ID,
    "amount": "coalesce(p.amount, o.amount)",
    "later_amount": "CASE WHEN o.amount <> p.amount THEN o.amount END",
    "reference": "o.reference",
    "reference_key": "o.reference_key",
    "file_name": "lower(f.name)",
}
_ADD_ROWS = f"""
    INSERT INTO search_rows ({", ".join(_COLUMNS)}) SELECT {", ".join(_COLUMNS.values())}
    FROM decisions d LEFT JOIN signatures s ON s.decision_id = d.id LEFT JOIN notes n ON n.id = d.id
    LEFT JOIN payments p ON p.id = d.id LEFT JOIN orders o ON o.id = d.order_id
    LEFT JOIN files f ON f.id = o.file_id WHERE {{}}
"""
_ADD_PAYEES = f"""
    INSERT INTO search_payees (id, name, account) SELECT DISTINCT {_PAYEE_ID}, p.payee_key, p.payee_account
    FROM payments p WHERE {_PAYEE_ID} IS NOT NULL AND {{}} ON CONFLICT DO NOTHING
"""
_DECISIONS_A_STEP = 100_000


class SearchIndex(Records):
    def refresh(self, tx: Transaction, order_ids: Sequence[str]) -> None:
        """Copies these orders' decisions anew, as the transaction leaves them. Call it for any change."""
        for ids in chunks(order_ids):
            of_orders = f"order_id IN ({marks(ids)})"
            tx.execute_last(f"DELETE FROM search_rows WHERE {of_orders}", ids)
            tx.execute_last(_ADD_ROWS.format(f"d.{of_orders}"), ids)
            tx.execute_last(_ADD_PAYEES.format(f"p.{of_orders}"), ids)

    def drop_unused_payees(self, tx: Transaction) -> None:
        tx.execute_last(
            "DELETE FROM search_payees "
            "WHERE NOT EXISTS (SELECT 1 FROM search_rows WHERE payee_id = search_payees.id)"
        )

    def periods(self) -> list[str]:
        """Lists the periods of every year that the history spans. "2027-01-1" is 10 to 19 January."""
        first, last = self.store.together(
            *(partial(self.store.value, f"SELECT {end}(at) FROM decisions") for end in ("min", "max"))
        )
        years = range(int(first[:4]), int(last[:4]) + 1) if first else ()
        return [f"{year}-{month:02}-{tens}" for year in years for month in range(1, 13) for tens in range(4)]

    def filling_steps(self) -> Iterator[Callable[[], None]]:
        """Yields the steps that fill the empty tables from a desk's whole history."""
        starts = [""]
        following = "SELECT id FROM decisions WHERE id >= ? ORDER BY id LIMIT 1 OFFSET ?"
        while start := self.store.value(following, (starts[-1], _DECISIONS_A_STEP)):
            starts.append(start)
        for ends in pairwise([*starts, "~"]):
            yield partial(self.store.execute, _ADD_ROWS.format("d.id >= ? AND d.id < ?"), ends)
        yield partial(self.store.execute, _ADD_PAYEES.format("1 = 1"))
