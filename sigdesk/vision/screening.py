"""Tells a signature from what only looks like ink: a blank, a blot, a ruled line, a smudge, specks."""

import cv2
import numpy as np

from sigdesk.vision.features import Features
from sigdesk.vision.frame import Frame
from sigdesk.vision.ink import FAINTEST, Patch

_SMALLEST = (40, 14)  # pixels across and down
_FLATTEST = np.log(26)  # a line is flatter than any signature
_SOLID = 0.3  # the share of a blot that is deep inside it
_LEAST_STROKE = 250  # frame pixels in the longest strokes together
_SIGNED = 0.7
_POOR_LEVEL, _POOR_LENGTH = 60, 90  # darkness of 255, and pixels: about 15 mm at 150 dpi
_BURIED = 0.43  # the cleaner's estimate of the covered share, when it is really a half


def is_buried(features: Features) -> bool:
    """Whether most of the signature lies under other ink."""
    # Under a solid blot the cleaner cannot even guess at strokes, so they are missing from the covered share.
    blot = cv2.erode((features.cover > 128).view(np.uint8), np.ones((17, 17), np.uint8))
    return bool(features.proportions[2] > _BURIED or 255 * cv2.countNonZero(blot) > features.ink.sum())


def is_poor(patch: Patch) -> bool:
    """Whether the ink is so faint or so coarse that the fine strokes, which tell a forger, are lost."""
    return patch.level < _POOR_LEVEL or max(patch.size) < _POOR_LENGTH


def problem_with(patch: Patch, frame: Frame, signed: float) -> str | None:
    """Why the crop is no signature, as a key of REASONS. `signed` is the cleaner's chance of handwriting."""
    if patch.level < FAINTEST:
        return "no-signature"
    if max(patch.size) < _SMALLEST[0] or min(patch.size) < _SMALLEST[1] // 2:
        return "too-small"
    if signed < _SIGNED or abs(frame.proportions[0]) > _FLATTEST:
        return "no-signature"
    if min(patch.size) < _SMALLEST[1]:
        return "too-small"
    ink = (frame.layers[0] > 60).view(np.uint8)
    if cv2.erode(ink, np.ones((15, 15), np.uint8)).sum() > _SOLID * ink.sum():
        return "no-signature"
    # Closing joins the dots into which a fax breaks a light stroke.
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    parts = cv2.connectedComponentsWithStats(joined)[2][1:]
    strokes = parts[np.hypot(parts[:, cv2.CC_STAT_WIDTH], parts[:, cv2.CC_STAT_HEIGHT]) > 30]
    return "no-signature" if strokes[:, cv2.CC_STAT_AREA].sum() < _LEAST_STROKE else None
