"""Handwriting that is no signature, as ink (uint8): dates, amounts and notes of several lines."""

import numpy as np

from sigdesk.samples.letters import FIGURES, LETTERS
from sigdesk.samples.pen import draw, trace, wander
from sigdesk.samples.people import pick
from sigdesk.samples.stamps import made_up_words
from sigdesk.training.material import as_bytes

_SHAPES = LETTERS | FIGURES
_PIXELS = 16  # to a small letter's height, about as at 200 dpi


def written_figures(rng: np.random.Generator) -> np.ndarray:
    day, month, year, number = rng.integers((1, 1, 0, 100), (32, 13, 100, 10 ** int(rng.integers(3, 9))))
    mark = pick(rng, "///-.")
    dates = (f"{day}{mark}{month}{mark}{year:02}", f"{day:02}{mark}{month:02}{mark}20{year:02}")
    return _written([pick(rng, (*dates, *dates, f"{day}{mark}{month}", f"{number:,}.{year:02}"))], rng)


def written_note(rng: np.random.Generator, lines: int) -> np.ndarray:
    texts = [made_up_words(rng, rng.integers(1, 4))[:20] for _ in range(lines)]
    return _written([pick(rng, (line.lower(), line.capitalize(), line.upper()[:12])) for line in texts], rng)


def _written(lines: list[str], rng: np.random.Generator) -> np.ndarray:
    slant, stretch, leading, joining, roundness = rng.uniform((-0.1, 0.8, 2.8, 0, 0.5), (0.6, 1.4, 4, 1.6, 2))
    strokes: list[np.ndarray] = []
    for row, line in enumerate(lines):
        x, after_a_letter = rng.uniform(0, 2), False
        for sign in line:
            if runs := _SHAPES.get(sign):
                size = np.exp(rng.normal(0, 0.12, 2)) * (stretch, 1)
                first, *rest = (run * size + (x, rng.normal(0, 0.08) - row * leading) for run in runs)
                if after_a_letter and sign.islower() and rng.random() < joining:
                    first = np.vstack([strokes.pop(), first])
                strokes += [first, *rest]
            x += max(run[:, 0].max() for run in runs) * size[0] + 0.25 * (sign in FIGURES) if runs else 1
            after_a_letter = sign in LETTERS
    paths = [trace(stroke @ [[1, 0], [slant, 1]], roundness) for stroke in strokes]
    paths = [path + 0.07 * wander(rng, len(path), 14) for path in paths]
    width = int(np.ptp(np.vstack(paths)[:, 0]) * _PIXELS) + 20
    return as_bytes(draw(paths, rng, width, fluency=rng.uniform(0.3, 1)))
