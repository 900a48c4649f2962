import json
import re
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sigdesk.study.create import create_study
from sigdesk.study.exchange import NeedsConsent, export_package, import_answers
from sigdesk.study.package import answers_path, open_package, read_answers
from sigdesk.study.settings import Settings, StudyError
from sigdesk.study.sources import from_file
from sigdesk.study.storage import load_study
from tests.study.material import NOON, rate, rate_on, small_study


@pytest.fixture
def package(local, index, tmp_path):
    small_study(local, index)
    export_package(local, "small", 1, tmp_path / "one.zip")
    return tmp_path / "one.zip"


def test_a_package_holds_crops_under_random_names_and_nothing_else(package, local):
    with zipfile.ZipFile(package) as opened:
        names, contents = opened.namelist(), json.loads(opened.read("package.json"))
    assert len(names) == 17
    assert all(re.fullmatch(r"[0-9a-f]{16}\.png", name) for name in names[1:])
    assert set(contents) == {"format", "code", "assisted", "practice", "trials", "answered"}
    assert {tuple(trial) for trial in contents["trials"]} == {("alias", "specimen", "questioned")}
    assert load_study(local, "small").id.encode() not in package.read_bytes()
    assert local.store.value("SELECT subject FROM log ORDER BY seq DESC") == "study-package"


def test_answers_resume_elsewhere_and_importing_twice_changes_nothing(package, local):
    rate(open_package(package), count=3)
    assert import_answers(local, answers_path(package)).new == 3
    resumed = open_package(package)
    assert len(resumed.answered) == 3
    rate(resumed)
    assert import_answers(local, answers_path(package)).new == 5
    head, study = local.store.head(), load_study(local, "small")
    assert str(import_answers(local, answers_path(package))).endswith("0 new, 8 already here.")
    assert (local.store.head(), load_study(local, "small")) == (head, study)
    truth = {pair.number: pair.same for pair in study.pairs}
    assert [rating.answer.same == truth[rating.pair] for rating in study.ratings] == [True] * 8


def test_an_answer_on_the_desk_stands_against_the_file(package, local):
    rate_on(local, load_study(local, "small").raters[0], count=2)
    rate(open_package(package), wrong=1)
    imported = import_answers(local, answers_path(package))
    assert (imported.new, imported.known, imported.conflicting) == (6, 2, 1)


def test_wrong_files_are_refused_by_name(package, local, tmp_path):
    rate(open_package(package), count=1)
    answers = answers_path(package)
    with pytest.raises(StudyError, match=r"is the package: its answers are in one\.answers\.json"):
        import_answers(local, package)
    export_package(local, "small", 2, package)
    with pytest.raises(StudyError, match="another rater's answers"):
        open_package(package)
    first, second = (rater.code for rater in load_study(local, "small").raters[:2])
    answers.write_text(answers.read_text().replace(first, second))
    with pytest.raises(StudyError, match="never rater 2's"):
        import_answers(local, answers)
    package.write_bytes(package.read_bytes()[:500])
    with pytest.raises(StudyError, match=r"one\.zip is not a rater's package"):
        open_package(package)
    assert not load_study(local, "small").ratings


@settings(max_examples=60, derandomize=True, suppress_health_check=list(HealthCheck), deadline=None)
@given(
    st.sampled_from(["same", "confidence", "seconds", "rated_at"]),
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5) | st.just([]),
)
def test_an_edited_answer_is_refused_or_sound(tmp_path, field, value):
    answer = {"same": True, "confidence": None, "seconds": 1, "rated_at": NOON} | {field: value}
    (path := tmp_path / "a.json").write_text(json.dumps({"format": 1, "code": "x", "answers": {"a": answer}}))
    try:
        read = read_answers(path)[1]["a"]
    except StudyError:
        return
    assert isinstance(read.same, bool)
    assert read.confidence in (None, 1, 2, 3)
    assert 0 <= read.seconds <= 10**7


def customers_study(desk, index):
    create_study(desk, "bank", from_file(index, has_customers=True), Settings(8, subsets=1, practice=0))


def test_on_a_local_desk_its_user_approves_customers_signatures(local, index, tmp_path):
    customers_study(local, index)
    with pytest.raises(NeedsConsent):
        export_package(local, "bank", 1, tmp_path / "one.zip")
    assert not (tmp_path / "one.zip").exists()
    export_package(local, "bank", 1, tmp_path / "one.zip", approved=True)
    assert len(open_package(tmp_path / "one.zip").trials) == 8


def test_on_a_team_desk_a_second_person_approves_each_package(team, index, tmp_path):
    evaluator, supervisor = team("eve", "evaluator"), team("sue", "supervisor")
    customers_study(evaluator, index)
    for _ in range(2):
        with pytest.raises(StudyError, match="has been asked to approve"):
            export_package(evaluator, "bank", 1, tmp_path / "one.zip", approved=True)
    (request,) = supervisor.approvals.waiting()
    assert not (tmp_path / "one.zip").exists()
    supervisor.approvals.approve(request.id)
    export_package(evaluator, "bank", 1, tmp_path / "one.zip")
    assert len(open_package(tmp_path / "one.zip").trials) == 8
    with pytest.raises(StudyError, match="has been asked to approve"):
        export_package(evaluator, "bank", 2, tmp_path / "two.zip")
