from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.intake.values import day_comes_first, parse_account, parse_amount, parse_due
from sigdesk.tables import Cell


@pytest.mark.parametrize("text", ["0012345678", "DE89 3704 0044 0532 0130 00", "20-00-00 12345678", "1E5000"])
def test_accounts_stay_text(text):
    assert parse_account(Cell(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8.6E+14", "rounded number"),
        ("8,60012e+14", "rounded number"),
        ("9E+14", "rounded number"),
        ("12345678.0", "into a number"),
        ("DE89 3704 0044 0532 0130 01", "check digits"),
        ("#N/A", "not an account"),
    ],
)
def test_spoilt_accounts_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_account(Cell(text))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 10**13), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_reads_the_same_in_every_style(cents, signs):
    amount = Decimal(cents).scaleb(-2)
    text = f"{amount:,}".translate(str.maketrans(",.", signs))
    assert parse_amount(Cell(f"{text} €")) == parse_amount(Cell(f"eur {text}")) == (amount, "EUR")


@pytest.mark.parametrize(
    "text",
    [
        "1.250",
        "1,250",
        "NaN",
        "-5",
        "about 5",
        "1,25,0",
        "#VALUE!",
        "EUR 5 mio",
        "5 mln",
        "5k",
        "EUR 100 USD",
        "(5)",
    ],
)
def test_a_doubtful_amount_is_not_guessed(text):
    with pytest.raises(ValueError):
        parse_amount(Cell(text))


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-01 14:30",
        "2027/2/1 14:30",
        "01.02.2027 14:30",
        "1 Feb 2027, 2:30 pm",
        "46419.6041666667",
        "Mon 2027-02-01 14:30",
        "Monday, 01.02.2027 14:30",
        "01-FEB-2027 14:30",
    ],
)
def test_a_due_time_in_any_spelling(text):
    assert parse_due(Cell(text)) == datetime(2027, 2, 1, 14, 30).astimezone(UTC)


def test_zones_and_whole_days():
    assert parse_due(Cell("2027-02-01T14:30+01:00")) == datetime(2027, 2, 1, 13, 30, tzinfo=UTC)
    assert parse_due(Cell("2027-02-01T14:30Z")) == datetime(2027, 2, 1, 14, 30, tzinfo=UTC)
    assert parse_due(Cell("2027-02-01")) == datetime(2027, 2, 1, 23, 59).astimezone(UTC)


@pytest.mark.parametrize(
    "text",
    [
        "01/02/2027",
        "14:30",
        "March 2027",
        "2027-02-01 14:30 IST",
        "2027-02-01 09:00-11:00",
        "2027-02-01 14:30+99:00",
        "soon",
    ],
)
def test_a_doubtful_due_time_is_not_guessed(text):
    with pytest.raises(ValueError):
        parse_due(Cell(text))


def test_the_column_settles_the_order_of_day_and_month():
    assert parse_due(Cell("01/02/2027 12:00"), day_comes_first(["31/01/2027"])).month == 2
    assert parse_due(Cell("01/02/2027 12:00"), day_comes_first(["1/31/2027"])).month == 1


@pytest.mark.parametrize(
    ("time", "hour"),
    [
        ("14:00 GMT+3", 11),
        ("14:00 UTC+01:00", 13),
        ("14:00 (utc-5)", 19),
        ("2pm GMT+3", 11),
        ("14:00 +0100 (CET)", 13),
        ("2:00 pm -05:00", 19),
    ],
)
def test_a_zone_is_ahead_by_its_plus(time, hour):
    assert parse_due(Cell(f"2027-02-01 {time}")) == datetime(2027, 2, 1, hour, tzinfo=UTC)


def test_midnight_is_the_start_of_its_day():
    assert parse_due(Cell("2027-02-01 00:00")) == datetime(2027, 2, 1).astimezone(UTC)


@pytest.mark.parametrize("text", ["€100 EUR", "100 Euro", "EUR100.-", "100,00 €"])
def test_a_currency_in_any_spelling(text):
    assert parse_amount(Cell(text)) == (100, "EUR")
