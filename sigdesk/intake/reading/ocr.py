"""Reads a scan with the PP-OCR models that come with rapidocr, at a fraction of their usual cost.

Each line is first read at a third of the usual height. Its numbers and doubtful words are then read again,
larger, and count as sure only when two readings agree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from importlib.resources import files
from statistics import median

import cv2
import numpy as np

from sigdesk.errors import ModelError
from sigdesk.intake.reading.cues import find_cues
from sigdesk.intake.reading.lines import Line
from sigdesk.intake.reading.numbers import DATE, find_numbers
from sigdesk.intake.reading.segmenting import Strip, find_strips
from sigdesk.language import tr
from sigdesk.vision.image import Image, resize, to_grey
from sigdesk.vision.runtime import Model

# The height of a line in pixels, and the pixels across for each of its heights along.
_QUICK, _CAREFUL, _FULL = (16, 33), (32, 38), (48, 46)
_SURE_WORD = 0.8  # the chance of its least likely letter, for a word not to be read again
_SURE_NAME = 0.97  # the same for what may be a name, as no vocabulary will mend it
_SURE_NUMBER = 0.6  # the same for a number on which two readings agree
_SURE_IN_LIST = 0.9  # the same for a row of a long list, where only the total matters
_MOST_NUMBERS = 45  # lines with a number; more make a page a list
_NOISE = 0.5  # the mean chance under which a line is a signature, a logo or dirt
_MOST_PRINT = 2500  # line heights, or about 5,000 letters, that are read on one page
_SMALL_PRINT = 55  # line heights in a full line of it
_STAMP_SIDE = 1170  # pixels; of A4 at 100 dpi
_STAMP_PIXELS = 70_000  # the page's size when stamps are looked for
_NUMBER = re.compile(r"\d\D?\d\D?\d")
_SIGNS = "€₺₹’–—№"  # that are read besides the Latin alphabets


@dataclass(frozen=True)
class _Reading:
    text: str
    places: np.ndarray  # of each letter, in pixels from the left
    chances: np.ndarray


class Ocr:
    """Uses the models in rapidocr's own folder, so it never goes online."""

    @cached_property
    def _recogniser(self) -> tuple[Model, list[str]]:
        data, alphabet = _for_latin_at_any_height(_model_file("rec"))
        return Model("OCR", data, gpu=False, threads=1), alphabet

    @cached_property
    def _detector(self) -> Model:
        return Model("OCR", _model_file("det"), gpu=False, threads=1)

    def lines(self, page: Image) -> list[Line]:
        """The lines of print on an upright page."""
        strips, slope = find_strips(page)
        read = [(strip, self._read(strip.ink, _QUICK)) for strip in _worth_reading(strips)]
        is_list = sum(bool(_NUMBER.search(quick.text)) for _, quick in read) > _MOST_NUMBERS
        lines = (self._line(strip, quick, slope, is_list) for strip, quick in read)
        return [line for line in lines if line]

    def stamps(self, page: Image) -> list[str]:
        """The words in thick strokes, at any angle and over other print, which `lines` would miss."""
        grey = _thick_strokes(page)
        scale = (_STAMP_PIXELS / grey.size) ** 0.5
        height, width = (max(32, round(side * scale / 32) * 32) for side in grey.shape)
        chances = self._detector.run(x=_as_input(resize(grey, width, height) / 127.5 - 1))[0][0, 0]
        words, cores = [], (chances > 0.3).astype(np.uint8)
        for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            points = outline[:, 0] * (grey.shape[1] / width, grey.shape[0] / height)
            ink = _stamp(grey, cv2.minAreaRect(points.astype(np.float32)))
            if ink is not None:
                words.append(self._read(ink, _CAREFUL).text)
        return words

    def _line(self, strip: Strip, quick: _Reading, slope: float, is_list: bool) -> Line | None:
        if not quick.text or quick.chances.mean() < (_NOISE if len(quick.text) > 2 else _SURE_WORD):
            return None
        text, doubts, done = "", set(), 0
        for start, end in _doubtful(quick, is_list):
            text += quick.text[done:start]
            again, unsure = self._read_again(_stretch(strip.ink, quick, start, end), quick.text[start:end])
            doubts |= {len(text) + place for place in unsure}
            text, done = text + again, end
        text += quick.text[done:]
        if not text.strip():
            return None
        return Line(text, strip.left, strip.top, strip.right, strip.bottom, frozenset(doubts), slope)

    def _read_again(self, ink: Image, first: str) -> tuple[str, set[int]]:
        """The better reading, and the places in it that no other reading bears out."""
        careful = self._read(ink, _CAREFUL)
        doubts = _doubts(careful, first)
        ibans = [number for number in find_numbers(careful.text) if number.iban]
        near_digits = any(re.search(r"\d", careful.text[max(place - 2, 0) : place + 3]) for place in doubts)
        if not (
            any(iban.broken for iban in ibans) or (near_digits and not ibans and _NUMBER.search(careful.text))
        ):
            return careful.text, doubts if near_digits else {
                place for place in doubts if careful.chances[place] < _SURE_WORD
            }
        full = self._read(ink, _FULL)
        return full.text, _doubts(full, careful.text) & _doubts(full, first)

    def _read(self, ink: Image, size: tuple[int, int]) -> _Reading:
        model, alphabet = self._recogniser
        width = min(max(round(size[1] * ink.shape[1] / ink.shape[0]), 16), 6000)
        small = resize(ink, width, size[0]).astype(np.float32)
        chances = model.run(x=_as_input(1 - 2 * small / max(small.max(), 1)))[0][0]
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
        text = "".join(alphabet[letter] for letter in best[steps])
        steps = steps[len(text) - len(text.lstrip()) : len(text.rstrip())]
        # A letter may last for two steps, and whether a space is there matters little.
        peaks = np.maximum(
            chances[steps, best[steps]], chances[np.minimum(steps + 1, len(best) - 1), best[steps]]
        )
        peaks[best[steps] == len(alphabet) - 1] = 1
        return _Reading(text.strip(), (steps + 0.5) * ink.shape[1] / len(best), peaks)


