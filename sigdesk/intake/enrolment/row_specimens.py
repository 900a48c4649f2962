"""Opens and checks the specimens of a list's rows ahead of the import, on several cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial

from sigdesk.desk.actions.enrol import Checked
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Signatory
from sigdesk.documents.renderer import Renderer
from sigdesk.intake.enrolment.listing import ListRow
from sigdesk.intake.enrolment.specimen_files import check_crops, crops_in
from sigdesk.intake.workers import usual_workers
from sigdesk.store.values import sha256
from sigdesk.vision.image import encode_png

_ROWS_AHEAD = 16


class RowSpecimens:
    """The crops in one row's files. It remembers its last check, so that the import need not repeat it."""

    def __init__(self, desk: Desk, renderer: Renderer, entry: ListRow) -> None:
        self._desk = desk
        specimens, declarations = entry.files("specimen"), entry.files("declaration")
        crops, self.warnings = crops_in(desk, renderer.open, specimens, declarations)
        self.crops = {f"{crop.image.shape} {sha256(crop.image.tobytes())}": crop for crop in crops}
        self._last_check: tuple[tuple[list[str], str | None], Checked] | None = None

    def new_to(self, customer_id: str | None) -> list[str]:
        """The keys of the crops that the customer has never had as specimens."""
        earlier = self._desk.specimens.of(customer_id) if customer_id and self.crops else []
        had = {specimen.image for specimen in earlier}
        return [key for key in self.crops if not had or self._stored_hashes[key] not in had]

    def check(self, keys: Sequence[str], beside: Signatory | None) -> Checked:
        """Runs the enrolment checks on these crops, as further specimens of the signatory `beside`."""
        question = list(keys), beside.id if beside else None
        if self._last_check is None or self._last_check[0] != question:
            crops = [self.crops[key] for key in keys]
            self._last_check = question, check_crops(self._desk, crops, beside=question[1])
        return self._last_check[1]

    @cached_property
    def _stored_hashes(self) -> dict[str, str]:
        return {key: sha256(encode_png(crop.image)) for key, crop in self.crops.items()}


def read_ahead(
    desk: Desk, entries: Iterable[ListRow]
) -> Generator[tuple[ListRow, Callable[[], RowSpecimens]], None, None]:
    """Each row in order, with a function that waits for its specimens or raises their error."""
    coming: deque[tuple[ListRow, Callable[[], RowSpecimens]]] = deque()
    with Renderer() as renderer:
        threads = ThreadPoolExecutor(usual_workers(), "sigdesk-import")
        try:
            for entry in entries:
                if not entry.refusal and (entry.row.places("specimen") or entry.row.places("declaration")):
                    coming.append((entry, threads.submit(_read_and_check, desk, renderer, entry).result))
                else:
                    coming.append((entry, partial(RowSpecimens, desk, renderer, entry)))
                if len(coming) > _ROWS_AHEAD:
                    yield coming.popleft()
            yield from coming
        finally:
            threads.shutdown(cancel_futures=True)


def _read_and_check(desk: Desk, renderer: Renderer, entry: ListRow) -> RowSpecimens:
    """Checks the crops as the desk stands now. If earlier rows change that, the import checks them again."""
    specimens = RowSpecimens(desk, renderer, entry)
    customer = next(iter(desk.customers.by_accounts(entry.accounts).values()), None)
    known = desk.customers.find_signatory(customer.id, entry.signatory) if customer else None
    if new := specimens.new_to(customer.id if customer else None):
        with suppress(DeskError):  # The import meets the error again, if it does want these crops.
            specimens.check(new, known)
    return specimens
