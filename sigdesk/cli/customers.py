"""`sigdesk customers`: enrol, import, find and show customers."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import astuple, fields
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.parts import Arguments, Subcommands, on_desk, print_table
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.customers import Customer

_WAITING = "It waits for a second person."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command = Subcommands(parser).add
    one = command("add", add, "enrol a customer, or a further signatory or specimens of one", "enrol")
    one.add_argument("account", metavar="ACCOUNT", help="the customer's account number or IBAN")
    one.add_argument("name", metavar="NAME", nargs="?", help="needed for a new customer")
    one.add_argument("--iban", help="the customer's IBAN, beside the account number")
    one.add_argument("--signatory", metavar="NAME", help="who signs (default: the customer)")
    one.add_argument("--specimen", metavar="FILE", nargs="+", action="extend", default=[], help="signatures")
    one.add_argument("--declaration", metavar="FILE", help="a page on which the specimens are found")
    one.add_argument("--expires", metavar="DATE", help="the specimens' last day")
    one.add_argument("--replace", action="store_true", help="revoke the signatory's other specimens")
    one.add_argument("--signatures-needed", type=int, choices=(1, 2), help="2 for two signatories jointly")

    one = command("import", import_list, "enrol the customers in a CSV or XLSX list")
    one.add_argument("list", metavar="FILE", help="a row for each signatory")
    one.add_argument("--dry-run", action="store_true", help="check every row and save nothing")
    one.add_argument(
        "--report", type=Path, metavar="FILE", help="also write the rows' results (.csv or .xlsx)"
    )

    one = command("list", find, "list customers, or find them by part of a name or an account", "find")
    one.add_argument("text", metavar="TEXT", nargs="*", help="parts of the name or an account")
    one.add_argument("--limit", type=int, default=100, metavar="N", help="default: %(default)s")

    command("show", show, "a customer's accounts, signatories and specimens").add_argument(
        "account", metavar="ACCOUNT", help="the customer's account number or IBAN"
    )

    one = command("revoke", revoke, "take a signatory's specimens, or one specimen, out of use")
    one.add_argument("account", metavar="ACCOUNT", help="the customer's account number or IBAN")
    which = one.add_mutually_exclusive_group(required=True)
    which.add_argument("--signatory", metavar="NAME", help="all of this signatory's")
    which.add_argument("--specimen", metavar="ID", help="as `sigdesk customers show` gives it")


def add(arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import add_account, add_customer, set_mandate
    from sigdesk.desk.actions.enrol import check_specimens, enrol_specimens
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.mandates import Mandate
    from sigdesk.desk.rules.names import folded
    from sigdesk.desk.rules.permissions import Permission
    from sigdesk.documents import open_document
    from sigdesk.intake.enrolment import crops_in
    from sigdesk.intake.values import parse_account, parse_due, typed

    account = typed("account", arguments.account, parse_account)
    others = [typed("IBAN", arguments.iban, parse_account)] if arguments.iban else []
    expires = typed("expiry", arguments.expires, parse_due) if arguments.expires else None
    with Desk(arguments.desk, create=True) as desk:
        customer = desk.customers.by_account(account)
        if customer is None and not arguments.name:
            raise SigdeskError(f"no customer has the account {account}: give a NAME to add one")
        if customer and arguments.name and folded(arguments.name) != folded(customer.name):
            raise SigdeskError(f"the account {account} belongs to {customer.name}")
        signatory = arguments.signatory or (customer.name if customer else arguments.name)
        known = desk.customers.find_signatory(customer.id, signatory) if customer else None
        declarations = [arguments.declaration] if arguments.declaration else []
        crops = crops_in(desk, open_document, arguments.specimen, declarations)
        beside = known.id if known and not arguments.replace else None
        checked = check_specimens(desk, crops, beside) if crops else None
        needed, added, waiting = arguments.signatures_needed, 0, False
        with desk.write(Permission.ENROL):
            customer = customer or add_customer(
                desk, arguments.name, account, other_accounts=others, mandate=Mandate.of_any(needed or 1)
            )
            if others and desk.customers.by_account(others[0]) != customer:
                waiting = not add_account(desk, customer.id, others[0])
            if needed:
                waiting |= not set_mandate(desk, customer.id, Mandate.of_any(needed))
            if checked:
                done = enrol_specimens(
                    desk, customer.id, signatory, checked, expires=expires, replace=arguments.replace
                )
                added, waiting = len(done.specimen_ids), waiting or done.waiting
    print(
        f"{customer.name}, account {customer.account}. New specimens: {added}. {_WAITING * waiting}".strip()
    )
    for place in checked.odd if checked else ():
        print(f"sigdesk: warning: specimen {place + 1} disagrees with the others", file=sys.stderr)


def import_list(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk, default_location
    from sigdesk.intake.enrolment import RowReport, import_customers, summary
    from sigdesk.reports.writers import table_writer, write_table

    if arguments.report:
        table_writer(arguments.report)  # a wrong ending is told before the work, not after it
        if arguments.report.resolve() == Path(arguments.list).resolve():
            raise SigdeskError("the report would overwrite the list: give it another name")
    reports = []
    with ExitStack() as stack:
        location = arguments.desk or default_location()
        if arguments.dry_run and "://" not in location and not Path(location).expanduser().exists():
            location = stack.enter_context(tempfile.TemporaryDirectory())  # a dry run leaves no desk behind
        desk = stack.enter_context(Desk(location, create=True))
        for report in import_customers(desk, arguments.list, dry_run=arguments.dry_run, warn=print):
            print(report, flush=True)
            reports.append(report)
    print(summary(reports, arguments.dry_run))
    if arguments.report:
        write_table(arguments.report, [field.name for field in fields(RowReport)], map(astuple, reports))
    if refused := sum(report.result == "refused" for report in reports):
        raise SigdeskError(
            f"{refused:,} of {len(reports):,} rows refused: put them right and import the list again"
        )


@on_desk
def find(desk: "Desk", arguments: Arguments) -> None:
    found = desk.customers.search(" ".join(arguments.text), max(arguments.limit, 0))
    rows = [(one.account, one.name, len(desk.specimens.in_use(one.id))) for one in found]
    print_table(("account", "name", "specimens"), rows)
    print(f"{len(rows):,} of {desk.customers.count():,} customers")


@on_desk
def show(desk: "Desk", arguments: Arguments) -> None:
    customer = customer_of(desk, arguments.account)
    names = {one.id: one.name for one in desk.customers.signatories(customer.id)}
    rule = desk.mandates.in_force(customer.id)[0].mandate.in_words()
    print(f"{customer.name}: {', '.join(desk.customers.accounts(customer.id))}; {rule}")
    rows = [
        (names[one.signatory_id], one.version, one.state, (one.expires_at or "")[:10], one.id)
        for one in desk.specimens.of(customer.id)
    ]
    print_table(("signatory", "version", "state", "expires", "specimen"), rows)


@on_desk
def revoke(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.enrol import revoke_specimens

    customer = customer_of(desk, arguments.account)
    chosen = [arguments.specimen]
    if arguments.signatory:
        signatory = desk.customers.find_signatory(customer.id, arguments.signatory)
        if signatory is None:
            raise SigdeskError(f"{customer.name} has no signatory {arguments.signatory}")
        chosen = [one.id for one in desk.specimens.in_use(customer.id) if one.signatory_id == signatory.id]
    done = revoke_specimens(desk, customer.id, chosen)
    print(f"Specimens revoked: {len(chosen)}." if done else _WAITING)


def customer_of(desk: "Desk", account: str) -> "Customer":
    if customer := desk.customers.by_account(account):
        return customer
    raise SigdeskError(f"no customer has the account {account}")
