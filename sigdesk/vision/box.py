"""A rectangle on a page, in the page's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sigdesk.errors import SigdeskError
from sigdesk.language import tr
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    height: int
    confidence: float = 1.0

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        x, y = round(left), round(top)
        return cls(x, y, round(right) - x, round(bottom) - y)

    @classmethod
    def around(cls, boxes: Sequence["Box"]) -> "Box":
        left, top = min(box.x for box in boxes), min(box.y for box in boxes)
        return cls.between(left, top, max(box.right for box in boxes), max(box.bottom for box in boxes))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def cut(self, page: Image) -> Image:
        """The crop inside the box, which must lie wholly on the page."""
        page_height, page_width = page.shape[:2]
        sides = f"{self.x},{self.y},{self.width},{self.height}"
        if self.width < 1 or self.height < 1:
            raise SigdeskError(
                tr("the box {} is empty: its width and height must be at least 1").format(sides)
            )
        if min(self.x, self.y) < 0 or self.right > page_width or self.bottom > page_height:
            words = tr("the box {} is off the page, which is {} x {} pixels")
            raise SigdeskError(words.format(sides, page_width, page_height))
        return page[self.y : self.bottom, self.x : self.right].copy()

    def grown(self, across: float, down: float, page: Image) -> "Box":
        """The box with these margins on each side, as far as the page allows."""
        right, bottom = min(self.right + across, page.shape[1]), min(self.bottom + down, page.shape[0])
        return Box.between(max(self.x - across, 0), max(self.y - down, 0), right, bottom)

    def moved(self, across: int, down: int) -> "Box":
        return replace(self, x=self.x + across, y=self.y + down)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self._shared(other)
        return shared / max(self.width * self.height + other.width * other.height - shared, 1)

    def share_within(self, other: "Box") -> float:
        """The share of this box that lies within the other."""
        return self._shared(other) / max(self.width * self.height, 1)

    def _shared(self, other: "Box") -> int:
        across = min(self.right, other.right) - max(self.x, other.x)
        down = min(self.bottom, other.bottom) - max(self.y, other.y)
        return max(across, 0) * max(down, 0)
