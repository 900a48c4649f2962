"""A desk: one bank's records. Read them here, and change them through `sigdesk.desk.actions`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import platformdirs

from sigdesk.desk import upgrading
from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.models import Models
from sigdesk.desk.records.approvals import Approvals
from sigdesk.desk.records.calls import Calls
from sigdesk.desk.records.customers import Customers
from sigdesk.desk.records.decisions import Decisions
from sigdesk.desk.records.features import FeatureCache
from sigdesk.desk.records.files import Files
from sigdesk.desk.records.history import History
from sigdesk.desk.records.holds import Holds
from sigdesk.desk.records.installations import Installations
from sigdesk.desk.records.mandates import Mandates
from sigdesk.desk.records.orders import Orders
from sigdesk.desk.records.outcomes import Outcomes
from sigdesk.desk.records.past_signatures import PastSignatures
from sigdesk.desk.records.preparations import Preparations
from sigdesk.desk.records.qa import Qa
from sigdesk.desk.records.queue import Queue
from sigdesk.desk.records.roles import Roles
from sigdesk.desk.records.search_index import SearchIndex
from sigdesk.desk.records.settings import Settings
from sigdesk.desk.records.specimens import Specimens
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import ngettext, tr
from sigdesk.store.chain import Head
from sigdesk.store.store import FILE_IN_FOLDER, Store
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import new_id
from sigdesk.store.verifying import AuditResult, Progress, verify
from sigdesk.vision.image import Image, decode_png

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier


def default_location() -> str:
    own = platformdirs.user_data_path("sigdesk", appauthor=False) / FILE_IN_FOLDER
    return os.environ.get("SIGDESK_DESK") or str(own)


class Desk:
    """An open desk. Any thread may use it, on a connection of its own. Claims belong to this object."""

    def __init__(
        self,
        location: str | Path | None = None,
        *,
        create: bool = False,
        threads: int | None = None,
        needs: Permission = Permission.READ,
        progress: Progress | None = None,
    ) -> None:
        """`create` makes a missing desk. `threads` is for its Verifier: 1 in a background worker.

        If a local desk upgrades itself, `progress` is told how many steps are done, and of how many.
        The records check no permission, so a login that lacks `needs` gets no Desk.
        """
        self.location = str(location or default_location())  # may hold a password: show `name`
        self.store = store = Store(self.location, create=create)
        self.login, self.client = store.login, new_id()
        self.roles = Roles(store)
        self.settings = Settings(store)
        self.approvals = Approvals(store)
        self.customers = Customers(store)
        self.mandates = Mandates(store)
        self.specimens = Specimens(store)
        self.past_signatures = PastSignatures(store)
        self.features = FeatureCache(store)
        self.files = Files(store)
        self.orders = Orders(store)
        self.queue = Queue(store)
        self.preparations = Preparations(store)
        self.calls = Calls(store)
        self.decisions = Decisions(store)
        self.history = History(store)
        self.search_index = SearchIndex(store)
        self.outcomes = Outcomes(store)
        self.qa = Qa(store)
        self.holds = Holds(store)
        self.installations = Installations(store)
        self.models = Models(store, threads)
        try:
            self.notices = upgrading.make_ready(store, progress)  # what an upgrade changed, in sentences
            self.require(needs)
        except BaseException:
            self.close()
            raise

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
        """The Verifier for the models and bands that the desk uses now."""
        return self.models.verifier()

    @property
    def pseudonym_key(self) -> bytes:
        """The desk's secret key for pseudonyms, in exports that must not name anyone."""
        self.require(Permission.EXPORT)
        return bytes.fromhex(self.settings.get("pseudonym_key"))

    def require(self, permission: Permission) -> None:
        if permission.is_held_by(held := self.roles.mine()):
            return
        if not held:
            words = tr("{} has no role on {}; an administrator gives one with `sigdesk admin grant`")
            raise NotAllowed(words.format(self.login, self.store.name))
        refusal, roles = permission.value
        needed = ngettext("that takes the role {}", "that takes one of the roles {}", len(roles))
        raise NotAllowed(f"{refusal.format(self.login)}: {needed.format(', '.join(roles))}")

    @contextmanager
    def write(self, permission: Permission) -> Iterator[Transaction]:
        """Opens a transaction, if the login has the permission. Actions inside it commit with it."""
        with self.store.transaction() as tx:
            self.require_to_write(permission)
            yield tx

    def require_to_write(self, permission: Permission) -> None:
        _, moved_to = self.store.together(
            lambda: self.require(permission), lambda: self.settings.get("moved_to")
        )
        if moved_to:
            raise DeskError(tr("this desk has moved to {}: work there, with --desk").format(moved_to))

    def image(self, digest: str) -> Image:
        return decode_png(self.store.blob(digest))

    def log_export(self, kind: str, permission: Permission = Permission.EXPORT, **details: Any) -> Head:
        """Logs an export and returns the new head. Details stay for ever: ids, counts and hashes only."""
        with self.write(permission) as tx:
            tx.log("export", kind, **details)
        return self.store.head()

    def verify(self, earlier_head: str | None = None, progress: Progress | None = None) -> AuditResult:
        self.require(Permission.AUDIT)
        return verify(self.store, earlier_head, progress)
