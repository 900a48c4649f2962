import os
import subprocess
import sys
from pathlib import Path

from sigdesk.cli.main import expand_wildcards, parse
from sigdesk.desk.actions.customers import add_customer


def test_wildcards_stand_for_files_as_on_windows(tmp_path):
    for name in ("b [1].png", "a [1].png", "c.png"):
        (tmp_path / name).touch()
    arguments = parse(["verify", "order.pdf", "--specimen", str(tmp_path / "? [1].*"), "none*.png"])
    expand_wildcards(arguments)
    assert [*map(Path, arguments.specimen)] == [
        tmp_path / "a [1].png",
        tmp_path / "b [1].png",
        Path("none*.png"),
    ]


def test_a_pipe_gets_utf_8_whatever_the_code_page(desk):
    add_customer(desk, "Şahin 商事", "1234")
    command = [sys.executable, "-m", "sigdesk", "customers", "find", "1234", "--desk", desk.location]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Şahin 商事" in printed.decode()
