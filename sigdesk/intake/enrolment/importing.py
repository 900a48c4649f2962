"""Enrols customers in bulk from a CSV or XLSX list, with a report by row. Repeating it changes nothing."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from sigdesk.desk.actions.customers import add_account, add_customer, checked_phones, set_mandate, set_phones
from sigdesk.desk.actions.enrol import Checked, enrol_signatory
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.desk.rules.customers import Customer, Phone, Signatory
from sigdesk.desk.rules.mandates import ANY_ONE, Mandate
from sigdesk.desk.rules.names import account_key, folded, name_key
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.signatories import Terms, has_left
from sigdesk.errors import DocumentError
from sigdesk.intake.enrolment.listing import ListRow, open_list, read_entries
from sigdesk.intake.enrolment.mandate_text import MandateChange
from sigdesk.intake.enrolment.row_specimens import RowSpecimens, read_ahead
from sigdesk.intake.enrolment.terms_text import phones_text
from sigdesk.language import tr
from sigdesk.tables import TableError
from sigdesk.vision.features import Features

_BATCH_SECONDS, _BATCH_ROWS = 1.0, 200  # a commit for each row would take most of the time
Result = Literal["added", "updated", "unchanged", "refused"]


@dataclass(frozen=True)
class RowReport:
    """What became of one row. In a dry run, `result` is what would happen."""

    row: int
    account: str
    name: str
    result: Result
    specimens: int = 0  # new ones
    note: str = ""  # why it was refused, or a warning
    sheet: str = ""  # where the workbook has several

    def __str__(self) -> str:
        who = " ".join(filter(None, (self.account, self.name)))
        specimens = f" with {self.specimens} specimen{'s' * (self.specimens > 1)}" if self.specimens else ""
        row = f"{self.sheet}, row {self.row}" if self.sheet else f"row {self.row}"
        return f"{row}: {who}: {self.result}{specimens}{': ' if self.note else ''}{self.note}"


@dataclass
class _Plan:
    """What a row changes. A field that is None changes nothing."""

    entry: ListRow
    customer: Customer | None = None  # one that is not yet saved has its main account as id
    is_new: bool = False
    new_accounts: Sequence[str] = ()
    mandate: Mandate | None = None
    phones: list[Phone] | None = None
    terms: Terms | None = None
    specimens: Checked | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def result(self) -> Result:
        if self.entry.refusal:
            return "refused"
        changes = self.new_accounts, self.mandate, self.phones, self.terms, self.specimens
        return "added" if self.is_new else "updated" if any(changes) else "unchanged"

    def report(self) -> RowReport:
        entry = self.entry
        account = entry.as_written("account") or entry.as_written("iban")
        specimens = len(self.specimens.images) if self.specimens and not entry.refusal else 0
        note = entry.refusal or "; ".join(self.notes)
        name, row = entry.as_written("name"), entry.row
        return RowReport(row.number, account[:100], name[:300], self.result, specimens, note, row.sheet)


def import_customers(
    desk: Desk,
    path: str | Path,
    *,
    dry_run: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda note: None,
) -> Iterator[RowReport]:
    """Yields a report for each row, once it is saved. A bad row is refused whole, and the others go on.

    `warn` is first told of the sheets, columns and rows that are not used.
    """
    desk.require(Permission.ENROL)
    table = open_list(path)
    for note in table.notes:
        warn(note)
    if not table.rows:
        raise TableError(tr("{} has a header but no customers").format(table.path.name))
    batch: list[_Plan] = []
    began = time.monotonic()
    planner = _Planner(desk)
    with closing(read_ahead(desk, read_entries(desk, table))) as rows:
        for done, (entry, specimens) in enumerate(rows, 1):
            batch.append(planner.plan(entry, specimens))
            is_full = len(batch) == _BATCH_ROWS or time.monotonic() - began > _BATCH_SECONDS
            if is_full or done == len(table.rows):
                if not dry_run:
                    _save(desk, batch)
                yield from (plan.report() for plan in batch)
                progress(done, len(table.rows))
                batch, began = [], time.monotonic()


def summary(reports: Sequence[RowReport], dry_run: bool) -> str:
    wording = {
        "added": tr("{:,} added"),
        "updated": tr("{:,} updated"),
        "unchanged": tr("{:,} unchanged"),
        "refused": tr("{:,} refused"),
    }
    results = Counter(report.result for report in reports)
    counts = ", ".join(wording[result].format(count) for result, count in results.items())
    return tr("Dry run, nothing was saved: {}.").format(counts) if dry_run else f"{counts}."


class _Planner:
    """Works out each row without writing, and remembers the rows before it, so that a dry run is true."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._holders: dict[str, Customer] = {}  # by account
        self._signatories: dict[str, set[str]] = {}  # by the main account of each customer met so far
        self._planned_crops: dict[tuple[str, str], set[str]] = defaultdict(set)  # by account and signatory
        self._planned_features: dict[tuple[str, str], list[Features]] = {}  # likewise, while rows are to come

    def plan(self, entry: ListRow, specimens: Callable[[], RowSpecimens]) -> _Plan:
        plan = _Plan(entry)
        try:
            if not entry.refusal:
                self._fill(plan, entry, specimens)
        except (TableError, DocumentError, DeskError) as error:
            entry.refuse(error)
        return plan

    def _fill(self, plan: _Plan, entry: ListRow, specimens: Callable[[], RowSpecimens]) -> None:
        holder, plan.new_accounts = self._holder(entry.accounts, entry.name)
        plan.is_new = holder is None
        plan.customer = customer = holder or Customer(
            account_key(entry.accounts[0]), entry.name, entry.accounts[0]
        )
        if holder:
            plan.notes += [tr("new account {}").format(account) for account in plan.new_accounts]
        if customer.account not in self._signatories:
            self._plan_mandate(plan, customer)
            self._plan_phones(plan, customer)
        known = None if plan.is_new else self._desk.customers.find_signatory(customer.id, entry.signatory)
        signatory = folded(entry.signatory)
        if known and has_left(known, self._desk.store.now()):
            plan.notes.append(tr("{} has left, and a list brings no one back").format(known.name))
        else:
            if entry.terms and signatory not in self._signatories.get(customer.account, ()):
                self._plan_terms(plan, known)
            self._plan_specimens(plan, customer, known, specimens())
        self._holders |= dict.fromkeys(map(account_key, entry.accounts), customer)
        self._signatories.setdefault(customer.account, set()).add(signatory)

    def _holder(self, accounts: list[str], name: str) -> tuple[Customer | None, list[str]]:
        """The customer who has some of these accounts already, and the accounts that are new."""
        saved = self._desk.customers.by_accounts(accounts)
        holders = {
            account: saved.get(account) or self._holders.get(account_key(account)) for account in accounts
        }
        for account, holder in holders.items():
            if holder and folded(holder.name) != folded(name):
                raise DeskError(tr("the account {} belongs to {}").format(account, holder.name))
        known = {holder.account: holder for holder in holders.values() if holder}
        if len(known) > 1:
            raise DeskError(
                tr("{} belong to two customers, both called {}").format(" and ".join(accounts), name)
            )
        new = {account_key(account): account for account in accounts if not holders[account]}
        return next(iter(known.values()), None), list(new.values())

    def _plan_mandate(self, plan: _Plan, customer: Customer) -> None:
        """Plans a new mandate. It brings no earlier version back, or an old list would undo changes."""
        if not plan.entry.mandate:
            return
        change, versions = MandateChange(**plan.entry.mandate), self._desk.mandates.versions(customer.id)
        *earlier, current = ANY_ONE, *(version.mandate for version in versions if not version.account)
        if _holds(change, current):
            return
        if any(_holds(change, mandate) for mandate in earlier):
            words = tr("the mandate stays ({}), as a list brings back no earlier or default one")
            plan.notes.append(words.format(current.in_full()))
        else:
            plan.mandate = change.applied_to(current)
            plan.notes.append(tr("mandate: {}").format(plan.mandate.in_full()))

    def _plan_phones(self, plan: _Plan, customer: Customer) -> None:
        """Plans the phones. The list's numbers replace those on file under the same names."""
        listed = plan.entry.phones
        on_file = self._desk.customers.phones(customer.id) if listed and not plan.is_new else []
        names, numbers = (
            {folded(phone.name) for phone in listed},
            {name_key(phone.number) for phone in listed},
        )
        kept = [
            phone for phone in on_file if name_key(phone.number) in numbers or folded(phone.name) not in names
        ]
        by_number: dict[str, Phone] = {}
        for phone in kept + listed:
            by_number.setdefault(name_key(phone.number), phone)
        if (phones := list(by_number.values())) != on_file:
            plan.phones = checked_phones(phones)
            plan.notes.append(tr("phones: {}").format(phones_text(phones, ", ")))

    def _plan_terms(self, plan: _Plan, known: Signatory | None) -> None:
        before = Terms.of(known) if known else Terms()
        if (terms := replace(before, **plan.entry.terms)) != before:
            plan.terms = terms
            plan.notes.append(f"{plan.entry.signatory}: {terms.in_words()}")

    def _plan_specimens(
        self, plan: _Plan, customer: Customer, known: Signatory | None, specimens: RowSpecimens
    ) -> None:
        """Plans the specimens that the customer has never had, so a revoked one never comes back."""
        entry = plan.entry
        plan.notes += specimens.warnings
        if plan.is_new and not specimens.crops:
            plan.notes.append(tr("no specimens were given"))
        signatory = customer.account, folded(entry.signatory)
        planned = self._planned_crops[signatory]
        new = [key for key in specimens.new_to(customer.id) if key not in planned]
        if not new:
            return
        if entry.expires and entry.expires <= datetime.now(UTC):
            raise DeskError(tr("the specimens' expiry date has passed already"))
        plan.specimens = specimens.check(new, known)
        plan.notes += plan.specimens.warnings()
        planned.update(new)
        # The check above cannot see the specimens of earlier rows until they are saved.
        earlier, features = self._planned_features.pop(signatory, []), plan.specimens.features
        if earlier and any(self._desk.verifier.compare(one, earlier).band == "mismatch" for one in features):
            plan.notes.append(tr("the specimens disagree with those of the signatory's earlier rows"))
        if entry.has_later_rows:
            self._planned_features[signatory] = [*earlier, *features]


