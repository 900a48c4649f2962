"""Finds damage that Pillow and MuPDF draw over in silence, as blank lines or grey blocks."""

import re

from sigdesk.documents.content import Content
from sigdesk.errors import DocumentError

# A few spare bytes between the segments are common in sound files.
_CORRUPT_JPEG = re.compile(
    r"premature end|bad \w+ code|instead of RST|marker type|\d\d extraneous bytes before marker 0xd", re.I
)


def jpeg_complaint(data: bytes) -> str:
    """The first thing that libjpeg finds wrong, however small."""
    import simplejpeg

    try:
        simplejpeg.decode_jpeg(data, "gray", min_height=1, min_width=1, strict=True)  # as small as it can be
    except ValueError as error:
        return str(error)
    return ""


def is_broken_jpeg(data: bytes) -> bool:
    return bool(_CORRUPT_JPEG.search(jpeg_complaint(data)))


def is_broken_fax(content: Content, frame: int) -> bool:
    """Decodes the page with MuPDF, which reports an unreadable code. Pillow says nothing of one."""
    import pymupdf

    from sigdesk.documents.engine import has_lost_content, using_mupdf

    source = {"stream" if isinstance(content, bytes) else "filename": content}
    try:
        with using_mupdf(), pymupdf.open(**source, filetype="tiff") as fax:
            fax.load_page(frame)
            return has_lost_content()
    except DocumentError:  # a layout of TIFF that only Pillow knows
        return False
