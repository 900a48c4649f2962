"""`sigdesk audit`: checks the log, and shows its head and its entries."""

import argparse
import json
import re

from sigdesk.errors import SigdeskError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    check = commands.add_parser("verify", help="check the chain, every record and every stored image")
    check.add_argument(
        "--head",
        type=head_hash,
        metavar="HASH",
        help="a head hash noted earlier, which must still be in the log",
    )
    check.set_defaults(run=verify)
    commands.add_parser("head", help="print the head hash, to be kept somewhere else").set_defaults(run=head)
    entries = commands.add_parser("log", help="print entries of the log")
    entries.add_argument("--after", type=int, default=0, metavar="N", help="only those after entry N")
    entries.add_argument(
        "--action", default="", help="only actions that start like this, such as role or export"
    )
    entries.set_defaults(run=log)


def head_hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest := text.strip().lower()):
        raise argparse.ArgumentTypeError("a head hash has 64 hexadecimal digits")
    return digest


def verify(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk) as desk, tqdm(unit=" entries", delay=2, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        verdict = desk.verify(arguments.head, progress)
    if verdict.problem:
        raise SigdeskError(f"the log does NOT verify: {verdict.problem}")
    print(f"The log verifies: {verdict.head.seq:,} entries, with their records and images.")
    print(f"Head: {verdict.head.hash}")


def head(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk) as desk:
        print(desk.store.head().hash)


def log(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk) as desk:
        for entry in desk.entries(arguments.after, arguments.action):
            details = json.loads(entry.body).get("details")
            print(*entry[:5], json.dumps(details) if details else "", sep="\t")
