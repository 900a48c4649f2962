"""`sigdesk demo`: the window on a generated desk."""

import argparse
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

_MOST = 10_000_000


def _count(text: str) -> int:
    digits = text.strip().replace("_", "")
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) <= _MOST):
        raise argparse.ArgumentTypeError(
            f"give a whole number from 0 to {_MOST}, in digits alone, not {text!r}"
        )
    return int(digits)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The demo has a desk of its own, and SIGDESK_DESK counts only with --no-window. "
        "A desk that holds real customers or orders is refused."
    )
    parser.add_argument("--no-window", action="store_true", help="only fill the desk")
    parser.add_argument(
        "--decisions", type=_count, metavar="N", help="fill it to exactly N generated decisions"
    )
    parser.add_argument("--customers", type=_count, default=0, metavar="N", help="fill it to N customers")
    parser.add_argument(
        "--files",
        type=Path,
        metavar="FOLDER",
        help="only write generated orders, specimens, a declaration and a card",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int | None:
    from tqdm import tqdm

    from sigdesk.demo.filling import demo_folder, fill_demo, filling_behind, is_finished, start_demo
    from sigdesk.demo.orders import write_files
    from sigdesk.desk.desk import Desk

    if arguments.files:
        write_files(arguments.files)
        print(f"Generated orders, specimens, a declaration and a card are in {arguments.files}")
        return 0
    # SIGDESK_DESK names the desk for real work, and may do so before anything is on it.
    chosen = arguments.desk if arguments.no_window else arguments.named_desk
    location = chosen or str(demo_folder() / "desk.sqlite")
    is_usual = not (arguments.no_window or arguments.customers) and arguments.decisions is None
    with Desk(location, create=True) as desk:
        start_demo(desk)
        behind = is_usual and not (is_finished(desk) and desk.queue.count())
        if not behind:
            fill_demo(
                desk,
                decisions=arguments.decisions,
                customers=arguments.customers,
                say=lambda stage: print(f"{stage}...", file=sys.stderr),
                progress=partial(tqdm, unit=" orders", delay=5, disable=None),
            )
        print(f"The demo desk is {desk.store.name}", flush=True)
    if arguments.no_window:
        return 0
    from sigdesk.cli import window

    with filling_behind(location) if behind else nullcontext():
        return window.run(argparse.Namespace(desk=location, files=[]))
