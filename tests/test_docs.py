"""The manual's examples work.

`sh` and `python` blocks run, page by page, beside the generated files and on a copy of the demo desk.
A block fenced as `csv NAME` is saved under that name first. `bash` blocks need a screen, a server, data or
much time, so their commands are only parsed.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sigdesk.cli.main import main, parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*.md"))]


def blocks(page, *kinds):
    found = re.findall(r"^ *```(\w+) ?(\S*)\n(.*?)^ *```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [block for block in found if block[0] in kinds]


def pages_with(*kinds):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, *kinds)], ids=lambda page: page.name
    )


@pytest.fixture(scope="module")
def demo_folder(demo_desk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--files", str(folder)]) == 0
    desk = shutil.copy(demo_desk, folder / "demo.sqlite")
    # An example would otherwise prepare them with OCR. The command lowers its process's priority for good.
    subprocess.check_call([sys.executable, "-m", "sigdesk", "orders", "prepare", "--no-ocr", "--desk", desk])
    return folder


@pytest.mark.skipif(os.name == "nt", reason="the examples are written for a POSIX shell")
@pages_with("sh", "python")
def test_examples_run(page, demo_folder, tmp_path):
    folder = shutil.copytree(demo_folder, tmp_path / "work")
    settings = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "SIGDESK_DESK": str(folder / "demo.sqlite"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
    }
    for kind, name, code in blocks(page, "sh", "python", "csv"):
        if kind != "csv":
            command = ["bash", "-eo", "pipefail"] if kind == "sh" else [sys.executable]
            done = subprocess.run(
                [*command, "-c", code], cwd=folder, env=settings, capture_output=True, timeout=300
            )
            assert done.returncode == 0, f"{code}\n{done.stderr.decode()}"
        elif name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(code, "utf-8")


def test_the_other_commands_parse():
    code = "".join(block[2] for page in PAGES for block in blocks(page, "bash")).replace("\\\n", " ")
    commands = re.findall(r"^ *(?:\S*/)?sigdesk( [^|>&;\n]*)?$", re.sub(r" +#.*", "", code), re.MULTILINE)
    assert commands
    for command in commands:
        assert callable(parse(shlex.split(command)).run), command


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_is_current():
    writer = runpy.run_path(ROOT / "packaging" / "write_commands.py")
    assert writer["PAGE"].read_text("utf-8") == writer["page"](), "run: python packaging/write_commands.py"
