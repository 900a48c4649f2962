"""Extracts an e-mail's text as a mail program shows it, and the pictures that are written into its HTML."""

import base64
import binascii
import re
from contextlib import suppress
from html.parser import HTMLParser
from typing import NamedTuple

from sigdesk.documents.wrappers import Member
from sigdesk.language import tr

_MAX_TEXT, _MAX_HTML = 20_000, 200_000  # characters
_MAX_DEPTH = 200  # open tags
_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,([\w+/=\s]*)", re.IGNORECASE | re.ASCII)
_UNSEEN_TAGS = {"title", "style", "script", "template", "s", "del", "strike"}
_UNSEEN_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|opacity\s*:\s*0\s*(;|!|$)", re.IGNORECASE
)
_LINE_TAGS = re.compile(r"p|div|tr|li|h[1-6]|table|blockquote|pre|hr|d[td]|section|header|footer")
_EMPTY_TAGS = {"br", "hr", "img", "meta", "link", "input", "col", "wbr"}
# Outlook, Gmail, Yahoo and Thunderbird mark with these where an earlier mail begins.
_EARLIER_MAIL = re.compile(r"divRplyFwdMsg|gmail_quote|yahoo_quoted|moz-forward-container")


def shown_text(html: str | None, plain: str | None) -> str:
    """The text of the HTML, which mail programs prefer, or else the plain text."""
    text = plain or ""
    if html:
        reader = _HtmlText()
        reader.feed(_PICTURE.sub("", html)[:_MAX_HTML])
        reader.close()
        text = reader.text() or text
    lines = printable(text[:_MAX_TEXT]).splitlines()
    # A line that the limit has cut could hold half an amount.
    return "\n".join(lines if len(text) <= _MAX_TEXT else [*lines[:-1], "…"]).strip()


def pictures_in(html: str | None) -> list[Member]:
    pictures: list[Member] = []
    for found in _PICTURE.finditer(html or ""):
        data = b""
        with suppress(binascii.Error):
            data = base64.b64decode(found[1] + "==")
        pictures.append(
            Member(tr("pasted picture {}").format(len(pictures) + 1), data, inline=True, late=True)
        )
    return pictures


def printable(text: str) -> str:
    """Replaces the surrogates that stand for undecodable bytes, since no database takes them."""
    return text.encode(errors="surrogateescape").decode(errors="replace").replace("\0", "")


class _OpenTag(NamedTuple):
    tag: str
    unseen: bool = False
    quoted: bool = False
    keeps_lines: bool = False


class _HtmlText(HTMLParser):
    """Collects the visible text. Only block tags end a line, since Word puts other tags inside numbers."""

    def __init__(self) -> None:
        super().__init__()
        self._open = [_OpenTag("")]
        self._lines = [""]

    def text(self) -> str:
        return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in self._lines)).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, around = dict(attrs), self._open[-1]
        if tag == "br" and not around.unseen:
            self._lines.append("")
        self._separate(tag)
        if tag not in _EMPTY_TAGS and len(self._open) < _MAX_DEPTH:
            unseen = (
                tag in _UNSEEN_TAGS or "hidden" in given or _UNSEEN_STYLE.search(given.get("style") or "")
            )
            quoted = tag == "blockquote" or _EARLIER_MAIL.search(f"{given.get('id')} {given.get('class')}")
            self._open.append(
                _OpenTag(
                    tag,
                    around.unseen or bool(unseen),
                    around.quoted or bool(quoted),
                    around.keeps_lines or tag == "pre",
                )
            )

    def handle_endtag(self, tag: str) -> None:
        if any(opened.tag == tag for opened in self._open):
            while self._open.pop().tag != tag:
                pass
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        around = self._open[-1]
        if around.unseen:
            return
        for number, line in enumerate(data.split("\n") if around.keeps_lines else [data]):
            if number:
                self._lines.append("")
            if around.quoted and line.strip() and not self._lines[-1].strip():
                self._lines[-1] = "> "
            self._lines[-1] += line

    def _separate(self, tag: str) -> None:
        if self._open[-1].unseen:
            return
        if tag in ("td", "th"):
            self._lines[-1] += " "
        elif _LINE_TAGS.fullmatch(tag) and self._lines[-1].strip():
            self._lines.append("")
