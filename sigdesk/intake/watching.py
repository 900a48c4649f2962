"""Watches a folder by polling, since network shares send no events. It never moves or changes a file."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from sigdesk.desk.records.files import Source
from sigdesk.documents.content import Unreachable
from sigdesk.errors import SigdeskError
from sigdesk.intake.inbox import FileReport, Inbox, is_order_name, is_same, source_of
from sigdesk.intake.sidecars import Sidecars, lists_in
from sigdesk.language import tr
from sigdesk.tables import TableError

QUIET_SECONDS = 10.0  # longer than a scanner's pause between two pages
POLL_SECONDS = 1.0


class FolderWatcher:
    """Queues a folder's files once they stop changing. Call `poll` often, off the window's thread."""

    def __init__(
        self,
        inbox: Inbox,
        folder: str | Path,
        quiet: float = QUIET_SECONDS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.folder = Path(folder).resolve()
        self.problems: list[str] = []  # what is wrong with the lists in the folder
        self._inbox, self._quiet, self._clock = inbox, quiet, clock
        # Waiting is timed by this machine's clock, because a share's may be hours off.
        self._waiting: dict[Path, tuple[Source, float]] = {}
        self._taken: dict[Path, Source] = {}
        self._failed: set[Path] = set()
        self._vanished: deque[Path] = deque(maxlen=4)
        self._lists: list[Source] = []
        self._sidecars = Sidecars([])
        self._look()

    @property
    def waiting(self) -> int:
        """How many files have been seen and not yet taken."""
        return len(self._waiting.keys() - self._failed)

    def poll(self) -> Iterator[FileReport]:
        """Takes the files that are quiet, oldest first. After a SigdeskError the next poll carries on."""
        present = self._look()
        for path in (self._taken.keys() | self._waiting.keys()) - present.keys():
            self._waiting.pop(path, None)
            self._failed.discard(path)
            if self._taken.pop(path, None):
                self._vanished.append(path)
        self._read_lists()
        now = self._clock()
        for path, source in present.items():
            if source not in (self._taken.get(path), self._waiting.get(path, (None,))[0]):
                self._notice(path, source, now)
        quiet = (path for path, (_, since) in self._waiting.items() if now - since >= self._quiet)
        for path in sorted(quiet, key=lambda path: (self._waiting[path][0].modified_ns, path)):
            if file_report := self._take(path):
                yield file_report

    def _look(self) -> dict[Path, Source]:
        try:
            with os.scandir(self.folder) as entries:
                paths = [
                    Path(entry.path) for entry in entries if is_order_name(entry.name) and entry.is_file()
                ]
        except OSError as error:
            raise SigdeskError(
                tr("the folder {} cannot be read ({})").format(self.folder, error.strerror)
            ) from error
        # Each file is asked for its size, since on Windows the listing lags behind a file that is growing.
        return {path: source_of(path) for path in paths}

    def _notice(self, path: Path, source: Source, now: float) -> None:
        self._failed.discard(path)
        known = self._inbox.desk.files.from_path(str(path.resolve()))
        if any(
            is_same(file, source) and file.state in ("queued", "duplicate", "dismissed") for file in known
        ):
            self._taken[path] = source
            self._waiting.pop(path, None)
        else:
            self._waiting[path] = (source, now)

    def _take(self, path: Path) -> FileReport | None:
        source = self._waiting[path][0]
        if source_of(path) != source:  # It changed while earlier files were being taken.
            return None
        if path in self._failed:
            self._notice(path, source, self._clock())  # someone may have dismissed or retried it
            if path not in self._waiting:
                return None
            self._failed.add(path)
        file_report = self._inbox.add(path, None, self._sidecars, list(self._vanished))
        # A lock on the file, or a slip in its list, goes away while the file stays as it is.
        if isinstance(file_report.error, TableError | Unreachable):
            self._waiting[path] = (source, self._clock())
            is_news = path not in self._failed
            self._failed.add(path)
            return file_report if is_news else None
        del self._waiting[path]
        self._failed.discard(path)
        self._taken[path] = source
        return file_report

    def _read_lists(self) -> None:
        lists = [source_of(path) for path in lists_in(self.folder)]
        if lists == self._lists:
            return
        self._sidecars = Sidecars(Path(source.path) for source in lists)
        problems = self._sidecars.problems + self._sidecars.notes
        for path in self._look():
            try:
                self._inbox.update_details(path, self._sidecars)
            except TableError as error:
                problems.append(str(error))
        self._lists, self.problems = lists, problems
