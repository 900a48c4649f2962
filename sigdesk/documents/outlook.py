"""Reads Outlook's own wrappers: a saved .msg, and the winmail.dat that it sends with rich text."""

import io
import logging
from typing import Any

from sigdesk.documents.document import Mail
from sigdesk.documents.mail import decoded
from sigdesk.documents.mail_text import pictures_in, printable, shown_text
from sigdesk.documents.wrappers import OFFICE_DOCUMENT, Contents, Member, failing_as, forwarded
from sigdesk.errors import DocumentError
from sigdesk.language import tr

# Properties, as [MS-OXPROPS] numbers them.
_REPLY_TIME, _DISPLAY_NAME, _CONTENT_ID = 0x0030, 0x3001, 0x3712
_PROPERTIES, _FORWARDED = "__properties_version1.0", "__substg1.0_3701000D"


def read_msg(data: bytes) -> Contents:
    import olefile
    from oxmsg import Message
    from oxmsg.storage import Storage

    damaged = tr("the Outlook message or Office document is truncated or damaged")
    with failing_as(damaged), olefile.OleFileIO(io.BytesIO(data), olefile.DEFECT_INCORRECT) as file:
        if not file.exists(_PROPERTIES):
            raise DocumentError(OFFICE_DOCUMENT)
        storage = Storage.from_ole(file)
        message = Message(storage)
        html = _msg_html(message)
        mail = Mail(
            sender=decoded(message.sender or ""),
            subject=decoded(message.subject),
            sent=message.sent_date,
            due=message.properties.date_prop_value(_REPLY_TIME),
            body=shown_text(html, message.body),
        )
        return Contents(_msg_attachments(storage) + pictures_in(html), mail)


def _msg_html(message: Any) -> str | None:
    """The message's HTML, even with a wrong code page, which must not cost the attachments."""
    try:
        return message.html_body
    except UnicodeDecodeError as error:
        return _text(error.object)


def _msg_attachments(storage: Any) -> list[Member]:
    """The attachments in order. A forwarded message is replaced by its own attachments."""
    from oxmsg.attachment import Attachment

    members = []
    for stored in storage.iter_attachment_storages():
        attachment = Attachment(stored)
        name = _text(
            attachment.file_name
            or attachment.properties.str_prop_value(_DISPLAY_NAME)
            or attachment.mime_type
        )
        inner = next((inner for inner in stored.storages if inner.name == _FORWARDED), None)
        if inner and any(stream.name == _PROPERTIES for stream in inner.streams):
            members += forwarded(name, _msg_attachments(inner))
        elif attachment.file_bytes is None:
            members.append(
                Member(name, error=DocumentError(tr("it is a link or an embedded object, not a file")))
            )
        else:
            inline = bool(attachment.properties.str_prop_value(_CONTENT_ID))
            members.append(Member(name, attachment.file_bytes, inline))
    return members


def read_winmail(data: bytes) -> Contents:
    from tnefparse import TNEF

    logging.getLogger("tnefparse").disabled = True
    with failing_as(tr("the winmail.dat is truncated or damaged")):
        message = TNEF(data)
        # A file cut short ends in a wrong checksum. Sound files have wrong ones elsewhere.
        warning = (
            ""
            if message.objects[-1].good_checksum
            else tr("The winmail.dat is cut short, so it may have had more attachments.")
        )
        members = [
            Member(
                _winmail_name(attachment),
                attachment.data,
                inline=any(entry.name == _CONTENT_ID for entry in attachment.mapi_attrs),
            )
            for attachment in message.attachments
        ]
        html, plain = (_text(body, message.codepage) for body in (message.htmlbody, message.body))
        return Contents(
            members + pictures_in(html), Mail("", "", None, None, shown_text(html, plain)), warning
        )


def _winmail_name(attachment: Any) -> str:
    """The attachment's name. The library reads a short name as UTF-8, but it is in the sender's code page."""
    try:
        return _text(attachment.long_filename())
    except UnicodeDecodeError as error:
        return _text(error.object, attachment.codepage)


def _text(value: str | bytes | None, codepage: str | None = None) -> str:
    return printable(
        value.decode(codepage or "cp1252", "replace") if isinstance(value, bytes) else value or ""
    )
