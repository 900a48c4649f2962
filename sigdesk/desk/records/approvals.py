"""Changes that wait for a second person."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from sigdesk.desk.records.base import Records, columns_of
from sigdesk.desk.records.settings import Settings
from sigdesk.store.transaction import Transaction

Kind = Literal[
    "specimens", "account", "mandate", "signatory", "phones",
    "setting", "trust-list", "calibration", "erasure", "retention", "study-package",
]  # fmt: skip
# These change who can sign for a customer, and only a supervisor approves them.
ABOUT_SIGNING: tuple[Kind, ...] = ("specimens", "account", "mandate", "signatory", "phones")
State = Literal["waiting", "approved", "declined"]


@dataclass(frozen=True)
class Approval:
    id: str
    kind: Kind
    subject: str
    customer_id: str | None
    summary: str
    state: State
    requested_by: str
    requested_at: str
    answered_by: str


class Approvals(Records):
    def get(self, approval_id: str) -> Approval:
        return self._select("id = ?", self._row("approvals", approval_id)["id"])[0]

    def waiting(self, subject: str | None = None) -> list[Approval]:
        if subject is None:
            return self._select("state = 'waiting' ORDER BY id")
        return self._select("state = 'waiting' AND subject = ? ORDER BY id", subject)

    def latest(self, kind: Kind, subject: str) -> Approval | None:
        return next(
            iter(self._select("kind = ? AND subject = ? ORDER BY id DESC LIMIT 1", kind, subject)), None
        )

    def change(self, approval_id: str) -> dict[str, Any]:
        """Returns the requested change, as the arguments of the action that carries it out."""
        return json.loads(self._row("approvals", approval_id)["change"])

    def request(
        self,
        tx: Transaction,
        kind: Kind,
        subject: str,
        summary: str,
        customer_id: str | None = None,
        **change: Any,
    ) -> bool:
        """Returns True if the desk needs no second person. Otherwise asks for one, and returns False."""
        if not Settings(self.store).second_person:
            return True
        same_kind = (waiting for waiting in self.waiting(subject) if waiting.kind == kind)
        if json.loads(json.dumps(change)) not in (self.change(waiting.id) for waiting in same_kind):
            about = {"kind": kind, "subject": subject, "customer_id": customer_id, "summary": summary}
            asked = {"state": "waiting", "requested_by": self.store.login, "requested_at": tx.now}
            tx.log("approval.request", tx.insert("approvals", change=change, **about, **asked), kind=kind)
        return False

    def update(self, tx: Transaction, approval_id: str, **values: Any) -> None:
        tx.update("approvals", approval_id, **values)

    def _select(self, where: str, *parameters: str) -> list[Approval]:
        rows = self.store.query(f"SELECT {columns_of(Approval)} FROM approvals WHERE {where}", parameters)
        return [Approval(**row) for row in rows]
