"""Gets at a file's bytes. A large file stays on the disk, so that it opens as quickly as a small one."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sigdesk.desk_files import is_desk_file
from sigdesk.documents.document import naming
from sigdesk.documents.limits import MAX_FILE_BYTES
from sigdesk.errors import DocumentError
from sigdesk.language import tr

Source = str | os.PathLike[str] | bytes
Content = bytes | Path

START_BYTES = 65_536
LARGE_BYTES = 8_000_000


class Unreachable(DocumentError):
    """The file is locked or its network share is down, so it may open later without any change."""


def content_of(source: Source) -> Content:
    """The file's bytes, or its path if it is large. A file past the limit is refused unread."""
    if isinstance(source, bytes):
        _check_size(len(source))
        return source
    path = Path(source)
    with naming(os.fspath(source)), _explaining_disk_errors():
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise DocumentError(tr("this is a folder, not a file"))
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError(tr("this is a device or a pipe, not a file"))
        if is_desk_file(path):
            raise DocumentError(tr("this file is the desk itself"))
        _check_size(status.st_size)
        path = path.absolute()
        stays_on_disk = (
            status.st_size > LARGE_BYTES and str(path).isprintable()
        )  # MuPDF takes only UTF-8 names
        return path if stays_on_disk else path.read_bytes()


def read_file(path: str | os.PathLike[str]) -> bytes:
    """Reads a whole file, unless it is past the limit."""
    content = content_of(path)
    with naming(os.fspath(path)):
        return bytes_of(content)


def bytes_of(content: Content) -> bytes:
    with reading(content) as file:
        return file.read()


def open_content(content: Content) -> BinaryIO:
    with _explaining_disk_errors():
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


@contextmanager
def reading(content: Content) -> Iterator[BinaryIO]:
    with open_content(content) as file, _explaining_disk_errors():
        yield file


def start_of(content: Content) -> bytes:
    with reading(content) as file:
        return file.read(START_BYTES)


@contextmanager
def _explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DocumentError(tr("the file does not exist")) from error
    except OSError as error:
        raise Unreachable(tr("the file cannot be read ({})").format(error.strerror)) from error


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DocumentError(
            tr("the file is too large: {:,.0f} MB, and the limit is {} MB").format(
                size / 10**6, MAX_FILE_BYTES // 10**6
            )
        )