def _as_input(image: np.ndarray) -> np.ndarray:
    return np.repeat(image[None, None], 3, axis=1).astype(np.float32)


def _doubts(reading: _Reading, other: str) -> set[int]:
    """The places of faint letters, and of those that differ from the other text or border on a difference."""
    places = [place for place, letter in enumerate(reading.text) if letter != " "]
    doubts = {place for place in places if reading.chances[place] < _SURE_NUMBER}
    matcher = SequenceMatcher(None, reading.text.replace(" ", ""), other.replace(" ", ""), autojunk=False)
    for change, start, end, _, _ in matcher.get_opcodes():
        if change != "equal":
            doubts.update(places[max(start - 1, 0) : end + 1])
    return doubts


def _worth_reading(strips: list[Strip]) -> Iterator[Strip]:
    """Leaves out paragraphs of small print, and the longest lines of a page that is full of text."""
    long = [strip for strip in strips if strip.length > _SMALL_PRINT]
    usual = median([strip.height for strip in strips if strip.length <= _SMALL_PRINT] or [0])
    small = [strip for strip in long if strip.height < 0.9 * usual]
    allowance = float(_MOST_PRINT)
    for strip in sorted(strips, key=lambda strip: strip.length):
        near = [other for other in small if abs(other.top - strip.top) < 4 * strip.height]
        allowance -= strip.length
        if allowance > 0 and not (len(near) >= 3 and any(other is strip for other in near)):
            yield strip


def _doubtful(reading: _Reading, is_list: bool) -> list[tuple[int, int]]:
    """The stretches to read again. An IBAN's check digits make that needless."""
    if is_list and not find_cues(reading.text, "en") and reading.chances.min() > _SURE_IN_LIST:
        return []
    checked = [number for number in find_numbers(reading.text) if number.iban and not number.broken]
    stretches: list[tuple[int, int]] = []
    for word in re.finditer(r"\S+", reading.text):
        start, end = word.span()
        if any(number.start <= start and end <= number.end + 1 for number in checked):
            continue
        has_digit = re.search(r"\d", word.group()) and not DATE.fullmatch(word.group().rstrip(".,"))
        least = _SURE_NAME if word.group().istitle() and not find_cues(word.group(), "en") else _SURE_WORD
        # Scraps of a stamp or a signature are short, and would stay scraps.
        if has_digit or (reading.chances[start:end].min() < least and len(reading.text) > 4):
            # A short word between two stretches, such as a currency, is read with them.
            joins = stretches and start - stretches[-1][1] <= 5
            stretches.append((stretches.pop()[0] if joins else start, end))
    return stretches


