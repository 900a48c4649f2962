"""Builds the wheel from the last commit's git URL, installs it away from the checkout, and uses it."""

import os
import shutil
import tempfile
from pathlib import Path

from environment import ROOT, pip_install, program, run

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        environment = work / "environment"
        source = f"git+{ROOT.as_uri()}"
        run(program("python"), "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work, source)
        pip_install("--quiet", "--no-compile", *work.glob("sigdesk-*.whl"), environment=environment)
        trial = shutil.copy(ROOT / "packaging" / "try_installed.py", work)
        settings = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "SIGDESK_DESK": str(work / "desk")}
        run(program("python", environment), trial, cwd=work, env=settings)
