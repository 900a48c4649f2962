"""Generated rubber stamps, as ink (float32, 0 to 1) at 200 dpi: lines of text, boxes and round seals."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sigdesk.samples.fonts import FONT_FILES, sample_font
from sigdesk.vision.image import resize

_LATIN = ("bcdfghjklmnprstvwzlnrstqx", "aeiouaeiyäéü")
_CYRILLIC = ("бвгджзклмнпрстфхцчшщ", "аеиоуыяю")
_OFFICES = ("Accounts", "Finance Department", "Head Office", "Treasury", "Authorised Signatory")


def made_up_words(rng: np.random.Generator, count: int | np.integer, cyrillic: bool = False) -> str:
    """Word-like nonsense with a few numbers, so that no model learns a vocabulary."""
    consonants, vowels = _CYRILLIC if cyrillic else _LATIN
    words = []
    for _ in range(count):
        pools = [vowels if rng.random() < 0.4 else consonants for _ in range(rng.integers(2, 11))]
        word = "".join(pool[rng.integers(len(pool))] for pool in pools).capitalize()
        number = str(rng.integers(10 ** rng.integers(2, 9)))
        words.append((number if rng.random() < 0.15 else word) + rng.choice(["", "", "", "", ".", ",", ":"]))
    return " ".join(words)


def typeset(lines: Sequence[str], font: ImageFont.FreeTypeFont, align: str = "center") -> np.ndarray:
    text, spacing = "\n".join(lines), font.size // 4
    ruler = ImageDraw.Draw(Image.new("L", (1, 1)))
    left, top, right, bottom = ruler.multiline_textbbox((0, 0), text, font, spacing=spacing, align=align)
    sheet = Image.new("L", (int(right - left) + 8, int(bottom - top) + 8))
    ImageDraw.Draw(sheet).multiline_text((4 - left, 4 - top), text, 255, font, spacing=spacing, align=align)
    return np.asarray(sheet, np.float32) / 255


def make_stamp(
    rng: np.random.Generator, company: str | None = None, fonts: Sequence[Path] = FONT_FILES
) -> np.ndarray:
    """A worn imprint of a new design, which names `company` or says nonsense."""
    if company:
        office = _OFFICES[rng.integers(len(_OFFICES))]
        lines = [company, office, f"Reg. no. {rng.integers(10**6, 10**7)}"][: rng.integers(2, 4)]
    else:
        cyrillic = rng.random() < 0.15
        lines = [made_up_words(rng, rng.integers(1, 4), cyrillic) for _ in range(rng.integers(1, 6))]
    if rng.random() < 0.35:
        lines = [line.upper() for line in lines]
    design = (_text, _boxed, _seal)[rng.choice(3, p=[0.42, 0.26, 0.32])]
    return wear(design(lines, sample_font(rng, 44, fonts), rng), rng)


def wear(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rubber spreads its ink, frays its edges and presses unevenly."""
    height, width = ink.shape
    spread = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.2))
    grain = resize(rng.standard_normal((height // 2 + 1, width // 2 + 1), np.float32), width, height)
    pressure = resize(rng.standard_normal((3, 4), np.float32), width, height)
    level = rng.uniform(0.2, 0.5) + 0.07 * pressure + rng.uniform(0.02, 0.16) * grain
    return np.clip((spread - np.maximum(level, 0.1)) * 4 + 0.4, 0, 1, dtype=np.float32)


def _text(lines: list[str], font: ImageFont.FreeTypeFont, rng: np.random.Generator) -> np.ndarray:
    block = typeset(lines, font, "center" if rng.random() < 0.7 else "left")
    width = int(np.clip(rng.uniform(300, 540), block.shape[1] * 0.45, block.shape[1] * 1.3))
    height = block.shape[0] * width / block.shape[1] * rng.uniform(0.9, 1.6)
    return resize(block, width, max(int(height), 8))


def _boxed(lines: list[str], font: ImageFont.FreeTypeFont, rng: np.random.Generator) -> np.ndarray:
    text = _text(lines, font, rng)
    rows, row_height, rule = (int(rng.integers(*span)) for span in ((0, 4), (36, 70), (2, 6)))
    ink = np.pad(text, ((18, 18 + rows * row_height), (22, 22)))
    height, width = ink.shape
    cv2.rectangle(ink, (4, 4), (width - 5, height - 5), 1, rule)
    if rng.random() < 0.25:
        cv2.rectangle(ink, (12, 12), (width - 13, height - 13), 1, 2)
    for top in range(text.shape[0] + 30, height - row_height, row_height):
        cv2.line(ink, (4, top), (width - 5, top), 1, max(rule - 1, 2))
        label = typeset([lines[rng.integers(len(lines))].split()[0] + ":"], font)
        label = resize(label, min(label.shape[1] // 2, width - 40), 26)
        ink[top + 6 : top + 32, 16 : 16 + label.shape[1]] = label
        if rng.random() < 0.3:
            cv2.line(ink, (width // 2, top), (width // 2, top + row_height), 1, 2)
    return ink


def _seal(lines: list[str], font: ImageFont.FreeTypeFont, rng: np.random.Generator) -> np.ndarray:
    size = 560
    centre = size // 2
    ink = np.zeros((size, size), np.float32)
    y, x = np.mgrid[:size, :size].astype(np.float32) - centre
    distance, turn = np.hypot(x, y), (np.arctan2(x, -y) / np.float32(2 * np.pi) + 0.25) % 1
    radius = centre - 10
    cv2.circle(ink, (centre, centre), radius, 1, int(rng.integers(4, 12)))
    if rng.random() < 0.6:
        radius -= int(rng.integers(11, 20))
        cv2.circle(ink, (centre, centre), radius, 1, int(rng.integers(2, 6)))
    for ring in range(rng.integers(1, 3)):
        depth, words = int(rng.integers(38, 66)), " • ".join(lines[ring:] or lines) + " • "
        strip = typeset([words * max(round(44 / len(words)), 1)], font)
        along, down = turn * strip.shape[1], (radius - 7 - distance) / (depth - 14) * strip.shape[0]
        ink = np.maximum(ink, cv2.remap(strip, along, down, cv2.INTER_LINEAR))
        radius -= depth
        cv2.circle(ink, (centre, centre), radius, 1, int(rng.integers(2, 7)))
    middle = typeset(lines[0].split()[:3], font)
    scale = 1.8 * radius / np.hypot(*middle.shape)
    middle = resize(middle, int(middle.shape[1] * scale), int(middle.shape[0] * scale))
    top, left = centre - middle.shape[0] // 2, centre - middle.shape[1] // 2
    ink[top : top + middle.shape[0], left : left + middle.shape[1]] += middle
    across = int(rng.uniform(270, 400))
    oval = rng.uniform(0.6, 0.8) if rng.random() < 0.2 else 1
    return resize(ink.clip(0, 1), across, int(across * oval))
