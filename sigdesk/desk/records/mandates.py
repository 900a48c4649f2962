"""Mandates, in versions. None is changed, since decisions name them."""

import json

from sigdesk.desk.records.base import Records
from sigdesk.desk.rules.mandates import Mandate, MandateVersion
from sigdesk.store.table import Row
from sigdesk.store.transaction import Transaction


class Mandates(Records):
    def get(self, mandate_id: str) -> MandateVersion:
        return _version(self._row("mandates", mandate_id))

    def versions(self, customer_id: str) -> list[MandateVersion]:
        """Lists every mandate that the customer and their accounts have had, oldest first."""
        return [_version(row) for row in self._rows(customer_id) if row["terms"]]

    def in_force(self, customer_id: str) -> list[MandateVersion]:
        """Lists the customer's mandate, and then those of the accounts that have their own."""
        latest = {row["account"]: row for row in self._rows(customer_id)}
        own = _version(latest.pop("")) if "" in latest else MandateVersion()
        return [own, *(_version(row) for row in latest.values() if row["terms"])]

    def add(self, tx: Transaction, customer_id: str, account: str, mandate: Mandate | None) -> str:
        """Adds a version. With None, an account goes back to the customer's mandate."""
        return tx.insert(
            "mandates",
            customer_id=customer_id,
            account=account,
            version=len(self._rows(customer_id)) + 1,
            terms=mandate and mandate.to_json(),
            set_by=self.store.login,
            set_at=tx.now,
        )

    def _rows(self, customer_id: str) -> list[Row]:
        return self.store.query(
            "SELECT * FROM mandates WHERE customer_id = ? ORDER BY version", (customer_id,)
        )


def _version(row: Row) -> MandateVersion:
    about = (row[name] for name in ("id", "account", "version", "set_by", "set_at"))
    return MandateVersion(Mandate.from_json(json.loads(row["terms"])), *about)
