"""The large desk's exports, on the command line."""

from collections.abc import Iterator
from datetime import date, timedelta

import psutil

from sigdesk.bench.harness import Figure, memory, run_command
from sigdesk.bench.inputs import Inputs

_MILLION = 1_000_000


def measure(inputs: Inputs) -> Iterator[Figure]:
    on_desk, out, size = ("--desk", inputs.desk(large=True)), inputs.scratch(), inputs.desk_name(large=True)
    held = [0.0]

    def weigh(process: psutil.Process) -> None:
        held.append(memory(process))

    def export(name: str, *words: object) -> float:
        seconds = run_command("export", *words, "--out", out / name, *on_desk, watch=weigh)
        (out / name).unlink()
        return seconds

    judged = inputs.decisions >= _MILLION  # the targets are for a million rows
    yield Figure(f"Export {size} to CSV", export("all.csv", "decisions"), "s", 30 if judged else None)
    yield Figure("Memory of that export", max(held), "MB", 300 if judged else None, "the most seen")
    yield Figure(
        f"Export {size} to JSON Lines, pseudonymised",
        export("all.jsonl", "decisions", "--pseudonymised"),
        "s",
    )
    week = date.today() - timedelta(7)
    yield Figure("Export their last week to XLSX", export("week.xlsx", "decisions", "--since", week), "s")
    seconds = run_command("audit", "log", "--since", week, "--out", out / "log.csv", *on_desk)
    yield Figure("Export the log's last week in words", seconds, "s")
    yield Figure(f"Export the outcomes of {size} to CSV", export("outcomes.csv", "outcomes"), "s")
