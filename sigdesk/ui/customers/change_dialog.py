"""A dialog that makes one change to a customer, and stays open if the change is refused."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigdesk.desk.desk import Desk
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog

ChangeJob = Callable[[Desk], bool]  # returns False if the change waits for a second person


async def make_change(session: Session, change: ChangeJob, words: str) -> None:
    done = await session.desk(change)
    session.say(words if done else tr("The change waits for a second person."))


class ChangeDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, verb: str, tone: str = "accent"
    ) -> None:
        super().__init__(parent, title, verb, tone)
        self._session = session

    def change(self) -> tuple[ChangeJob, str]:
        """Reads the fields. Returns the job that makes the change, and what to say once it is made."""
        raise NotImplementedError

    def submit(self) -> None:
        if not self.tasks.is_running("save"):
            self.tasks.start(self._save(), "save")

    async def _save(self) -> None:
        await make_change(self._session, *self.change())
        self.accept()
