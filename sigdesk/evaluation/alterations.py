"""What can happen to a crop without its signature changing: another box, resolution, turn, paper or pen."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import PIL.Image

from sigdesk.samples.composite import stamp_over
from sigdesk.samples.scanning import press, scan, stamp_colour
from sigdesk.samples.stamps import make_stamp
from sigdesk.vision.image import Image, resize, to_grey, to_rgb

_DPI = 200  # of the crops as given


def pasted(specimen: Image, channel: str, stamped: bool, rng: np.random.Generator) -> Image:
    """A specimen cut out and put on an order: rescaled, turned a little, perhaps stamped, and sent again."""
    copy = to_rgb(_turned(_rescaled(specimen, rng.uniform(0.75, 1.25)), rng.uniform(-5, 5)))
    if stamped:
        press(copy, stamp_over(make_stamp(rng), copy.shape, rng), 0, 0, stamp_colour(rng))
    return scan(copy, channel, rng)


def _paper(crop: Image) -> list[float]:
    return np.median(to_rgb(crop), axis=(0, 1)).tolist()


def _loose(crop: Image) -> Image:
    down, across = crop.shape[0] // 2, crop.shape[1] // 4
    margins = (down, down // 2, across // 2, across)
    return cv2.copyMakeBorder(crop, *margins, cv2.BORDER_CONSTANT, value=_paper(crop))


def _tight(crop: Image, clipped: float = 0) -> Image:
    grey = to_grey(crop)
    x, y, width, height = cv2.boundingRect((grey < 0.7 * np.median(grey)).view(np.uint8))
    across, down = int(width * clipped), int(height * clipped)
    return crop[y + down : y + height - down, x + across : x + width - across] if width else crop


def _rescaled(crop: Image, scale: float) -> Image:
    return resize(crop, max(round(crop.shape[1] * scale), 1), max(round(crop.shape[0] * scale), 1))


def _turned(crop: Image, degrees: float) -> Image:
    height, width = crop.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.abs(move[:, :2]) @ (width, height)
    move[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(crop, move, (int(size[0]), int(size[1])), borderValue=_paper(crop))


def _tinted(crop: Image) -> Image:
    return (to_rgb(crop) * (0.96, 0.88, 0.72)).astype(np.uint8)


def _broader(crop: Image) -> Image:
    return cv2.erode(crop, np.ones((2, 2), np.uint8))


def _ruled(crop: Image) -> Image:
    """A line to sign on, through the lower strokes, and the side of the form's box."""
    ruled = crop.copy()
    row, column = int(crop.shape[0] * 0.68), int(crop.shape[1] * 0.04)
    ruled[row : row + 2] //= 5
    ruled[:, column : column + 2] //= 5
    return ruled


def _in_a_table(crop: Image) -> Image:
    """Two rules across, and one down that ends on them."""
    table = to_rgb(crop).copy()
    top, bottom, column = int(len(crop) * 0.3), int(len(crop) * 0.8), int(crop.shape[1] * 0.3)
    table[top : top + 4] = table[bottom : bottom + 4] = table[top:bottom, column : column + 4] = 10
    return table


def _over(crop: Image, pattern: np.ndarray, colour: tuple[int, int, int]) -> Image:
    printed = to_rgb(crop).copy()
    press(printed, pattern.astype(np.float32), 0, 0, colour)
    return printed


def _squared(crop: Image) -> Image:
    rows, columns = np.indices(crop.shape[:2])
    return _over(crop, np.minimum(rows % 39, columns % 39) < 2, (130, 150, 180))


def _guilloche(crop: Image) -> Image:
    """Two families of fine waves that cross, as on a cheque."""
    rows, columns = np.indices(crop.shape[:2])
    waves = [np.abs((rows + sign * 22 * np.sin(columns / 31)) % 11 - 1) for sign in (1, -1)]
    return _over(crop, np.clip(1.1 - np.minimum(*waves), 0, 1), (120, 175, 150))


def _dithered(crop: Image) -> Image:
    """A shaded field, which a fax turns into dots."""
    grey = to_grey(crop)
    shaded = np.where(grey < 0.7 * np.median(grey), 0, 215).astype(np.uint8)
    return np.array(PIL.Image.fromarray(shaded).convert("1").convert("L"))


def _pencilled(crop: Image) -> Image:
    """Pale, grey and grainy."""
    grey = to_grey(crop)
    paper = np.median(grey)
    grain = np.random.default_rng(0).uniform(0.15, 0.55, grey.shape)
    return (paper - np.maximum(paper - grey, 0) * grain).astype(np.uint8)


ALTERATIONS: dict[str, Callable[[Image], Image]] = {
    "loose box": _loose,
    "tight box": _tight,
    "box that clips 3% a side": partial(_tight, clipped=0.03),
    **{f"{dpi} dpi": partial(_rescaled, scale=dpi / _DPI) for dpi in (100, 150, 300, 600)},
    **{f"turned {degrees:+}°": partial(_turned, degrees=degrees) for degrees in (-5, 2, 5)},
    "tinted paper": _tinted,
    "form lines": _ruled,
    "table rules": _in_a_table,
    "squared paper": _squared,
    "guilloche": _guilloche,
    "dithered shading": _dithered,
    "pencil": _pencilled,
    "a pen one pixel broader": _broader,
}
