"""The frame: a signature centred, levelled and scaled to one size, so that any two can be compared."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigdesk.vision.ink import Patch, even_ink, ink_level, strongest

HEIGHT, WIDTH = 144, 352
_SPAN = np.array([4.4, 5.0])  # standard deviations across and down


@dataclass(frozen=True)
class Frame:
    layers: np.ndarray  # uint8, 2 x HEIGHT x WIDTH: the pen's ink, and what covered it
    to_crop: np.ndarray  # the affine map, 2 x 3, from frame to crop pixels
    # What framing takes out and the comparer still weighs: log aspect, slope, and the share covered.
    proportions: np.ndarray


def frame(patch: Patch, maps: np.ndarray | None = None) -> Frame:
    """Frames the patch's pen ink. `maps` are the cleaner's: each pixel's share of pen and of other ink."""
    strength = strongest(patch.darkness)
    if maps is None:
        ink, cover, covered = even_ink(strength), np.zeros_like(strength), 0.0
    else:
        ink = pen_ink(patch, maps)
        cover = cv2.multiply(strength, maps[1], scale=1 / 255)
        covered = cv2.sumElems(cv2.multiply(ink, maps[1], scale=1 / 255))[0] / (cv2.sumElems(ink)[0] + 1)
    moments = cv2.moments(ink)
    mass = moments["m00"] + 1e-6
    across = moments["mu20"] / mass + 1
    slope = moments["mu11"] / mass / across
    down = max(moments["mu02"] / mass - slope**2 * across, 0) + 1
    step_x, step_y = np.sqrt([across, down]) * _SPAN / (WIDTH, HEIGHT)
    linear = np.array([[step_x, 0], [slope * step_x, step_y]])
    centre = np.array([moments["m10"], moments["m01"]]) / mass
    to_patch = np.c_[linear, centre - linear @ ((WIDTH - 1) / 2, (HEIGHT - 1) / 2)]
    softening = 0.4 * np.sqrt(np.maximum(np.square([step_x, step_y]) - 1, 0.01))
    layers = [
        cv2.warpAffine(
            cv2.GaussianBlur(layer, (0, 0), softening[0], sigmaY=softening[1]),
            to_patch,
            (WIDTH, HEIGHT),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        for layer in (ink, cover)
    ]
    pixel = np.divide(patch.size, ink.shape[::-1])
    to_crop = to_patch * pixel[:, None]
    to_crop[:, 2] += (patch.area[1].start, patch.area[0].start) + (pixel - 1) / 2
    aspect = np.sqrt(across / down) * pixel[0] / pixel[1]
    proportions = np.array([np.log(aspect), np.arctan(slope * pixel[1] / pixel[0]), covered], np.float32)
    return Frame(np.stack(layers), to_crop, proportions)


def pen_ink(patch: Patch, maps: np.ndarray) -> np.ndarray:
    """The patch's ink, without what the cleaner's `maps` say is not the pen's."""
    return even_ink(cv2.multiply(strongest(patch.darkness), maps[0], scale=1 / 255))


def evened(layers: np.ndarray) -> np.ndarray:
    """The layers with the pen's ink brought to full strength, since scaling down makes a fine line pale."""
    ink, cover = layers
    return np.stack([cv2.convertScaleAbs(ink, alpha=255 / max(ink_level(ink, 0.5), 50)), cover])
