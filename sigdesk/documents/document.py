"""An open file: the pages of one PDF or picture, or of all that an e-mail or an archive holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol, Self

import numpy as np

from sigdesk.errors import DocumentError
from sigdesk.language import ngettext, tr


class PasswordError(DocumentError):
    """The file needs a password, and none or a wrong one was given."""


@dataclass(frozen=True)
class Phrase:
    """Words that stand together on one line, and where, in the page's pixels."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


class Area(NamedTuple):
    """A rectangle, in the page's pixels."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Mail:
    sender: str
    subject: str
    sent: datetime | None
    due: datetime | None  # the Reply-By header, which mail programs set for a follow-up flag
    body: str  # as a mail program shows it, with ">" before the lines of a quotation


@dataclass(frozen=True)
class Part:
    """One PDF or picture of a file."""

    name: str  # within its wrappers, as "orders.zip/march.pdf"; "" for the file's own pages
    pages: range


@dataclass(frozen=True)
class DigitalSignature:
    """A PDF's digital signature. Anyone can claim a name, so rely on `signer` only if `trusted`."""

    part: Part
    signer: str = ""
    signed_at: datetime | None = None  # by the signer's own clock
    changed: bool | None = None  # since it was signed; None where the signature cannot be checked
    trusted: bool = False


@dataclass(frozen=True)
class Summary:
    """What is known of a file once it is open."""

    parts: tuple[Part, ...]
    warnings: tuple[str, ...]
    mail: Mail | None


class Pages(Protocol):
    """An open file, in this process or in the renderer's. Its errors give the cause, but no name."""

    def page(self, index: int, longest: int | None) -> np.ndarray: ...
    def text(self, index: int) -> list[Phrase]: ...
    def damage(self, index: int) -> str: ...
    def pasted_pictures(self, index: int) -> list[Area]: ...
    def digital_signatures(self, trusted: Sequence[bytes]) -> list[DigitalSignature]: ...
    def close(self) -> None: ...


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts a file's name before the cause of any DocumentError."""
    try:
        yield
    except DocumentError as error:
        if not name:
            raise
        raise type(error)(f"{name}: {error}") from error


class Document:
    """An open file, whose pages count from 0.

    `parts` says which pages came from which attachment. `warnings` name all in the file that is not
    shown as a page. `mail` holds an e-mail's headers and text, and is None for other files.
    """

    def __init__(self, name: str, pages: Pages, summary: Summary) -> None:
        self.name = name
        self.parts, self.warnings, self.mail = summary.parts, summary.warnings, summary.mail
        self._pages = pages
        self._closed = False

    def __len__(self) -> int:
        return self.parts[-1].pages.stop

    def page(self, index: int, longest: int | None = None) -> np.ndarray:
        """The page as a person sees it: turned as the file says, with square pixels, on white.

        It is grey (H x W) where the file has no colour, and otherwise RGB. A PDF is drawn at 200 dpi
        and a picture keeps its own pixels. `longest` caps the longer side, for a thumbnail.
        """
        with self._reading(index):
            return self._pages.page(index, longest)

    def text(self, index: int) -> list[Phrase]:
        """What a person can read on a digital PDF's page, with its filled-in fields; none for a scan."""
        with self._reading(index):
            return self._pages.text(index)

    def damage(self, index: int) -> str:
        """Why the page may lack part of its content, as in "Page 2: ..."; "" for a sound page."""
        with self._reading(index):
            cause = self._pages.damage(index)
        return cause and tr("Page {}: {}.").format(index + 1, cause.rstrip("."))

    def pasted_pictures(self, index: int) -> list[Area]:
        """Where pictures are placed on a digital PDF's page, logos included. A scan's layers are none."""
        with self._reading(index):
            return self._pages.pasted_pictures(index)

    def digital_signatures(self, trusted: Sequence[bytes] = ()) -> list[DigitalSignature]:
        """The signatures of all its PDFs. `trusted` holds the bank's certificates, in PEM or DER form."""
        with self._reading():
            return self._pages.digital_signatures(tuple(trusted))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._pages.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self, index: int = 0) -> Iterator[None]:
        with naming(self.name):
            if self._closed:
                raise DocumentError(tr("the file has been closed"))
            if not 0 <= index < len(self):
                cause = ngettext(
                    "there is no page {}: the file has {} page",
                    "there is no page {}: the file has {} pages",
                    len(self),
                )
                raise DocumentError(cause.format(index + 1, len(self)))
            yield
