"""Takes one customer's pages out of a file that also holds other customers' orders."""

import io
from collections.abc import Container

from PIL import Image, TiffImagePlugin

from sigdesk.documents.document import Document
from sigdesk.documents.pictures import blank_page


def blanked(document: Document, kept_pages: Container[int]) -> bytes:
    """A TIFF with the kept pages in their places and at their sizes, so that boxes still fit."""
    result = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(result) as tiff:
        for index in range(len(document)):
            page = document.page(index) if index in kept_pages else blank_page()
            Image.fromarray(page).save(tiff, "TIFF", compression="tiff_adobe_deflate")
            tiff.newFrame()
    return result.getvalue()
