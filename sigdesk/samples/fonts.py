"""The typefaces of generated pages and stamps."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageFont

from sigdesk.paths import RESOURCES

FOLDER = RESOURCES / "fonts" / "samples"
FONT_FILES = tuple(sorted(FOLDER.glob("*.ttf")))


@lru_cache(maxsize=256)
def load_font(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def sample_font(
    which: str | np.random.Generator, size: int, files: Sequence[Path] = FONT_FILES
) -> ImageFont.FreeTypeFont:
    """A font by name (sans, sans-bold, condensed-bold, serif, serif-bold, mono), or a random one."""
    file = FOLDER / f"{which}.ttf" if isinstance(which, str) else files[int(which.integers(len(files)))]
    return load_font(file, size)
