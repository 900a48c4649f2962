"""Makes a desk, and brings one that an earlier release made up to this release."""

import json
import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sigdesk.desk.errors import DeskError, NotAllowed
from sigdesk.desk.models import OTHER_RELEASE, Models, shipped_version
from sigdesk.desk.records.approvals import Approvals
from sigdesk.desk.records.customers import Customers
from sigdesk.desk.records.files import Files
from sigdesk.desk.records.mandates import Mandates
from sigdesk.desk.records.outcomes import Outcomes
from sigdesk.desk.records.preparations import Preparations
from sigdesk.desk.records.queue import Queue
from sigdesk.desk.records.roles import Roles
from sigdesk.desk.records.search_index import SearchIndex
from sigdesk.desk.records.settings import Settings
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.names import folded
from sigdesk.desk.rules.permissions import STAFF, Permission
from sigdesk.errors import DocumentError, ModelError
from sigdesk.language import tr
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import FORMAT, index_statements
from sigdesk.store.store import Store
from sigdesk.store.transaction import Transaction
from sigdesk.store.verifying import Progress

if TYPE_CHECKING:
    from sigdesk.documents.renderer import Renderer

_log = logging.getLogger(__name__)


def make_ready(store: Store, progress: Progress | None = None) -> list[str]:
    """Readies a desk that is being opened. A local one upgrades itself, and a team's waits for its owner."""
    if not store.format():
        _create(store)
    if store.format() < FORMAT:
        problem = tr("{} was made by an earlier sigdesk: its owner must run `sigdesk admin upgrade`")
    elif _has_other_models(store):
        problem = "{}: " + OTHER_RELEASE
    else:
        return []
    if store.shared:
        raise DeskError(problem.format(store.name))
    return upgrade(store, progress)


def upgrade(store: Store, progress: Progress | None = None) -> list[str]:
    """Upgrades in one transaction, so a kill loses nothing. Prints and returns what the user should know."""
    if store.shared and not Roles(store).may(Permission.ADMINISTER):
        raise NotAllowed(tr("only an administrator may upgrade the desk"))
    if store.format() < FORMAT:
        _log.warning(
            tr("Upgrading %s to format %d. A long history takes a minute or two."), store.name, FORMAT
        )
    had_passwords = has_passwords(store)
    return finish(store, migrate(store, progress), had_passwords)


