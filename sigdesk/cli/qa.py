"""`sigdesk qa`: an order's story, the watch for drift, the table by operator, and truths in bulk."""

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli import periods
from sigdesk.cli.parts import Arguments, Subcommands, on_desk, one_line, print_table

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

ALERT_STATUS = 3  # 1 is an error, and 2 a mistyped command
_SOURCES = ("call-back", "fraud-case", "customer-complaint", "document-examiner", "other")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command = Subcommands(parser).add

    add = command("story", _story, "tell all that is known of an order, from its arrival on").add_argument
    add("order", metavar="ORDER", help="its reference, its file's name, its id or a decision's")
    add("--json", action="store_true", help="print only JSON")

    summary = f"check whether the last week has moved beyond chance; exits {ALERT_STATUS} if it has"
    add = command("watch", _watch, summary).add_argument
    add("--day", type=periods.day, metavar="YYYY-MM-DD", help="the week's last day (default: today)")
    add("--json", action="store_true", help="print only JSON")

    summary = "show each operator's volume, speed, overrides and agreement (default: in the last 30 days)"
    add = command("operators", _operators, summary).add_argument
    periods.add_period(add)
    add("--json", action="store_true", help="print only JSON")

    add = command("truths", _truths, "import truths from a list; exits 1 if a row failed").add_argument
    add("list", type=Path, metavar="FILE", help="CSV or XLSX, with truth, and order id, reference or file")
    add("--source", type=str.lower, choices=_SOURCES, help="for rows that name no source")
    add("--dry-run", action="store_true", help="check the rows, and record nothing")
    add("--json", action="store_true", help="print only JSON")


@on_desk
def _story(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.reports.story import story_of

    story = story_of(desk, desk.history.order_named(arguments.order))
    if arguments.json:
        print(json.dumps(asdict(story)))
        return
    _print_part(story.title, story.summary)
    if story.facts:
        _print_part("Facts and their sources", story.facts)
    for event in story.events:
        _print_part(f"{event.at[:19].replace('T', ' ')} UTC  {event.who}: {event.what}", event.details)


def _print_part(heading: str, details: Iterable[tuple[str, str]]) -> None:
    for line in heading, *(f"    {label}: {text}" for label, text in details):
        print(one_line(line))


@on_desk
def _watch(desk: "Desk", arguments: Arguments) -> int:
    from sigdesk.reports.alerts import watch

    found = watch(desk, arguments.day or date.today())
    if arguments.json:
        alerts = [asdict(alert) | {"text": alert.text} for alert in found.alerts]
        print(json.dumps(asdict(found) | {"alerts": alerts}, default=date.isoformat))
    else:
        print(*found.sentences(), sep="\n")
    return ALERT_STATUS if found.alerts else 0


@on_desk
def _operators(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.records.history import HistoryFilter
    from sigdesk.reports.days import day_start
    from sigdesk.reports.operators import TITLES, by_operator

    since, until = periods.period(arguments)
    rows = by_operator(
        desk, HistoryFilter(since if since or until else day_start(date.today() - timedelta(29)), until)
    )
    if arguments.json:
        shares = [{name: share._asdict() for name, share in row.shares.items()} for row in rows]
        print(json.dumps([vars(row) | {"shares": own} for row, own in zip(rows, shares, strict=True)]))
        return
    cells = (
        (row.operator, f"{row.decisions:,}", f"{row.seconds:.1f}", *map(str, row.shares.values()))
        for row in rows
    )
    print_table(("Operator", "Decisions", "Median seconds", *TITLES.values()), cells)


@on_desk
def _truths(desk: "Desk", arguments: Arguments) -> int:
    from sigdesk.intake.truths import RESULT_NAMES, import_truths

    report = import_truths(desk, arguments.list, arguments.source or "", arguments.dry_run)
    if arguments.json:
        print(json.dumps(asdict(report)))
    else:
        rows = (
            (row.row, RESULT_NAMES[row.result], row.truth, row.source, one_line(row.text))
            for row in report.rows
        )
        print_table(("Row", "Result", "Truth", "Source", "Order, or the cause"), rows)
        print(", ".join(f"{result} {report.count(result)}" for result in RESULT_NAMES))
        for note in report.notes + ["Nothing was recorded: this was a dry run."] * arguments.dry_run:
            print(note, file=sys.stderr)
    return 1 if report.count("failed") else 0
