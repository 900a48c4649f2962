import gzip
import threading
from pathlib import Path

import pytest

from sigdesk.desk.backups import restore
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import FORMAT, TABLES
from tests.desk.bank import decide, enrol, prepare
from tests.postgres import shared_server


def new_url():
    return shared_server().url(shared_server().new_database())


def test_a_backup_taken_in_use_restores_to_either_engine(desk, customer, tmp_path):
    first, waiting = decide(desk, customer, note="Seen"), desk.queue.claim(prepare(desk, customer).id)
    done = threading.Event()

    def keep_working():
        while not done.wait(0.01):
            decide(desk, customer)

    worker = threading.Thread(target=keep_working)
    worker.start()
    try:
        head = desk.backups.back_up(tmp_path / "backups" / "monday")
    finally:
        done.set()
        worker.join()
    assert [path.name for path in (tmp_path / "backups").iterdir()] == ["monday"]
    for location in (str(tmp_path / "restored"), new_url()):
        restore(tmp_path / "backups" / "monday", location)
        with Desk(location) as restored:
            assert restored.verify(head.hash).problem is None
            assert restored.history.get(first.id) == first
            assert restored.queue.claim_next().id == waiting.id
            assert decide(restored, customer, order=waiting).band == "match"


def test_nothing_is_overwritten_and_a_damaged_backup_is_refused(local, tmp_path):
    enrol(local)
    backup = tmp_path / "backup"
    local.backups.back_up(backup)
    with pytest.raises(DeskError, match="overwrites nothing"):
        local.backups.back_up(backup)
    with pytest.raises(StoreError, match="never overwritten"):
        restore(backup, local.location)
    backup.write_bytes(backup.read_bytes().replace(b"Harbour", b"Harbinr"))
    with pytest.raises(DeskError, match="does not verify"):
        restore(backup, str(tmp_path / "restored"))
    assert not (tmp_path / "restored").exists()


def test_a_moved_desk_goes_on_from_the_same_log_and_the_old_one_closes(local):
    customer, url = enrol(local), new_url()
    decide(local, customer)
    head, told = local.store.head(), list(local.history.outcomes())
    local.backups.move(url)
    with pytest.raises(DeskError, match="has moved to postgresql://"):
        decide(local, customer)
    with Desk(url) as moved:
        assert moved.verify(head.hash).problem is None
        assert list(moved.history.outcomes()) == told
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
        assert (
            decide(desk, desk.customers.get(old.customer_id), order=desk.queue.claim_next()).band == "match"
        )
        assert desk.verify().problem is None
