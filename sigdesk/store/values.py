"""Ids, times and hashes, in the one form in which they are stored."""

import hashlib
import secrets
import time
from datetime import UTC, datetime

_last_tick = 0


def new_id() -> str:
    """Makes a unique id without asking the database. Ids sort by time, which keeps indexes compact."""
    global _last_tick
    _last_tick = tick = max(time.time_ns() // 1000, _last_tick + 1)  # Windows' clock is coarse
    return f"{tick:014x}{secrets.token_hex(7)}"


def timestamp(moment: datetime) -> str:
    """Writes ISO 8601 in UTC, of fixed width, so that text sorts as time does. No zone means local time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def storable(text: str) -> str:
    """Removes what a database cannot hold: NULs, and the lone surrogates of undecodable file names."""
    return text.encode("utf-8", "replace").decode().replace("\0", "")
