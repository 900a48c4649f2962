"""Draws a PDF's pages as a viewer does, with annotations and filled-in fields."""

import os
import re
import warnings
from collections.abc import Sequence

import numpy as np
import pymupdf
from pymupdf import mupdf

from sigdesk.documents.content import Content, bytes_of, reading
from sigdesk.documents.damage import is_broken_jpeg
from sigdesk.documents.document import Area, DigitalSignature, Part, PasswordError, Phrase
from sigdesk.documents.engine import has_lost_content, using_mupdf
from sigdesk.documents.limits import DAMAGE_CHECK_SIDE, MAX_EXPANDED_BYTES, PDF_DPI, excess
from sigdesk.documents.mail_text import printable
from sigdesk.documents.visible import VisibleContent
from sigdesk.documents.wrappers import Allowance, Member
from sigdesk.errors import DocumentError
from sigdesk.language import tr

# Unlocking rewrites a file, so its signatures would all say "changed". This name, as long as the one that
# it replaces, marks them as no longer checkable.
_UNLOCKED_SIGNATURE = b"/WasLocked"
_CUT_SHORT = tr("the PDF is truncated: its end is missing. Ask for it again.")


class PdfPages:
    def __init__(self, content: Content, password: str | None) -> None:
        # MuPDF would repair a file cut short, and draw blank pages or drop a signature added last.
        tail = _tail(content)
        if re.search(rb"\d\s+obj\b", tail) and not re.search(rb"startxref\s+\d+\s*%*E?O?\s*$", tail[-64:]):
            raise DocumentError(_CUT_SHORT)
        with using_mupdf():
            if isinstance(content, bytes):
                self._pdf = pymupdf.open(stream=content, filetype="pdf")
            else:
                self._pdf = pymupdf.open(content, filetype="pdf")
            self.needs_password = bool(self._pdf.needs_pass)
            if self.needs_password and not self._pdf.authenticate(password or ""):
                raise PasswordError(
                    tr("the password is wrong") if password else tr("the PDF needs a password")
                )
            self._count: int = self._pdf.page_count
            # A dynamic XFA form's only page asks for another viewer.
            self.is_placeholder = (
                self._pdf.xref_get_key(self._pdf.pdf_catalog(), "NeedsRendering")[1] == "true"
            )
        self._content, self._password = content, password
        self._last_visible: tuple[int, VisibleContent] | None = None  # the last page asked about
        self._lost_content: dict[int, bool] = {}  # of the pages drawn so far
        if not self._count:
            raise DocumentError(tr("the PDF has no pages, or is damaged"))

    def __len__(self) -> int:
        return self._count

    def page(self, index: int, longest: int | None) -> np.ndarray:
        with using_mupdf():
            image, self._lost_content[index] = _draw(self._pdf[index], longest)
            return image

    def damage(self, index: int) -> str:
        if index not in self._lost_content:
            self.page(index, DAMAGE_CHECK_SIDE)
        with using_mupdf():
            page = self._pdf[index]
            jpegs = {image[0] for image in page.get_images() if image[8] == "DCTDecode"}
            streams = map(self._pdf.xref_stream_raw, jpegs)
            if self._lost_content[index] or any(not data or is_broken_jpeg(data) for data in streams):
                return tr("a picture or other content on it is damaged, so part of it may be missing")
            if any(kind == mupdf.PDF_ANNOT_FILE_ATTACHMENT for _, kind, _ in page.annot_xrefs()):
                return tr("a file is pinned to it, and is not shown")
        return ""

    def embedded_files(self, allowance: Allowance) -> list[Member]:
        """A portfolio's entries, or the files attached to an ordinary PDF."""
        with using_mupdf():
            root = mupdf.pdf_document_from_fz_document(self._pdf.this)
            tree = mupdf.pdf_load_name_tree(root, mupdf.PDF_ENUM_NAME_EmbeddedFiles)
            return [_embedded_file(tree.pdf_dict_get_val(at), allowance) for at in range(tree.pdf_dict_len())]

    def without_password(self) -> bytes:
        with using_mupdf():
            copy: bytes = self._pdf.tobytes(encryption=mupdf.PDF_ENCRYPT_NONE)
        return copy.replace(b"/ByteRange", _UNLOCKED_SIGNATURE)

    def text(self, index: int) -> list[Phrase]:
        with using_mupdf():
            return self._visible(index).text()

    def pasted_pictures(self, index: int) -> list[Area]:
        with using_mupdf():
            return self._visible(index).pasted_pictures()

    def digital_signatures(self, part: Part, trusted: Sequence[bytes]) -> list[DigitalSignature]:
        data = bytes_of(self._content)
        if _UNLOCKED_SIGNATURE in data:
            return [DigitalSignature(part)]
        if b"/ByteRange" not in data:  # a signature's dictionary is never compressed
            return []
        with warnings.catch_warnings(action="ignore"):  # pyHanko loads ciphers that are deprecated
            from sigdesk.documents.signing import check_signatures  # slow to load

        return check_signatures(data, self._password if self.needs_password else None, part, trusted)

    def close(self) -> None:
        with using_mupdf():
            self._last_visible = None
            self._pdf.close()

    def _visible(self, index: int) -> VisibleContent:
        if self._last_visible is None or self._last_visible[0] != index:
            page = self._pdf[index]
            self._last_visible = index, VisibleContent(page, _scaling(page, None))
        return self._last_visible[1]


def _tail(content: Content) -> bytes:
    """The bytes after the last end marker. In a whole file there are only a few."""
    with reading(content) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1024, 0))
        if b"%%EOF" not in (tail := file.read()):
            file.seek(0)
            tail = file.read()
    return tail[tail.rfind(b"%%EOF") + 1 :]


def _embedded_file(entry: mupdf.PdfObj, allowance: Allowance) -> Member:
    name = printable(entry.pdf_dict_getsa("UF", "F").pdf_to_text_string()) or tr("attached file")
    stream = entry.pdf_dict_gets("EF").pdf_dict_getsa("F", "UF")
    try:
        # The size that the file states may be false, so it is measured without being kept.
        allowance.expand(stream.pdf_open_stream().fz_skip(MAX_EXPANDED_BYTES + 1))
        return Member(name, stream.pdf_load_stream().fz_buffer_extract_copy(), late=True)
    except mupdf.FzErrorBase:
        return Member(name, error=DocumentError(tr("it is damaged")))
    except DocumentError as error:
        return Member(name, error=error)


def _draw(page: pymupdf.Page, longest: int | None) -> tuple[np.ndarray, bool]:
    """The page, and whether part of it could not be drawn."""
    pixmap = page.get_pixmap(matrix=_scaling(page, longest), alpha=False)
    image = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    lost = has_lost_content()
    if not image.size or (lost and image.min() == image.max()):
        raise DocumentError(
            tr("page {} of the PDF is damaged: nothing on it can be drawn").format(page.number + 1)
        )
    is_grey = _is_grey(image[::16]) and _is_grey(image)  # A few rows settle it for most colour scans.
    return (image[..., 0] if is_grey else image).copy(), lost


def _is_grey(image: np.ndarray) -> bool:
    red, green, blue = np.moveaxis(image, 2, 0)
    return np.array_equal(red, green) and np.array_equal(red, blue)


def _scaling(page: pymupdf.Page, longest: int | None) -> pymupdf.Matrix:
    zoom = PDF_DPI / 72
    zoom /= excess(page.rect.width * zoom, page.rect.height * zoom, longest)
    return pymupdf.Matrix(zoom, zoom)
