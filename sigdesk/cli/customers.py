"""`sigdesk customers`: enrol, import, find and show customers, and change who may sign for them."""

import argparse
import tempfile
from contextlib import ExitStack
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigdesk.cli.parts import Arguments, Subcommands, on_desk, print_table, warn
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.customers import Customer, Signatory
    from sigdesk.intake.enrolment.mandate_text import MandateChange

_WAITING = "It waits for a second person."
_MANDATE_HELP = 'who may sign, as in "any one up to EUR 10,000; above, two A, or A and B"'
_PHONE_HELP = 'for call-backs, as in "+44 20 7946 0018 (Jane Ash)"'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = Subcommands(parser)

    def for_a_customer(name: str, run: Any, summary: str, *aliases: str) -> argparse.ArgumentParser:
        command = commands.add(name, run, summary, *aliases)
        command.add_argument("account", metavar="ACCOUNT", help="the customer's account number or IBAN")
        return command

    command = for_a_customer(
        "add", add, "enrol a customer, or a further signatory or specimens of one", "enrol"
    )
    option = command.add_argument
    option("name", metavar="NAME", nargs="?", help="needed for a new customer")
    option("--iban", help="the customer's IBAN, beside the account number")
    option("--signatory", metavar="NAME", help="who signs (default: the customer)")
    _add_terms(command)
    option("--specimen", metavar="FILE", nargs="+", action="extend", default=[], help="signatures")
    option("--declaration", metavar="FILE", help="a page on which the specimens are found")
    option("--expires", metavar="DATE", help="the specimens' last day")
    option("--replace", action="store_true", help="revoke the signatory's other specimens")
    option("--signatures-needed", type=int, choices=(1, 2), help="2 for two signatories jointly")
    option("--mandate", metavar="TEXT", help=_MANDATE_HELP)
    _add_mandate_options(command)
    option("--phone", metavar="NUMBER", action="append", default=[], help=f"a further number {_PHONE_HELP}")

    option = for_a_customer(
        "card", card, "enrol every signatory on a signature card, and keep it"
    ).add_argument
    option("file", type=Path, metavar="FILE", help="the card, with a row of signatures for each signatory")
    option("--yes", action="store_true", help="enrol the rows; without it they are only listed")
    option("--name", nargs=2, action="append", default=[], metavar=("ROW", "NAME"), help="a row's signatory")
    option("--class", nargs=2, action="append", default=[], metavar=("ROW", "CLASS"), dest="classes",
           help="a row's class")  # fmt: skip
    option("--skip", nargs="+", action="extend", default=[], metavar="ROW", help="leave these rows out")

    option = commands.add("import", import_list, "enrol the customers in a CSV or XLSX list").add_argument
    option("list", metavar="FILE", help="a row for each signatory")
    option("--dry-run", action="store_true", help="check every row and save nothing")
    option("--report", type=Path, metavar="FILE", help="also write the rows' results (.csv or .xlsx)")

    summary = "list customers, or find them by part of a name, an account or a signatory"
    option = commands.add("list", find, summary, "find").add_argument
    option("text", metavar="TEXT", nargs="*", help="parts of the name, an account or a signatory's name")
    option("--limit", type=int, default=100, metavar="N", help="default: %(default)s")

    for_a_customer("show", show, "a customer's accounts, mandates, phones, signatories and specimens")

    command = for_a_customer("mandate", mandate, "change a mandate, and list its versions")
    command.add_argument("mandate", metavar="TEXT", nargs="?", help=_MANDATE_HELP)
    _add_mandate_options(command)
    whose = command.add_mutually_exclusive_group().add_argument
    whose("--this-account", action="store_true", help="give ACCOUNT a mandate of its own, or change that")
    whose("--as-customer", action="store_true", help="end ACCOUNT's own mandate")

    command = for_a_customer("signatory", signatory, "change a signatory's class or dates")
    command.add_argument("signatory", metavar="NAME", help="as `sigdesk customers show` gives it")
    _add_terms(command)

    option = for_a_customer("leaver", leaver, "end a signatory's authority").add_argument
    option("signatory", metavar="NAME", help="as `sigdesk customers show` gives it")
    option("--reason", required=True, help="such as the letter that said so")
    option("--on", metavar="DATE", help="the first day on which they may not sign (default: from now)")

    option = for_a_customer("phones", phones, "list or replace the numbers for call-backs").add_argument
    option("phone", metavar="NUMBER", nargs="*", help=f'all the numbers {_PHONE_HELP}; "" for none')

    command = for_a_customer("revoke", revoke, "take a signatory's specimens, or one specimen, out of use")
    which = command.add_mutually_exclusive_group(required=True)
    which.add_argument("--signatory", metavar="NAME", help="all of this signatory's")
    which.add_argument("--specimen", metavar="ID", help="as `sigdesk customers show` gives it")


