import shutil

import pytest

from sigdesk.cli.main import main
from sigdesk.demo import cast
from sigdesk.desk.desk import Desk
from sigdesk.study.storage import find_name


def demo(path, *words):
    return main(["demo", "--no-window", "--desk", str(path), *words])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "desk.sqlite"
    assert demo(path, "--decisions", "37") == 0
    return path


@pytest.fixture
def path(made, tmp_path):
    return shutil.copy(made, tmp_path / "desk.sqlite")


def test_it_has_exactly_the_decisions_asked_for_on_a_sound_log(path):
    with Desk(path) as desk:
        kinds = desk.store.column("SELECT decision FROM decisions")
        assert find_name(desk, "demo")
    assert len(kinds) == 37 and set(kinds) == {"accept", "reject", "refer"}
    assert main(["audit", "verify", "--desk", str(path)]) == 0


def test_its_scores_come_from_the_models(path):
    with Desk(path) as desk:
        (signature,) = desk.history.signatures(desk.history.search()[0].id)
        again = desk.verifier.compare(signature.raw, desk.specimens.images(signature.specimen_ids))
    assert again.score == pytest.approx(signature.score, abs=1e-3)


def test_running_it_again_changes_nothing(path):
    with Desk(path) as desk:
        before = desk.store.head()
        assert demo(path) == demo(path, "--decisions", "37") == 0
        assert desk.store.head() == before


def test_it_tops_up_and_never_removes(path, capsys):
    assert demo(path, "--decisions", "40", "--customers", "50") == 0
    assert demo(path, "--decisions", "5") == 1
    assert "40 decisions already" in capsys.readouterr().err
    with Desk(path) as desk:
        assert (desk.history.count(), desk.customers.count()) == (40, 50)


def test_a_real_desk_is_refused_untouched(tmp_path, capsys):
    with Desk(tmp_path / "real.sqlite", create=True) as desk:
        desk.customers.add("A real customer", "123")
        before = desk.store.head()
        assert demo(tmp_path / "real.sqlite") == 1
        assert desk.store.head() == before
    assert "real" in capsys.readouterr().err


def test_the_window_opens_on_the_demos_own_desk_whatever_the_environment_says(path, monkeypatch):
    opened = []
    monkeypatch.setenv("SIGDESK_DESK", str(path.with_name("real.sqlite")))
    monkeypatch.setattr("sigdesk.demo.filling.demo_folder", lambda: path.parent)
    monkeypatch.setattr("sigdesk.cli.window.run", lambda arguments: opened.append(arguments.desk))
    assert main(["demo"]) == 0
    assert opened == [str(path)] and not path.with_name("real.sqlite").exists()


def test_an_interrupted_demo_leaves_nothing_half_made(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cast, "declaration", interrupt)
    assert demo(tmp_path / "desk.sqlite") == 130
    with Desk(tmp_path / "desk.sqlite") as desk:
        assert desk.customers.count() == 0 and not desk.settings.get("demo")


@pytest.mark.parametrize("count", ["-1", "1.5", "many", "9" * 5000])
def test_a_bad_count_is_refused_before_a_desk_is_made(tmp_path, count):
    with pytest.raises(SystemExit):
        demo(tmp_path / "desk.sqlite", f"--decisions={count}")
    assert list(tmp_path.iterdir()) == []
