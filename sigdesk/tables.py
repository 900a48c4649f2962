"""Reads a CSV or XLSX table as people save one: any separator, a title above the header, empty rows."""

import csv
import io
import itertools
import locale
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from sigdesk.errors import SigdeskError
from sigdesk.language import tr

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000
_HEADER_WITHIN = 50  # rows
_MAX_COLUMNS = 256
# What Excel writes as "CSV UTF-8" and as plain "CSV".
_ENCODINGS = ["utf-8", locale.getencoding() if os.name == "nt" else "cp1252"]

Columns = Mapping[str, Sequence[str]] | Sequence[str]
_Line = tuple[int, list["Cell"]]
T = TypeVar("T")


class TableError(SigdeskError):
    """A table, or one row of it, cannot be read."""


@dataclass(frozen=True, slots=True)
class Cell:
    text: str  # as the spreadsheet shows it
    value: Decimal | datetime | None = None  # where a workbook holds a number or a time, not text


@dataclass(frozen=True, slots=True)
class Row:
    """`row["name"]` is a cell's trimmed text: "" when it is empty or the table lacks the column."""

    path: Path
    number: int  # the line or row, as an editor or a spreadsheet numbers it
    _cells: list[Cell]
    _places: Mapping[str, list[int]]
    _width: int

    def __getitem__(self, column: str) -> str:
        return self.cell(column).text

    def cells(self, column: str) -> list[Cell]:
        """The filled cells of a column that may repeat, such as "specimen 1", "specimen 2"."""
        if any(cell.text for cell in self._cells[self._width :]):
            raise self.error(
                tr("it has more cells than the header. Put quotes around a value with a separator in it.")
            )
        found = (self._cells[place] for place in self._places.get(column, ()) if place < len(self._cells))
        return [cell for cell in found if cell.text]

    def cell(self, column: str) -> Cell:
        cells = self.cells(column)
        if len(set(cells)) > 1:
            raise self.error(
                tr("two columns give the {}: {!r} and {!r}").format(column, cells[0].text, cells[-1].text)
            )
        return cells[0] if cells else Cell("")

    def need(self, column: str) -> str:
        if text := self[column]:
            return text
        raise self.error(tr("the {} is empty").format(column))

    def parse(self, column: str, parser: Callable[[Cell], T]) -> T | None:
        """None for an empty cell. The parser's ValueError says what is wrong, and this adds where."""
        cell = self.cell(column)
        try:
            return parser(cell) if cell.text else None
        except ValueError as error:
            raise self.error(tr("the {} {!r} {}").format(column, cell.text, error)) from error

    def flag(self, column: str) -> bool:
        """A yes or a no, however it is spelt."""
        word = self.need(column).casefold()
        if re.fullmatch(r"1([.,]0+)?|true|yes|y|t|same", word):
            return True
        if re.fullmatch(r"0([.,]0+)?|false|no|n|f|different", word):
            return False
        raise self.error(tr("the {} {!r} is neither yes nor no: write 1 or 0").format(column, self[column]))

    def file(self, column: str) -> Path:
        """A path, taken from the table's folder, with either kind of slash."""
        return self.beside(self.need(column))

    def beside(self, name: str) -> Path:
        return self.path.parent / name.strip('"').replace("\\", "/")

    def error(self, cause: str) -> TableError:
        return TableError(tr("{}, row {}: {}").format(self.path.name, self.number, cause))


@dataclass(frozen=True)
class Table:
    path: Path
    columns: frozenset[str]  # which of the columns asked for it has
    rows: list[Row]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)


def read_table(path: str | os.PathLike[str], required: Columns, optional: Columns = ()) -> Table:
    """The rows under the first header that has every required column, on whichever sheet.

    Columns are names, or a mapping from each name to its other spellings. Letter case, accents, spaces
    and punctuation in a header do not matter. Raises TableError, naming the cause.
    """
    path = Path(path)
    names = {heading(spelling): name for name, spelling in _spellings(optional, required)}
    nearest: set[str] = set()
    for lines in _readings(path):
        for _, cells in itertools.islice(lines, _HEADER_WITHIN):
            places = _places(cells, names)
            if places and places.keys() >= set(required):
                return Table(path, frozenset(places), _rows(path, cells, places, lines))
            nearest = max(nearest, places.keys() & set(required), key=len)
    missing = ", ".join(f'"{name}"' for name in required if name not in nearest) or tr("that is known here")
    raise TableError(
        tr("{} has no column {}. Its header must name: {}.").format(
            path.name, missing, ", ".join(required or optional)
        )
    )


