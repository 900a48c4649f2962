"""What several commands do alike: subcommands, opening the desk, progress, warnings and tables."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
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

        with progress_bar("steps", delay=1, title="Upgrading") as progress:
            desk = Desk(arguments.desk, create=create, progress=progress)
        with desk:
            return run(desk, arguments)

    return opened


@contextmanager
def progress_bar(unit: str, delay: float, title: str | None = None) -> Iterator[Callable[[int, int], None]]:
    """Yields the call that takes how many are done, and of how many. It shows after `delay` seconds."""

    @cache
    def bar() -> Any:
        from tqdm import tqdm  # slow to load, and most commands report no progress

        return bars.enter_context(tqdm(desc=title, unit=f" {unit}", delay=delay, leave=False, disable=None))

    def show(done: int, total: int) -> None:
        bar().total = total
        bar().update(done - bar().n)

    with ExitStack() as bars:
        yield show


def one_line(text: str) -> str:
    """Blanks control characters, so that a sender's text can neither add a line nor steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from tabulate import tabulate

    print(tabulate(rows, columns, disable_numparse=True))  # accounts keep their leading zeros


def warn(*warnings: str) -> None:
    for warning in filter(None, warnings):
        print(f"sigdesk: warning: {warning}", file=sys.stderr)
