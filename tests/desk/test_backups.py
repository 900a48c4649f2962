import gzip
import threading
from pathlib import Path

import pytest

from sigdesk.desk.actions.back_up import back_up, move_desk, restore
from sigdesk.desk.actions.claim import claim_next, claim_order
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import FORMAT, TABLES
from tests.desk.bank import decide, enrol, outcomes, prepare
from tests.postgres import shared_server


def new_url():
    return shared_server().url(shared_server().new_database())


def test_a_backup_taken_in_use_restores_to_either_engine(desk, customer, tmp_path):
    first, waiting = decide(desk, customer, note="Seen"), claim_order(desk, prepare(desk, customer).id)
    done = threading.Event()

    def keep_working():
        while not done.wait(0.01):
            decide(desk, customer)

    worker = threading.Thread(target=keep_working)
    worker.start()
    try:
        head = back_up(desk, tmp_path / "backups" / "monday")
    finally:
        done.set()
        worker.join()
    assert [path.name for path in (tmp_path / "backups").iterdir()] == ["monday"]
    for location in (str(tmp_path / "restored"), new_url()):
        restore(tmp_path / "backups" / "monday", location)
        with Desk(location) as restored:
            assert restored.verify(head.hash).problem is None
            assert restored.history.get(first.id) == first
            assert claim_next(restored).id == waiting.id
            assert decide(restored, customer, order=waiting).band == "match"


def test_nothing_is_overwritten_and_a_damaged_backup_is_refused(local, tmp_path):
    enrol(local)
    backup = tmp_path / "backup"
    back_up(local, backup)
    with pytest.raises(DeskError, match="overwrites nothing"):
        back_up(local, backup)
    with pytest.raises(StoreError, match="never overwritten"):
        restore(backup, local.location)
    backup.write_bytes(backup.read_bytes().replace(b"Harbour", b"Harbinr"))
    with pytest.raises(DeskError, match="does not verify"):
        restore(backup, str(tmp_path / "restored"))
    assert not (tmp_path / "restored").exists()


def test_a_moved_desk_goes_on_from_the_same_log_and_the_old_one_closes(local):
    customer, url = enrol(local), new_url()
    decide(local, customer)
    head, told = local.store.head(), outcomes(local)
    move_desk(local, url)
    with pytest.raises(DeskError, match="has moved to postgresql://"):
        decide(local, customer)
    with Desk(url) as moved:
        assert moved.verify(head.hash).problem is None
        assert outcomes(moved) == told
        assert (decide(moved, customer).operator, moved.settings.second_person) == ("owner", True)


@pytest.mark.parametrize("version", range(1, FORMAT))
def test_a_stored_desk_of_each_format_opens_and_works(version, tmp_path, scripted):
    stored = Path(__file__).with_name(f"format-{version}.sqlite.gz")
    (tmp_path / "desk").write_bytes(gzip.decompress(stored.read_bytes()))
    with Desk(tmp_path / "desk") as desk:
        for table in TABLES.values():
            assert desk.store.column(f"SELECT name FROM pragma_table_info('{table.name}')") == list(
                table.columns
            )
        (old,) = desk.history.search()
        assert (old.customer_name, old.note, desk.history.signatures(old.id)[0].score) == (
            "Harbour Mills",
            "Seen",
            0.9,
        )
        assert decide(desk, desk.customers.get(old.customer_id), order=claim_next(desk)).band == "match"
        assert desk.verify().problem is None
