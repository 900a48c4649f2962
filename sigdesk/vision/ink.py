"""From a crop to ink: the paper's and the pen's shade are divided out before any model sees it.

Training and the application both come through here.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize, to_rgb

# The cleaner's input sizes (height, width). They are few, so that training can batch them, and of one area.
SHAPES = ((128, 576), (160, 480), (192, 416), (256, 320))
FAINTEST = 40  # darkness, of 255, under which a crop holds only the paper's grain
_SURVEY_WIDTH = 640
_LEVELS = np.arange(256)

Area = tuple[slice, slice]


def paper_of(image: Image) -> Image:
    """The image with no ink on it, keeping tints and soft shadows."""
    height, width = image.shape[:2]
    shrink = min(70 / np.sqrt(height * width), 1)
    small = resize(image, max(int(width * shrink), 1), max(int(height * shrink), 1))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    # A blot wider than the closing is ink, not a shadow.
    floor = np.maximum(paper.max(axis=(0, 1)) * 0.55, 24).astype(np.uint8)
    return resize(cv2.blur(np.maximum(paper, floor), (7, 7)), width, height)


def darkness_of(image: Image) -> Image:
    """0 on paper and 255 on black, in each channel."""
    return cv2.bitwise_not(cv2.divide(image, paper_of(image), scale=255))


def strongest(darkness: Image) -> np.ndarray:
    """Each pixel in its darkest channel, so that a coloured pen is as strong as a black one."""
    if darkness.ndim == 2:
        return darkness
    red, green, blue = cv2.split(darkness)
    return cv2.max(cv2.max(red, green), blue)


def ink_level(strength: np.ndarray, share: float = 0.8) -> int:
    """The darkness under which `share` of the ink lies. The paper's grain is left out."""
    counts = cv2.calcHist([strength], [0], None, [256], [0, 256]).ravel()
    peak = 255 - int(np.searchsorted(np.cumsum(counts[::-1]), max(strength.size / 2000, 1)))
    mass = np.cumsum(counts * _LEVELS * (0.3 * peak < _LEVELS))
    return int(np.searchsorted(mass, share * mass[-1]))


def even_ink(strength: np.ndarray) -> np.ndarray:
    """Ink from 0 to 255 whatever the pen's shade, with grain and faint ghosts taken off."""
    level = max(ink_level(strength), FAINTEST)
    return cv2.LUT(strength, np.clip((_LEVELS / level - 0.14) / 0.86 * 255, 0, 255).astype(np.uint8))


def ink_of(image: Image) -> np.ndarray:
    return even_ink(strongest(darkness_of(image)))


def extract_ink(image: Image, width: int = 440) -> np.ndarray:
    """The ink (uint8) of a signature alone on paper, cut to its strokes and at most `width` wide."""
    ink = ink_of(image)
    # Specks and the edge of the form would widen the cut, and pass for pen ink in training.
    _, labels, parts, _ = cv2.connectedComponentsWithStats((cv2.blur(ink, (5, 5)) > 30).view(np.uint8))
    sizes, extents = parts[:, cv2.CC_STAT_AREA], parts[:, cv2.CC_STAT_WIDTH : cv2.CC_STAT_HEIGHT + 1]
    ruled = (extents.min(1) < 12) & (extents > 0.7 * np.array(ink.shape[::-1])).any(1)
    strokes = (sizes > 0.015 * sizes[1:].sum()) & ~ruled & (np.arange(len(sizes)) > 0)
    x, y, across, down = cv2.boundingRect(strokes[labels].view(np.uint8))
    if not across:
        return ink
    scale = width / max(across, 1.3 * down)
    return resize(ink[y : y + down, x : x + across], max(int(across * scale), 1), max(int(down * scale), 1))


def inked_area(marks: np.ndarray, shape: tuple[int, ...]) -> Area:
    """The part of an image of `shape` that holds the marks, a mask of any size, with a thin margin."""
    x, y, across, down = cv2.boundingRect(marks.view(np.uint8))
    if not across:
        return slice(0, shape[0]), slice(0, shape[1])
    rows, columns = shape[0] / marks.shape[0], shape[1] / marks.shape[1]
    margin = 0.02 * max(across * columns, down * rows) + 2
    return (
        slice(max(int(y * rows - margin), 0), min(int((y + down) * rows + margin), shape[0])),
        slice(max(int(x * columns - margin), 0), min(int((x + across) * columns + margin), shape[1])),
    )


@dataclass(frozen=True)
class Patch:
    """The inked part of a crop, as the cleaner takes it."""

    darkness: Image  # RGB, in one of SHAPES, stretched to the full range
    area: Area  # where it lies in the crop
    level: int  # how dark its ink was before stretching

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in the crop's pixels."""
        rows, columns = self.area
        return columns.stop - columns.start, rows.stop - rows.start

    def fit(self, layer: np.ndarray) -> np.ndarray:
        """Cuts and resizes a layer of the crop's size to match the patch."""
        return resize(layer[self.area], self.darkness.shape[1], self.darkness.shape[0])


def lay_out(crop: Image) -> Patch:
    """Cuts the crop to its ink, and brings it to the nearest of the cleaner's shapes."""
    height, width = crop.shape[:2]
    shrink = _SURVEY_WIDTH / max(height, width)
    survey = crop if shrink >= 1 else resize(crop, max(int(width * shrink), 1), max(int(height * shrink), 1))
    darkness = darkness_of(survey)
    strength = strongest(darkness)
    level = ink_level(strength, 0.95)
    rows, columns = area = inked_area(cv2.blur(strength, (3, 3)) > 0.17 * level + 8, crop.shape)
    aspect = (columns.stop - columns.start) / (rows.stop - rows.start)
    down, across = min(SHAPES, key=lambda shape: abs(np.log(shape[1] / shape[0] / aspect)))
    if survey is crop:
        darkness = resize(darkness[area], across, down)
    else:
        darkness = darkness_of(resize(crop[area], across, down))
    return Patch(stretched(darkness, level), area, level)


def stretched(darkness: Image, level: int) -> Image:
    """The darkness in RGB, with ink of that level brought nearly to black."""
    return to_rgb(cv2.convertScaleAbs(darkness, alpha=235 / max(level, 2 * FAINTEST)))


def is_faxed(crop: Image) -> bool:
    """Whether the ink is all or nothing, as on a fax or a black-and-white scan."""
    counts = cv2.calcHist([crop], [0], None, [8], [0, 256]).ravel()
    return bool(counts[0] > 1.5 * counts[1:6].sum() and counts[7] > counts[6] * 8)
