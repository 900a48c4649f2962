"""Run by an installed sigdesk's Python: checks the machine, verifies an order and opens the demo."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import sigdesk
from sigdesk.cli.main import main
from sigdesk.samples import files
from sigdesk.samples.pages import make_declaration, make_order
from sigdesk.samples.people import make_customer, make_payment


def verify(order, declaration):
    Path("order.pdf").write_bytes(files.scanned_pdf([order.image]))
    command = [sys.executable, "-m", "sigdesk", "verify", "order.pdf", "--json"]
    for number, box in enumerate(declaration.boxes):
        Path(f"{number}.jpg").write_bytes(files.jpeg(box.cut(declaration.image)))
        command += ["--specimen", f"{number}.jpg"]
    return json.loads(subprocess.check_output(command))


def titles_of_demo_windows():
    titles = []

    def look_and_close():
        titles.extend(window.windowTitle() for window in application.topLevelWidgets() if window.isVisible())
        application.closeAllWindows()

    application = QApplication([])
    QTimer.singleShot(5000, look_and_close)
    assert main(["demo", "--desk", "demo"]) == 0
    return titles


if __name__ == "__main__":
    assert Path(sigdesk.__file__).is_relative_to(sys.prefix), "this is the checkout, not the wheel"
    assert importlib.util.find_spec("torch") is None, "the wheel must not bring torch"
    assert main(["doctor"]) == 0
    rng = np.random.default_rng(0)
    customer, stranger = make_customer(rng), make_customer(rng)
    order = make_order(make_payment(rng, customer), rng, stamped=True)
    own, other = (verify(order, make_declaration(signer, rng)) for signer in (customer, stranger))
    assert own["score"] > other["score"] and other["band"] != "match", (own, other)
    titles = titles_of_demo_windows()
    assert any("sigdesk" in title for title in titles), titles
    print("The installed wheel verifies an order and opens the demo.")
