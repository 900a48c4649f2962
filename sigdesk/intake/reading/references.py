"""Finds the payment's reference, or else the order's own."""

import re
from collections.abc import Iterator, Sequence

from sigdesk.desk.rules.facts import Fact
from sigdesk.intake.reading.cues import WORD, fold
from sigdesk.intake.reading.numbers import DATE
from sigdesk.intake.reading.page import Page, TextCell
from sigdesk.intake.reading.vocabulary import Kind

_BY_PREFERENCE: tuple[Kind, ...] = ("reference", "own_reference", "purpose")
_AFTER_LABEL = re.compile(
    r"(?:[ .:ª#]+(?:no|nr|number|is|the|van|przelewu|du paiement)\b)*[ .:ª#\"“'‘]*", re.IGNORECASE
)
# In a sentence, a reference is a few capitals and digits; in a field, all that stands there.
_CODE = re.compile(r"(?:(?:[A-Z]{2,5}|[Ii]nvoice) )?[\w/.-]*\d[\w/-]*(?:\.\d+)*")
_IN_TITLE = re.compile(r" ([A-Z]{2,5}[ /-]?\d{3,}[\w/-]*|\d{4}/\d{3,})$")  # "Payment order PO-1042"
_LONGEST_REFERENCE = 35  # as in a bank transfer


def reference_fact(pages: Sequence[Page]) -> Fact | None:
    found = [reference for page in pages for cell in page.cells for reference in _references(page, cell)]
    for kind in _BY_PREFERENCE:
        facts = [fact for other, fact in found if other == kind]
        if facts:
            values = {fold(fact.value) if fact else None for fact in facts}
            return facts[0] if len(values) == 1 else None
    return None


def _references(page: Page, cell: TextCell) -> Iterator[tuple[Kind, Fact | None]]:
    """Yields the kind and the fact of each reference in a cell. The fact is None where OCR is unsure."""
    spans: list[tuple[Kind, int, int]] = []
    if field := re.match(r":20: ?(\S+)", cell.text):  # a SWIFT message
        spans.append(("own_reference", *field.span(1)))
    if (
        "pay" in cell.kinds
        and not (cell.is_prose or cell.money or cell.kinds - {"pay"})
        and (code := _IN_TITLE.search(cell.text))
    ):
        spans.append(("own_reference", *code.span(1)))
    for cue in cell.cues:
        skipped = _AFTER_LABEL.match(cell.text, cue.end)
        if cue.kind in _BY_PREFERENCE and skipped and skipped.end() < len(cell.text):
            start = skipped.end()
            if ":" in skipped[0] and not cell.is_prose and ":" not in cell.text[start:]:
                spans.append((cue.kind, start, len(cell.text)))
            elif code := _CODE.match(cell.text, start):
                spans.append((cue.kind, *code.span()))
    is_value = not (cell.is_prose or cell.money or ":" in cell.text) and (
        not cell.is_label or re.search(r"\d", cell.text)
    )
    if not spans and is_value and (label := page.label(cell)):
        # A "customer reference" may be the customer's number.
        kinds = [kind for kind in _BY_PREFERENCE if kind in label.kinds]
        spans += [
            (kind, 0, len(cell.text)) for kind in kinds if "holder" not in label.kinds or kind == "purpose"
        ][:1]
    for kind, start, end in spans:
        text = cell.text[start:end].rstrip(" .,\"”'’")
        if page.source == "ocr":
            text = re.sub(r"\b([A-Z]{1,3})0(?=[A-Z]*[ /-]\d)", r"\1O", text)  # "P0-1042"
        # Words alone, such as "Rent", recur from month to month and identify no payment.
        is_code = re.search(r"\d", text) or (
            kind != "purpose" and len(WORD.findall(text)) == 1 and text.isupper()
        )
        if is_code and 3 <= len(text) <= _LONGEST_REFERENCE and not DATE.fullmatch(text):
            fact = page.fact("reference", text, cell, (start, start + len(text)))
            yield kind, fact if cell.is_sure(start, end) else None
