"""Reads an order page by page, and sums up what the pages say."""

from dataclasses import dataclass

from sigdesk.desk.rules.facts import Fact
from sigdesk.documents import Document
from sigdesk.intake.reading import choice
from sigdesk.intake.reading.holders import Directory
from sigdesk.intake.reading.lines import Line
from sigdesk.intake.reading.marks import is_cancelled
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.reading.page import Page
from sigdesk.intake.reading.payment import PageValues, read_payment
from sigdesk.intake.upright import UprightPage
from sigdesk.language import tr

_OPENING_PAGES = 3  # These are read besides the signed pages, since a fax may begin with a cover sheet.
_MAX_PAGES_READ = 6
_MAX_TEXT_LINES = 800  # of a PDF's own text on one page
_LONGEST_LINE = 400  # letters
_MIN_TEXT_LINES = 8  # Fewer lines of a PDF's own text may be a fax server's header over a scan.


@dataclass(frozen=True)
class Reading:
    payer: choice.PayerChoice
    facts: tuple[Fact, ...]  # of the pages only; "account" is spelt as enrolled, if it is a customer's
    marks: tuple[str, ...]  # "cancelled", "several-payments", "total-too-low"


class OrderReader:
    """Reads one order. It keeps no page's image, so a long file takes no more memory."""

    def __init__(
        self, directory: Directory, ocr: Ocr | None, file_name: str, listed_account: str | None
    ) -> None:
        """Without `ocr`, scans are not read. `listed_account` is the payer's in the bank's list."""
        self._directory, self._ocr = directory, ocr
        self._sightings = [
            *choice.in_sidecar(listed_account, directory),
            *choice.in_file_name(file_name, directory),
        ]
        self._pages_seen = self._pages_wanted = 0
        self._pages: list[PageValues] = []
        self._is_cancelled = False
        self._doubt = ""  # why some pages went unread

    def read_page(self, document: Document, page: UprightPage) -> None:
        """Takes each of the order's pages in turn, and reads those that can matter."""
        self._pages_seen += 1
        if not page.boxes and self._pages_seen > _OPENING_PAGES:
            return
        self._pages_wanted += 1
        if self._pages_wanted > _MAX_PAGES_READ:
            self._doubt = tr("The file has many signed pages, which may be several payers' orders.")
            return
        is_moved = page.turn or (page.correction and (page.correction.skew or page.correction.perspective))
        phrases = [] if is_moved else document.text(page.index)
        lines = [
            Line(phrase.text, phrase.left, phrase.top, phrase.right, phrase.bottom) for phrase in phrases
        ]
        if len(lines) > _MAX_TEXT_LINES or any(len(line.text) > _LONGEST_LINE for line in lines):
            self._doubt = tr("A page has too much text to be read.")
            return
        values = PageValues(Page(lines, "text", page.index, page.image.shape), self._directory)
        stamps = self._ocr.stamps(page.image) if self._ocr else []
        if self._ocr and not (values.accounts or values.sums) and len(lines) < _MIN_TEXT_LINES:
            # A page that follows an account or a sum may go on with the order, so it is never skimmed.
            has_begun = any(earlier.accounts or earlier.sums for earlier in self._pages)
            scanned = Page(
                self._ocr.lines(page.image, skim=not has_begun), "ocr", page.index, page.image.shape
            )
            values = PageValues(scanned, self._directory)
        self._pages.append(values)
        self._is_cancelled |= not values.is_attachment and is_cancelled(values.page, stamps)

    def result(self, doubt: str = "") -> Reading:
        """Sums up the pages. `doubt` is a reason to ask the operator, whatever they say."""
        doubt = doubt or self._doubt
        on_pages = [
            choice.on_page(account, self._directory) for page in self._pages for account in page.accounts
        ]
        payer = choice.choose([*self._sightings, *on_pages], doubt)
        payment = read_payment(self._pages)
        marks = {
            "cancelled": self._is_cancelled,
            "several-payments": payment.is_several,
            "total-too-low": payment.is_total_too_low,
        }
        # The total may be on a page that was not read.
        facts = tuple(fact for fact in payment.facts if not (doubt and fact.name == "amount"))
        return Reading(payer, facts, tuple(mark for mark, is_set in marks.items() if is_set))
