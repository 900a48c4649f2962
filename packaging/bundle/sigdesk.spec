# PyInstaller's recipe; packaging/build_bundle.py runs it.
import importlib.util
import os
import re
import sys
import sysconfig
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

root = Path(SPECPATH).parents[1]
has_cuda = bool(importlib.util.find_spec("nvidia"))

# PyInstaller makes each system's own kind of icon from this.
icon = str(Path(workpath) / "sigdesk.png")
drawing = QImageReader(str(root / "resources" / "icons" / "app.svg"))
drawing.setScaledSize(QSize(256, 256))
assert drawing.read().save(icon), drawing.errorString()

# Commands and screens load by name, which PyInstaller cannot follow.
modules = [
    ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for file in (root / "sigdesk").rglob("*.py")
]
python_licences = [
    file for folder in (sys.base_prefix, sysconfig.get_path("stdlib")) for file in Path(folder).glob("LICENSE*")
]

analysis = Analysis(
    [str(root / "sigdesk" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=[*modules, "rapidocr", "matplotlib.backends.backend_svg"],
    excludes=[
        *("torch", "onnxscript", "huggingface_hub", "sympy", "pytest", "hypothesis", "mypy"),
        *("tkinter", "readline", "pkg_resources", "PySide6.QtNetwork"),
        # sigdesk uses only one model file of rapidocr, and none of its code.
        *("rapidocr.main", "rapidocr.utils.download_models", "rapidocr.utils.load_image", "rapidocr.utils.vis_res"),
    ],
    binaries=collect_dynamic_libs("nvidia", search_patterns=["*.dll", "lib*.so*"]) if has_cuda else [],
    datas=[
        (icon, "."),
        (str(root / "models"), "sigdesk/_bundled/models"),
        (str(root / "resources"), "sigdesk/_bundled/resources"),
        *collect_data_files("rapidocr", includes=["models/*_det_*"]),
        *collect_data_files("stdnum"),
        # The licences.
        *copy_metadata("sigdesk", recursive=True),
        *collect_data_files("onnxruntime", includes=["LICENSE", "ThirdPartyNotices.txt"]),
        *((str(file), "python-licence") for file in python_licences),
    ],
)

# Every Linux desktop has the other libraries, and its own copies suit its drivers and fonts.
analysis.exclude_system_libraries(
    [f"lib{name}*" for name in "xcb- xkbcommon ssl crypto sqlite3 ffi bz2 lzma expat uuid".split()]
)
unused = "providers_tensorrt|opencv_videoio|opengl32sw|qgtk3|qvnc|qtuiotouch|eglfs|Qt6Network"
unused += "" if has_cuda else "|providers_cuda|cudart|cublas|curand|cudnn"
binaries, datas = (
    [entry for entry in entries if not re.search(unused, entry[0], re.IGNORECASE)]
    for entries in (analysis.binaries, analysis.datas)
)

code = PYZ(analysis.pure)
# On Windows one program cannot both print to a terminal and open without one.
consoles = {"sigdesk": True} | ({"sigdesk-window": False} if os.name == "nt" else {})
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
COLLECT(*programs, binaries, datas, name="sigdesk")
