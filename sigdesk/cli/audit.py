"""`sigdesk audit`: checks the log, and shows its head and its entries."""

import argparse
import json
import re
from typing import TYPE_CHECKING

from sigdesk.cli.parts import Arguments, Subcommands, on_desk, progress_bar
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


def head_hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest := text.strip().lower()):
        raise argparse.ArgumentTypeError("a head hash has 64 hexadecimal digits")
    return digest


@on_desk
def verify(desk: "Desk", arguments: Arguments) -> None:
    with progress_bar("entries", delay=2) as progress:
        verdict = desk.verify(arguments.head, progress)
    if verdict.problem:
        raise SigdeskError(f"the log does NOT verify: {verdict.problem}")
    print(f"The log verifies: {verdict.head.seq:,} entries, with their records and images.")
    print(f"Head: {verdict.head.hash}")


@on_desk
def head(desk: "Desk", arguments: Arguments) -> None:
    print(desk.store.head().hash)


@on_desk
def log(desk: "Desk", arguments: Arguments) -> None:
    for entry in desk.entries(arguments.after, arguments.action):
        details = json.loads(entry.body).get("details")
        print(*entry[:5], json.dumps(details) if details else "", sep="\t")
