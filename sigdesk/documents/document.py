"""An open file: the pages of one PDF or picture, or of an e-mail's attachments one after another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, Self

import numpy as np

from sigdesk.errors import DocumentError
from sigdesk.language import tr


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


@dataclass(frozen=True)
class Mail:
    sender: str
    subject: str
    sent: datetime | None
    due: datetime | None  # the Reply-By header, which mail programs set for a follow-up flag
    body: str
    skipped: tuple[str, ...]  # names of the attachments that are neither PDFs nor pictures


class Pages(Protocol):
    """What each kind of file provides. Its errors give the cause, and `Document` adds the file's name."""

    def __len__(self) -> int: ...
    def page(self, index: int, longest: int | None) -> np.ndarray: ...
    def text(self, index: int) -> list[Phrase]: ...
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
    """Pages count from 0. `mail` holds an e-mail's headers and text, and is None for other files."""

    def __init__(self, name: str, parts: Sequence[Pages], mail: Mail | None = None) -> None:
        self.name = name
        self.mail = mail
        self._parts = parts
        self._pages = [(part, index) for part in parts for index in range(len(part))]
        self._closed = False

    def __len__(self) -> int:
        return len(self._pages)

    def page(self, index: int, longest: int | None = None) -> np.ndarray:
        """The page as a person sees it: turned as the file says, with square pixels, on white.

        It is grey (H x W) where the file has no colour, and otherwise RGB. A PDF is drawn at 200 dpi
        and a picture keeps its own pixels. `longest` caps the longer side, for a thumbnail.
        """
        with naming(self.name):
            part, own_index = self._find(index)
            return part.page(own_index, longest)

    def text(self, index: int) -> list[Phrase]:
        """The text that a digital PDF shows on the page, with its filled-in fields; none for a scan."""
        with naming(self.name):
            part, own_index = self._find(index)
            return part.text(own_index)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            for part in self._parts:
                part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _find(self, index: int) -> tuple[Pages, int]:
        if self._closed:
            raise DocumentError(tr("the file has been closed"))
        if not 0 <= index < len(self):
            pages = tr("1 page") if len(self) == 1 else tr("{} pages").format(len(self))
            raise DocumentError(tr("there is no page {}: the file has {}").format(index + 1, pages))
        return self._pages[index]