def _holds(change: MandateChange, mandate: Mandate) -> bool:
    """Whether the mandate already says what the change says."""
    with suppress(DeskError):
        return change.applied_to(mandate) == mandate
    return False


def _save(desk: Desk, batch: Sequence[_Plan]) -> None:
    """Saves a batch in one transaction. If that fails, it saves the rows one by one."""
    try:
        with desk.write(Permission.ENROL):
            waiting = [plan for plan in batch if not _save_row(desk, plan)]
    except DeskError as error:  # someone else got there first, or a limit is passed
        if len(batch) == 1:
            batch[0].entry.refuse(error)
        else:
            for plan in batch:
                _save(desk, [plan])
    else:
        for plan in waiting:
            plan.notes.insert(0, tr("it waits for a second person"))


def _save_row(desk: Desk, plan: _Plan) -> bool:
    """Saves one row. Returns False if any of it waits for a second person."""
    entry = plan.entry
    if plan.customer is None or plan.result in ("refused", "unchanged"):
        return True
    if plan.is_new:
        mandate = plan.mandate or ANY_ONE
        customer = add_customer(
            desk, entry.name, plan.customer.account, other_accounts=plan.new_accounts, mandate=mandate
        )
        done = [not (mandate.facsimiles and desk.approvals.waiting(customer.id))]
    elif saved := desk.customers.by_account(plan.customer.account):
        customer, done = saved, [add_account(desk, saved.id, account) for account in plan.new_accounts]
        if plan.mandate:
            done.append(set_mandate(desk, customer.id, plan.mandate))
    else:
        raise DeskError(tr("the row that was to add this customer is refused"))
    if plan.phones:
        done.append(set_phones(desk, customer.id, plan.phones))
    if plan.terms or plan.specimens:
        terms = entry.terms if plan.terms else {}
        enrolment = enrol_signatory(
            desk, customer.id, entry.signatory, terms, plan.specimens, expires=entry.expires
        )
        done.append(not enrolment.waiting)
    return all(done)
