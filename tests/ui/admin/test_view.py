import shutil
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest
from PySide6.QtWidgets import QLabel, QLineEdit

from sigdesk.cli.main import main
from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.approve import approve
from sigdesk.desk.actions.customers import (
    add_customer,
    revoke_signatory,
    set_mandate,
    set_phones,
    set_signatory,
)
from sigdesk.desk.actions.enrol import enrol_signatory
from sigdesk.desk.actions.straight_through import current_policy
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.models import Models
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.documents.signing import read_certificates
from sigdesk.intake.trust_list import certificates_in, change_trust
from sigdesk.paths import MODELS
from sigdesk.reports.approvals import differences
from sigdesk.store.values import sha256
from sigdesk.ui.admin.view import AdminView
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.widgets.dialogs import Dialog
from tests.desk.bank import enrol
from tests.documents.test_signing import TRUSTED
from tests.postgres import shared_server


@pytest.fixture
def open_tab(desk, hands, settle):
    """`tab.errors` lists what the window's banner would have shown."""

    def opened(title, on=desk):
        view = hands.show(AdminView(sessions.enter_context(closing(Session(on)))))
        view.tabs.setCurrentIndex(
            [view.tabs.tabText(place) for place in range(view.tabs.count())].index(title)
        )
        view.tab.errors = []
        view.session.failed.connect(view.tab.errors.append)
        settle()
        return view.tab

    with ExitStack() as sessions:
        yield opened
        settle()


def answer(hands, text=None):
    dialog = hands.expect(Dialog)
    if text is not None:
        dialog.findChild(QLineEdit).setText(text)
    dialog.submit()


def pick(hands, account):
    picker = hands.expect(CustomerPicker)
    picker.search.field.setText(account)
    picker.submit()


def test_settings_are_saved_without_undoing_anyone_elses(open_tab, desk, settle):
    tab = open_tab("Settings and backup")
    change_setting(desk, "lease_seconds", 45)
    tab.editors["name"].setText("Branch 7")
    tab.editors["retention_days"].setValue(3650)
    tab.save.click()
    settle()
    assert [desk.settings.get(key) for key in ("name", "retention_days", "lease_seconds")] == [
        "Branch 7",
        3650,
        45,
    ]
    assert tab.editors["lease_seconds"].value() == 45


def test_a_backup_is_a_desk(open_tab, desk, hands, settle, tmp_path):
    enrol(desk)
    tab = open_tab("Settings and backup")
    tab.back_up.click()
    hands.choose(tmp_path / "backup.sqlite")
    settle()
    assert "verifies" in tab.outcome.text()
    with Desk(tmp_path / "backup.sqlite") as backup:
        assert backup.customers.count() == 1


def test_straight_through_goes_on_only_as_previewed(open_tab, desk, hands, settle):
    tab = open_tab("Straight-through")
    tab.currency.setText("eur")
    assert not tab.on.isEnabled()
    tab.try_it.click()
    settle()
    assert tab.on.isEnabled()
    tab.limit.setValue(500)
    assert not tab.on.isEnabled()
    tab.try_it.click()
    settle()
    tab.on.click()
    answer(hands)
    settle()
    policy = current_policy(desk)
    assert (policy.limit, policy.currency, tab.state.text()) == (500, "EUR", "On")
    tab.off.click()
    settle()
    assert current_policy(desk) is None


def test_erasure_needs_the_account_typed_and_no_hold(open_tab, desk, hands, settle):
    customer = enrol(desk)
    tab = open_tab("Holds and erasure")

    def through(button, typed):
        button.click()
        pick(hands, customer.account)
        answer(hands, typed)
        settle()

    through(tab.erase, "yes")
    through(tab.place, "Case 12")
    through(tab.erase, customer.account)
    assert ["nothing was erased" in str(error) for error in tab.errors] == [True, False]
    assert "legal hold" in str(tab.errors[1])
    tab.lift.click()
    answer(hands)
    settle()
    assert desk.customers.count() == 1
    through(tab.erase, customer.account)
    assert desk.customers.count() == 0


def test_models_not_compared_need_an_override_and_roll_back(
    open_tab, hands, settle, tmp_path, monkeypatch, verifier
):
    monkeypatch.setattr(Models, "verifier", lambda self: verifier)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    shutil.copytree(MODELS, tmp_path / "ours")
    tab = open_tab("Models")
    tab.install.click()
    hands.choose(tmp_path / "ours")
    answer(hands, "A trial")
    settle()
    assert [(one.name, one.override, one.in_use) for one in tab.table.rows] == [("ours", "A trial", True)]
    monkeypatch.setattr(Models, "why_unusable", lambda self, installation: "It is too old.")
    tab.refresh()
    settle()
    assert tab.problem.text() == "It is too old."
    tab.roll_back.click()
    answer(hands)
    settle()
    assert "shipped" in tab.name.text()


