"""Pictures of why a signature scored as it did, each the size of its crop."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.copies import align
from sigdesk.vision.frame import Frame
from sigdesk.vision.image import Image, to_grey
from sigdesk.vision.ink import ink_of

# Blue against orange stays apart for the colour-blind.
_SIGNATURE, _SPECIMEN, _REMOVED, _KEPT = (25, 95, 215), (240, 130, 20), (225, 55, 75), (90, 95, 105)
_AGREES, _DIFFERS = np.array([70, 110, 170]), np.array([230, 40, 30])
_FAR = 0.03  # a stroke this share of the signature's width from the specimen's is wholly red


@dataclass(frozen=True)
class Explanation:
    overlay: Image  # the signature in blue, on the aligned specimen in orange
    heat: Image  # the signature, red where it strays from the specimen or lacks a stroke of it
    removed: Image  # the crop, with what the cleaner took in red


def explain(crop: Image, cleaned: Image, frame: Frame, specimen: Image, specimen_frame: Frame) -> Explanation:
    """Draws the pictures. `specimen` is the cleaned specimen."""
    ink, specimen_ink = (ink_of(cleaned), ink_of(specimen))
    between_frames = align(specimen_frame.layers[0], frame.layers[0])
    to_specimen = (
        _square(specimen_frame.to_crop) @ _square(between_frames) @ np.linalg.inv(_square(frame.to_crop))
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(specimen_ink, to_specimen[:2], ink.shape[::-1], flags=flags)
    taken = cv2.convertScaleAbs(cv2.subtract(to_grey(cleaned), to_grey(crop)), alpha=1.6)
    return Explanation(
        overlay=_printed((aligned, _SPECIMEN), (ink, _SIGNATURE)),
        heat=_heat(ink, aligned, reach=_FAR * frame.to_crop[0, 0] * frame.layers.shape[2]),
        removed=_printed((taken, _REMOVED), (ink, _KEPT)),
    )


def _heat(ink: np.ndarray, specimen: np.ndarray, reach: float) -> Image:
    to_specimen, to_ink = (
        np.minimum(cv2.distanceTransform((layer < 90).view(np.uint8), cv2.DIST_L2, 3) / reach, 1)
        for layer in (specimen, ink)
    )
    astray = to_specimen**2 * ink + to_ink**2 * specimen
    glow = np.minimum(cv2.GaussianBlur(astray, (0, 0), reach / 1.5) * 5, 170)
    return _printed((glow, (255, 130, 60)), (ink, _AGREES + to_specimen[..., None] * (_DIFFERS - _AGREES)))


def _printed(*layers: tuple[np.ndarray, tuple[int, int, int] | np.ndarray]) -> Image:
    """Layers of ink (0 to 255), each in its colour, over one another on white."""
    light = np.float32(255)
    for ink, colour in layers:
        light = light * (1 - ink[..., None] / np.float32(255) * (1 - np.asarray(colour, np.float32) / 255))
    return np.asarray(light, np.uint8)


def _square(affine: np.ndarray) -> np.ndarray:
    return np.vstack([affine, (0, 0, 1)])
