"""Reads an order page by page, and sums up what the pages say."""

from dataclasses import dataclass

from sigdesk.desk.rules.facts import Fact
from sigdesk.documents import Document, Phrase
from sigdesk.intake.reading import choice
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.intake.signatures import UprightPage
from sigdesk.language import tr
from sigdesk.vision.image import Image

_OPENING_PAGES = 3  # are read, as are signed pages: a fax may begin with a cover sheet
_MOST_PAGES_READ = 6


@dataclass(frozen=True)
class Reading:
    payer: choice.Payer
    facts: tuple[Fact, ...]  # of the pages only; "account" is spelt as enrolled, if it is a customer's
    marks: tuple[str, ...]  # "cancelled", "several-payments"


class OrderReader:
    """Reads one order. It keeps no page, so a long file takes no more memory."""

    def __init__(
        self, directory: choice.Directory, ocr: Ocr | None, file_name: str, listed_account: str | None
    ) -> None:
        """Without `ocr`, scans are not read. `listed_account` is the payer's in the bank's list."""
        self._directory, self._ocr = directory, ocr
        self._sightings = [
            *choice.in_sidecar(listed_account, directory),
            *choice.in_file_name(file_name, directory),
        ]
        self._pages_seen = self._pages_wanted = 0

    def read_page(self, document: Document, page: UprightPage) -> None:
        """Takes each of the order's pages in turn, and reads those that can matter."""
        self._pages_seen += 1
        if not page.boxes and self._pages_seen > _OPENING_PAGES:
            return
        self._pages_wanted += 1
        if self._pages_wanted > _MOST_PAGES_READ:
            return
        text = [] if page.turn else [one for one in document.text(page.index) if _shows(one, page.image)]
        sightings = choice.on_page(text, text, "text", page.index, self._directory)
        if self._ocr and not any(one.customer or one.role == "payer" for one in sightings):
            sightings = choice.on_page(*self._ocr.lines(page.image), "ocr", page.index, self._directory)
        self._sightings += sightings

    def result(self, doubt: str = "") -> Reading:
        """`doubt` is a reason to ask the operator for the payer, whatever the pages say."""
        if not doubt and self._pages_wanted > _MOST_PAGES_READ:
            doubt = tr("The file has many signed pages, which may be several payers' orders.")
        payer = choice.choose(self._sightings, doubt)
        on_pages = (one for one in self._sightings if one.role == "payer" and one.page is not None)
        facts = [Fact("account", one.enrolled or one.account, one.source, one.page) for one in on_pages]
        return Reading(payer, tuple(facts[:1]), ())


def _shows(phrase: Phrase, page: Image) -> bool:
    """Text may be white, or lie under a patch."""
    top, bottom, left, right = (
        max(round(edge), 0) for edge in (phrase.top, phrase.bottom, phrase.left, phrase.right)
    )
    area = page[top:bottom, left:right]
    return bool(area.size) and int(area.max()) - int(area.min()) > 60
