"""Labelled crops for the scripted verifier, and simulated raters. A crop's first pixel names its writer."""

import csv

import cv2
import numpy as np

from sigdesk.study.create import create_study
from sigdesk.study.raters import open_booklet
from sigdesk.study.records import Answer
from sigdesk.study.settings import StudySettings
from sigdesk.study.sources import from_file
from sigdesk.vision.bands import Calibration
from sigdesk.vision.image import decode_png, encode_png, to_grey
from sigdesk.vision.runtime import Device
from tests.desk.bank import BLANK, ScriptedVerifier

NOON = "2026-03-02T12:00:00.000+00:00"


class StudyVerifier(ScriptedVerifier):
    """Scores 0.9 for one writer, 0.5 for a forger, who is the next writer, and 0.1 for anyone else."""

    calibration = Calibration({}, {"other": 0.2, "forged": 0.6}, "scripted")

    def warm_up(self):
        pass

    def devices(self):
        return {"verifier": Device("CPU", "")}

    def examine(self, crop):
        return super().examine(to_grey(crop))

    def clean(self, crop):
        return crop // 2


def write_index(folder, writers=6, each=4):
    """The crops are seeded, so that the check for cues never levels them by chance."""
    rows, rng = [], np.random.default_rng(0)
    for writer in range(10, 10 * writers + 10, 10):
        (folder / str(writer)).mkdir(parents=True)
        files = [(f"specimen-{n}", "specimen", "") for n in range(2)]
        for kind in ("genuine", "forged"):
            files += [(f"{kind}-{n}", kind, "") for n in range(each)]
            files += [(f"{kind}-{n}-stamped", kind, "seal") for n in range(each)]
        for name, kind, stamp in files:
            crop = rng.integers(0, 255, BLANK.shape, np.uint8)
            crop[0, 0] = writer + (kind == "forged")
            (folder / f"{writer}/{name}.png").write_bytes(encode_png(crop))
            rows.append((f"{writer}/{name}.png", writer, kind, "grey", stamp))
    with (folder / "index.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("file", "writer", "kind", "channel", "stamp"), *rows])
    return folder / "index.csv"


FORTY = StudySettings(40, stamped=0, forged=100, subsets=1, per_pair=1, assisted_per_pair=1, practice=0)
USUAL = {"paper": (235, 235, 235), "ink": (40, 40, 40), "width": 160, "channel": "grey"}


def drawn_source(folder, **of_forgeries):
    """Scribbles on paper. The keywords say how the forgeries differ from the USUAL look."""
    rng, rows = np.random.default_rng(0), [("file", "writer", "kind", "channel")]
    for writer in range(10):
        for number, kind in enumerate(("specimen", "genuine", "genuine", "forged", "forged")):
            look = USUAL | (of_forgeries if kind == "forged" else {})
            width = look["width"] + rng.integers(20)
            image = (np.array(look["paper"]) + rng.integers(-4, 5, (width // 2, width, 1))).astype(np.uint8)
            stroke = rng.integers(10, (width - 10, width // 2 - 10), (8, 2)).astype(np.int32)
            cv2.polylines(image, [stroke], False, look["ink"], 2)
            (folder / f"{writer}-{number}.png").write_bytes(encode_png(image))
            rows.append((f"{writer}-{number}.png", writer, kind, look["channel"]))
    with (folder / "index.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return from_file(folder / "index.csv")


def small_study(desk, index, name="small", **chosen):
    settings = StudySettings(**{"pairs": 16, "subsets": 2, "practice": 0, **chosen})
    return create_study(desk, name, from_file(index), settings)


def is_same(trial):
    return np.array_equal(decode_png(trial.specimen)[0, 0], decode_png(trial.questioned)[0, 0])


def rate(booklet, wrong=0, count=None):
    """Answers the first `count` trials, and the first `wrong` of them wrongly."""
    for place, trial in enumerate(booklet.trials[:count]):
        booklet.save(trial.alias, Answer(is_same(trial) != (place < wrong), None, 2.0, NOON))


def rate_carelessly(booklet):
    for trial in booklet.trials:
        booklet.save(trial.alias, Answer(True, None, 0.8, NOON))


def rate_on(desk, rater, **how):
    rate(open_booklet(desk, rater.code), **how)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def entry(report, title, row, column):
    table = next(table for table in report.tables if table.title == title)
    return next(one for one in table.rows if one[0] == row)[table.columns.index(column)]
