"""What training draws on: writers' signatures as ink, real crops, stamps and print."""

import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from tqdm import tqdm

from sigdesk.documents import read_image
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.labels import spread
from sigdesk.evaluation.strokes import draw_strokes
from sigdesk.samples.fonts import FONT_FILES, sample_font
from sigdesk.samples.handwriting import Hand
from sigdesk.samples.stamps import made_up_words, make_stamp, typeset
from sigdesk.tables import Row, read_table
from sigdesk.training.loop import spare_cores
from sigdesk.vision.image import Image, resize, to_grey
from sigdesk.vision.ink import extract_ink

Given = TypeVar("Given")
Made = TypeVar("Made")
_BOX = ("x", "y", "width", "height")
_GENERATED_SHARE = 0.15  # of the signatures that the cleaner sees


@dataclass
class Writer:
    """One writer's signatures as ink: uint8, from 0 for paper to 255."""

    source: str  # the data set, or "generated"
    genuine: list[np.ndarray] = field(default_factory=list)
    forged: list[np.ndarray] = field(default_factory=list)
    crops: list[Image] = field(
        default_factory=list
    )  # genuine, as found on pages, with whatever else was there


@dataclass
class Material:
    writers: list[Writer]
    generated: list[Writer]
    stamps: list[np.ndarray]  # generated designs, as ink at 200 dpi
    imprints: list[np.ndarray]  # of real stamps, likewise
    print: list[np.ndarray]  # lines of text, likewise

    def any_signature(self, rng: np.random.Generator) -> np.ndarray:
        while True:
            made_up = not self.writers or rng.random() < _GENERATED_SHARE
            writers = self.generated if made_up else self.writers
            writer = writers[rng.integers(len(writers))]
            if inks := writer.genuine + writer.forged:
                return inks[rng.integers(len(inks))]


def as_float(ink: np.ndarray) -> np.ndarray:
    return ink * np.float32(1 / 255)


