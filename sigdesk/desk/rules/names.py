"""How names and account numbers are checked, compared and searched."""

import re
import unicodedata

from sigdesk.desk.errors import DeskError
from sigdesk.language import tr

MAX_NAME = 300
MAX_ACCOUNT = 64
_SHORTEST_IN_IBAN = 6  # a shorter number turns up inside an IBAN by chance
# Letters whose plain form Unicode does not give, since the mark is part of the letter.
_PLAIN = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"})


def account_key(account: str) -> str:
    """Returns an account number as it is compared: without spaces or punctuation, in upper case."""
    kept = filter(str.isalnum, unicodedata.normalize("NFKC", account).upper())
    return "".join(str(int(letter)) if letter.isdecimal() else letter for letter in kept)


def looks_like_iban(key: str) -> bool:
    return bool(re.match(r"[A-Z]{2}\d\d.{11}", key))


def same_account(first: str, second: str) -> bool:
    """Whether two keys are one account. An IBAN is the same as the national number inside it."""
    short, long = sorted((first, second), key=len)
    return short == long or (looks_like_iban(long) and len(short) >= _SHORTEST_IN_IBAN and short in long[4:])


def folded(text: str) -> str:
    """Returns text as it is searched: without case or accents."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).casefold().translate(_PLAIN)
    kept = (letter for letter in letters if letter.isprintable() and not unicodedata.combining(letter))
    return " ".join("".join(kept).split())


def name_key(name: str) -> str:
    """Returns a name or a reference as it is compared: only its letters and digits."""
    return "".join(filter(str.isalnum, folded(name)))


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise DeskError(tr("a name must have from 1 to {} characters").format(MAX_NAME))
    return name


def checked_account(account: str) -> str:
    """Checks an account number, and returns its key."""
    if not 0 < len(key := account_key(account)) <= MAX_ACCOUNT:
        raise DeskError(tr("an account number must have from 1 to {} letters and digits").format(MAX_ACCOUNT))
    return key
