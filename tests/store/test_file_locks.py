"""Whatever opens and closes a desk's files, what is saved stays saved and is seen by other processes."""

import subprocess
import sys
from pathlib import Path

import pytest

from sigdesk import DocumentError, open_document

OTHER = """
import sys
from sigdesk.store.store import Store
store = Store(sys.argv[1])
print("ready", flush=True)
if len(sys.argv) > 2:
    with store.transaction() as tx:
        tx.log(sys.argv[2])
print(" ".join(store.column("SELECT action FROM log WHERE seq > 1 ORDER BY seq")))
store.close()
"""


def other_process(desk, *action):
    command = [sys.executable, "-c", OTHER, desk.location, *action]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n"
    return process


def open_and_close_its_files(desk):
    for suffix in ("", "-wal", "-shm", ".lock"):
        if (path := Path(desk.location + suffix)).exists():
            path.open("rb").close()


def test_writes_are_seen_after_the_files_were_opened_and_closed(desk):
    open_and_close_its_files(desk)
    other_process(desk).communicate()
    with desk.store.transaction() as tx:
        tx.log("ours")
    assert other_process(desk, "theirs").communicate()[0].split() == ["ours", "theirs"]
    assert desk.verify().problem is None
    assert desk.store.head().seq == 3


def test_a_write_under_way_keeps_other_writers_out(desk):
    with desk.store.transaction() as tx:
        tx.log("ours")
        open_and_close_its_files(desk)
        other = other_process(desk, "theirs")
        with pytest.raises(subprocess.TimeoutExpired):
            other.wait(0.5)
    assert other.communicate()[0].split() == ["ours", "theirs"]
    assert desk.store.value("PRAGMA integrity_check") == "ok"


def test_the_last_to_close_leaves_one_whole_file(desk):
    desk.close()
    assert not Path(f"{desk.location}-wal").exists()


def test_the_desk_is_never_opened_as_an_order(desk):
    with pytest.raises(DocumentError, match="the desk itself"):
        open_document(f"{desk.location}-wal")
