import json
import re
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sigdesk.desk.actions.approve import approve
from sigdesk.study.create import create_study
from sigdesk.study.exchange import NeedsApproval, export_package, export_packages, import_answers
from sigdesk.study.package import answers_path, open_package, read_answers
from sigdesk.study.raters import replace_rater
from sigdesk.study.records import Participant
from sigdesk.study.settings import StudyError, StudySettings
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
    assert set(contents) == {
        "format",
        "code",
        "assisted",
        "consent",
        "instructions",
        "participant",
        "practice",
        "trials",
        "answered",
    }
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
        read = read_answers(path).answers["a"]
    except StudyError:
        return
    assert isinstance(read.same, bool)
    assert read.confidence in (None, 1, 2, 3)
    assert 0 <= read.seconds <= 10**7


def customers_study(desk, index):
    create_study(desk, "bank", from_file(index, has_customers=True), StudySettings(8, subsets=1, practice=0))


def test_on_a_local_desk_its_user_approves_customers_signatures(local, index, tmp_path):
    customers_study(local, index)
    with pytest.raises(NeedsApproval):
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
    approve(supervisor, request.id)
    export_package(evaluator, "bank", 1, tmp_path / "one.zip")
    assert len(open_package(tmp_path / "one.zip").trials) == 8
    with pytest.raises(StudyError, match="has been asked to approve"):
        export_package(evaluator, "bank", 2, tmp_path / "two.zip")


def test_one_approval_covers_all_packages_but_no_later_rater(team, index, tmp_path):
    evaluator, supervisor, folder = team("eve", "evaluator"), team("sue", "supervisor"), tmp_path / "out"
    customers_study(evaluator, index)
    for attempt in (
        lambda: export_package(evaluator, "bank", 1, tmp_path / "one.html"),
        lambda: export_packages(evaluator, "bank", folder, approved=True),
    ):
        with pytest.raises(StudyError, match="has been asked to approve"):
            attempt()
    assert not (folder.exists() or (tmp_path / "one.html").exists())
    approve(supervisor, next(r.id for r in supervisor.approvals.waiting() if "1 to 3" in r.summary))
    assert [path.name for path in export_packages(evaluator, "bank", folder)] == [
        f"rater-{number}.html" for number in (1, 2, 3)
    ]
    export_package(evaluator, "bank", 2, tmp_path / "two.zip")
    replace_rater(evaluator, "bank", 3)
    with pytest.raises(StudyError, match="has been asked to approve"):
        export_packages(evaluator, "bank", folder)


def test_packages_overwrite_only_packages(local, index, tmp_path):
    rate_on(local, small_study(local, index, per_pair=1).raters[0])
    for _ in range(2):
        assert export_packages(local, "small", tmp_path) == [tmp_path / "rater-2.html"]
    with pytest.raises(StudyError, match="holds no answers"):
        import_answers(local, tmp_path / "rater-2.html")
    (tmp_path / "rater-2.html").write_text("<p>My notes")
    with pytest.raises(StudyError, match="is not a package"):
        export_packages(local, "small", tmp_path)


def test_consent_experience_and_checks_come_back_with_the_answers(local, index, tmp_path):
    small_study(local, index, consent="May we?", checks=2)
    export_package(local, "small", 1, package := tmp_path / "one.zip")
    booklet = open_package(package)
    assert booklet.needs_consent
    rate(booklet)
    with pytest.raises(StudyError, match="has not consented"):
        import_answers(local, answers_path(package))
    booklet.save_participant(Participant(NOON, "examiner"))
    assert not open_package(package).needs_consent
    assert import_answers(local, answers_path(package)).new == 10
    study = load_study(local, "small")
    assert study.participants == {1: Participant(NOON, "examiner")}
    assert (len(study.ratings), len(study.check_ratings)) == (8, 2)