def has_passwords(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM files WHERE password IS NOT NULL LIMIT 1"))


def finish(store: Store, notices: list[str], had_passwords: bool) -> list[str]:
    """Once a migration has committed, clears the old passwords out of the files, and prints the notices."""
    if had_passwords:
        try:
            store.call(store.engine.scrub)
        except StoreError as error:
            words = tr("The old passwords' bytes are still in the files ({}): run `sigdesk admin scrub`.")
            notices = [*notices, words.format(error.cause or error)]
    for notice in notices:
        _log.warning("%s", notice)
    return notices


def migrate(store: Store, progress: Progress | None = None) -> list[str]:
    """Upgrades the tables, their rows and the choice of models. A restore calls it in its own transaction."""
    with store.transaction() as tx:
        tx.lock("format")
        formats = range(store.format() + 1, FORMAT + 1)
        for number in formats:
            store.add_tables(number)
            tx.log("desk.migrate", format=number)
        steps = [step for number in formats for step in _steps_to(number, store, tx)]
        for done, step in enumerate(steps):
            if progress:
                progress(done, len(steps))
            step()
        if formats:
            store.call(store.engine.protect)
        return _adopt_models(store, tx)


def _steps_to(desk_format: int, store: Store, tx: Transaction) -> Iterator[Callable[[], None]]:
    """Yields a migration's slow work. What a released one does to the rows is never edited."""
    if desk_format == 2:
        yield partial(_to_format_2, store, tx)
    if desk_format == 3:
        yield from SearchIndex(store).filling_steps()
    yield partial(tx.log, "desk.migrate.rows", format=desk_format)
    # An index is built far faster once its table is full.
    yield from (partial(store.execute, statement) for statement in index_statements(desk_format))


def _create(store: Store) -> None:
    with store.creating() as tx:
        if tx is not None:
            Settings(store).put(tx, "pseudonym_key", secrets.token_hex(32))
            with suppress(ModelError):
                Settings(store).put(tx, "shipped", shipped_version())
            for role in STAFF if store.shared else ():
                Roles(store).add(tx, store.login, role)
            tx.log("desk.create")


def _has_other_models(store: Store) -> bool:
    with suppress(ModelError):  # with damaged models the desk still opens, and orders are judged by eye
        return Models(store).is_other_release()
    return False


def _adopt_models(store: Store, tx: Transaction) -> list[str]:
    """Drops models and bands that this release cannot use, and notes which shipped ones the desk has."""
    models, settings = Models(store), Settings(store)
    current, policy = models.in_use(), settings.get("straight_through")
    unusable = current and models.why_unusable(current)
    if not (unusable or models.is_other_release()):
        return []
    kept = current.id if current and not unusable else None
    if not unusable and policy and policy["models"] == shipped_version() + (kept or ""):
        settings.put(tx, "shipped", shipped_version())  # the same models, which format 1 did not note
        tx.log("models.shipped", version=shipped_version())
        return []
    models.use(tx, kept)
    tx.log("models.shipped", current.id if current and unusable else "", version=shipped_version())
    notices = [tr("Straight-through acceptance is off, since the models have changed.")] if policy else []
    if current and unusable:
        words = tr("The desk now uses the shipped models and bands, and no longer “{}”. {}")
        notices.insert(0, words.format(current.name, unusable))
    return notices


def _to_format_2(store: Store, tx: Transaction) -> None:
    Settings(store).put(tx, "plain_cursors_until", store.head().seq)
    if Settings(store).get("demo"):
        Settings(store).put(tx, "payment_system", False)
    exports = (
        "SELECT body FROM log WHERE subject = 'outcomes' AND action = 'export' ORDER BY seq DESC LIMIT 1"
    )
    for details in (json.loads(body)["details"] for body in store.column(exports)):
        Outcomes(store).advance(tx, "acknowledged", details["after"])
        Outcomes(store).advance(tx, "exported", details["up_to"])
    for row in store.query("SELECT id, signatures_needed FROM customers WHERE signatures_needed > 1"):
        Mandates(store).add(tx, row["id"], "", Mandate.of_any(row["signatures_needed"]))
    for row in store.query("SELECT id, name FROM signatories"):
        Customers(store).update_signatory(tx, row["id"], search=folded(row["name"]))
    approvals = Approvals(store)
    for approval in approvals.waiting():
        change = approvals.change(approval.id)
        if "account" in change:
            approvals.update(tx, approval.id, kind="account")
        elif "signatures_needed" in change:
            terms = Mandate.of_any(change["signatures_needed"]).to_json()
            approvals.update(tx, approval.id, kind="mandate", change={"account": "", "terms": terms})
    _replace_passwords(store, tx)
    Preparations(store).remove_all(tx)
    Queue(store).outdate(tx)


def _replace_passwords(store: Store, tx: Transaction) -> None:
    """Gives each locked file an unlocked copy, and drops its password. A wrong password is just dropped."""
    from sigdesk.documents.renderer import Renderer

    files = Files(store)
    with Renderer() as renderer:
        for row in store.query("SELECT id, password FROM files WHERE password IS NOT NULL"):
            data, copy = files.content(row["id"]).data, None
            try:
                copy = renderer.unlocked(data, row["password"])
            except DocumentError:
                if _opens(renderer, data, row["password"]):
                    raise
            files.update(tx, row["id"], password=None, unlocked=copy and tx.put_blob(copy))


def _opens(renderer: "Renderer", data: bytes, password: str) -> bool:
    with suppress(DocumentError), renderer.open(data, password):
        return True
    return False
