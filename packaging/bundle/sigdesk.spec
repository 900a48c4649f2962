# PyInstaller's recipe; packaging/build_bundle.py runs it.
import importlib.util
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata
from PySide6.QtGui import QImageReader
from PySide6.QtCore import QSize

root = Path(SPECPATH).parents[1]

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

analysis = Analysis(
    [str(root / "sigdesk" / "__main__.py")],
    pathex=[str(root)],
    hiddenimports=[*modules, "rapidocr.main", "matplotlib.backends.backend_svg"],
    excludes=["torch", "onnxscript", "huggingface_hub", "sympy", "tkinter", "pytest", "hypothesis", "mypy"],
    binaries=collect_dynamic_libs("nvidia", search_patterns=["*.dll", "lib*.so*"])
    if importlib.util.find_spec("nvidia")
    else [],
    datas=[
        (icon, "."),
        (str(root / "models"), "sigdesk/_bundled/models"),
        (str(root / "resources"), "sigdesk/_bundled/resources"),
        *collect_data_files("rapidocr"),
        *collect_data_files("stdnum"),
        *copy_metadata("sigdesk", recursive=True),  # with each library's licence
    ],
)
code = PYZ(analysis.pure)
# On Windows one program cannot both print to a terminal and open without one.
programs = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("sigdesk", True), ("sigdesk-window", False))
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="sigdesk")
