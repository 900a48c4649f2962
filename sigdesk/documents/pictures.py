"""Reads pictures as pages: multi-page TIFF, JPEG, PNG, HEIC, BMP, WebP and GIF."""

import math
import os
import re
import struct
import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

from sigdesk.documents.content import Content, bytes_of, open_content
from sigdesk.documents.damage import is_broken_fax, is_broken_jpeg, jpeg_complaint
from sigdesk.documents.limits import DAMAGE_CHECK_SIDE, MAX_PAGES, MAX_UNPACKED_BYTES, excess
from sigdesk.errors import DocumentError
from sigdesk.language import tr

Image.MAX_IMAGE_PIXELS = None  # MAX_UNPACKED_BYTES stands in for it, so that an oversized page is scaled down
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")  # Those that matter also raise errors.

_MAGIC_BYTES = {
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "BMP": rb"BM....\0\0\0\0",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
}
_FAX_CODES = ("tiff_ccitt", "group3", "group4")
_TAG = ExifTags.Base


def picture_format(data: bytes) -> str | None:
    return next((name for name, magic in _MAGIC_BYTES.items() if re.match(magic, data, re.DOTALL)), None)


def blank_page(longest: int | None = None) -> np.ndarray:
    shrink = excess(850, 1100, longest)
    return np.full((math.ceil(1100 / shrink), math.ceil(850 / shrink)), 255, np.uint8)


class PicturePages:
    def __init__(self, content: Content, kind: str) -> None:
        if kind == "HEIF":
            from pillow_heif import register_heif_opener

            register_heif_opener(thumbnails=False)
        if kind == "JPEG":
            content = _with_end_marker(content)
        self._content, self._file = content, open_content(content)
        weakref.finalize(self, self._file.close)
        self._kind = kind
        self._lock = threading.Lock()
        self._unpacked: np.ndarray | None = None
        self._drawn: dict[int, str | None] = {}  # the compression of each page drawn so far
        with self._pillow():
            if kind == "HEIF":
                _check_heif(self._file.read())
            # The further frames of other formats are previews and depth maps.
            self._frames = _tiff_frames(self._file) if kind == "TIFF" else [0]
            with self._open() as picture:
                self.size = picture.size

    def __len__(self) -> int:
        return len(self._frames)

    def check(self) -> None:
        """Decodes a lone picture, to refuse it if it is not whole. The first `page` reuses the work."""
        if len(self) == 1:
            self._unpacked = self.page(0, None)

    def page(self, index: int, longest: int | None) -> np.ndarray:
        with self._lock:
            if self._unpacked is not None and longest is None:
                unpacked, self._unpacked = self._unpacked, None
                return unpacked
            with self._pillow(), self._open() as picture:
                if self._kind == "TIFF":
                    picture.seek(self._frames[index])
                page = np.array(_as_seen(picture, longest))
                self._drawn[index] = picture.info.get("compression")
                return page

    def damage(self, index: int) -> str:
        if index not in self._drawn:
            self.page(index, DAMAGE_CHECK_SIDE)
        if self._kind == "JPEG" and is_broken_jpeg(bytes_of(self._content)):
            return tr("the picture is damaged, so part of it may be missing")
        if self._drawn[index] in _FAX_CODES and is_broken_fax(self._content, self._frames[index]):
            return tr("the fax is damaged, so part of it may be missing")
        return ""

    def close(self) -> None:
        with self._lock:
            self._unpacked = None
            self._file.close()

    def _open(self) -> Image.Image:
        return Image.open(self._file, formats=[self._kind])

    @contextmanager
    def _pillow(self) -> Iterator[None]:
        try:
            yield
        except DocumentError:
            raise
        except Exception as error:  # Pillow's readers raise nearly every built-in type on broken files
            raise DocumentError(tr("the {} picture is truncated or damaged").format(self._kind)) from error


def _with_end_marker(jpeg: Content) -> Content:
    """Adds the end marker to a JPEG that lacks only those two bytes, which Pillow would refuse."""
    data, end = bytes_of(jpeg), b"\xff\xd9"
    is_baseline = data.count(b"\xff\xda", data.rfind(b"\xff\xc0")) == 1  # else whole scans may be missing
    if data.rfind(end) > data.rfind(b"\xff\xda") or not is_baseline or jpeg_complaint(data + end):
        return jpeg
    return data + end


