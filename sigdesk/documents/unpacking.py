"""Finds every PDF and picture in a file, however it is wrapped. Content decides the kind, not the name.

Desks store page numbers, so the order of a file's pages must never change. What is attached to an
e-mail directly comes first. Whatever lies deeper, and small or GIF pictures in the text, are "late":
they follow all the rest. Any kind that is added in future must come after these.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sigdesk.documents import unlocking
from sigdesk.documents.content import START_BYTES, Content, bytes_of, start_of
from sigdesk.documents.document import Mail
from sigdesk.documents.limits import MAX_NESTING
from sigdesk.documents.pictures import PicturePages, picture_format
from sigdesk.documents.wrappers import NOTHING_INSIDE, Allowance, Contents, Member, read_signed, read_zip
from sigdesk.errors import DocumentError
from sigdesk.language import tr

if TYPE_CHECKING:
    from sigdesk.documents.pdf import PdfPages

_MAIL_START = re.compile(rb"(\xef\xbb\xbf)?\s*(From |[!-9;-~]+:)")
_MAIL_HEADER = re.compile(rb"^(from|mime-version|received|content-type):", re.IGNORECASE | re.MULTILINE)
_WRAPPERS = {
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "msg": rb"\xd0\xcf\x11\xe0",
    "winmail": rb"\x78\x9f\x3e\x22",
    "signed": rb"\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01[\x07\x09]",
}
# These hold the message that they are attached to, and not another one.
_ENVELOPE_NAMES = ("", "winmail.dat", "win.dat", "application/ms-tnef", "smime.p7m")
# A small picture in an e-mail's text is a logo if it is tiny, or as long and low as a banner.
_SMALL_PIXELS, _TINY_PIXELS, _BANNER_SHAPE = 400_000, 160_000, 3


@dataclass(frozen=True)
class Unpacked:
    """A PDF or a picture that was found in a file."""

    name: str
    pages: "PdfPages | PicturePages"
    late: bool

    @property
    def pdf(self) -> "PdfPages | None":
        return None if isinstance(self.pages, PicturePages) else self.pages


class Unpacker:
    def __init__(self, password: str | None) -> None:
        self._password = password
        self._allowance = Allowance()
        self._from_copy: dict[str, bytes] = {}
        self.locked: dict[str, bytes | PdfPages] = {}  # what needed the password, by `unlocking.key_of`
        self.problems: list[tuple[str, DocumentError]] = []  # the members that are not shown, and why
        self.warnings: list[str] = []
        self.mail: Mail | None = None

    def unpack(self, content: Content) -> list[Unpacked]:
        if unlocking.is_copy(start_of(content)):
            members = read_zip(bytes_of(content), None, Allowance()).members
            content, self._from_copy = unlocking.read_copy(members)
        found = self._open(content, "", 0, is_own=True)
        return sorted(found, key=lambda part: part.late)

    def _open(self, content: Content, name: str, depth: int, is_own: bool) -> list[Unpacked]:
        """Opens content of any kind. `is_own` is false where an e-mail's text is not the sender's own."""
        head = start_of(content)
        kind = _kind(head)
        if kind == "pdf":
            return self._open_pdf(content, name, depth)
        if kind != "mail" and kind not in _WRAPPERS:
            return [Unpacked(name, PicturePages(content, kind), late=kind == "GIF")]
        contents = self._read_wrapper(kind, bytes_of(content))
        if is_own and contents.mail:
            outer = self.mail or contents.mail
            self.mail = replace(outer, body=outer.body or contents.mail.body)
        if contents.warning:
            self.warnings.append(contents.warning)
        found = self._open_members(contents.members, name, depth, is_own and kind != "zip")
        if kind in ("winmail", "signed"):  # a PDF at its very start counts as attached directly
            return [
                replace(part, late=part.late or bool(index) or not _is_pdf(head))
                for index, part in enumerate(found)
            ]
        return found

    def _open_pdf(self, content: Content, name: str, depth: int) -> list[Unpacked]:
        from sigdesk.documents.pdf import PdfPages  # slow to load, and a fax does not need it

        if self._from_copy:
            content = self._from_copy.get(unlocking.key_of(bytes_of(content)), content)
        pdf = PdfPages(content, self._password)
        if pdf.needs_password:
            self.locked[unlocking.key_of(bytes_of(content))] = pdf
        found = [Unpacked(name, pdf, late=False)]
        try:
            return found + self._open_members(pdf.embedded_files(self._allowance), name, depth, is_own=False)
        except DocumentError as error:
            self.problems.append((_within(name, tr("attached files")), error))
            return found

    def _read_wrapper(self, kind: str, data: bytes) -> Contents:
        from sigdesk.documents.mail import read_mail
        from sigdesk.documents.outlook import read_msg, read_winmail

        if kind != "zip":
            return {"mail": read_mail, "msg": read_msg, "winmail": read_winmail, "signed": read_signed}[kind](
                data
            )
        members, key = read_zip(data, self._password, self._allowance).members, unlocking.key_of(data)
        for place, member in enumerate(members):
            if member.locked:
                self.locked[f"{key}-{place}"] = member.data
            elif (unlocked := self._from_copy.get(f"{key}-{place}")) is not None:
                members[place] = Member(member.name, unlocked)
        return Contents(members)

    def _open_members(self, members: list[Member], wrapper: str, depth: int, is_own: bool) -> list[Unpacked]:
        if members and depth >= MAX_NESTING:
            raise DocumentError(tr("it is wrapped too many times over: the limit is {}").format(MAX_NESTING))
        self._allowance.count(len(members))
        opened = [(member, self._open_member(member, wrapper, depth + 1, is_own)) for member in members]
        # An e-mail that has nothing but small pictures in its text shows them all.
        has_only_small = all(
            member.inline and all(part.late or _is_small(member, part) for part in inside)
            for member, inside in opened
            if not member.late
        )
        found = []
        for member, inside in opened:
            for part in inside:
                if not _is_small(member, part) or (has_only_small and not part.late):
                    found.append(part)
                elif not _is_logo(part):
                    found.append(replace(part, late=True))
        return found

    def _open_member(self, member: Member, wrapper: str, depth: int, is_own: bool) -> list[Unpacked]:
        """Opens a file within a wrapper. If it cannot, it notes why, so that the others still open."""
        name, problems = _within(wrapper, member.name), len(self.problems)
        is_envelope = member.name.lower() in _ENVELOPE_NAMES
        try:
            if member.error:
                raise member.error
            found = self._open(member.data, wrapper if is_envelope else name, depth, is_own and is_envelope)
            if not (found or is_envelope or len(self.problems) > problems):
                raise DocumentError(NOTHING_INSIDE)
        except DocumentError as error:
            if not (member.inline and member.name.lower().endswith((".svg", "/svg+xml"))):  # a drawn logo
                self.problems.append((name, error))
            return []
        return [replace(part, late=True) for part in found] if _is_late(member) else found


def _kind(head: bytes) -> str:
    if not head or head.isspace():
        raise DocumentError(tr("the file is empty"))
    if _MAIL_START.match(head) and _MAIL_HEADER.search(head):
        return "mail"
    wrapper = next((kind for kind, magic in _WRAPPERS.items() if re.match(magic, head, re.DOTALL)), None)
    if kind := picture_format(head) or wrapper or (_is_pdf(head) and "pdf"):
        return kind
    raise DocumentError(tr("this type of file is not supported. Save it as a PDF or a picture."))


def _is_pdf(head: bytes) -> bool:
    return b"%PDF-" in head[:1024]


def _within(wrapper: str, name: str) -> str:
    return "/".join(filter(None, (wrapper, name)))


def _is_late(member: Member) -> bool:
    kind = _kind(member.data[:START_BYTES])
    return (
        member.late or kind in ("zip", "msg") or (kind == "mail" and not member.name.lower().endswith(".eml"))
    )


def _is_small(member: Member, found: Unpacked) -> bool:
    """Whether the member is a small picture in an e-mail's text."""
    if not (member.inline and picture_format(member.data) and isinstance(found.pages, PicturePages)):
        return False
    return math.prod(found.pages.size) < _SMALL_PIXELS


def _is_logo(found: Unpacked) -> bool:
    assert isinstance(found.pages, PicturePages)
    width, height = found.pages.size
    return width * height <= _TINY_PIXELS or width >= _BANNER_SHAPE * height
