"""What a crop holds besides the pen, as ink (float32, 0 to 1): stamps, print, rules, specks and smudges."""

import cv2
import numpy as np

from sigdesk.samples.composite import place, stamp_over
from sigdesk.samples.scanning import Colour
from sigdesk.training.material import Material, as_float
from sigdesk.vision.image import resize

Shape = tuple[int, ...]


def reweighted(ink: np.ndarray, rng: np.random.Generator, boldest: float) -> np.ndarray:
    """The same strokes from a finer or a broader nib."""
    change = rng.uniform(-0.5, 1) * boldest
    spread = cv2.GaussianBlur(ink, (0, 0), 0.5 + abs(change))
    if change < 0:
        return ink * spread ** np.float32(-2 * change) / max(float(spread.max()), 0.3) ** (-2 * change)
    return np.clip((spread - 0.04 * change) * (1 + 1.8 * change), 0, 1, dtype=np.float32)


def photocopied(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Copies of copies: strokes swell into blobs or break up, and their edges turn ragged."""
    height, width = ink.shape
    spread = cv2.GaussianBlur(ink, (0, 0), np.exp(rng.uniform(-0.4, 1.05)))
    spread = spread * np.float32(1 / max(float(spread.max()), 0.05))
    grain, toner = (
        resize(rng.standard_normal((height // size + 1, width // size + 1), np.float32), width, height)
        for size in (int(rng.integers(2, 5)), int(rng.integers(8, 40)))
    )
    spread *= 1 + rng.uniform(0.05, 0.3) * grain + rng.uniform(0, 0.3) * toner
    return np.clip((spread - rng.uniform(0.12, 0.45)) * 6 + 0.5, 0, 1, dtype=np.float32)


def stamp(material: Material, shape: Shape, rng: np.random.Generator) -> np.ndarray:
    real = material.imprints and rng.random() < 0.4
    designs = material.imprints if real else material.stamps
    ink = as_float(designs[rng.integers(len(designs))])
    if real and rng.random() < 0.3:  # stacked lines make new designs of the few real ones
        second = as_float(designs[rng.integers(len(designs))])
        ink = np.vstack([ink, resize(second, ink.shape[1], second.shape[0])])
    across, down = np.exp(rng.normal(0.05, 0.18) + rng.normal(0, 0.12, 2)) * ink.shape[::-1]
    ink = resize(ink, max(int(across), 4), max(int(down), 4))
    if rng.random() < 0.45:
        ink = reweighted(ink, rng, boldest=1.5)
    if rng.random() < 0.2:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.3))
    return stamp_over(ink, shape, rng)


def typed(material: Material, shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """Mostly a closing above the signature or a name below it."""
    height, width = shape[:2]
    ink = as_float(material.print[rng.integers(len(material.print))])
    scale = np.exp(rng.normal(0.15, 0.28))
    reach = ink.shape[0] * scale / 2 - rng.uniform(0.05, 0.42) * height
    down = rng.choice([height + reach, -reach, rng.uniform(0, height)], p=[0.55, 0.33, 0.12])
    return place(ink, shape, (rng.uniform(0.2, 0.8) * width, down), rng.normal(0, 0.8), scale)


def rules(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A line to sign on, solid or dotted, or the edges of a form's boxes."""
    height, width = shape[:2]
    ink = np.zeros((height, width), np.uint8)
    thickness, tilt = int(rng.choice([1, 1, 2, 2, 3, 5])), rng.normal(0, 0.012)
    rows = [rng.uniform(0.5, 0.95)] if rng.random() < 0.65 else rng.uniform(0, 1, rng.integers(1, 4))
    for row in rows:
        left, right = (0, width) if rng.random() < 0.7 else np.sort(rng.integers(0, width, 2))
        ends = [(int(x), int(row * height + tilt * (x - width / 2))) for x in (left, right)]
        cv2.line(ink, ends[0], ends[1], 255, thickness, cv2.LINE_AA)
    if rng.random() < 0.25:
        period = rng.integers(4, 18)
        ink[:, np.arange(width) % period >= period * rng.uniform(0.35, 0.7)] = 0
    for column in rng.integers(0, width, rng.choice([0, 0, 0, 1, 2])).tolist():
        cv2.line(ink, (column, 0), (int(column - tilt * height), height), 255, thickness, cv2.LINE_AA)
    return as_float(ink)


def table(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A table's cells, whose upright rules end on the level ones."""
    height, width = shape[:2]
    ink, thickness = np.zeros((height, width), np.float32), int(rng.integers(1, 6))
    pitch = int(rng.uniform(0.25, 0.8) * height) + 1
    rows = int(rng.uniform(-0.1, 0.4) * height) + pitch * np.arange(rng.integers(2, 5))
    columns = np.sort(rng.integers(0, width, rng.integers(1, 5)))
    left, right = columns[0] * (rng.random() < 0.2), width if rng.random() < 0.8 else columns[-1]
    for row in rows[rows >= 0]:
        ink[row : row + thickness, left : right + thickness] = 1
    for column in columns:
        ink[max(rows[0], 0) : rows[-1], column : column + thickness] = 1
    return place(ink, shape, (width / 2, height / 2), rng.normal(0, 0.6) * (rng.random() < 0.6), 1)


def pattern(shape: Shape, rng: np.random.Generator) -> tuple[np.ndarray, Colour]:
    """What a paper is printed with all over, and its colour: squares, lines, guilloche or dotted shading."""
    height, width = shape[:2]
    ink, kind = np.zeros((height, width), np.uint8), rng.random()
    pitch, thickness = int(rng.integers(14, 50)), int(rng.integers(1, 3))
    if kind < 0.25:
        ink[:, np.arange(width) % pitch < thickness] = 255 * (rng.random() < 0.75)
        ink[np.arange(height) % pitch < thickness] = 255
    elif kind < 0.85:
        lines = _waves(width, height, rng) if kind < 0.65 else _rosette(width, height, rng)
        cv2.polylines(ink, [(16 * line).astype(np.int32) for line in lines], False, 220, 1, cv2.LINE_AA, 4)
    else:
        top, step = rng.integers(height // 2), rng.integers(2, 6)
        ink[top : top + rng.integers(height // 2, 2 * height) : step, ::step] = 255
    red, green, blue = rng.uniform(80, 205) + rng.uniform(-35, 45, 3)
    return as_float(ink), (red, green, blue)


def _waves(width: int, height: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One family of waves, or two that cross."""
    x, (pitch, swing, length) = np.arange(0, width + 4, 4), rng.uniform((6, 4, 8), (24, 40, 60))
    drift = rng.uniform(0, 0.1) * (rng.random() < 0.5)
    return [
        np.c_[x, y + side * swing * np.sin(x / length + y * drift)]
        for side in (1, -1)[: rng.integers(1, 3)]
        for y in np.arange(-swing, height + swing, pitch)
    ]


def _rosette(width: int, height: int, rng: np.random.Generator) -> list[np.ndarray]:
    angles, (pitch, swing) = np.linspace(0, 2 * np.pi, 720), rng.uniform((7, 5), (22, 30))
    centre, petals, twist = rng.random(2) * (width, height), rng.integers(6, 30), rng.uniform(0, 0.3)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    return [
        centre + directions * (radius + swing * np.sin(petals * angles + twist * radius))[:, None]
        for radius in np.arange(swing, rng.uniform(0.5, 1.1) * width, pitch)
    ]


def outline(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A stamp's bare ring or frame: too regular for a hand."""
    ink, size = np.zeros(shape[:2], np.uint8), np.array(shape[1::-1])
    axes = rng.uniform(0.6, 1.1) * (size if rng.random() < 0.5 else np.full(2, min(size)))
    figure = ((size * rng.normal(0.5, 0.05, 2)).tolist(), axes.tolist(), rng.normal(0, 12))
    for _ in range(rng.integers(1, 3)):
        thickness = int(rng.integers(1, 7))
        if rng.random() < 0.7:
            cv2.ellipse(ink, figure, 255, thickness, cv2.LINE_AA)
        else:
            cv2.polylines(ink, [cv2.boxPoints(figure).astype(int)], True, 255, thickness, cv2.LINE_AA)
        figure = (figure[0], (axes * rng.uniform(0.6, 0.93)).tolist(), figure[2])
    return as_float(ink)


def specks(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    ink = np.zeros(shape[:2], np.float32)
    count = int(np.exp(rng.uniform(1, 7)))
    ink[rng.integers(0, shape[0], count), rng.integers(0, shape[1], count)] = rng.uniform(2, 14, count)
    return np.minimum(cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.5, 1.2)), 1)


def smudge(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    height, width = shape[:2]
    ink = np.zeros((height, width), np.float32)
    for _ in range(rng.integers(1, 4)):
        centre, axes = (
            rng.uniform(0.15, 0.85, 2) * (width, height),
            np.exp(rng.uniform(2.2, 5, 2)) * (1.4, 0.7),
        )
        cv2.ellipse(ink, (centre.tolist(), axes.tolist(), rng.normal(0, 30)), rng.uniform(0.4, 1), -1)
    mottle = resize(rng.uniform(rng.uniform(0, 1), 1, (height // 5 + 1, width // 5 + 1)), width, height)
    return cv2.blur(ink, (int(np.exp(rng.uniform(0, 3.3))),) * 2) * mottle.astype(np.float32)


def static(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A scanner's fault or a picture: texture all over."""
    grain = int(np.exp(rng.uniform(0, 3)))
    field = rng.standard_normal((shape[0] // grain + 1, shape[1] // grain + 1), np.float32)
    return np.clip(resize(field, shape[1], shape[0]) * rng.uniform(0.2, 2) + rng.uniform(-1, 0.6), 0, 1)
