"""`sigdesk [FILE...]`: opens the window."""

import argparse
import ctypes
import os
import sys
from pathlib import Path

from sigdesk.errors import SigdeskError

# Each library that Qt loads from a Linux system, and the Debian package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="orders to add and open")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    for file in arguments.files:
        if not file.exists():
            raise SigdeskError(f"{file} is neither a file nor a command; `sigdesk --help` lists the commands")
    check_screen()
    from sigdesk.documents.renderer import Renderer

    with Renderer() as renderer:
        renderer.start()  # It loads while Qt does.
        from sigdesk.ui import app

        return app.run(arguments.desk, arguments.files, renderer)


def check_screen() -> None:
    """Raises an error that says why no window can open here. Qt would just abort the process."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    libraries = QT_LIBRARIES | (X11_LIBRARIES if platform == "xcb" else {})
    if missing := [package for library, package in libraries.items() if not _loads(library)]:
        raise SigdeskError(f"the window lacks system libraries: sudo apt-get install {' '.join(missing)}")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise SigdeskError("there is no screen to open the window on: DISPLAY is not set")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
