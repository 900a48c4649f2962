"""Changes that wait for a second person on a team desk, and happen at once on a local one."""

import json
from dataclasses import dataclass, fields
from typing import Any, Literal

from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction

Kind = Literal["specimens", "erasure", "retention", "study-package"]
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


_SELECT = f"SELECT {', '.join(field.name for field in fields(Approval))} FROM approvals"


class Approvals(Part):
    def waiting(self) -> list[Approval]:
        self.desk.require(Permission.READ)
        return [Approval(**row) for row in self.store.query(f"{_SELECT} WHERE state = 'waiting' ORDER BY id")]

    def latest(self, kind: Kind, subject: str) -> Approval | None:
        row = self.store.one(
            f"{_SELECT} WHERE kind = ? AND subject = ? ORDER BY id DESC LIMIT 1", (kind, subject)
        )
        return Approval(**row) if row else None

    def is_waiting(self, kind: Kind, subject: str) -> bool:
        sql = "SELECT 1 FROM approvals WHERE kind = ? AND subject = ? AND state = 'waiting'"
        return bool(self.store.value(sql, (kind, subject)))

    def change(self, approval_id: str) -> dict[str, Any]:
        """What would be done; for specimens, the ids to "activate" and to "revoke", or an "account"."""
        return json.loads(self._row("approvals", approval_id, "request")["change"])

    def request(
        self,
        tx: Transaction,
        kind: Kind,
        subject: str,
        summary: str,
        customer_id: str | None = None,
        **change: Any,
    ) -> bool:
        """True if no second person is needed and the change was made; false if it now waits."""
        if not self.desk.settings.second_person:
            self._carry_out(tx, kind, customer_id, change)
            return True
        approval_id = tx.insert(
            "approvals",
            kind=kind,
            subject=subject,
            customer_id=customer_id,
            summary=summary,
            change=change,
            state="waiting",
            requested_by=self.store.login,
            requested_at=tx.now,
        )
        tx.log("approval.request", approval_id, kind=kind)
        return False

    def approve(self, approval_id: str) -> None:
        with self.desk.write(Permission.APPROVE) as tx:
            row = self._answer(tx, approval_id, "approved")
            if row["requested_by"] == self.store.login:
                raise NotAllowed(tr("you asked for this change, so someone else must approve it"))
            if row["kind"] == "specimens":
                self.desk.require(Permission.SUPERVISE)
            self._carry_out(tx, row["kind"], row["customer_id"], json.loads(row["change"]))

    def decline(self, approval_id: str) -> None:
        """The second person's no, or the requester's withdrawal."""
        with self.desk.write(Permission.READ) as tx:
            row = self._answer(tx, approval_id, "declined")
            if row["requested_by"] != self.store.login:
                self.desk.require(Permission.APPROVE)
            for specimen_id in json.loads(row["change"]).get("activate", ()):
                tx.update("specimens", specimen_id, state="declined")
                tx.log("specimen.decline", specimen_id)

    def _answer(self, tx: Transaction, approval_id: str, state: State) -> dict[str, Any]:
        tx.lock(approval_id)
        row = self._row("approvals", approval_id, "request")
        if row["state"] != "waiting":
            raise DeskError(tr("that request was {} already, by {}").format(row["state"], row["answered_by"]))
        tx.update("approvals", approval_id, state=state, answered_by=self.store.login)
        tx.log(f"approval.{state}", approval_id, kind=row["kind"], requested_by=row["requested_by"])
        return row

    def _carry_out(
        self, tx: Transaction, kind: Kind, customer_id: str | None, change: dict[str, Any]
    ) -> None:
        if kind == "specimens" and customer_id and "account" in change:
            self.desk.customers.apply_account(tx, customer_id, **change)
        elif kind == "specimens" and customer_id:
            self.desk.specimens.apply(tx, customer_id, **change)
        elif kind == "erasure" and customer_id:
            self.desk.erasure.remove_customer(tx, customer_id)
        elif kind == "retention":
            self.desk.erasure.remove_expired(tx, **change)
