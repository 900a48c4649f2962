"""A desk's settings. Every change is on the log."""

import json
from dataclasses import dataclass
from typing import Any

from sigdesk.desk.errors import DeskError
from sigdesk.desk.part import Part
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction


@dataclass(frozen=True)
class Setting:
    label: str
    default: bool | int | str  # and of that type
    least: int = 0
    most: int = 36_500


SETTINGS = {
    "name": Setting(tr("The desk's name in the title bar"), ""),
    "second_person": Setting(tr("On a team desk, risky steps need a second person"), True),
    "lease_seconds": Setting(tr("Seconds until a silent workstation loses its order"), 120, 1, 86_400),
    "new_specimen_days": Setting(tr("Days for which changed specimens count as new"), 30, 1),
    "retention_days": Setting(tr("Days to keep decided orders (0 keeps them for ever)"), 0),
}
_TRUTH = {
    "on": True,
    "yes": True,
    "true": True,
    "1": True,
    "off": False,
    "no": False,
    "false": False,
    "0": False,
}


class Settings(Part):
    """Besides SETTINGS, the desk's own parts keep values here, through `put`."""

    def get(self, key: str) -> Any:
        stored = self.store.value("SELECT value FROM settings WHERE id = ?", (key,))
        if stored is None:
            return SETTINGS[key].default if key in SETTINGS else None
        return json.loads(stored)

    def change(self, key: str, value: bool | int | str) -> None:
        """Takes the value itself, or as the user typed it."""
        parsed = _parse(key, str(value).strip())
        with self.desk.write(Permission.ADMINISTER) as tx:
            if parsed != self.get(key):
                self.put(tx, key, parsed)
                tx.log("setting.change", key, value=parsed)

    def put(self, tx: Transaction, key: str, value: Any) -> None:
        if self.store.value("SELECT 1 FROM settings WHERE id = ?", (key,)):
            tx.update("settings", key, value=value)
        else:
            tx.insert("settings", id=key, value=value)

    @property
    def second_person(self) -> bool:
        return self.store.shared and self.get("second_person")


def _parse(key: str, text: str) -> bool | int | str:
    if key not in SETTINGS:
        raise DeskError(tr("there is no setting {!r}: choose from {}").format(key, ", ".join(SETTINGS)))
    setting = SETTINGS[key]
    if isinstance(setting.default, str):
        return text
    if isinstance(setting.default, bool):
        if text.lower() not in _TRUTH:
            raise DeskError(tr("{} is on or off, not {!r}").format(key, text))
        return _TRUTH[text.lower()]
    if not (text.isdecimal() and len(text) < 10 and setting.least <= int(text) <= setting.most):
        raise DeskError(
            tr("{} is a whole number from {} to {}, not {!r}").format(key, setting.least, setting.most, text)
        )
    return int(text)
