"""Reads an e-mail in the Internet's format: its headers, its text, and its attachments in order."""

import base64
import email
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import parsedate_to_datetime
from typing import Any

from sigdesk.documents.document import Mail
from sigdesk.documents.mail_text import pictures_in, printable, shown_text
from sigdesk.documents.wrappers import Contents, Member, failing_as, forwarded
from sigdesk.language import tr

_MAX_HEADER = 4_000  # characters
# Signatures of the message itself, and the Finder's notes that a Mac sends beside a file.
_NO_CONTENT = re.compile(r"application/((x-)?pkcs7-signature|pgp-signature|applefile)")


class _ShortHeaders(EmailPolicy):
    """Cuts long headers short, since the parser's memory grows with the square of their length."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_MAX_HEADER]


def read_mail(data: bytes) -> Contents:
    with failing_as(tr("the e-mail is damaged: its parts cannot be told apart")):
        message: Any = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_ShortHeaders()
        )
        mail = Mail(
            sender=_header(message, "from"),
            subject=_header(message, "subject"),
            sent=_time(_header(message, "date")),
            due=_time(_header(message, "reply-by")),
            body=shown_text(None, _body(message)),
        )
        is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
        warning = tr("The e-mail's end marker is missing, so it may have had more attachments.")
        return Contents(list(_attachments(message)), mail, warning if is_cut else "")


def _body(part: Any) -> str:
    """The message's text. It joins the pieces that Apple Mail puts around each attachment."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        texts = [text for inner in part.get_payload() if (text := _body(inner))]
        return "\n".join(texts[-1:] if part.get_content_subtype() == "alternative" else texts)
    if part.get_filename() or part.is_attachment():
        return ""
    if part.get_content_type() == "text/html":
        return shown_text(_text(part), None)
    return _text(part).strip() if part.get_content_type() == "text/plain" else ""


def _attachments(part: Any) -> Iterator[Member]:
    """Every part but the text. A forwarded message is replaced by its own attachments."""
    kind = part.get_content_type()
    name = printable(part.get_filename() or kind)
    if kind.startswith("message/") and part.get("content-transfer-encoding", "").strip().lower() == "base64":
        # The standard forbids this, so the parser has taken the encoded lines for a message's text.
        yield Member(name, base64.b64decode(part.get_payload(0).get_payload() + "=="), late=True)
    elif part.is_multipart():
        inside = [member for inner in part.get_payload() for member in _attachments(inner)]
        yield from forwarded(name, inside) if kind.startswith("message/") else inside
    elif _NO_CONTENT.fullmatch(kind):
        return
    elif part.get_filename() or not kind.startswith("text/"):
        inline = "content-id" in part and not part.is_attachment()
        yield Member(name, part.get_payload(decode=True) or b"", inline)
    elif part.is_attachment():
        yield Member(name, part.get_payload(decode=True) or b"", late=True)
    elif kind == "text/html":
        yield from pictures_in(_text(part))


def decoded(header: str) -> str:
    """A header's value with its "=?utf-8?...?=" words spelt out."""
    return printable(str(_ShortHeaders().header_fetch_parse("subject", header[:_MAX_HEADER])))


def _header(message: EmailMessage, name: str) -> str:
    try:
        return printable(str(message.get(name, "")))
    except Exception:  # the parser trips in many ways on odd addresses and dates
        return printable(next(value for key, value in message.raw_items() if key.lower() == name))


def _time(header: str) -> datetime | None:
    try:
        time = parsedate_to_datetime(header)
        time = time if time.tzinfo else time.replace(tzinfo=UTC)
        time.astimezone(UTC)  # the desk could not store one that overflows here
    except (ValueError, OverflowError):
        return None
    return time


def _text(part: Any) -> str:
    try:
        text = part.get_content()
    except LookupError:  # an unknown character set must not cost the attachments
        return ""
    if part.get_param("format", "").lower() == "flowed":  # a space at a line's end means that it goes on
        text = re.sub(
            r"(?<!--) \r?\n(?!>)", "" if part.get_param("delsp", "").lower() == "yes" else " ", text
        )
    return text
