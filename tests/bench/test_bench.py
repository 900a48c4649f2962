import json

import psutil
import pytest

from sigdesk.bench import paper
from sigdesk.bench.harness import Figure, latency, memory, rate, run_command
from sigdesk.cli.main import main
from sigdesk.errors import SigdeskError


def test_a_target_is_a_ceiling_for_a_time_and_a_floor_for_a_rate():
    assert latency("slow", [0.01] * 90 + [0.2] * 10, 50, percentile=95) == Figure(
        "slow", 200, "ms", 50, "95th percentile of 100"
    )
    assert (latency("quick", [0.04], 50).met, latency("slow", [0.06], 50).met) == (True, False)
    assert (rate("quick", 12, 2, 5).met, rate("slow", 8, 2, 5).met, rate("free", 8, 2).met) == (
        True,
        False,
        None,
    )


def test_a_command_is_watched_and_one_that_fails_gives_no_figure(tmp_path):
    held = []
    run_command("--version", watch=lambda process: held.append(memory(process)))
    assert 0 < held[0] < psutil.Process().memory_info().rss / 1e6
    with pytest.raises(SigdeskError, match="no desk"):
        run_command("export", "close", "--desk", tmp_path / "missing")


def test_the_papers_networks_have_the_published_shapes():
    assert paper.generator()().shape == (1, 3, 256, 256)
    assert paper.vgg16()().shape == (1, 4096)


def test_a_suite_runs_and_prints_only_json(capfd):
    assert main(["bench", "models", "--quick", "--json"]) == 0
    figures = {figure["name"]: figure for figure in json.loads(capfd.readouterr().out)["figures"]}
    ours, theirs = (
        figures["Clean, describe and compare one crop"],
        figures["The paper's generator and VGG-16 on one crop"],
    )
    assert figures["Faster than the paper's networks"]["value"] == pytest.approx(
        theirs["value"] / ours["value"]
    )


def test_an_unknown_suite_is_named(capsys):
    assert main(["bench", "modles"]) == 1
    assert "choose from models" in capsys.readouterr().err
