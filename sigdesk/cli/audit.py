"""`sigdesk audit`: checks the log, and shows its head and its entries."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli import periods
from sigdesk.cli.parts import Arguments, Subcommands, on_desk, one_line, progress_bar
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command = Subcommands(parser).add
    command("verify", verify, "check the chain, every record and every stored image").add_argument(
        "--head",
        type=head_hash,
        metavar="HASH",
        help="a head hash noted earlier, which must still be in the log",
    )
    command("head", head, "print the head hash, to be kept somewhere else")
    add = command("log", log, "print entries of the log").add_argument
    add("--after", type=int, default=0, metavar="N", help="only those after entry N")
    add("--action", default="", help="only actions that start like this, such as role or export")
    periods.add_period(add)
    add("--person", metavar="LOGIN", help="only what this login did")
    add("--order", help="only what was done to the orders with this reference, file name or id")
    add("--words", action="store_true", help="say what was done in words, and name the order or customer")
    add("--out", type=Path, metavar="FILE", help="write them in words to .csv, .xlsx or .jsonl")


def head_hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest := text.strip().lower()):
        raise argparse.ArgumentTypeError("a head hash has 64 hexadecimal digits")
    return digest


@on_desk
def verify(desk: "Desk", arguments: Arguments) -> None:
    with progress_bar("entries", delay=2) as progress:
        result = desk.verify(arguments.head, progress)
    if result.problem:
        raise SigdeskError(f"the log does NOT verify: {result.problem}")
    print(f"The log verifies: {result.head.seq:,} entries, with their records and images.")
    print(f"Head: {result.head.hash}")


@on_desk
def head(desk: "Desk", arguments: Arguments) -> None:
    print(desk.store.head().hash)


@on_desk
def log(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.reports.log import LogFilter, export_log, log_lines

    orders = None if arguments.order is None else tuple(desk.history.orders_named(arguments.order))
    if orders == ():
        raise SigdeskError(f"no order has the id, the reference or the file name {arguments.order}")
    wanted = LogFilter(
        *periods.period(arguments), arguments.person, orders, arguments.action, arguments.after
    )
    if arguments.out:
        print(f"Wrote {export_log(desk, arguments.out, wanted):,} entries to {arguments.out}")
        return
    for line in log_lines(desk, wanted):
        told = (line.what, one_line(line.about)) if arguments.words else (line.action, line.subject)
        print(line.entry, line.at, line.person, *told, line.details, sep="\t")
