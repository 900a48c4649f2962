"""Made-up customers and payments. The accounts are at a bank that does not exist, but their IBANs check."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import TypeVar

import numpy as np

from sigdesk.samples.handwriting import Hand

BANK = "Sample Bank"

_GIVEN_NAMES = """Ada Adam Agnes Alice Amir Anders Anna Arthur Aylin Bruno Carla Clara Daniel David Deniz
Edith Elena Emil Emma Eva Felix Frida Georg Greta Hanna Henrik Hugo Ida Ingrid Irene Ivan Jonas Julia Karim
Karin Laura Leila Leon Lucia Marco Maria Marta Martin Mehmet Milan Nadia Nina Nora Olga Omar Oscar Paula Peter
Priya Rafael Rosa Ruth Samuel Selin Simon Sofia Stefan Teresa Thomas Vera Victor Walter Yusuf Zofia"""
_FAMILY_STARTS = """Ash Berg Brand Carl Dal Eken Fair Gold Hal Hart Holm Kess Lang Lind Mar Mont Nor Oster
Pell Ravens Rosen Sand Stein Thorn Under Val Wester Win"""
_FAMILY_ENDS = "berg by croft dal ford gren hagen holt ley man mont ner quist rup son stad ton well wick wood"
_TRADES = """Bakeries Builders Catering Ceramics Dental Engineering Foods Freight Furniture Glass Imports
Logistics Marine Motors Optics Packaging Printing Roofing Textiles Timber Tools Travel"""
_LEGAL_FORMS = ("Ltd", "Ltd", "& Co.", "& Sons", "Limited", "Group")
_STREETS = ("Road", "Street", "Lane", "Square", "Quay", "Avenue")
_PURPOSES = ("Invoice {}", "Invoice {}, final part", "Order {}", "Rent, contract {}", "Delivery note {}")
# What stands before the ten-digit account number in each country's IBAN.
_BANK_CODES = {"DE": "99950010", "NL": "SMPL", "TR": "099990000000", "CH": "9999000", "AT": "999990"}

T = TypeVar("T")


@dataclass(frozen=True)
class SampleCustomer:
    name: str
    account: str  # ten digits, which also end the IBAN
    iban: str
    street: str
    town: str
    signatories: tuple[str, ...]
    company: bool

    def hand(self, signatory: int = 0) -> Hand:
        return Hand(self.signatories[signatory], int(self.account) + signatory)


@dataclass(frozen=True)
class SamplePayment:
    payer: SampleCustomer
    payee: SampleCustomer
    amount: Decimal
    currency: str
    reference: str
    purpose: str
    day: date


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.random() * len(choices))]


def make_iban(country: str, account: str) -> str:
    national = _BANK_CODES[country] + account
    as_digits = "".join(str(int(character, 36)) for character in f"{national}{country}00")
    return f"{country}{98 - int(as_digits) % 97:02}{national}"


def _family_name(rng: np.random.Generator) -> str:
    return pick(rng, _FAMILY_STARTS.split()) + pick(rng, _FAMILY_ENDS.split())


def make_customer(
    rng: np.random.Generator, *, company: bool | None = None, signatories: int = 1, account: str | None = None
) -> SampleCustomer:
    company = bool(rng.random() < 0.6) if company is None else company
    account = account or f"{rng.integers(10**7, 3 * 10**9):010}"
    names = tuple(f"{pick(rng, _GIVEN_NAMES.split())} {_family_name(rng)}" for _ in range(signatories))
    firm = f"{_family_name(rng)} {pick(rng, _TRADES.split())} {pick(rng, _LEGAL_FORMS)}"
    return SampleCustomer(
        name=firm if company else " and ".join(names),
        account=account,
        iban=make_iban(pick(rng, tuple(_BANK_CODES)), account),
        street=f"{rng.integers(1, 180)} {_family_name(rng)} {pick(rng, _STREETS)}",
        town=_family_name(rng),
        signatories=names,
        company=company,
    )


def make_customers(rng: np.random.Generator, count: int) -> list[SampleCustomer]:
    """No two of them share an account."""
    accounts = 10**7 + rng.choice(3 * 10**9, count, replace=False)
    return [make_customer(rng, account=f"{account:010}") for account in accounts]


def make_payment(
    rng: np.random.Generator,
    payer: SampleCustomer,
    payee: SampleCustomer | None = None,
    day: date | None = None,
) -> SamplePayment:
    return SamplePayment(
        payer=payer,
        payee=payee or make_customer(rng),
        amount=Decimal(int(10 ** rng.uniform(4.3, 7))).scaleb(-2),
        currency="EUR",
        reference=f"PO-{rng.integers(100_000, 1_000_000)}",
        purpose=pick(rng, _PURPOSES).format(rng.integers(1000, 99_999)),
        day=day or date(2026, 1, 1) + timedelta(int(rng.integers(365))),
    )
