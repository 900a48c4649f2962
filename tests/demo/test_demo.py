import multiprocessing
import shutil
import time

import pytest

from sigdesk.cli.main import main
from sigdesk.demo.orders import QUEUE, receive_order
from sigdesk.demo.past import OLD_CUSTOMER
from sigdesk.desk.actions.customers import add_customer
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.cases import prepared_case
from sigdesk.desk.desk import Desk
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.desk.scoring import past_signatures
from sigdesk.documents import open_document
from sigdesk.intake.preparing import prepare
from sigdesk.study.storage import find_name


def demo(path, *words):
    return main(["demo", "--no-window", "--desk", str(path), *words])


@pytest.fixture
def path(demo_desk, tmp_path):
    return shutil.copy(demo_desk, tmp_path / "desk.sqlite")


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


def test_each_lesson_has_its_obstacle_and_the_first_order_has_none(path):
    with Desk(path) as desk:
        waiting = desk.queue.list() + desk.queue.list(QueueFilter(("referred",)))
        found = {}
        for index in (0, 3, 14, 15, 16, 17, 18, 20, -1):
            content = desk.files.content(waiting[index].file_id)
            if index:
                with open_document(content.data) as document:
                    save_preparation(desk, waiting[index], prepare(desk, waiting[index], document))
            case = prepared_case(desk, desk.orders.get(waiting[index].id))
            found[index] = {obstacle.code for obstacle in obstacles(case)} - {"unsure"}
        customer = desk.customers.by_account(OLD_CUSTOMER.account)
        assert len(past_signatures(desk, customer.id, desk.customers.signatories(customer.id)[0].id)) >= 3
    assert list(found.values()) == [
        set(),
        set(),
        set(),
        {"mandate"},
        {"mandate", "leaver"},
        {"duplicate"},
        {"payee-new-account"},
        {"pasted"},
        {"call-back"},
    ]


def test_the_first_order_has_the_facts_of_its_page(path):
    with Desk(path) as desk:
        assert {"amount", "payee_account"} <= {fact.name for fact in desk.queue.list()[0].facts if fact.box}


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
        add_customer(desk, "A real customer", "123")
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


def test_a_demo_that_was_stopped_part_way_is_finished_the_next_time(tmp_path, monkeypatch):
    def stop_at_the_third(desk, index):
        if index == 2:
            raise KeyboardInterrupt
        receive_order(desk, index)

    monkeypatch.setattr("sigdesk.demo.filling.QUEUE", QUEUE[:4])
    monkeypatch.setattr("sigdesk.demo.filling.enrol", lambda *_: None)
    monkeypatch.setattr("sigdesk.demo.study.create_demo_study", lambda desk: None)
    with monkeypatch.context() as stopping:
        stopping.setattr("sigdesk.demo.filling.receive_order", stop_at_the_third)
        assert demo(tmp_path / "desk.sqlite") == 130
    assert demo(tmp_path / "desk.sqlite", "--decisions", "0") == 0
    with Desk(tmp_path / "desk.sqlite") as desk:
        assert [order.details.account for order in desk.queue.list()] == [
            case.payer.iban for case in QUEUE[:4]
        ]
        assert desk.store.value("SELECT count(*) FROM files") == 4


def test_the_first_window_opens_on_a_scored_order_and_the_others_arrive_behind_it(tmp_path, monkeypatch):
    def window(arguments):
        with Desk(arguments.desk) as desk:
            assert desk.queue.list()[0].band and desk.history.count() == 0
            while desk.queue.count() < 2:
                assert set(multiprocessing.active_children()) - before
                time.sleep(0.1)

    monkeypatch.setattr("sigdesk.cli.window.run", window)
    before = set(multiprocessing.active_children())
    assert main(["demo", "--desk", str(tmp_path / "desk.sqlite")]) == 0
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("count", ["-1", "1.5", "many", "9" * 5000])
def test_a_bad_count_is_refused_before_a_desk_is_made(tmp_path, count):
    with pytest.raises(SystemExit):
        demo(tmp_path / "desk.sqlite", f"--decisions={count}")
    assert list(tmp_path.iterdir()) == []
