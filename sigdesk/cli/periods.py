"""Days and times on the command line."""

import argparse
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from sigdesk.errors import SigdeskError


def add_period(add: Callable[..., Any]) -> None:
    """Adds --since and --until through a parser's `add_argument`."""
    add("--since", "--from", type=moment, metavar="WHEN", help="the first day, or an ISO 8601 time")
    add("--until", "--to", type=moment, metavar="WHEN", help="the last day, or a time to stop before")


def period(arguments: argparse.Namespace) -> tuple[datetime | None, datetime | None]:
    """Returns the period's start, and its exclusive end."""
    from sigdesk.reports.days import day_end, day_start

    since, until = (
        given.astimezone() if isinstance(given, datetime) else given and edge(given)
        for given, edge in ((arguments.since, day_start), (arguments.until, day_end))
    )
    if since and until and since >= until:
        raise SigdeskError("--since must come before --until")
    return since, until


def day(text: str) -> date:
    given = moment(text)
    return given.date() if isinstance(given, datetime) else given


def moment(text: str) -> date | datetime:
    try:
        given = (datetime if ":" in text else date).fromisoformat(text.strip())
    except ValueError:
        given = None
    if given is None or not 1971 <= given.year < 3000:  # Windows has no local time outside these
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a day like 2027-01-31, or a time like 2027-01-31T09:30"
        )
    return given
