import re
import socket
from decimal import Decimal
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.documents import Phrase, open_document
from sigdesk.intake.reading.money import find_figures
from sigdesk.intake.reading.names import shows_name
from sigdesk.intake.reading.number_words import find_spelt
from sigdesk.intake.reading.numbers import find_numbers
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.reader import OrderReader
from sigdesk.intake.upright import UprightPage
from sigdesk.samples import files, scanning
from sigdesk.vision.image import to_rgb
from tests.intake.reading.layouts import Bank, fill, print_pdf, read_layouts
from tests.intake.reading.trial import judge, read, through

IBAN, OTHER_IBAN = "DE89370400440532013000", "GB82WEST12345698765432"
ADA, BEN, CY = (SimpleNamespace(id=name, name=name) for name in ("Ada Ashford", "Ben Berg", "Cy Carlton"))
HOLDERS = {"0532013000": ADA, "0077000001": BEN, "0077000002": CY}
ORDER = "Debit account: 0532013000\nPayee: Quay Ltd\nPayee's account: 55500011\nAmount: EUR 1,250.00"


def directory(accounts):
    return {account: HOLDERS[account] for account in accounts if account in HOLDERS}


def typed(text, name="order.pdf", listed=None, directory=directory):
    """Reads typewritten pages without drawing them. "|" parts columns, and "===" pages."""
    pages = [
        [
            Phrase(
                cell, 100 + 460 * column, 300 + 44 * row, 100 + 460 * column + 12 * len(cell), 332 + 44 * row
            )
            for row, line in enumerate(page.split("\n"))
            for column, cell in enumerate(line.split("|"))
            if cell
        ]
        for page in text.split("\n===\n")
    ]
    reader = OrderReader(directory, None, name, listed)
    for index in range(len(pages)):
        paper = np.broadcast_to(np.uint8(255), (2339, 1654))
        reader.read_page(SimpleNamespace(text=pages.__getitem__), UprightPage(index, 0, paper, []))
    return reader.result()


def values(reading, name):
    return [fact.value for fact in reading.facts if fact.name == name]


@pytest.fixture(scope="module")
def bank():
    return Bank(np.random.default_rng(0))


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


def payer_verdicts(kind, bank):
    rng = np.random.default_rng(1)
    for layout in read_layouts(kind) * 2:
        blanks, truth, payer = fill(layout, bank, rng, payee_is_customer=True)
        reading = typed(layout.text.format(**blanks), directory=bank.directory)
        yield layout.name, judge(reading, truth, payer)["payer"]


def test_clear_layouts_give_the_payer(bank):
    assert [name for name, verdict in payer_verdicts("clear", bank) if verdict != "right"] == []


def test_misleading_layouts_never_give_the_payee(bank):
    assert [name for name, verdict in payer_verdicts("misleading", bank) if verdict == "wrong"] == []


def test_printed_orders_give_their_facts_and_none_wrong(bank):
    rng, verdicts = np.random.default_rng(2), []
    for layout in read_layouts("practice"):
        blanks, truth, payer = fill(layout, bank, rng, payee_is_customer=rng.random() < 0.5)
        reading = read(print_pdf(layout.text.format(**blanks), rng), bank.directory)
        verdicts += [
            (verdict, layout.name, name) for name, verdict in judge(reading, truth, payer).items() if verdict
        ]
    assert [one for one in verdicts if one[0] == "wrong"] == []
    assert sum(one[0] == "right" for one in verdicts) > 0.9 * len(verdicts)


@pytest.mark.parametrize("channel", ["scan", "fax"])
def test_a_skewed_scan_is_read_with_no_network_and_each_fact_is_outlined(monkeypatch, ocr, channel):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR went online"))
    rng = np.random.default_rng(3)
    pdf = print_pdf("[Debit account|0532013000\n[Payee's account|55500011\n[Amount|>EUR 1,250.00", rng)
    scanned = read(through(channel, pdf, rng), directory, ocr)
    assert (scanned.payer.customer, scanned.payer.source) == (ADA, "ocr")
    for seen, printed in zip(scanned.facts, read(pdf, directory).facts, strict=True):
        assert (seen.name, seen.value, seen.source) == (printed.name, printed.value, "ocr")
        assert np.abs(np.subtract(seen.box, printed.box)).max() < 30


