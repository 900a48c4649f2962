"""Every sentence that the window can show passes through `tr`, in whichever package it is written.

The catalogue is named in the environment, so worker processes speak the same language.
"""

import os
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from sigdesk.errors import SigdeskError

VARIABLE = "SIGDESK_TRANSLATION"


@cache
def catalogue() -> NullTranslations:
    if not (path := os.environ.get(VARIABLE)):
        return NullTranslations()
    try:
        with Path(path).open("rb") as file:
            return GNUTranslations(file)
    except Exception as error:  # gettext raises whatever a damaged file happens to cause
        raise SigdeskError(f"{VARIABLE} must name a .mo file made by msgfmt: {path} ({error})") from error


def tr(text: str, meaning: str = "") -> str:
    """Translates a literal, which xgettext must be able to find. `meaning` tells two uses of a word apart."""
    return catalogue().pgettext(meaning, text) if meaning else catalogue().gettext(text)


def ngettext(one: str, many: str, count: int) -> str:
    """Translates a literal in the singular or plural form that suits the count."""
    return catalogue().ngettext(one, many, count)
