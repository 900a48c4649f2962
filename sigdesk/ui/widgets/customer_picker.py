"""Finds a customer by part of the name or the account number."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from sigdesk.desk.rules.customers import Customer
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.inputs import search_field
from sigdesk.ui.widgets.layouts import Part, column
from sigdesk.ui.widgets.table import Column, TableView, muted
from sigdesk.ui.work import Tasks


class CustomerSearch(QWidget):
    """A search field over its results. The arrow keys and Enter work without leaving the field."""

    def __init__(self, session: Session, first: Sequence[Customer] = ()) -> None:
        """Until something is typed, it lists the customers in `first` or, if there are none, everyone."""
        super().__init__()
        self._session, self._first = session, first
        self._tasks = Tasks(self, session.report)
        self.field = search_field(tr("Name or account number"))
        columns = [
            Column(tr("Customer"), lambda customer: customer.name),
            Column(tr("Account"), lambda customer: customer.account, 150, muted),
        ]
        self.table = TableView(tr("Customers"), columns)
        self.table.setFocusProxy(self.field)
        self.setFocusProxy(self.field)
        self.setLayout(column(self.field, self.table))
        self.table.steer_from(self.field)
        self.field.textChanged.connect(lambda: self.refresh(keep=False))

    def refresh(self, keep: bool = True) -> None:
        self.table.expect_rows()
        self._tasks.start(self._search(self.field.text().strip(), keep), "search")

    async def _search(self, text: str, keep: bool) -> None:
        found = self._first
        if text or not found:
            found = await self._session.search(lambda desk: desk.customers.search(text))
        self.table.empty = tr("No customer has that name or account.") if text else tr("No customers yet.")
        self.table.set_rows(found, (lambda customer: customer.id) if keep else None)


class CustomerPicker(Dialog):
    """Asks for a customer: `await picker.ask()`, then read `customer`."""

    def __init__(
        self, parent: QWidget, session: Session, first: Sequence[Customer] = (), *above: Part
    ) -> None:
        super().__init__(parent, tr("Choose the customer"), tr("Choose"))
        self.customer: Customer | None = None
        self.search = CustomerSearch(session, first)
        self.search.table.chosen.connect(self._take)
        self.set_body(*above, self.search, grow=self.search)
        self.resize(580, 480)
        self.search.setFocus()
        self.search.refresh()

    def submit(self) -> None:
        self.search.table.choose()

    def _take(self, customer: Customer) -> None:
        self.customer = customer
        self.accept()


class CustomerFilter(QPushButton):
    """A filter by customer. Pressing it chooses one, and pressing it again clears the filter."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Any customer"))
        self.id: str | None = None
        self._session = session
        self._tasks = Tasks(self, session.report)
        self.clicked.connect(lambda: self._tasks.start(self._choose()))

    async def _choose(self) -> None:
        customer = None
        if self.id is None:
            picker = CustomerPicker(self, self._session)
            await picker.ask()
            customer = picker.customer
        self.id = customer.id if customer else None
        self.setText(f"{customer.name[:30].replace('&', '&&')}  ×" if customer else tr("Any customer"))
        self.changed.emit()
