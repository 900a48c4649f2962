"""Reads as little of a page as it can: reading every line of a letter would take five seconds."""

import re
from collections.abc import Callable
from functools import cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

import sigdesk.vision.runtime  # noqa: F401  (turns ONNX Runtime's telemetry off before rapidocr loads it)
from sigdesk.errors import ModelError
from sigdesk.vision.image import Image, resize, to_grey, to_rgb

_FINDING_PIXELS = 480_000  # the page's size when lines are looked for
_LINE_HEIGHT = 48
_SQUEEZE = 0.8  # reading takes time by the width, and stays as exact down to this
_STRETCH = 1.25
_SEARCH_WIDTH = 80  # line heights of text that are searched for numbers on one page
_SHORTEST_NUMBER = 3.0  # in heights of its digits
_LEAST_CONFIDENCE = 0.8


class ScannedLine:
    """A `Phrase` that is read only when its text is asked for. Its place is given without the page's skew."""

    def __init__(self, image: Image, middle: np.ndarray, read: Callable[[Image], str]) -> None:
        self.image, self._read = image, read
        height, width = image.shape
        # The detector's box has a margin.
        self.left, self.right = middle[0] - (width - height / 3) / 2, middle[0] + (width - height / 3) / 2
        self.top, self.bottom = middle[1] - 0.4 * height, middle[1] + 0.4 * height

    @cached_property
    def text(self) -> str:
        return self._read(self.image)


class Ocr:
    """One thread's reader. It uses the models in rapidocr's own folder, so it never goes online."""

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        settings: dict[str, object] = {
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "Det.limit_type": "max",
            "Det.limit_side_len": 4000,
            "Det.box_thresh": 0.4,
            "Det.use_dilation": False,
            "Rec.rec_img_shape": [3, _LINE_HEIGHT, _LINE_HEIGHT],
        }
        for task in ("Det", "Rec"):
            folder = files("rapidocr") / "models"
            found = sorted(str(file) for file in folder.iterdir() if f"_{task.lower()}_" in file.name)
            if not found:
                raise ModelError("the OCR models are missing: install rapidocr 3.10 or later again")
            settings[f"{task}.model_path"] = found[-1]
        return RapidOCR(params=settings)

    def lines(self, page: Image) -> tuple[list[ScannedLine], list[ScannedLine]]:
        """All lines of an upright page, and those of them that hold a number."""
        grey = to_grey(page)
        scale = min(1.0, (_FINDING_PIXELS / grey.size) ** 0.5)
        height, width = (max(32, round(side * scale / 32) * 32) for side in grey.shape)
        small = resize(grey, width, height)
        found = self._engine(to_rgb(small), use_det=True, use_rec=False).boxes
        if found is None:
            return [], []
        corners = np.asarray(found, np.float32) * (grey.shape[1] / width, grey.shape[0] / height)
        level = _unskewing(small)
        lines = [ScannedLine(_cut(grey, box), level @ box.mean(axis=0), self._read) for box in corners]
        lines = [line for line in lines if line.image.shape[1] > line.image.shape[0]]
        return lines, self._numbered(lines)

    def _numbered(self, lines: list[ScannedLine]) -> list[ScannedLine]:
        """Reads the stretches that look most like numbers, for as long as the allowance lasts."""
        stretches = [(line, start, end) for line in lines for start, end in _tall_runs(line.image)]
        stretches.sort(key=lambda one: (one[1] - one[2]) / len(one[0].image))
        numbered, allowance = [], float(_SEARCH_WIDTH)
        for line, start, end in stretches:
            height, width = line.image.shape
            part = line.image[:, max(start - height // 2, 0) : end + height // 2]
            whole = part.shape[1] > 0.6 * width
            cost = (width if whole else part.shape[1]) / height
            if line not in numbered and cost <= allowance:
                allowance -= cost
                text = line.text if whole else self._read_at(part, _SQUEEZE)
                numbered += [line] if re.search(r"(\d[ ./-]?){4}", text) else []
        return numbered

    def _read(self, line: Image) -> str:
        text = self._read_at(line, _SQUEEZE)
        # In a narrow line, a row of equal digits tends to lose one.
        return self._read_at(line, _STRETCH) if re.search(r"(\d) ?\1 ?\1 ?\1", text) else text

    def _read_at(self, line: Image, stretch: float) -> str:
        width = min(round(stretch * _LINE_HEIGHT * line.shape[1] / line.shape[0]), 3000)
        answer = self._engine(to_rgb(resize(line, max(width, 8), _LINE_HEIGHT)), use_det=False, use_rec=True)
        return answer.txts[0] if answer.txts and answer.scores[0] >= _LEAST_CONFIDENCE else ""


def _unskewing(page: Image) -> np.ndarray:
    """The turn that gathers the print into the sharpest rows. The detector's boxes are too coarse to tell."""
    edges = np.abs(np.diff(page.astype(np.int16), axis=0)) > 40
    down, across = np.nonzero(edges)
    angles = np.radians(sorted(np.arange(-5, 5.1, 0.25), key=abs))

    def sharpness(angle: float) -> float:
        rows = np.bincount((down - across * np.tan(angle) + page.shape[1]).astype(int))
        return float(rows @ rows)

    angle = max(angles, key=sharpness)
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _cut(page: Image, box: np.ndarray) -> Image:
    width, height = (max(round(float(np.linalg.norm(box[end] - box[0]))), 1) for end in (1, 3))
    to_page = np.column_stack([(box[1] - box[0]) / width, (box[3] - box[0]) / height, box[0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(page, to_page, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _tall_runs(line: Image) -> list[tuple[int, int]]:
    """From and to which column a number's worth of characters is as tall as capitals. Lower case is not."""
    ink = cv2.threshold(line, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    if ink.mean() > 0.55:  # light on dark
        ink = 1 - ink
    ink[ink.mean(axis=1) > 0.85] = 0  # a ruled line
    inked = np.flatnonzero(ink.any(axis=0))
    if not inked.size:
        return []
    # Bridges the thin parts of a 1 or a 7; less in a sentence, where that would pass many words too.
    bridge = len(ink) // (2 if ink.shape[1] < 12 * len(ink) else 4)
    ink = cv2.dilate(ink[:, inked], np.ones((1, max(bridge, 2)), np.uint8))
    heights = len(ink) - ink[::-1].argmax(axis=0) - ink.argmax(axis=0)
    capital = float(np.percentile(heights, 80))
    breaks = np.flatnonzero(np.r_[True, heights < 0.8 * capital, True])
    runs = (run for run in pairwise(breaks) if run[1] - run[0] >= _SHORTEST_NUMBER * capital)
    return [(int(inked[start]), int(inked[end - 2])) for start, end in runs]
