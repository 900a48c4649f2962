"""An e-mail's headers, its text, and its attachments in order."""

import email
import email.policy
from dataclasses import dataclass
from datetime import UTC, datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from sigdesk.documents.document import Mail
from sigdesk.errors import DocumentError
from sigdesk.language import tr

_MAX_BODY, _MAX_HTML = 20_000, 200_000  # characters


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes
    embedded: bool  # shown within the text, as a logo is


class Message:
    def __init__(self, data: bytes) -> None:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        )
        if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
            raise DocumentError(tr("the e-mail is truncated: its end is missing. Ask for it again."))
        self._message = message

    def attachments(self) -> list[Attachment]:
        """Every part but the text, with those of forwarded messages in their place."""
        return [
            Attachment(
                _printable(part.get_filename() or part.get_content_type()),
                part.get_payload(decode=True) or b"",  # type: ignore[arg-type]
                embedded="content-id" in part and not part.is_attachment(),
            )
            for part in self._message.walk()
            if not part.is_multipart() and (part.get_filename() or part.get_content_maintype() != "text")
        ]

    def describe(self, skipped: tuple[str, ...]) -> Mail:
        header = self._header
        return Mail(
            sender=header("from"),
            subject=header("subject"),
            sent=_time(header("date")),
            due=_time(header("reply-by")),
            body=_text(self._message),
            skipped=skipped,
        )

    def _header(self, name: str) -> str:
        try:
            return _printable(str(self._message.get(name, "")))
        except (AttributeError, IndexError, TypeError, ValueError):  # the parser trips on some addresses
            return _printable(next(value for key, value in self._message.raw_items() if key.lower() == name))


def _printable(text: str) -> str:
    """Bytes that the parser could not decode come as surrogates, which no database takes."""
    return text.encode(errors="surrogateescape").decode(errors="replace").replace("\0", "")


def _time(header: str) -> datetime | None:
    try:
        time = parsedate_to_datetime(header)
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _text(message: EmailMessage) -> str:
    body = message.get_body(("plain", "html"))
    if body is None:
        return ""
    try:
        text = body.get_content()
    except LookupError:  # an unknown character set must not cost the attachments
        return ""
    if body.get_content_subtype() == "html":
        from bs4 import BeautifulSoup

        text = BeautifulSoup(f"<body>{text[:_MAX_HTML]}", "html.parser").get_text("\n")
    return _printable(text[:_MAX_BODY])
