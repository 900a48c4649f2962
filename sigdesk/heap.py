"""Keeps glibc from holding on to freed memory. Other C libraries need none of this."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Makes all threads share one heap. Otherwise each keeps one as large as its largest page."""
    _call("mallopt", _M_ARENA_MAX, 1)


def hand_back_memory() -> None:
    """Returns freed memory to the system. A model, a page and OCR each free tens of megabytes."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
