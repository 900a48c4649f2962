"""Counts the facts read right, left to the operator and read wrong, on filled-in layouts.

    python -m tests.intake.reading.trial held-out digital scan fax

Each layout is filled in twice. The second time the payee is a customer too, as a fraudster may be.
"""

import argparse
import time
from collections import Counter, defaultdict

import cv2
import numpy as np

from sigdesk.documents import open_document
from sigdesk.intake.reading.cues import fold
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.reader import OrderReader
from sigdesk.intake.signatures import UprightPage
from sigdesk.samples import files, scanning
from sigdesk.vision.image import to_rgb
from tests.intake.reading.layouts import Bank, fill, print_pdf, read_layouts

CHANNELS = ("digital", "scan", "fax")


def through(channel, pdf, rng):
    """The file that arrives. Half of the faxes have 100 lines an inch."""
    if channel == "digital":
        return pdf
    with open_document(pdf) as document:
        pages = [to_rgb(document.page(index)) for index in range(len(document))]
    height, width = pages[0].shape[:2]
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1.1, 1.1), 1)
    pages = [cv2.warpAffine(page, skew, (width, height), borderValue=(255,) * 3) for page in pages]
    scans = [scanning.scan(page, "fax" if channel == "fax" else "grey", rng) for page in pages]
    return files.fax_tiff(scans) if channel == "fax" else files.scanned_pdf(scans)


def read(data, directory, ocr=None, name="order.pdf", listed=None):
    reader = OrderReader(directory, ocr, name, listed)
    with open_document(data) as document:
        for index in range(len(document)):
            reader.read_page(document, UprightPage(index, 0, document.page(index), []))
    return reader.result()


def judge(reading, truth, payer):
    """For each fact: "right", "asked", "wrong", or None where the page has none and none was read."""
    verdicts = {}
    for name, expected in truth.items():
        values = {fold(fact.value) for fact in reading.facts if fact.name == name}
        if name == "payer":
            values = {reading.payer.customer.id} if reading.payer.customer else set()
            expected = expected or (payer.account if values else None)
        if values:
            verdicts[name] = "right" if values == {fold(expected or "")} else "wrong"
        else:
            verdicts[name] = "asked" if expected else None
    return verdicts | {"marks": "wrong" if reading.marks else "right"}


def trial(layouts, channel, ocr=None, seed=0):
    """Each filled-in layout, its reading, the verdicts, and the CPU seconds that it took to open and read."""
    rng = np.random.default_rng(seed)
    bank = Bank(rng)
    for layout in layouts:
        for payee_is_customer in (False, True):
            values, truth, payer = fill(layout, bank, rng, payee_is_customer)
            data = through(channel, print_pdf(layout.text.format(**values), rng), rng)
            start = time.process_time()
            reading = read(data, bank.directory, ocr)
            yield layout, reading, judge(reading, truth, payer), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", choices=("held-out", "practice"))
    parser.add_argument("channels", nargs="+", choices=CHANNELS)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for channel in arguments.channels:
        counts, seconds = defaultdict(Counter), []
        for _, _, verdicts, took in trial(read_layouts(arguments.layouts), channel, Ocr()):
            seconds.append(took)
            for name, verdict in verdicts.items():
                counts[name][verdict] += 1
        print(f"{channel}: {len(seconds)} orders, a median of {np.median(seconds):.2f} s of CPU each")
        for name, count in counts.items():
            print(
                f"  {name:14} {count['right']} right, {count['asked']} asked, {count['wrong']} wrong",
                flush=True,
            )


if __name__ == "__main__":
    main()