def heading(text: str) -> str:
    """A column's name without what people vary in it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _spellings(*groups: Columns) -> Iterator[tuple[str, str]]:
    for columns in groups:
        for name in columns:
            others = columns[name] if isinstance(columns, Mapping) else ()
            yield from ((name, spelling) for spelling in (name, *others))


def _places(cells: list[Cell], names: dict[str, str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, cell in enumerate(cells):
        key = heading(cell.text)
        if name := names.get(key) or names.get(key.rstrip("0123456789")):
            places.setdefault(name, []).append(place)
    return places


def _rows(path: Path, header: list[Cell], places: dict[str, list[int]], lines: Iterable[_Line]) -> list[Row]:
    rows: list[Row] = []
    for count, (number, cells) in enumerate(lines):
        if count >= MAX_ROWS + _HEADER_WITHIN or len(rows) > MAX_ROWS:
            raise TableError(tr("{} has too many rows: the limit is {:,}").format(path.name, MAX_ROWS))
        if any(cell.text for cell in cells) and cells != header:
            rows.append(Row(path, number, cells, places, len(header)))
    if rows and next(heading(cell.text) for cell in rows[-1]._cells if cell.text) in (
        "total",
        "totals",
        "sum",
    ):
        rows.pop()
    return rows


def _readings(path: Path) -> Iterator[Iterator[_Line]]:
    """The ways in which the file may hold the table: each sheet of a workbook, or each separator."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(tr("{} is too large: the limit is {} MB").format(path.name, MAX_BYTES // 10**6))
        data = path.read_bytes()
    except OSError as error:
        raise TableError(tr("{} cannot be read ({})").format(path, error.strerror)) from error
    if not data.strip():
        raise TableError(tr("{} is empty").format(path.name))
    if data.startswith(b"PK\x03\x04"):
        yield from _sheets(path, data)
        return
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(
            tr("{} is an old .xls workbook or has a password: save it as a plain .xlsx").format(path.name)
        )
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    for separator in ",;\t|":
        yield _csv_lines(path, text, separator)


def _csv_lines(path: Path, text: str, separator: str) -> Iterator[_Line]:
    # The last line makes a quote that is never closed show, as it swallows that line too.
    lines = io.StringIO(text.replace("\0", "") + "\n\0", newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for values in reader:
            if values == ["\0"]:
                return
            if values and values[-1].endswith("\0"):
                raise csv.Error
            if not (values and values[0].startswith("```")):
                yield number, [Cell(_tidy(value)) for value in values]
            number = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            tr("{}, row {}: a quote opens here and is never closed").format(path.name, number)
        ) from error


def _sheets(path: Path, data: bytes) -> Iterator[Iterator[_Line]]:
    import openpyxl

    def lines(sheet: Any) -> Iterator[_Line]:
        sheet.reset_dimensions()  # many programs write a wrong size, and rows would be lost
        try:
            for number, cells in enumerate(sheet.iter_rows(), 1):
                yield number, [_workbook_cell(cell) for cell in cells[:_MAX_COLUMNS]]
        except Exception as error:
            raise damaged from error

    damaged = TableError(tr("{} is damaged, or is not an .xlsx workbook").format(path.name))
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    try:
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # the ZIP and XML readers raise many types
        raise damaged from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield lines(sheet)


def _workbook_cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, date):
        time = datetime.fromisoformat(value.isoformat())
        return Cell(time.isoformat(" "), time)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Cell("" if value is None else _tidy(str(value)))
    number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits
    if (
        number == number.to_integral()
        and abs(number) < 10**15
        and re.fullmatch("0+", cell.number_format or "")
    ):
        return Cell(f"{number:f}".zfill(len(cell.number_format)), number)
    return Cell(f"{number.normalize():E}" if abs(number) >= 10**11 else f"{number:f}", number)


def _tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = re.sub(r"\x1b\[[\d;]*m|[\u200b\ufeff\0-\x08\x0e-\x1f]", "", unicodedata.normalize("NFC", text))
        text = re.sub(r"[\t\xa0\u202f]", " ", text)
    text = text.strip()
    # ="0012" is how exports keep a spreadsheet from dropping the zeros.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text
