"""Opens a file for an enrolment, asks for its password, and says what is wrong with it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigdesk.documents import Document, PasswordError
from sigdesk.intake.declarations import file_warnings
from sigdesk.language import ngettext
from sigdesk.ui.files import ask_password
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.labels import Notice

_MOST_WARNINGS = 4  # so that the dialog still fits the screen


class FileNotice(Notice):
    """Says what is damaged or did not open in the files that an enrolment draws on."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._warnings: list[str] = []

    async def check(self, document: Document) -> None:
        found = await self._session.pages(lambda _: file_warnings(document))
        self._warnings += [warning for warning in found if warning not in self._warnings]
        lines, rest = self._warnings[:_MOST_WARNINGS], len(self._warnings) - _MOST_WARNINGS
        if rest > 0:
            lines.append(
                ngettext("There is {} more warning.", "There are {} more warnings.", rest).format(rest)
            )
        self.show_text("\n".join(lines))


async def open_document_file(
    parent: QWidget, session: Session, path: Path, password: str | None = None
) -> tuple[Document, str | None] | None:
    """Returns the document and the password that opened it, or None if the user gives up."""
    try:
        return await session.pages(lambda renderer: renderer.open(path, password)), password
    except PasswordError:
        typed = await ask_password(parent, path, again=password is not None)
        return await open_document_file(parent, session, path, typed) if typed else None
