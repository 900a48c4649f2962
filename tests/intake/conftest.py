import io
import itertools
import os

import numpy as np
import pytest
from PIL import Image

from sigdesk.cli.main import main
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.inbox import Inbox
from sigdesk.samples import people
from sigdesk.samples.composite import signed_crop
from sigdesk.vision.image import encode_png


@pytest.fixture(scope="package")
def renderer():
    with Renderer() as renderer:
        yield renderer


@pytest.fixture
def inbox(desk, renderer):
    return Inbox(desk, renderer)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def put(folder):
    """Writes a file into the folder, later than the one before, however coarse the disk's clock is."""
    seconds = itertools.count(1_800_000_000)

    def put(name, content):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (0, next(seconds)))
        return path

    return put


@pytest.fixture(scope="session")
def fax():
    """A small TIFF with a page for each seed."""

    def fax(*seeds):
        first, *rest = (Image.fromarray(np.random.default_rng(seed).random((60, 40)) > 0.2) for seed in seeds)
        out = io.BytesIO()
        first.save(out, "TIFF", compression="group4", save_all=True, append_images=rest)
        return out.getvalue()

    return fax


@pytest.fixture
def command(desk, capsys):
    """Runs `sigdesk` on the desk, and gives its exit status and all that it printed."""

    def command(*words):
        status = main([*map(str, words), "--desk", desk.location])
        return status, "".join(capsys.readouterr())

    return command


@pytest.fixture(scope="session")
def customers():
    rng = np.random.default_rng(5)
    return [people.make_customer(rng, company=False) for _ in range(2)]


@pytest.fixture(scope="session")
def specimens(customers):
    """Three crops for each customer."""
    rng = np.random.default_rng(6)
    return [[signed_crop(customer.hand().sign(rng), rng) for _ in range(3)] for customer in customers]


@pytest.fixture
def specimen_files(specimens, put):
    """a1.png to a3.png of the first customer, and b1.png to b3.png of the second."""
    return [
        [put(f"{letter}{number}.png", encode_png(crop)) for number, crop in enumerate(crops, 1)]
        for letter, crops in zip("ab", specimens, strict=True)
    ]
