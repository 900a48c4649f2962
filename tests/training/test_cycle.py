"""The CycleGAN phase teaches the cleaner a stamp of which it is shown no clean twin."""

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from sigdesk.evaluation.cleaning import measure_cleaning  # noqa: E402
from sigdesk.paths import MODELS  # noqa: E402
from sigdesk.samples.composite import signed_crop  # noqa: E402
from sigdesk.training.cleaner import recipe  # noqa: E402
from sigdesk.training.loop import Schedule  # noqa: E402
from sigdesk.training.material import Writer, as_float, generated_material  # noqa: E402
from sigdesk.vision.cleaning import lift, mark  # noqa: E402
from sigdesk.vision.ink import lay_out  # noqa: E402
from sigdesk.vision.runtime import Model  # noqa: E402


def rosette():
    """An emblem whose loops look like a pen's. No composite holds one."""
    turns = np.linspace(0, 2 * np.pi, 900)
    curve = 52 * np.exp(1j * turns) + 34 * np.exp(-6j * turns) + (95 + 95j)
    points = (16 * np.c_[curve.real, curve.imag]).astype(np.int32)
    return as_float(cv2.polylines(np.zeros((190, 190), np.uint8), [points], True, 255, 2, cv2.LINE_AA, 4))


def kept_and_gone(folder, inks):
    cleaner, measured = Model("cleaner", (folder / "cleaner.onnx").read_bytes(), gpu=False), []
    for number, ink in enumerate(inks):
        channel = ("colour", "grey")[number % 2]
        plain, stamped = (
            signed_crop(as_float(ink), np.random.default_rng(100 + number), channel, stamp)
            for stamp in (None, rosette())
        )
        sheet = lay_out(stamped)
        measured.append(measure_cleaning(plain, stamped, lift(stamped, sheet, mark(cleaner, [sheet])[0])))
    return np.mean(measured, 0)[:2]


def test_the_cycle_learns_a_banks_own_stamp(tmp_path, monkeypatch):
    material = generated_material(4)
    unseen = material.generated.pop().genuine
    inks = [ink for writer in material.generated for ink in writer.genuine]
    crops = [
        signed_crop(as_float(ink), np.random.default_rng(n), "colour", rosette())
        for n, ink in enumerate(inks)
    ]
    material.writers.append(Writer("desk", genuine=inks, crops=crops))
    monkeypatch.setattr(recipe, "BATCH", 2)
    # With no paired loss, only the CycleGAN's losses can move a weight.
    recipe.train_cleaner(material, tmp_path, Schedule(12, anneal=False), MODELS, warm_share=0, paired=False)
    (kept_before, gone_before), (kept, gone) = (kept_and_gone(one, unseen) for one in (MODELS, tmp_path))
    print(f"kept {kept_before:.1%} to {kept:.1%}, gone {gone_before:.1%} to {gone:.1%}")
    assert gone > gone_before + 0.05
    assert kept > kept_before - 0.03
