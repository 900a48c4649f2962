"""A signatory's terms: the class that they sign in, and from when until when."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time

from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer, Signatory
from sigdesk.desk.rules.names import folded
from sigdesk.language import tr


def start_of(day: date) -> datetime:
    """Returns the day's first moment in this machine's time zone."""
    return datetime.combine(day, time()).astimezone()


def end_of(day: date) -> datetime:
    return datetime.combine(day, time(23, 59, 59)).astimezone()


def day_text(moment: datetime | str | None) -> str:
    """Writes the day in this machine's time zone, or "" for none."""
    if not moment:
        return ""
    return f"{(datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone():%Y-%m-%d}"


@dataclass(frozen=True)
class Terms:
    signing_class: str = ""
    valid_from: datetime | None = None
    valid_until: datetime | None = None

    def __post_init__(self) -> None:
        if self.valid_from and self.valid_until and self.valid_from >= self.valid_until:
            raise DeskError(tr("a signatory's term must begin before it ends"))

    @classmethod
    def of(cls, signatory: Signatory) -> "Terms":
        first, last = (
            datetime.fromisoformat(moment) if moment else None
            for moment in (signatory.valid_from, signatory.valid_until)
        )
        # Someone can leave before their term has begun.
        return cls(signatory.signing_class, None if first and last and first >= last else first, last)

    def in_words(self) -> str:
        parts = [
            tr("class {}").format(self.signing_class) if self.signing_class else tr("no class"),
            tr("from {}").format(day_text(self.valid_from)) if self.valid_from else "",
            tr("until {}").format(day_text(self.valid_until)) if self.valid_until else "",
        ]
        return ", ".join(filter(None, parts))


def has_left(signatory: Signatory, now: str) -> bool:
    """Whether their term is over, or they were revoked as a leaver, even from a day still to come."""
    return bool(signatory.leave_reason or (signatory.valid_until and signatory.valid_until <= now))


def classes_in_office(signatories: Iterable[Signatory], now: str) -> list[str]:
    return [signatory.signing_class for signatory in signatories if not has_left(signatory, now)]


def standing(signatory: Signatory, now: str) -> str:
    """Says in a few words whether they may sign."""
    first, last = day_text(signatory.valid_from), day_text(signatory.valid_until)
    if signatory.leave_reason:
        words = tr("Leaves on {}: {}") if signatory.may_sign(now) else tr("Left on {}: {}")
        return words.format(last, signatory.leave_reason)
    if has_left(signatory, now):
        return tr("Term ended on {}").format(last)
    if first and last:
        return tr("May sign from {} until {}").format(first, last)
    if first or last:
        return (tr("May sign from {}") if first else tr("May sign until {}")).format(first or last)
    return tr("May sign")


def found_by(text: str, customer: Customer, signatories: Iterable[Signatory]) -> list[Signatory]:
    """Lists the signatories whose names a search matched, or none if it matched the customer's own."""
    words = folded(text).split()
    if all(word in folded(customer.name) for word in words):
        return []
    return [signatory for signatory in signatories if all(word in folded(signatory.name) for word in words)]