def test_a_stamp_across_a_scan_cancels_it(ocr):
    rng = np.random.default_rng(4)
    page = to_rgb(open_document(print_pdf(ORDER, rng)).page(0)).copy()
    assert read(files.scanned_pdf([page]), directory, ocr).marks == ()
    stamp = cv2.putText(np.zeros(page.shape[:2], np.uint8), "CANCELLED", (400, 800), 0, 4, 255, 9)
    page[cv2.warpAffine(stamp, cv2.getRotationMatrix2D((800, 800), 25, 1), stamp.shape[::-1]) > 0] = (
        200,
        40,
        40,
    )
    assert read(files.scanned_pdf([scanning.scan(page, "grey", rng)]), directory, ocr).marks == ("cancelled",)


def test_a_number_one_misread_digit_from_another_customers_needs_the_name(ocr):
    def scanned(text):
        rng = np.random.default_rng(5)
        return read(through("scan", print_pdf(text, rng), rng), directory, ocr).payer.customer

    assert scanned("Payer account: 0077000002") is None
    assert scanned("Cy Carlton\nPayer account: 0077000002") is CY


@pytest.mark.parametrize(
    "line", ["IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF", "IBANDE8937O4OO440532O13OOO.", IBAN.lower()]
)
def test_an_iban_is_found_and_checked(line):
    assert [(number.text, number.broken) for number in find_numbers(line)] == [(IBAN, False)]


def test_an_iban_with_wrong_check_digits_is_nobodys():
    reading = typed("Payer IBAN: DE88 3704 0044 0532 0130 00\nPayee IBAN: GB83 WEST 1234 5698 7654 32")
    assert reading.payer.suggestions == () and reading.facts == ()


def test_an_iban_may_run_over_two_lines_and_stand_for_the_national_number():
    reading = typed("Ada Ashford\nPlease debit my account DE89 3704 0044\n0532 0130 00 with the amount.")
    assert (reading.payer.customer, reading.payer.account) == (ADA, "0532013000")
    assert values(reading, "account") == ["0532013000"]
    assert typed(f"Payer's IBAN: {IBAN}").payer.customer is None  # another bank's, for all the page shows


def test_a_name_without_its_account_is_not_the_payer():
    assert typed(f"Payer: Ada Ashford\nPayee IBAN: {OTHER_IBAN}").payer.customer is None


def test_the_letterhead_and_the_payees_account_together_name_the_payer():
    body = f"Account 0532013000\n\nPlease pay EUR 90.00 to Quay Ltd, account {OTHER_IBAN}."
    assert typed(f"Ada Ashford\n{body}").payer.customer is ADA
    assert typed(f"Ben Berg\n{body}").payer.customer is None
    assert typed("Ada Ashford\nOur account: 0532013000\nYours faithfully\nAda Ashford").payer.customer is None


def test_a_cheque_is_drawn_on_the_account_of_the_name_that_signs_it():
    cheque = 'Sample Bank\nDate 2/1/27\nPay {}|£ 90.00\n\nFor Ada Ashford\n\n"001234" 40-11-22 0532013000'
    assert typed(cheque.format("Quay Ltd")).payer.customer is ADA
    assert typed(cheque.format("Ada Ashford")).payer.customer is None


def test_the_last_payee_of_a_list_is_not_taken_for_the_signatory():
    rows = "Quay Ltd|55500011|900.00\nBen Berg|0077000001|100.00\nApproved by"
    assert typed(f"Unknown Ltd\nPlease pay\nPayee|Account|Amount\n{rows}").payer.customer is None


@pytest.mark.parametrize("purpose", ["Invoice 77", "Copy paper"])
def test_a_purpose_in_large_type_is_no_title(purpose):
    rows = "~Payer\nAda Ashford\n~Account\n0532013000\n~Payee\n~Account\n55500011\n~Purpose"
    reading = read(print_pdf(f"{rows}\n!{purpose}", np.random.default_rng(0)), directory)
    assert reading.payer.customer is ADA and reading.marks == ()


@pytest.mark.parametrize(
    ("rows", "account"),
    [
        ("Account: 40 11 62 55500011", "55500011"),
        ("Account: 40-11-62 55500011", "55500011"),
        ("020 7946 0018", None),
        ("Account manager: 02079460018", None),
        ("Account: 55500011\nAccount: 55500012", None),
        (f"Their account for us: 77001234\nIBAN: {OTHER_IBAN}", None),
    ],
)
def test_the_payees_account_is_given_only_when_it_is_certain(rows, account):
    reading = typed(f"Debit account: 0532013000\nPayee: Quay Ltd\n{rows}")
    assert values(reading, "payee_account") == ([account] if account else [])


