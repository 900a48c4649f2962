"""Changes settings, the trust list and roles."""

from collections.abc import Sequence

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.permissions import ROLES, Permission
from sigdesk.desk.rules.settings import SETTINGS, parse_setting
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction


def change_setting(desk: Desk, key: str, value: bool | int | str) -> bool:
    """Sets a value, which may be text as the user typed it. Returns False if it waits for a second person."""
    parsed = parse_setting(key, str(value).strip())
    with desk.write(Permission.ADMINISTER) as tx:
        if parsed == desk.settings.get(key):
            return True
        summary = tr("Change the setting {} to {}").format(
            key, {True: "on", False: "off"}[parsed] if isinstance(parsed, bool) else parsed
        )
        done = not SETTINGS[key].guarded or desk.approvals.request(
            tx, "setting", key, summary, key=key, value=parsed
        )
        if done:
            apply_setting(desk, tx, key, parsed)
    return done


def apply_setting(desk: Desk, tx: Transaction, key: str, value: bool | int | str) -> None:
    desk.settings.put(tx, key, value)
    tx.log("setting.change", key, value=value)


def set_trust_list(desk: Desk, certificates: Sequence[str], names: Sequence[str]) -> bool:
    """Replaces the PEM certificates that digital signatures are checked against. False if it waits."""
    with desk.write(Permission.ADMINISTER) as tx:
        summary = tr("Trust digital signatures that come from: {}").format(", ".join(names) or "–")
        if done := desk.approvals.request(tx, "trust-list", "", summary, certificates=list(certificates)):
            apply_trust_list(desk, tx, list(certificates))
    return done


def apply_trust_list(desk: Desk, tx: Transaction, certificates: list[str]) -> None:
    desk.settings.put(tx, "trust_list", certificates)
    desk.queue.outdate(tx)
    tx.log("setting.trust-list", count=len(certificates))


def grant_role(desk: Desk, login: str, role: str) -> None:
    with desk.write(Permission.ADMINISTER) as tx:
        _check_role(desk, role)
        if not desk.store.call(desk.store.engine.has_login, login):
            raise DeskError(tr("the server has no login {!r}: create it there first").format(login))
        if not desk.roles.find(login, role):
            tx.log("role.grant", desk.roles.add(tx, login, role), login=login, role=role)


def revoke_role(desk: Desk, login: str, role: str) -> None:
    with desk.write(Permission.ADMINISTER) as tx:
        _check_role(desk, role)
        tx.lock("roles")
        if (row_id := desk.roles.find(login, role)) is None:
            raise DeskError(tr("{} does not have the role {}").format(login, role))
        if role == "administrator" and sum(role in held for held in desk.roles.by_login().values()) == 1:
            raise DeskError(
                tr("{} is the last administrator: grant the role to someone else first").format(login)
            )
        desk.roles.remove(tx, row_id)
        tx.log("role.revoke", row_id, login=login, role=role)


def allow_group(desk: Desk, group: str) -> None:
    """Gives a role of the database server the grants that its members need to use the desk."""
    with desk.write(Permission.ADMINISTER) as tx:
        _need_server(desk)
        desk.store.call(desk.store.engine.grant, group)
        tx.log("role.allow", group=group)


def _need_server(desk: Desk) -> None:
    if not desk.store.shared:
        raise DeskError(tr("a local desk has one user, with every role; roles are for a desk on a server"))


def _check_role(desk: Desk, role: str) -> None:
    _need_server(desk)
    if role not in ROLES:
        raise DeskError(tr("there is no role {!r}: choose from {}").format(role, ", ".join(ROLES)))
