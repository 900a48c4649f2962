"""Reads the sheets of an XLSX workbook, with each cell as the spreadsheet shows it."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

import openpyxl
from openpyxl.styles.numbers import is_datetime

from sigdesk.tables.cells import Cell, Line, tidy

_EMPTY = Cell("")
_LITERAL = r'(?:"[^"]*"|\\.|[A-DF-Z1-9-])*'
# A whole number's format, as in 0000\ 0000 or "PO-"0000.
_PADDED = re.compile(rf'({_LITERAL})([0#](?:[0# /-]|\\\W|"\W+")*)')


@dataclass(frozen=True)
class Worksheet:
    name: str
    is_hidden: bool
    _workbook: Callable[[bool], Any]

    def lines(self) -> Iterator[Line]:
        """Yields the rows that are not empty, each with its number."""
        # openpyxl gives either formulas or their saved values, and a formula may have none.
        saved_rows = self._rows(saved_values=True)
        for number, row in self._rows(saved_values=False):
            formulas = [cell.data_type == "f" for cell in row]
            if any(formulas):
                row = next(saved for saved_number, saved in saved_rows if saved_number == number)
            cells = list(map(_cell, row, formulas))
            while cells and not cells[-1].text:
                cells.pop()
            if cells:
                yield number, cells

    def _rows(self, saved_values: bool) -> Iterator[tuple[int, Any]]:
        sheet = self._workbook(saved_values)[self.name]
        sheet.reset_dimensions()  # many programs write a wrong size, and rows would be lost
        yield from ((number, row) for number, row in enumerate(sheet.iter_rows(), 1) if row)


def sheets(data: bytes) -> list[Worksheet]:
    @cache
    def workbook(saved_values: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=saved_values)

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    return [
        Worksheet(sheet.title, sheet.sheet_state != "visible", workbook)
        for sheet in workbook(False).worksheets
    ]


def _cell(cell: Any, is_formula: bool) -> Cell:
    value = cell.value
    if value is None:
        return Cell("=", is_unsaved_formula=True) if is_formula and cell.data_type != "str" else _EMPTY
    if isinstance(value, date):
        time = datetime.fromisoformat(value.isoformat())
        is_a_day = time.time() == time.min.time() and is_datetime(cell.number_format.lower()) == "date"
        return Cell(time.date().isoformat() if is_a_day else time.isoformat(" "), time)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Cell(tidy(str(value)))
    number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits
    if number == number.to_integral() and 0 <= number < 10**15 and (padding := _padding(cell.number_format)):
        prefix, width = padding
        return Cell(prefix + f"{number:f}".zfill(width), number)
    return Cell(f"{number.normalize():E}" if abs(number) >= 10**11 else f"{number:f}", number)


@lru_cache
def _padding(number_format: str | None) -> tuple[str, int] | None:
    """What a format puts before a whole number, and how many digits it fills with zeros."""
    padded = _PADDED.fullmatch(re.sub(r"\[.*?\]|;.*|_.", "", number_format or ""))
    return (re.sub(r'["\\]', "", padded[1]), padded[2].count("0")) if padded else None
