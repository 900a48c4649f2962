import shutil
from collections import Counter

import pytest

from sigdesk.demo.study import create_demo_study
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.erase import erase_customer
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import NotAllowed
from sigdesk.errors import SigdeskError
from sigdesk.paths import MODELS
from sigdesk.study.create import add_model, create_study
from sigdesk.study.design import design
from sigdesk.study.raters import open_booklet
from sigdesk.study.report import study_report
from sigdesk.study.settings import StudyError, StudySettings
from sigdesk.study.sources import from_file
from sigdesk.study.storage import load_study, study_names
from tests.study.material import entry, is_same, small_study, write_index


def test_a_study_outlives_its_files_with_its_images_and_scores(desk, tmp_path):
    study = small_study(desk, write_index(tmp_path / "set"), forged=50)
    shutil.rmtree(tmp_path / "set")
    assert load_study(desk, " SMALL ") == study
    scores = {(pair.kind, study.models[0].scores[pair.number].value) for pair in study.pairs}
    assert scores == {("genuine", 0.9), ("forged", 0.5), ("other", 0.1)}
    assert study.models[0].threshold == 0.6
    for rater in study.raters:
        trials = open_booklet(desk, rater.code).trials
        assert [is_same(trial) for trial in trials] == [pair.same for pair in study.order(rater)]


def test_erasing_a_customer_takes_the_pairs_of_a_file_that_names_their_account(local, index):
    customer, settings = add_customer(local, "Harbour Mills", "30"), StudySettings(16, subsets=2, practice=0)
    study = create_study(local, "theirs", from_file(index, has_customers=True), settings)
    erase_customer(local, customer.id)
    others = [pair for pair in study.pairs if "30/" not in pair.origin]
    assert load_study(local, "theirs").pairs == others != study.pairs


def test_the_raters_of_a_subset_get_its_pairs_in_orders_of_their_own(local, index):
    study = small_study(local, index)
    orders = [tuple(pair.number for pair in study.order(rater)) for rater in study.raters]
    assert len(set(orders)) == 6
    assert set(Counter(number for order in orders for number in order).values()) == {3}


def test_a_name_is_used_once_and_a_failure_saves_nothing(local, tmp_path):
    index = write_index(tmp_path / "set")
    small_study(local, index)
    with pytest.raises(StudyError, match="a study 'small' already"):
        small_study(local, index, "Small")
    for file in index.parent.glob("30/*.png"):
        file.write_bytes(b"not an image")
    with pytest.raises(SigdeskError, match=r"\.png"):
        small_study(local, index, "second")
    assert study_names(local) == ["small"]


def test_a_pair_list_gives_its_own_pairs_once_each(local, index):
    lines = ["a,b,same"]
    for n in range(2):
        lines += [f"10/specimen-0.png,10/genuine-{n}.png,1", f"10/specimen-0.png,20/genuine-{n}.png,0"] * 2
    (listed := index.with_name("pairs.csv")).write_text("\n".join(lines))
    study = create_study(local, "listed", from_file(listed), StudySettings(4, 0, subsets=1, practice=0))
    assert {(pair.origin, pair.same) for pair in study.pairs} == {
        (f"{writer}/genuine-{n}.png beside 10/specimen-0.png", writer == 10)
        for writer in (10, 20)
        for n in range(2)
    }
    with pytest.raises(StudyError, match="unstamped, matching: 4 needed, 2 possible"):
        design(from_file(listed).questions, StudySettings(8, 0, subsets=2))


def test_on_the_public_orders_twins_and_data_sets_are_kept_apart(public_data):
    for subset in design(from_file(public_data / "orders" / "index.csv").questions, StudySettings()):
        assert len({choice.question.crop.name.replace("-stamped", "") for choice in subset}) == 60
        for choice in subset:
            writer, specimens = (crop.name.split("/")[0] for crop in (choice.question.crop, choice.specimen))
            assert (writer == specimens) == (choice.question.cell.kind == "genuine")
            assert writer.split("-")[0] == specimens.split("-")[0]


def test_only_an_evaluator_reaches_a_study(team, index):
    study = small_study(team("eve", "evaluator"), index)
    operator = team("otto", "operator")
    for attempt in (
        lambda: small_study(operator, index, "mine"),
        lambda: load_study(operator, "small"),
        lambda: open_booklet(operator, study.raters[0].code),
    ):
        with pytest.raises(NotAllowed):
            attempt()


def test_the_real_models_score_the_demo_study_and_a_further_folder_scores_it_alike(tmp_path):
    with Desk(tmp_path / "desk.sqlite", create=True, threads=1) as desk:
        study = create_demo_study(desk)
        own = {image for pair in study.pairs for image in (pair.specimen_image, pair.questioned_image)}
        assert study.practice
        assert own.isdisjoint(
            image for p in study.practice for image in (p.specimen_image, p.questioned_image)
        )
        report = study_report(add_model(desk, study.name, MODELS, "again"))
        first, second = (
            entry(report, "Accuracy", f"{m}, at these pairs' EER", "Right") for m in ("sigdesk", "again")
        )
        assert first == second
        assert first.value > 0.7
        with pytest.raises(StudyError, match="a model called 'Again' already"):
            add_model(desk, study.name, MODELS, "Again")