def test_a_page_of_too_much_text_is_left_to_the_operator():
    reading = typed(ORDER + "\n===\n" + "Terms\n" * 900)
    assert reading.payer.customer is None and "too much text" in reading.payer.question
    assert values(reading, "amount") == []


def test_the_suggestion_shows_its_line():
    first, second = typed("Payee account: 0077000001\nPayer account: 0532 013 000").payer.suggestions
    assert (first.customer, first.role, first.line) == (ADA, "payer", "Payer account: 0532 013 000")
    assert (second.customer, second.role) == (BEN, "payee")


def test_a_number_in_the_file_name_has_no_role_of_its_own():
    bare = typed("", name="2027-01-31_0532013000_scan.pdf").payer
    assert bare.customer is None and bare.suggestions[0].customer is ADA
    assert typed("", name="from_0532013000_to_0077000001.pdf").payer.customer is ADA
    assert typed("Payer account: 0532013000", name="0532013000.pdf").payer.customer is ADA


def test_the_sidecar_names_the_payer():
    payer = typed("Payer account: 0532013000", listed="0532 013 000").payer
    assert (payer.customer, payer.source) == (ADA, "sidecar")


@pytest.mark.parametrize(
    "sources",
    [
        {"text": "Payer account: 0532013000", "listed": "0077000001"},
        {"text": "Payer account: 0532013000", "listed": "9999999999"},
        {"text": "Payer account: 0532013000", "name": "0077000001.pdf"},
        {"text": "Payer account: 9999999999", "listed": "0532013000"},
        {"text": "Payee account: 0532013000", "listed": "0532013000"},
    ],
)
def test_sources_that_disagree_ask_the_operator(sources):
    payer = typed(**sources).payer
    assert payer.customer is None and payer.question and payer.suggestions


def test_a_name_survives_a_misread_letter_but_is_not_taken_for_a_similar_one():
    assert shows_name("Payer: Goldson, lrene", "Irene Goldson")
    assert not shows_name("Irene Goldley", "Irene Goldson")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(1, 10**11),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["EUR {}", "{} €", "€{}."]),
)
def test_figures_are_read_in_any_national_style(cents, separators, style):
    amount = Decimal(cents) / 100
    text = style.format(f"{amount:,.2f}".translate(str.maketrans(",.", separators)))
    assert [(one.value, one.currency, one.is_clear) for one in find_figures(text)] == [(amount, "EUR", True)]


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("Amount: EUR 1.250", "1250.00"),
        ("Betrag: CHF 1'250.-", "1250.00"),
        ("Amount: ₹ 1,50,000/-", "150000.00"),
        ("Amount|1250", "1250.00"),
        ("Amount: EUR 900.00\nFee: EUR 25.00\nTotal: EUR 925.00", "900.00"),
        ("Net amount|900.00\nVAT|180.00\nInvoice amount|1,080.00", None),
        ("Amount: ＥＵＲ １,２５０.００", "1250.00"),
        ("Amount: KWD 1.250", None),
        ("Amount|1250|50", None),
        ("Amount: EUR 250,\n000.00", None),
        ("Please pay Quay Ltd three instalments of EUR 500.00 from account 0532013000.", None),
        ("Amount: EUR 5 mio", None),
        ("Amount: EUR 100 USD", None),
        ("Amount: EUR 900.00\nAmount: EUR 9,000.00", None),
        ("Amount:\nPayments above EUR 50,000.00 may be checked by telephone.", None),
        ("Value date: 10.03.2027\nRate: 1.25 %", None),
    ],
)
def test_an_amount_is_given_only_when_it_is_certain(text, amount):
    assert values(typed(text), "amount") == ([amount] if amount else [])


@pytest.mark.parametrize(
    ("language", "words", "value"),
    [
        ("en", "One hundred and five thousand, two hundred pounds and 50p", "105200.50"),
        ("en", "Two lakh fifty thousand only", "250000"),
        ("en", "nine hundred and 05/100 dollars", "900.05"),
        ("de", "einhunderteinundzwanzigtausendsechs Euro zehn Cent", "121006.10"),
        ("fr", "quatre-vingt-dix-sept mille deux cents euros", "97200"),
        ("es", "un millón quinientos veintiún mil euros", "1521000"),
        ("it", "centottantottomila/20", "188000.20"),
        ("nl", "twaalfhonderd drieënveertig euro", "1243"),
        ("pt", "dois mil e trezentos euros e cinco cêntimos", "2300.05"),
        ("pl", "trzysta czterdzieści dwa tysiące złotych", "342000"),
        ("sv", "ettusenniohundra kronor", "1900"),
        ("tr", "onikibinbeşyüz TL elli kuruş", "12500.50"),
    ],
)
def test_words_are_read_in_each_language(language, words, value):
    assert [one.value for one in find_spelt(words, language)] == [Decimal(value)]