def _stretch(ink: Image, reading: _Reading, start: int, end: int) -> Image:
    """Cuts at the emptiest place between two words, and adds a margin."""
    columns = cv2.blur(ink, (max(len(ink) // 5, 1), 1)).sum(axis=0)

    def gap(space: int) -> int:
        left, right = int(reading.places[space - 1]), int(reading.places[space + 1]) + 1
        return left + int(columns[left:right].argmin())

    left, right = gap(start - 1) if start else 0, gap(end) if end < len(reading.text) else ink.shape[1]
    return np.pad(ink[:, left : max(right, left + 1)], ((0, 0), (len(ink) // 4,) * 2))


def _thick_strokes(page: Image) -> Image:
    """The page at 100 dpi without its ordinary print, and with pale ink made darker."""
    grey = to_grey(page)
    scale = min(_STAMP_SIDE / max(grey.shape), 1)
    grey = resize(grey, max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1))
    thick = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    paper = np.full_like(thick, np.median(thick[::8, ::8]))
    return cv2.bitwise_not(cv2.convertScaleAbs(cv2.subtract(paper, thick), alpha=2))


def _stamp(page: Image, core: cv2.typing.RotatedRect) -> Image | None:
    """The ink of a large or slanting word, from the core of it that the detector marks."""
    middle, (length, height), angle = core
    if length < height:
        length, height, angle = height, length, angle + 90
    angle = (angle + 90) % 180 - 90
    is_large, is_aslant = height > 0.021 * min(page.shape), 6 < abs(angle) < 70
    if not ((is_large or is_aslant) and max(2 * height, 0.07 * min(page.shape)) < length < 25 * height):
        return None
    margin = 1.5 * length * height / (length + height) + 0.004 * min(page.shape)
    size = round(length + margin), round(height + margin)
    turn = cv2.getRotationMatrix2D(middle, angle, 1)
    turn[:, 2] = turn[:, 2] + np.divide(size, 2) - middle
    word = cv2.warpAffine(page, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return word.max() - word


def _model_file(task: str) -> bytes:
    found = [file for file in (files("rapidocr") / "models").iterdir() if f"_{task}_" in file.name]
    if not found:
        raise ModelError(tr("the OCR models are missing: install rapidocr 3.10 or later again"))
    return max(found, key=lambda file: file.name).read_bytes()


def _for_latin_at_any_height(data: bytes) -> tuple[bytes, list[str]]:
    """The recogniser without its 18,000 other characters or its fixed height, and the alphabet it keeps."""
    import onnx
    from onnx import helper, numpy_helper

    model = onnx.load_from_string(data)
    graph = model.graph
    characters = next(entry.value for entry in model.metadata_props if entry.key == "character")
    alphabet = ["", *characters.rstrip("\n").split("\n"), " "]
    kept = [place for place, sign in enumerate(alphabet) if sign < "\u0180" or sign in _SIGNS]
    for weights in graph.initializer:
        if weights.dims[-1:] == [len(alphabet)]:
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights)[..., kept], weights.name))
    place, pool = next(
        (place, node) for place, node in enumerate(graph.node) if node.op_type == "AveragePool"
    )
    over_height = helper.make_node("ReduceMean", pool.input, ["one_row"], axes=[2])
    pool.CopyFrom(
        helper.make_node("AveragePool", ["one_row"], pool.output, kernel_shape=[1, 2], strides=[1, 2])
    )
    graph.node.insert(place, over_height)
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    graph.output[0].type.tensor_type.ClearField("shape")
    del graph.value_info[:]
    return model.SerializeToString(), [alphabet[place] for place in kept]
