"""Finds the boxes that bear a signatory's name, and mends those that cut it or take in a neighbour.

Only the likeness of the name is used, and never the score, which would pick out a forger's best attempt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sigdesk.intake.upright import CandidateBox, UprightPage
from sigdesk.vision.box import Box
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier

# Comparing a box's name takes as long as scoring it, so only so many are compared.
_MOST_NAMED = 8  # of the locator's boxes
_FIRST_TRIES, _MOST_TRIES = 2, 8  # of other boxes: until any bears a name, and in all
# These are chances that the name is the same.
_SAME_NAME = 0.5
_FOUND_ANEW = 0.9  # for a box where the locator has none
_SETTLED = 0.98  # for a box that the pen's ink confirms to be left as it is
_BETTER = 1.5  # A new box must cut the doubt about the name by this factor, to replace the locator's.
_REACH = 0.27, 0.06  # around a box, across and down, as shares of the page's short side
_SAME_BOX = 0.8  # overlap
_SAME_INK = 0.35  # the share of one box within another


@dataclass(frozen=True)
class Surroundings:
    """The part of a page in which the rest of a signature, or its neighbour, may lie."""

    area: Box
    image: Image
    joined: list[Box]  # the candidate's box, together with each one that adjoins it

    @classmethod
    def of(cls, box: Box, page: UprightPage) -> "Surroundings":
        others = [other for other in page.boxes + page.doubtful if other != box]
        joined = [Box.around([box, other]) for other in others if _adjoin(box, other)]
        across, down = (share * min(page.image.shape[:2]) for share in _REACH)
        area = Box.around([box.grown(across, down, page.image), *joined])
        return cls(area, area.cut(page.image), joined)


def by_name(
    verifier: Verifier,
    specimens: Sequence[Features],
    crops: dict[CandidateBox, Image],
    surroundings: dict[CandidateBox, Surroundings],
) -> tuple[dict[CandidateBox, Image], list[CandidateBox]]:
    """Returns the crops with their boxes mended, and the candidates that bear a name, likeliest first."""
    search = _Search(verifier, specimens, crops)
    searched: list[tuple[int, Box]] = []
    for seed, around in surroundings.items():
        is_new = not any(page == seed.page and seed.box.share_within(area) > 0.9 for page, area in searched)
        if seed in crops and is_new:
            search.mend(seed, around)
            searched.append((seed.page, around.area))
    named = [candidate for candidate, name in search.names.items() if name >= _SAME_NAME]
    return search.crops, sorted(named, key=lambda candidate: -candidate.box.confidence)


class _Search:
    def __init__(
        self, verifier: Verifier, specimens: Sequence[Features], crops: dict[CandidateBox, Image]
    ) -> None:
        self._verifier, self._specimens = verifier, specimens
        self.crops = dict(crops)
        self.names = {candidate: self._name(crops[candidate]) for candidate in list(crops)[:_MOST_NAMED]}
        self._settled: set[CandidateBox] = set()  # The pen's ink and the name agree on these.
        self._tries = 0

    def mend(self, seed: CandidateBox, around: Surroundings) -> None:
        """Tries the boxes along the pen's ink around the seed, and the seed joined to a box beside it."""
        x, y = around.area.x, around.area.y
        inked = self._verifier.boxes_like(around.image, seed.box.moved(-x, -y), self._specimens)
        for box in [box.moved(x, y) for box in inked] + around.joined:
            new = replace(seed, box=replace(box, confidence=seed.box.confidence))
            rivals = [other for other in self.crops if _share_ink(new, other)]
            sure = [rival for rival in rivals if self.names.get(rival, 0) >= _SETTLED]
            if same := [rival for rival in sure if rival.box.overlap(box) >= _SAME_BOX]:
                self._settled.update(same)
            elif self._settled.isdisjoint(rivals) and self._may_try():
                self._tries += 1
                self._try(new, box.moved(-x, -y).cut(around.image), rivals)

    def _may_try(self) -> bool:
        has_name = any(name >= _SAME_NAME for name in self.names.values())
        return self._tries < (_MOST_TRIES if has_name else _FIRST_TRIES)

    def _try(self, new: CandidateBox, crop: Image, rivals: list[CandidateBox]) -> None:
        """Puts the new box in the place of its rivals, if its name is clearly nearer than theirs."""
        name, best = self._name(crop), max((self.names.get(rival, 0) for rival in rivals), default=0)
        if name >= (_SAME_NAME if rivals else _FOUND_ANEW) and _BETTER * (1 - name) < 1 - best:
            for rival in rivals:
                del self.crops[rival]
                self.names.pop(rival, None)
            self.crops[new], self.names[new] = crop, name

    def _name(self, crop: Image) -> float:
        return self._verifier.same_name(crop, self._specimens) or 0


def _adjoin(first: Box, second: Box) -> bool:
    """Whether they lie as close as the two lines, or the two words, of one signature."""
    both, gap = Box.around([first, second]), 0.5 * min(first.height, second.height)
    return both.width < first.width + second.width + gap and both.height < first.height + second.height + gap


def _share_ink(one: CandidateBox, other: CandidateBox) -> bool:
    shares = one.box.share_within(other.box), other.box.share_within(one.box)
    return one.page == other.page and max(shares) > _SAME_INK
