"""Fills a page in by hand: signatures get a box, and words, figures, ticks, strikes and stamps do not."""

import cv2
import numpy as np

from sigdesk.samples.pen import trace
from sigdesk.samples.people import pick
from sigdesk.samples.scanning import Colour, pen_colour, stamp_colour
from sigdesk.samples.stamps import wear
from sigdesk.training import clutter
from sigdesk.training.locator.forms import printed
from sigdesk.training.locator.inks import Writing, cut_to_ink, press, scaled, tilt
from sigdesk.training.locator.stock import Stock, TrainingPage
from sigdesk.training.material import as_bytes, as_float
from sigdesk.vision.image import resize, to_grey, to_rgb
from sigdesk.vision.page_ink import ink_on

MOST_BOXES = 16
_PAGE_PER_SCAN = 0.66  # a stock page against the same page at 200 dpi
_VIOLET = (85, 65, 170)  # the usual ink pad
_MARGIN = np.array([-5, -5, 5, 5])  # around the ink in a true box
# Pen marks, as points in a square of side 1.
_TICK = ((0, 0.6), (0.2, 1), (0.25, 0.95), (1, 0))
_RING = ((0.7, 0), (0.1, 0.15), (0, 0.7), (0.5, 1), (1, 0.6), (0.85, 0.05), (0.4, 0.05))
_STRIKES = (
    ((0.9, 0), (0.5, 0.5), (0.1, 1)),
    ((0.5, 0), (0.55, 0.5), (0.45, 1)),
    ((0.1, 0), (0.8, 0.02), (0.85, 0.04), (0.2, 0.95), (0.2, 0.98), (0.9, 1)),
    ((0.8, 0), (0.3, 0.25), (0.7, 0.65), (0.2, 1)),
    ((0.2, 0), (0.7, 0.05), (0.6, 0.4), (0.9, 0.5), (0.6, 0.6), (0.7, 0.95), (0.2, 1)),
)


def fill_in(source: TrainingPage, stock: Stock, rng: np.random.Generator) -> TrainingPage:
    """A copy of the page, written on, signed and stamped."""
    clerk = _Clerk(to_rgb(source.image).copy(), stock, rng)
    by_hand, real = bool(source.fields), not (source.fields or source.signing_areas)
    areas = [
        area for place, area in enumerate(source.signing_areas) if rng.random() < (0.6 if place else 0.88)
    ]
    if len(source.boxes) == 1 and rng.random() < 0.3:  # another's signature, or none, under a real closing
        left, top, right, bottom = source.boxes[0].clip(4).astype(int)
        under = clerk.page[top - 4 : bottom + 4, left - 4 : right + 4]
        under[:] = np.median(under, axis=(0, 1))
        areas += source.boxes * (rng.random() < 0.85)
    else:
        clerk.adopt(source.boxes)
    if rng.random() < (0.15 if real else 0.35 if not by_hand else 0.05 if source.signing_areas else 0.9):
        areas += clerk.signing_block()
    for area in areas[: MOST_BOXES - len(clerk.boxes) - 1]:
        clerk.sign(area, small=by_hand)
    if clerk.boxes and rng.random() < (0.12 if real else 0.12 if by_hand else 0.55):
        clerk.sign_beside(clerk.boxes[-1])
        if rng.random() < 0.35:  # one seal over both
            clerk.stamp(np.mean(clerk.boxes[-2:], axis=0), largest=1.6)
    for place, box in enumerate(clerk.boxes):
        if rng.random() < (0.08 if real else 0.8 if by_hand and not place else 0.3):
            clerk.stamp(box)
    unsigned = [area for area in source.signing_areas if rng.random() < 0.5 and not clerk.is_signed(area, 0)]
    for area in unsigned + [clerk.free_area() for _ in range(rng.poisson(0.4))]:
        clerk.stamp(area)
    for _ in range(rng.poisson(0.1 if real else 0.45)):
        clerk.print_outline(clerk.free_area())
    clerk.take_a_pen()
    clerk.fill_fields(source)
    for _ in range(rng.poisson(0.2 if real else 0.5)):
        clerk.write(pick(rng, stock.figures), clerk.free_area(), most=1)
    for _ in range(rng.poisson(0.15 if real or by_hand else 0.6)):
        clerk.note()
    return TrainingPage(
        clerk.page,
        clerk.boxes,
        fields=source.fields + source.cells + source.empty_rows,
        strokes=clerk.strokes,
    )


