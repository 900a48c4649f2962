"""`sigdesk doctor`: tries each thing that the desk depends on, and says what it found. Changes nothing."""

import argparse
import multiprocessing
import os
import platform
import sys
import time
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk import __version__
from sigdesk.bugs import log_path
from sigdesk.errors import ModelError, SigdeskError

if TYPE_CHECKING:
    from sigdesk.vision.verifier import Verifier

_GPU_TOLERANCE = 0.01  # of a score
_QT_SECONDS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It changes nothing, and exits non-zero if it finds a problem."
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    doctor, problems = _Doctor(arguments.desk), 0
    checks = {"System": _system, "Desk": doctor.desk, "Models": doctor.models, "OCR": _ocr, "Qt": _qt}
    for name, check in checks.items():
        print(name)
        try:
            for finding in check():
                print(f"  {finding}", flush=True)
        except (SigdeskError, OSError, ImportError) as error:
            print(f"  PROBLEM: {error}", flush=True)
            problems += 1
    print(f"Problems found: {problems}" if problems else "All is well.")
    return 1 if problems else 0


def _system() -> Iterator[str]:
    yield f"sigdesk {__version__}, Python {platform.python_version()}, {platform.platform()}"
    yield f"bugs are logged in {log_path()}"
    for extra, module in (("team", "psycopg"), ("train", "torch")):
        yield f"the {extra} extra is {'installed' if util.find_spec(module) else 'not installed'}"


class _Doctor:
    """The checks of the desk and the models. The desk comes first, since it may have models of its own."""

    def __init__(self, location: str | None) -> None:
        self._location = location
        self._models: Path | None = None

    def desk(self) -> Iterator[str]:
        from sigdesk.desk.desk import Desk, default_location

        path = Path(self._location or default_location()).expanduser()
        # A missing folder means a typing error or a server's URL, so that desk is tried and reported.
        if not path.exists() and (path.parent.is_dir() or not self._location):
            yield f"none in {path.resolve().parent} yet: the window will make it"
            return
        with Desk(self._location) as desk:
            yield f"{desk.store.name}, on {'PostgreSQL' if desk.store.shared else 'SQLite'}"
            yield f"{desk.login} is {', '.join(desk.roles.mine())}"
            yield f"{desk.customers.count():,} customers, {desk.queue.count():,} open orders"
            yield f"{desk.store.head().seq:,} log entries, which `sigdesk audit verify` checks"
            self._models = desk.models.folder()

    def models(self) -> Iterator[str]:
        from sigdesk.vision.verifier import GPU_ROLE, Verifier

        verifier = Verifier(self._models)
        yield f"{verifier.manifest.folder}: each file has the hash in the manifest"
        score, seconds = _try_on_an_order(verifier)
        devices = verifier.devices()
        for role, device in devices.items():
            why = device.reason or ("no NVIDIA GPU was found" if device.name == "CPU" else "the GPU works")
            why = why if role == GPU_ROLE else "it always does, so that workstations agree"
            yield f"{role} {verifier.versions[role]} runs on {device.name}: {why}"
        yield f"a generated order is located and scored in {1000 * seconds:.0f} ms, at {score:.4f}"
        if any(device.name == "CUDA" for device in devices.values()):
            on_cpu, seconds = _try_on_an_order(Verifier(self._models, device="cpu"))
            yield f"on the CPU that takes {1000 * seconds:.0f} ms, at {on_cpu:.4f}"
            if abs(score - on_cpu) > _GPU_TOLERANCE:
                raise ModelError(
                    "the GPU's score differs from the CPU's: hide it with CUDA_VISIBLE_DEVICES=-1"
                )


def _try_on_an_order(verifier: "Verifier") -> tuple[float, float]:
    """Scores a generated order a few times. Returns its score, and the seconds of the fastest try."""
    import numpy as np

    from sigdesk.samples.pages import make_declaration, make_order
    from sigdesk.samples.people import make_customer, make_payment

    rng = np.random.default_rng(0)
    customer = make_customer(rng)
    order, declaration = make_order(make_payment(rng, customer), rng), make_declaration(customer, rng)
    specimens = verifier.describe_many([box.cut(declaration.image) for box in declaration.boxes])
    times = []
    for _ in range(4):
        start = time.perf_counter()
        found = verifier.locate(order.image)
        score = verifier.compare(order.boxes[0].cut(order.image), specimens).score
        times.append(time.perf_counter() - start)
    if not found or score is None:
        raise ModelError("the models do not find and score the plain signature on a generated order")
    return score, min(times)


def _ocr() -> Iterator[str]:
    from sigdesk.intake.reading.ocr import Ocr
    from sigdesk.samples.sheet import SANS, Sheet

    sheet, account = Sheet(height=60), "0123456789"
    sheet.write(20, 30, account, SANS, 12)
    if not any(account in line.text for line in Ocr().lines(sheet.render())):
        raise ModelError("OCR cannot read a printed account number")
    yield f"rapidocr {metadata.version('rapidocr')} reads a printed account number"


def _start_qt() -> None:
    from sigdesk.ui.app import create_application

    create_application()


def _qt() -> Iterator[str]:
    from sigdesk.cli.window import check_screen

    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        yield "there is no screen here, so only the commands work and Qt is tried without one"
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_screen()
    # In a process of its own, since Qt aborts when it cannot start.
    trial = multiprocessing.get_context("spawn").Process(target=_start_qt, daemon=True)
    trial.start()
    trial.join(_QT_SECONDS)
    if trial.exitcode != 0:
        raise SigdeskError("Qt does not start on this screen; QT_DEBUG_PLUGINS=1 makes it say why")
    yield f"Qt {metadata.version('PySide6-Essentials')} starts"
