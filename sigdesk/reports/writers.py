"""Tables to CSV, XLSX and JSON Lines: streamed, whole or not at all, with users' text kept as text."""

import csv
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from sigdesk.drafts import replacing
from sigdesk.errors import SigdeskError
from sigdesk.language import tr

Row = Sequence[Any]  # cells are str, int, float, bool or None

SHEET_ROWS = 1_048_575  # Excel's limit, less the header
_FORMULA = re.compile(r",\s*[-=+@－＝＋＠]")  # a comma, then a cell that a spreadsheet would run
_SUMMABLE = re.compile(r"\d{1,15}|(?=.{1,16}$)\d+\.\d+", re.ASCII)  # a spreadsheet keeps 15 digits


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Writes the rows in the format that the file's ending names, and returns how many there were."""
    with replacing(path) as draft:
        return table_writer(path)(draft, columns, rows)


def table_writer(path: Path) -> Callable[[Path, Sequence[str], Iterable[Row]], int]:
    if path.suffix.lower() not in WRITERS:
        raise SigdeskError(
            tr("cannot tell the format of {}: end its name with {}").format(path.name, ", ".join(WRITERS))
        )
    return WRITERS[path.suffix.lower()]


def file_digest(path: Path) -> str:
    with path.open("rb") as written:
        return hashlib.file_digest(written, "sha256").hexdigest()


def stream_json_lines(stream: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> int:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    count = 0
    for row in rows:
        # Some readers end a line at these three, which JSON itself leaves bare.
        line = encode(dict(zip(columns, row, strict=True)))
        line = line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
        stream.write(line + "\n")
        count += 1
    return count


def _write_json_lines(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> int:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        return stream_json_lines(stream, columns, rows)


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> int:
    # Without the byte order mark, Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        write = csv.writer(stream).writerow
        write(_without_formulas(columns))
        count = 0
        for row in rows:
            # Most rows need no quoting and no guard, and joining those is three times as fast.
            line = ",".join(["" if cell is None else str(cell) for cell in row])
            plain = line.count(",") == len(row) - 1 > 0 and not ('"' in line or "\n" in line or "\r" in line)
            if _FORMULA.search("," + line):
                write(_without_formulas(row))
            elif plain:
                stream.write(line + "\r\n")
            else:
                write(row)
            count += 1
    return count


def _without_formulas(row: Row) -> Row:
    return ["'" + cell if isinstance(cell, str) and _FORMULA.match("," + cell) else cell for cell in row]


def _write_xlsx(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> int:
    import xlsxwriter

    # The rows wait beside the draft, so that none reaches the system's temporary folder.
    options = {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            return _fill_sheets(book, columns, rows)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk


def _fill_sheets(book: Any, columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Writes the rows. "at" and "amount" become a spreadsheet's times and numbers; other text stays text."""
    bold = book.add_format({"bold": True, "bottom": 1})
    text = book.add_format({"num_format": "@"})
    time = book.add_format({"num_format": 'yyyy-mm-dd hh:mm:ss "UTC"'})
    money = book.add_format({"num_format": "#,##0.00##"})

    def add_sheet() -> Any:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(columns):
            sheet.set_column(column, column, 24 if name == "at" else max(len(name) + 2, 14))
            sheet.write_string(0, column, name, bold)
        return sheet

    sheet, line, count = add_sheet(), 0, 0
    for row in rows:
        if line == SHEET_ROWS:
            sheet, line = add_sheet(), 0
        line += 1
        count += 1
        for column, cell in enumerate(row):
            if cell is None or cell == "":
                continue
            if not isinstance(cell, str):
                sheet.write(line, column, cell)
            elif columns[column] == "at":
                moment = datetime.fromisoformat(cell).astimezone(UTC).replace(tzinfo=None)
                sheet.write_datetime(line, column, moment, time)
            elif columns[column] == "amount" and _SUMMABLE.fullmatch(cell):
                sheet.write_number(line, column, float(cell), money)
            else:
                sheet.write_string(line, column, cell.encode(errors="replace").decode(), text)
    return count


WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".jsonl": _write_json_lines}
