"""What the suites work on: generated files and desks, made on first use and kept in one folder."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from sigdesk.demo.cast import SOLE, declaration
from sigdesk.demo.orders import Scenario, as_file, draw_order
from sigdesk.reports.writers import replacing, write_table
from sigdesk.samples.composite import signed_crop
from sigdesk.samples.pages import Channel, SamplePage
from sigdesk.samples.people import make_customers
from sigdesk.samples.sheet import DPI
from sigdesk.samples.stamps import make_stamp
from sigdesk.vision.image import Image, encode_png, resize

_CHANNELS: tuple[Channel, ...] = ("colour", "fax", "grey")
_DIFFERENT_PAGES = 120
_SMALL_DESK = 60  # decisions


def sample_order(number: int) -> SamplePage:
    """Draws a genuine order. Number 0 is a stamped colour scan, from the customer of `specimens()`."""
    return draw_order(_case(number), date(2027, 1, 4), np.random.default_rng([9, number]))[1]


def _case(number: int) -> Scenario:
    payer = SOLE[number % len(SOLE)]
    return Scenario(payer, _CHANNELS[number % len(_CHANNELS)], stamped=payer.company)


def specimens() -> list[Image]:
    page = declaration(SOLE[0])
    return [box.cut(page.image) for box in page.boxes]


@dataclass(frozen=True)
class Inputs:
    folder: Path  # outlives the run, if the user chose it
    scratch_folder: Path  # is removed after each suite
    decisions: int  # on the large desk, which has a tenth as many customers
    quick: bool = False  # few repeats: a check that the benchmark runs
    pages: Path | None = None  # real order files to prepare, in place of generated ones
    server: str = ""  # the URL of a PostgreSQL database for the large desk
    delay_ms: float = 10  # is added to each round trip to that server

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch_folder))

    @property
    def scan_300(self) -> Path:
        return self._kept("scan-300.pdf", lambda path: path.write_bytes(_scan(300)))

    @property
    def scan_600(self) -> Path:
        return self._kept("scan-600.pdf", lambda path: path.write_bytes(_scan(600)))

    @property
    def long_pdf(self) -> Path:
        """A PDF of many 300 dpi scans, each stored on its own."""
        pages = self.size(500, 5)

        def write(path: Path) -> None:
            import pymupdf

            with pymupdf.open() as document:
                for _ in range(pages):
                    with pymupdf.open(self.scan_300) as scan:
                        document.insert_pdf(scan)
                document.save(path)

        return self._kept(f"pages-{pages}.pdf", write)

    @property
    def specimen_files(self) -> list[Path]:
        return [
            self._kept(f"specimen-{place}.png", lambda path, crop=crop: path.write_bytes(encode_png(crop)))  # type: ignore[misc]
            for place, crop in enumerate(specimens())
        ]

    def order_files(self, count: int) -> list[Path]:
        """Writes files that all differ, and a sidecar list of their payers. After 120, the pages repeat."""
        folder, rows = self.scratch(), []
        for number in range(count):
            drawn = self._drawn_order(number % _DIFFERENT_PAGES)
            name = f"order-{number}{drawn.suffix}"
            (folder / name).write_bytes(drawn.read_bytes() + f"\n% {number}\n".encode())
            rows.append(
                (name, _case(number % _DIFFERENT_PAGES).payer.account, f"B-{number}", "250.00", "EUR")
            )
        write_table(folder / "list.csv", ("file", "account", "reference", "amount", "currency"), rows)
        return [folder / row[0] for row in rows]

    def signature_index(self, writers: int) -> Path:
        """Lists labelled crops: each writer's specimens, and genuine and forged ones, stamped and not."""
        return (
            self._kept(f"writers-{writers}", lambda folder: _write_signatures(folder, writers)) / "index.csv"
        )

    def desk(self, large: bool) -> Path:
        """Returns a copy of the small or the large desk, which the suite may change."""
        decisions = self.decisions if large else _SMALL_DESK
        copy = self.scratch() / "desk.sqlite"
        shutil.copy(self._kept(f"desk-{decisions}.sqlite", lambda path: _fill(path, decisions)), copy)
        with copy.open("ab") as written:
            os.fsync(written.fileno())  # or the first commits would wait for the copy to reach the disk
        return copy

    def desk_name(self, large: bool) -> str:
        return f"{self.decisions:,} decisions" if large else "a new desk"

    def _drawn_order(self, number: int) -> Path:
        channel = _case(number).channel

        def write(path: Path) -> None:
            path.write_bytes(as_file("", channel, [sample_order(number)])[1])

        return self._kept(f"order-{number}.{'tif' if channel == 'fax' else 'pdf'}", write)

    def _kept(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            with replacing(path) as draft:
                write(draft)
        return path


def _scan(dpi: int) -> bytes:
    """Makes a colour scan in a PDF, with noise at that resolution, so that it is as large as a real one."""
    page = sample_order(0).image
    page = resize(page, page.shape[1] * dpi // DPI, page.shape[0] * dpi // DPI)
    noise = np.random.default_rng(dpi).integers(0, 9, page.shape, np.uint8)
    Pillow.fromarray(np.maximum(page, noise) - noise).save(
        pdf := BytesIO(), "PDF", resolution=dpi, quality=85
    )
    return pdf.getvalue()


def _write_signatures(folder: Path, writers: int) -> None:
    folder.mkdir()
    rng, rows = np.random.default_rng(10), []
    for writer, customer in enumerate(make_customers(rng, writers)):
        for number, kind in enumerate(["specimen"] * 3 + ["genuine"] * 12 + ["forged"] * 2):
            ink = customer.hand().forge(rng) if kind == "forged" else customer.hand().sign(rng)
            channel = "colour" if kind == "specimen" else _CHANNELS[number % len(_CHANNELS)]
            stamp = make_stamp(rng) if kind != "specimen" and number % 2 else None
            name = f"{writer}-{number}.png"
            (folder / name).write_bytes(encode_png(signed_crop(ink, rng, channel, stamp)))
            rows.append((name, f"writer-{writer}", kind, channel, "" if stamp is None else "generated"))
    write_table(folder / "index.csv", ("file", "writer", "kind", "channel", "stamp"), rows)


def _fill(path: Path, decisions: int) -> None:
    from sigdesk.demo.filling import fill_demo
    from sigdesk.desk.desk import Desk

    with Desk(path, create=True) as desk:
        fill_demo(desk, decisions=decisions, customers=decisions // 10)
