"""The inbox: adding files, watching a folder, and the list of files that failed."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from sigdesk.desk.actions.receive import dismiss_file
from sigdesk.desk.desk import Desk
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import DocumentError, SigdeskError
from sigdesk.intake.inbox import FileReport, Inbox, order_files, source_of
from sigdesk.intake.watching import POLL_SECONDS, FolderWatcher
from sigdesk.language import ngettext, tr
from sigdesk.ui.files import Arriving, ask_password, choose_documents, remember_watched, watched_folder
from sigdesk.ui.screen import Screen
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.actions import Action
from sigdesk.ui.widgets.dialogs import choose_folder
from sigdesk.ui.widgets.labels import ElidedLabel, Label, Notice
from sigdesk.ui.widgets.layouts import STRETCH, framed, row
from sigdesk.ui.widgets.table import Column, TableView, time_column
from sigdesk.ui.words import joined, sentence
from sigdesk.ui.work import USER_ERRORS, Pending
from sigdesk.vision.image import Image

FEW = 5  # up to so many files, the operator is waiting for them and is asked for any password
LARGE_BYTES = 2_000_000
PREVIEW_PIXELS = 1400  # enough for a screen, and a scan unpacks to it in a third of the time
KEPT_ARRIVALS = 2000


class InboxView(Screen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._renderer = Renderer()  # the watcher's
        self._folder: Path | None = None
        self._watcher: FolderWatcher | None = None
        self._poller = QTimer(self, interval=int(POLL_SECONDS * 1000))
        self._poller.timeout.connect(self._poll)
        start = self.tasks.starter
        self.commands.add([
            Action("add", tr("Add files…"), "A", start(self.choose_and_add, False), "file-plus"),
            Action("watch", tr("Watch a folder…"), "W", start(self._choose_folder), "folder-sync"),
            Action("unwatch", tr("Stop watching"), "Shift+W", partial(self.watch, None), "x"),
        ])  # fmt: skip
        self.commands.add([
            Action("retry", tr("Try again"), "R", start(self._retry), "refresh-cw"),
            Action("dismiss", tr("Take off the list"), "Del", start(self._dismiss), "trash-2"),
        ])  # fmt: skip
        self._lay_out()
        self.arrivals.chosen.connect(lambda arrival: self.tasks.start(self._bring_up(arrival[1])))
        self.failed.chosen.connect(self.commands["retry"].trigger)
        self.failed.moved.connect(lambda file: self.commands.enable(file is not None, "retry", "dismiss"))
        session.changed.connect(lambda: self._load_failed() if self.isVisible() else None)
        self.watch(watched_folder(session))

    def _lay_out(self) -> None:
        self.watching, self.problem = ElidedLabel("", "muted"), Notice()
        self.adding, self.progress = Label("", "muted"), QProgressBar()
        self.progress.setAccessibleName(tr("Files added"))
        self.progress.setFixedWidth(220)
        self.progress.hide()
        tones = {"queued": "good", "grew": "accent", "duplicate": "warn", "failed": "bad"}
        columns = [
            time_column(tr("When"), lambda arrival: arrival[0]),
            Column(tr("File"), lambda arrival: arrival[1].path.name, 320),
            Column(
                tr("Result"),
                lambda arrival: sentence(arrival[1].remark),
                0,
                lambda arrival: tones[arrival[1].result],
            ),
        ]
        nothing = tr("Files that this window adds are listed here. Drop some on it, or watch a folder.")
        self.arrivals = TableView(tr("Files added"), columns, nothing)
        columns = [
            time_column(tr("When"), lambda file: file.received_at),
            Column(tr("File"), lambda file: file.name, 320),
            Column(tr("Why it failed"), lambda file: sentence(file.reason), 0, lambda _: "bad"),
        ]
        self.failed = TableView(tr("Files that failed"), columns, tr("No file has failed."))
        button = self.commands.button
        status = row(
            self.watching, self.adding, self.progress, button("unwatch"), grow=self.watching, margin=8
        )
        status.setContentsMargins(12, 6, 6, 6)
        failed = row(Label(tr("Failed"), "heading"), STRETCH, button("retry"), button("dismiss"))
        tools = [button("watch"), button("add", "accent")]
        self.set_body(tr("Inbox"), [*tools], framed(status), self.problem, self.arrivals, failed, self.failed)

    def activate(self, subject: object = None) -> None:
        self.failed.setFocus()
        self._load_failed()

    def close_down(self) -> None:
        self._poller.stop()
        self._renderer.close()

    async def choose_and_add(self, review: bool) -> None:
        await self.add(await choose_documents(self.window(), tr("Open orders")), review)

    async def add(self, paths: Sequence[Path], review: bool) -> None:
        """Adds files or folders. With `review`, the first order among them comes up at once."""
        files = await self.session.background(lambda _: order_files(paths))
        few = len(files) <= FEW
        renderer = self.session.renderer if few else Renderer()  # many files would hold up the review
        inbox = await self.session.desk(lambda desk: Inbox(desk, renderer))
        awaited = await self._preview(files[0]) if review and few and files else None
        file_reports, done = inbox.add_all(files, warn=self.tasks.from_any_thread(self.problem.show_text)), 0
        try:
            while file_report := await self._next(file_reports):
                file_report = await self._unlock(inbox, file_report) if few else file_report
                self._note(file_report, aloud=few)
                done += 1
                self._show_progress(done, len(files))
                if review and file_report.order_ids:
                    review = False
                    await self._bring_up(file_report, awaited)
        finally:
            self._show_progress(0, 0)
            if awaited and not awaited.done():
                awaited.set_result(None)
            if not few:
                self.session.background(lambda _: renderer.close())
        if not few:
            self.session.say(
                ngettext(
                    "{:,} file was read: see the inbox.", "{:,} files were read: see the inbox.", done
                ).format(done)
            )

    async def _preview(self, file: Path) -> "Future[str | None] | None":
        """Shows a large file's first page. Returns the future in which the review screen awaits its order."""

        def peek(renderer: Renderer) -> Image | None:
            if source_of(file).size > LARGE_BYTES:
                with suppress(DocumentError), renderer.open(file) as document:  # adding it names the cause
                    return document.page(0, PREVIEW_PIXELS)
            return None

        if (page := await self.session.pages(peek)) is None:
            return None
        self.wants_screen.emit("review", arriving := Arriving(file.name, page, Future()))
        return arriving.order_id

    def watch(self, folder: Path | None) -> None:
        self.tasks.cancel("poll")
        self._folder, self._watcher = folder, None
        remember_watched(self.session, folder)
        self.commands.enable(folder is not None, "unwatch")
        self.problem.show_text("")
        self.watching.setText(
            tr("Watching {}").format(folder) if folder else tr("No folder is being watched.")
        )
        if folder:
            self._poller.start()
        else:
            self._poller.stop()

    async def _choose_folder(self) -> None:
        if folder := await choose_folder(self, tr("Watch a folder for orders")):
            self.watch(folder)

    def _poll(self) -> None:
        if self._folder and not self.tasks.is_running("poll"):
            self.tasks.start(self._take_quiet_files(self._folder), "poll")

    async def _take_quiet_files(self, folder: Path) -> None:
        def begin(desk: Desk) -> FolderWatcher:
            return FolderWatcher(Inbox(desk, self._renderer), folder)

        try:
            self._watcher = watcher = self._watcher or await self.session.background(begin)
            file_reports = watcher.poll()
            while file_report := await self._next(file_reports):
                self._note(file_report, aloud=False)
        except USER_ERRORS as error:
            if self.problem.text() != sentence(error):
                self.session.report(error)
            self.problem.show_text(sentence(error), "bad")
            return
        self.problem.show_text(" ".join(map(sentence, watcher.problems)))
        waiting = tr("New files that may still be changing: {:,}").format(watcher.waiting)
        self.watching.setText(joined(tr("Watching {}").format(folder), waiting if watcher.waiting else ""))

    def _next(self, file_reports: Iterator[FileReport]) -> Pending[FileReport | None]:
        """Adds one file, so that closing the window never waits for more than one."""
        return self.session.background(lambda _: next(file_reports, None))

    async def _unlock(self, inbox: Inbox, file_report: FileReport) -> FileReport:
        again = False
        while file_report.needs_password and (
            password := await ask_password(self.window(), file_report.path, again)
        ):
            file_report = await self._next(inbox.add_all([file_report.path], password)) or file_report
            again = True
        return file_report

    def _note(self, file_report: FileReport, aloud: bool) -> None:
        self.arrivals.add_first((datetime.now(), file_report), KEPT_ARRIVALS)
        self.session.recount()
        if aloud and file_report.error:
            self.session.report(file_report.error)
        elif aloud:
            self.session.say(sentence(file_report))

    def _show_progress(self, done: int, total: int) -> None:
        self.progress.setVisible(done < total)
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.adding.setText(tr("Adding files: {:,} of {:,}").format(done, total) if done < total else "")
        if done < total:
            self.session.say(self.adding.text())

    async def _bring_up(self, file_report: FileReport, awaited: "Future[str | None] | None" = None) -> None:
        orders = await self.session.desk(lambda desk: [desk.orders.get(id) for id in file_report.order_ids])
        waiting = next((order.id for order in orders if order.state != "decided"), None)
        if awaited:
            awaited.set_result(waiting)
        elif waiting:
            self.wants_screen.emit("review", waiting)
        if orders and not waiting:
            words = tr("{}. That order has been decided: see the history.")
            self.session.report(SigdeskError(words.format(file_report)))

    def _load_failed(self) -> None:
        async def load() -> None:
            files = await self.session.desk(lambda desk: desk.files.in_state("failed"))
            self.failed.set_rows(files, lambda file: file.id)

        self.tasks.start(load(), "failed")

    async def _retry(self) -> None:
        await self.add([Path(self.failed.current().path)], review=False)
        self._load_failed()

    async def _dismiss(self) -> None:
        file = self.failed.current()
        await self.session.desk(lambda desk: dismiss_file(desk, file.id))
        self._load_failed()
        self.session.recount()
