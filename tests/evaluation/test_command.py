import json
import re
import shutil
import subprocess
import sys

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.install_models import roll_back_models
from sigdesk.desk.desk import Desk
from sigdesk.evaluation import robustness
from sigdesk.evaluation.labels import read_labels
from sigdesk.evaluation.trials import Scorer, Trials
from sigdesk.paths import MODELS
from sigdesk.reports import evaluation as report
from sigdesk.vision.manifest import Manifest
from tests.evaluation.generated import write_signatures


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_signatures(tmp_path_factory.mktemp("data") / "plain", ["val"] * 2 + ["test"] * 4, 5, 1)


@pytest.fixture(scope="module")
def orders(plain):
    folder = plain.parent.with_name("<b>orders" if sys.platform != "win32" else "orders")
    assert main(["evaluate", str(plain), "--split", "val", "--each", "1", "--compose", str(folder)]) == 0
    return folder / "index.csv"


def evaluate(capsys, *words):
    capsys.readouterr()
    assert main(["evaluate", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_sample_of_each_writers_signatures_can_be_evaluated(plain, capsys):
    figures = evaluate(capsys, plain, "--split", "val", "--each", 1, "--only", "bands", "--others", 1)
    assert figures["bands"]


def test_every_part_is_measured_and_reported(orders, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(robustness, "_COPIED", 2)
    monkeypatch.setattr(robustness, "_DRIFTING", 1)
    monkeypatch.setattr(report, "_WORST", 1)
    figures = evaluate(capsys, orders, "--html", tmp_path / "report.html")
    assert [name for name in figures["protocols"] if "setup" in name] == [f"setup-{n}" for n in range(1, 6)]
    others = figures["protocols"]["others-unstamped"]
    assert (others["matching"], others["non_matching"]) == (6, 6)
    assert others["interval"][0] <= others["eer"] <= 0.2
    assert figures["bands"]["several"]["shares"]["other"]["match"] == 0
    assert figures["cleaner"]["all"]["kept"] > 0.8
    assert figures["cleaner"]["all"]["added_pixels"] == 0
    assert figures["copies"]["copies, colour"]["flagged"] > 0.8
    assert figures["drift"]["as given"]["mean_move"] == 0 < figures["drift"]["100 dpi"]["mean_move"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("ROC", "DET", "The worst errors", "Setup 5"))
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:"}
    assert "<b>orders" not in page


def test_the_control_finds_a_leak_that_preprocessing_takes_out(plain, verifier):
    control = robustness.control_figures(Trials(read_labels(plain, "test")), Scorer(verifier))
    assert control["as given"]["paper"] < 0.25
    assert control["after preprocessing"]["paper"] == pytest.approx(0.5)
    assert control["after preprocessing"]["ink"] == pytest.approx(0.5)


def test_a_blank_crop_in_a_pair_list_counts_as_the_lowest_score_and_torch_stays_out(plain):
    PIL.Image.new("L", (300, 100), 255).save(plain.with_name("blank.png"))
    pairs = plain.with_name("pairs.csv")
    pairs.write_text(
        "a,b,same\n0-0.jpg,0-1.jpg,1\n0-0.jpg,blank.png,1\n0-0.jpg,1-0.jpg,0\n0-1.jpg,1-0.jpg,0\n"
    )
    script = "import sys; sys.modules['torch'] = None; from sigdesk.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "evaluate", pairs, "--only", "pairs", "--json"]
    rates = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["protocols"]["pairs"]
    assert (rates["eer"], rates["unscorable"]) == (0.5, 0.25)


def test_calibrating_a_desk_is_its_own_and_can_be_rolled_back(plain, tmp_path, capsys):
    Desk(tmp_path / "desk", create=True).close()
    figures = evaluate(
        capsys,
        plain,
        "--others",
        3,
        "--calibrate",
        "desk",
        "--desk",
        tmp_path / "desk",
        "--html",
        tmp_path / "new.html",
    )
    page = (tmp_path / "new.html").read_text(encoding="utf-8")
    assert all(
        text in page for text in ("The current bands against", "too few skilled forgeries", "--others 3")
    )
    assert sum(figures["tested"]["one"]["genuine"].values()) == pytest.approx(1)
    with Desk(tmp_path / "desk") as desk:
        calibration = desk.verifier.calibration
        assert calibration.own_data
        assert calibration.thresholds != Manifest.load(MODELS).calibration.thresholds
        roll_back_models(desk)
        assert not desk.verifier.calibration.own_data


def test_swapped_labels_and_a_preview_change_no_bands(plain, tmp_path, capsys):
    models = shutil.copytree(MODELS, tmp_path / "models")
    rows = [line.split(",") for line in plain.read_text().splitlines()[1:]]
    kinds = ["specimen", "forged", "forged", "forged", "forged", "genuine"] * 6
    swapped = plain.with_name("swapped.csv")
    lines = (f"{row[0]},{row[2]},{kind}" for row, kind in zip(rows, kinds, strict=True))
    swapped.write_text("\n".join(["file,writer,kind", *lines]))
    words = ["--others", "5", "--calibrate", "models", "--models", str(models)]
    assert main(["evaluate", str(swapped), *words]) == 1
    assert "labels are not swapped" in capsys.readouterr().err
    assert evaluate(capsys, plain, *words, "--preview", "--most-forged", "2,5%")["limits"]["forged"] == 0.025
    assert Manifest.load(models).calibration == Manifest.load(MODELS).calibration


def test_an_index_may_name_whole_pages(plain, tmp_path, capsys):
    lines = ["file,writer,kind"]
    for writer in "01":
        with PIL.Image.open(plain.with_name(f"{writer}-1.jpg")) as crop:
            page = PIL.Image.new("L", (1654, 2339), crop.getpixel((0, 0)))
            page.paste(crop, (900, 1700))
        for top in range(200, 1200, 90):
            PIL.ImageDraw.Draw(page).text(
                (200, top), "Please pay the amount below today. " * 2, 0, font_size=34
            )
        page.save(tmp_path / f"{writer}.pdf", resolution=200)
        lines += [f"{plain.with_name(f'{writer}-0.jpg')},{writer},specimen", f"{writer}.pdf,{writer},genuine"]
    (tmp_path / "pages.csv").write_text("\n".join(lines))
    rates = evaluate(capsys, tmp_path / "pages.csv", "--only", "others")["protocols"]["others-unstamped"]
    assert (rates["eer"], rates["unscorable"], rates["fnmr_at_mismatch"]) == (0, 0, 0)


def test_pen_movements_are_drawn_and_composed(tmp_path):
    turns = np.linspace(0, 20, 150)
    points = np.c_[
        40 * turns + 90 * np.sin(turns), 120 * np.cos(turns), turns * 100, np.where(turns < 9, 30, 50)
    ]
    points[70, 3] = 0
    steps = np.diff(points.astype(int), axis=0, prepend=0)
    np.savez(tmp_path / "pen.npz", steps=np.vstack([steps, steps]))
    (tmp_path / "index.csv").write_text(
        "file,start,count,set,writer\npen.npz,0,150,a-b,1\npen.npz,150,150,a-b,1"
    )
    assert main(["evaluate", str(tmp_path / "index.csv"), "--compose", str(tmp_path / "orders")]) == 0
    orders = read_labels(tmp_path / "orders" / "index.csv").signatures
    assert [(one.dataset, one.kind) for one in orders] == [("a-b", "specimen"), *[("a-b", "genuine")] * 2]
    assert 0.01 < np.mean(orders[0].read() < 180) < 0.2


def test_recording_keeps_a_folders_thresholds_and_too_few_writers_change_nothing(orders, tmp_path, capsys):
    models = shutil.copytree(MODELS, tmp_path / "models")
    figures = evaluate(capsys, orders, "--models", models, "--only", "bands", "--record")
    assert main(["evaluate", str(orders), "--models", str(models), "--calibrate", "models"]) == 1
    assert "too few signatures" in capsys.readouterr().err
    calibration = Manifest.load(models).calibration
    assert calibration.tested["one"] == figures["bands"]["one"]["shares"]
    assert calibration.thresholds == Manifest.load(MODELS).calibration.thresholds


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "cleaner"], "nothing to measure"),
        (["--split", "train"], "no rows in the split"),
        (["--calibrate", "models"], "--models"),
        (["--preview"], "go with --calibrate"),
        (["--html", "nowhere/report.html"], "does not exist"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(plain, capsys, words, cause):
    assert main(["evaluate", str(plain), *words]) == 1
    assert cause in capsys.readouterr().err
