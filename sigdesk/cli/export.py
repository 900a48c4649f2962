"""`sigdesk export`: decisions, outcomes, a day's close, evidence sheets and original files."""

import argparse
import json
import sys
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigdesk.cli import periods
from sigdesk.cli.parts import Arguments, Run, Subcommands, on_desk
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = Subcommands(parser)

    def command(name: str, run: Run, summary: str) -> Callable[..., Any]:
        return commands.add(name, run, summary).add_argument

    add = command("decisions", _decisions, "write decisions, with a manifest beside the file")
    add("--out", type=Path, required=True, metavar="FILE", help=".csv, .xlsx or .jsonl")
    periods.add_period(add)
    add("--operator", metavar="LOGIN", help='who decided; "(model)" for straight-through acceptances')
    add("--customer", metavar="ACCOUNT", help="an account number, or the whole name")
    add(
        "--band",
        type=str.lower,
        choices=("match", "unsure", "mismatch", "unscorable"),
        help="as it was shown",
    )
    add("--decision", type=str.lower, choices=("accept", "reject", "refer"), help="what was decided")
    add("--disagrees", action="store_true", help="only accepted mismatches and rejected matches")
    add("--search", default="", metavar="TEXT", help="as in the window's search of the history")
    add("--pseudonymised", "--pseudonymized", action="store_true", help="no names, accounts or free text")

    add = command("outcomes", _outcomes, "print final outcomes for the payment system, as JSON Lines")
    add("--after", type=int, default=0, metavar="CURSOR", help="the last one read (default: from the start)")
    add("--out", type=Path, metavar="FILE", help="write .csv, .xlsx or .jsonl, and print the next cursor")

    add = command("close", _close, "account for all that arrived on a day; exits 1 if it does not add up")
    add("--day", type=periods.day, metavar="YYYY-MM-DD", help="default: today")
    add("--json", action="store_true", help="print only JSON")

    add = command("evidence", _evidence, "write one decision as a PDF evidence sheet")
    add("id", metavar="DECISION", help="its id; or an order's reference, file name or id, for its last one")
    add("--out", type=Path, required=True, metavar="FILE", help=".pdf")

    add = command("original", _original, "write an order's file as it came")
    add("order", metavar="ORDER", help="its reference, its file's name, its id or a decision's")
    add("--out", type=Path, required=True, metavar="FILE", help="where to write it")


@on_desk
def _decisions(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.records.history import HistoryFilter
    from sigdesk.reports.decisions import export_decisions, manifest_path

    since, until = periods.period(arguments)
    customer_id = None if arguments.customer is None else _customer_id(desk, arguments.customer)
    as_given = {name: getattr(arguments, name) for name in ("operator", "band", "decision", "disagrees")}
    wanted = HistoryFilter(since, until, customer_id=customer_id, text=arguments.search, **as_given)
    manifest = export_decisions(desk, arguments.out, wanted, pseudonymised=arguments.pseudonymised)
    print(f"Wrote {manifest['count']:,} decisions to {arguments.out}")
    print(f"The manifest, with the log's head hash, is {manifest_path(arguments.out)}")


def _customer_id(desk: "Desk", text: str) -> str:
    from sigdesk.desk.rules.names import folded

    if owner := desk.customers.by_account(text):
        return owner.id
    named = [found for found in desk.customers.search(text) if folded(found.name) == folded(text)]
    if len(named) > 1:
        raise SigdeskError(f"{len(named)} customers are called {text}: give an account number")
    if not named:
        raise SigdeskError(f"no customer has the account or the name {text}; --search takes part of one")
    return named[0].id


def _outcomes(arguments: Arguments) -> None:
    from sigdesk.desk.actions.feed import read_feed
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.permissions import Permission
    from sigdesk.drafts import replacing
    from sigdesk.reports.writers import stream_json_lines, table_writer

    with Desk(arguments.desk, needs=Permission.FEED) as desk:
        if arguments.out is None:
            read_feed(desk, arguments.after, partial(stream_json_lines, sys.stdout))
            return
        with replacing(arguments.out) as draft:
            cursor = read_feed(desk, arguments.after, partial(table_writer(draft), draft))
    print(cursor)


@on_desk
def _close(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.reports.days import PARTS, close_day

    day = arguments.day or date.today()
    close = close_day(desk, day)
    if arguments.json:
        print(json.dumps({"day": day.isoformat(), **vars(close), "unaccounted": close.unaccounted}))
    else:
        parts = " + ".join(f"{part} {getattr(close, part)}" for part in PARTS)
        print(f"{day}: received {close.received} {'!=' if close.unaccounted else '='} {parts}")
        if close.erased:
            print(f"Not counted: {close.erased} files that have since been erased")
    if close.unaccounted:
        raise SigdeskError(f"{day} does not add up, by {close.unaccounted}: run `sigdesk audit verify`")


@on_desk
def _evidence(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.reports.evidence import export_evidence
    from sigdesk.store.values import storable

    decision_id = arguments.id
    if not desk.decisions.find(storable(decision_id)):
        steps = desk.history.of_order(desk.history.order_named(decision_id))
        if not steps:
            raise SigdeskError(
                f"{decision_id} has no decision yet: `sigdesk qa story` tells what is known of it"
            )
        decision_id = steps[-1].id
    export_evidence(desk, decision_id, arguments.out)
    print(f"Wrote {arguments.out}")


@on_desk
def _original(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.reports.story import export_original

    export_original(desk, desk.history.order_named(arguments.order), arguments.out)
    print(f"Wrote {arguments.out}")
