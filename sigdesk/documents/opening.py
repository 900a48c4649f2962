"""Tells a file's kind from its content, whatever its name says, and opens it."""

import re
from pathlib import Path

import numpy as np

from sigdesk.documents.content import START_BYTES, Content, Source, content_of, reading, start_of
from sigdesk.documents.document import Document, Pages, naming
from sigdesk.documents.limits import MAX_PAGES
from sigdesk.documents.pictures import PicturePages, picture_format
from sigdesk.errors import DocumentError
from sigdesk.language import tr

SUFFIXES = (".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".heic", ".heif", ".bmp", ".webp", ".eml")
_LOGO_PIXELS = 400_000
_MAIL_START = re.compile(rb"(\xef\xbb\xbf)?\s*(From |[!-9;-~]+:)")
_MAIL_HEADER = re.compile(rb"^(from|mime-version|received|content-type):", re.IGNORECASE | re.MULTILINE)
_OTHER_KINDS = {
    b"PK\x03\x04": tr("a ZIP archive or an Office document. Unpack it, or save it as a PDF."),
    b"\xd0\xcf\x11\xe0": tr("an Outlook .msg or an old Office document. Save it as .eml or as a PDF."),
}


def open_document(source: Source, password: str | None = None, *, name: str | None = None) -> Document:
    """Opens a file, or a file's bytes, in this process. `name` is what errors call it.

    Raises DocumentError, naming the cause; its subclass PasswordError when a password would help.
    """
    name, content = name_of(source, name), content_of(source)
    with naming(name):
        head = start_of(content)
        if not head or head.isspace():
            raise DocumentError(tr("the file is empty"))
        if _is_mail(head):
            with reading(content) as file:
                document = _open_mail(file.read(), password, name)
        elif (pages := _open_pages(content, password)) is not None:
            if isinstance(pages, PicturePages):
                pages.check()
            document = Document(name, [pages])
        else:
            kind = _OTHER_KINDS.get(head[:4], tr("not a PDF, TIFF, JPEG, PNG, HEIC or e-mail file"))
            raise DocumentError(tr("this type of file is not supported: it is {}").format(kind))
        if len(document) > MAX_PAGES:
            document.close()
            raise DocumentError(
                tr("the file has too many pages: the limit is {:,}. Split it.").format(MAX_PAGES)
            )
        return document


def read_image(source: Source) -> np.ndarray:
    """A crop or a specimen from a file of any kind that `open_document` takes: its first page."""
    with open_document(source) as document:
        return document.page(0)


def name_of(source: Source, name: str | None) -> str:
    return name or ("" if isinstance(source, bytes) else Path(source).name)


def _is_mail(data: bytes) -> bool:
    return bool(_MAIL_START.match(data) and _MAIL_HEADER.search(data, 0, START_BYTES))


def _open_pages(content: Content, password: str | None) -> Pages | None:
    head = start_of(content)
    if kind := picture_format(head):
        return PicturePages(content, kind)
    if b"%PDF-" in head[:1024] and head[:4] not in _OTHER_KINDS:
        from sigdesk.documents.pdf import PdfPages  # slow to load, and a fax does not need it

        return PdfPages(content, password)
    return None


def _open_mail(data: bytes, password: str | None, name: str) -> Document:
    from sigdesk.documents.mail import Message

    try:
        message = Message(data)
        attachments = message.attachments()
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise DocumentError(tr("the e-mail is damaged: its parts cannot be told apart")) from error
    parts: list[Pages] = []
    logos: list[Pages] = []
    skipped = []
    for attachment in attachments:
        with naming(tr("attachment {}").format(attachment.name)):
            pages = _open_pages(attachment.data, password)
            if pages is None and attachment.name.lower().endswith(".eml") and _is_mail(attachment.data):
                pages = _open_mail(attachment.data, password, attachment.name)
            if pages is None and attachment.name.lower().endswith(SUFFIXES) and not attachment.embedded:
                raise DocumentError(tr("it is empty, or not the type of file that its name says"))
        if pages is None:
            skipped += [] if attachment.embedded else [attachment.name]
        elif attachment.embedded and isinstance(pages, PicturePages) and np.prod(pages.size) < _LOGO_PIXELS:
            logos.append(pages)
        else:
            parts.append(pages)
    if not parts and (skipped or not logos):
        others = tr(", only {}").format(", ".join(skipped)) if skipped else ""
        raise DocumentError(tr("the e-mail has no PDF or picture attached{}").format(others))
    return Document(name, parts or logos, message.describe(tuple(skipped)))