def _add_terms(command: argparse.ArgumentParser) -> None:
    option = command.add_argument
    option("--class", dest="signing_class", metavar="CLASS", help='the signatory\'s, such as A; "" for none')
    option("--valid-from", metavar="DATE", help='the first day on which they may sign; "" for any')
    option("--valid-until", metavar="DATE", help='the last day on which they may sign; "" for any')


def _add_mandate_options(command: argparse.ArgumentParser) -> None:
    option, switch = command.add_argument, argparse.BooleanOptionalAction
    option("--currency", help="of the mandate's limits, if its text names none")
    option("--instructions", metavar="TEXT", help="what the operator reads on every order")
    option("--always-refer", action=switch, help="every order needs a reason and a second person")
    option("--facsimiles", action=switch, help="a signature may be a picture pasted into the order")


def _typed_terms(arguments: Arguments) -> dict[str, Any]:
    """The fields of Terms that the options give."""
    from sigdesk.desk.rules.signatories import end_of, start_of
    from sigdesk.intake.enrolment.terms_text import parse_class, parse_day
    from sigdesk.intake.values import typed

    terms: dict[str, Any] = {}
    if arguments.signing_class is not None:
        terms["signing_class"] = typed("class", arguments.signing_class, parse_class)
    for name, moment in ("valid_from", start_of), ("valid_until", end_of):
        if (text := getattr(arguments, name)) is not None:
            terms[name] = moment(typed("date", text, parse_day)) if text else None
    return terms


def _typed_mandate(arguments: Arguments) -> "MandateChange":
    from sigdesk.intake.enrolment.mandate_text import typed_mandate

    return replace(
        typed_mandate(arguments.mandate, arguments.currency),
        signatures_needed=getattr(arguments, "signatures_needed", None),
        instructions=arguments.instructions and arguments.instructions.strip(),
        always_refer=arguments.always_refer,
        facsimiles=arguments.facsimiles,
    )


