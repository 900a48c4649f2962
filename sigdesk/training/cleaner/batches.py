"""The cleaner's batches: composites with their answers, and for the CycleGAN crops that have no twin."""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from sigdesk.training.material import Material
from sigdesk.training.scenes import BARE, CLUTTERED, Odds, make_scene
from sigdesk.vision.ink import lay_out, strongest

_UNSIGNED = 0.07
WINDOW = (96, 160)  # of a patch; a discriminator sees only 70 pixels at a time, so more is wasted


def batches(material: Material, size: int, rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
    """Endless batches of composites with their answers. All the patches of a batch have one shape."""
    waiting: dict[tuple[int, ...], list] = defaultdict(list)
    while True:
        ink = None if rng.random() < _UNSIGNED else material.any_signature(rng)
        scene = make_scene(ink, material, CLUTTERED, rng)
        patch = lay_out(scene.crop())
        layers = [
            patch.fit(strongest(cv2.bitwise_not(scene.alone(part)))) for part in (scene.pen, scene.clutter)
        ]
        examples = waiting[patch.darkness.shape]
        examples.append((patch.darkness, np.stack(layers), np.float32(ink is not None)))
        if len(examples) == size:
            patches, answers, signed = map(np.stack, zip(*examples, strict=True))
            examples.clear()
            yield {"patches": patches, "layers": answers, "signed": signed}


def with_unpaired(material: Material, size: int, rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
    """Adds the CycleGAN's two domains: "clean", and "stamped", of real crops if there are any."""
    real = [crop for writer in material.writers for crop in writer.crops]

    def window(odds: Odds) -> np.ndarray:
        if odds is CLUTTERED and real:
            crop = real[rng.integers(len(real))]
        else:
            crop = make_scene(material.any_signature(rng), material, odds, rng).crop()
        darkness = lay_out(crop).darkness
        top, left = rng.integers(np.subtract(darkness.shape[:2], WINDOW) + 1)
        return darkness[top : top + WINDOW[0], left : left + WINDOW[1]]

    for batch in batches(material, size, rng):
        domains = {"clean": BARE, "stamped": CLUTTERED}
        yield batch | {name: np.stack([window(odds) for _ in range(size)]) for name, odds in domains.items()}
