"""Features: all that a comparison needs to know of one crop."""

import io
import json
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sigdesk.vision.image import decode_png, encode_png, resize

# A grid's rows. The hand tells a forger from the writer; the name only tells one signer from another.
HAND, NAME = slice(0, 320), slice(320, 448)


def _nothing() -> np.ndarray:
    return np.zeros((1, 1), np.uint8)


def outline_of(ink: np.ndarray) -> np.ndarray:
    """A frame's ink, very small, as a unit vector. The product of two outlines is their correlation."""
    small = resize(ink, max(ink.shape[1] // 8, 1), max(len(ink) // 8, 1)).ravel()
    centred = small - small.mean(dtype=np.float32)
    return centred / (np.linalg.norm(centred) + 1e-6)


@dataclass(frozen=True, eq=False)
class Features:
    version: str  # of the models that described it
    problem: str | None = None  # why the crop is no signature: a key of REASONS
    stamped: bool = False
    faxed: bool = False
    cells: np.ndarray = field(default_factory=_nothing, repr=False)  # a row for each cell, or one vector
    proportions: np.ndarray = field(default_factory=_nothing, repr=False)
    ink: np.ndarray = field(default_factory=_nothing, repr=False)  # the pen's ink in the frame
    cover: np.ndarray = field(default_factory=_nothing, repr=False)  # other ink, in the frame
    poor: bool = False  # too faint or too coarse to judge

    @cached_property
    def digest(self) -> int:
        """A key for caches. Within one process it is the same for the same cells and ink."""
        return hash((self.cells.tobytes(), self.ink.tobytes()))

    @cached_property
    def outline(self) -> np.ndarray:
        return outline_of(self.ink)

    @cached_property
    def crossings(self) -> float:
        """How many strokes a row and a column of the frame cross, on average and together."""
        ink = self.ink > 0.3 * self.ink.max()
        across, down = np.count_nonzero(ink[:, 1:] > ink[:, :-1]), np.count_nonzero(ink[1:] > ink[:-1])
        return float(across / ink.shape[0] + down / ink.shape[1])

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self, name) for name in ("version", "problem", "stamped", "faxed", "poor")}
        layers = np.frombuffer(encode_png(np.vstack([self.ink, self.cover])), np.uint8)
        stored = io.BytesIO()
        for part in (np.bytes_(json.dumps(facts)), self.cells, self.proportions, layers):
            np.save(stored, part)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Features":
        stored = io.BytesIO(data)
        facts, cells, proportions, layers = (np.load(stored) for _ in range(4))
        ink, cover = np.vsplit(decode_png(layers.tobytes()), 2)
        return cls(**json.loads(facts.item()), cells=cells, proportions=proportions, ink=ink, cover=cover)
