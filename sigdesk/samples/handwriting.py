"""Generated writers. Each signs a little differently every time, and can be forged."""

import unicodedata

import numpy as np

from sigdesk.samples.letters import LETTERS
from sigdesk.samples.pen import draw, trace, wander

Strokes = list[np.ndarray]


class Hand:
    """One person's way of signing `name`. The same name and seed give the same person."""

    def __init__(self, name: str, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._strokes = _habit(name, rng)
        self._slant = rng.normal(0.3, 0.22)
        self._stretch = rng.uniform(0.7, 1.35)
        self._rise = rng.normal(0.06, 0.08)
        self._roundness = rng.uniform(0.6, 2.6)
        self._looseness = rng.uniform(0.7, 1.35)

    def sign(self, rng: np.random.Generator, width: int = 440) -> np.ndarray:
        """A genuine signature, as ink (float32, 0 to 1)."""
        return self._write(rng, width, self._looseness, tremor=0, fluency=rng.uniform(0.6, 1))

    def forge(self, rng: np.random.Generator, width: int = 440) -> np.ndarray:
        """Someone's practised imitation: the same letters, but other proportions and a slower line."""
        looseness = self._looseness + rng.uniform(1.2, 2.4)
        return self._write(rng, width, looseness, tremor=rng.uniform(0, 0.014), fluency=rng.uniform(0, 0.8))

    def _write(
        self, rng: np.random.Generator, width: int, looseness: float, tremor: float, fluency: float
    ) -> np.ndarray:
        slant, stretch, rise, roundness = rng.normal(size=4) * looseness * (0.035, 0.04, 0.015, 0.16)
        shape = np.array([[self._stretch * np.exp(stretch), self._rise + rise], [self._slant + slant, 1]])
        paths = []
        for stroke in self._strokes:
            drift = wander(rng, len(stroke), 12) * (0.07, 0.035) + rng.normal(size=2) * (0.07, 0.03)
            points = _unsettle(stroke, rng, 0.032 * looseness) + drift * looseness
            path = trace(points @ shape, self._roundness * np.exp(roundness))
            paths.append(path + tremor * wander(rng, len(path), 2.5))
        return draw(paths, rng, width, fluency)


def _unsettle(stroke: np.ndarray, rng: np.random.Generator, amount: float) -> np.ndarray:
    """Moves each point, the far-flung ones most. A doubled point moves as one, so its turn stays sharp."""
    moves = rng.normal(size=stroke.shape) * amount * (1 + 0.6 * np.abs(stroke[:, 1:] - 0.5))
    distinct = np.r_[0, np.cumsum(np.any(np.diff(stroke, axis=0) != 0, axis=1))]
    return stroke + moves[distinct]


def _words(name: str, rng: np.random.Generator) -> list[str]:
    """What of the name this person writes: all of it, an initial and the surname, or a short form."""
    plain = [
        "".join(filter(LETTERS.__contains__, part)) for part in unicodedata.normalize("NFD", name).split()
    ]
    *given, surname = [part.capitalize() for part in plain if part] or ["X"]
    first = given[0] if given else surname
    forms = [[first[:7], surname], [first[0], surname], [first[0] + surname], [first[0] + surname[:4]]]
    return [word[:10] for word in forms[rng.choice(4, p=[0.3, 0.35, 0.2, 0.15])]]


def _habit(name: str, rng: np.random.Generator) -> Strokes:
    capital_size = rng.uniform(1.1, 2.1, 2) * (1, 1.1)
    haste, joining, quirk = rng.uniform(0, 0.13), rng.uniform(0.75, 1.05), rng.uniform(0.05, 0.15)
    strokes: Strokes = []
    x = 0.0
    for word in _words(name, rng):
        for place, letter in enumerate(word):
            tall = letter.isupper() or letter in "bdfghjklpqty"
            fading = np.array([1, 1 if tall else max(1 - haste * place, 0.35)])
            size = (capital_size if letter.isupper() else 1) * fading * np.exp(rng.normal(0, 0.13, 2))
            first, *rest = (_unsettle(run, rng, quirk) * size + (x, 0) for run in LETTERS[letter])
            if place and rng.random() < (joining if word[place - 1].islower() else 0.45):
                first = np.vstack([strokes.pop(), first])
            strokes += [first, *rest]
            x += max(run[:, 0].max() for run in LETTERS[letter]) * size[0] * rng.uniform(0.85, 1.1)
        x += rng.uniform(0.2, 1.1)
    return _flourish(strokes, x, rng)


def _flourish(strokes: Strokes, end: float, rng: np.random.Generator) -> Strokes:
    """The last stroke may run on into a tail, a sweep under the name or a loop round it."""
    endings = [
        [(end + 0.5, 0.2)],
        [(end + 1, 0.25), (end + rng.uniform(2, 4), rng.uniform(0.3, 1.4))],
        [(end + 0.7, 0.3), (end + 0.3, -0.5), (end / 2, -0.8), (rng.uniform(-0.5, 2), -1.2)],
        [(end + 0.6, 0.1), (end * 0.6, -0.6), (0.5, -0.9), (0.5, -0.9), (end * 0.6, -1.1), (end + 1, -0.8)],
        [(end + 0.8, 1), (end * 0.7, 2.9), (0, 2.4), (-1, 0.2), (end * 0.3, -1.1), (end + 1, -0.4)],
    ]
    kind = rng.choice(5, p=[0.3, 0.27, 0.2, 0.15, 0.08])
    strokes[-1] = np.vstack([strokes[-1], _unsettle(np.array(endings[kind]), rng, 0.2)])
    if kind < 2 and rng.random() < 0.3:
        strokes.append(_unsettle(np.array([(0.5, -0.9), (end / 2, -0.6), (end + 0.5, -0.6)]), rng, 0.2))
    return strokes