def test_a_second_person_sees_the_specimens_and_approves(open_tab, team, hands, settle):
    asker, second = team("asker", "supervisor"), team("second", "supervisor")
    customer = enrol(asker)
    own = open_tab("Approvals", on=asker)
    assert not own.approve.isEnabled()
    assert own.window().tabs.count() == 2
    tab = open_tab("Approvals", on=second)
    assert tab.tiles.count() == 3
    tab.approve.click()
    answer(hands)
    settle()
    assert len(asker.specimens.in_use(customer.id)) == 3
    assert not tab.table.rows


def test_roles_change_together_or_not_at_all(open_tab, team, settle):
    tab = open_tab("Roles", on=team.owner)
    for role in "operator", "administrator":
        tab.boxes[role].setChecked(False)
    tab.save.click()
    settle()
    assert "last administrator" in str(tab.errors[0])
    assert "operator" in team.owner.roles.mine()
    shared_server().add_login("newcomer")
    tab.login.setText("newcomer")
    tab.boxes["qa"].setChecked(True)
    tab.save.click()
    settle()
    assert team.owner.roles.by_login()["newcomer"] == ["qa"]


def test_a_guarded_setting_is_shown_as_waiting_and_not_as_saved(open_tab, team, settle):
    tab = open_tab("Settings and backup", on=team.owner)
    tab.editors["second_person"].setChecked(False)
    tab.save.click()
    settle()
    assert "second_person to off" in tab.waiting.text() and tab.editors["second_person"].isChecked()


def test_the_approver_sees_each_value_beside_what_it_would_become(open_tab, team):
    asker, second = team("asker", "operator"), team("second", "supervisor")
    customer = add_customer(asker, "Tier Ltd", "0081", mandate=Mandate.of_any(2))
    signatory_id = enrol_signatory(asker, customer.id, "Ann", {"signing_class": "B"}, None).signatory_id
    set_mandate(asker, customer.id, Mandate(always_refer=True))
    set_signatory(asker, signatory_id, "A")
    set_phones(asker, customer.id, [Phone("0123456", "Ann")])
    change_setting(team.owner, "history_days", 1)
    certificate = certificates_in(TRUSTED)[0]
    change_trust(team.owner, [certificate])
    assert [row for request in second.approvals.waiting() for row in differences(second, request)] == [
        ("Who may sign", "any 2 signatories jointly", "any 1 signatory"),
        ("Always refer", "No", "Yes"),
        ("Ann", "Class B. May sign", "Class A. May sign"),
        ("Phone numbers", "–", "0123456 (Ann)"),
        ("Days until an accepted signature counts as a past one", "60", "1"),
        (str(certificate), "Not trusted", "Trusted"),
    ]
    shown = {label.text() for label in open_tab("Approvals", on=second).findChildren(QLabel)}
    assert {"any 2 signatories jointly", "any 1 signatory"} <= shown


def test_a_request_that_is_approved_late_brings_no_leaver_back(team):
    asker, second = team("asker", "operator"), team("second", "supervisor")
    customer = add_customer(asker, "Tier Ltd", "0081")
    signatory_id = enrol_signatory(asker, customer.id, "Ann", {}, None).signatory_id
    set_signatory(asker, signatory_id, valid_until=datetime(2099, 1, 1, tzinfo=UTC))
    set_signatory(asker, signatory_id, "A")
    revoke_signatory(asker, signatory_id, "retired")
    longer, other_class, leaves = second.approvals.waiting()
    approve(second, leaves.id)
    approve(second, other_class.id)
    with pytest.raises(DeskError, match="has left since"):
        approve(second, longer.id)
    assert not second.customers.signatory(signatory_id).may_sign(second.store.now())


def test_certificates_are_added_in_the_window_and_removed_by_a_command(
    open_tab, desk, hands, settle, tmp_path, capsys
):
    root = read_certificates(TRUSTED[0])[0].dump()
    (tmp_path / "root.der").write_bytes(root)
    (tmp_path / "other.pem").write_text("no certificate")
    tab = open_tab("Certificates")
    tab.add.click()
    hands.choose(tmp_path / "root.der")
    answer(hands)
    settle()
    (certificate,) = tab.table.rows
    assert certificate.fingerprint == sha256(root)
    trust = ["admin", "trust", "--desk", desk.location]
    assert main([*trust, "--add", str(tmp_path / "other.pem")]) == main([*trust, "--remove", "0"]) == 1
    assert "other.pem: a trusted certificate cannot be read" in capsys.readouterr().err
    assert main([*trust, "--remove", certificate.fingerprint[:8].upper()]) == 0
    assert desk.settings.get("trust_list") == []
