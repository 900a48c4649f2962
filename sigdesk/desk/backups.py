"""Backup, restore and the move to a server. A backup is itself a local desk."""

from contextlib import closing
from pathlib import Path

from sigdesk.desk.errors import DeskError
from sigdesk.desk.part import Part
from sigdesk.desk.roles import ROLES, Permission
from sigdesk.language import tr
from sigdesk.store.chain import Head
from sigdesk.store.copying import copying
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id
from sigdesk.store.verifying import verify


class Backups(Part):
    def back_up(self, path: Path) -> Head:
        """One snapshot in one new file, taken while others work, and checked before it gets its name."""
        if path.exists():
            raise DeskError(tr("{} exists already, and a backup overwrites nothing").format(path))
        with self.desk.write(Permission.ADMINISTER) as tx:
            tx.log("backup")
        draft = path.with_name(f"{path.name}.{new_id()}.part")
        try:
            with closing(Store(draft, create=True, alone=True)) as target:
                with copying(self.store, target):
                    pass
                head = _checked(target)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return head

    def move(self, url: str) -> Head:
        """Copies this local desk to an empty database on a server, and closes it to writing."""
        if self.store.shared:
            raise DeskError(tr("this desk is on a server already"))
        with self.desk.write(Permission.ADMINISTER) as tx, closing(Store(url, create=True)) as target:
            if not target.shared:
                raise DeskError(tr("a desk moves to a URL that starts with postgresql://"))
            head = _transplant(self.store, target, "desk.move")
            self.desk.settings.put(tx, "moved_to", target.name)
            tx.log("desk.moved")
        return head


def restore(backup: Path, location: str) -> Head:
    """Makes a new desk, local or on a server, from a backup that verifies."""
    with closing(Store(backup, alone=True)) as source:
        _checked(source)
        with closing(Store(location, create=True)) as target:
            return _transplant(source, target, "desk.restore")


def _transplant(source: Store, target: Store, action: str) -> Head:
    with copying(source, target) as tx, target.migrating():
        tx.execute(
            "UPDATE queue SET claim = NULL, claimed_by = NULL, claimed_until = NULL, preparing_until = NULL"
        )
        if target.shared:
            _give_roles(tx, target)
        tx.log(action)
    return _checked(target)


def _give_roles(tx: Transaction, store: Store) -> None:
    """Whoever puts a desk on a server can administer it; of a desk that was local, they have every role."""
    held = {(row["login"], row["role"]) for row in store.query("SELECT login, role FROM roles")}
    for role in ("administrator",) if held else ROLES:
        if (store.login, role) not in held:
            tx.insert("roles", login=store.login, role=role)


def _checked(store: Store) -> Head:
    verdict = verify(store)
    if verdict.problem:
        raise DeskError(tr("the log of {} does not verify: {}").format(store.name, verdict.problem))
    return verdict.head
