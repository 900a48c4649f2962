"""Opens a file in this process, as the pages of all the PDFs and pictures in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from sigdesk.documents import unlocking
from sigdesk.documents.content import Content, Source, bytes_of, content_of
from sigdesk.documents.document import (
    Area,
    DigitalSignature,
    Document,
    Part,
    PasswordError,
    Phrase,
    Summary,
    naming,
)
from sigdesk.documents.limits import MAX_PAGES
from sigdesk.documents.pictures import PicturePages, blank_page
from sigdesk.documents.unpacking import Unpacked, Unpacker
from sigdesk.documents.wrappers import NOTHING_INSIDE
from sigdesk.errors import DocumentError
from sigdesk.language import tr

SUFFIXES = (
    *(".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".heic", ".heif", ".bmp", ".webp", ".gif"),
    *(".eml", ".msg", ".zip", ".p7m"),
)
_XFA = tr("it is an XFA form, which only Acrobat draws. Print it to a PDF there.")


def open_document(source: Source, password: str | None = None, *, name: str | None = None) -> Document:
    """Opens a file, or a file's bytes, in this process. `name` is what errors call it.

    Raises DocumentError, naming the cause; its subclass PasswordError when a password would help.
    """
    name, content = name_of(source, name), content_of(source)
    with naming(name):
        file = FilePages(content, password)
    return Document(name, file, file.summary())


def read_image(source: Source) -> np.ndarray:
    """A crop or a specimen from a file of any kind that `open_document` takes: its first page."""
    with open_document(source) as document:
        return document.page(0)


def name_of(source: Source, name: str | None) -> str:
    return name or ("" if isinstance(source, bytes) else Path(source).name)


class FilePages:
    """The pages of a file's parts, one after another."""

    def __init__(self, content: Content, password: str | None) -> None:
        self._content = content
        self._unpacker = Unpacker(password)
        self._found = self._unpacker.unpack(content)
        try:
            self._check()
        except DocumentError:
            self.close()
            raise
        self._pages = [(found, index) for found in self._found for index in range(len(found.pages))]

    def summary(self) -> Summary:
        ends = pairwise(accumulate((len(found.pages) for found in self._found), initial=0))
        parts = [Part(found.name, range(*pair)) for found, pair in zip(self._found, ends, strict=True)]
        warnings = [
            tr("{} is not shown: {}.").format(name, str(error).rstrip("."))
            for name, error in self._problems()
        ]
        return Summary(tuple(parts), (*self._unpacker.warnings, *warnings), self._unpacker.mail)

    def page(self, index: int, longest: int | None) -> np.ndarray:
        found, own_index = self._pages[index]
        with self._sparing_other_parts():
            return found.pages.page(own_index, longest)
        return blank_page(longest)

    def text(self, index: int) -> list[Phrase]:
        found, own_index = self._pages[index]
        with self._sparing_other_parts():
            return found.pdf.text(own_index) if found.pdf else []
        return []

    def pasted_pictures(self, index: int) -> list[Area]:
        found, own_index = self._pages[index]
        with self._sparing_other_parts():
            return found.pdf.pasted_pictures(own_index) if found.pdf else []
        return []

    def digital_signatures(self, trusted: Sequence[bytes]) -> list[DigitalSignature]:
        pdfs = zip((found.pdf for found in self._found), self.summary().parts, strict=True)
        return [signature for pdf, part in pdfs if pdf for signature in pdf.digital_signatures(part, trusted)]

    def damage(self, index: int) -> str:
        found, own_index = self._pages[index]
        try:
            with naming(found.name):
                return found.pages.damage(own_index)
        except DocumentError as error:
            return str(error)

    def unlocked(self) -> bytes | None:
        copies = {
            key: locked if isinstance(locked, bytes) else locked.without_password()
            for key, locked in self._unpacker.locked.items()
        }
        if not copies:
            return None
        original = bytes_of(self._content)
        is_lone_pdf = list(copies) == [unlocking.key_of(original)]
        return copies.popitem()[1] if is_lone_pdf else unlocking.write_copy(original, copies)

    def close(self) -> None:
        for found in self._found:
            found.pages.close()

    @contextmanager
    def _sparing_other_parts(self) -> Iterator[None]:
        """Leaves a broken page blank if the file has other parts, which must still open."""
        try:
            yield
        except DocumentError:
            if len(self._found) == 1:
                raise

    def _problems(self) -> list[tuple[str, DocumentError]]:
        forms = [(found.name, DocumentError(_XFA)) for found in self._found if _is_placeholder(found)]
        return self._unpacker.problems + forms

    def _check(self) -> None:
        if all(map(_is_placeholder, self._found)):
            raise self._nothing_to_show()
        if sum(len(found.pages) for found in self._found) > MAX_PAGES:
            raise DocumentError(
                tr("the file has too many pages: the limit is {:,}. Split it.").format(MAX_PAGES)
            )
        first, *others = self._found
        if not others and isinstance(first.pages, PicturePages):
            with naming(first.name):
                first.pages.check()

    def _nothing_to_show(self) -> DocumentError:
        problems = self._problems()
        causes = [(f"{name}: {error}" if name else str(error)).rstrip(".") for name, error in problems[:5]]
        if self._unpacker.warnings:
            causes.insert(0, tr("the e-mail is truncated: its end is missing"))
        kind = (
            PasswordError if any(isinstance(error, PasswordError) for _, error in problems) else DocumentError
        )
        if causes:
            return kind("; ".join(causes))
        return kind(
            tr("the e-mail has no PDF or picture attached") if self._unpacker.mail else NOTHING_INSIDE
        )


def _is_placeholder(found: Unpacked) -> bool:
    return found.pdf is not None and found.pdf.is_placeholder
