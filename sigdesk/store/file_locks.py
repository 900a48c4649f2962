"""Keeps a local desk whole when something else in the process opens and closes its files.

Closing any descriptor of a file drops all the POSIX locks that the process has on it, SQLite's too.
The locks here belong to their own descriptors, so they stay.
"""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sigdesk import desk_files
from sigdesk.language import tr
from sigdesk.store.errors import StoreError

WAIT_SECONDS = 60
# SQLite locks these bytes (start and length) to show that a database and its -shm file are in use.
_IN_USE = {"": (0x40000002, 510), "-shm": (128, 1)}


class FileLocks:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = FileLock(f"{path}.lock", timeout=WAIT_SECONDS, mode=0o600)
        self._descriptors: list[int] = []
        self.marked = False

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lets in one writer at a time, among all threads and processes.

        Checkpoints run inside a commit, so this also keeps clear of the race between a checkpoint
        and a writer that resets the WAL, which SQLite has before 3.51.3.
        """
        try:
            self._writer.acquire(poll_interval=0.003)
        except Timeout:
            cause = tr("another program has kept the desk locked for a minute; try again")
            raise StoreError(f"{self._path}: {cause}") from None
        except OSError as error:
            raise StoreError(f"{self._path}.lock: {error.strerror}") from error
        try:
            yield
        finally:
            self._writer.release()

    def mark_in_use(self) -> None:
        """Stops other processes from deleting the -wal file. Call it once a connection has read."""
        if self.marked or not Path(f"{self._path}-shm").exists():
            return
        self.marked = True
        desk_files.opened(self._path)
        if sys.platform == "linux":  # Windows' locks belong to their handles already
            self._descriptors = [os.open(f"{self._path}{suffix}", os.O_RDONLY) for suffix in _IN_USE]
            self._set_marks(True)

    @contextmanager
    def closing(self) -> Iterator[None]:
        """Close the connections inside this, so that the last one on the desk can fold in the -wal file."""
        if self.marked:
            self.marked = False
            desk_files.closed(self._path)
            self._set_marks(False)
        try:
            yield
        finally:
            while self._descriptors:
                os.close(self._descriptors.pop())

    def _set_marks(self, in_use: bool) -> None:
        if sys.platform == "linux":
            import fcntl

            kind = fcntl.F_RDLCK if in_use else fcntl.F_UNLCK
            for descriptor, (start, length) in zip(self._descriptors, _IN_USE.values(), strict=False):
                request = struct.pack("hhqqi4x", kind, os.SEEK_SET, start, length, 0)
                fcntl.fcntl(descriptor, fcntl.F_OFD_SETLKW, request)
