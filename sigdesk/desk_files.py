"""Keeps track of the local desks that this process has open, whose files only SQLite may read."""

import os
from collections import Counter
from pathlib import Path

_OPEN: Counter[Path] = Counter()


def opened(path: Path) -> None:
    _OPEN[path] += 1


def closed(path: Path) -> None:
    _OPEN[path] -= 1


def is_desk_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file belongs to an open desk. Never open one: closing it would drop SQLite's locks."""
    desks = +_OPEN
    return bool(desks) and Path(os.path.realpath(path).removesuffix("-wal").removesuffix("-shm")) in desks
