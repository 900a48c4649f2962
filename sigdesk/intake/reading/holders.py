"""Looks up the customers who hold the accounts that were read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sigdesk.intake.reading.numbers import SORT_CODE, PrintedNumber

# An account may be enrolled without its bank's code, so an ending of this many digits can match it.
_SHORTEST_ENDING = 7


class Customer(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


Directory = Callable[[list[str]], Mapping[str, Customer]]  # the customers who hold these accounts


@dataclass(frozen=True)
class Holder:
    customer: Customer
    account: str  # as enrolled
    is_whole: bool  # False if only the number's end matches, as that of an account at another bank might.


def find_holders(
    numbers: Sequence[PrintedNumber], directory: Directory, text: str = ""
) -> list[Holder | None]:
    """Looks up all the numbers at once, each also with any sort code that stands in the `text`."""
    codes = {re.sub(r"\D", "", code) for code in SORT_CODE.findall(text)[:4]}
    spellings = [[] if number.broken else _spellings(number, codes) for number in numbers]
    found = directory(sorted({spelling for choices in spellings for spelling in choices})) if numbers else {}
    return [
        next(
            (
                Holder(found[spelling], spelling, spelling.endswith(number.text))
                for spelling in choices
                if spelling in found
            ),
            None,
        )
        for number, choices in zip(numbers, spellings, strict=True)
    ]


def _spellings(number: PrintedNumber, sort_codes: set[str]) -> list[str]:
    digits = number.text
    endings = [digits[-size:] for size in range(len(digits) - 4, _SHORTEST_ENDING - 1, -1)]
    return [digits, *endings, *(code + digits for code in sorted(sort_codes) if len(digits) == 8)]


def has_neighbour(holder: Holder, directory: Directory) -> bool:
    """Whether one digit misread, lost or doubled would turn another customer's number into this one."""
    account = holder.account
    near = {
        account[:place] + digit + account[place + replaced :]
        for place in range(len(account) + 1)
        for digit in ("", *"0123456789")
        for replaced in (0, 1)
    }
    return any(other.id != holder.customer.id for other in directory(sorted(near)).values())
