from sigdesk.ui.qa.new_bands import NewBandsDialog
from sigdesk.ui.qa.view import QaView
from tests.reports.scored_past import CONDITION, add_orders, around
from tests.ui.qa.screens import Hands


def test_bands_are_validated_previewed_and_only_then_installed(desk, session, qtbot, tmp_path):
    before = desk.verifier.calibration.thresholds[CONDITION]
    add_orders(desk, around(before.match, 4, 40))
    add_orders(desk, around(before.match, 0.6, 39), "reject", "forged")
    hands = Hands(qtbot, None)
    tab = hands.show(QaView(session)).validation
    hands.press("Alt+7", "V")
    assert "40 are only presumed genuine" in tab.caveats.text()
    assert (tab.table.rows[0].truth, tab.table.rows[0].figures["verdict"]) == ("forged", "broken")
    hands.press("Ctrl+S")
    hands.choose(tmp_path / "report.html")
    hands.until((tmp_path / "report.html").exists)

    hands.press("B")
    dialog = hands.expect(NewBandsDialog)
    hands.until(dialog.confirm_button.isEnabled)
    dialog.limits["forged"].setValue(1)
    assert not dialog.confirm_button.isEnabled()
    hands.press("Return")
    hands.until(dialog.confirm_button.isEnabled)
    hands.press("Return")
    assert not desk.verifier.calibration.own_data
    dialog.confirm_button.click()
    hands.settle()
    assert desk.verifier.calibration.limits["forged"] == 0.01
    assert tab.table.rows[0].figures["errors"]["count"] == 0
    assert not session.errors
