"""What is printed on payment orders and signature declarations, before anyone signs them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sigdesk.samples.people import BANK, SampleCustomer, SamplePayment, pick
from sigdesk.samples.sheet import BOLD, MONO, SANS, SERIF, WHITE, Rgb, Sheet, SheetArea

_LEFT, _WIDTH = 18, 174
_GREY: Rgb = (84, 88, 96)
_HOUSE_COLOURS: tuple[Rgb, ...] = ((22, 58, 106), (14, 84, 80), (116, 28, 44), (48, 52, 64))
_ROLES = (
    ("Payer", "Payee"),
    ("Ordering customer", "Beneficiary"),
    ("Debit account", "Credit account"),
    ("Remitter", "Recipient"),
    ("From", "To"),
)
_AUTHORITY = (
    "I authorise the bank to debit the account named above with this amount and its charges. The bank "
    "executes the order by the account number alone, and may refuse it if the signature differs from the "
    "specimens that it holds."
)
_REQUESTS = (
    "Please debit our account {payer} with {amount} and pay it to {name}, account {payee}.",
    "Kindly transfer {amount} to {name}, account {payee}, from our account {payer}.",
    "We ask you to pay {amount} from our account {payer} to the beneficiary {name}, account {payee}.",
)
_REMARKS = (
    "The payment should leave on the next banking day. Each side bears the charges of its own bank.",
    "Please send us your confirmation as soon as the payment has left.",
    "Should anything be unclear, telephone our accounts office on the number that you hold for us.",
    "This instruction replaces any earlier one that bears the same reference.",
)


@dataclass(frozen=True)
class _Style:
    house: Rgb
    typed: str  # the font that fills in a form
    iban: bool  # whether accounts are shown as IBANs
    grouped: bool

    @classmethod
    def choose(cls, rng: np.random.Generator) -> "_Style":
        typed = pick(rng, (MONO, SANS, SANS, SERIF))
        return cls(pick(rng, _HOUSE_COLOURS), typed, rng.random() < 0.75, rng.random() < 0.75)

    @property
    def tint(self) -> Rgb:
        red, green, blue = (round(255 - 0.09 * (255 - level)) for level in self.house)
        return red, green, blue

    def account(self, customer: SampleCustomer) -> tuple[str, str]:
        if not self.iban:
            return "Account number", customer.account
        groups = [customer.iban[start : start + 4] for start in range(0, len(customer.iban), 4)]
        return "IBAN", (" " if self.grouped else "").join(groups)


def _amount(payment: SamplePayment) -> str:
    return f"{payment.currency} {payment.amount:,}"


def _bank_sheet(title: str, style: _Style, height: float = 297) -> Sheet:
    sheet = Sheet(height=height)
    sheet.panel(SheetArea(_LEFT, 14, 11, 11), fill=style.house)
    for column in range(3):
        sheet.panel(
            SheetArea(_LEFT + 2.2 + 2.5 * column, 20.5 - 2 * column, 1.6, 2.3 + 2 * column), fill=WHITE
        )
    sheet.write(_LEFT + 14, 22, BANK, BOLD, 17, style.house)
    sheet.write(_LEFT + _WIDTH, 22, title, BOLD, 14, style.house, align=1)
    sheet.rule(_LEFT, 28, _WIDTH, style.house, 0.6)
    sheet.write(_LEFT, height - 9, f"{BANK} does not exist: this page was generated.", SANS, 7, _GREY)
    return sheet


def _section(
    sheet: Sheet, area: SheetArea, title: str, fields: list[tuple[str, str]], style: _Style
) -> float:
    """A titled stack of boxes, each `area.height` high with its label inside. Returns its lower edge."""
    x, y, width, height = area
    sheet.panel(SheetArea(x, y, width, 6.5), fill=style.tint, edge=_GREY)
    sheet.write(x + 2, y + 4.6, title, BOLD, 9.5, style.house)
    y += 6.3
    for label, value in fields:
        sheet.panel(SheetArea(x, y, width, height + 0.2), edge=_GREY)
        sheet.write(x + 2, y + 3.4, label, SANS, 7.5, _GREY)
        sheet.enter(x + 3, y + height - 2, value, style.typed, 11.5 if width > 100 else 10.5)
        y += height
    return y


def _party_fields(customer: SampleCustomer, style: _Style) -> list[tuple[str, str]]:
    return [("Name", customer.name), style.account(customer)]


def _payment_fields(payment: SamplePayment) -> list[tuple[str, str]]:
    return [("Amount", _amount(payment)), ("Purpose", payment.purpose), ("Reference", payment.reference)]


def _signing_boxes(sheet: Sheet, y: float, payment: SamplePayment, style: _Style) -> None:
    sheet.write(_LEFT, y + 4, "Place and date", SANS, 7.5, _GREY)
    sheet.enter(_LEFT, y + 11, payment.payer.town, style.typed, 11)
    sheet.enter(_LEFT, y + 17, f"{payment.day:%d.%m.%Y}", style.typed, 11)
    for x, label in ((124, "Authorised signature"), (53, "Second signature, if required")):
        sheet.panel(SheetArea(x, y, 68, 36), edge=_GREY)
        sheet.write(x + 2, y + 3.4, label, SANS, 7.5, _GREY)
        sheet.signing_areas.append(SheetArea(x + 3, y + 6, 62, 28))


def _form(payment: SamplePayment, rng: np.random.Generator) -> Sheet:
    """The payer above the payee, or the other way round."""
    style = _Style.choose(rng)
    sheet = _bank_sheet(pick(rng, ("Payment order", "Credit transfer", "Funds transfer request")), style)
    parties = list(zip(pick(rng, _ROLES), (payment.payer, payment.payee), strict=True))
    y = 30.0
    for role, customer in parties[:: 1 if rng.random() < 0.7 else -1]:
        y = _section(
            sheet, SheetArea(_LEFT, y + 6, _WIDTH, 11.5), role, _party_fields(customer, style), style
        )
    y = _section(sheet, SheetArea(_LEFT, y + 6, _WIDTH, 11.5), "Payment", _payment_fields(payment), style)
    y = sheet.paragraph(_LEFT, y + 9, _WIDTH, _AUTHORITY, SANS, 8.5, _GREY)
    _signing_boxes(sheet, y + 4, payment, style)
    for column, title in enumerate(("Bank use: received", "Bank use: checked", "Bank use: booked")):
        _section(sheet, SheetArea(_LEFT + 58 * column, y + 58, 58.2, 18), title, [("Date", "")], style)
    return sheet


def _columns(payment: SamplePayment, rng: np.random.Generator) -> Sheet:
    """The payer beside the payee."""
    style = _Style.choose(rng)
    sheet = _bank_sheet(pick(rng, ("Transfer order", "Payment instruction")), style)
    parties = list(zip(pick(rng, _ROLES), (payment.payer, payment.payee), strict=True))
    for column, (role, customer) in enumerate(parties[:: 1 if rng.random() < 0.7 else -1]):
        fields = [*_party_fields(customer, style), ("Address", f"{customer.street}, {customer.town}")]
        y = _section(sheet, SheetArea(_LEFT + 89 * column, 38, 85, 12), role, fields, style)
    y = _section(sheet, SheetArea(_LEFT, y + 7, _WIDTH, 12), "Details", _payment_fields(payment), style)
    for column, option in enumerate(("Standard", "Same day", "Charges shared", "Advice by post")):
        sheet.panel(SheetArea(_LEFT + 44 * column, y + 7, 4, 4), edge=_GREY)
        sheet.write(_LEFT + 6 + 44 * column, y + 10.3, option, SANS, 9)
        if column % 2 == 0:
            sheet.write(_LEFT + 2 + 44 * column, y + 10.2, "X", BOLD, 9, align=0.5)
    y = sheet.paragraph(_LEFT, y + 21, _WIDTH, _AUTHORITY, SANS, 8.5, _GREY)
    _signing_boxes(sheet, y + rng.uniform(4, 30), payment, style)
    return sheet


def _slip(payment: SamplePayment, rng: np.random.Generator) -> Sheet:
    """Half a sheet, lying on its side, with each label before its value."""
    style = _Style.choose(rng)
    sheet = _bank_sheet("Transfer slip", style, height=148)
    fields = []
    for role, customer in zip(pick(rng, _ROLES[:2]), (payment.payer, payment.payee), strict=True):
        label, account = style.account(customer)
        fields += [(role, customer.name), (f"{role} {label if style.iban else label.lower()}", account)]
    for row, (label, value) in enumerate([*fields, *_payment_fields(payment)]):
        sheet.write(_LEFT, 37 + 8 * row, f"{label}:", SANS, 9.5, _GREY)
        sheet.enter(82, 37 + 8 * row, value, style.typed, 11)
        sheet.rule(80, 38.8 + 8 * row, 112, _GREY, 0.15)
    _signing_boxes(sheet, 94, payment, style)
    return sheet


def _letter(payment: SamplePayment, rng: np.random.Generator) -> Sheet:
    """On the customer's own paper, with the accounts inside a sentence."""
    style, sheet, payer = _Style.choose(rng), Sheet(), payment.payer
    font, left, align = style.typed, rng.uniform(22, 30), pick(rng, (0, 0.5, 1))
    width, points = 210 - 2 * left, 10.5 if font == MONO else 11.5
    sheet.write(left + align * width, 26, payer.name, BOLD, 19 if payer.company else 14, style.house, align)
    sheet.write(left + align * width, 32.5, f"{payer.street}, {payer.town}", SANS, 9.5, _GREY, align)
    sheet.rule(left, 37, width, style.house, 0.4)
    y = rng.uniform(52, 64)
    sheet.write(left + width, y, f"{payment.day.day} {payment.day:%B %Y}", font, points, align=1)
    for line in (BANK, "Payments Department", "1 Sample Square"):
        y = sheet.paragraph(left, y, width, line, font, points)
    y = sheet.paragraph(left, y + 12, width, f"Payment order {payment.reference}", BOLD, 11.5)
    unbroken = {
        name: value.replace(" ", "\N{NO-BREAK SPACE}")
        for name, value in (
            ("payer", style.account(payer)[1]),
            ("payee", style.account(payment.payee)[1]),
            ("amount", _amount(payment)),
        )
    }
    request = pick(rng, _REQUESTS).format(name=payment.payee.name, **unbroken)
    remarks = " ".join(rng.choice(_REMARKS, rng.integers(1, 4), replace=False))
    for words in ("Dear Sir or Madam,", request, f'Please quote "{payment.purpose}". {remarks}'):
        y = sheet.paragraph(left, y + 5, width, words, font, points)
    y = sheet.paragraph(left, y + 6, width, "Yours faithfully,", font, points)
    for column, name in enumerate(payer.signatories[:2]):
        sheet.signing_areas.append(SheetArea(left + 80 * column, y, 62, 25))
        sheet.write(left + 80 * column, y + 29, name, font, points)
    return sheet


