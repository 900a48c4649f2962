"""A crop put together from ink: a signature in a loose box, perhaps under a stamp, through a scanner."""

import cv2
import numpy as np

from sigdesk.samples.scanning import Scanner, pen_colour, press, stamp_colour
from sigdesk.vision.image import Image, resize


def place(
    ink: np.ndarray, shape: tuple[int, ...], centre: tuple[float, float], degrees: float, scale: float
) -> np.ndarray:
    """The ink, turned and scaled about its middle, on an empty sheet of `shape`."""
    if scale < 0.7:
        ink, scale = resize(ink, max(int(ink.shape[1] * scale), 1), max(int(ink.shape[0] * scale), 1)), 1
    middle = (ink.shape[1] / 2, ink.shape[0] / 2)
    move = cv2.getRotationMatrix2D(middle, degrees, scale)
    move[:, 2] += np.subtract(centre, middle)
    return cv2.warpAffine(ink, move, (shape[1], shape[0]))


def stamp_over(stamp: np.ndarray, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A stamp as a clerk brings it down: near the middle, askew, now and then upside down, unevenly inked."""
    height, width = shape[:2]
    centre = (width * rng.normal(0.5, 0.13), height * rng.normal(0.5, 0.15))
    degrees = rng.normal(0, 11) + 180 * (rng.random() < 0.1)
    inking = resize(rng.uniform(0.75, 1, (4, 7)).astype(np.float32), width, height)
    return place(stamp, shape, centre, degrees, rng.uniform(0.85, 1.2)) * inking * rng.uniform(0.65, 1)


def blank_paper(shape: tuple[int, ...], rng: np.random.Generator) -> Image:
    shade = np.clip(rng.uniform(228, 255) + rng.normal(0, 2, 3), 0, 255)
    return cv2.merge([np.full(shape[:2], level, np.uint8) for level in shade])


def signed_crop(
    ink: np.ndarray, rng: np.random.Generator, channel: str = "colour", stamp: np.ndarray | None = None
) -> Image:
    """A scanned crop of the signature. With generators in the same state, two differ only in the stamp."""
    left, right, top, bottom = rng.integers(8, 42, 4)
    ink = np.pad(ink, ((top, bottom), (left, right)))
    crop, scanner = blank_paper(ink.shape, rng), Scanner.draw(channel, rng)
    press(crop, ink, 0, 0, pen_colour(rng))
    if stamp is not None:
        press(crop, stamp_over(stamp, ink.shape, rng), 0, 0, stamp_colour(rng))
    return scanner.scan(crop)
