"""The accepted signatures that may stand beside a signatory's specimens. They must be hard to poison."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sigdesk.desk.records.base import Records
from sigdesk.desk.records.decisions import SUPERSEDED, TRUTH
from sigdesk.desk.records.settings import Settings
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction

_DEPTH = 1000  # of the customer's decisions; without a bound, one who seldom signs would be slow to score
_COLUMNS = "s.id, s.order_id, s.signatory_id, s.raw AS image, d.at, s.specimen_ids"
# A person accepted it, nothing was flagged, the specimens alone did not call it a mismatch, and it stands.
# With "by_model = 0" SQLite would walk that index, and not the customer's.
_UNDISPUTED = f"""
    s.decision_id = d.id AND d.decision = 'accept' AND d.pending = 0 AND d.by_model <> 1 AND d.flags = ''
    AND s.reasons = '[]' AND coalesce(s.alone_band, s.band) IN ('match', 'unsure')
    AND coalesce(d.obstacles, '') NOT LIKE '%pasted%'
    AND NOT {SUPERSEDED} AND coalesce({TRUTH}, 'genuine') = 'genuine'
    AND NOT EXISTS (SELECT 1 FROM queue q WHERE q.id = d.order_id)
    AND NOT EXISTS (SELECT 1 FROM calls k WHERE k.order_id = d.order_id AND k.answer = 'denied')
    AND NOT EXISTS (SELECT 1 FROM struck_signatures x WHERE x.id = s.id)
"""
_BOTH = "decisions d CROSS JOIN signatures s"  # CROSS JOIN makes SQLite keep this order


@dataclass(frozen=True)
class PastSignature:
    id: str
    order_id: str
    signatory_id: str
    image: str  # for `desk.image`
    at: str  # when it was accepted
    specimen_ids: tuple[str, ...]  # those that it was judged against


class PastSignatures(Records):
    def of(self, customer_id: str, signatory_id: str, limit: int) -> list[PastSignature]:
        """Lists those that have stood for `history_days`, or that a call-back confirmed, newest first."""
        theirs = f"s.signatory_id = ? AND {_UNDISPUTED}"
        old_enough = [customer_id, Settings(self.store).days_ago("history_days")]
        earliest = (
            "SELECT at FROM decisions WHERE customer_id = ? AND at <= ? ORDER BY at DESC LIMIT 1 OFFSET ?"
        )
        aged = self._select(
            f"{_BOTH} WHERE d.customer_id = ? AND d.at <= ? AND d.at >= coalesce(({earliest}), '') "
            f"AND {theirs} ORDER BY d.at DESC LIMIT ?",
            [*old_enough, *old_enough, _DEPTH, signatory_id, limit],
        )
        confirmed = self._select(
            f"calls c CROSS JOIN {_BOTH} WHERE c.customer_id = ? AND c.answer = 'confirmed' "
            f"AND d.order_id = c.order_id AND {theirs} ORDER BY c.at DESC LIMIT ?",
            [customer_id, signatory_id, limit],
        )
        by_image = {past.image: past for past in aged + confirmed}
        return sorted(by_image.values(), key=lambda past: past.at, reverse=True)[:limit]

    def get_all(self, ids: Sequence[str]) -> list[PastSignature]:
        """Returns them in the order given, whether or not they still count. Erased ones are left out."""
        where = f"signatures s CROSS JOIN decisions d WHERE s.id IN ({marks(ids)}) AND d.id = s.decision_id"
        found = {past.id: past for past in self._select(where, ids)}
        return [found[past_id] for past_id in ids if past_id in found]

    def are_undisputed(self, ids: Sequence[str]) -> bool:
        where = f"signatures s CROSS JOIN decisions d WHERE s.id IN ({marks(ids)}) AND {_UNDISPUTED}"
        return not ids or len(self._select(where, ids)) == len(ids)

    def strike(self, tx: Transaction, past_id: str) -> None:
        tx.insert("struck_signatures", id=past_id, struck_by=self.store.login, at=tx.now)

    def _select(self, source: str, parameters: Sequence[Any]) -> list[PastSignature]:
        rows = self.store.query(f"SELECT {_COLUMNS} FROM {source}", parameters)
        for row in rows:
            row["specimen_ids"] = tuple(json.loads(row["specimen_ids"]))
        return [PastSignature(**row) for row in rows]
