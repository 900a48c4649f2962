"""Simulated raters. They press keys in the real window, and know the truth only from the pixels on show."""

import csv

from sigdesk.documents import read_image
from tests.ui.driver import Driver


class Seat(Driver):
    @property
    def page(self):
        return self.window.trial_page

    def enter(self):
        self.press("Return")

    def sign_in(self, code):
        self.type(code)
        self.enter()

    @property
    def showing(self):
        page = self.window.pages.currentWidget()
        return (page.position if page is self.page else page.heading).text()

    def images(self):
        return self.page.specimen.view.image, self.page.questioned.view.image

    def answer(self, same):
        self.press("S" if same else "D")

    def rate(self, code, truth, accuracy, rng):
        """A whole sitting. Returns whether each answer that counted was right, by the pair's pixels."""
        self.sign_in(code)
        self.enter()
        while self.showing.startswith("Practice"):
            self.answer(True)
        if self.showing == "The practice is over":
            self.enter()
        rights = {}
        while self.showing.startswith("Pair"):
            pixels = tuple(hash(image.tobytes()) for image in self.images())
            assert pixels not in rights
            rights[pixels] = right = rng.random() < accuracy
            self.answer(truth(*pixels) == right)
        assert self.showing == "Thank you"
        self.enter()
        return rights


def truth_of(index):
    """Whether a specimen and a questioned crop, given as hashes of their pixels, are by one hand."""
    with index.open(newline="") as stream:
        rows = {hash(read_image(index.parent / row["file"]).tobytes()): row for row in csv.DictReader(stream)}
    return lambda a, b: rows[a]["writer"] == rows[b]["writer"] and rows[b]["kind"] == "genuine"
