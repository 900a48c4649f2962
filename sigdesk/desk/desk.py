"""A desk: one bank's data, and the rules for changing it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs

from sigdesk.desk.approvals import Approvals
from sigdesk.desk.backups import Backups
from sigdesk.desk.customers import Customers
from sigdesk.desk.decisions import Decisions
from sigdesk.desk.erasure import Erasure
from sigdesk.desk.errors import DeskError
from sigdesk.desk.files import Files
from sigdesk.desk.history import History
from sigdesk.desk.models import Models
from sigdesk.desk.orders import Orders
from sigdesk.desk.preparations import Preparations
from sigdesk.desk.queue import Queue
from sigdesk.desk.review import Review
from sigdesk.desk.roles import ROLES, Permission, Roles
from sigdesk.desk.scoring import Scoring
from sigdesk.desk.settings import Settings
from sigdesk.desk.specimens import Specimens
from sigdesk.desk.straight_through import StraightThrough
from sigdesk.language import tr
from sigdesk.store.chain import SELECT_ENTRIES, Entry, Head
from sigdesk.store.schema import FORMAT
from sigdesk.store.store import FILE_IN_FOLDER, Store
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id
from sigdesk.store.verifying import Progress, Verdict, verify
from sigdesk.vision.image import Image, decode_png

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier


def default_location() -> str:
    own = platformdirs.user_data_path("sigdesk", appauthor=False) / FILE_IN_FOLDER
    return os.environ.get("SIGDESK_DESK") or str(own)


class Desk:
    """Any thread may use it, each on a connection of its own. Claims belong to the Desk object."""

    def __init__(
        self, location: str | Path | None = None, *, create: bool = False, threads: int | None = None
    ) -> None:
        """`create` makes a missing desk. `threads` is for its Verifier: 1 in a background worker."""
        self.location = str(location or default_location())  # may hold a password: show `name`
        self.store = Store(self.location, create=create)
        self.login = self.store.login
        self.client = new_id()
        self.threads = threads
        self.roles = Roles(self)
        self.settings = Settings(self)
        self.approvals = Approvals(self)
        self.customers = Customers(self)
        self.specimens = Specimens(self)
        self.scoring = Scoring(self)
        self.files = Files(self)
        self.orders = Orders(self)
        self.queue = Queue(self)
        self.preparations = Preparations(self)
        self.decisions = Decisions(self)
        self.history = History(self)
        self.review = Review(self)
        self.straight_through = StraightThrough(self)
        self.models = Models(self)
        self.erasure = Erasure(self)
        self.backups = Backups(self)
        try:
            if not self.store.format():
                self._create()
            elif self.store.format() < FORMAT:
                with self.store.migrating():
                    pass
            self.require(Permission.READ)
        except BaseException:
            self.close()
            raise

    def _create(self) -> None:
        with self.store.creating() as tx:
            if tx is not None:
                self.settings.put(tx, "pseudonym_key", secrets.token_hex(32))
                for role in ROLES if self.store.shared else ():
                    tx.insert("roles", login=self.login, role=role)
                tx.log("desk.create")

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.settings.get("name") or self.store.name

    @property
    def verifier(self) -> "Verifier":
        """With the models and the bands that are installed now."""
        return self.models.verifier()

    @property
    def pseudonym_key(self) -> bytes:
        """A secret of this desk, for exports that must not name anyone."""
        self.require(Permission.EXPORT)
        return bytes.fromhex(self.settings.get("pseudonym_key"))

    def require(self, permission: Permission) -> None:
        self.roles.require(permission)

    @contextmanager
    def write(self, permission: Permission) -> Iterator[Transaction]:
        """A transaction for those who have the permission. Calls on the desk inside it commit with it."""
        with self.store.transaction() as tx:
            self.require(permission)
            if moved_to := self.settings.get("moved_to"):
                raise DeskError(tr("this desk has moved to {}: work there, with --desk").format(moved_to))
            yield tx

    def image(self, digest: str) -> Image:
        return decode_png(self.store.blob(digest))

    def log_export(self, kind: str, permission: Permission = Permission.EXPORT, **details: Any) -> Head:
        """Returns the head with this entry in it. Details are kept for ever: ids, counts and hashes only."""
        with self.write(permission) as tx:
            tx.log("export", kind, **details)
        return self.store.head()

    def entries(self, after: int = 0, action: str = "") -> Iterator[Entry]:
        """The log in order; `action` is the start of the actions that are wanted."""
        self.require(Permission.AUDIT)
        sql = f"{SELECT_ENTRIES} WHERE seq > ? AND action >= ? AND action < ? ORDER BY seq"
        return map(Entry._make, self.store.stream(sql, (after, action, f"{action}~")))

    def verify(self, earlier_head: str | None = None, progress: Progress | None = None) -> Verdict:
        self.require(Permission.AUDIT)
        return verify(self.store, earlier_head, progress)
