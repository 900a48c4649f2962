"""What earlier releases stored opens whole. 0.2.0 made the files in format-1/, and 0.3.0 format-2/."""

import gzip
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from sigdesk.cli.main import main
from sigdesk.desk import models, upgrading
from sigdesk.desk.actions.amend import type_facts
from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.back_up import restore
from sigdesk.desk.actions.install_models import install_calibration
from sigdesk.desk.actions.straight_through import current_policy, preview_policy, switch_on
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.records.history import HistoryFilter
from sigdesk.desk.rules.facts import amount_for_limits
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.straight_through import Policy
from sigdesk.documents import open_document
from sigdesk.errors import ModelError
from sigdesk.store.copying import copying
from sigdesk.store.errors import StoreError
from sigdesk.store.schema import FORMAT, TABLES, tables_of
from sigdesk.store.store import Store
from sigdesk.store.verifying import verify
from tests.desk.bank import correct, decide, entries, in_the_way, outcomes
from tests.postgres import GROUP, OWNER, shared_server

PASSWORD = b"hunter2-secret"
WAYS = ["local", "team", "restored locally", "restored to a server"]


def stored(name, desk_format):
    return (Path(__file__).with_name(f"format-{desk_format}") / name).read_bytes()


EXPECTED, EXPECTED_OF_2 = (json.loads(stored("expected.json", number)) for number in (1, 2))


def unpacked(name, folder, desk_format=1):
    (folder / name).write_bytes(gzip.decompress(stored(f"{name}.sqlite.gz", desk_format)))
    return folder / name


def old_team_desk(folder, monkeypatch, desk_format=1):
    """The stored desk on a server, still of its old format, with its grants."""
    url = shared_server().url(shared_server().new_database())
    with (
        closing(Store(unpacked("desk", folder, desk_format), alone=True)) as source,
        closing(Store(url, create=True)) as target,
        monkeypatch.context() as patch,
    ):
        patch.setattr("sigdesk.store.postgres.TABLES", tables_of(desk_format))
        with copying(source, target) as tx:
            for role in ("administrator", "supervisor"):
                tx.insert("roles", login=OWNER, role=role)
            tx.insert("roles", login="operator1", role="operator")
            tx.log("role.grant")
        target.call(target.engine.grant, GROUP)
    return url


def brought_over(way, folder, monkeypatch, desk_format):
    if way == "local":
        return unpacked("desk", folder, desk_format)
    if way == "team":
        location = old_team_desk(folder, monkeypatch, desk_format)
        assert main(["admin", "upgrade", "--desk", location]) == 0
        return location
    location = shared_server().url(shared_server().new_database()) if "server" in way else folder / "desk"
    restore(unpacked("backup", folder, desk_format), str(location))
    return location


@pytest.fixture(params=WAYS)
def upgraded(request, tmp_path, scripted, monkeypatch):
    with Desk(brought_over(request.param, tmp_path, monkeypatch, 1)) as desk:
        yield desk
        assert desk.verify(EXPECTED["head"]).problem is None


def exported(desk, folder):
    assert main(["export", "decisions", "--out", str(folder / "out.jsonl"), "--desk", desk.location]) == 0
    return list(map(json.loads, (folder / "out.jsonl").read_text("utf-8").splitlines()))


def has_the_old_values(rows, old_rows):
    return len(rows) == len(old_rows) and all(
        old.items() <= new.items() for new, old in zip(rows, old_rows, strict=True)
    )


def test_the_exports_and_the_feed_are_as_they_were(upgraded, tmp_path):
    reversed_one = upgraded.orders.get(EXPECTED["outcomes"][1]["order_id"])
    type_facts(upgraded, reversed_one.id, {"amount": "99"})  # which must not reach back into its decisions
    assert has_the_old_values(exported(upgraded, tmp_path), EXPECTED["decisions"])
    for place, old in enumerate(EXPECTED["outcomes"], 1):
        later = [line._asdict() for line in outcomes(upgraded, old["cursor"])]
        assert has_the_old_values(later, EXPECTED["outcomes"][place:])
    mills = upgraded.customers.by_account("0012345678")
    correct(upgraded, mills, upgraded.history.get(reversed_one.last_decision_id), "accept")
    accept, reject, again = (line for line in outcomes(upgraded) if line.order_id == reversed_one.id)
    assert (accept.amount, again.amount, again.reversal, again.account) == (
        "12.50",
        "99.00",
        True,
        "0012345678",
    )
    assert accept.key == reject.key == again.key
    assert outcomes(upgraded, EXPECTED["outcomes"][-1]["cursor"]) == [again]


