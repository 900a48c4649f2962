"""Tells glibc when to keep freed memory and when to return it. Other C libraries need none of this."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


def share_one_heap() -> None:
    """Makes all threads share one heap. Otherwise each keeps one as large as its largest page."""
    _call("mallopt", _M_ARENA_MAX, 1)


def hand_back_memory() -> None:
    """Returns freed memory to the system. A model, a page and OCR each free tens of megabytes."""
    _call("malloc_trim", 0)


def keep_freed_memory() -> None:
    """Keeps large blocks for reuse. Otherwise each training step has the system map them all again."""
    _call("mallopt", _M_MMAP_MAX, 0)
    _call("mallopt", _M_TRIM_THRESHOLD, 2**31 - 1)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
