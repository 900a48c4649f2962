"""An order is a range of a file's pages, with what is known of it."""

from dataclasses import dataclass
from typing import Any

from sigdesk.desk.rules.facts import Details, Fact
from sigdesk.desk.rules.states import State
from sigdesk.language import tr
from sigdesk.vision.bands import Band
from sigdesk.vision.box import Box

# What reading an order's text can warn of, by the obstacle's code.
WARNINGS = {
    "cancelled": tr("The order is marked as cancelled, void, a draft or a copy."),
    "several-payments": tr("These pages seem to hold more than one order. If they do, split them."),
    "total-too-low": tr("The rows of the list add up to more than its total."),
}


@dataclass(frozen=True)
class DigitalSignature:
    signer: str
    changed: bool | None  # the file, since it was signed; None if that cannot be checked
    trusted: bool  # the bank's trust list covers it


@dataclass(frozen=True)
class Inspection:
    """What a pass over an order's pages showed, whoever the payer is. It stays with the order."""

    signed_pages: tuple[int, ...] = ()  # of the file; each must be shown before an accept
    warnings: tuple[tuple[str, str], ...] = ()  # an obstacle's code, and its sentence
    pictures: tuple[tuple[int, Box], ...] = ()  # pasted into a digital PDF: the page, and where
    digital_signatures: tuple[DigitalSignature, ...] = ()

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Inspection":
        return cls(
            tuple(stored["signed_pages"]),
            tuple((code, text) for code, text in stored["warnings"]),
            tuple((page, Box(**box)) for page, box in stored["pictures"]),
            tuple(DigitalSignature(**signature) for signature in stored["digital_signatures"]),
        )


@dataclass(frozen=True)
class Order:
    id: str
    file_id: str
    file_name: str
    document: str  # the file's hash
    pages: range  # of the file, from 0
    details: Details  # what the facts settle on
    facts: tuple[Fact, ...]
    inspection: Inspection | None  # None until its pages have been prepared
    fingerprint: str | None  # of the pixels of its first signed page, whichever file brought them
    received_at: str
    state: State
    customer_id: str | None
    customer_name: str
    customer_source: str  # "name", "sidecar", "text", "ocr", "operator", or ""
    band: Band | None
    channel: str | None
    prepared: bool
    revision: int  # grows whenever a preparation goes out of date
    claimed_by: str | None  # the login, while its lease lasts
    last_decision_id: str | None

    @property
    def title(self) -> str:
        return self.details.reference or self.file_name


def payment_key(document: str, first_page: int) -> str:
    """Names an order for the payment system by what it is, so that it has the same name after a restore."""
    return f"{document[:24]}-{first_page + 1}"
