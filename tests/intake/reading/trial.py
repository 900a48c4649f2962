"""Counts the facts that are read right, left to the operator, and read wrong.

    python -m tests.intake.reading.trial held-out digital scan fax
    python -m tests.intake.reading.trial DATA/morning

A folder holds orders in "in", their customers in customers.csv, and the answers in truth.json.
A layout is filled in twice. The second time the payee is a customer too, as a fraudster may be.
"""

import argparse
import csv
import json
import time
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from sigdesk.desk.rules.names import account_key
from sigdesk.documents import open_document
from sigdesk.intake.reading.cues import fold
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.reader import OrderReader
from sigdesk.intake.upright import UprightPage, upright_page
from sigdesk.samples import files, scanning
from sigdesk.vision.image import to_rgb
from sigdesk.vision.verifier import Verifier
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


def folder_trial(folder, ocr):
    """As `trial`, on ready-made files, with the pages straightened as they are for a desk."""
    holders = {}
    for row in csv.DictReader((folder / "customers.csv").read_text(encoding="utf-8-sig").splitlines()):
        customer = SimpleNamespace(id=row["account"], name=row["name"])
        holders |= {account_key(row[column]): customer for column in ("account", "iban") if row[column]}
    verifier = Verifier(threads=1)

    def directory(accounts):
        return {account: holders[account] for account in accounts if account in holders}

    for name, answers in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        start = time.process_time()
        reader = OrderReader(directory, ocr, "", None)
        with open_document(folder / "in" / name) as document:
            for index in range(len(document)):
                reader.read_page(document, upright_page(verifier, document, index))
        truth = {"payer": answers["account"], "amount": f"{Decimal(answers['amount']):.2f}"}
        truth |= {fact: answers[fact] for fact in ("currency", "payee_account")}
        reading = reader.result()
        yield name, reading, judge(reading, truth, None), time.process_time() - start


def report(title, results):
    counts, seconds = defaultdict(Counter), []
    for _, _, verdicts, took in results:
        seconds.append(took)
        for name, verdict in verdicts.items():
            counts[name][verdict] += 1
    print(f"{title}: {len(seconds)} orders, a median of {np.median(seconds):.2f} s of CPU each")
    for name, count in counts.items():
        print(f"  {name:14} {count['right']} right, {count['asked']} asked, {count['wrong']} wrong")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("orders", help="held-out, practice, or a folder")
    parser.add_argument("channels", nargs="*", help=", ".join(CHANNELS))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if Path(arguments.orders).is_dir():
        report(arguments.orders, folder_trial(Path(arguments.orders), Ocr()))
    else:
        for channel in arguments.channels or CHANNELS:
            report(channel, trial(read_layouts(arguments.orders), channel, Ocr()))


if __name__ == "__main__":
    main()
