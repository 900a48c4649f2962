"""Helps files reach the window: choosing, dropping, the watched folder, and passwords."""

from concurrent.futures import Future
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from sigdesk.documents import SUFFIXES
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import ask_text, choose_files
from sigdesk.ui.work import Pending
from sigdesk.vision.image import Image


@dataclass(frozen=True)
class Arriving:
    """A large file whose first page can be looked at while it is still being put on the desk."""

    name: str
    first_page: Image
    order_id: "Future[str | None]"  # None if it brings no order to decide


def choose_documents(parent: QWidget, title: str, several: bool = True) -> Pending[list[Path]]:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    kinds = tr("Documents and pictures ({});;All files (*)").format(patterns)
    return choose_files(parent, title, kinds, several)


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def ask_password(parent: QWidget, path: Path, again: bool) -> Pending[str | None]:
    first = tr("{} is protected. Enter its password.")
    wrong = tr("That is not the password of {}. Try again.")
    text = (wrong if again else first).format(path.name)
    return ask_text(parent, tr("Password"), text, tr("Open"), secret=True)


def watched_folder(session: Session) -> Path | None:
    """The folder that this user was watching for this desk when the window last closed."""
    folder = QSettings().value(_watch_key(session))
    return Path(folder) if folder else None


def remember_watched(session: Session, folder: Path | None) -> None:
    QSettings().setValue(_watch_key(session), str(folder or ""))


def _watch_key(session: Session) -> str:
    return f"watched/{sha256(session.address.encode(errors='replace')).hexdigest()[:16]}"
