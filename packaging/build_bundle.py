"""Builds dist/sigdesk, a folder that runs without Python, for the system that this runs on."""

import os
import shutil
import tempfile
from pathlib import Path

from environment import ROOT, program, run, set_up

RECIPE, BUNDLE = ROOT / "packaging" / "bundle", ROOT / "dist" / "sigdesk"

if __name__ == "__main__":
    set_up(["bundle", "team"], [{"apt-get": "binutils", "dnf": "binutils"}])
    run(program("pyinstaller"), "--noconfirm", "--log-level", "WARN", RECIPE / "sigdesk.spec", cwd=ROOT)
    shutil.copy(RECIPE / ("add-to-menu.cmd" if os.name == "nt" else "add-to-menu.sh"), BUNDLE)
    shutil.copy(ROOT / "docs" / "licences.md", BUNDLE)
    with tempfile.TemporaryDirectory() as folder:
        sigdesk, desk = BUNDLE / "sigdesk", ("--desk", Path(folder) / "demo.sqlite")
        run(sigdesk, "demo", "--no-window", *desk)
        run(sigdesk, "doctor", *desk)
        run(sigdesk, "demo", "--files", folder)
        run(sigdesk, "verify", "order.pdf", "--specimen", "declaration.pdf", cwd=folder)
    print(f"The bundle is {BUNDLE}")
