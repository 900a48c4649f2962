"""A mandate: who may sign for an account, and up to what amount."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sigdesk.desk.errors import DeskError
from sigdesk.language import ngettext, tr

ANYONE = "*"  # in a combination, a signatory of any class
MAX_TIERS = MAX_COMBINATIONS = 12
MAX_SIGNERS = 6
MAX_INSTRUCTIONS = 2000

Combination = tuple[str, ...]  # the class of each signatory who must sign, such as ("A", "B")


def checked_class(text: str) -> str:
    """Checks a signatory's class, and returns it as it is stored. "" means no class."""
    if not re.fullmatch(r"[^\W_]{0,12}", text := text.strip().upper()):
        raise DeskError(tr("a class is one short word, such as A, and not {!r}").format(text[:40]))
    return text


@dataclass(frozen=True)
class Tier:
    limit: Decimal | None  # the largest amount; None for any
    combinations: tuple[Combination, ...]  # any one of them is enough

    def __post_init__(self) -> None:
        if self.limit is not None and not (self.limit.is_finite() and self.limit > 0):
            raise DeskError(tr("a mandate's limit must be above zero"))
        sizes = [len(combination) for combination in self.combinations]
        if not (0 < len(sizes) <= MAX_COMBINATIONS and min(sizes) > 0 and max(sizes) <= MAX_SIGNERS):
            words = tr("a tier has from 1 to {} combinations, each of 1 to {} signatories")
            raise DeskError(words.format(MAX_COMBINATIONS, MAX_SIGNERS))
        for name in (name for combination in self.combinations for name in combination if name != ANYONE):
            if not name or checked_class(name) != name:
                raise DeskError(tr("a class is one short word, such as A, and not {!r}").format(name))


@dataclass(frozen=True)
class Mandate:
    tiers: tuple[Tier, ...] = (Tier(None, ((ANYONE,),)),)  # the lowest limit first
    currency: str = ""  # of the limits
    instructions: str = ""
    always_refer: bool = False
    facsimiles: bool = False  # a signature may be a picture pasted into the order

    def __post_init__(self) -> None:
        ends = [tier.limit or Decimal("Infinity") for tier in self.tiers]
        if not 0 < len(ends) <= MAX_TIERS or ends != sorted(set(ends)):
            raise DeskError(tr("a mandate has from 1 to {} tiers, with rising limits").format(MAX_TIERS))
        if self.limits and not re.fullmatch("[A-Z]{3}", self.currency):
            raise DeskError(tr("a mandate with limits needs their currency, such as EUR"))
        if len(self.instructions) > MAX_INSTRUCTIONS:
            raise DeskError(tr("instructions have at most {:,} characters").format(MAX_INSTRUCTIONS))

    @classmethod
    def of_any(cls, signatories: int) -> "Mandate":
        """Makes the mandate under which any so many signatories sign jointly, whatever the amount."""
        return cls((Tier(None, ((ANYONE,) * signatories,)),))

    @property
    def limits(self) -> list[Decimal]:
        return [tier.limit for tier in self.tiers if tier.limit is not None]

    @property
    def classes(self) -> set[str]:
        return {name for tier in self.tiers for names in tier.combinations for name in names} - {ANYONE}

    def tiers_for(self, amount: Decimal | None) -> list[Tier]:
        """Returns the tiers whose limit covers the amount. An unknown amount is above every limit."""
        return [
            tier for tier in self.tiers if tier.limit is None or (amount is not None and amount <= tier.limit)
        ]

    def is_met(self, classes: Sequence[str], amount: Decimal | None) -> bool:
        """Whether signatories of these classes, one each, may sign together for the amount."""
        return any(
            len(classes) >= len(combination)
            and Counter(name for name in combination if name != ANYONE) <= Counter(classes)
            for tier in self.tiers_for(amount)
            for combination in tier.combinations
        )

    def in_words(self) -> str:
        if not self.limits:
            return who_may_sign(self.tiers[0])
        parts = [
            tr("above: {}").format(who_may_sign(tier))
            if tier.limit is None
            else tr("up to {:,f} {}: {}").format(tier.limit, self.currency, who_may_sign(tier))
            for tier in self.tiers
        ]
        return "; ".join(parts)

    def in_full(self) -> str:
        parts = [self.in_words(), tr("always refer") * self.always_refer]
        parts += [tr("facsimiles are allowed") * self.facsimiles, " ".join(self.instructions.split())]
        return "; ".join(filter(None, parts))

    def misfit(self, classes: Sequence[str]) -> str:
        """Returns a warning if the mandate does not suit signatories of these classes, or else ""."""
        if missing := self.classes - set(classes):
            return tr("The mandate names a class that no signatory has: {}.").format(
                ", ".join(sorted(missing))
            )
        if not self.is_met(classes, self.tiers[-1].limit):
            return tr("The mandate needs more signatories than the customer has.")
        if any(classes) and self.tiers == ANY_ONE.tiers:
            return tr(
                "The signatories have classes, but the mandate lets any one of them sign for any amount."
            )
        return ""

    def to_json(self) -> dict[str, Any]:
        tiers = [[tier.limit and f"{tier.limit:f}", tier.combinations] for tier in self.tiers]
        return vars(self) | {"tiers": tiers}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Mandate":
        tiers = (
            Tier(limit and Decimal(limit), tuple(map(tuple, groups))) for limit, groups in stored["tiers"]
        )
        return cls(tuple(tiers), **{name: value for name, value in stored.items() if name != "tiers"})


ANY_ONE = Mandate()


@dataclass(frozen=True)
class MandateVersion:
    """A customer who was never given a mandate has version 0: any one signatory."""

    mandate: Mandate = ANY_ONE
    id: str | None = None
    account: str = ""  # the key of the account whose own it is; "" for the customer's
    version: int = 0
    set_by: str = ""
    set_at: str | None = None


def who_may_sign(tier: Tier) -> str:
    return tr(", or ").join(map(_combination_in_words, tier.combinations))


def _combination_in_words(combination: Combination) -> str:
    counts = Counter(combination)
    anyone = counts.pop(ANYONE, 0)
    parts = [name if count == 1 else f"{count} {name}" for name, count in counts.items()]
    if anyone and parts:
        parts.append(ngettext("any {} other", "any {} others", anyone).format(anyone))
    elif anyone:
        parts.append(ngettext("any {} signatory", "any {} signatories jointly", anyone).format(anyone))
    return tr(" and ").join(parts)
