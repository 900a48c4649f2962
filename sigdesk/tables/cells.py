"""One cell of a table."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Cell:
    text: str  # as the spreadsheet shows it
    value: Decimal | datetime | None = None  # where a workbook holds a number or a time, not text
    is_unsaved_formula: bool = False  # a program wrote the workbook, and no spreadsheet has worked it out


Line = tuple[int, list[Cell]]  # a row's number, and its cells


def tidy(text: str) -> str:
    """Removes the characters that nobody sees in a cell."""
    if not (text.isascii() and text.isprintable()):
        text = re.sub(r"[\u200b\ufeff\0-\x08\x0e-\x1f]", "", unicodedata.normalize("NFC", text))
        text = re.sub(r"[\t\xa0\u202f]", " ", text)
    text = text.strip()
    # ="0012" is how exports keep a spreadsheet from dropping the zeros.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text
