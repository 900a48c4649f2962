"""Training crops: a pen's ink among clutter, as any scanner or fax might deliver it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigdesk.samples.composite import blank_paper, place
from sigdesk.samples.scanning import CHANNELS, Colour, Scanner, pen_colour, press, stamp_colour
from sigdesk.training import clutter
from sigdesk.training.material import Material, as_float
from sigdesk.vision.image import Image, resize

Layer = tuple[np.ndarray, Colour]


@dataclass(frozen=True)
class Odds:
    """How likely each thing is in a scene."""

    stamp: float
    form: float  # print, rules or specks, each
    channels: tuple[float, float, float]  # colour, grey, fax
    # Any chance of a photocopy also allows tiny signatures and felt pens, which would mislead the verifier.
    photocopy: float
    table: float = 0
    pattern: float = 0  # on the paper itself


CLUTTERED = Odds(stamp=0.66, form=0.18, channels=(0.25, 0.3, 0.45), photocopy=0.12, table=0.3, pattern=0.25)
ORDER = Odds(stamp=0.5, form=0.1, channels=(0.3, 0.3, 0.4), photocopy=0)
SPECIMEN = Odds(stamp=0, form=0.08, channels=(0.75, 0.15, 0.1), photocopy=0)
BARE = replace(CLUTTERED, stamp=0, form=0, table=0, pattern=0)


@dataclass(frozen=True)
class Scene:
    pen: list[Layer]  # one, or none where nobody signed
    clutter: list[Layer]
    paper: Image
    scanner: Scanner
    shrink: float  # below 1 for a scan of less than 200 dpi

    def crop(self) -> Image:
        return self._scan(self.paper.copy(), self.pen + self.clutter, flawless=False)

    def alone(self, layers: list[Layer]) -> Image:
        """Only these layers, on white, with no noise: a target to learn."""
        return self._scan(np.full_like(self.paper, 255), layers, flawless=True)

    def _scan(self, paper: Image, layers: list[Layer], flawless: bool) -> Image:
        for ink, colour in layers:
            press(paper, ink, 0, 0, colour)
        if self.shrink < 1:
            paper = resize(paper, int(paper.shape[1] * self.shrink), int(paper.shape[0] * self.shrink))
        return self.scanner.scan(paper, flawless)


def make_scene(ink: np.ndarray | None, material: Material, odds: Odds, rng: np.random.Generator) -> Scene:
    """A random scene around `ink`, a signature. With None the scene holds only clutter."""
    copied = rng.random() < odds.photocopy
    if copied:
        odds = Odds(stamp=odds.stamp / 8, form=odds.form * 2, channels=(0, 0, 1), photocopy=1)
    if ink is None:
        shape, pen = (int(rng.uniform(70, 340)), int(rng.uniform(280, 560))), []
    else:
        signed = _signed(ink, rng, tight=copied, extreme=odds.photocopy > 0)
        shape, pen = signed.shape, [(signed, pen_colour(rng))]
    layers = _clutter(material, shape, odds, rng)
    if ink is None and (not layers or rng.random() < 0.3):
        draw = (clutter.smudge, clutter.rules, clutter.static, clutter.outline)[rng.integers(4)]
        layers = [(draw(shape, rng), pen_colour(rng))]
    scanner = Scanner.draw(CHANNELS[rng.choice(3, p=odds.channels)], rng)
    shrink = rng.uniform(0.45, 0.9) if rng.random() < 0.1 else 1
    if copied:
        pen = [(clutter.photocopied(layer, rng), colour) for layer, colour in pen]
        layers = [(clutter.reweighted(layer, rng, boldest=1.1), colour) for layer, colour in layers]
        scanner, shrink = (
            replace(scanner, blur=0.3, threshold=0.6, coarse=False),
            min(rng.uniform(0.3, 1.2), 1),
        )
    return Scene(pen, layers, _paper(shape, scanner, rng), scanner, shrink)


def _signed(ink: np.ndarray, rng: np.random.Generator, tight: bool, extreme: bool) -> np.ndarray:
    """The signature in a box that is usually a little loose, and sometimes very loose or too tight."""
    scale = rng.uniform(0.45, 0.8) if extreme and rng.random() < 0.1 else rng.uniform(0.8, 1.08)
    size = np.array(ink.shape[::-1]) * scale
    looseness = rng.choice([4, 45, 170], p=[0.6, 0.38, 0.02] if tight else [0.12, 0.76, 0.12])
    before, after = rng.uniform(-0.05, 1, (2, 2)) * looseness * (1, 0.8)
    width, height = np.maximum(size + before + after, 24).astype(int)
    pen = place(as_float(ink), (height, width), tuple(before + size / 2), rng.normal(0, 1.5), scale)
    if rng.random() < 0.55:
        pen = clutter.reweighted(pen, rng, boldest=2.2 if extreme and rng.random() < 0.15 else 0.9)
    if rng.random() < 0.2:  # a pen that skips
        pen *= resize(rng.uniform(0.35, 1.2, (height // 6, width // 6)).astype(np.float32), width, height)
    return np.minimum(pen * np.float32(rng.uniform(0.8, 1.2)), 1)


def _clutter(material: Material, shape: tuple[int, ...], odds: Odds, rng: np.random.Generator) -> list[Layer]:
    def printers_black() -> Colour:
        return (rng.uniform(0, 90),) * 3 if rng.random() < 0.9 else stamp_colour(rng)

    layers = []
    for chance in (odds.stamp, odds.stamp / 14):
        if rng.random() < chance:
            layers.append((clutter.stamp(material, shape, rng), stamp_colour(rng)))
    if rng.random() < odds.form * 1.3:
        layers += [(clutter.typed(material, shape, rng), printers_black()) for _ in range(rng.integers(1, 3))]
    for draw, chance in (
        (clutter.rules, odds.form),
        (clutter.specks, odds.form),
        (clutter.smudge, odds.form / 8),
    ):
        if rng.random() < chance:
            layers.append((draw(shape, rng), printers_black()))
    if odds.table and rng.random() < odds.table:
        layers.append((clutter.table(shape, rng), printers_black()))
    if odds.pattern and rng.random() < odds.pattern:
        layers.append(clutter.pattern(shape, rng))
    return layers


def _paper(shape: tuple[int, ...], scanner: Scanner, rng: np.random.Generator) -> Image:
    if scanner.channel == "fax" or rng.random() < 0.8:
        return blank_paper(shape, rng)
    tinted = rng.uniform(195, 255, 3) * rng.uniform(rng.uniform(0.7, 1), 1, (2, 3, 1))
    return cv2.resize(tinted.astype(np.uint8), (shape[1], shape[0]))
