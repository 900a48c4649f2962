"""Which login has which role. A local desk's one user holds them all."""

from sigdesk.desk.records.base import Records
from sigdesk.desk.rules.permissions import ROLES, STAFF, Permission
from sigdesk.store.transaction import Transaction


class Roles(Records):
    def mine(self) -> tuple[str, ...]:
        if not self.store.shared:
            return STAFF
        held = self.store.column("SELECT role FROM roles WHERE login = ?", (self.store.login,))
        return tuple(role for role in ROLES if role in held)

    def may(self, permission: Permission) -> bool:
        return permission.is_held_by(self.mine())

    def by_login(self) -> dict[str, list[str]]:
        held: dict[str, list[str]] = {}
        for row in self.store.query("SELECT login, role FROM roles ORDER BY login, role"):
            held.setdefault(row["login"], []).append(row["role"])
        return held

    def find(self, login: str, role: str) -> str | None:
        return self.store.value("SELECT id FROM roles WHERE login = ? AND role = ?", (login, role))

    def add(self, tx: Transaction, login: str, role: str) -> str:
        return self.find(login, role) or tx.insert("roles", login=login, role=role)

    def remove(self, tx: Transaction, row_id: str) -> None:
        tx.erase("roles", row_id)
