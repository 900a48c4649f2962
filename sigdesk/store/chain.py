"""The log's entries, and how each is hashed onto the one before."""

from typing import NamedTuple

from sigdesk.store.values import sha256

FIRST_HASH = "0" * 64


class Head(NamedTuple):
    seq: int
    hash: str


class Entry(NamedTuple):
    seq: int
    at: str
    actor: str
    action: str
    subject: str
    body: str  # JSON: any "details", and "rows" of [table, id, salted hash or null if erased, hash before]
    hash: str = ""

    def hash_after(self, previous: str) -> str:
        return sha256("\n".join(map(str, (previous, *self[:-1]))).encode())


SELECT_ENTRIES = f"SELECT {', '.join(Entry._fields)} FROM log"
