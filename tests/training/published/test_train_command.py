import subprocess
import sys
from dataclasses import replace

from sigdesk.cli.main import main
from sigdesk.training.recipes import Job


def without_torch(*words):
    script = "import sys; sys.modules['torch'] = None; from sigdesk.cli.main import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-c", script, "train", *words], capture_output=True, text=True)


def test_without_torch_the_names_are_listed_and_training_says_what_to_install(tmp_path):
    published = {"cyclegan", "vgg16", "resnet50", "knn", "difference-cnn", "siamese"}
    assert set(without_torch("--list").stdout.splitlines()) > published
    refused = without_torch("knn", "--out", tmp_path / "out")
    assert refused.returncode == 1
    assert "sigdesk[train]" in refused.stderr


def test_a_folder_in_use_is_never_written_over(tmp_path, capsys):
    (tmp_path / "cleaner.onnx").write_text("precious")
    assert main(["train", "cleaner", "--out", str(tmp_path)]) == 1
    assert "not empty" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_run_resumes_only_its_own_checkpoints(tmp_path):
    job = Job("vgg16", tmp_path, steps=10)
    assert replace(job, steps=20).checkpoints == job.checkpoints != replace(job, images="raw").checkpoints