def _check_heif(data: bytes) -> None:
    """Refuses a photo that is cut short, since libheif would paint over its missing tiles."""
    place = 0
    while place + 16 <= len(data):
        size, kind, long_size = struct.unpack_from(">I4sQ", data, place)
        place += max(long_size if size == 1 else size or len(data) - place, 8)
        if kind == b"mdat" and place > len(data):
            raise struct.error("the file ends too soon")


def _tiff_frames(file: BinaryIO) -> list[int]:
    """The frames that are pages. Pillow alone would read a fax cut short as one with fewer pages."""
    head, size = file.read(16), file.seek(0, os.SEEK_END)
    directory = TiffImagePlugin.ImageFileDirectory_v2(head[: 16 if head[2] == 43 else 8])
    offsets: set[int] = set()
    pages: list[int] = []
    while directory.next and directory.next not in offsets and len(pages) <= MAX_PAGES:
        offsets.add(directory.next)
        file.seek(directory.next)
        directory.next = -1  # stays so if the directory is cut short
        directory.load(file)
        starts = directory.get(_TAG.StripOffsets) or directory.get(_TAG.TileOffsets) or (0,)
        lengths = directory.get(_TAG.StripByteCounts) or directory.get(_TAG.TileByteCounts) or (0,)
        if directory.next == -1 or starts[-1] + lengths[-1] > size:
            raise struct.error("the file ends too soon")
        is_preview = directory.get(_TAG.NewSubfileType, 0) & 1
        if not is_preview:
            pages.append(len(offsets) - 1)
    return pages or [0]


def _as_seen(picture: Image.Image, longest: int | None) -> Image.Image:
    # The file gives its resolutions before any turn, and Pillow gives a TIFF's size after it.
    tall = _pixel_height(picture)
    width, height = picture.size[::-1] if picture.format == "TIFF" and _is_sideways(picture) else picture.size
    # Whole factors, because JPEG unpacks straight to them and they keep thin strokes even.
    seen = (width * max(1 / tall, 1), height * max(tall, 1))
    shrink = excess(*seen, longest) if longest else math.ceil(excess(*seen, None))
    size = (max(round(seen[0] / shrink), 1), max(round(seen[1] / shrink), 1))
    picture.draft(None, (max(size[0] - 1, 1), max(size[1] - 1, 1)))
    if picture.width * picture.height * (1 if picture.mode in ("1", "L") else 4) > MAX_UNPACKED_BYTES:
        raise DocumentError(
            tr(
                "the picture of {} x {} pixels is too large: unpacked, it is past the limit of {} MB. "
                "Scan it at 300 dpi."
            ).format(width, height, MAX_UNPACKED_BYTES // 10**6)
        )
    size = size[::-1] if _is_sideways(picture) else size
    picture.load()
    ImageOps.exif_transpose(picture, in_place=True)
    # Repeating lines keeps a fax black and white, as the models know it.
    method = Image.Resampling.NEAREST if shrink == 1 and picture.mode == "1" else Image.Resampling.BOX
    flat = _on_white(picture)
    return flat if flat.size == size else flat.resize(size, method)


def _is_sideways(picture: Image.Image) -> bool:
    """Whether the picture's tags turn it by a quarter. For a PNG, asking decodes the picture."""
    return picture.getexif().get(_TAG.Orientation) in (5, 6, 7, 8)


def _pixel_height(picture: Image.Image) -> float:
    """A pixel's height over its width: about 2 on a standard fax."""
    if isinstance(picture, TiffImagePlugin.TiffImageFile):
        across, down = (picture.tag_v2.get(tag) for tag in (_TAG.XResolution, _TAG.YResolution))
    else:
        across, down = picture.info.get("dpi") or picture.info.get("jfif_density") or (1, 1)
    ratio = float(across) / float(down) if across and down else 1.0
    return ratio if 1 / 5 < ratio < 5 else 1.0


def _on_white(picture: Image.Image) -> Image.Image:
    """8-bit grey or RGB, with white behind whatever is transparent."""
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture, np.float32)
        levels = values * (255 / max(float(values.max()), 1.0))
        white_is_zero = picture.getexif().get(_TAG.PhotometricInterpretation) == 0
        return Image.fromarray((255 - levels if white_is_zero else levels).clip(0, 255).astype(np.uint8))
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if not picture.has_transparency_data:
        return picture if picture.mode == mode else picture.convert(mode)
    clear = picture.convert(mode + "A")
    paper = Image.new(mode, picture.size, "white")
    paper.paste(clear, mask=clear)
    return paper