def add(arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import add_account, add_customer, set_mandate, set_phones
    from sigdesk.desk.actions.enrol import enrol_signatory
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.mandates import ANY_ONE
    from sigdesk.desk.rules.names import folded
    from sigdesk.desk.rules.permissions import Permission
    from sigdesk.documents.renderer import Renderer
    from sigdesk.intake.enrolment.specimen_files import check_crops, crops_in
    from sigdesk.intake.enrolment.terms_text import parse_phones
    from sigdesk.intake.values import parse_account, parse_due, typed

    account = typed("account", arguments.account, parse_account)
    others = [typed("IBAN", arguments.iban, parse_account)] if arguments.iban else []
    expires = typed("expiry", arguments.expires, parse_due) if arguments.expires else None
    numbers = typed("phone", ";".join(arguments.phone), parse_phones)
    change, terms = _typed_mandate(arguments), _typed_terms(arguments)
    with Desk(arguments.desk, create=True) as desk:
        customer = desk.customers.by_account(account)
        if customer is None and not arguments.name:
            raise SigdeskError(f"no customer has the account {account}: give a NAME to add one")
        if customer and arguments.name and folded(arguments.name) != folded(customer.name):
            raise SigdeskError(f"the account {account} belongs to {customer.name}")
        name = arguments.signatory or (customer.name if customer else arguments.name)
        known = desk.customers.find_signatory(customer.id, name) if customer else None
        declarations = [arguments.declaration] if arguments.declaration else []
        with Renderer() as renderer:
            crops, warnings = crops_in(desk, renderer.open, arguments.specimen, declarations)
        warn(*warnings)
        beside = known.id if known and not arguments.replace else None
        checked, added = check_crops(desk, crops, beside) if crops else None, 0
        with desk.write(Permission.ENROL):
            rule = change.applied_to(desk.mandates.in_force(customer.id)[0].mandate if customer else ANY_ONE)
            customer = customer or add_customer(
                desk, arguments.name, account, other_accounts=others, mandate=rule
            )
            done = [set_mandate(desk, customer.id, rule)]
            if others and desk.customers.by_account(others[0]) != customer:
                done.append(add_account(desk, customer.id, others[0]))
            done.append(set_phones(desk, customer.id, desk.customers.phones(customer.id) + numbers))
            if checked or terms:
                options = {"expires": expires, "replace": arguments.replace}
                enrolment = enrol_signatory(desk, customer.id, name, terms, checked, **options)
                added = len(enrolment.specimen_ids)
                done.append(not enrolment.waiting)
    waits = "" if all(done) else _WAITING
    print(f"{customer.name}, account {customer.account}. New specimens: {added}. {waits}".strip())
    warn(*checked.warnings() if checked else ())


@on_desk
def card(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.rules.signatories import classes_in_office
    from sigdesk.documents.renderer import Renderer
    from sigdesk.intake.declarations import file_warnings
    from sigdesk.intake.enrolment.cards import check_card, enrol_card, read_card
    from sigdesk.intake.reading.ocr import Ocr

    customer = customer_of(desk, arguments.account)
    with Renderer() as renderer, renderer.open(arguments.file) as document:
        entries = read_card(desk.verifier, document, Ocr())
        warn(*file_warnings(document))
    edits: list[tuple[str, dict[str, Any]]] = [
        *((row, {"name": name, "wanted": True}) for row, name in arguments.name),
        *((row, {"signing_class": name}) for row, name in arguments.classes),
        *((row, {"wanted": False}) for row in arguments.skip),
    ]
    places = {str(place + 1): place for place in range(len(entries))}
    for row, edit in edits:
        if row not in places:
            raise SigdeskError(f"the card has rows 1 to {len(entries)}, and no row {row}")
        entries[places[row]] = replace(entries[places[row]], **edit)
    rows = [
        (number, entry.signatures[0].page + 1, len(entry.signatures), entry.name, entry.signing_class,
         "" if entry.wanted else "left out")
        for number, entry in enumerate(entries, 1)
    ]  # fmt: skip
    print_table(("row", "page", "signatures", "name", "class", ""), rows)
    if not arguments.yes:
        print("Nothing was saved. Correct the rows with --name, --class and --skip, and then add --yes.")
        return
    checked = check_card(desk, entries, customer.id)
    for place, specimens in checked.items():
        if specimens.resembles and str(place + 1) not in dict(arguments.name):
            raise SigdeskError(f"row {place + 1} may be {specimens.resembles}: say who it is with --name")
    done = enrol_card(desk, customer.id, entries, checked, (arguments.file.name, arguments.file.read_bytes()))
    print(f"Signatories enrolled: {len(checked)}." if done else _WAITING)
    for place, specimens in checked.items():
        warn(*(f"{entries[place].name}: {warning}" for warning in specimens.warnings()))
    classes = classes_in_office(desk.customers.signatories(customer.id), desk.store.now())
    warn(desk.mandates.in_force(customer.id)[0].mandate.misfit(classes))


def import_list(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk, default_location
    from sigdesk.intake.enrolment.importing import RowReport, import_customers, summary
    from sigdesk.reports.writers import table_writer, write_table

    if arguments.report:
        table_writer(arguments.report)  # This refuses a wrong file ending before the work begins.
        if arguments.report.resolve() == Path(arguments.list).resolve():
            raise SigdeskError("the report would overwrite the list: give it another name")
    reports = []
    with ExitStack() as stack:
        location = arguments.desk or default_location()
        if arguments.dry_run and "://" not in location and not Path(location).expanduser().exists():
            location = stack.enter_context(tempfile.TemporaryDirectory())  # a dry run leaves no desk behind
        desk = stack.enter_context(Desk(location, create=True, threads=1))  # Each core takes its own rows.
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
    from sigdesk.desk.rules.signatories import found_by

    text = " ".join(arguments.text)
    rows = [
        (
            customer.account,
            customer.name,
            len(desk.specimens.in_use(customer.id)),
            ", ".join(
                found.name for found in found_by(text, customer, desk.customers.signatories(customer.id))
            ),
        )
        for customer in desk.customers.search(text, max(arguments.limit, 0))
    ]
    columns = 4 if any(row[3] for row in rows) else 3
    print_table(("account", "name", "specimens", "signatory")[:columns], [row[:columns] for row in rows])
    print(f"{len(rows):,} of {desk.customers.count():,} customers")


@on_desk
def show(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.rules.signatories import day_text, standing
    from sigdesk.intake.enrolment.terms_text import phones_text

    customer = customer_of(desk, arguments.account)
    print(f"{customer.name}: {', '.join(desk.customers.accounts(customer.id))}")
    for version in desk.mandates.in_force(customer.id):
        whose = f" of {version.account}" if version.account else ""
        print(f"Mandate{whose}, version {version.version}: {version.mandate.in_full()}")
    print(f"Phones: {phones_text(desk.customers.phones(customer.id)) or 'none on file'}")
    for kept in desk.customers.cards(customer.id):
        print(f"Card: {kept.name}, added by {kept.added_by} on {day_text(kept.added_at)}")
    for request in desk.approvals.waiting(customer.id):
        print(f"Waits for a second person: {request.summary}")
    signatories = {known.id: known for known in desk.customers.signatories(customer.id)}
    now = desk.store.now()
    print()
    print_table(
        ("signatory", "class", "standing"),
        [(known.name, known.signing_class, standing(known, now)) for known in signatories.values()],
    )
    rows = [
        (signatories[held.signatory_id].name, held.version, held.state, day_text(held.expires_at), held.id)
        for held in desk.specimens.of(customer.id)
    ]
    print()
    print_table(("signatory", "version", "state", "expires", "specimen"), rows)


@on_desk
def mandate(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import set_mandate
    from sigdesk.desk.cases import load_payer
    from sigdesk.desk.rules.names import account_key
    from sigdesk.desk.rules.signatories import classes_in_office, day_text

    payer = load_payer(desk, customer_of(desk, arguments.account).id)
    customer_id, change = payer.customer.id, _typed_mandate(arguments)
    current = payer.mandate_for(account_key(arguments.account))
    is_given, done = any(value is not None for value in vars(change).values()), True
    if arguments.as_customer:
        if is_given:
            raise SigdeskError("--as-customer ends the account's own mandate, so give no other with it")
        done = set_mandate(desk, customer_id, None, arguments.account)
    elif is_given:
        if current.account and not arguments.this_account:
            warn(
                f"the customer's mandate is changed, and {current.account} keeps its own: see --this-account"
            )
        new = change.applied_to((current if arguments.this_account else payer.mandates[0]).mandate)
        done = set_mandate(desk, customer_id, new, arguments.account if arguments.this_account else "")
        warn(new.misfit(classes_in_office(payer.signatories, desk.store.now())))
    in_force = desk.mandates.in_force(customer_id)
    rows = [
        (version.version, version.account, day_text(version.set_at), version.set_by,
         "in force" if version in in_force else "", version.mandate.in_full())
        for version in dict.fromkeys([*in_force, *reversed(desk.mandates.versions(customer_id))])
    ]  # fmt: skip
    print_table(("version", "account", "set on", "by", "", "mandate"), rows)
    if not done:
        print(_WAITING)


@on_desk
def signatory(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import set_signatory
    from sigdesk.desk.rules.signatories import Terms

    known = _signatory_of(desk, arguments)
    terms = replace(Terms.of(known), **_typed_terms(arguments))
    print(f"{known.name}: {terms.in_words()}." if set_signatory(desk, known.id, **vars(terms)) else _WAITING)


@on_desk
def leaver(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import revoke_signatory
    from sigdesk.desk.rules.signatories import standing, start_of
    from sigdesk.intake.enrolment.terms_text import parse_day
    from sigdesk.intake.values import typed

    known = _signatory_of(desk, arguments)
    when = start_of(typed("date", arguments.on, parse_day)) if arguments.on else None
    done = revoke_signatory(desk, known.id, arguments.reason, when)
    print(
        f"{known.name}. {standing(desk.customers.signatory(known.id), desk.store.now())}"
        if done
        else _WAITING
    )


@on_desk
def phones(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.customers import set_phones
    from sigdesk.intake.enrolment.terms_text import parse_phones, phones_text
    from sigdesk.intake.values import typed

    customer = customer_of(desk, arguments.account)
    numbers = typed("phone", ";".join(arguments.phone), parse_phones)
    done = not arguments.phone or set_phones(desk, customer.id, numbers)
    on_file = phones_text(desk.customers.phones(customer.id), "\n") or "No number is on file."
    print(on_file if done else _WAITING)


@on_desk
def revoke(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.enrol import revoke_specimens

    customer = customer_of(desk, arguments.account)
    chosen = [arguments.specimen]
    if arguments.signatory:
        known = _signatory_of(desk, arguments)
        chosen = [held.id for held in desk.specimens.in_use(customer.id) if held.signatory_id == known.id]
    done = revoke_specimens(desk, customer.id, chosen)
    print(f"Specimens revoked: {len(chosen)}." if done else _WAITING)


def _signatory_of(desk: "Desk", arguments: Arguments) -> "Signatory":
    customer = customer_of(desk, arguments.account)
    if known := desk.customers.find_signatory(customer.id, arguments.signatory):
        return known
    raise SigdeskError(f"{customer.name} has no signatory {arguments.signatory}")


def customer_of(desk: "Desk", account: str) -> "Customer":
    if customer := desk.customers.by_account(account):
        return customer
    raise SigdeskError(f"no customer has the account {account}")
