"""The window's words for bands, decisions, scores and times."""

from datetime import datetime
from decimal import Decimal

from sigdesk.desk.records.history import Decision
from sigdesk.desk.records.queue import QueueFilter
from sigdesk.desk.rules.reasons import REASON_CODES
from sigdesk.desk.rules.signature import EXPLANATIONS
from sigdesk.desk.rules.states import STATES, State
from sigdesk.language import tr
from sigdesk.reports.words import BAND_NAMES, CHANNEL_NAMES, VERDICT_NAMES

NOTE_SHOWN = 240  # characters


def band_name(band: str | None) -> str:
    return BAND_NAMES.get(band or "", "")


def decision_name(decision: str) -> str:
    return VERDICT_NAMES[decision]


def decided_text(decision: Decision) -> str:
    name, reason = (
        decision_name(decision.decision),
        joined(reason_name(decision.reason), shortened(decision.note, NOTE_SHOWN)),
    )
    return tr("{} by {}, {}: {}").format(name, decision.operator, time_text(decision.at), reason)


def reason_name(code: str) -> str:
    return REASON_CODES[code].label if code in REASON_CODES else code


def flag_sentence(flag: str) -> str:
    """Says why a band was held down, or why an order needs a second person."""
    return EXPLANATIONS.get(flag, flag)


def channel_name(channel: str | None) -> str:
    return CHANNEL_NAMES.get(channel or "", "")


def state_name(state: State) -> str:
    return STATES[state].label


def filter_text(wanted: QueueFilter) -> str:
    one_customer = tr("One customer") if wanted.customer_id else ""
    return joined(
        *map(state_name, wanted.states), band_name(wanted.band), channel_name(wanted.channel), one_customer
    )


def role_name(role: str) -> str:
    return {
        "operator": tr("Operator"),
        "supervisor": tr("Supervisor"),
        "qa": tr("QA"),
        "evaluator": tr("Evaluator"),
        "administrator": tr("Administrator"),
        "feed": tr("Feed"),
    }[role]


def amount_text(amount: Decimal | str | None, currency: str) -> str:
    if amount is None or amount == "":
        return ""
    exact = Decimal(amount)
    return (
        f"{exact:,.2f} {currency}".strip() if exact == round(exact, 2) else f"{exact:,f} {currency}".strip()
    )


def joined(*parts: str | None) -> str:
    return "  ·  ".join(filter(None, parts))


def shortened(text: str, limit: int) -> str:
    """Puts a text on one line, and cuts it with an ellipsis after `limit` characters."""
    line = " ".join(text[: 20 * limit].split())
    return line if len(line) <= limit and len(text) <= 20 * limit else f"{line[:limit]}…"


def score_text(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def time_text(moment: datetime | str | None) -> str:
    """A time in this machine's zone. A string is read as ISO 8601."""
    if not moment:
        return ""
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def sentence(error: object) -> str:
    """Makes a sentence of an error's message. A file's name at its start is not capitalised."""
    text = str(error).strip()
    if text.split(" ")[0].isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."
