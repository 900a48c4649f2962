"""Ink goes onto paper, and paper through a colour scanner, a grey one or a fax."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.image import Image, resize, to_grey

Colour = tuple[float, float, float]
CHANNELS = ("colour", "grey", "fax")
_PENS = ((22, 22, 28), (50, 50, 56), (22, 40, 135), (35, 65, 170), (25, 30, 85))
_STAMPS = ((45, 70, 180), (85, 105, 200), (105, 60, 175), (200, 50, 60), (35, 35, 42), (80, 80, 85))
_RARE = ((30, 115, 75), (185, 35, 45), (95, 45, 140))


def _shade(palette: tuple[Colour, ...], rng: np.random.Generator) -> Colour:
    palette = _RARE if rng.random() < 0.05 else palette
    red, green, blue = np.clip(palette[rng.integers(len(palette))] + rng.normal(0, 7, 3), 0, 255)
    return red, green, blue


def pen_colour(rng: np.random.Generator) -> Colour:
    return _shade(_PENS, rng)


def stamp_colour(rng: np.random.Generator) -> Colour:
    return _shade(_STAMPS, rng)


def press(image: Image, ink: np.ndarray, x: int, y: int, colour: Colour) -> None:
    """Darkens an RGB image in place, with the ink's top left at (x, y). What falls off the edge is lost."""
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + ink.shape[1], image.shape[1]), min(y + ink.shape[0], image.shape[0])
    if right <= left or bottom <= top:
        return
    ink = ink[top - y : bottom - y, left - x : right - x]
    passed = cv2.merge([cv2.convertScaleAbs(ink, alpha=level - 255, beta=255) for level in colour])
    image[top:bottom, left:right] = cv2.multiply(image[top:bottom, left:right], passed, scale=1 / 255)


@dataclass(frozen=True)
class Scanner:
    """One machine's settings, so that a crop and its unstamped twin can be scanned alike."""

    channel: str
    blur: float
    noise: float
    quality: int  # of the JPEG that a scan is saved as
    threshold: float  # what a fax takes for black, as a share of the paper's brightness
    coarse: bool  # a fax at 100 lines an inch
    seed: int

    @classmethod
    def draw(cls, channel: str, rng: np.random.Generator) -> "Scanner":
        blur, noise, threshold = rng.uniform((0.3, 0.5, 0.62), (0.9, 4.5, 0.86))
        quality, seed = int(rng.integers(55, 96)), int(rng.integers(2**31))
        return cls(channel, blur, noise, quality, threshold, rng.random() < 0.5, seed)

    def scan(self, image: Image, flawless: bool = False) -> Image:
        """`flawless` leaves out noise and compression, for a training target."""
        image = cv2.GaussianBlur(image if self.channel == "colour" else to_grey(image), (0, 0), self.blur)
        height, width = image.shape[:2]
        paper = int(image.max())
        if self.channel == "fax" and self.coarse:
            image = resize(image, width, (height + 1) // 2)
        if not flawless:
            grain = np.empty(image.shape[:2], np.int16)
            cv2.setRNGSeed(self.seed)
            cv2.randn(grain, np.zeros(1), np.full(1, self.noise * (2 if self.channel == "fax" else 1)))
            image = cv2.add(image, grain if image.ndim == 2 else cv2.merge([grain] * 3), dtype=cv2.CV_8U)
        if self.channel == "fax":
            dots = cv2.threshold(image, self.threshold * paper, 255, cv2.THRESH_BINARY)[1]
            return np.repeat(dots, 2, axis=0)[:height] if self.coarse else dots
        if flawless:
            return image
        saved = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1]
        return np.asarray(cv2.imdecode(saved, cv2.IMREAD_UNCHANGED))


def scan(image: Image, channel: str, rng: np.random.Generator) -> Image:
    """RGB for "colour", grey for "grey", and black and white for "fax"."""
    return Scanner.draw(channel, rng).scan(image)
