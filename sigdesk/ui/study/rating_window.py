"""The rater's window: a code, instructions, practice, the pairs, thanks. It leads nowhere else."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from sigdesk.language import tr
from sigdesk.study.booklet import Booklet, Trial
from sigdesk.study.records import Answer
from sigdesk.ui.study.trial_page import Pictures, TrialPage
from sigdesk.ui.widgets.inputs import button, field
from sigdesk.ui.widgets.labels import Label, Notice
from sigdesk.ui.widgets.layouts import STRETCH, Part, card, column, holder, row
from sigdesk.ui.words import sentence
from sigdesk.ui.work import Pending, Tasks


class MessagePage(QWidget):
    """A card with a heading, a text and one button, which Enter presses."""

    def __init__(self, *extras: Part) -> None:
        super().__init__()
        self.heading = Label("", "title")
        self.text = Label(wrap=True)
        self._then: Callable[[], object] = lambda: None
        self.button = button("", lambda: self._then(), "accent")
        for key in ("Return", "Enter"):
            shortcut = QShortcut(key, self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(self.button.click)
        panel = card(
            column(self.heading, self.text, *extras, row(STRETCH, self.button), spacing=16, margin=28)
        )
        panel.setFixedWidth(580)
        self.setLayout(column(STRETCH, row(STRETCH, panel, STRETCH), STRETCH))

    def say(self, heading: str, paragraphs: list[str], verb: str, then: Callable[[], object]) -> None:
        self.heading.setText(heading)
        self.text.setText("\n\n".join(paragraphs))
        self.button.setText(verb)
        self._then = then
        self.setFocusProxy(self.focusProxy() or self.button)


class RatingWindow(QMainWindow):
    def __init__(self, open_booklet: Callable[[str], Booklet], farewell: str = "") -> None:
        """`open_booklet` takes a typed code. It and each save run off the window's thread."""
        super().__init__()
        self.setWindowTitle(tr("Signature study"))
        self.resize(1280, 700)
        self.setWindowState(Qt.WindowState.WindowMaximized)
        self._open_booklet, self._farewell = open_booklet, farewell
        self._thread = ThreadPoolExecutor(1, "sigdesk-rating")
        self._booklet: Booklet | None = None
        self._practice: list[Trial] = []  # still to come, the one on show first
        self._trials: list[Trial] = []

        self.notice = Notice()
        self.tasks = Tasks(self, lambda error: self.notice.show_text(sentence(error), "bad"))
        self.code = field(tr("Your code"), "XXXX-XXXX")
        self.code_page = MessagePage(self.code)
        self.code_page.setFocusProxy(self.code)
        self.message_page = MessagePage()
        self.trial_page = TrialPage(self._step, self._pause)
        self.pages = QStackedWidget()
        for page in (self.code_page, self.message_page, self.trial_page):
            self.pages.addWidget(page)
        self.setCentralWidget(holder(column(self.pages, self.notice, grow=self.pages, margin=18)))
        QShortcut("Ctrl+Q", self).activated.connect(self.close)
        self._ask_code()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._thread.shutdown()  # an answer on its way is saved first
        for task in ("sign in", "step"):
            self.tasks.cancel(task)

    def _turn_to(self, page: QWidget) -> None:
        self.notice.show_text("")
        self.pages.setCurrentWidget(page)
        page.setFocus()

    def _tell(self, heading: str, paragraphs: list[str], verb: str, then: Callable[[], object]) -> None:
        self.message_page.say(heading, paragraphs, verb, then)
        self._turn_to(self.message_page)

    def _ask_code(self) -> None:
        self._booklet = None
        self.code.clear()
        self.code_page.say(
            tr("Signature study"),
            [tr("Enter the code that the evaluator gave you. If you began before, you will carry on.")],
            tr("Continue"),
            lambda: self.tasks.start(self._sign_in(self.code.text()), "sign in"),
        )
        self._turn_to(self.code_page)

    def _pause(self) -> None:
        if not self.tasks.is_running("step"):
            self._ask_code()

    async def _sign_in(self, code: str) -> None:
        self.code.selectAll()
        self._booklet = booklet = await Pending(self._thread.submit(self._open_booklet, code))
        self._trials = [trial for trial in booklet.trials if trial.alias not in booklet.answered]
        begun = len(self._trials) < len(booklet.trials)
        self._practice = [] if begun else list(booklet.practice)
        if not self._trials:
            self._thank()
        else:
            heading = tr("Welcome back") if begun else tr("What to do")
            verb = tr("Start the practice") if self._practice else tr("Start")
            self._tell(heading, self._instructions(booklet), verb, self._start)

    def _instructions(self, booklet: Booklet) -> list[str]:
        task = tr(
            "You will see {} pairs of signatures. On the left is a specimen, and on the right a signature "
            "from a document, which may be faxed or lie under a stamp. Say whether one person wrote both. "
            "An imitation, however good, is by a different writer."
        )
        tool = tr(
            "You will also see the questioned signature with any stamp taken away, and a program's score. "
            "Either can be wrong: the answer is yours."
        )
        keys = tr(
            "Press S for the same writer, and D for different writers. If you like, first press 1, 2 or 3 "
            "to say how sure you are. The wheel, + and − zoom, and Alt with an arrow pans."
        )
        pace = tr(
            "Work alone, at your own pace. Each answer is timed, saved at once and final, and you will not "
            "be told whether it was right. Esc takes a break."
        )
        return [task.format(len(self._trials)), *([tool] if booklet.assisted else []), keys, pace]

    def _start(self) -> None:
        self._step(None)

    def _step(self, answer: Answer | None) -> None:
        """Keys do nothing from one answer until the next pair shows."""
        if self._booklet and not self.tasks.is_running("step"):
            self.tasks.start(self._advance(self._booklet, answer), "step")

    async def _advance(self, booklet: Booklet, answer: Answer | None) -> None:
        """If the answer cannot be saved, the pair stays, and answering again tries again."""
        if answer and self._practice:
            del self._practice[0]
            if not self._practice:
                counts = tr("From here on, your answers count.")
                self._tell(tr("The practice is over"), [counts], tr("Start"), self._start)
                return
        elif answer:
            await Pending(self._thread.submit(booklet.save, self._trials[0].alias, answer))
            del self._trials[0]
        if not self._trials:
            self._thank()
            return
        if self._practice:
            left, total, place = self._practice, len(booklet.practice), tr("Practice {} of {}")
        else:
            left, total, place = self._trials, len(booklet.trials), tr("Pair {} of {}")
        self.trial_page.close_answers()
        pictures = await Pending(self._thread.submit(Pictures.of, left[0]))
        done = total - len(left)
        self.trial_page.show_trial(left[0], pictures, place.format(done + 1, total), done, total)
        self._turn_to(self.trial_page)

    def _thank(self) -> None:
        saved = tr("You have rated every pair, and your answers are saved.")
        paragraphs = [saved, self._farewell] if self._farewell else [saved]
        self._tell(tr("Thank you"), paragraphs, tr("Finish"), self._ask_code)
