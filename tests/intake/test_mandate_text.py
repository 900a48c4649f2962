import random
from decimal import Decimal

import pytest

from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.mandates import ANY_ONE, ANYONE, Mandate, Tier
from sigdesk.errors import SigdeskError
from sigdesk.intake.enrolment.mandate_text import mandate_text, typed_mandate
from sigdesk.intake.enrolment.terms_text import parse_phones, phones_text
from sigdesk.intake.values import typed


def read(text, currency=None):
    return typed_mandate(text, currency).applied_to(ANY_ONE)


@pytest.mark.parametrize(
    "text",
    [
        "any one up to 10,000; above, two A, or A and B",
        "ANY ONE SIGNATORY UP TO £10,000.00. Above that, two of class A, or one A and one B.",
        "up to 10 000 gbp: anyone\nover 10000: 2A, or B + A",
        "up to 10.000,00, any 1; two a jointly, or a & b unlimited",
    ],
)
def test_one_mandate_in_several_wordings(text):
    tiers = Tier(Decimal(10_000), ((ANYONE,),)), Tier(None, (("A", "A"), ("A", "B")))
    assert read(text, "GBP") == Mandate(tiers, "GBP")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("two A or B", "two ways"),
        ("A or B and C", "two ways"),
        ("A or B jointly", "how many"),
        ("A B", "not understood"),
        ("both", "not understood"),
        ("any signatories", "not understood"),
        ("two directors", "class Director"),
        ("A up to EUR 10.000", "thousands or decimals"),
        ("A up to 10k", "in full"),
        ("A up to 500", "needs their currency"),
        ("A up to EUR 500; B up to USD 900", "more than one currency"),
        ("A up to EUR 500; B up to 100", "lowest limit first"),
        ("A up to EUR 500; above 600, B", "ends where it begins"),
        ("above EUR 500, two A", "ends where it begins"),
        ("A; two B", "up to what amount"),
        ("A up to EUR 0", "above zero"),
        ("nine A", "1 to 6"),
        (" ; ", "is empty"),
        ("A and " * 5000, "too long"),
    ],
    ids=lambda value: value[:30],
)
def test_doubtful_text_gets_a_message(text, cause):
    with pytest.raises(SigdeskError, match=cause):
        read(text)


def test_any_mandate_is_read_back_from_its_text():
    rng = random.Random(1)
    classes = [ANYONE, "A", "B", "C2", "1", "Ş", "DIRECTOR", "OR", "AND", "ONE", "ALONE"]

    def tier(limit):
        drawn = (tuple(sorted(rng.choices(classes, k=rng.randint(1, 4)))) for _ in range(rng.randint(1, 3)))
        return Tier(limit, tuple(dict.fromkeys(drawn)))

    for _ in range(300):
        limits = {
            Decimal(rng.randint(1, 10 ** rng.randint(1, 9))).scaleb(-rng.randint(0, 3)) for _ in range(3)
        }
        ends = [*sorted(limits)[: rng.randint(0, 3)], *[None] * rng.randint(0, 1)] or [None]
        mandate = Mandate(tuple(map(tier, ends)), "EUR" if ends[0] else "")
        assert read(mandate_text(mandate)) == mandate


def test_phones_are_read_with_the_name_on_either_side():
    phones = typed(
        "phone", "+44 (0)20 7946 0018 x12 (Jane Ash)\nBo Li: (020) 555–0100; 0123456", parse_phones
    )
    assert phones == [
        Phone("+44 (0)20 7946 0018 x12", "Jane Ash"),
        Phone("(020) 555-0100", "Bo Li"),
        Phone("0123456"),
    ]
    assert typed("phone", phones_text(phones), parse_phones) == phones
    for text in (
        "4.42E+11",
        "2079460018.0",
        "020 7946 0018, 020 7946 0019",
        "020 7946 0018 or 020 7946 0019",
        "Jo",
    ):
        with pytest.raises(SigdeskError, match="not a phone number"):
            typed("phone", text, parse_phones)
