"""The cleaner's batches: composites with their answers, and for the CycleGAN crops that have no twin."""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from sigdesk.training.material import Material
from sigdesk.training.scenes import BARE, CLUTTERED, make_scene
from sigdesk.vision.image import resize
from sigdesk.vision.ink import lay_out, strongest

_UNSIGNED = 0.07


def batches(material: Material, size: int, rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
    """All the sheets of a batch have one shape."""
    waiting: dict[tuple[int, ...], list] = defaultdict(list)
    while True:
        ink = None if rng.random() < _UNSIGNED else material.any_signature(rng)
        scene = make_scene(ink, material, CLUTTERED, rng)
        sheet = lay_out(scene.crop())
        layers = [
            sheet.fit(strongest(cv2.bitwise_not(scene.alone(part)))) for part in (scene.pen, scene.clutter)
        ]
        examples = waiting[sheet.darkness.shape]
        examples.append((sheet.darkness, np.stack(layers), np.float32(ink is not None)))
        if len(examples) == size:
            sheets, answers, signed = map(np.stack, zip(*examples, strict=True))
            examples.clear()
            yield {"sheets": sheets, "layers": answers, "signed": signed}


def with_unpaired(material: Material, size: int, rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
    """Adds the CycleGAN's two domains: "stamped" (real crops and composites) and "clean"."""
    count = max(size // 8, 1)
    real = [crop for writer in material.writers for crop in writer.crops]
    for batch in batches(material, size, rng):
        height, width = batch["sheets"].shape[1:3]
        clean = [make_scene(material.any_signature(rng), material, BARE, rng).crop() for _ in range(count)]
        found = [real[place] for place in rng.integers(len(real), size=(count + 1) // 2)] if real else []
        sheets = [resize(lay_out(crop).darkness, width, height) for crop in clean + found]
        stamped = np.stack([*sheets[count:], *batch["sheets"][: count - len(found)]])
        yield {**batch, "clean": np.stack(sheets[:count]), "stamped": stamped}
