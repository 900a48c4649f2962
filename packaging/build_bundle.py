"""Builds dist/sigdesk, a folder that runs without Python, for the system that this runs on."""

import os
import shutil
import tempfile

from environment import ROOT, program, run, set_up

RECIPE, BUNDLE = ROOT / "packaging" / "bundle", ROOT / "dist" / "sigdesk"
# Between them, these load the libraries that are imported only when needed.
TRIAL = (
    "demo --no-window",
    "doctor",
    "demo --files .",
    "verify order.pdf --specimen declaration.pdf",
    "export decisions --out decisions.xlsx",
    "study report demo --out report.html",
)

if __name__ == "__main__":
    set_up(["bundle", "team"], [{"apt-get": "binutils", "dnf": "binutils"}])
    run(program("pyinstaller"), "--noconfirm", "--log-level", "WARN", RECIPE / "sigdesk.spec", cwd=ROOT)
    shutil.copy(RECIPE / ("add-to-menu.cmd" if os.name == "nt" else "add-to-menu.sh"), BUNDLE)
    if os.name != "nt":
        (BUNDLE / "sigdesk-window").symlink_to("sigdesk")
    shutil.copy(ROOT / "docs" / "licences.md", BUNDLE)
    with tempfile.TemporaryDirectory() as folder:
        for command in TRIAL:
            run(BUNDLE / "sigdesk", *command.split(), "--desk", "demo.sqlite", cwd=folder)
    print(f"The bundle is {BUNDLE}")
