import os
import subprocess
import sys
import threading

import pytest

from sigdesk.desk.actions.back_up import back_up, move_desk, restore
from sigdesk.desk.actions.claim import claim_next, claim_order
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.drafts import replacing
from sigdesk.store.errors import StoreError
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


KILLED = """
import os, sys
from pathlib import Path
from sigdesk.drafts import replacing
with replacing(Path(sys.argv[1])) as draft:
    draft.write_text("Harbour Mills")
    os._exit(9)
"""


def test_what_a_killed_run_left_is_private_and_goes_with_the_next(local, tmp_path):
    (folder := tmp_path / "out").mkdir()
    subprocess.run([sys.executable, "-c", KILLED, folder / "export.csv"], check=False)
    assert list(folder.rglob("export.csv"))
    assert os.name == "nt" or all(path.stat().st_mode & 0o077 == 0 for path in folder.iterdir())
    with replacing(folder / "under-way.csv") as draft:
        draft.write_text("Kept")
        back_up(local, folder / "backup")
    assert sorted(path.name for path in folder.iterdir()) == ["backup", "under-way.csv"]
