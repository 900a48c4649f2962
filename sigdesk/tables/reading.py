"""Reads a CSV or XLSX table as people save one: any separator, a title above the header, empty rows."""

import csv
import io
import locale
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from sigdesk.desk_files import is_desk_file
from sigdesk.language import tr
from sigdesk.tables.cells import Cell, Line, tidy
from sigdesk.tables.rows import Header, Row, RowList, TableError, position

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000
_HEADER_WITHIN = 50  # filled rows
# What Excel writes as "CSV UTF-8" and as plain "CSV".
_ENCODINGS = ["utf-8", locale.getencoding() if os.name == "nt" else "cp1252"]
_TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale", "toplam")

csv.field_size_limit(MAX_BYTES)  # so that a long cell costs its own row, and not the table

Columns = Mapping[str, Sequence[str]] | Sequence[str]


def read_table(
    path: str | os.PathLike[str], required: Columns, optional: Columns = (), one_of: Sequence[str] = ()
) -> RowList:
    """The rows of every sheet whose header has each required column, and any of the columns `one_of`.

    Columns are names, or a mapping from each name to its other spellings. Letter case, accents, spaces
    and punctuation in a header do not matter. Raises TableError, naming the cause.
    """
    reader = _Reader(Path(path), required, optional, one_of)
    data = _read_bytes(reader.table.path)
    if data.startswith(b"PK\x03\x04"):
        reader.read_workbook(data)
    else:
        reader.read_csv(data)
    if not reader.table.columns:
        raise reader.no_header()
    return reader.table


