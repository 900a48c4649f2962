"""Checks the chain, every row that it names, and every stored document and image."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from sigdesk.language import tr
from sigdesk.store.chain import FIRST_HASH, SELECT_ENTRIES, Entry, Head
from sigdesk.store.errors import DamagedText
from sigdesk.store.schema import tables_of
from sigdesk.store.store import Store
from sigdesk.store.table import Kind, Row, Table, Type, chunks, marks
from sigdesk.store.values import sha256

Progress = Callable[[int, int], None]  # done, of how many
_BATCH = 500


@dataclass(frozen=True)
class AuditResult:
    head: Head  # the last entry that was read
    problem: str | None = None  # the first one, in words
    entry: int | None = None  # the first bad entry, where the problem has one


def verify(store: Store, earlier_head: str | None = None, progress: Progress | None = None) -> AuditResult:
    """Finds the first problem. `earlier_head` is a hash noted earlier, which must still be in the log."""
    with store.snapshot():
        try:
            return _Check(store).run(earlier_head, progress)
        except DamagedText:
            store.call(store.engine.read_damaged_text)  # which is slower
            return _Check(store).run(earlier_head, progress)


def _may_change(table: Table, erased: bool) -> bool:
    """Whether a later entry may change, or erase, a row of this table."""
    return table.kind is Kind.RECORD or (table.kind is Kind.EVIDENCE and erased)


class _Check:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.tables = tables_of(store.format())  # a backup may be of an older one
        self.problems: list[tuple[int, str]] = []  # of the chain itself, with the entry
        self.row_problems: list[tuple[int, str]] = []
        # Rows that differ from an entry. That is in order only if a later entry changes or erases them.
        self.differing: dict[tuple[str, str], tuple[Entry, str | None, bool]] = {}
        self.matched: Counter[str] = Counter()
        self.bad_blobs = dict(self._bad_blobs())  # by hash, the words for a row that names one
        self.blob_columns = {name: table.columns_of(Type.BLOB) for name, table in self.tables.items()}

    def run(self, earlier_head: str | None, progress: Progress | None) -> AuditResult:
        stored_head = self.store.one("SELECT seq, hash FROM head") or {"seq": 0, "hash": None}
        last, found_earlier = Head(0, FIRST_HASH), earlier_head in (None, FIRST_HASH)
        entries = map(Entry._make, self.store.stream(f"{SELECT_ENTRIES} ORDER BY seq"))
        while batch := list(islice(entries, _BATCH)):
            sound = []
            for entry in batch:
                if entry.seq != last.seq + 1:
                    self._note(last.seq + 1, tr("entry {} is missing from the log"))
                elif entry.hash != entry.hash_after(last.hash):
                    self._note(entry.seq, tr("entry {} was altered or moved: its hash does not follow"))
                else:
                    sound.append(entry)
                last = Head(entry.seq, entry.hash)
                found_earlier = found_earlier or entry.hash == earlier_head
            self._check_rows(sound)
            if progress:
                progress(last.seq, stored_head["seq"])
        if last.seq < stored_head["seq"]:
            self._note(last.seq + 1, tr("entry {} is missing: the log was shortened"))
        elif last._asdict() != stored_head:
            self._note(last.seq, tr("entry {} is not the entry that the log's head names"))
        broken = bool(self.problems)
        for (table, row_id), (entry, _, present) in self.differing.items():
            # Where the chain is broken, the lost entry may be the one that changed or erased the row.
            if not (broken and _may_change(self.tables[table], erased=not present)):
                words = tr("{} row {} was altered") if present else tr("{} row {} was removed")
                self._blame(entry, words.format(table, row_id))
        if found := self.problems + self.row_problems:
            seq, problem = min(found)
            return AuditResult(last, problem, seq)
        if not found_earlier:
            return AuditResult(
                last, tr("no entry has the hash {}: the log was rewritten or shortened").format(earlier_head)
            )
        return AuditResult(last, next(self._strays(), None))

    def _bad_blobs(self) -> Iterator[tuple[str, str]]:
        for digest in self.store.column("SELECT hash FROM blobs"):
            data = self.store.value("SELECT data FROM blobs WHERE hash = ?", (digest,))
            if not isinstance(data, bytes) or sha256(data) != digest:
                yield digest, tr("{} row {} has a stored image or file ({}) that was altered")
        for table in self.tables.values():
            for column in table.columns_of(Type.BLOB):
                for digest in self.store.column(
                    f"SELECT DISTINCT t.{column} FROM {table.name} t "
                    f"LEFT JOIN blobs b ON b.hash = t.{column} "
                    f"WHERE t.{column} IS NOT NULL AND b.hash IS NULL"
                ):
                    yield digest, tr("{} row {} has a stored image or file ({}) that was removed")

    def _check_rows(self, entries: list[Entry]) -> None:
        named = []
        for entry in entries:
            try:
                named += [
                    (entry, self.tables[table], str(row_id), digest, before[0] if before else None)
                    for table, row_id, digest, *before in json.loads(entry.body)["rows"]
                ]
            except (ValueError, KeyError, TypeError):
                self._note(entry.seq, tr("entry {} cannot be read"))
        wanted = defaultdict(list)
        for _, table, row_id, _, _ in named:
            wanted[table.name].append(row_id)
        rows = {name: self._fetch(name, ids) for name, ids in wanted.items()}
        for entry, table, row_id, digest, before in named:
            key, row = (table.name, row_id), rows[table.name].get(row_id)
            earlier = self.differing.pop(key, None)
            if earlier and not (
                _may_change(table, erased=digest is None) and (digest is None or before == earlier[1])
            ):
                self._blame(
                    earlier[0], tr("{} row {} was altered before or by entry {}").format(*key, entry.seq)
                )
            elif before and not earlier:
                self._blame(entry, tr("{} row {} had been added without an entry").format(*key))
            if (table.digest(row) if row else None) != digest:
                self.differing[key] = (entry, digest, row is not None)
            elif row:
                self.matched[table.name] += 1
                for column in self.blob_columns[table.name]:
                    if words := self.bad_blobs.get(row[column]):
                        self._blame(entry, words.format(*key, column))

    def _fetch(self, table: str, ids: list[str]) -> dict[str, Row]:
        sql = f"SELECT * FROM {table} WHERE id IN ({{}})"
        found = (self.store.query(sql.format(marks(part)), part) for part in chunks(ids))
        return {row["id"]: row for rows in found for row in rows}

    def _note(self, seq: int, words: str) -> None:
        self.problems.append((seq, words.format(seq)))

    def _blame(self, entry: Entry, problem: str) -> None:
        where = tr("entry {} ({}, {})").format(entry.seq, entry.action, entry.at)
        self.row_problems.append((entry.seq, f"{where}: {problem}"))

    def _strays(self) -> Iterator[str]:
        """Reports the rows and blobs that no entry of the log accounts for."""
        for name, table in self.tables.items():
            if table.logged and self.store.value(f"SELECT count(*) FROM {name}") != self.matched[name]:
                ids = set(self.store.column(f"SELECT id FROM {name}"))
                for (body,) in self.store.stream("SELECT body FROM log"):
                    ids.difference_update(row[1] for row in json.loads(body)["rows"] if row[0] == name)
                yield tr("{} row {} does not agree with any entry of the log").format(
                    name, min(ids, key=str, default="")
                )
        for digest in self.bad_blobs:
            yield tr("the stored image or file {} was altered").format(digest)
