"""Generated pages as the files in which orders reach a bank."""

from collections.abc import Mapping, Sequence
from email.message import EmailMessage
from io import BytesIO
from mimetypes import guess_type

import numpy as np
from PIL import Image as Pillow

from sigdesk.samples.fonts import sample_font
from sigdesk.samples.pages import SamplePage
from sigdesk.samples.people import SamplePayment
from sigdesk.samples.sheet import DPI, POINTS_PER_MM, Rgb
from sigdesk.vision.image import Image, resize, to_grey


def _save(pages: Sequence[Pillow.Image], kind: str, **options: object) -> bytes:
    out = BytesIO()
    pages[0].save(out, kind, save_all=len(pages) > 1, append_images=pages[1:], **options)
    return out.getvalue()


def jpeg(image: Image) -> bytes:
    return _save([Pillow.fromarray(image)], "JPEG", dpi=(DPI, DPI), quality=85)


def scanned_pdf(images: Sequence[Image]) -> bytes:
    """A PDF with a picture on each page and no text, as a scanner writes it."""
    pages = [Pillow.fromarray(image) for image in images]
    return _save(pages, "PDF", resolution=DPI, quality=85, creationDate=None, modDate=None)


def fax_tiff(images: Sequence[Image], fine: bool = True) -> bytes:
    """A one-bit TIFF. A fax that is not `fine` has half as many lines, so its pixels are not square."""
    lines = 1 if fine else 2
    greys = [resize(to_grey(image), image.shape[1], image.shape[0] // lines) for image in images]
    pages = [Pillow.fromarray(grey > 160) for grey in greys]
    return _save(pages, "TIFF", compression="group4", dpi=(DPI, DPI // lines))


def digital_pdf(pages: Sequence[SamplePage]) -> bytes:
    """A PDF of real text, with the ink as pictures over it. Use pages of the "digital" channel."""
    import pymupdf  # Here, so that training can generate pages on a machine without it.

    def shares(colour: Rgb | None) -> list[float] | None:
        return None if colour is None else [level / 255 for level in colour]

    with pymupdf.open() as document:
        for sample in pages:
            sheet = sample.sheet
            page = document.new_page(width=sheet.width * POINTS_PER_MM, height=sheet.height * POINTS_PER_MM)
            for (x, y, width, height), fill, edge in sheet.panels:
                corners = pymupdf.Rect(x, y, x + width, y + height) * POINTS_PER_MM
                page.draw_rect(corners, color=shares(edge), fill=shares(fill), width=0.6)
            names = {
                font: f"F{index}" for index, font in enumerate(sorted({text.font for text in sheet.texts}))
            }
            for font, name in names.items():
                page.insert_font(name, str(sample_font(font, 100).path))
            for x, y, words, font, points, colour in sheet.texts:
                start = pymupdf.Point(x, y) * POINTS_PER_MM
                page.insert_text(start, words, fontname=names[font], fontsize=points, color=shares(colour))
            for ink, x, y, shade in sample.imprints:
                picture = Pillow.new("RGB", ink.shape[::-1], tuple(map(int, shade)))
                picture.putalpha(Pillow.fromarray((ink * 255).astype(np.uint8)))
                corners = pymupdf.Rect(x, y, x + picture.width, y + picture.height) * (72 / DPI)
                page.insert_image(corners, stream=_save([picture], "PNG"))
        document.subset_fonts()
        return document.tobytes(garbage=3, deflate=True, no_new_id=True)


def email(payment: SamplePayment, attachments: Mapping[str, bytes]) -> bytes:
    """The payer's covering message, with files by name."""
    signatory = payment.payer.signatories[0]
    message = EmailMessage()
    message["From"] = f"{signatory} <{signatory.lower().replace(' ', '.')}@example.com>"
    message["To"] = "payments@bank.example"
    message["Subject"] = f"Payment order {payment.reference}"
    message["Date"] = f"{payment.day:%d %b %Y} 08:30:00 +0000"
    message.set_content(f"Please find our signed order attached.\n\n{signatory}\n{payment.payer.name}\n")
    for name, data in attachments.items():
        kind, subtype = (guess_type(name)[0] or "application/octet-stream").split("/")
        message.add_attachment(data, kind, subtype, filename=name)
    return message.as_bytes()
