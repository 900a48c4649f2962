"""What is known of a payment. Each value says where it came from, and sources may disagree."""

from dataclasses import dataclass
from typing import Literal

# "account" is the payer's.
FactName = Literal["account", "amount", "currency", "payee", "payee_account", "reference", "due"]
# "sidecar" is the bank's list, "text" a PDF's visible text, "name" the file's name, and "mail" the sender.
FactSource = Literal["operator", "sidecar", "text", "ocr", "name", "mail"]


@dataclass(frozen=True)
class Fact:
    name: FactName
    value: str  # an amount as "1234.56", an ISO 4217 code, an account without spaces, or a UTC timestamp
    source: FactSource
    page: int | None = None  # of the file, from 0
    box: tuple[int, int, int, int] | None = None  # x, y, width and height on the straightened page
    confirmed: bool = False  # by check digits, or by the amount in words
