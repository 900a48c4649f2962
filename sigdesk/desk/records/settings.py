"""The desk's settings. Besides those in SETTINGS, the desk keeps values of its own here."""

import json
from datetime import timedelta
from typing import Any, NamedTuple

from sigdesk.desk.records.base import Records
from sigdesk.desk.rules.calls import CallLimits
from sigdesk.desk.rules.settings import SETTINGS
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import timestamp

_CLOCK_SLACK = timedelta(minutes=1)


class Lease(NamedTuple):
    """A lease holds from now to `latest`. One that ends later was taken while the clock was fast."""

    now: str
    until: str  # for a lease that is taken now
    latest: str

    def holds(self, until: str | None) -> bool:
        return self.now < (until or "") <= self.latest


class Settings(Records):
    def get(self, key: str) -> Any:
        return self.get_all(key)[0]

    def get_all(self, *keys: str) -> list[Any]:
        rows = self.store.query(f"SELECT id, value FROM settings WHERE id IN ({marks(keys)})", keys)
        stored = {row["id"]: json.loads(row["value"]) for row in rows if row["value"] is not None}
        return [stored.get(key, SETTINGS[key].default if key in SETTINGS else None) for key in keys]

    def put(self, tx: Transaction, key: str, value: Any) -> None:
        if self.store.value("SELECT 1 FROM settings WHERE id = ?", (key,)):
            tx.update("settings", key, value=value)
        else:
            tx.insert("settings", id=key, value=value)

    @property
    def second_person(self) -> bool:
        return self.store.shared and self.get("second_person")

    def days_ago(self, key: str) -> str:
        """Returns the time that lies as many days back as the setting says."""
        now, days = self.store.together(self.store.time, lambda: self.get(key))
        return timestamp(now - timedelta(days))

    def lease(self) -> Lease:
        now, seconds = self.store.together(self.store.time, lambda: self.get("lease_seconds"))
        length = timedelta(seconds=seconds)
        return Lease(*map(timestamp, (now, now + length, now + length + _CLOCK_SLACK)))

    def call_limits(self) -> CallLimits:
        return CallLimits(*self.get_all("call_back_above", "call_back_new_payee_above", "call_back_currency"))
