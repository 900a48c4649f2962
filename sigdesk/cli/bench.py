"""`sigdesk bench`: times every feature on generated files and desks. It touches no desk of yours."""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.bench.harness import Figure

SUITES = {
    "models": "locating, cleaning and scoring, beside the paper's networks",
    "intake": "opening, adding and preparing files",
    "commands": "everyday commands, from a cold start",
    "window": "the review window",
    "memory": "the window's memory over 1,000 orders",
    "desk": "deciding, searching and QA, on a new and a large desk",
    "exports": "the large desk's exports",
    "studies": "a study and an evaluation",
    "upkeep": "the large desk's audit, erasure and backup",
    "server": "searching, and the next order, on PostgreSQL; needs --server",
}
USUAL_DECISIONS, QUICK_DECISIONS = 100_000, 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    suites = "; ".join(f"{name}: {summary}" for name, summary in SUITES.items())
    add("suites", nargs="*", metavar="SUITE", help=f"default: all ({suites})")
    add("--quick", action="store_true", help="small inputs and few repeats, for rough figures")
    add("--decisions", type=int, metavar="N", help=f"on the large desk (default: {USUAL_DECISIONS:,})")
    add("--pages", type=Path, metavar="FOLDER", help="prepare these order files, in place of generated ones")
    add("--keep", type=Path, metavar="FOLDER", help="keep the generated inputs here, for the next run")
    add("--server", default="", metavar="URL", help="an empty PostgreSQL database, or one of an earlier run")
    add("--delay", type=float, default=10, metavar="MS", help="added to each round trip to it (default: 10)")
    add("--json", action="store_true", help="print only JSON; the table goes to standard error")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from sigdesk.bench.inputs import Inputs
    from sigdesk.bench.running import machine, run_suite
    from sigdesk.intake.inbox import order_files

    if unknown := [name for name in arguments.suites if name not in SUITES]:
        raise SigdeskError(f"there is no suite {unknown[0]!r}: choose from {', '.join(SUITES)}")
    usual = QUICK_DECISIONS if arguments.quick else USUAL_DECISIONS
    if (decisions := usual if arguments.decisions is None else arguments.decisions) < QUICK_DECISIONS:
        raise SigdeskError(f"the large desk needs at least {QUICK_DECISIONS} decisions")
    if arguments.pages and not (arguments.pages.is_dir() and order_files([arguments.pages])):
        raise SigdeskError(f"{arguments.pages} is not a folder with order files in it")
    suites = arguments.suites or [name for name in SUITES if name != "server" or arguments.server]
    if "server" in suites and not arguments.server.startswith(("postgresql://", "postgres://")):
        raise SigdeskError("the suite server needs --server, with a URL that starts with postgresql://")
    if not 0 <= arguments.delay <= 1000:
        raise SigdeskError("--delay is from 0 to 1000 milliseconds")
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    say, where = partial(_say, arguments.json), machine()
    say(where)
    figures, failures = [], {}
    with tempfile.TemporaryDirectory(prefix="sigdesk-bench-", dir=arguments.keep) as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        options = arguments.quick, arguments.pages, arguments.server, arguments.delay
        inputs = Inputs(folder, Path(scratch).resolve(), decisions, *options)
        for name in suites:
            say(f"\n{name}: {SUITES[name]}")
            try:
                taken = run_suite(name, inputs, partial(_show, arguments.json))
                figures += [{"suite": name, **vars(figure), "met": figure.met} for figure in taken]
            except SigdeskError as error:  # the other suites' figures are still worth having
                failures[name] = str(error)
                print(f"sigdesk: the suite {name} failed: {error}", file=sys.stderr)
    judged = [figure["met"] for figure in figures if figure["met"] is not None]
    say(f"\n{sum(judged)} of {len(judged)} targets met")
    if arguments.json:
        print(json.dumps({"machine": where, "figures": figures, "failures": failures}, indent=1))
    return 1 if failures else 0


def _say(aside: bool, line: str) -> None:
    print(line, file=sys.stderr if aside else sys.stdout, flush=True)


def _show(aside: bool, figure: "Figure") -> None:
    value = f"{figure.value:,.0f}" if figure.value >= 20 else f"{figure.value:.1f}"
    verdict = (
        "" if figure.target is None else f"target {figure.target:g}: {'met' if figure.met else 'MISSED'}"
    )
    _say(aside, f"  {figure.name:<74}{value:>7} {figure.unit:<9}{verdict:<21}{figure.method}".rstrip())
