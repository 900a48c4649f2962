from datetime import UTC, date, datetime
from decimal import Decimal
from email.message import EmailMessage

import openpyxl
import pytest

from sigdesk.documents import Mail
from sigdesk.documents.mail import read_mail
from sigdesk.intake.sidecars import Sidecars, from_mail
from sigdesk.tables import TableError


def listed(put, text, **options):
    return Sidecars([put("list.csv", text)]).find("scan.pdf", **options)


@pytest.mark.parametrize("title", ["Amount (EUR)", "amount in eur", "Amount €", "EUR amount"])
def test_a_header_gives_the_currency(put, title):
    details = listed(put, f"file,{title}\nscan.pdf,12.50").details
    assert (details.amount, details.currency) == (Decimal("12.50"), "EUR")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,Amount (EUR),currency\nscan.pdf,12.50,USD", "two currencies"),
        ("file,Amount (EUR '000)\nscan.pdf,12.50", "in thousands"),
        ("file,amount,currency\nscan.pdf,12.50,mio", "not a currency"),
    ],
)
def test_a_doubtful_amount_is_refused(put, text, cause):
    with pytest.raises(TableError, match=cause):
        listed(put, text)


def test_the_payee_s_columns_are_never_the_payer_s(put):
    details = listed(
        put, "file,Beneficiary name,Payee's account no.,Account\nscan.pdf,Mill Road,0034,0012"
    ).details
    assert (details.account, details.payee, details.payee_account) == ("0012", "Mill Road", "0034")


def test_a_row_serves_one_file_of_a_name_that_is_reused(put, folder):
    first = listed(put, "file,reference,amount\nscan.pdf,A-1,12.50")
    workbook = openpyxl.Workbook()
    for row in ["Amount", "File", "Ref", "Note"], [12.5, "SCAN.PDF", "A-1", "x"]:
        workbook.active.append(row)
    workbook.save(folder / "list.xlsx")
    assert Sidecars([folder / "list.xlsx"]).find("scan.pdf", {first.fingerprint}) is None
    both = "file,reference,amount\nscan.pdf,A-1,12.50\nscan.pdf,A-2,7.00"
    assert listed(put, both, used={first.fingerprint}).details.reference == "A-2"
    with pytest.raises(TableError, match=r"row 3: it differs from list\.csv, row 2"):
        listed(put, both)


def test_a_workbook_tells_a_day_from_its_midnight(folder):
    workbook = openpyxl.Workbook()
    for row in ["file", "due"], ["a.pdf", date(2027, 2, 1)], ["b.pdf", datetime(2027, 2, 1)]:
        workbook.active.append(row)
    workbook.save(folder / "list.xlsx")
    sidecars = Sidecars([folder / "list.xlsx"])
    assert sidecars.find("a.pdf").details.due == datetime(2027, 2, 1, 23, 59).astimezone(UTC)
    assert sidecars.find("b.pdf").details.due == datetime(2027, 2, 1).astimezone(UTC)


def said(body, subject="Payment", kind="plain", **parameters):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, subtype=kind, params=parameters)
    details = from_mail(read_mail(message.as_bytes()).mail)
    return details.reference, details.amount


@pytest.mark.parametrize(
    "html",
    [
        "<p>Amount: EUR 25<span lang=EN>0,000.00</span></p>",
        "<p>Amount: EUR 250\n000.00<br>Thank you",
        "<table><tr><td><b>Amount:</b><td><p>EUR&nbsp;250,000.00</p></table>",
        "<p>Amount: EUR <s>50.00</s> 250,000.00<div style='display: none'>Amount: 5</div>",
        "<style>p {}</style><p>Amount: 250<!-- x -->,000.00</p><blockquote>Amount: 5</blockquote>",
    ],
)
def test_an_amount_is_read_as_the_html_shows_it(html):
    assert said(html, kind="html")[1] == 250_000


def test_an_amount_that_a_line_end_cuts_is_joined_or_left_out():
    assert said("Amount: EUR 250 \n000.00", format="flowed")[1] == 250_000
    assert said("Amount: EUR 250\n000.00")[1] is said("Amount: EUR 5\nmillion")[1] is None


@pytest.mark.parametrize(
    "earlier",
    [
        "On Mon, 4 Jan 2027 at 09:00, Zoe <zoe@example.com>\nwrote:\n{}",
        "Am 04.01.2027 um 09:00 schrieb Zoe:\n{}",
        "-----Original Message-----\n{}",
        "---------- Forwarded message ---------\n{}",
        "From: Zoe\nSent: Monday\nTo: Bank\n\n{}",
        "De : Zoe\nDate : lundi\nÀ : Banque\nObjet : Ordre\n\n{}",
        "> Ref: OLD-1\n> Amount: 5.00",
    ],
)
def test_nothing_is_taken_from_an_earlier_mail(earlier):
    earlier = earlier.format("Ref: OLD-1\nAmount: 5.00")
    assert said(f"Here is another.\n\n{earlier}", "[EXTERNAL] AW: Order OLD-1") == ("", None)
    assert said(f"Ref: NEW-2\nAmount: 7.00\n\n{earlier}", "Re: Order OLD-1") == ("NEW-2", 7)


def test_an_order_s_own_from_line_is_no_earlier_mail():
    body = "From: our main account\nTo: Mill Road Optics\nAmount: 7.00"
    assert from_mail(Mail("", "Order PO-7", None, None, body)).amount == 7