def as_bytes(ink: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(ink, alpha=255)


def in_parallel(name: str, work: Callable[[Given], Made], items: Sequence[Given]) -> list[Made]:
    bar = partial(tqdm, desc=name, total=len(items), delay=2, mininterval=2)
    if spare_cores() < 2:
        return list(bar(map(work, items)))
    with multiprocessing.Pool(spare_cores(), cv2.setNumThreads, (0,)) as pool:
        return list(bar(pool.imap(work, items, chunksize=16)))


def generated_material(count: int, seed: int = 0, fonts: Sequence[Path] = FONT_FILES) -> Material:
    """`count` made-up writers, and as many stamps and blocks of print. Real writers may be added to it."""
    made = in_parallel("generating", partial(_generate, fonts), [(seed, number) for number in range(count)])
    writers, stamps, texts = map(list, zip(*made, strict=True))
    return Material([], writers, stamps, [], texts)


def _generate(fonts: Sequence[Path], seed: tuple[int, int]) -> tuple[Writer, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    hand = Hand(made_up_words(rng, 3), int(rng.integers(2**31)))
    genuine, forged = (
        [as_bytes(hand.sign(rng)) for _ in range(6)],
        [as_bytes(hand.forge(rng)) for _ in range(3)],
    )
    lines = [made_up_words(rng, rng.integers(1, 6)) for _ in range(rng.integers(1, 4))]
    text = typeset(lines, sample_font(rng, 28, fonts), "left")
    return Writer("generated", genuine, forged), as_bytes(make_stamp(rng, fonts=fonts)), as_bytes(text)


def load_material(
    data: Path, split: str, generated: int, without: Collection[str] = (), each: int | None = None
) -> Material:
    """One split of a folder laid out as the model card describes, leaving out the sets in `without`.

    `each` limits a writer's signatures of each kind.
    """
    fonts = [*FONT_FILES, *sorted(data.glob("fonts/*.[ot]tf"))]
    material = generated_material(generated, seed=sum(split.encode()), fonts=fonts)
    rows = _rows(data / "signatures" / "index.csv", split, "set", "writer", "kind")
    if (data / "strokes").is_dir():
        rows += _rows(data / "strokes" / "index.csv", split, "set", "writer", "kind", "start", "count")
    alike = defaultdict(list)
    for row in rows:
        if row["set"] not in without:
            alike[row["set"], row["writer"], row["kind"]].append(row)
    rows = [row for group in alike.values() for row in spread(group, each)]
    if not rows:
        raise SigdeskError(f"{data / 'signatures' / 'index.csv'} lists no {split} signatures")
    writers: dict[tuple[str, str], Writer] = {}
    for row, ink in zip(rows, in_parallel("reading", _read_ink, [*map(_source, rows)]), strict=True):
        writer = writers.setdefault((row["set"], row["writer"]), Writer(row["set"]))
        (writer.forged if row["kind"].lower() == "forged" else writer.genuine).append(ink)
    material.writers += writers.values()
    if (data / "stamps").is_dir():
        material.imprints += [_imprint(row) for row in _rows(data / "stamps" / "index.csv", split, "dpi")]
    if (data / "tobacco").is_dir() and "tobacco" not in without:
        material.writers += _tobacco_writers(data / "tobacco", split)
        material.print += _tobacco_print(data / "tobacco", split, generated)
    if (data / "cheques").is_dir() and "cheques" not in without:
        cheques = _rows(data / "cheques" / "boxes.csv", split, *_BOX)
        material.writers += [Writer("cheques", crops=[_around_box(row)]) for row in cheques]
    return material


def _around_box(row: Row) -> Image:
    """A signature with the print and the background around it."""
    x, y, width, height = (int(row[name]) for name in _BOX)
    return read_image(_file(row))[max(y - 25, 0) : y + height + 25, max(x - 25, 0) : x + width + 25].copy()


def _rows(table: Path, split: str, *columns: str) -> list[Row]:
    return [row for row in read_table(table, ("file", "split", *columns)) if row["split"].lower() == split]


def _file(row: Row) -> Path:
    return row.path.parent / row["file"]


def _source(row: Row) -> Path | tuple[Path, int, int]:
    """A picture, or the rows of a file of pen movements."""
    return (_file(row), int(row["start"]), int(row["count"])) if _file(row).suffix == ".npz" else _file(row)


def _read_ink(source: Path | tuple[Path, int, int]) -> np.ndarray:
    return extract_ink(read_image(source)) if isinstance(source, Path) else draw_strokes(*source)


def _inverted(file: Path, scale: Callable[[int], float]) -> np.ndarray:
    """Black on white as ink, resized by a factor that may depend on its width."""
    ink = 255 - to_grey(read_image(file))
    factor = scale(ink.shape[1])
    return resize(ink, int(ink.shape[1] * factor), int(ink.shape[0] * factor))


def _imprint(row: Row) -> np.ndarray:
    return _inverted(_file(row), lambda _: 200 / float(row["dpi"]))


def _tobacco_writers(folder: Path, split: str) -> list[Writer]:
    """Its signers. The train and val crops share them, so every third signer is kept for validation."""
    crops = defaultdict(list)
    for row in read_table(folder / "crops.csv", ("file", "writer", "split", "also_a_test_signer")):
        if row["split"] != "test" and row["also_a_test_signer"] == "0":
            crops[row["writer"]].append(_file(row))
    chosen = [crops[name] for place, name in enumerate(sorted(crops)) if (place % 3 == 0) == (split == "val")]
    return [Writer("tobacco", crops=[read_image(file) for file in files]) for files in chosen]


def _tobacco_print(folder: Path, split: str, count: int) -> list[np.ndarray]:
    """Cuttings of real typescript from unsigned pages."""
    rng = np.random.default_rng(0)
    unsigned = [row for row in _rows(folder / "pages.csv", split, "signatures") if row["signatures"] == "0"]
    cuttings = []
    for row in unsigned[: min(count // 25 + 1, 80)]:
        page = _inverted(_file(row), lambda width: 1700 / width)
        for x, y in rng.integers((200, 350), (1000, min(page.shape[0] - 200, 1700)), (40, 2)):
            cutting = page[y : y + rng.integers(40, 110), x : x + rng.integers(200, 520)]
            if 12 < cutting.mean() < 60:
                cuttings.append(cutting.copy())
    return cuttings
