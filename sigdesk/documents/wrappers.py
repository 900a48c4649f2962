"""Describes files that hold other files, and reads two such wrappers: ZIP archives and signed S/MIME."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sigdesk.documents.document import Mail, PasswordError
from sigdesk.documents.limits import MAX_EXPANDED_BYTES, MAX_MEMBERS
from sigdesk.errors import DocumentError
from sigdesk.language import tr

NOTHING_INSIDE = tr("it holds no PDF or picture")
OFFICE_DOCUMENT = tr("Office documents are not supported. Save it as a PDF.")
_HOUSEKEEPING = re.compile(r"(^|/)(__MACOSX/|(\.DS_Store|Thumbs\.db|desktop\.ini)$)|/$", re.IGNORECASE)


@dataclass(frozen=True)
class Member:
    """A file within a wrapper."""

    name: str
    data: bytes = b""
    inline: bool = False  # shown within an e-mail's text, as a logo is
    late: bool = False  # its pages go after the others: see `unpacking`
    locked: bool = False  # The password was needed to take it out.
    error: DocumentError | None = None  # why it could not be taken out


@dataclass(frozen=True)
class Contents:
    members: list[Member]
    mail: Mail | None = None
    warning: str = ""


class Allowance:
    """Counts down the bytes and the files that all the wrappers of one file may still unpack to."""

    def __init__(self) -> None:
        self._bytes, self._members = MAX_EXPANDED_BYTES, MAX_MEMBERS

    def expand(self, size: int) -> None:
        if size > self._bytes:
            raise DocumentError(
                tr("it is too large once unpacked: the limit is {} MB").format(MAX_EXPANDED_BYTES // 10**6)
            )
        self._bytes -= size

    def count(self, members: int) -> None:
        if members > self._members:
            raise DocumentError(tr("it holds too many files: the limit is {:,}").format(MAX_MEMBERS))
        self._members -= members


@contextmanager
def failing_as(cause: str) -> Iterator[None]:
    """Turns any error into a DocumentError, since the libraries raise nearly every type on broken files."""
    try:
        yield
    except DocumentError:
        raise
    except Exception as error:
        raise DocumentError(cause) from error


def forwarded(name: str, attachments: list[Member]) -> list[Member]:
    """A forwarded message stands for its attachments. If it has none, it is itself named as not shown."""
    return attachments or [Member(name, late=True, error=DocumentError(NOTHING_INSIDE))]


def read_zip(data: bytes, password: str | None, allowance: Allowance) -> Contents:
    with (
        failing_as(tr("the ZIP archive is truncated or damaged")),
        zipfile.ZipFile(io.BytesIO(data)) as archive,
    ):
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise DocumentError(OFFICE_DOCUMENT)
        entries = [entry for entry in archive.infolist() if not _HOUSEKEEPING.search(entry.filename)]
        allowance.expand(sum(entry.file_size for entry in entries))
        members = [_zip_member(archive, entry, password) for entry in entries[: MAX_MEMBERS + 1]]
    return Contents(members)


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str | None) -> Member:
    # Other methods, and AES, are either unknown to zipfile or unpack with no bound on their size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        cause = tr("it is packed or encrypted in a way that is not supported. Unpack it first.")
        return Member(entry.filename, error=DocumentError(cause))
    try:
        with archive.open(entry, pwd=(password or "").encode()) as file:
            return Member(entry.filename, file.read(entry.file_size + 1), locked=_is_locked(entry))
    except Exception:  # a wrong password can also show as damage
        if not _is_locked(entry):
            return Member(entry.filename, error=DocumentError(tr("it is damaged")))
        cause = tr("the password is wrong") if password else tr("the ZIP archive needs a password")
        return Member(entry.filename, error=PasswordError(cause))


def _is_locked(entry: zipfile.ZipInfo) -> bool:
    return bool(entry.flag_bits & 1)


def read_signed(data: bytes) -> Contents:
    """Unwraps an opaque S/MIME message or a .p7m file. The signature itself is not checked."""
    from asn1crypto import cms

    with failing_as(tr("the signed message is truncated or damaged")):
        message = cms.ContentInfo.load(data)
        if message["content_type"].native != "signed_data":
            raise DocumentError(tr("it is encrypted. Open it in the mail program, and save its attachments."))
        content = message["content"]["encap_content_info"]["content"].native
    return Contents([Member("", content)] if content else [])