LAYOUTS: dict[str, Callable[[SamplePayment, np.random.Generator], Sheet]] = {
    "form": _form,
    "columns": _columns,
    "slip": _slip,
    "letter": _letter,
}


def declaration_sheet(customer: SampleCustomer, signatory: int, rng: np.random.Generator) -> Sheet:
    """Room for three specimens, in a row or one above another."""
    style = _Style.choose(rng)
    sheet = _bank_sheet("Signature declaration", style)
    holder = [*_party_fields(customer, style), ("Address", f"{customer.street}, {customer.town}")]
    y = _section(sheet, SheetArea(_LEFT, 36, _WIDTH, 11.5), "Account holder", holder, style)
    signer = [("Name", customer.signatories[signatory])]
    y = _section(sheet, SheetArea(_LEFT, y + 6, _WIDTH, 11.5), "Signatory", signer, style)
    promise = (
        "The signatory may give orders on this account until the holder says otherwise in writing. "
        "Please sign three times, as you usually do, and keep inside the boxes."
    )
    y = sheet.paragraph(_LEFT, y + 9, _WIDTH, promise, SANS, 9.5) + 3
    in_a_row = rng.random() < 0.5
    for index in range(3):
        box = (
            SheetArea(_LEFT + 58 * index, y, 58.2, 40) if in_a_row else SheetArea(55, y + 39 * index, 100, 36)
        )
        sheet.panel(box, edge=_GREY)
        sheet.write(box.x + 2, box.y + 3.4, f"Specimen {index + 1}", SANS, 7.5, _GREY)
        width = 52 if in_a_row else 62
        sheet.signing_areas.append(
            SheetArea(box.x + (box.width - width) / 2, box.y + 6, width, box.height - 8)
        )
    footer = "The bank keeps this declaration for as long as the account is open."
    sheet.write(_LEFT, box.y + box.height + 9, footer, SANS, 8.5, _GREY)
    return sheet
