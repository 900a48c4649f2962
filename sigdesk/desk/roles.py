"""Who may do what. A local desk's one user holds every role."""

from enum import Enum

from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.part import Part

ROLES = ("operator", "supervisor", "qa", "evaluator", "administrator")


class Permission(Enum):
    """Each is what it allows, in words, and the roles that have it."""

    READ = "read this desk", ROLES
    RECEIVE = "add and prepare orders", ("operator", "supervisor", "administrator")
    DECIDE = "decide orders", ("operator", "supervisor")
    ENROL = "change customers and specimens", ("operator", "supervisor")
    SUPERVISE = "do this", ("supervisor",)
    REVIEW = "sample decisions and take second looks", ("qa",)
    RECORD_TRUTH = "record the truth", ("qa", "supervisor")
    EXPORT = "export", ("qa", "supervisor")
    AUDIT = "check the log", ("qa", "supervisor", "administrator")
    STUDY = "run studies", ("evaluator",)
    APPROVE = "be the second person", ("supervisor", "administrator")
    ADMINISTER = "administer this desk", ("administrator",)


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
                f"{self.store.login} has no role on {self.store.name}; "
                "an administrator gives one with `sigdesk admin grant`"
            )
        raise NotAllowed(f"{self.store.login} may not {what}: that takes the role {' or '.join(roles)}")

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
                raise DeskError(f"{login} does not have the role {role}")
            if role == "administrator" and sum(role in held for held in self.by_login().values()) == 1:
                raise DeskError(f"{login} is the last administrator: grant the role to someone else first")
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
            raise DeskError("a local desk has one user, with every role; roles are for a desk on a server")

    def _find(self, login: str, role: str) -> str | None:
        self._need_server()
        if role not in ROLES:
            raise DeskError(f"there is no role {role!r}: choose from {', '.join(ROLES)}")
        if not login.strip():
            raise DeskError("the login is empty")
        return self.store.value("SELECT id FROM roles WHERE login = ? AND role = ?", (login, role))
