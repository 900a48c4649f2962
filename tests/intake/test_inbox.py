import json
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from email.message import EmailMessage

import pymupdf
import pytest

from sigdesk.desk.actions.claim import claim_next
from sigdesk.desk.actions.decide import decide
from sigdesk.desk.rules.decisions import Draft
from sigdesk.desk.rules.facts import Details
from sigdesk.documents import open_document
from sigdesk.errors import SigdeskError
from sigdesk.intake.watching import QUIET_SECONDS, FolderWatcher


class Watch:
    """A watcher on a clock that the test moves."""

    def __init__(self, inbox, folder):
        self.now = 0.0
        self.watcher = FolderWatcher(inbox, folder, clock=lambda: self.now)

    def poll(self, after):
        self.now += after
        return [(outcome.path.name, outcome.result) for outcome in self.watcher.poll()]

    def settle(self):
        return self.poll(0) + self.poll(QUIET_SECONDS)


@pytest.fixture
def watch(inbox, folder):
    return Watch(inbox, folder)


def pages(desk):
    return [len(order.pages) for order in desk.queue.list()]


def test_a_file_is_taken_only_once_it_is_quiet(watch, desk, put, fax):
    for count in (1, 2, 3):
        put("scan.tif", fax(*range(count)))
        assert watch.poll(0) + watch.poll(QUIET_SECONDS - 1) == []
    assert watch.poll(1) == [("scan.tif", "queued")]
    assert watch.settle() == [] and pages(desk) == [3]


def test_temporary_names_are_left_alone_and_other_files_fail_visibly(watch, put, fax):
    for name in (".hidden.tif", "~$list.xlsx", "Thumbs.db", "order.docx"):
        put(name, b"PK\x03\x04")
    temporary = put("scan.tif.part", fax(1))
    assert watch.settle() == [("order.docx", "failed")]
    temporary.rename(temporary.with_suffix(""))
    assert watch.settle() == [("scan.tif", "queued")]


def test_a_locked_file_is_taken_once_it_is_free(watch, desk, put, fax, monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    path = put("scan.tif", fax(1))
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "read_bytes", locked)
        assert watch.settle() == [("scan.tif", "failed")]
    assert watch.settle() == [("scan.tif", "queued")] and desk.queue.counts().failed == 0


def test_a_file_that_grows_replaces_its_undecided_order(watch, desk, put, fax):
    put("scan.tif", fax(1))
    watch.settle()
    put("scan.tif", fax(1, 2))
    assert watch.settle() == [("scan.tif", "grew")]
    put("scan.tif", fax(1, 2, 3)).rename(watch.watcher.folder / "final.tif")
    assert watch.settle() == [("final.tif", "grew")]
    assert pages(desk) == [3]


def test_a_file_that_grows_flags_its_decided_order(watch, desk, put, fax):
    put("scan.tif", fax(1))
    watch.settle()
    order = claim_next(desk)
    decide(desk, Draft(order.id, "reject", "unsigned"))
    put("scan.tif", fax(1, 2))
    watch.settle()
    assert desk.orders.concerns(order.id)[0].code == "grew" and desk.orders.get(order.id).state == "referred"


def test_another_order_under_the_same_name_replaces_nothing(watch, desk, put, fax):
    put("scan.tif", fax(1))
    watch.settle()
    put("scan.tif", fax(2, 3))
    assert watch.settle() == [("scan.tif", "queued")] and pages(desk) == [1, 2]


def test_a_repeat_names_its_original_and_a_restart_takes_nothing_again(inbox, watch, desk, folder, put, fax):
    put("first.tif", fax(1))
    watch.settle()
    (outcome,) = inbox.add_all([put("again.tif", fax(1))])
    assert outcome.result == "duplicate" and "first.tif" in str(outcome)
    assert Watch(inbox, folder).settle() == [] and pages(desk) == [1]


def test_a_half_written_file_leaves_the_failed_list_when_it_is_whole(watch, desk, put, fax):
    put("scan.tif", fax(1, 2)[:-150])
    assert watch.settle() == [("scan.tif", "failed")]
    assert "truncated" in desk.files.in_state("failed")[0].reason
    assert watch.settle() == []
    put("scan.tif", fax(1, 2))
    assert watch.settle() == [("scan.tif", "queued")] and desk.files.in_state("failed") == []


def test_a_share_that_goes_away_and_comes_back(watch, folder, put, fax):
    put("scan.tif", fax(1))
    away = folder.rename(folder.with_name("away"))
    with pytest.raises(SigdeskError, match="cannot be read"):
        watch.settle()
    away.rename(folder)
    assert watch.settle() == [("scan.tif", "queued")]


