import shutil

from sigdesk.cli.main import main
from sigdesk.desk.desk import Desk
from sigdesk.paths import MODELS


def test_a_sound_machine_passes_and_each_model_has_its_device(tmp_path, capsys):
    Desk(tmp_path / "desk.sqlite", create=True).close()
    assert main(["doctor", "--desk", str(tmp_path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if " runs on " in line] == ["locator", "cleaner", "verifier"]


def test_it_names_every_problem_and_makes_no_desk(tmp_path, monkeypatch, capsys):
    models = shutil.copytree(MODELS, tmp_path / "models")
    (models / "cleaner.onnx").write_bytes(b"something else")
    monkeypatch.setattr("sigdesk.vision.verifier.MODELS", models)
    monkeypatch.setenv("QT_QPA_PLATFORM", "no-such-platform")
    assert main(["doctor", "--desk", str(tmp_path / "missing" / "desk.sqlite")]) == 1
    report = capsys.readouterr().out
    assert all(words in report for words in ("no desk", "cleaner.onnx was altered", "Qt does not start"))
    assert not (tmp_path / "missing").exists()
