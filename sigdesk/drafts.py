"""Writes a file whole or not at all, and clears away what a killed run left behind."""

import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from sigdesk.desk_files import is_desk_file
from sigdesk.errors import SigdeskError
from sigdesk.language import tr

_PATTERN = ".sigdesk-" + "[0-9a-f]" * 16
# On Windows the finished file would keep an owner-only folder's rights.
_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, in a private folder. It replaces `path` once the block succeeds."""
    if not path.parent.is_dir():
        raise SigdeskError(tr("cannot write {}: the folder {} does not exist").format(path, path.parent))
    if path.exists() and not path.is_file():
        raise SigdeskError(tr("cannot write {}: it is not a file").format(path))
    if is_desk_file(path):
        raise SigdeskError(tr("cannot write {}: it is the desk itself").format(path))
    for left in path.parent.glob(_PATTERN):
        with suppress(OSError), _owning(left):  # a run that is still at work holds the lock
            pass
    folder = path.with_name(f".sigdesk-{secrets.token_hex(8)}")
    try:
        with _owning(folder):
            folder.mkdir(_FOLDER_MODE)
            yield folder / path.name
            (folder / path.name).replace(path)
    except OSError as error:
        if isinstance(error, PermissionError) and error.filename2:  # as Windows says of a file in Excel
            raise SigdeskError(tr("cannot replace {}: close it if it is open").format(path)) from error
        raise SigdeskError(tr("cannot write {}: {}").format(path, error.strerror or error)) from error


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Locks a draft's folder, and removes it at the end. A lock ends with its process, however that ends."""
    lock = Path(f"{folder}.lock")
    held = FileLock(lock, timeout=0, mode=0o600).acquire()
    try:
        with held:
            try:
                yield
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.unlink(missing_ok=True)
