"""Every call into MuPDF goes through `using_mupdf`. Importing this module is slow."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf

from sigdesk.errors import DocumentError
from sigdesk.language import tr

pymupdf.TOOLS.mupdf_display_errors(False)

_ONE_AT_A_TIME = threading.RLock()  # PyMuPDF is not thread-safe, even across documents
_LOST_CONTENT = re.compile(
    r"premature end|zlib error|jpeg error|jpx|cannot (load|decode|draw)|truncated|read error", re.IGNORECASE
)


@contextmanager
def using_mupdf() -> Iterator[None]:
    """Holds MuPDF's lock, and turns its errors into DocumentError."""
    with _ONE_AT_A_TIME:
        try:
            yield
        except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase) as error:
            raise DocumentError(tr("the PDF is damaged ({})").format(error)) from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()
            pymupdf.TOOLS.store_shrink(100)  # or it keeps up to 256 MB of unpacked scans


def has_lost_content() -> bool:
    """Whether MuPDF has left part of a page undrawn, of which it only warns."""
    return bool(_LOST_CONTENT.search(pymupdf.TOOLS.mupdf_warnings()))
