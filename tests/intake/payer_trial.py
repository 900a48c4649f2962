"""Counts right, asked and wrong payers on generated orders: `python -m tests.intake.payer_trial [ORDERS]`.

Both parties are customers, as when the payee is the fraudster, and account numbers are consecutive.
"""

import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
from stdnum import iban

from sigdesk.documents import open_document
from sigdesk.intake.reading import choice
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.samples import files, pages, people, scanning
from sigdesk.vision.image import to_rgb
from tests.intake.layouts import CLEAR, MISLEADING, layout_pdf

CHANNELS = ("digital", "colour", "grey", "fine fax", "standard fax")


class Trial:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.customers = [
            people.make_customer(self.rng, account=f"{471_108_000 + n:010}") for n in range(200)
        ]
        self.holders = {
            account: SimpleNamespace(id=customer.account, name=customer.name)
            for customer in self.customers
            for account in (customer.account, customer.iban)
        }
        self.ocr = Ocr()

    def directory(self, accounts):
        return {account: self.holders[account] for account in accounts if account in self.holders}

    def generated(self, channel):
        payer, payee = self._parties()
        kind = channel.split()[-1]
        page = pages.make_order(people.make_payment(self.rng, payer, payee), self.rng, channel=kind)
        return self._judge(
            files.digital_pdf([page]) if kind == "digital" else _file(page.image, channel), payer
        )

    def laid_out(self, layout, channel, as_iban):
        payer, payee = self._parties()
        payer_account, payee_account = (
            iban.format(one.iban) if as_iban else one.account for one in (payer, payee)
        )
        values = {"A": payer_account, "B": payee_account, "a": payer.name, "b": payee.name}
        values |= {"N": payee.account, "X": "GB82 WEST 1234 5698 7654 32", "A2": "5550001112"}
        data = layout_pdf(layout, values, people.pick(self.rng, ("helv", "tiro")), self.rng.uniform(8.5, 9.5))
        if channel != "digital":
            image = to_rgb(open_document(data).page(0))
            data = _file(scanning.scan(image, channel.split()[-1], self.rng), channel)
        return self._judge(data, payer)

    def _parties(self):
        return (self.customers[place] for place in self.rng.choice(len(self.customers), 2, replace=False))

    def _judge(self, data, payer):
        with open_document(data) as document:
            text = document.text(0)
            lines, searched = (text, text) if text else self.ocr.lines(document.page(0))
        self.sightings = choice.on_page(lines, searched, "text" if text else "ocr", 0, self.directory)
        customer = choice.choose(self.sightings).customer
        return "asked" if customer is None else "right" if customer.id == payer.account else "wrong"


def _file(image, channel):
    return files.fax_tiff([image], channel == "fine fax") if "fax" in channel else files.scanned_pdf([image])


def main(orders=20):
    """OCR is slow, so the three better scanned channels each get a third of the layouts."""
    trial = Trial(seed=2032)
    for place, channel in enumerate(CHANNELS):
        answers = Counter(trial.generated(channel) for _ in range(orders))
        print(channel, "generated", dict(answers), flush=True)
        share = slice(None) if channel in ("digital", "standard fax") else slice(place - 1, None, 3)
        for kind, layouts in (("clear", CLEAR), ("misleading", MISLEADING)):
            answers = {
                name: trial.laid_out(layouts[name], channel, trial.rng.random() < 0.5)
                for name in list(layouts)[share]
            }
            wrong = [name for name, answer in answers.items() if answer == "wrong"]
            print(channel, kind, dict(Counter(answers.values())), *wrong, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
