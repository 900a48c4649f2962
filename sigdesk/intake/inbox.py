"""Takes order files onto the desk. Each is one transaction, so a kill loses and doubles nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from sigdesk.desk.actions.receive import Arrival, receive_failed, receive_file, set_listed
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.files import File, Source
from sigdesk.desk.rules.facts import Details
from sigdesk.desk.rules.permissions import Permission
from sigdesk.documents import Document, PasswordError, read_file
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, SigdeskError
from sigdesk.intake.sidecars import LIST_SUFFIXES, Listed, Sidecars, from_mail, lists_in
from sigdesk.language import tr
from sigdesk.store.values import sha256
from sigdesk.tables import TableError

_UNFINISHED = (
    *(".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", ".lock", ".lck", "~"),
)
_EARLIER_FILES_COMPARED = 5  # A file may have grown from one of this many of the same name.
_HOUSEKEEPING = (".db", ".db-wal", ".db-shm", ".sqlite", ".sqlite-wal", ".sqlite-shm", ".ini", ".log")


@dataclass(frozen=True)
class FileReport:
    """What became of one file. `str()` says it in a line."""

    path: Path
    result: Literal["queued", "grew", "duplicate", "failed"]
    order_ids: tuple[str, ...] = ()  # for a duplicate, the original's
    original: File | None = None
    error: SigdeskError | None = None

    @property
    def needs_password(self) -> bool:
        return isinstance(self.error, PasswordError)

    @property
    def remark(self) -> str:
        if self.error:
            return _reason(self.error, self.path)
        if self.original and not self.original.name:
            return tr("its order has been erased, and it is not queued again")
        if self.original:
            received = self.original.received_at[:16].replace("T", " ")
            return tr("a duplicate of {} ({} UTC), not queued again").format(self.original.name, received)
        return tr("it has grown, and its order has the new pages") if self.result == "grew" else tr("queued")

    def __str__(self) -> str:
        return f"{self.path.name}: {'failed: ' if self.error else ''}{self.remark}"


def is_order_name(name: str) -> bool:
    """Whether a file may be an order: not a list, a hidden file, or one that is still being written."""
    return name[0] not in ".~" and not name.lower().endswith(LIST_SUFFIXES + _UNFINISHED + _HOUSEKEEPING)


def order_files(paths: Iterable[str | Path]) -> list[Path]:
    """The paths, with each folder replaced by the order files in it, and without sidecar lists."""
    files = []
    for path in map(Path, paths):
        if path.is_dir():
            files += sorted(file for file in path.iterdir() if file.is_file() and is_order_name(file.name))
        else:
            files.append(path)
    return [file for file in files if file.suffix.lower() not in LIST_SUFFIXES] or files


class Inbox:
    """Adds files to a desk. Its calls read and parse them, so make them off the window's thread."""

    def __init__(self, desk: Desk, renderer: Renderer) -> None:
        desk.require(Permission.RECEIVE)
        self.desk, self._renderer = desk, renderer

    def add_all(
        self,
        files: Sequence[Path],
        password: str | None = None,
        sidecars: Sidecars | None = None,
        warn: Callable[[str], None] = lambda problem: None,
    ) -> Iterator[FileReport]:
        """Adds the files, and reports on each. Without `sidecars`, the lists beside each file are used.

        `warn` is told of each table there that could not be used as a list.
        """
        beside: dict[Path, Sidecars] = {}
        for path in files:
            if not sidecars and path.parent not in beside:
                beside[path.parent] = Sidecars(lists_in(path.parent) if path.exists() else [])
                for problem in beside[path.parent].problems:
                    warn(tr("not used as a sidecar list: {}").format(problem))
                for note in beside[path.parent].notes:
                    warn(note)
            yield self.add(path, password, sidecars or beside[path.parent])

    def add(
        self, path: Path, password: str | None, sidecars: Sidecars, former_paths: Sequence[Path] = ()
    ) -> FileReport:
        """Queues a file, or lists it as failed. It may have been queued under `former_paths` before."""
        path = path.resolve()
        source = source_of(path)
        try:
            arrival = self._receive(path, source, password, sidecars, former_paths)
        except (DocumentError, TableError) as error:
            reason = _reason(error, path)
            known = (file for file in self.desk.files.from_path(source.path) if file.state == "failed")
            if not any(is_same(file, source) and file.reason == reason for file in known):
                receive_failed(self.desk, source, reason)
            return FileReport(path, "failed", error=error)
        result = "duplicate" if arrival.result == "seen" else arrival.result
        return FileReport(path, result, arrival.order_ids, arrival.original)

    def retry(self, file_id: str, password: str | None = None) -> FileReport:
        """Tries a failed file again, as it is now."""
        (file_report,) = self.add_all([Path(self.desk.files.get(file_id).path)], password)
        return file_report

    def update_details(self, path: Path, sidecars: Sidecars) -> None:
        """Applies a list that arrived after the file to its order, if that is still waiting."""
        source = source_of(path.resolve())
        for file in self.desk.files.from_path(source.path) if sidecars.names(path.name) else ():
            orders = self.desk.orders.of_file(file.id)
            # What a list says of a whole file does not hold for each part of it.
            is_waiting = is_same(file, source) and len(orders) == 1 and orders[0].state != "decided"
            if is_waiting and (listed := self._listed(path, sidecars, file.id)):
                set_listed(self.desk, orders[0].id, listed.details, listed.fingerprint)

    def _receive(
        self, path: Path, source: Source, password: str | None, sidecars: Sidecars, former: Sequence[Path]
    ) -> Arrival:
        known = (file for place in (*former, path) for file in self.desk.files.from_path(str(place)))
        latest = [file for file in known if file.state == "queued"][::-1][:_EARLIER_FILES_COMPARED]
        with self._renderer.open(path, password) as document:
            data = read_file(path)
            grown = next((file.id for file in latest if self._continues(file, data, document)), None)
        if source_of(path) != source:  # so the bytes may not be those that opened; a watcher comes again
            raise DocumentError(tr("the file changed while it was being read"))
        listed = None if grown else self._listed(path, sidecars)
        return receive_file(
            self.desk,
            source,
            data,
            len(document),
            listed.details if listed else Details(),
            listed_row=listed.fingerprint if listed else None,
            mailed=from_mail(document.mail),
            unlocked=self._renderer.unlocked(data, password) if password else None,
            grown_from=grown,
        )

    def _listed(self, path: Path, sidecars: Sidecars, file_id: str = "") -> Listed | None:
        """The list's row about a file. A scanner may reuse a name, so each row serves only one file."""
        if not sidecars.names(path.name):
            return None
        return sidecars.find(path.name, self.desk.orders.listed_rows(str(path.resolve()), but=file_id))

    def _continues(self, earlier: File, data: bytes, document: Document) -> bool:
        """Whether this is the earlier file, grown. Some scanners give one name to different orders."""
        if earlier.digest == sha256(data) or len(document) < (earlier.page_count or 0):
            return False
        content = self.desk.files.content(earlier.id)
        if data.startswith(self.desk.files.content(earlier.id, as_it_came=True).data):
            return True
        with suppress(DocumentError), self._renderer.open(content.data) as before:
            return all(
                np.array_equal(before.page(index), document.page(index)) for index in range(len(before))
            )
        return False


def source_of(path: Path) -> Source:
    try:
        status = path.stat()
    except OSError:
        return Source(str(path))
    return Source(str(path), status.st_size, status.st_mtime_ns)


def is_same(file: File, source: Source) -> bool:
    return (file.size, file.modified_ns) == (source.size, source.modified_ns)


def _reason(error: SigdeskError, path: Path) -> str:
    return str(error).removeprefix(f"{path}: ").removeprefix(f"{path.name}: ")
