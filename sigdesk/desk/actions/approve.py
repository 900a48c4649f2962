"""The second person's answer to a change that waits."""

from collections.abc import Callable

from sigdesk.desk.actions import administer, customers, enrol, erase, install_models
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.records.approvals import ABOUT_SIGNING, Approval, Kind, State
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction

# Each takes the desk, the transaction, the customer's id if there is one, and the stored change.
_CARRY_OUT: dict[Kind, Callable[..., None]] = {
    "specimens": enrol.apply_specimens,
    "account": customers.apply_account,
    "mandate": customers.apply_mandate,
    "signatory": customers.apply_signatory,
    "phones": customers.apply_phones,
    "setting": administer.apply_setting,
    "trust-list": administer.apply_trust_list,
    "calibration": install_models.apply_calibration,
    "erasure": erase.apply_erasure,
    "retention": erase.apply_retention,
}


def approve(desk: Desk, approval_id: str) -> None:
    with desk.write(Permission.APPROVE) as tx:
        approval = _answer(desk, tx, approval_id, "approved")
        if approval.requested_by == desk.login:
            raise NotAllowed(tr("you asked for this change, so someone else must approve it"))
        if approval.kind in ABOUT_SIGNING:
            desk.require(Permission.SUPERVISE)
        if carry_out := _CARRY_OUT.get(approval.kind):  # a study's package is written by whoever asked for it
            carry_out(desk, tx, *filter(None, [approval.customer_id]), **desk.approvals.change(approval_id))


def decline(desk: Desk, approval_id: str) -> None:
    """Refuses a change as the second person, or withdraws one's own request."""
    with desk.write(Permission.READ) as tx:
        if _answer(desk, tx, approval_id, "declined").requested_by != desk.login:
            desk.require(Permission.APPROVE)
        for specimen_id in desk.approvals.change(approval_id).get("activate", ()):
            desk.specimens.set_state(tx, [specimen_id], "declined")
            tx.log("specimen.decline", specimen_id)


def _answer(desk: Desk, tx: Transaction, approval_id: str, state: State) -> Approval:
    tx.lock(approval_id)
    approval = desk.approvals.get(approval_id)
    if approval.state == "approved":
        raise DeskError(tr("that request was approved already, by {}").format(approval.answered_by))
    if approval.state == "declined":
        raise DeskError(tr("that request was declined already, by {}").format(approval.answered_by))
    desk.approvals.update(tx, approval_id, state=state, answered_by=desk.login)
    tx.log(f"approval.{state}", approval_id, kind=approval.kind, requested_by=approval.requested_by)
    return approval
