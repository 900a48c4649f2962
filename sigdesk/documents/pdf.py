"""PDF pages, drawn as a viewer draws them: with annotations and filled-in fields."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pymupdf

from sigdesk.documents.content import Content, reading
from sigdesk.documents.document import PasswordError, Phrase
from sigdesk.documents.limits import PDF_DPI, excess
from sigdesk.errors import DocumentError
from sigdesk.language import tr

pymupdf.TOOLS.mupdf_display_errors(False)

_ONE_AT_A_TIME = threading.RLock()  # PyMuPDF is not thread-safe, even across documents
# What MuPDF only warns of when it has left part of a page undrawn.
_LOST_CONTENT = re.compile(
    r"premature end|zlib error|jpeg error|jpx|cannot (load|decode|draw)|truncated", re.I
)
_CUT_SHORT = tr("the PDF is truncated: its end is missing. Ask for it again.")


@contextmanager
def _mupdf() -> Iterator[None]:
    with _ONE_AT_A_TIME:
        try:
            yield
        except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase) as error:
            raise DocumentError(tr("the PDF is damaged ({})").format(error)) from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()


class PdfPages:
    def __init__(self, content: Content, password: str | None) -> None:
        # MuPDF would repair a file cut short, and draw blank pages or drop a signature added last.
        tail = _tail(content)
        if re.search(rb"\d\s+obj\b", tail) and not re.search(rb"startxref\s+\d+\s*%*E?O?\s*$", tail[-64:]):
            raise DocumentError(_CUT_SHORT)
        with _mupdf():
            if isinstance(content, bytes):
                self._pdf = pymupdf.open(stream=content, filetype="pdf")
            else:
                self._pdf = pymupdf.open(content, filetype="pdf")
            if self._pdf.needs_pass and not self._pdf.authenticate(password or ""):
                raise PasswordError(
                    tr("the password is wrong") if password else tr("the PDF needs a password")
                )
            self._count: int = self._pdf.page_count
        if not self._count:
            raise DocumentError(tr("the PDF has no pages, or is damaged"))

    def __len__(self) -> int:
        return self._count

    def page(self, index: int, longest: int | None) -> np.ndarray:
        with _mupdf():
            return _draw(self._pdf[index], longest)

    def text(self, index: int) -> list[Phrase]:
        with _mupdf():
            page = self._pdf[index]
            # Text that comes with a scan is some scanner's OCR, or anything that the sender chose to hide.
            pictures = (pymupdf.Rect(area) for kind, area in page.get_bboxlog() if kind.startswith("fill-im"))
            if any(picture.get_area() > page.rect.get_area() / 2 for picture in pictures):
                return []
            to_pixels = page.rotation_matrix * _scaling(page, None)
            blocks = page.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]
            lines = (line for block in blocks for line in block["lines"])
            return [phrase for line in lines for phrase in _phrases(line, to_pixels)]

    def close(self) -> None:
        with _ONE_AT_A_TIME:
            self._pdf.close()


def _tail(content: Content) -> bytes:
    """What follows the last end mark, which in a whole file is among its last bytes."""
    with reading(content) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1024, 0))
        if b"%%EOF" not in (tail := file.read()):
            file.seek(0)
            tail = file.read()
    return tail[tail.rfind(b"%%EOF") + 1 :]


def _draw(page: pymupdf.Page, longest: int | None) -> np.ndarray:
    pixmap = page.get_pixmap(matrix=_scaling(page, longest), alpha=False)
    warnings = pymupdf.TOOLS.mupdf_warnings()
    pymupdf.TOOLS.store_shrink(100)  # or it keeps up to 256 MB of unpacked scans
    image = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    lost = _LOST_CONTENT.search(warnings)
    if not image.size or (lost and image.min() == image.max()):
        raise DocumentError(
            tr("page {} of the PDF is damaged: nothing on it can be drawn").format(page.number + 1)
        )
    red, green, blue = np.moveaxis(image, 2, 0)
    return (red if np.array_equal(red, green) and np.array_equal(red, blue) else image).copy()


def _scaling(page: pymupdf.Page, longest: int | None) -> pymupdf.Matrix:
    zoom = PDF_DPI / 72
    zoom /= excess(page.rect.width * zoom, page.rect.height * zoom, longest)
    return pymupdf.Matrix(zoom, zoom)


def _phrases(line: dict[str, Any], to_pixels: pymupdf.Matrix) -> Iterator[Phrase]:
    """A line's visible text, cut wherever a run of spaces stands for a gap between columns."""
    letters = [letter for span in line["spans"] if span["alpha"] for letter in span["chars"]]
    for words in re.finditer(r"\S+(?:\s{1,2}\S+)*", "".join(letter["c"][:1] or " " for letter in letters)):
        area = pymupdf.Rect(letters[words.start()]["bbox"]) | letters[words.end() - 1]["bbox"]
        yield Phrase(words.group(), *(area * to_pixels))
