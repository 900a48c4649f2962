"""Opens a file that the user chose for an enrolment, and asks for its password if it has one."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from sigdesk.documents import Document, PasswordError
from sigdesk.ui.files import ask_password
from sigdesk.ui.session import Session


async def open_document_file(
    parent: QWidget, session: Session, path: Path, password: str | None = None
) -> tuple[Document, str | None] | None:
    """Returns the document and the password that opened it, or None if the user gives up."""
    try:
        return await session.pages(lambda renderer: renderer.open(path, password)), password
    except PasswordError:
        typed = await ask_password(parent, path, again=password is not None)
        return await open_document_file(parent, session, path, typed) if typed else None
