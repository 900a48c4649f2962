import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(*extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][extra] for extra in extras)]
    return [Requirement(line) for lines in lists for line in lines]


@pytest.mark.parametrize(
    ("system", "machine", "runtime"),
    [
        ("linux", "x86_64", "onnxruntime-gpu"),
        ("win32", "AMD64", "onnxruntime-gpu"),
        ("linux", "aarch64", "onnxruntime"),
        ("win32", "ARM64", "onnxruntime"),
        ("darwin", "x86_64", "onnxruntime"),
        ("darwin", "arm64", "onnxruntime"),
    ],
)
def test_each_system_gets_one_onnx_runtime_even_with_the_cuda_extra(system, machine, runtime):
    where = {"sys_platform": system, "platform_machine": machine}
    names = {one.name for one in requirements("cuda") if not one.marker or one.marker.evaluate(where)}
    assert names & {"onnxruntime", "onnxruntime-gpu"} == {runtime}


def test_the_licence_page_names_every_dependency():
    page = (ROOT / "docs" / "licences.md").read_text("utf-8")
    assert [one.name for one in requirements("team", "train") if one.name not in page] == []