def test_rules_requests_and_waiting_orders_carry_over(upgraded):
    mills, quay = map(upgraded.customers.by_account, ("0012345678", "999"))
    assert upgraded.mandates.in_force(quay.id)[0].mandate == Mandate.of_any(2)
    assert upgraded.customers.search("second partner") == [quay]
    for waiting in upgraded.approvals.waiting():
        if waiting.kind == "account":
            approve(upgraded, waiting.id)
    waiting_orders = {order.file_name: order for order in upgraded.queue.list()}
    assert amount_for_limits(waiting_orders["mail.eml"].facts, "EUR") is None
    assert decide(upgraded, mills, order=waiting_orders["plain.pdf"]).band == "match"
    approve(upgraded, upgraded.approvals.waiting()[0].id)
    assert upgraded.mandates.in_force(mills.id)[0].mandate == Mandate.of_any(2)
    assert upgraded.customers.by_account("777777") == mills
    with open_document(upgraded.files.content(waiting_orders["locked.pdf"].file_id).data) as document:
        assert [phrase.text for phrase in document.text(0)] == ["Locked order"]
    assert not upgrading.has_passwords(upgraded.store)
    everything = upgraded.history.select("ORDER BY d.at DESC, d.id DESC", [])
    assert upgraded.history.search() == everything
    of_mills = [decision for decision in everything if decision.customer_id == mills.id]
    assert upgraded.history.search(HistoryFilter(text=mills.name[1:])) == of_mills and len(of_mills) > 1
    assert (upgraded.models.in_use(), current_policy(upgraded)) == (None, None)


@pytest.mark.parametrize("way", WAYS)
def test_a_desk_of_format_2_keeps_its_history_its_feed_and_its_queue(way, tmp_path, scripted, monkeypatch):
    with Desk(brought_over(way, tmp_path, monkeypatch, 2)) as desk:
        assert has_the_old_values(exported(desk, tmp_path), EXPECTED_OF_2["decisions"])
        assert has_the_old_values([line._asdict() for line in outcomes(desk)], EXPECTED_OF_2["outcomes"])
        waiting = {order.file_name: order for order in desk.queue.list()}
        found = {name: sorted(in_the_way(desk, order)) for name, order in waiting.items()}
        assert found == EXPECTED_OF_2["obstacles"]
        for text, count in {"tern": 2, "950": 2, "po-8": 2, "Quill": 4, "Gone Away": 0}.items():
            assert len(desk.history.search(HistoryFilter(text=text))) == count, text
        mills = desk.customers.by_account("0012345678")
        accepted = decide(desk, mills, order=waiting["good.pdf"], writer=11)
        assert len(desk.history.signatures(accepted.id)[0].past_ids) == 1  # A call-back confirmed that one.
        assert desk.verify(EXPECTED_OF_2["head"]).problem is None


def test_a_local_desk_says_what_changed_and_keeps_no_password(tmp_path):
    path = unpacked("desk", tmp_path)
    assert PASSWORD in path.read_bytes()
    steps = []
    with Desk(path, progress=lambda *step: steps.append(step)) as desk:
        assert steps == [(done, len(steps)) for done in range(len(steps))] != []
        assert (
            "adapted-by-0.1.0" in desk.notices[0] and "Straight-through acceptance is off" in desk.notices[1]
        )
        assert {"desk.migrate", "models.shipped", "straight-through.off"} <= {
            entry.action for entry in entries(desk)
        }
        for table in TABLES.values():
            assert desk.store.column(f"SELECT name FROM pragma_table_info('{table.name}')") == list(
                table.columns
            )
        assert not any(PASSWORD in file.read_bytes() for file in tmp_path.iterdir())
        head = desk.store.head()
    with Desk(path) as desk:
        assert (desk.notices, desk.store.head()) == ([], head)