def test_a_list_gives_the_details_and_the_order_of_the_queue(watch, desk, put, fax):
    put(
        "Orders.CSV",
        "Morning batch\n\nFile name;Payer account;Payee account;Ref;Amount;Sender;Due\n"
        "C:\\scans\\B.TIF;0012;0099;PO-7;1.250,50 €;Branch 4;2027-01-15T14:00Z\n"
        "c;;;PO-8;;;2027-01-15T09:00Z\n",
    )
    put("d.csv", "reference\nPO-9\n")
    for seed, name in enumerate("abcd"):
        put(f"{name}.tif", fax(seed))
    watch.settle()
    c, b, a, d = (order.details for order in desk.queue.list())
    due = datetime(2027, 1, 15, 14, tzinfo=UTC)
    assert b == Details("PO-7", Decimal("1250.50"), "EUR", "Branch 4", due, "0012", payee_account="0099")
    assert (c.reference, a.reference, d.reference) == ("PO-8", "", "PO-9")


def test_a_list_that_comes_late_or_is_put_right(watch, desk, put, fax):
    put("a.tif", fax(1))
    watch.settle()
    put("list.csv", "file,account\na.tif,0012\nb.tif,8.6E+14\n")
    put("b.tif", fax(2))
    assert watch.settle() == [("b.tif", "failed")]
    assert "list.csv, row 3: account: '8.6E+14'" in desk.files.in_state("failed")[0].reason
    assert watch.settle() == []
    put("list.csv", "file,account\na.tif,0012\nb.tif,0034\n")
    assert watch.settle() == [("b.tif", "queued")]
    assert [order.details.account for order in desk.queue.list()] == ["0012", "0034"]


def test_a_table_that_is_no_list_is_reported(watch, put):
    put("list.csv", "scanned as,account\na.tif,0012\nb.tif,0034\n")
    watch.settle()
    assert 'list.csv has no column "file"' in watch.watcher.problems[0]


def test_an_e_mail_gives_details_but_never_the_payer(inbox, desk, put, fax):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.com>", "Payment order PO-77"
    message.set_content("Account: 0012\nAmount: EUR 1,250.50\nDue: 2027-01-15 14:00 UTC\n")
    message.add_attachment(fax(1, 2), "image", "tiff", filename="order.tif")
    list(inbox.add_all([put("order.eml", message.as_bytes())]))
    due = datetime(2027, 1, 15, 14, tzinfo=UTC)
    assert desk.queue.list()[0].details == Details(
        "PO-77", Decimal("1250.50"), "EUR", "Zoë <zoe@example.com>", due
    )


def test_the_commands_add_list_park_and_retry_with_a_password(command, folder, put, fax):
    with pymupdf.open() as pdf:
        pdf.new_page()
        put("locked.pdf", pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame"))
    put("good.tif", fax(1))
    status, said = command("orders", "add", folder)
    assert status == 1 and "good.tif: queued" in said and "needs a password" in said
    assert "locked.pdf: the PDF needs a password" in command("orders", "failed")[1]
    assert command("orders", "retry", "locked.pdf", "--password", "sesame")[0] == 0
    first, second = json.loads(command("orders", "list", "--json")[1])
    assert (first["file"], second["file"]) == ("good.tif", "locked.pdf")
    command("orders", "park", first["id"])
    assert "1 open, 1 parked" in command("orders", "list")[1]


def test_kills_lose_and_double_nothing(desk, folder, put, fax):
    for seed in range(120):
        put(f"{seed:03}.tif", fax(seed))
    words = [sys.executable, "-m", "sigdesk", "orders", "watch", folder, "--once", "--quiet-for", "0"]
    for _ in range(2):
        with subprocess.Popen([*words, "--desk", desk.location], stdout=subprocess.PIPE) as watcher:
            for _ in range(8):
                watcher.stdout.readline()
            watcher.kill()
    assert 0 < desk.queue.count() < 120
    subprocess.run([*words, "--desk", desk.location], check=True, capture_output=True)
    assert sorted(order.file_name for order in desk.queue.list()) == [f"{seed:03}.tif" for seed in range(120)]
    assert desk.files.in_state("duplicate") == [] and desk.verify().problem is None


def test_a_reused_name_does_not_take_the_row_of_the_order_before(watch, desk, put, fax):
    put("list.csv", b"file,reference,amount\nscan.tif,R-1,100.00\n")
    for number in (1, 2):
        put("scan.tif", fax(number))
        watch.settle()
    assert [order.details.reference for order in desk.queue.list()] == ["R-1", ""]
    put("list.csv", b"file,reference,amount\nscan.tif,R-1,100.00\nscan.tif,R-2,7.00\n")
    watch.settle()
    assert [order.details.reference for order in desk.queue.list()] == ["R-1", "R-2"]


def test_no_password_is_kept_and_a_locked_file_opens_without_it(desk, command, put, fax):
    with pymupdf.open() as document:
        document.new_page().insert_text((50, 50), "An order")
        locked = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="hunter2")
    folder = put("locked.pdf", locked).parent
    put("plain.tif", fax(1))
    assert command("orders", "add", folder, "--password", "hunter2")[0] == 0
    order = next(order for order in desk.queue.list() if order.file_name == "locked.pdf")
    assert desk.files.content(order.file_id, as_it_came=True).data == locked
    with open_document(desk.files.content(order.file_id).data) as document:
        assert document.text(0)[0].text == "An order"
    path = desk.store.engine.path
    assert not any(b"hunter2" in file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
