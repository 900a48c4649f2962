"""A supervisor's two changes to a past signature. Each asks first, and returns what to say, or ""."""

from PySide6.QtWidgets import QWidget

from sigdesk.desk.actions.enrol import promote_past_signature, strike_past_signature
from sigdesk.desk.records.past_signatures import PastSignature
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.words import time_text


async def strike_out(parent: QWidget, session: Session, past: PastSignature, name: str) -> str:
    title = tr("Strike out this past signature of {}?").format(name)
    text = tr("It was accepted on {}. No later score will use it, and its order stays accepted.")
    if not await confirm(parent, title, text.format(time_text(past.at)), tr("Strike out"), "bad"):
        return ""
    await session.desk(lambda desk: strike_past_signature(desk, past.id))
    return tr("A past signature of {} is struck out.").format(name)


async def make_specimen(parent: QWidget, session: Session, past: PastSignature, name: str) -> str:
    title = tr("Make this a specimen of {}?").format(name)
    text = tr("It was accepted on {}. Enrol it only if you know that they signed it.")
    if not await confirm(parent, title, text.format(time_text(past.at)), tr("Enrol")):
        return ""
    if (await session.scoring(lambda desk: promote_past_signature(desk, past.id))).waiting:
        return tr("The new specimen of {} waits for a second person.").format(name)
    return tr("It is now a specimen of {}.").format(name)
