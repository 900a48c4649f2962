"""The settings that an administrator can change, and how typed values are read."""

import re
from dataclasses import dataclass

from sigdesk.desk.errors import DeskError
from sigdesk.language import tr

_MOST_MONEY = 2_000_000_000


@dataclass(frozen=True)
class Setting:
    label: str
    default: bool | int | str  # and of that type
    least: int = 0
    most: int = 36_500
    guarded: bool = False  # on a team desk, a second person approves a change


SETTINGS = {
    "name": Setting(tr("The desk's name in the title bar"), ""),
    "second_person": Setting(tr("On a team desk, risky steps need a second person"), True, guarded=True),
    "lease_seconds": Setting(tr("Seconds until a silent workstation loses its order"), 120, 1, 86_400),
    "new_specimen_days": Setting(tr("Days for which changed specimens count as new"), 30, 1),
    "history_days": Setting(tr("Days until an accepted signature counts as a past one"), 60, 1, guarded=True),
    "call_back_currency": Setting(tr("The currency of the limits for call-backs"), "", guarded=True),
    "call_back_above": Setting(tr("Call back above this amount (0 is never)"), 0, 0, _MOST_MONEY, True),
    "call_back_new_payee_above": Setting(
        tr("For a new payee, call back above this amount (0 is never)"), 0, 0, _MOST_MONEY, True
    ),
    "payment_system": Setting(tr("A payment system reads this desk's outcomes"), True),
    "retention_days": Setting(tr("Days to keep decided orders (0 keeps them for ever)"), 0),
}
_TRUTH = dict.fromkeys(("on", "yes", "true", "1"), True) | dict.fromkeys(("off", "no", "false", "0"), False)


def parse_setting(key: str, text: str) -> bool | int | str:
    if key not in SETTINGS:
        raise DeskError(tr("there is no setting {!r}: choose from {}").format(key, ", ".join(SETTINGS)))
    setting = SETTINGS[key]
    if key == "call_back_currency":
        if not re.fullmatch("([A-Za-z]{3})?", text):
            raise DeskError(tr("{} is three letters, such as EUR, not {!r}").format(key, text))
        return text.upper()
    if isinstance(setting.default, str):
        return text
    if isinstance(setting.default, bool):
        if text.lower() not in _TRUTH:
            raise DeskError(tr("{} is on or off, not {!r}").format(key, text))
        return _TRUTH[text.lower()]
    if not (text.isdecimal() and len(text) <= 10 and setting.least <= int(text) <= setting.most):
        raise DeskError(
            tr("{} is a whole number from {} to {}, not {!r}").format(key, setting.least, setting.most, text)
        )
    return int(text)
