"""Backup, restore and the move to a server. A backup is itself a local desk."""

from contextlib import closing
from pathlib import Path

from sigdesk.desk import upgrading
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.queue import Queue
from sigdesk.desk.records.roles import Roles
from sigdesk.desk.rules.permissions import STAFF, Permission
from sigdesk.drafts import replacing
from sigdesk.language import tr
from sigdesk.store.chain import Head
from sigdesk.store.copying import copying
from sigdesk.store.store import Store
from sigdesk.store.verifying import verify


def back_up(desk: Desk, path: Path) -> Head:
    """Copies a snapshot to a new file while others work. The file gets its name only once it verifies."""
    if path.exists():
        raise DeskError(tr("{} exists already, and a backup overwrites nothing").format(path))
    with desk.write(Permission.ADMINISTER) as tx:
        tx.log("backup")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as draft, closing(Store(draft, create=True, alone=True)) as target:
        with copying(desk.store, target):
            pass
        return _checked(target)


def move_desk(desk: Desk, url: str) -> Head:
    """Copies this local desk to an empty database on a server, and closes it to writing."""
    if desk.store.shared:
        raise DeskError(tr("this desk is on a server already"))
    with desk.write(Permission.ADMINISTER) as tx, closing(Store(url, create=True)) as target:
        if not target.shared:
            raise DeskError(tr("a desk moves to a URL that starts with postgresql://"))
        head = _copy_desk(desk.store, target, "desk.move")
        desk.settings.put(tx, "moved_to", target.name)
        tx.log("desk.moved")
    return head


def restore(backup: Path, location: str) -> Head:
    """Makes a new desk, local or on a server, from a backup of any format that verifies."""
    with closing(Store(backup, alone=True)) as source:
        _checked(source)
        with closing(Store(location, create=True)) as target:
            return _copy_desk(source, target, "desk.restore")


def _copy_desk(source: Store, target: Store, action: str) -> Head:
    had_passwords = upgrading.has_passwords(source)
    with copying(source, target) as tx:
        notices = upgrading.migrate(target)
        Queue(target).unclaim_all(tx)
        # Whoever puts a desk on a server can administer it. Of a desk that was local, they have every role.
        roles = Roles(target)
        for role in () if not target.shared else ("administrator",) if roles.by_login() else STAFF:
            roles.add(tx, target.login, role)
        tx.log(action)
    upgrading.finish(target, notices, had_passwords)
    return _checked(target)


def _checked(store: Store) -> Head:
    result = verify(store)
    if result.problem:
        raise DeskError(tr("the log of {} does not verify: {}").format(store.name, result.problem))
    return result.head
