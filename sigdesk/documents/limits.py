"""The resolution of pages, and how much one file may hold."""

import math

PDF_DPI = 200
DAMAGE_CHECK_SIDE = 400  # pixels on the longer side, where a page is drawn only to find damage
MAX_FILE_BYTES = 400_000_000
MAX_PAGES = 2_000
# Wrappers are e-mails, ZIP archives, PDF portfolios and the like.
MAX_NESTING = 8
MAX_MEMBERS = 2_000  # files in all the wrappers of one file
MAX_EXPANDED_BYTES = 400_000_000  # all that one file's archives and portfolios unpack to
# A picture is unpacked whole before it can be scaled down.
MAX_UNPACKED_BYTES = 1_000_000_000
# A page past either of these is scaled down. A 300 dpi scan and a 12-megapixel photo stay as they are.
MAX_PAGE_PIXELS = 13_000_000
MAX_PAGE_SIDE = 10_000


def excess(width: float, height: float, longest: int | None) -> float:
    """The factor, at least 1, by which a page must shrink to fit the limits and the `longest` side."""
    side = min(longest or MAX_PAGE_SIDE, MAX_PAGE_SIDE)
    return max(1.0, math.sqrt(width * height / MAX_PAGE_PIXELS), max(width, height) / side)
