import shutil
from contextlib import ExitStack, closing

import pytest
from PySide6.QtWidgets import QLineEdit

from sigdesk.desk.actions.administer import change_setting
from sigdesk.desk.actions.straight_through import current_policy
from sigdesk.desk.desk import Desk
from sigdesk.desk.models import Models
from sigdesk.paths import MODELS
from sigdesk.ui.admin.view import AdminView
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.widgets.dialogs import Dialog
from tests.desk.bank import enrol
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
