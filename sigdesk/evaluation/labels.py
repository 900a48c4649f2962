"""Reads labelled signatures: an index (a row a signature) or a pair list (a row a comparison)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from sigdesk.documents import read_image
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.strokes import draw_strokes
from sigdesk.tables import Row, TableError, read_table
from sigdesk.vision.image import Image

Item = TypeVar("Item")
Truth = Literal["genuine", "forged", "other"]
TRUTHS: tuple[Truth, ...] = ("genuine", "forged", "other")

_INDEX = {"file": ("path", "image"), "writer": ("customer", "signer")}
_PAIRS = {"a": ("specimen", "reference"), "b": ("questioned", "target"), "same": ("match",)}
_DETAILS = {"kind": (), "channel": (), "stamp": ("stamped",), "set": ("data set",), "split": ()}
_DETAILS |= {"start": (), "count": ()}
_KINDS = {"specimen": "specimen", "reference": "specimen", "genuine": "genuine", "forged": "forged"}
_KINDS |= {"forgery": "forged", "skilled": "forged"}
_CHANNELS = {"colour": "colour", "color": "colour", "gray": "grey"}
_TWIN_MARK = re.compile(r"[-_. ]?(?<![a-z])(un)?stamped(?![a-z])", re.IGNORECASE)
_NO_VALUE = re.compile(r"#?n/a|nan|null")
_NO_STAMP = re.compile(r"|0([.,]0+)?|no|n|none|false|-|n/a|na|null|nan|unstamped")


@dataclass(frozen=True)
class LabelledSignature:
    file: Path
    writer: str  # whose signature it is or imitates; the same number in two data sets is two writers
    kind: str = "genuine"  # or "specimen" or "forged"
    channel: str = ""
    stamp: str = ""  # the stamp's design; empty when there is none
    dataset: str = ""
    split: str = ""

    @cached_property
    def original(self) -> Path:
        """The name that twins share. They differ only in the stamp: genuine-4.jpg, genuine-4-stamped.jpg."""
        return Path(_TWIN_MARK.sub("", self.file.with_suffix("").as_posix()))

    def read(self) -> Image:
        return read_image(self.file)


@dataclass(frozen=True)
class DrawnSignature(LabelledSignature):
    """A signature from a tablet. Its `file` is the file of pen movements, followed by its first row."""

    count: int = 0  # of rows

    def read(self) -> Image:
        return 255 - draw_strokes(self.file.parent, int(self.file.name), self.count)


@dataclass(frozen=True)
class Trial:
    """One comparison, and the truth about the questioned signature."""

    specimens: tuple[LabelledSignature, ...]
    questioned: LabelledSignature
    truth: Truth
    history: tuple[LabelledSignature, ...] = ()  # past signatures, newest first

    @property
    def writers(self) -> tuple[str, str]:
        return self.specimens[0].writer, self.questioned.writer


@dataclass(frozen=True)
class Labels:
    path: Path
    signatures: list[LabelledSignature]
    pairs: list[Trial]  # empty for an index


def read_labels(paths: Path | Sequence[Path], split: str | None = None, *datasets: str) -> Labels:
    """Reads indexes (file, writer) or a pair list (a, b, same). docs/evaluation.md has all the columns."""
    path, *more = [paths] if isinstance(paths, Path) else paths
    known = _INDEX | _PAIRS | _DETAILS
    paired = len(read_table(path, (), known).columns & _PAIRS.keys()) > 1
    tables = [read_table(file, _PAIRS if paired else _INDEX, known) for file in (path, *more)]
    if empty := [table for table in tables if not table.rows]:
        raise TableError(f"{empty[0].path.name} has no rows")
    rows = [row for table in tables for row in table.rows]
    for name, wanted, of_row in ("split", [split] if split else [], _split), ("data set", datasets, _dataset):
        if absent := [value for value in wanted if value.casefold() not in map(of_row, rows)]:
            raise TableError(f"{path.name} has no rows in the {name} {absent[0]!r}")
        rows = [row for row in rows if not wanted or of_row(row) in map(str.casefold, wanted)]
    if paired:
        pairs = _pairs(rows)
        return Labels(
            path, list(dict.fromkeys(s for p in pairs for s in (*p.specimens, p.questioned))), pairs
        )
    return Labels(path, _index(rows, any("kind" in table.columns for table in tables)), [])


def read_index(path: Path, split: str | None = None, *datasets: str) -> list[LabelledSignature]:
    labels = read_labels(path, split, *datasets)
    if labels.pairs:
        raise EvaluationError(f"{path.name} is a pair list, and this needs an index, with file and writer")
    return labels.signatures


def by_writer(signatures: Iterable[LabelledSignature]) -> dict[str, list[LabelledSignature]]:
    writers = defaultdict(list)
    for signature in signatures:
        writers[signature.writer].append(signature)
    return dict(writers)


def spread(items: Sequence[Item], most: int | None) -> list[Item]:
    """At most `most` of them, evenly spaced: neighbours are often of one sitting or by one forger."""
    count = min(most or len(items), len(items))
    return [items[place * len(items) // count] for place in range(count)]


def _index(rows: list[Row], has_kinds: bool) -> list[LabelledSignature]:
    signatures: dict[Path, LabelledSignature] = {}
    for row in rows:
        kind = _choice(row, "kind", _KINDS) if has_kinds else "genuine"
        signature = _signature(row, "file", row.need("writer"), kind)
        if signatures.setdefault(signature.file, signature) != signature:
            raise row.error(f"{row['file']} is listed above with other labels")
    return list(signatures.values())


def _pairs(rows: list[Row]) -> list[Trial]:
    from scipy.cluster.hierarchy import DisjointSet

    # Files joined by matching pairs, or by a forgery of one of them, have one writer.
    truths = [_truth(row) for row in rows]
    joined = DisjointSet(row.file(side) for row in rows for side in "ab")
    for row, truth in zip(rows, truths, strict=True):
        if truth != "other":
            joined.merge(row.file("a"), row.file("b"))
    names = {joined[row.file("a")]: row["writer"] for row in rows if row["writer"]}
    names = {joined[min(files)]: f"writer {n}" for n, files in enumerate(joined.subsets(), 1)} | names

    pairs = []
    for row, truth in zip(rows, truths, strict=True):
        specimen = _signature(row, "a", names[joined[row.file("a")]], "specimen")
        kind = "forged" if truth == "forged" else "genuine"
        questioned = _signature(row, "b", names[joined[row.file("b")]], kind)
        pairs.append(Trial((replace(specimen, channel="", stamp=""),), questioned, truth))
    return pairs


def _truth(row: Row) -> Truth:
    forged = _KINDS.get(row["kind"].casefold()) == "forged"
    if row.flag("same") and forged:
        raise row.error("a forgery cannot be a matching pair")
    return "genuine" if row.flag("same") else "forged" if forged else "other"


def _signature(row: Row, column: str, writer: str, kind: str) -> LabelledSignature:
    file = row.file(column)
    if not file.is_file():
        raise row.error(f"there is no file {file}")
    if _NO_VALUE.fullmatch(writer.casefold()):
        raise row.error(f"the writer {writer!r} is a spreadsheet's mark for no value")
    writer = unicodedata.normalize("NFKC", f"{row['set']}-{writer}" if row["set"] else writer).casefold()
    channel, stamp = row["channel"].casefold(), row["stamp"].casefold()
    stamp = "" if _NO_STAMP.fullmatch(stamp) else stamp
    labels = writer, kind, _CHANNELS.get(channel, channel), stamp, _dataset(row), _split(row)
    if file.suffix == ".npz":
        return DrawnSignature(file / str(_whole(row, "start")), *labels, count=_whole(row, "count"))
    return LabelledSignature(file, *labels)


def _whole(row: Row, column: str) -> int:
    if not row.need(column).isdecimal():
        raise row.error(f"the {column} {row[column]!r} is not a whole number")
    return int(row[column])


def _dataset(row: Row) -> str:
    """The row's data set: its own column, or the start of a writer such as cedar-003."""
    prefixed = re.fullmatch(r"([a-z]\w{2,})-\d+", row["writer"].casefold())
    return row["set"].casefold() or (prefixed[1] if prefixed else "")


def _split(row: Row) -> str:
    return row["split"].casefold()


def _choice(row: Row, column: str, words: Mapping[str, str]) -> str:
    if (word := row.need(column).casefold()) in words:
        return words[word]
    raise row.error(f"the {column} {row[column]!r} is not one of {', '.join(dict.fromkeys(words.values()))}")