def heading(text: str) -> str:
    """Reduces a column's title to its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _spellings(*groups: Columns) -> Iterator[tuple[str, str]]:
    for columns in groups:
        for name in columns:
            others = columns[name] if isinstance(columns, Mapping) else ()
            yield from ((name, spelling) for spelling in (name, *others))


class _Reader:
    def __init__(self, path: Path, required: Columns, optional: Columns, one_of: Sequence[str]) -> None:
        self.table = RowList(path)
        self._required, self._optional, self._one_of = required, optional, one_of
        self._names = {heading(spelling): name for name, spelling in _spellings(optional, required)}
        self._nearest: set[str] = set()  # the most required columns that any row has named
        self._is_workbook = False

    def read_csv(self, data: bytes) -> None:
        from bs4 import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
        for separator in ",;\t|":
            if self._read_sheet("", _csv_lines(self.table.path, text, separator)):
                return

    def read_workbook(self, data: bytes) -> None:
        from sigdesk.tables.workbooks import sheets

        path, self._is_workbook = self.table.path, True
        try:
            found = sheets(data)
            for sheet in found:
                if sheet.is_hidden:
                    self._note(tr('{}: the hidden sheet "{}" was not used.').format(path.name, sheet.name))
                elif not self._read_sheet(sheet.name if len(found) > 1 else "", sheet.lines()) and any(
                    sheet.lines()
                ):
                    note = tr('{}: the sheet "{}" was not used, as it lacks the header.')
                    self._note(note.format(path.name, sheet.name))
        except TableError:
            raise
        except Exception as error:  # the ZIP and XML readers raise many types
            raise TableError(tr("{} is damaged, or is not an .xlsx workbook").format(path.name)) from error

    def no_header(self) -> TableError:
        name = self.table.path.name
        missing = ", ".join(f'"{column}"' for column in self._required if column not in self._nearest)
        if missing:
            words = tr("{} has no column {}. Its header must name: {}.")
            return TableError(words.format(name, missing, ", ".join(self._required)))
        choices = ", ".join(f'"{column}"' for column in self._one_of or self._optional)
        return TableError(tr("{} has no column that is needed here: give it one of {}").format(name, choices))

    def _read_sheet(self, sheet: str, lines: Iterator[Line]) -> bool:
        """Adds the rows under the first header, if there is one."""
        titles = []
        for number, cells in islice(lines, _HEADER_WITHIN):
            if header := self._as_header(cells):
                break
            titles.append(number)
        else:
            return False
        for number in titles:
            self._note(
                tr("{} was not used, as it is above the header.").format(
                    position(self.table.path, sheet, number)
                )
            )
        self.table.columns |= header.places.keys()
        self._note_other_columns(sheet, header)
        self._add_rows(sheet, header, lines)
        return True

    def _as_header(self, cells: list[Cell]) -> Header | None:
        places: dict[str, list[int]] = {}
        for place, cell in enumerate(cells):
            key = heading(cell.text)
            if name := self._names.get(key) or self._names.get(key.rstrip("0123456789")):
                places.setdefault(name, []).append(place)
        self._nearest = max(self._nearest, places.keys() & set(self._required), key=len)
        has_all = places.keys() >= set(self._required)
        return Header(cells, places) if has_all and places.keys() & set(self._one_of or places) else None

    def _note_other_columns(self, sheet: str, header: Header) -> None:
        used = {place for places in header.places.values() for place in places}
        others = [
            cell.text[:100] for place, cell in enumerate(header.cells) if cell.text and place not in used
        ]
        self.table.unused_titles += others
        if others:
            listed = ", ".join(f'"{title}"' for title in others)
            self._note(tr("{}: columns not used: {}.").format(position(self.table.path, sheet), listed))
        missing = {key: name for key, name in self._names.items() if name not in header.places}
        for title in others:
            self.table.near_misses |= {
                name: title for key, name in missing.items() if _is_like(heading(title), key)
            }

    def _add_rows(self, sheet: str, header: Header, lines: Iterable[Line]) -> None:
        rows, path = [], self.table.path
        for count, (number, cells) in enumerate(lines, len(self.table.rows)):
            if count >= MAX_ROWS:
                raise TableError(tr("{} has too many rows: the limit is {:,}").format(path.name, MAX_ROWS))
            if cells != header.cells:
                rows.append(Row(path, sheet, number, cells, header))
        if self._is_workbook:  # in a CSV file, a cell past the header shows a stray separator
            header.cells.extend(
                [Cell("")] * max((len(row.line) - len(header.cells) for row in rows), default=0)
            )
        untitled = [place for place, cell in enumerate(header.cells) if not cell.text]
        if any(row.line[place].text for place in untitled for row in rows if place < len(row.line)):
            self._note(tr("{}: columns with no title were not used.").format(position(path, sheet)))
        if rows and self._ends_in_a_total(rows):
            self._note(tr("{} was not used, as it is a total.").format(rows.pop().where))
        self.table.rows += rows

    def _ends_in_a_total(self, rows: list[Row]) -> bool:
        """Whether the last row is a total. "Total" is also a company's name, so the word is not enough."""
        *others, last = rows
        (place, word), *rest = ((place, cell.text) for place, cell in enumerate(last.line) if cell.text)
        if heading(word) not in _TOTALS:
            return False
        lacks_a_column = not all(map(last.places, self._required)) or not any(
            map(last.places, self._one_of or self.table.columns)
        )
        above = [row.line[place].text for row in others if place < len(row.line)]
        is_under_numbers_or_files = bool(above) and all(
            re.search(r"\d{3}|^\d+$|\.\w{3,4}$", text) for text in above
        )
        return (
            lacks_a_column or is_under_numbers_or_files or all(text == str(len(others)) for _, text in rest)
        )

    def _note(self, sentence: str) -> None:
        self.table.notes.append(sentence)


def _is_like(title: str, spelling: str) -> bool:
    return (len(spelling) > 5 and spelling in title) or SequenceMatcher(None, title, spelling).ratio() > 0.85


def _read_bytes(path: Path) -> bytes:
    if is_desk_file(path):
        raise TableError(tr("{} is the desk itself, and no table").format(path.name))
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(tr("{} is too large: the limit is {} MB").format(path.name, MAX_BYTES // 10**6))
        data = path.read_bytes()
    except OSError as error:
        raise TableError(tr("{} cannot be read ({})").format(path, error.strerror)) from error
    if not data.strip():
        raise TableError(tr("{} is empty").format(path.name))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(
            tr("{} is an old .xls workbook or has a password: save it as a plain .xlsx").format(path.name)
        )
    return data


def _csv_lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    """Yields the rows that are not empty, each with its line number."""
    # The last line makes a quote that is never closed show, as it swallows that line too.
    lines = io.StringIO(text.replace("\0", "") + "\n\0", newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    for values in reader:
        if values == ["\0"]:
            return
        if values and values[-1].endswith("\0"):
            raise TableError(
                tr("{}: a quote opens here and is never closed").format(position(path, "", number))
            )
        if any(texts := [tidy(value) for value in values]):
            yield number, [Cell(text) for text in texts]
        number = reader.line_num + 1
