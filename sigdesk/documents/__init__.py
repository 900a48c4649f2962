"""Opens any order file, such as a PDF, a fax, a photo or an e-mail, as pages."""

from sigdesk.documents.content import read_file
from sigdesk.documents.document import Area, DigitalSignature, Document, Mail, Part, PasswordError, Phrase
from sigdesk.documents.opening import SUFFIXES, open_document, read_image

__all__ = [
    "SUFFIXES",
    "Area",
    "DigitalSignature",
    "Document",
    "Mail",
    "Part",
    "PasswordError",
    "Phrase",
    "open_document",
    "read_file",
    "read_image",
]
