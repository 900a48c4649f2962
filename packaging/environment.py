"""Makes the checkout's virtual environment, .venv, and installs what the system lacks. Safe to repeat."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"

QT_LIBRARIES = {
    "apt-get": "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 fonts-dejavu-core "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0",
    "dnf": "libglvnd-egl libglvnd-glx glib2 fontconfig dbus-libs libxkbcommon dejavu-sans-fonts "
    "xcb-util-cursor xcb-util-wm xcb-util-keysyms libxkbcommon-x11",
}
TEST_PROGRAMS = {
    "apt-get": "postgresql git gettext chromium",
    "dnf": "postgresql-server postgresql-contrib git gettext",
}


def run(*command, **options):
    """Runs a command, and ends this script if it fails. The command has said why."""
    words = [str(word) for word in command]
    status = subprocess.run(words, check=False, **options).returncode
    if status:
        sys.exit(f"Stopped: `{' '.join(words)}` ended with status {status}.")


def program(name, environment=ENVIRONMENT):
    return environment / ("Scripts" if os.name == "nt" else "bin") / name


def _installed(manager):
    """The names of the system's packages, and the names that they stand in for."""
    if manager == "dnf":
        return set(subprocess.check_output(["rpm", "-qa", "--qf", "%{NAME} "], text=True).split())
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package} ${Provides}\n"]
    rows = [row.replace(",", " ").split() for row in subprocess.check_output(query, text=True).splitlines()]
    return {name for row in rows if row[0] == "installed" for name in row[1:]}


def install_system_packages(*lists):
    """Installs what Linux lacks. Each list gives the packages' names for each package manager."""
    if sys.platform != "linux":
        return
    manager = next(filter(shutil.which, QT_LIBRARIES), None)
    if manager is None:
        print("Install Qt's libraries yourself if the window fails. On Debian:", QT_LIBRARIES["apt-get"])
        return
    wanted = [name for names in lists for name in names[manager].split()]
    if manager == "apt-get" and not importlib.util.find_spec("ensurepip"):
        wanted.append(f"python3.{sys.version_info.minor}-venv")
    missing = sorted(set(wanted) - _installed(manager))
    if not missing:
        return
    print("Installing system packages:", *missing, flush=True)
    if os.geteuid() and not shutil.which("sudo"):
        sys.exit(f"Ask an administrator to run: {manager} install {' '.join(missing)}")
    as_root = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", manager]
    if manager == "apt-get":
        run(*as_root, "update", "-qq")
    run(*as_root, "install", "-y", "-q", *missing)


def has_nvidia_gpu():
    """Asks nvidia-smi, which comes with the driver. CUDA is of no use without the driver."""
    tool = shutil.which("nvidia-smi")
    return bool(tool) and b"GPU" in subprocess.run([tool, "-L"], capture_output=True, check=False).stdout


def pip_install(*arguments, environment=ENVIRONMENT):
    if not program("pip.exe" if os.name == "nt" else "pip", environment).exists():
        run(sys.executable, "-m", "venv", environment)
    run(program("python", environment), "-m", "pip", "install", "--constraint", CONSTRAINTS, *arguments)


def set_up(extras=(), system_packages=()):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"sigdesk needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    install_system_packages(QT_LIBRARIES, *system_packages)
    extras = [*extras, *(["cuda"] if has_nvidia_gpu() else [])]
    print(f"Installing sigdesk in {ENVIRONMENT}. The first time, this takes a few minutes.", flush=True)
    pip_install("--quiet", "--editable", f"{ROOT}[{','.join(extras)}]" if extras else ROOT)
