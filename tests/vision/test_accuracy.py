"""The shipped files keep their figures on the public data."""

import json

from sigdesk.cli.main import main


def test_tobacco_pairs(public_data, capsys):
    assert main(["evaluate", str(public_data / "tobacco" / "pairs.csv"), "--only", "pairs", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["protocols"]["pairs"]
    assert figures["eer"] <= 0.05
