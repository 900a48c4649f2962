"""The one image type: NumPy uint8, RGB (H x W x 3) or grey (H x W)."""

import cv2
import numpy as np

Image = np.ndarray


def to_rgb(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averages when it shrinks, so that thin strokes fade evenly and do not break."""
    shrinks = width <= image.shape[1] and height <= image.shape[0]
    if not shrinks and (width < image.shape[1] / 1.5 or height < image.shape[0] / 1.5):
        image = resize(image, min(width, image.shape[1]), min(height, image.shape[0]))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def encode_png(image: Image) -> bytes:
    stored = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".png", stored)[1].tobytes()


def decode_png(data: bytes) -> Image:
    """Reads back what `encode_png` wrote. Users' files go through `sigdesk.documents`."""
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise ValueError("not a PNG image")
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)


def checked(image: Image) -> Image:
    """The image as OpenCV needs it, or a TypeError for a caller who passed something else."""
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] not in ((), (3,)):
        raise TypeError("an image must be a NumPy uint8 array, H x W (grey) or H x W x 3 (RGB)")
    return np.ascontiguousarray(image)
