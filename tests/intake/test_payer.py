import socket
from types import SimpleNamespace

import cv2
import pytest

from sigdesk.documents import Phrase, read_image
from sigdesk.intake.reading import choice
from sigdesk.intake.reading.numbers import find_numbers
from sigdesk.intake.reading.wording import shows_name
from tests.intake.layouts import CLEAR, MISLEADING, layout_pdf
from tests.intake.payer_trial import Trial

IBAN = "DE89370400440532013000"
ADA, BEN, CY = (SimpleNamespace(id=name, name=name) for name in ("Ada Ashford", "Ben Berg", "Cy Carlton"))
HOLDERS = {"0532013000": ADA, "0077000001": BEN, "0077000002": CY}


def directory(accounts):
    return {account: HOLDERS[account] for account in accounts if account in HOLDERS}


def payer(*rows, source="text", name="scan.pdf", listed=None):
    lines = [Phrase(text, 0, 40 * row, 15 * len(text), 40 * row + 30) for row, text in enumerate(rows)]
    on_page = choice.on_page(lines, lines, source, 0, directory)
    return choice.choose(
        [*choice.in_sidecar(listed, directory), *choice.in_file_name(name, directory), *on_page]
    )


@pytest.fixture(scope="module")
def trial():
    return Trial(seed=0)


@pytest.mark.parametrize("name", CLEAR)
def test_a_clear_layout_gives_the_payer(trial, name):
    assert [trial.laid_out(CLEAR[name], "digital", as_iban) for as_iban in (False, True)] == ["right"] * 2


@pytest.mark.parametrize("name", MISLEADING)
def test_a_misleading_layout_never_gives_the_payee(trial, name):
    assert "wrong" not in [trial.laid_out(MISLEADING[name], "digital", as_iban) for as_iban in (False, True)]


def test_scans_and_faxes_are_read_with_no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR went online"))
    trial = Trial(seed=1)
    answers = [trial.generated(channel) for channel in ("colour", "grey", "fine fax", "standard fax")]
    assert "wrong" not in answers and answers.count("right") >= 3


@pytest.mark.parametrize(
    "line", ["IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF", "IBANDE8937O4OO440532O13OOO.", IBAN.lower()]
)
def test_an_iban_is_found_and_checked(line):
    assert [(number.text, number.broken) for number in find_numbers(line)] == [(IBAN, False)]


def test_an_iban_with_wrong_check_digits_is_nobodys():
    assert payer("Payer: Ada Ashford", "IBAN: DE88 3704 0044 0532 0130 00").suggestions == ()


def test_an_iban_may_run_over_two_lines_and_stand_for_the_national_number():
    found = payer("Ada Ashford", "Please debit my account DE89 3704 0044", "0532 0130 00 with the amount.")
    assert found.customer is ADA
    assert payer(f"Payer's IBAN: {IBAN}").customer is None  # another bank's, for all the page shows


def test_dates_and_amounts_are_no_accounts():
    assert find_numbers("EUR 1,250,000.00 or 12500.00 on 31.01.2027 or 2027-01-31") == []


def test_the_suggestion_shows_its_line():
    (first, second) = payer("Payee account: 0077000001", "Payer account: 0532 013 000").suggestions
    assert (first.customer, first.role, first.line) == (ADA, "payer", "Payer account: 0532 013 000")
    assert (second.customer, second.role) == (BEN, "payee")


def test_a_number_in_the_file_name_has_no_role_of_its_own():
    bare = payer(name="2027-01-31_0532013000_scan.pdf")
    assert bare.customer is None and bare.suggestions[0].customer is ADA
    assert payer(name="from_0532013000_to_0077000001.pdf").customer is ADA
    assert payer("Payer account: 0532013000", name="0532013000.pdf").customer is ADA


def test_the_sidecar_names_the_payer():
    found = payer("Payer account: 0532013000", source="ocr", listed="0532013000")
    assert (found.customer, found.source) == (ADA, "sidecar")


@pytest.mark.parametrize(
    "sources",
    [
        {"rows": ["Payer account: 0532013000"], "listed": "0077000001"},
        {"rows": ["Payer account: 0532013000"], "listed": "9999999999"},
        {"rows": ["Payer account: 0532013000"], "name": "0077000001.pdf"},
        {"rows": ["Payer account: 9999999999"], "listed": "0532013000"},
        {"rows": ["Payee account: 0532013000"], "listed": "0532013000"},
        {"rows": ["Payer account: 0077000001"], "listed": "0532013000", "source": "ocr"},
    ],
)
def test_sources_that_disagree_ask_the_operator(sources):
    found = payer(*sources.pop("rows"), **sources)
    assert found.customer is None and found.question and found.suggestions


def test_a_number_one_misread_digit_from_another_customers_needs_the_name():
    assert payer("Payer account: 0532013000", source="ocr").customer is ADA
    assert payer("Payer account: 0077000002", source="ocr").customer is None
    assert payer("Ben Berg", "Payer account: 0077000002", source="ocr").customer is None
    assert payer("Ben Berg", "Payer account: 0077000001", source="ocr").customer is BEN


def test_a_name_survives_a_misread_letter_but_is_not_taken_for_a_similar_one():
    assert shows_name("Payer: Goldson, lrene", "Irene Goldson")
    assert not shows_name("Irene Goldley", "Irene Goldson")


def test_rows_are_level_again_on_a_skewed_page(trial):
    page = read_image(layout_pdf("Payer||Payee\nName of the payer||Name of the payee", {}))
    skew = cv2.getRotationMatrix2D((800, 400), 3, 1)
    lines, _ = trial.ocr.lines(cv2.warpAffine(page, skew, page.shape[::-1], borderValue=255))
    tops = {line.text: line.top for line in lines}
    assert abs(tops["Payer"] - tops["Payee"]) < 12
