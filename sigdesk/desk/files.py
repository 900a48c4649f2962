"""Every file that arrives is accounted for: queued, a duplicate, or failed."""

from dataclasses import dataclass, field, fields
from pathlib import PurePath
from typing import Any, Literal

from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.orders import Details
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.store.values import sha256, storable

# "replaced": it grew, or it failed and a later try was taken. "dismissed": failed, and off the list.
State = Literal["queued", "duplicate", "failed", "dismissed", "replaced"]


@dataclass(frozen=True)
class Source:
    """Where a file was found, and how it looked there."""

    path: str
    size: int = 0
    modified_ns: int = 0


@dataclass(frozen=True)
class File:
    id: str
    name: str
    path: str
    size: int
    modified_ns: int
    digest: str | None
    page_count: int | None
    state: State
    reason: str  # why it failed
    original_id: str | None  # the file that a duplicate repeats, or that this one grew into
    received_at: str


@dataclass(frozen=True)
class Arrival:
    # "seen": these bytes came from this path before, and nothing was added.
    result: Literal["queued", "duplicate", "grew", "seen"]
    file: File
    original: File | None  # for "duplicate" and "seen"
    order_ids: tuple[str, ...]  # the original's, where there is one


@dataclass(frozen=True)
class Content:
    """What `open_document` needs."""

    data: bytes = field(repr=False)
    password: str | None = field(repr=False)
    name: str


_SELECT = f"SELECT {', '.join(one.name for one in fields(File))} FROM files"


class Files(Part):
    def receive(
        self,
        source: Source,
        data: bytes,
        page_count: int,
        details: Details | None = None,
        *,
        password: str | None = None,
        grown_from: str | None = None,
    ) -> Arrival:
        """Takes a file that is known to open. `grown_from` is the id of its shorter, earlier self."""
        digest = sha256(data)
        with self.desk.write(Permission.RECEIVE) as tx:
            here = self._clear_path(tx, source, keep_failed=False)
            tx.lock(digest)
            same = self._select("WHERE digest = ? AND state <> 'duplicate' ORDER BY id LIMIT 1", digest)
            if same and not same[0].path:  # erased: its name must not come back
                return self._arrival("seen", same[0].id, same[0])
            if same:
                seen = next((file for file in here if file.digest == digest), None)
                if seen is None:
                    file_id = self._add(tx, source, "duplicate", digest=digest, original_id=same[0].id)
                    tx.log("file.duplicate", file_id)
                elif (seen.size, seen.modified_ns) != (source.size, source.modified_ns):
                    tx.update("files", seen.id, size=source.size, modified_ns=source.modified_ns)
                    tx.log("file.seen", seen.id)
                return self._arrival("seen" if seen else "duplicate", seen.id if seen else file_id, same[0])
            content = {"document": tx.put_blob(data, digest), "password": password, "page_count": page_count}
            file_id = self._add(tx, source, "queued", digest=digest, **content)
            grew = grown_from is not None and self._grow(tx, grown_from, file_id, page_count)
            if not grew:
                self.desk.orders.add(tx, file_id, range(page_count), details or Details(), tx.now)
            tx.log("file.grow" if grew else "file.receive", file_id)
            return self._arrival("grew" if grew else "queued", file_id)

    def receive_failed(self, source: Source, reason: str) -> File:
        """Puts a file on the failed list, once. A later `receive` from its path takes it off."""
        with self.desk.write(Permission.RECEIVE) as tx:
            listed = [
                file for file in self._clear_path(tx, source, keep_failed=True) if file.state == "failed"
            ]
            if listed:
                file_id = listed[0].id
                tx.update("files", file_id, size=source.size, modified_ns=source.modified_ns, reason=reason)
            else:
                file_id = self._add(tx, source, "failed", reason=reason)
            tx.log("file.fail", file_id)
            return self.get(file_id)

    def dismiss(self, file_id: str) -> None:
        """Takes a file off the failed list. It still counts as failed."""
        with self.desk.write(Permission.RECEIVE) as tx:
            if self.get(file_id).state != "failed":
                raise DeskError(tr("that file is not on the failed list"))
            tx.update("files", file_id, state="dismissed")
            tx.log("file.dismiss", file_id)

    def get(self, file_id: str) -> File:
        for file in self._select("WHERE id = ?", file_id):
            return file
        raise NotFound(tr("there is no file {} on this desk").format(file_id))

    def content(self, file_id: str) -> Content:
        self.desk.require(Permission.READ)
        row = self._row("files", file_id, "file")
        if not row["document"] and row["original_id"]:
            return self.content(row["original_id"])
        return Content(self.store.blob(row["document"]), row["password"], row["name"])

    def in_state(self, state: State, limit: int = 1000) -> list[File]:
        """Newest first."""
        self.desk.require(Permission.READ)
        return self._select("WHERE state = ? ORDER BY received_at DESC LIMIT ?", state, limit)

    def from_path(self, path: str) -> list[File]:
        """All that came from this very path, oldest first."""
        return self._select("WHERE path = ? ORDER BY id", storable(path))

    def _select(self, clauses: str, *parameters: Any) -> list[File]:
        return [File(**row) for row in self.store.query(f"{_SELECT} {clauses}", parameters)]

    def _clear_path(self, tx: Transaction, source: Source, keep_failed: bool) -> list[File]:
        tx.lock(storable(source.path))
        here = self.from_path(source.path)
        for file in here:
            if file.state == "failed" and not keep_failed:
                tx.update("files", file.id, state="replaced")
                tx.log("file.retry", file.id)
        return here

    def _add(self, tx: Transaction, source: Source, state: State, **values: Any) -> str:
        name = PurePath(source.path).name
        return tx.insert("files", name=name, state=state, received_at=tx.now, **vars(source), **values)

    def _arrival(self, result: Any, file_id: str, original: File | None = None) -> Arrival:
        holder = original or self.get(file_id)
        while holder.original_id:
            holder = self.get(holder.original_id)
        orders = self.desk.orders.of_file(holder.id)
        return Arrival(result, self.get(file_id), original, tuple(order.id for order in orders))

    def _grow(self, tx: Transaction, earlier_id: str, file_id: str, page_count: int) -> bool:
        """Moves the orders to the longer file, whose last order takes the new pages.

        One that was decided on less than all of it is flagged and goes to a supervisor.
        """
        orders = self.desk.orders.of_file(earlier_id)
        if not orders or page_count < orders[-1].pages.stop:
            return False
        tx.update("files", earlier_id, state="replaced", original_id=file_id)
        for order in orders[:-1]:
            tx.update("orders", order.id, file_id=file_id)
        tx.lock(orders[-1].id)
        last = self.desk.orders.get(orders[-1].id)
        tx.update("orders", last.id, file_id=file_id, page_count=page_count - last.pages.start)
        if last.last_decision_id:
            tx.insert("concerns", order_id=last.id, concern="grew")
        self.desk.queue.enter(tx, last.id, "referred" if last.last_decision_id else last.state)
        self.desk.preparations.discard(tx, last.id)
        return True
