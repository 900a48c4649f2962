"""Takes one customer's pages out of a file that also holds other customers' orders."""

import io
from collections.abc import Container

from sigdesk.desk.files import Content


def blank_pages(content: Content, kept: Container[int]) -> bytes:
    """A TIFF with the kept pages in their places and at their sizes, so that boxes still fit."""
    from PIL import Image, TiffImagePlugin

    from sigdesk.documents import open_document

    result = io.BytesIO()
    with (
        open_document(content.data, content.password) as document,
        TiffImagePlugin.AppendingTiffWriter(result) as tiff,
    ):
        for index in range(len(document)):
            page = (
                Image.fromarray(document.page(index)) if index in kept else Image.new("L", (850, 1100), 255)
            )
            page.save(tiff, "TIFF", compression="tiff_adobe_deflate")
            tiff.newFrame()
    return result.getvalue()
