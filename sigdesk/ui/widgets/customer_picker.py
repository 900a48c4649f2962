"""Finding a customer by typing part of the name or the account number."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sigdesk.desk.customers import Customer
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.basic import Part, column, search_field
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.table import Column, Table
from sigdesk.ui.work import Tasks

STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


class CustomerSearch(QWidget):
    """A search field over its results. The arrow keys and Enter work without leaving the field."""

    chosen = Signal(object)

    def __init__(self, session: Session, first: Sequence[Customer] = ()) -> None:
        """`first` are listed, in place of everyone, until something is typed."""
        super().__init__()
        self._session, self._first = session, first
        self._tasks = Tasks(self, session.report)
        self._choose_when_found = False
        self.field = search_field(self.tr("Name or account number"))
        columns = [
            Column(self.tr("Customer"), lambda customer: customer.name),
            Column(self.tr("Account"), lambda customer: customer.account, 150, lambda _: "muted"),
        ]
        self.table = Table(self.tr("Customers"), columns)
        self.table.setFocusProxy(self.field)
        self.setFocusProxy(self.field)
        self.setLayout(column(self.field, self.table))
        self.field.installEventFilter(self)
        self.field.textChanged.connect(lambda: self.refresh(keep=False))
        self.table.chosen.connect(self.chosen)

    def refresh(self, keep: bool = True) -> None:
        self._choose_when_found = False
        self._tasks.start(self._search(self.field.text().strip(), keep), "search")

    def choose(self) -> None:
        """Enter pressed faster than the search must not choose from the results for fewer letters."""
        self._choose_when_found = self._tasks.is_running("search")
        if not self._choose_when_found and self.table.current():
            self.chosen.emit(self.table.current())

    async def _search(self, text: str, keep: bool) -> None:
        found = self._first
        if text or not found:
            found = await self._session.desk(lambda desk: desk.customers.search(text))
        self.table.empty = (
            self.tr("No customer has that name or account.") if text else self.tr("No customers yet.")
        )
        self.table.set_rows(found, (lambda customer: customer.id) if keep else None)
        if self._choose_when_found:
            self.choose()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in STEPS:
            self.table.step(STEPS[Qt.Key(event.key())])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose()
        else:
            return False
        return True


class CustomerPicker(Dialog):
    """`await picker.ask()`, then read `customer`."""

    def __init__(
        self, parent: QWidget, session: Session, first: Sequence[Customer] = (), *above: Part
    ) -> None:
        super().__init__(parent, self.tr("Choose the customer"), self.tr("Choose"))
        self.customer: Customer | None = None
        self.search = CustomerSearch(session, first)
        self.search.chosen.connect(self._take)
        self.set_body(*above, self.search, grow=self.search)
        self.resize(580, 480)
        self.search.setFocus()
        self.search.refresh()

    def submit(self) -> None:
        self.search.choose()

    def _take(self, customer: Customer) -> None:
        self.customer = customer
        self.accept()
