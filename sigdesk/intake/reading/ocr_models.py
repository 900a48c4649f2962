"""Finds the two PP-OCR models. The recogniser is shipped, as packaging/build_recogniser.py has adapted it."""

from importlib.resources import files

import numpy as np

from sigdesk.errors import ModelError
from sigdesk.language import tr
from sigdesk.paths import RESOURCES

RECOGNISER = RESOURCES / "ocr" / "recogniser.onnx"


def rapidocr_model(task: str) -> bytes:
    """The detector ("det") or the original recogniser ("rec"), from rapidocr's own folder."""
    found = [file for file in (files("rapidocr") / "models").iterdir() if f"_{task}_" in file.name]
    if not found:
        raise ModelError(tr("the OCR models are missing: install rapidocr 3.10 or later again"))
    return max(found, key=lambda file: file.name).read_bytes()


def as_input(grey: np.ndarray) -> np.ndarray:
    """Turns a grey picture with values from -1 to 1 into the colour batch that both models take."""
    return np.repeat(grey[None, None], 3, axis=1).astype(np.float32)