def _new_signature(stock: Stock, rng: np.random.Generator) -> Writing:
    """A signature. Real ones are few, so some are joined to another, cut short, or set on two lines."""
    kind = rng.random()
    group = stock.plain_names if stock.plain_names and rng.random() < 0.2 else pick(rng, stock.signatures)
    (ink, line_width), (other, _) = pick(rng, group), pick(rng, group)
    height, width = ink.shape
    if kind < 0.15:
        seam = int(width * rng.uniform(0.25, 0.7))
        ink = np.hstack([ink[:, :seam], resize(other, width, height)[:, seam:]])
    elif kind < 0.27:
        ink = ink[:, : int(height * rng.uniform(1, 2))]
    elif kind < 0.37 and width > 2.2 * height:
        indent, drop = int(width * rng.uniform(0, 0.3)), int(height * rng.uniform(0.75, 1.15))
        second = resize(other, int(width * rng.uniform(0.7, 1)), height)
        ink = np.pad(ink, ((0, drop), (0, indent)))
        under = ink[drop:, indent : indent + second.shape[1]]
        np.maximum(under, second, out=under)
    if rng.random() < 0.2:  # a flourish under the name
        ink = np.pad(ink, ((0, len(ink) // 5), (0, 0)))
        points = np.array([(0.1, 0.95), (0.5, 0.85), (0.95, 0.75)]) + rng.normal(0, 0.06, (3, 2))
        path = trace(points * ink.shape[::-1], 1).astype(np.int32)
        cv2.polylines(ink, [path], False, 230, max(round(line_width) - 1, 1), cv2.LINE_AA)
    return Writing(cut_to_ink(ink), line_width)


class _Clerk:
    """Writes, signs and stamps on one page. Each area and box is its left, top, right and bottom."""

    def __init__(self, page: np.ndarray, stock: Stock, rng: np.random.Generator) -> None:
        self.page, self._stock, self._rng = page, stock, rng
        self.boxes: list[np.ndarray] = []
        self.strokes = np.zeros(page.shape[:2], np.uint8)
        self._colour, self._line_width = pen_colour(rng), 2.0
        self.take_a_pen(always=True)

    def adopt(self, boxes: list[np.ndarray]) -> None:
        """Takes on a real page's signatures. All the ink in a box stands for its strokes."""
        self.boxes += boxes
        for left, top, right, bottom in (box.clip(0).astype(int) for box in boxes):
            self.strokes[top:bottom, left:right] = ink_on(to_grey(self.page[top:bottom, left:right]))

    def take_a_pen(self, always: bool = False) -> None:
        """Changes the pen, half of the time or always."""
        if always or self._rng.random() < 0.5:
            paleness = self._rng.uniform(0, 0.55) ** 1.5
            red, green, blue = np.multiply(pen_colour(self._rng), 1 - paleness) + 255 * paleness
            self._colour, self._line_width = (red, green, blue), 1.2 + self._rng.gamma(2.2, 0.48)

    def is_signed(self, area: np.ndarray, share: float) -> bool:
        for box in self.boxes:
            shared = np.maximum(np.minimum(area[2:], box[2:]) - np.maximum(area[:2], box[:2]), 0).prod()
            if shared > share * min((box[2:] - box[:2]).prod(), (area[2:] - area[:2]).prod()):
                return True
        return False

    def free_area(self) -> np.ndarray:
        """The emptiest of a few places, most of them low on the page."""
        size = np.exp(self._rng.uniform(np.log((140, 40)), np.log((480, 210))))
        room = np.maximum(self.page.shape[1::-1] - size, 0)
        starts = self._rng.uniform((0.04, 0.1), (0.96, 0.97), (7, 2)) ** (1, 0.6) * room
        areas = np.hstack([starts, starts + size]).astype(int)
        return max(areas, key=lambda area: cv2.mean(self.page[area[1] : area[3], area[0] : area[2]])[0])

    def signing_block(self) -> list[np.ndarray]:
        """Places to sign, close under or beside each other, with their rules or cells, names and dates."""
        rng, first = self._rng, self.free_area()
        size = first[2:] - first[:2]
        stacked, ruled, named, dated, boxed = rng.random(5) < (0.6, 0.55, 0.55, 0.35, 0.2)
        step = size * ((0, rng.uniform(0.8, 1.6)) if stacked else (rng.uniform(0.9, 1.6), 0))
        run = (first + np.tile(step, 2) * place for place in range(pick(rng, (1, 1, 1, 2, 2, 3, 4, 6))))
        areas = [area for area in run if (area[2:] < self.page.shape[1::-1]).all()]
        for area in areas:
            line = area[1] + 0.75 * size[1]
            if boxed:
                cv2.rectangle(self.page, area[:2].astype(int), area[2:].astype(int), (40, 40, 40), 2)
            elif ruled:
                rule = np.full((2, int(size[0] * 1.2)), rng.integers(110, 256), np.uint8)
                press(self.page, rule, area[0] - 0.1 * size[0], line, (0, 0, 0))
            if named:
                name = printed(pick(rng, self._stock.print), rng.uniform(90, 260), rng.uniform(14, 22), rng)
                press(self.page, name, area[0] + rng.normal(10, 20), line + 5, (20, 20, 20))
            if dated and stacked:
                beside = area + np.array([1, 0, 1, 0]) * size[0] * rng.uniform(1, 1.3)
                self.write(pick(rng, self._stock.figures), beside, most=1)
        return [area for area in areas if rng.random() < 0.9]

    def print_outline(self, area: np.ndarray) -> None:
        """An empty ring or frame, as forms have for a stamp or a photograph."""
        rng = self._rng
        width, height = rng.integers((80, 60), (260, 190))
        ink = as_bytes(clutter.outline((height, width), rng))
        press(self.page, ink, area[0], area[1], pick(rng, ((20, 20, 20), (20, 20, 20), stamp_colour(rng))))

    def sign(self, area: np.ndarray, small: bool) -> None:
        room = area[2:] - area[:2]
        ink = self._signature(room * (self._rng.uniform(0.6, 1.1) if small else 1), 0.4 if small else 0.14)
        size = np.array(ink.shape[::-1])
        centre = (area[:2] + area[2:]) / 2 + np.maximum(room - size, 24) * self._rng.uniform(-0.5, 0.5, 2)
        self._put_signature(ink, centre - size / 2)

    def sign_beside(self, box: np.ndarray) -> None:
        """A second signatory, who touches the first or stands close by."""
        rng, size = self._rng, box[2:] - box[:2]
        self.take_a_pen()
        ink = self._signature(np.array([max(size[0], 150), max(size[1], 90)]) * rng.uniform(1, 1.7), 0.2)
        gap = rng.uniform(-0.25, 0.35) * min(size[0], ink.shape[1])
        x = box[2] + gap if rng.random() < 0.5 else box[0] - gap - ink.shape[1]
        self._put_signature(ink, np.array([x, box[1] + rng.normal(0, 0.25) * size[1]]))

    def _signature(self, room: np.ndarray, rising: float) -> np.ndarray:
        """`rising` is the share of signatures that are written steeply uphill."""
        rng, writing = self._rng, _new_signature(self._stock, self._rng)
        self.take_a_pen()
        shape = writing.ink.shape[0] / writing.ink.shape[1] * np.exp(rng.normal(0.04, 0.18))
        tallest = room[1] * rng.uniform(0.8, 1.5)
        if rng.random() < 0.12:  # Some writers draw far beyond the room that they are given.
            shape, tallest = max(shape, rng.uniform(0.3, 1.5)), max(tallest, rng.uniform(150, 340))
        width = max(min(room[0] * rng.uniform(0.55, 1.1), tallest / shape), 55)
        degrees = rng.uniform(-8, 42) if rng.random() < rising else rng.normal(1, 4)
        return tilt(writing.sized(width, width * shape, self._line_width), degrees, rng.normal(0, 0.15))

    def _put_signature(self, ink: np.ndarray, corner: np.ndarray) -> None:
        size = np.array(ink.shape[::-1])
        corner = np.maximum(np.minimum(corner, self.page.shape[1::-1] - size), 0).astype(int)
        box = np.r_[corner, corner + size]
        if not self.is_signed(box, 0.3):
            press(self.page, ink, corner[0], corner[1], self._colour)
            under = self.strokes[box[1] : box[3], box[0] : box[2]]
            np.maximum(under, ink[: len(under), : under.shape[1]], out=under)
            self.boxes.append(box + _MARGIN)

    def stamp(self, area: np.ndarray, largest: float = 1.3) -> None:
        rng = self._rng
        if rng.random() < 0.35:
            ink = self._stamp_to_sign_in()
        else:
            ink = pick(rng, pick(rng, self._stock.stamps))
            ink = scaled(ink, _PAGE_PER_SCAN * rng.uniform(0.55, largest))
        is_round = 0.9 < ink.shape[0] / ink.shape[1] < 1.1
        ink = tilt(ink, rng.uniform(0, 360) if is_round else rng.normal(0, 7) + 180 * (rng.random() < 0.04))
        centre = (area[:2] + area[2:]) / 2 + rng.normal(0, (0.2, 0.17)) * ink.shape[::-1]
        x, y = centre - np.divide(ink.shape[::-1], 2)
        colour: Colour = (
            self._colour
            if rng.random() < 0.15
            else pick(rng, (stamp_colour(rng), stamp_colour(rng), _VIOLET))
        )
        press(self.page, cv2.convertScaleAbs(ink, alpha=rng.uniform(0.45, 1)), x, y, colour)

    def _stamp_to_sign_in(self) -> np.ndarray:
        """The firm's name, a gap for the signature, and the signer's title or the address."""
        rng, lines = self._rng, pick(self._rng, self._stock.print)
        width, height, gap = rng.integers((280, 26, 10), (500, 44, 100))
        rows = [printed(lines, width, height, rng), np.zeros((gap, 1), np.uint8)]
        rows += [
            printed(lines, width * rng.uniform(0.3, 0.9), height * 0.8, rng)
            for _ in range(rng.integers(1, 4))
        ]
        widest, align = max(row.shape[1] for row in rows), pick(rng, (0.5, 1))
        indents = [(int((widest - row.shape[1]) * align), widest - row.shape[1]) for row in rows]
        padded = [
            np.pad(row, ((2, 2), (left, spare - left)))
            for row, (left, spare) in zip(rows, indents, strict=True)
        ]
        return scaled(as_bytes(wear(as_float(np.vstack(padded)), rng)), _PAGE_PER_SCAN)

    def fill_fields(self, form: TrainingPage) -> None:
        rng, stock = self._rng, self._stock
        words = stock.plain_names if stock.plain_names and rng.random() < 0.22 else pick(rng, stock.words)
        figures, share = pick(rng, stock.figures), rng.uniform(0.55, 1)
        for area in form.fields:
            if rng.random() < share:
                self.write(figures if rng.random() < 0.12 else words, area, most=rng.integers(1, 6))
            elif rng.random() < 0.5:
                self.mark(pick(rng, (_TICK, _TICK, _RING)), area[:2], rng.uniform((25, 20), (90, 50)))
        for area in form.cells:
            if rng.random() < 0.15:
                self.mark(_TICK, area[:2] + 10, rng.uniform((25, 20), (80, 50)))
            elif rng.random() < share:
                self.write(figures, area, most=rng.integers(1, 3), closed=rng.random() < 0.5)
        for area in form.empty_rows:
            self.mark(pick(rng, _STRIKES), area[:2], np.maximum(area[2:] - area[:2], 30))

    def write(
        self, group: list[Writing], area: np.ndarray, most: int | np.integer, closed: bool = False
    ) -> None:
        """Up to `most` words along the area's foot. An amount is `closed` with a stroke and a dash."""
        rng, height = self._rng, self._rng.uniform(24, 60)
        x, degrees = area[0] + rng.uniform(0, 0.2) * (area[2] - area[0]), rng.normal(1, 2.5)
        for count in range(most):
            writing = pick(rng, group)
            width = min(height * writing.ink.shape[1] / len(writing.ink) * rng.uniform(0.85, 1.3), 330)
            if count and x + width > area[2] + 30:
                break
            ink = tilt(writing.sized(width, height, self._line_width), degrees, rng.normal(0.1, 0.15))
            y = area[3] - len(ink) + rng.normal(2, 4)
            if self.is_signed(np.array([x, y, x + width, y + len(ink)]), 0.1):
                return
            press(self.page, ink, x, y, self._colour)
            x += ink.shape[1] + rng.uniform(6, 30)
        if closed:
            self.mark(_STRIKES[0], np.array([x - 12, area[3] - height]), np.array([22, height * 1.4]))
            self.mark(((0, 1), (1, 0)), np.array([x + 8, area[3] - height / 2]), np.array([22, 4]))
        if rng.random() < 0.08:
            self.mark(((0, 1), (0.5, 0.6), (1, 0)), area[[0, 3]], np.array([x - area[0] + 10, 10]))

    def note(self) -> None:
        """A few lines in the margin or under the text."""
        rng, area = self._rng, self.free_area()
        if rng.random() < 0.7:
            words = pick(rng, self._stock.words)
            for row in range(rng.integers(2, 4)):
                self.write(words, area + np.array([0, 1, 0, 1]) * 42 * row, most=3)
        elif not self.is_signed(area + np.array([0, 0, 200, 150]), 0):
            writing = pick(rng, self._stock.notes)
            height, width = np.multiply(writing.ink.shape, rng.uniform(0.5, 0.9))
            ink = tilt(writing.sized(width, height, self._line_width), rng.normal(10, 16))
            press(self.page, ink, area[0], area[1], self._colour)

    def mark(self, shape: tuple[tuple[float, float], ...], corner: np.ndarray, size: np.ndarray) -> None:
        points = (np.array(shape) + self._rng.normal(0, 0.04, (len(shape), 2))).clip(0, 1)
        ink = np.zeros(size[::-1].astype(int) + 12, np.uint8)
        path = (16 * (trace(points * size, 1) + 6)).astype(np.int32)
        cv2.polylines(ink, [path], False, 230, max(round(self._line_width - 0.7), 1), cv2.LINE_AA, shift=4)
        press(self.page, ink, corner[0], corner[1], self._colour)
