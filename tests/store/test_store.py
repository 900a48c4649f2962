import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sigdesk.store.errors import Conflict, StoreError
from sigdesk.store.store import Store
from sigdesk.store.verifying import verify


def new_store(location):
    store = Store(location, create=True)
    with store.creating():
        pass
    return store


@pytest.fixture
def store(location):
    with closing(new_store(location)) as store:
        yield store


def add_note(store, note="A note", **values):
    with store.transaction() as tx:
        note_id = tx.insert("notes", note=note, **values)
        tx.log("note")
    return note_id


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.text(st.characters()), number=st.floats(allow_nan=False) | st.integers(-(2**62), 2**62))
def test_any_value_hashes_the_same_when_read_back(store, text, number):
    with store.transaction() as tx:
        tx.insert("study_models", name=text, threshold=number, scores={text: number})
        tx.log("test", details=text)
    assert verify(store).problem is None


def test_rows_cannot_be_written_without_an_entry(store):
    with pytest.raises(RuntimeError, match="without an entry"), store.transaction() as tx:
        tx.insert("notes", note="Unlogged")
    assert store.value("SELECT count(*) FROM notes") == 0


def test_an_entry_holds_no_value_and_equal_rows_hash_differently(store):
    with store.transaction() as tx:
        for _ in range(2):
            tx.erase("notes", tx.insert("notes", id="same", note="Harbour Mills"))
            tx.log("note")
    first, second = store.column("SELECT body FROM log")
    assert first != second and "Harbour" not in first


def test_an_inner_transaction_fails_alone(store):
    with store.transaction():
        add_note(store, "Kept", id="one")
        with pytest.raises(Conflict):
            add_note(store, "Refused", id="one")
        add_note(store, "Kept too")
    assert (store.value("SELECT count(*) FROM notes"), store.head().seq, verify(store).problem) == (
        2,
        2,
        None,
    )


def test_a_prefetched_answer_is_not_used_after_a_lock_or_a_write(store):
    def count():
        return store.value("SELECT count(*) FROM notes")

    assert store.together(count, store.head) == [0, store.head()]
    add_note(store)
    assert count() == 1
    with store.transaction() as tx, ThreadPoolExecutor(1) as other:
        store.prefetch(count)
        tx.insert("notes", note="Own")
        assert count() == 2
        if store.shared:
            store.prefetch(count)
            other.submit(add_note, store).result()
            tx.lock("anything")
            assert count() == 3
        tx.log("note")


def test_threads_append_to_one_chain_while_a_snapshot_stands_still(store):
    with store.snapshot(), ThreadPoolExecutor(4) as pool:
        assert store.head().seq == 0
        list(pool.map(lambda _: add_note(store), range(40)))
        assert store.head().seq == 0
    assert (store.head().seq, verify(store).problem) == (40, None)


def test_many_may_create_one_desk_at_once(location):
    with ThreadPoolExecutor(6) as pool:
        for store in list(pool.map(new_store, [location] * 6)):
            with closing(store):
                assert store.value("SELECT count(*) FROM head") == 1


def test_history_is_append_only_even_for_the_owner(store):
    with store.transaction() as tx:
        tx.insert("decisions", decision="reject", operator=store.login)
        tx.log("decision")
    for statement in ("UPDATE decisions SET decision = 'accept'", "DELETE FROM decisions", "DELETE FROM log"):
        with pytest.raises(StoreError, match="append-only"):
            store.execute(statement)


def test_a_newer_desk_is_refused_untouched(store, location):
    store.execute("UPDATE desk_format SET format = 99" if store.shared else "PRAGMA user_version = 99")
    store.close()
    before = store.shared or store.engine.path.read_bytes()
    with pytest.raises(StoreError, match="made by a newer sigdesk"):
        Store(location, create=True)
    assert before == (store.shared or store.engine.path.read_bytes())


def test_a_missing_desk_is_not_made_by_reading(location, tmp_path):
    with pytest.raises(StoreError, match="there is no desk"):
        Store(location)
    assert list(tmp_path.iterdir()) == []


def test_other_files_are_not_taken_for_a_desk(tmp_path):
    (tmp_path / "letter").write_text("Dear Sir or Madam, " * 20)
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE things (name)")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(StoreError, match="not a sigdesk desk"):
            Store(path, create=True)
        assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists, not modes")
def test_a_desk_is_readable_by_its_owner_alone(tmp_path):
    with closing(new_store(tmp_path / "new folder #1?" / "desk")) as store:
        add_note(store)
        paths = list(tmp_path.rglob("*"))
        assert len(paths) == 5
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}


@pytest.mark.parametrize("kind", ["nfs4", "cifs"])
def test_a_network_share_is_refused_with_the_way_forward(tmp_path, monkeypatch, kind):
    mounts = [
        SimpleNamespace(mountpoint=tmp_path.anchor, fstype="ext4"),
        SimpleNamespace(mountpoint=str(tmp_path / "share"), fstype=kind),
    ]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    with pytest.raises(StoreError, match=r"network share.*sigdesk admin move"):
        Store(tmp_path / "share" / "desk", create=True)
    assert list(tmp_path.iterdir()) == []
    new_store(tmp_path / "shared" / "desk").close()


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with closing(new_store(tmp_path / "desk")) as store:
        add_note(store)
        store.execute(f"PRAGMA max_page_count = {store.value('PRAGMA page_count')}")
        with pytest.raises(StoreError, match="disk is full"), store.transaction():
            add_note(store, "x" * 100_000)
        store.execute("PRAGMA max_page_count = 100000")
        add_note(store)
        assert (store.head().seq, verify(store).problem) == (2, None)
