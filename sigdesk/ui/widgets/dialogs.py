"""Dialogs that a task awaits, so that none of them runs an event loop of its own."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QFileInfo, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QFileDialog, QFileIconProvider, QLineEdit, QToolButton, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.inputs import button, field
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.widgets.layouts import STRETCH, Part, column, row
from sigdesk.ui.words import sentence
from sigdesk.ui.work import Pending, Tasks, UserReply

T = TypeVar("T")
# The buttons of Qt's file dialog, whose own arrows are black and do not show in the dark theme.
_ARROWS = {"backButton": "chevron-left", "forwardButton": "chevron-right", "toParentButton": "chevron-up"}


class Dialog(QDialog):
    """A heading, a body, a line for errors, and buttons. Override `submit` to check or save first."""

    def __init__(self, parent: QWidget | None, title: str, confirm: str = "", tone: str = "accent") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.heading = Label(title, "title", wrap=True)
        self.notice = Notice()
        self.tasks = Tasks(self, lambda error: self.notice.show_text(sentence(error), "bad"))
        self.cancel_button = button(tr("Cancel") if confirm else tr("Close"), self.reject)
        self.confirm_button = button(confirm, self.submit, tone)
        self.buttons = row(STRETCH, self.cancel_button, self.confirm_button)

    def set_body(self, *parts: Part, grow: Part = None) -> None:
        self.setLayout(
            column(self.heading, *parts, self.notice, self.buttons, grow=grow, spacing=12, margin=18)
        )
        self.confirm_button.setVisible(bool(self.confirm_button.text()))
        (self.confirm_button if self.confirm_button.text() else self.cancel_button).setDefault(True)

    def submit(self) -> None:
        self.accept()

    def ask(self) -> Pending[bool]:
        """Shows the dialog; awaiting it tells whether it was confirmed. Read its fields straight after."""
        return _answer(self, bool)


def _answer(dialog: QDialog, read: Callable[[int], T]) -> Pending[T]:
    answer: UserReply[T] = UserReply()

    def finish(result: int) -> None:
        if parent := dialog.parentWidget():
            parent.activateWindow()  # with no window manager, nothing else gives the focus back
        if not answer.done():
            answer.set_result(read(result))
        dialog.deleteLater()

    dialog.finished.connect(finish)
    dialog.destroyed.connect(lambda: answer.cancel())  # its window closed before it was answered
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.show()
    return Pending(answer)


def tell(parent: QWidget | None, title: str, text: str) -> Pending[bool]:
    return confirm(parent, title, text, "")


def confirm(parent: QWidget | None, title: str, text: str, verb: str, tone: str = "accent") -> Pending[bool]:
    dialog = Dialog(parent, title, verb, tone)
    dialog.set_body(Label(text, wrap=True))
    return dialog.ask()


def ask_text(
    parent: QWidget,
    title: str,
    text: str,
    verb: str,
    tone: str = "accent",
    *,
    secret: bool = False,
    typed: str = "",
) -> Pending[str | None]:
    """Asks for a line of text. The answer is None if the user cancels."""
    dialog = Dialog(parent, title, verb, tone)
    line = field(title)
    line.setText(typed)
    line.selectAll()
    if secret:
        line.setEchoMode(QLineEdit.EchoMode.Password)
    dialog.set_body(Label(text, wrap=True), line)
    line.setFocus()
    return _answer(dialog, lambda confirmed: line.text() if confirmed else None)


class _IconsByName(QFileIconProvider):
    """Chooses icons by the file's name. Qt's own provider opens each file to learn its type."""

    def icon(self, subject: QFileInfo | QFileIconProvider.IconType) -> QIcon:
        if isinstance(subject, QFileInfo):
            subject = self.IconType.Folder if subject.isDir() else self.IconType.File
        return super().icon(subject)

    def type(self, info: QFileInfo) -> str:
        return tr("Folder") if info.isDir() else info.suffix().upper()


@cache
def _icons_by_name() -> _IconsByName:
    """The one provider. It is cached, since it must outlive the dialogs, which do not own it."""
    return _IconsByName()


def _file_dialog(parent: QWidget, title: str, kinds: str = "") -> QFileDialog:
    """Makes a file dialog that opens none of the files that it lists.

    Outside Windows, closing any descriptor of the desk's file drops this process's locks on it.
    """
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog, sys.platform != "win32")
    dialog.setIconProvider(_icons_by_name())
    dialog.resize(820, 520)
    for name, icon in _ARROWS.items():
        if arrow := dialog.findChild(QToolButton, name):
            theme.set_icon(arrow, icon)
    return dialog


def choose_files(parent: QWidget, title: str, kinds: str = "", several: bool = True) -> Pending[list[Path]]:
    """Asks for files to open. `kinds` is a Qt name filter, such as "Tables (*.csv *.xlsx)"."""
    dialog = _file_dialog(parent, title, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    return _answer(dialog, lambda chosen: [Path(name) for name in dialog.selectedFiles()] if chosen else [])


def choose_folder(parent: QWidget, title: str) -> Pending[Path | None]:
    dialog = _file_dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _one_path(dialog)


def choose_target(parent: QWidget, title: str, name: str, kinds: str) -> Pending[Path | None]:
    """Asks where to save. A name that is typed without an ending gets that of the chosen kind."""
    dialog = _file_dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.rpartition("*")[2].rstrip(")")))
    return _one_path(dialog)


def _one_path(dialog: QFileDialog) -> Pending[Path | None]:
    return _answer(dialog, lambda chosen: Path(dialog.selectedFiles()[0]) if chosen else None)
