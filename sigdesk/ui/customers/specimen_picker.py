"""Gathers the crops for an enrolment: boxed on a declaration, or read from image files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sigdesk.intake.declarations import specimen_crops
from sigdesk.language import tr
from sigdesk.ui.customers.gallery import Gallery, Picture
from sigdesk.ui.customers.opening import FileNotice, open_document_file
from sigdesk.ui.files import choose_documents
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action, Actions
from sigdesk.ui.widgets.document_pane import DocumentPane
from sigdesk.ui.work import Tasks
from sigdesk.vision.box import Box
from sigdesk.vision.image import Image
from sigdesk.vision.locator import SIGNED


@dataclass(frozen=True, eq=False)
class PickedCrop:
    image: Image
    sheet: tuple[OpenFile, int, int] | None = None  # the declaration, page and turn that it was boxed on
    box: Box | None = None


class SpecimenPicker(QObject):
    """Owns a `pane`, a `gallery` and a `file_notice`, which the dialog lays out."""

    changed = Signal()

    def __init__(self, dialog: QWidget, session: Session, commands: Actions, tasks: Tasks) -> None:
        super().__init__(dialog)
        self._dialog, self._session, self._tasks = dialog, session, tasks
        self.crops: list[PickedCrop] = []
        self.file_notice = FileNotice(session)
        self.pane = DocumentPane(session, commands)
        self.pane.set_file(
            None, placeholder=tr("Open the customer's signature declaration, or drop it here.")
        )
        self.gallery = Gallery(
            tr("Specimens"), tr("Box three signatures on the declaration, or add image files.")
        )
        declaration, images = tasks.starter(self._choose, True), tasks.starter(self._choose, False)
        commands.add([
            Action("declaration", tr("Open a declaration…"), "Ctrl+O", declaration, "folder-open"),
            Action("images", tr("Add image files…"), "Ctrl+I", images, "file-plus"),
            Action("box", tr("Place a box"), "Ctrl+B B", self.pane.view.start_box, "plus"),
            Action("remove", tr("Remove the specimen"), "Del", self._remove, "trash-2"),
        ])  # fmt: skip
        self.pane.page_shown.connect(self._draw_boxes)
        self.pane.view.box_set.connect(self._box_set)
        self.gallery.currentRowChanged.connect(self._draw_boxes)

    async def open_declaration(self, path: Path) -> None:
        """Shows a declaration, and boxes the signatures that the locator is sure of."""
        if (opened := await open_document_file(self._dialog, self._session, path)) is None:
            return
        self.pane.set_file(file := OpenFile(opened[0]))
        self.pane.setFocus()
        count = len(self.crops)
        page = await self._session.models(lambda verifier: file.survey(verifier, 0))
        if self.pane.file is file and len(self.crops) == count:
            file.turns[0] = page.turn
            file.corrections |= {0: page.correction.to_json()} if page.correction else {}
            boxes = sorted(
                (box for box in page.boxes if box.confidence >= SIGNED), key=lambda box: box.x + 2 * box.y
            )
            self.crops += [PickedCrop(box.cut(page.image), (file, 0, page.turn), box) for box in boxes]
            self.pane.show_page(0)
            self._show(count)
        await self.file_notice.check(opened[0])

    async def add_images(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if opened := await open_document_file(self._dialog, self._session, path):
                self.crops += map(
                    PickedCrop, await self._session.models(partial(specimen_crops, document=opened[0]))
                )
                self._show(len(self.crops) - 1)
                await self.file_notice.check(opened[0])

    def mark_odd(self, indices: Sequence[int]) -> None:
        self._show(indices[0], indices)

    async def _choose(self, declaration: bool) -> None:
        title = tr("Open a declaration") if declaration else tr("Add specimens")
        if paths := await choose_documents(self._dialog, title, several=not declaration):
            await (self.open_declaration(paths[0]) if declaration else self.add_images(paths))

    def _sheet(self) -> tuple[OpenFile, int, int] | None:
        file = self.pane.file
        return (file, self.pane.page, file.turn(self.pane.page)) if file else None

    def _box_set(self, box: Box) -> None:
        view = self.pane.view
        if view.image is None:
            return
        same = [
            index for index, crop in enumerate(self.crops) if (crop.sheet, crop.box) == (self._sheet(), box)
        ]
        index = same[0] if same else len(self.crops) if view.is_new_box else self.gallery.currentRow()
        self.crops[index : index + 1] = [PickedCrop(box.cut(view.image), self._sheet(), box)]
        self._show(index)

    def _remove(self) -> None:
        if self.crops:
            del self.crops[self.gallery.currentRow()]
            self._show(len(self.crops) - 1)

    def _show(self, current: int, odd: Sequence[int] = ()) -> None:
        words = {False: tr("Specimen {}"), True: tr("Specimen {} differs from the others")}
        pictures = [
            Picture(crop.image, words[index in odd].format(index + 1), "bad" if index in odd else "text")
            for index, crop in enumerate(self.crops)
        ]
        self.gallery.show_pictures(pictures, current)
        self._draw_boxes()
        self.changed.emit()

    def _draw_boxes(self) -> None:
        here = {
            index: crop.box
            for index, crop in enumerate(self.crops)
            if crop.box and crop.sheet == self._sheet()
        }
        current = here.pop(self.gallery.currentRow(), None)
        self.pane.view.set_boxes(
            current, list(here.values()), [(box, str(index + 1)) for index, box in here.items()]
        )
