"""Someone with the run of the database changes it behind sigdesk's back."""

import json
from contextlib import closing

import pytest

from sigdesk.cli.main import main
from sigdesk.desk.actions.customers import rename_customer
from sigdesk.desk.desk import Desk
from sigdesk.store.chain import FIRST_HASH, Entry
from sigdesk.store.schema import TABLES
from sigdesk.store.store import Store
from sigdesk.store.table import Type
from tests.desk import bank
from tests.desk.bank import alone, decide, enrol


class Undo(Exception):
    pass


@pytest.fixture
def worked(location, scripted):
    """A desk with three decisions, and no triggers."""
    with Desk(location, create=True) as desk:
        alone(desk)
        customer = enrol(desk)
        desk.made = [
            decide(desk, customer, verdict, note="Seen") for verdict in ("accept", "reject", "accept")
        ]
        drop_triggers(desk.store)
        yield desk


def drop_triggers(store):
    if store.shared:
        for table in TABLES:
            store.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER")
    else:
        for name in store.column("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            store.execute(f"DROP TRIGGER {name}")


def verdict_after(desk, *statements, head=None):
    try:
        with desk.store.transaction():
            for statement in statements:
                desk.store.execute(statement)
            raise Undo(desk.verify(head))
    except Undo as undone:
        return undone.args[0]


def test_the_first_bad_entry_is_named(worked):
    middle = worked.made[1]
    seq, raw = (
        worked.history.entry(middle.id).seq,
        f"(SELECT raw FROM signatures WHERE decision_id = '{middle.id}')",
    )
    for statements in (
        [f"UPDATE decisions SET decision = 'accept' WHERE id = '{middle.id}'"],
        [f"DELETE FROM decisions WHERE id >= '{middle.id}'"],
        [f"UPDATE notes SET note = 'Not seen' WHERE id = '{middle.id}'"],
        [f"DELETE FROM signatures WHERE decision_id = '{middle.id}'"],
        [f"UPDATE blobs SET data = data || 'x' WHERE hash = {raw}"],
        [f"DELETE FROM blobs WHERE hash = {raw}"],
        [f"UPDATE log SET actor = 'someone' WHERE seq = {seq}"],
        [f"DELETE FROM log WHERE seq = {seq}"],
        [f"DELETE FROM decisions WHERE id = '{middle.id}'", f"DELETE FROM log WHERE seq = {seq + 1}"],
        [f"DELETE FROM log WHERE seq >= {seq}"],
        [
            f"UPDATE log SET seq = {new} WHERE seq = {old}"
            for old, new in ((seq, 0), (seq + 1, seq), (0, seq + 1))
        ],
    ):
        verdict = verdict_after(worked, *statements)
        assert verdict.entry == seq and f"entry {seq} " in verdict.problem, statements
    assert worked.verify().problem is None


def test_no_column_of_any_logged_row_can_change_unseen(local):
    decide(local, enrol(local), note="Seen")
    drop_triggers(local.store)
    tables = [one for one in TABLES.values() if one.logged and local.store.value(f"SELECT 1 FROM {one.name}")]
    assert len(tables) >= 10
    for table in tables:
        for column, kind in table.columns.items():
            other = (
                f"coalesce({column}, 0) + 1"
                if kind in (Type.INTEGER, Type.REAL)
                else f"coalesce({column}, '') || 'x'"
            )
            statement = f"UPDATE {table.name} SET {column} = {other} WHERE rowid = 1"
            assert verdict_after(local, statement).problem, statement


def test_a_row_slipped_in_is_found(worked):
    verdict = verdict_after(worked, "INSERT INTO decisions (id, decision) VALUES ('forged', 'accept')")
    assert "decisions row forged" in verdict.problem


def test_a_lawful_change_does_not_cover_an_unlawful_one(worked):
    worked.store.execute("UPDATE customers SET signatures_needed = 2")
    rename_customer(worked, worked.made[0].customer_id, "Quay Works")
    assert "was altered before" in worked.verify().problem


def test_an_entry_cannot_change_history(worked):
    with worked.store.transaction() as tx:
        tx.update("decisions", worked.made[1].id, decision="accept")
        tx.log("tidy")
    assert worked.verify().entry == worked.history.entry(worked.made[1].id).seq


def test_only_an_earlier_head_finds_a_log_that_was_rewritten_or_shortened(worked):
    head, entries = worked.store.head(), bank.entries(worked)
    rewrite, previous = [], FIRST_HASH
    for entry in entries:
        previous = Entry(*entry)._replace(actor="someone").hash_after(previous)
        rewrite.append(f"UPDATE log SET actor = 'someone', hash = '{previous}' WHERE seq = {entry.seq}")
    rewrite.append(f"UPDATE head SET hash = '{previous}'")
    shorten = [
        f"DELETE FROM {table} WHERE id = '{row}'" for table, row, _ in json.loads(entries[-1].body)["rows"]
    ]
    shorten += [
        f"DELETE FROM log WHERE seq = {head.seq}",
        f"UPDATE head SET seq = seq - 1, hash = '{entries[-2].hash}'",
    ]
    for statements in (rewrite, shorten):
        assert verdict_after(worked, *statements).problem is None
        assert "rewritten or shortened" in verdict_after(worked, *statements, head=head.hash).problem
    assert worked.verify(entries[3].hash).problem is None


def test_the_command_exits_non_zero_and_names_the_entry(worked, capsys):
    desk = ("--desk", worked.location)
    assert main(["audit", "head", *desk]) == 0
    assert main(["audit", "verify", "--head", capsys.readouterr().out.upper(), *desk]) == 0
    assert main(["audit", "log", "--action", "decision", *desk]) == 0
    assert capsys.readouterr().out.count("\tdecision\t") == 3
    with closing(Store(worked.location)) as store:
        store.execute("UPDATE decisions SET decision = 'accept'")
    assert main(["audit", "verify", *desk]) == 1
    assert f"entry {worked.history.entry(worked.made[1].id).seq} (decision" in capsys.readouterr().err
