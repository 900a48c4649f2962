"""Handwriting that is no signature, as ink (uint8): dates, amounts and notes of several lines."""

import numpy as np

from sigdesk.samples.people import pick
from sigdesk.samples.stamps import made_up_words
from sigdesk.samples.writing import written
from sigdesk.training.material import as_bytes


def written_figures(rng: np.random.Generator) -> np.ndarray:
    day, month, year, number = rng.integers((1, 1, 0, 100), (32, 13, 100, 10 ** int(rng.integers(3, 9))))
    mark = pick(rng, "///-.")
    dates = (f"{day}{mark}{month}{mark}{year:02}", f"{day:02}{mark}{month:02}{mark}20{year:02}")
    return as_bytes(
        written([pick(rng, (*dates, *dates, f"{day}{mark}{month}", f"{number:,}.{year:02}"))], rng)
    )


def written_note(rng: np.random.Generator, lines: int) -> np.ndarray:
    texts = [made_up_words(rng, rng.integers(1, 4))[:20] for _ in range(lines)]
    return as_bytes(
        written([pick(rng, (line.lower(), line.capitalize(), line.upper()[:12])) for line in texts], rng)
    )