def test_a_process_that_had_the_desk_open_before_the_upgrade_can_log_nothing(tmp_path):
    path = unpacked("desk", tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as old:
        old.execute("PRAGMA journal_mode = WAL")
        old.execute("UPDATE head SET seq = seq")
        Desk(path).close()
        with pytest.raises(sqlite3.OperationalError, match="was upgraded"):
            old.execute("UPDATE head SET seq = seq")


KILLED = """
import os, sys
from sigdesk.desk.desk import Desk
from sigdesk.store.transaction import Transaction
from sigdesk.desk import upgrading
upgrading._replace_passwords = lambda store, tx: tx.put_blob(os.urandom(8_000_000))  # past SQLite's cache
Transaction.append_entries = lambda self: os._exit(9)
Desk(sys.argv[1])
"""


def test_a_kill_during_the_upgrade_loses_nothing(tmp_path):
    path = unpacked("desk", tmp_path)
    assert subprocess.run([sys.executable, "-c", KILLED, path], check=False).returncode == 9
    with closing(Store(path)) as store:
        assert (store.format(), store.head().hash, verify(store).problem) == (1, EXPECTED["head"], None)
    with Desk(path) as desk:
        assert (desk.store.format(), desk.verify(EXPECTED["head"]).problem) == (FORMAT, None)


def test_a_team_desk_waits_for_its_owner_and_then_refuses_older_workstations(tmp_path, monkeypatch, scripted):
    url = old_team_desk(tmp_path, monkeypatch)
    shared_server().add_login("operator1")
    workstation = url.replace(f"{OWNER}@", "operator1@")
    with pytest.raises(DeskError, match="sigdesk admin upgrade"):
        Desk(workstation)
    assert main(["admin", "upgrade", "--desk", workstation]) == 1
    with monkeypatch.context() as patch, closing(Store(url)) as store:
        patch.setattr(upgrading, "_adopt_models", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            upgrading.upgrade(store)
        assert (store.format(), verify(store).problem) == (1, None)
    assert main(["admin", "upgrade", "--desk", url]) == main(["admin", "upgrade", "--desk", url]) == 0
    with Desk(workstation) as desk:
        assert decide(desk, desk.customers.by_account("0012345678")).signed_by == "First signatory"
        with pytest.raises(StoreError, match="permission denied"):
            desk.store.execute("UPDATE payments SET amount = '1'")
        desk.store.execute("RESET sigdesk.format")  # as a window of the release before has it
        with pytest.raises(StoreError, match="upgrade sigdesk on this workstation"):
            decide(desk, desk.customers.by_account("0012345678"))


def test_a_release_with_other_models_drops_the_old_bands_and_says_so(location, monkeypatch, verifier):
    with Desk(location, create=True) as desk:
        with desk.store.transaction() as tx:
            desk.settings.put(tx, "second_person", False)
            tx.log("setting.change")
        install_calibration(desk, replace(verifier.calibration, source="our orders"))
        switch_on(desk, preview_policy(desk, Policy(Decimal(5), "EUR")))
        shipped = models._shipped()
        monkeypatch.setattr(
            models, "_shipped", lambda: replace(shipped, hashes=shipped.hashes | {"verifier": "new"})
        )
        for module in (models, upgrading):
            monkeypatch.setattr(module, "shipped_version", lambda: "the next release")
        with pytest.raises(ModelError, match="other models"):
            current_policy(desk)
        if desk.store.shared:
            with pytest.raises(DeskError, match="sigdesk admin upgrade"):
                Desk(location)
            assert main(["admin", "upgrade", "--desk", location]) == 0
    with Desk(location) as desk:
        assert (desk.models.in_use(), current_policy(desk)) == (None, None)
        assert [entry.action for entry in entries(desk)][-2:] == ["straight-through.off", "models.shipped"]
