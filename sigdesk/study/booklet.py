"""All that one rater may see. The rating window is given this and nothing else, so it cannot hint."""

from collections.abc import Callable
from dataclasses import dataclass

from sigdesk.study.records import Answer, Score


@dataclass(frozen=True)
class Trial:
    """A pair without its truth. The images are PNG."""

    alias: str
    specimen: bytes
    questioned: bytes
    cleaned: bytes | None = None  # this and the score are for the assisted arm alone
    score: Score | None = None


@dataclass(frozen=True)
class Booklet:
    code: str
    assisted: bool
    practice: list[Trial]
    trials: list[Trial]  # in the rater's own order
    answered: frozenset[str]  # aliases, when the booklet was opened
    save: Callable[[str, Answer], object]  # returns once the answer is on disk


def spell_code(typed: str) -> str:
    """A rater's code as it is kept, from however it was typed."""
    letters = "".join(filter(str.isalnum, typed)).upper()
    return f"{letters[:4]}-{letters[4:]}"
