"""The `sigdesk` command: picks a subcommand, loads only its module, and prints errors as messages."""

import argparse
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence
from glob import glob
from importlib import import_module

from sigdesk import __version__
from sigdesk.errors import SigdeskError

# Each has a module of its name in this package, whose add_arguments(parser) sets the default `run`.
COMMANDS = {
    "window": "open the review window, with any order files given (the default)",
    "demo": "open the window on a generated desk",
    "verify": "score one order's signature against specimen files",
    "customers": "enrol, import and find customers",
    "orders": "add, watch for, prepare and list orders",
    "study": "run a blind human-versus-model study",
    "export": "write decisions, outcomes, a day's close, an evidence sheet or an original file",
    "qa": "an order's story, the watch for drift, figures by operator, and truths in bulk",
    "audit": "check the log's hash chain, and read the log",
    "admin": "roles, approvals, settings, backup, erasure and the move to a server",
    "models": "list, install and roll back a desk's models",
    "evaluate": "measure error rates on labelled signatures, and calibrate the bands",
    "train": "train the shipped models, the published ones, or a bank's own",
    "bench": "time every feature on this machine",
    "doctor": "check the models, the devices, Qt and the desk",
}
DESK_HELP = "a local desk's path or a postgresql:// URL (default: SIGDESK_DESK, or the user's data folder)"
_BUG_STATUS = 70  # EX_SOFTWARE
_FILE_LISTS = ("files", "paths", "specimen")


class CommandParser(argparse.ArgumentParser):
    """Takes --desk at every level, so that it may follow any subcommand."""

    def __init__(self, **options: object) -> None:
        super().__init__(**options)  # type: ignore[arg-type]
        self.add_argument("--desk", metavar="PATH_OR_URL", default=argparse.SUPPRESS, help=DESK_HELP)


def build_parser(loaded: Sequence[str]) -> argparse.ArgumentParser:
    """Builds the whole command line, with arguments only for the `loaded` subcommands."""
    parser = CommandParser(
        prog="sigdesk",
        description="Check the signatures on payment orders. With no command, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"sigdesk {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in loaded:
            import_module(f"sigdesk.cli.{name}").add_arguments(command)
    return parser


def parse(words: Sequence[str]) -> argparse.Namespace:
    desk_option = CommandParser(prog="sigdesk", add_help=False, allow_abbrev=False)
    given, rest = desk_option.parse_known_args(words, argparse.Namespace(desk=None))
    first = rest[0] if rest else ""
    if first not in (*COMMANDS, "-h", "--help", "--version"):
        first, words = "window", ["window", *words]
    defaults = argparse.Namespace(desk=os.environ.get("SIGDESK_DESK") or None, named_desk=given.desk)
    arguments = build_parser([first]).parse_args(words, defaults)
    if sys.platform == "win32":
        expand_wildcards(arguments)
    return arguments


def expand_wildcards(arguments: argparse.Namespace) -> None:
    """Expands wildcards in lists of files, which the shells of Windows leave to each program."""
    for name in _FILE_LISTS:
        if isinstance(given := getattr(arguments, name, None), list):
            given[:] = [type(word)(found) for word in given for found in _matches(str(word))]


def _matches(word: str) -> list[str]:
    """The files that a word names. On Windows a bracket is part of a name, and no wildcard."""
    return sorted(glob(word.replace("[", "[[]"))) or [word]  # noqa: PTH207


def main(words: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    # NumPy's own threads spin after each matrix product, which takes a core from the window or another order.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a pipe or a file in its code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        return arguments.run(arguments) or 0
    except BrokenPipeError:  # as under `| head`; what is still buffered must go nowhere
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SigdeskError, OSError) as error:
        print(f"sigdesk: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from sigdesk.bugs import report_bug

        print(f"sigdesk: {report_bug(error)}", file=sys.stderr)
        return _BUG_STATUS
