"""The rater's window: a code, consent, instructions, practice, the pairs, thanks. It leads nowhere else."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QMainWindow, QStackedWidget, QWidget

from sigdesk.language import tr
from sigdesk.store.values import timestamp
from sigdesk.study.booklet import Booklet, Trial
from sigdesk.study.records import EXPERIENCES, Answer, Participant
from sigdesk.ui.study.message_page import MessagePage
from sigdesk.ui.study.trial_page import Pictures, TrialPage
from sigdesk.ui.widgets.inputs import choice, field, form
from sigdesk.ui.widgets.labels import Notice
from sigdesk.ui.widgets.layouts import as_widget, column
from sigdesk.ui.words import sentence
from sigdesk.ui.work import Pending, Tasks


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
        self._practice: list[Trial] = []  # those still to come; the first is on the screen
        self._trials: list[Trial] = []

        self.notice = Notice()
        self.tasks = Tasks(self, lambda error: self.notice.show_text(sentence(error), "bad"))
        self.code = field(tr("Your code"), "XXXX-XXXX")
        self.code_page = MessagePage(self.code)
        self.code_page.setFocusProxy(self.code)
        self.agreement = QCheckBox(tr("I have read this, and I agree to take part"))
        self.consent_page = MessagePage(self.agreement, leave=self._ask_code)
        self.consent_page.button.setEnabled(False)
        self.agreement.toggled.connect(self.consent_page.button.setEnabled)
        question = tr("Your experience of checking signatures")
        self.experience = choice(question, {None: tr("Not given"), **EXPERIENCES})
        self._question = as_widget(column(form({question: self.experience})))
        self.briefing_page = MessagePage(self._question)
        self.break_page = MessagePage(leave=self._ask_code)
        self.message_page = MessagePage()
        self.trial_page = TrialPage(self._step, self._pause)
        self.pages = QStackedWidget()
        messages = self.code_page, self.consent_page, self.briefing_page, self.break_page, self.message_page
        for page in (*messages, self.trial_page):
            self.pages.addWidget(page)
        self.setCentralWidget(as_widget(column(self.pages, self.notice, grow=self.pages, margin=18)))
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
        self.agreement.setChecked(False)
        self.experience.setCurrentIndex(0)
        self.code_page.say(
            tr("Signature study"),
            [tr("Enter the code that the evaluator gave you. If you began before, you will carry on.")],
            tr("Continue"),
            lambda: self.tasks.start(self._sign_in(self.code.text()), "sign in"),
        )
        self._turn_to(self.code_page)

    def _pause(self) -> None:
        if not self.tasks.is_running("step"):
            self.trial_page.stop_clock()
            stopped = tr("The clock is stopped.")
            leaving = tr("If you leave, your code brings you back to this pair.")
            self.break_page.say(tr("A break"), [f"{stopped} {leaving}"], tr("Carry on"), self._carry_on)
            self._turn_to(self.break_page)

    def _carry_on(self) -> None:
        self.trial_page.start_clock()
        self._turn_to(self.trial_page)

    async def _sign_in(self, code: str) -> None:
        self.code.selectAll()
        self._booklet = booklet = await Pending(self._thread.submit(self._open_booklet, code))
        self._trials = [trial for trial in booklet.trials if trial.alias not in booklet.answered]
        self._practice = [] if booklet.answered else list(booklet.practice)
        if not self._trials:
            self._thank()
        elif booklet.needs_consent:
            agree = self.tasks.starter(self._consent, booklet)
            self.consent_page.say(tr("Your consent"), [booklet.consent], tr("Continue"), agree)
            self._turn_to(self.consent_page)
        else:
            self._brief(booklet)

    async def _consent(self, booklet: Booklet) -> None:
        consented = Participant(consented_at=timestamp(datetime.now(UTC)))
        await Pending(self._thread.submit(booklet.save_participant, consented))
        if self._booklet is booklet:
            self._brief(booklet)

    def _brief(self, booklet: Booklet) -> None:
        heading = tr("Welcome back") if booklet.answered else tr("What to do")
        verb = tr("Start the practice") if self._practice else tr("Start")
        self._question.setVisible(booklet.participant.experience is None)
        self.briefing_page.say(heading, booklet.briefing(), verb, self._start)
        self._turn_to(self.briefing_page)

    def _start(self) -> None:
        self._step(None)

    def _step(self, answer: Answer | None) -> None:
        """Moves on to the next pair. Keys do nothing from one answer until that pair shows."""
        if self._booklet and not self.tasks.is_running("step"):
            self.tasks.start(self._advance(self._booklet, answer), "step")

    async def _advance(self, booklet: Booklet, answer: Answer | None) -> None:
        """Saves the answer and shows the next pair. If saving fails, the pair stays, to be answered again."""
        if self.pages.currentWidget() is self.briefing_page and (level := self.experience.currentData()):
            await Pending(self._thread.submit(booklet.save_participant, Participant(experience=level)))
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
            left, total, position = self._practice, len(booklet.practice), tr("Practice {} of {}")
        else:
            left, total, position = self._trials, len(booklet.trials), tr("Pair {} of {}")
        self.trial_page.close_answers()
        pictures = await Pending(self._thread.submit(Pictures.of, left[0]))
        done = total - len(left)
        self.trial_page.show_trial(left[0], pictures, position.format(done + 1, total), done, total)
        self._turn_to(self.trial_page)

    def _thank(self) -> None:
        saved = tr("You have rated every pair, and your answers are saved.")
        paragraphs = [saved, self._farewell] if self._farewell else [saved]
        self._tell(tr("Thank you"), paragraphs, tr("Finish"), self._ask_code)
