"""Tells what an e-mail's sender wrote from what the e-mail repeats of an earlier one."""

import re

from sigdesk.documents import Mail

_REPLY_MARKS = "re|fwd?|aw|wg|tr|rv|res|enc|r|i|rif|antw|doorst|sv|vs|vb|odp|pd|ynt|[iİ]lt"
_FROM = "from|von|de|da|van|från|fra|od|kimden"
_SENT_OR_SUBJECT = (
    "sent|subject|gesendet|betreff|envoyé|objet|enviad[oa]|asunto|assunto|inviato|oggetto|verzonden"
    "|onderwerp|skickat|ämne|sendt|emne|wysłano|temat|gönderildi|konu"
)
_WROTE = "wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|pisze|yazdı"
# A mail gateway may put "[EXTERNAL]" before the "Re:".
_REPLY = re.compile(rf"(?i)(\s*(\[[^]]*\]|ext(ernal)?\s*:))*\s*({_REPLY_MARKS})\s*(\[\d+\])?\s*:")
# An earlier mail begins with a ruled title, the block of its headers, or "On ..., someone wrote:".
_EARLIER_MAIL = re.compile(
    r"(?im)^[ \t]*(?:-{3,} ?\w.{3,60}? ?-{3,}[ \t]*$|_{20,}[ \t]*\n\w+ ?:|begin forwarded message"
    rf"|\*?(?:{_FROM}) ?:.*\n(?:.*\n){{0,3}}\W*(?:{_SENT_OR_SUBJECT})\b.{{0,4}}:"
    rf"|.*\b(?:{_WROTE})\b.{{0,100}}:[ \t]*$)"
)


def own_words(mail: Mail) -> str:
    """The subject and the text, without what they repeat of an earlier mail."""
    subject = "" if _REPLY.match(mail.subject) else mail.subject
    body = _EARLIER_MAIL.split(mail.body, maxsplit=1)[0]
    return "\n".join([subject, *(line for line in body.splitlines() if not line.lstrip().startswith(">"))])
