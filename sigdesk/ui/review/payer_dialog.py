"""Asks the operator who the payer is."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from sigdesk.desk.rules.findings import Suggestion
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.customer_picker import CustomerPicker
from sigdesk.ui.widgets.labels import Label

SHOWN_SUGGESTIONS = 4


async def payer_picker(parent: QWidget, session: Session, found: Sequence[Suggestion]) -> CustomerPicker:
    """Makes the dialog. It lists the customers whose accounts are on the order, except the payee."""
    suggestions: dict[str, Suggestion] = {}
    for suggestion in found:
        suggestions.setdefault(suggestion.customer_id, suggestion)
    customers = await session.desk(lambda desk: [desk.customers.get(id) for id in suggestions])
    roles = {
        "payer": (tr("{} is named as the payer."), "muted"),
        "unknown": (tr("{} may be the payer or the payee."), "warn"),
        "payee": (tr("{} is the payee."), "bad"),
    }
    lines = []
    for customer in customers[:SHOWN_SUGGESTIONS]:
        suggestion = suggestions[customer.id]
        words, tone = roles[suggestion.role]
        lines.append(Label(f"{words.format(customer.name)} {_quoted(suggestion)}", tone=tone, wrap=True))
    first = [customer for customer in customers if suggestions[customer.id].role != "payee"]
    return CustomerPicker(parent, session, first, *lines)


def _quoted(suggestion: Suggestion) -> str:
    """Quotes the line that a suggestion came from, and says where that line was."""
    source = {
        "sidecar": "{}",
        "name": tr("From the file's name: “{}”"),
        "text": tr("From the order's text: “{}”"),
        "ocr": tr("Read from the scan: “{}”"),
    }
    return source[suggestion.source].format(suggestion.line)
