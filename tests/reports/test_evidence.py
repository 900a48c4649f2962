import pymupdf

from sigdesk.desk.actions.erase import erase_customer
from tests.desk import bank
from tests.desk.conftest import scripted  # noqa: F401


def test_the_sheet_shows_the_decision_its_images_and_its_log_entry(past, export, desk, tmp_path):
    note = "<b>not markup</b> AB&#55; &lt; " + "and more " * 900 + "the end"
    referral, _ = past("refer", "reject", note=note, scores=[0.9, 0.25])
    assert export("evidence", referral, "--out", tmp_path / "sheet.pdf")[0] == 0
    with pymupdf.open(tmp_path / "sheet.pdf") as sheet:
        text = " ".join(word[4] for page in sheet for word in page.get_text("words"))
        images = sum(len(page.get_image_info()) for page in sheet)
    for shown in (
        "Referred",
        "anna",
        "Işık 商事",
        "00860123456789012",
        "<b>not markup</b> AB&#55; &lt;",
        "1234.50 (the bank's list)",
        "The score is no average",
        "the end",
        "0.250",
    ):
        assert shown in text
    assert "A later decision" in text
    assert desk.history.entry(referral).hash in text
    assert images == 5
    assert desk.store.value("SELECT subject FROM log WHERE action = 'export'") == "evidence"


def test_an_erased_decision_still_has_a_sheet(past, export, desk, tmp_path):
    (decision,) = past("accept")
    erase_customer(desk, past.customer.id)
    assert export("evidence", decision, "--out", tmp_path / "sheet.pdf")[0] == 0
    with pymupdf.open(tmp_path / "sheet.pdf") as sheet:
        assert "erased" in sheet[0].get_text()
        assert "Işık" not in sheet[0].get_text()


def test_an_unknown_decision_is_named(export, tmp_path):
    status, printed = export("evidence", "nope", "--out", tmp_path / "s.pdf")
    assert status == 1
    assert printed.endswith("file name nope\n")


def test_a_file_that_no_longer_opens_leaves_a_sheet_without_its_page(desk, export, scripted, tmp_path):  # noqa: F811
    bank.decide(desk, bank.enrol(desk), order=bank.receive(desk, reference="PO-1", data=b"no document"))
    assert export("evidence", "po-1", "--out", tmp_path / "sheet.pdf")[0] == 0
    with pymupdf.open(tmp_path / "sheet.pdf") as sheet:
        assert "pages cannot be shown" in sheet[0].get_text()
