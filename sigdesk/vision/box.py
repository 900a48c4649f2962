"""A rectangle on a page, in the page's pixels."""

from dataclasses import dataclass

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

    def cut(self, page: Image) -> Image:
        """The crop inside the box, which must lie wholly on the page."""
        page_height, page_width = page.shape[:2]
        name = tr("the box {},{},{},{}").format(self.x, self.y, self.width, self.height)
        if self.width < 1 or self.height < 1:
            raise SigdeskError(tr("{} is empty: its width and height must be at least 1").format(name))
        if min(self.x, self.y) < 0 or self.x + self.width > page_width or self.y + self.height > page_height:
            raise SigdeskError(
                tr("{} is off the page, which is {} x {} pixels").format(name, page_width, page_height)
            )
        return page[self.y : self.y + self.height, self.x : self.x + self.width].copy()

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        shared = max(across, 0) * max(down, 0)
        return shared / max(self.width * self.height + other.width * other.height - shared, 1)
