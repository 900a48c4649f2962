import threading
from collections import Counter

import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QLabel

from sigdesk.cli.main import main
from sigdesk.desk.actions.administer import allow_group, change_setting, grant_role
from sigdesk.desk.actions.customers import rename_customer
from sigdesk.desk.desk import Desk
from sigdesk.ui.work import Tasks
from sigdesk.vision.runtime import Device
from tests.desk.bank import alone
from tests.postgres import GROUP, shared_server
from tests.ui import bank
from tests.ui.test_deciding import current

OPERATORS_SCREENS = ("review", "queue", "inbox", "customers", "history")


def test_every_screen_fits_a_small_display_with_plain_text_and_distinct_keys(at_desk, bank_desk):
    hostile = "<img src=x><b>" + "W" * 280
    rename_customer(bank_desk, bank_desk.customers.by_account(bank.JOINT.account).id, hostile)
    driver = at_desk("joint")
    assert driver.review.header.customer.text() == hostile
    for id in driver.window.entries:
        driver.window.show_screen(id)
        driver.settle()
        actions = [*driver.window.commands.values(), *driver.screen.commands.values()]
        assert max(Counter(key.toString() for one in actions for key in one.shortcuts()).values()) == 1
    size = driver.window.minimumSizeHint()
    assert size.width() <= 1366 and size.height() <= 700
    assert {label.textFormat() for label in driver.window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_the_shortcut_sheet_lists_every_key_and_the_theme_changes(at_desk):
    driver = at_desk("second")
    driver.press("F1")
    listed = {label.text() for label in driver.dialog.findChildren(QLabel)}
    assert {one.text().rstrip("…") for one in driver.review.commands.values()} <= listed
    assert driver.dialog.width() <= 1366 and driver.dialog.height() <= 700
    driver.press("Esc")
    lightness = []
    for _ in range(2):
        driver.press("Ctrl+T")
        lightness.append(driver.window.grab().toImage().pixelColor(30, 600).lightness())
    assert lightness[0] < 60 < 200 < lightness[1]


def test_history_finds_a_decision_and_opens_it_as_it_was_seen(at_desk):
    driver = at_desk("second", "stranger")
    (seen,) = driver.review.case.signatures
    driver.press("A", "R", "Return", "Ctrl+5")
    assert len(driver.screen.table.rows) == 2
    driver.type(bank.BORIS.name[:6].lower())
    driver.settle()
    driver.press("Return")
    evidence = driver.dialog.evidence
    assert (evidence.comparison.raw.view.image == seen.raw).all()
    assert evidence.pane.view.box.overlap(seen.box) == 1
    driver.press("Esc", "Ctrl+E")
    assert driver.dialog.windowTitle() == "Export decisions"
    driver.press("Esc", "Ctrl+6", "Ctrl+F")
    driver.type("stranger")
    driver.tap("Return")
    driver.until(lambda: driver.dialog)
    assert "stranger" in driver.dialog.evidence.details.text()
    driver.press("Esc", "Ctrl+5", "Ctrl+R")
    assert current(driver) == "second" and driver.state.correcting


def test_on_a_team_desk_a_second_person_confirms_a_mismatch(drive):
    server = shared_server()
    database = server.new_database()
    with Desk(server.url(database), create=True) as owner:
        allow_group(owner, GROUP)
        server.add_login("clerk")
        grant_role(owner, "clerk", "operator")
        alone(owner)
        bank.enrol(owner, bank.ANNA)
        change_setting(owner, "second_person", True)
        order_id = bank.receive(owner, "stranger")
        with Desk(server.url(database, "clerk")) as desk:
            driver = drive(on=desk)
            assert "clerk (Operator)" in driver.window.windowTitle()
            assert tuple(driver.window.entries) == OPERATORS_SCREENS
            driver.press("A")
            assert "second person" in driver.dialog.warning.text()
            driver.press("Return")
            assert driver.status.startswith("Sent to a second person")
            driver.quit()
        driver = drive(on=owner)
        driver.press("Ctrl+2", "Ctrl+Tab", "Ctrl+Tab", "Ctrl+Tab", "Return")
        assert "You are the second person" in driver.review.notes.text()
        driver.press("A", "Return")
        driver.quit()
        assert owner.orders.get(order_id).state == "decided"


def test_the_status_bar_says_why_a_card_goes_unused(session):
    from sigdesk.ui.status_bar import StatusBar

    devices = {"cleaner": Device("CPU", "cuDNN 9 is missing"), "verifier": Device("CPU", "")}
    assert StatusBar(session).describe(devices) == ("Models run on CPU: cuDNN 9 is missing", "warn")


def test_a_bug_is_logged_once_whether_or_not_a_task_waits_for_it(session, settle, bugs):
    owner, shown = QObject(), []
    tasks = Tasks(owner, shown.append)

    async def in_a_job():
        await session.desk(lambda _: {}["awaited"])

    async def in_the_task():
        await session.desk(lambda _: None)
        raise KeyError("task")

    session.desk(lambda _: {}["unawaited"])
    for task in (in_a_job(), in_the_task()):
        tasks.start(task)
    settle()
    assert sorted(bug.args[0] for bug in bugs) == ["awaited", "task", "unawaited"] and len(shown) == 2
    bugs.clear()


def test_what_an_upgrade_changed_is_told_at_the_start(drive, desk):
    desk.notices = ["Straight-through acceptance is off."]
    driver = drive()
    assert desk.notices[0] in {label.text() for label in driver.dialog.findChildren(QLabel)}
    driver.press("Esc", "Ctrl+2", "Ctrl+1")
    assert driver.dialog is None


def test_only_the_latest_task_of_a_name_gets_its_result(session, settle):
    owner, gate, results = QObject(), threading.Event(), []
    tasks = Tasks(owner, results.append)

    async def ask(answer):
        results.append(await session.desk(lambda _: gate.wait() and answer))

    for answer in ("stale", "never begun", "latest"):
        tasks.start(ask(answer), "question")
    gate.set()
    settle()
    assert results == ["latest"]


@pytest.mark.skipif("sys.platform != 'linux'")
def test_no_screen_and_a_mistyped_command_get_a_message(monkeypatch, capsys):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert (main([]), main(["verfy"])) == (1, 1)
    no_screen, mistyped = capsys.readouterr().err.splitlines()
    assert "no screen" in no_screen or "apt-get install" in no_screen
    assert "neither a file nor a command" in mistyped
