"""The call-backs that were made."""

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import payment_from
from sigdesk.desk.rules.calls import CALLED_ABOUT, Call
from sigdesk.store.transaction import Transaction

_OWN = ("at", "caller", "number", "reached", "answer", "note")


class Calls(Records):
    def of(self, order_id: str) -> tuple[Call, ...]:
        """Lists an order's calls, oldest first."""
        rows = self.store.query("SELECT * FROM calls WHERE order_id = ? ORDER BY at, id", (order_id,))
        return tuple(Call(**{name: row[name] for name in _OWN}, payment=payment_from(row)) for row in rows)

    def add(self, tx: Transaction, order_id: str, call: Call) -> str:
        about = {name: getattr(call.payment, name) for name in CALLED_ABOUT}
        return tx.insert("calls", order_id=order_id, **about, **{name: getattr(call, name) for name in _OWN})
