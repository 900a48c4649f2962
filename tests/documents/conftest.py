import io

import numpy as np
import pymupdf
import pytest
from PIL import Image


class Make:
    """Small files whose top left corner is black, so that a wrong turn or mirror shows."""

    def picture(self, width=300, height=400, shade=255):
        image = np.full((height, width), shade, np.uint8)
        image[: height // 4, : width // 4] = 0
        return Image.fromarray(image)

    def save(self, picture, kind, **options):
        out = io.BytesIO()
        picture.save(out, kind, **options)
        return out.getvalue()

    def noise(self, kind, pages=1, **options):
        rng = np.random.default_rng(0)
        first, *rest = (Image.fromarray(rng.integers(0, 255, (200, 160), np.uint8)) for _ in range(pages))
        return self.save(
            first, kind, **({"save_all": True, "append_images": rest} if rest else {}), **options
        )

    def pdf(self, pages=1, edit=lambda page: None, **options):
        with pymupdf.open() as document:
            for number in range(pages):
                page = document.new_page(width=144, height=216)
                page.draw_rect((0, 0, 36, 54), fill=0)
                page.insert_text((20, 120), f"Page {number + 1}")
                edit(page)
            return document.tobytes(**options)


@pytest.fixture(scope="session")
def make():
    return Make()
