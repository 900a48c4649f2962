"""Everyday handwriting, as against a signature: the words and figures that fill in a form."""

import numpy as np

from sigdesk.samples.letters import FIGURES, LETTERS
from sigdesk.samples.pen import draw, trace, wander

_SHAPES = LETTERS | FIGURES
_PIXELS = 16  # to a small letter's height


def written(lines: list[str], rng: np.random.Generator, neat: bool = False) -> np.ndarray:
    """Ink (float32, 0 to 1) at 200 dpi. Generators in the same state write in the same hand.

    `neat` writing keeps its capitals and figures apart, so that an account number can be read.
    """
    slant, stretch, leading, joining, roundness = rng.uniform((-0.1, 0.8, 2.8, 0, 0.5), (0.6, 1.4, 4, 1.6, 2))
    unsteadiness, gap = (0.04, 0.4) if neat else (0.12, 0.25)
    strokes: list[np.ndarray] = []
    for row, line in enumerate(lines):
        x, after_a_letter = rng.uniform(0, 2), False
        for sign in line:
            if runs := _SHAPES.get(sign):
                size = np.exp(rng.normal(0, unsteadiness, 2)) * (stretch, 1)
                first, *rest = (run * size + (x, rng.normal(0, 0.08) - row * leading) for run in runs)
                if after_a_letter and sign.islower() and rng.random() < joining:
                    first = np.vstack([strokes.pop(), first])
                strokes += [first, *rest]
            apart = sign in FIGURES or (neat and sign.isupper())
            x += max(run[:, 0].max() for run in runs) * size[0] + gap * apart if runs else 1
            after_a_letter = sign in LETTERS
    paths = [trace(stroke @ [[1, 0], [slant, 1]], roundness) for stroke in strokes]
    paths = [path + 0.6 * unsteadiness * wander(rng, len(path), 14) for path in paths]
    width = int(np.ptp(np.vstack(paths)[:, 0]) * _PIXELS) + 20
    return draw(paths, rng, width, fluency=rng.uniform(0.3, 1))
