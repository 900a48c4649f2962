"""A table that has been read: its rows, and their cells by the column's name."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.tables.cells import Cell

MAX_CELL = 32_767  # characters, as in Excel
_FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
T = TypeVar("T")


class TableError(SigdeskError):
    """A table, or one row of it, cannot be read."""


@dataclass(frozen=True)
class Header:
    cells: list[Cell]
    places: Mapping[str, list[int]]  # of each column asked for


@dataclass(frozen=True, slots=True)
class Row:
    """One row. `row["name"]` is a cell's trimmed text, or "" if it is empty or the table lacks the column."""

    path: Path
    sheet: str  # "" unless the workbook has several
    number: int  # the line or row, as an editor or a spreadsheet numbers it
    line: list[Cell]
    _header: Header

    def __getitem__(self, column: str) -> str:
        return self.cell(column).text

    def cells(self, column: str) -> list[Cell]:
        """The filled cells of a column that may repeat, such as "specimen 1", "specimen 2"."""
        if any(cell.text for cell in self.line[len(self._header.cells) :]):
            raise self.error(
                tr("it has more cells than the header. Put quotes around a value with a separator in it.")
            )
        found = [self.line[place] for place in self.places(column)]
        for cell in found:
            if cell.is_unsaved_formula:
                cause = tr('the column "{}" has a formula with no saved value. Open and save the workbook.')
                raise self.error(cause.format(column))
            if cell.text in _FORMULA_ERRORS:
                raise self.error(
                    tr('the column "{}" has a formula that failed with {}').format(column, cell.text)
                )
            if len(cell.text) > MAX_CELL:
                raise self.error(
                    tr('the column "{}" is too long: the limit is {:,} characters').format(column, MAX_CELL)
                )
        return found

    def titles(self, column: str) -> list[str]:
        """How the header spells the column, over each of this row's filled cells."""
        return [self._header.cells[place].text for place in self.places(column)]

    def cell(self, column: str) -> Cell:
        cells = self.cells(column)
        if len(set(cells)) > 1:
            raise self.error(
                tr('two columns are both "{}", and give {!r} and {!r}').format(
                    column, cells[0].text, cells[-1].text
                )
            )
        return cells[0] if cells else Cell("")

    def need(self, column: str) -> str:
        if text := self[column]:
            return text
        raise self.error(tr('the column "{}" is empty').format(column))

    def parse(self, column: str, parser: Callable[[Cell], T]) -> T | None:
        """Parses a cell, or gives None for an empty one. It adds the row and the column to a ValueError."""
        cell = self.cell(column)
        try:
            return parser(cell) if cell.text else None
        except ValueError as error:
            raise self.error(f"{column}: {cell.text!r} {error}") from error

    def flag(self, column: str) -> bool:
        """Reads a yes or a no, however it is spelt."""
        word = self.need(column).casefold()
        if re.fullmatch(r"1([.,]0+)?|true|yes|y|t|same", word):
            return True
        if re.fullmatch(r"0([.,]0+)?|false|no|n|f|different", word):
            return False
        raise self.error(tr("{}: {!r} is neither yes nor no: write 1 or 0").format(column, self[column]))

    def file(self, column: str) -> Path:
        """Reads a path that starts from the table's folder, with either kind of slash."""
        return self.beside(self.need(column))

    def beside(self, name: str) -> Path:
        return self.path.parent / name.strip('"').replace("\\", "/")

    @property
    def where(self) -> str:
        return position(self.path, self.sheet, self.number)

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.where}: {cause}")

    def places(self, column: str) -> list[int]:
        """The indices of the column's filled cells."""
        places = self._header.places.get(column, ())
        return [place for place in places if place < len(self.line) and self.line[place].text]


@dataclass
class RowList:
    """The rows of a CSV file or of a workbook's sheets, and notes on what was not used."""

    path: Path
    columns: set[str] = field(default_factory=set)  # which of the columns asked for it has
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # sentences on the sheets, columns and rows not used
    unused_titles: list[str] = field(default_factory=list)
    near_misses: dict[str, str] = field(default_factory=dict)  # a missing column, and a title much like it

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def texts(self, column: str) -> list[str]:
        """All of a column's filled cells, with no error: a bad cell is reported when its row is read."""
        return [row.line[place].text for row in self.rows for place in row.places(column)]


def position(path: Path, sheet: str, row: int | None = None) -> str:
    where = tr('{}, sheet "{}"').format(path.name, sheet) if sheet else path.name
    return where if row is None else tr("{}, row {}").format(where, row)
