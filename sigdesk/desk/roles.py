"""Who may do what. A local desk's one user holds every role."""

from enum import Enum

from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.part import Part
from sigdesk.language import tr

ROLES = ("operator", "supervisor", "qa", "evaluator", "administrator")


class Permission(Enum):
    """Each is what it allows, in words, and the roles that have it."""

    READ = tr("read this desk"), ROLES
    RECEIVE = tr("add and prepare orders"), ("operator", "supervisor", "administrator")
    DECIDE = tr("decide orders"), ("operator", "supervisor")
    ENROL = tr("change customers and specimens"), ("operator", "supervisor")
    SUPERVISE = tr("do this"), ("supervisor",)
    REVIEW = tr("sample decisions and take second looks"), ("qa",)
    RECORD_TRUTH = tr("record the truth"), ("qa", "supervisor")
    EXPORT = tr("export"), ("qa", "supervisor")
    AUDIT = tr("check the log"), ("qa", "supervisor", "administrator")
    STUDY = tr("run studies"), ("evaluator",)
    APPROVE = tr("be the second person"), ("supervisor", "administrator")
    ADMINISTER = tr("administer this desk"), ("administrator",)


class Roles(Part):
    def mine(self) -> tuple[str, ...]:
        if not self.store.shared:
            return ROLES
        held = self.store.column("SELECT role FROM roles WHERE login = ?", (self.store.login,))
        return tuple(role for role in ROLES if role in held)

    def may(self, permission: Permission) -> bool:
        return not set(permission.value[1]).isdisjoint(self.mine())

    def require(self, permission: Permission) -> None:
        if self.may(permission):
            return
        what, roles = permission.value
        if not self.mine():
            raise NotAllowed(
                tr("{} has no role on {}; an administrator gives one with `sigdesk admin grant`").format(
                    self.store.login, self.store.name
                )
            )
        raise NotAllowed(
            tr("{} may not {}: that takes the role {}").format(self.store.login, what, " or ".join(roles))
        )

    def by_login(self) -> dict[str, list[str]]:
        self.require(Permission.READ)
        held: dict[str, list[str]] = {}
        for row in self.store.query("SELECT login, role FROM roles ORDER BY login, role"):
            held.setdefault(row["login"], []).append(row["role"])
        return held

    def grant(self, login: str, role: str) -> None:
        with self.desk.write(Permission.ADMINISTER) as tx:
            if self._find(login, role) is None:
                tx.log("role.grant", tx.insert("roles", login=login, role=role), login=login, role=role)

    def revoke(self, login: str, role: str) -> None:
        with self.desk.write(Permission.ADMINISTER) as tx:
            tx.lock("roles")
            if (row_id := self._find(login, role)) is None:
                raise DeskError(tr("{} does not have the role {}").format(login, role))
            if role == "administrator" and sum(role in held for held in self.by_login().values()) == 1:
                raise DeskError(
                    tr("{} is the last administrator: grant the role to someone else first").format(login)
                )
            tx.erase("roles", row_id)
            tx.log("role.revoke", row_id, login=login, role=role)

    def allow(self, group: str) -> None:
        """Gives a role of the database server the grants that its members need to use the desk."""
        self._need_server()
        with self.desk.write(Permission.ADMINISTER) as tx:
            self.store.call(self.store.engine.grant, group)  # type: ignore[attr-defined]
            tx.log("role.allow", group=group)

    def _need_server(self) -> None:
        if not self.store.shared:
            raise DeskError(
                tr("a local desk has one user, with every role; roles are for a desk on a server")
            )

    def _find(self, login: str, role: str) -> str | None:
        self._need_server()
        if role not in ROLES:
            raise DeskError(tr("there is no role {!r}: choose from {}").format(role, ", ".join(ROLES)))
        if not login.strip():
            raise DeskError(tr("the login is empty"))
        return self.store.value("SELECT id FROM roles WHERE login = ? AND role = ?", (login, role))