def test_words_confirm_the_figures_or_stand_against_them():
    def amounts(words):
        reading = typed(f"{ORDER}\nAmount in words: {words}")
        return [(fact.value, fact.confirmed) for fact in reading.facts if fact.name == "amount"]

    assert amounts("one thousand two hundred and fifty euros") == [("1250.00", True)]
    assert amounts("two hundred and fifty euros") == [("1250.00", False), ("250.00", False)]
    assert amounts("one thxxxxnd two hundred and fifty euros") == [("1250.00", False)]


LIST = "Debit account: 0532013000\nName|Account|Amount\nQuay Ltd|55500011|900.00\nMill Ltd|55500022|100.00"


def test_a_list_gives_its_total_and_no_payee():
    reading = typed(f"{LIST}\nTotal||EUR 1,000.00")
    assert values(reading, "amount") == ["1000.00"] and reading.marks == ()
    assert values(reading, "payee") == values(reading, "payee_account") == []


def test_a_total_below_its_rows_is_marked():
    reading = typed(f"{LIST}\nTotal||EUR 950.00")
    assert values(reading, "amount") == ["950.00"] and reading.marks == ("total-too-low",)


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        f"{ORDER}\n===\n{ORDER.replace('1,250', '250')}",
        f"{ORDER}\n===\n{ORDER.replace('55500011', '55500022')}",
        f"{ORDER}\n===\n{ORDER.replace('0532013000', '0077000001')}",
        f"{ORDER}\n\n{ORDER.replace('1,250', '250').replace('55500011', '55500022')}",
    ],
)
def test_several_payments_are_marked_and_have_no_one_amount(text):
    reading = typed(text)
    assert reading.marks == ("several-payments",) and values(reading, "amount") == []


def test_a_second_copy_and_an_attached_invoice_are_no_further_payments():
    reading = typed(f"{ORDER}\n===\n{ORDER}\n===\nINVOICE\nTotal due: EUR 2,000.00\nIBAN {OTHER_IBAN}")
    assert reading.marks == () and values(reading, "amount") == ["1250.00"]
    assert values(reading, "payee_account") == ["55500011"]


@pytest.mark.parametrize(
    "mark",
    [
        "CANCELLED",
        "*** VOID ***",
        "COPY - DO NOT PAY",
        "S T O R N O",
        "DRAFT payment order",
        "ANNULÉ",
        "İPTAL",
    ],
)
def test_a_cancelled_page_is_marked(mark):
    assert typed(f"{ORDER}\n{mark}").marks == ("cancelled",)


@pytest.mark.parametrize(
    "words",
    [
        "CUSTOMER COPY",
        "COPY TO: accounts",
        "VOID IF ALTERED",
        "DEMAND DRAFT",
        "TRANSFER|DRAFT",
        "A copy of this form is void.",
    ],
)
def test_other_uses_of_such_words_are_not(words):
    assert typed(f"{ORDER}\n{words}").marks == ()


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Our ref: AB/12\nPayment reference: INV 77", "INV 77"),
        ("Our ref: AB/12\nYour ref: 9981", "AB/12"),
        ("Please pay them today, quoting INV-77, and let us know.", "INV-77"),
        ("Reference: 31.01.2027", None),
        ("Customer no.: 4471\nPurpose: Rent", None),
        ("Reference: A-11\nReference: B-22", None),
    ],
)
def test_the_reference_is_the_payments_or_else_the_orders(text, reference):
    assert values(typed(text), "reference") == ([reference] if reference else [])


PIECES = re.split(" ", f"{ORDER} {IBAN} pay from to our not total ( ) : | \n é İ 1 0,5 £ / ... two ref")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_can_be_read_and_every_outline_has_a_size(pieces):
    for fact in typed(" ".join(pieces)).facts:
        assert fact.value and (fact.box is None or min(fact.box[2:]) > 0)
