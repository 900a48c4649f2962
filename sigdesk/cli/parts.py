"""What several commands do alike: subcommands, opening the desk, and printing a table."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

Arguments = argparse.Namespace
Run = Callable[[Arguments], Any]


class Subcommands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(self, name: str, run: Run, summary: str, *aliases: str) -> argparse.ArgumentParser:
        command = self._commands.add_parser(name, help=summary, description=summary, aliases=aliases)
        command.set_defaults(run=run)
        return command


def on_desk(run: Callable[["Desk", Arguments], Any], create: bool = False) -> Run:
    @wraps(run)
    def opened(arguments: Arguments) -> Any:
        from sigdesk.desk.desk import Desk

        with Desk(arguments.desk, create=create) as desk:
            return run(desk, arguments)

    return opened


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from tabulate import tabulate

    print(tabulate(rows, columns, disable_numparse=True))  # or accounts would lose their leading zeros
