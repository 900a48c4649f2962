"""Times a study from its creation to its report, and an evaluation, on the command line."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sigdesk.bench.harness import Figure, latency, run_command, timed
from sigdesk.bench.inputs import Inputs
from sigdesk.desk.desk import Desk
from sigdesk.study.raters import open_booklet
from sigdesk.study.records import Answer
from sigdesk.study.storage import load_study


def measure(inputs: Inputs) -> Iterator[Figure]:
    writers, pairs, out = inputs.size(30, 4), inputs.size(360, 24), inputs.scratch()
    index, location = inputs.signature_index(writers), out / "desk.sqlite"
    seconds = run_command("study", "create", "bench", "--from", index, "--pairs", pairs, "--desk", location)
    yield Figure(f"sigdesk study create, {pairs} pairs", seconds, "s")
    rng, saving = np.random.default_rng(0), []
    with Desk(location) as desk:
        for rater in load_study(desk, "bench").active_raters:
            booklet = open_booklet(desk, rater.code)
            for trial in booklet.trials:
                answer = Answer(bool(rng.integers(2)), None, 3.0, desk.store.now())
                saving.append(timed(partial(booklet.save, trial.alias, answer)))
    yield latency("Save a rating", saving, percentile=95)
    seconds = run_command("study", "report", "bench", "--out", out / "study.html", "--desk", location)
    yield Figure(f"sigdesk study report, {len(saving):,} ratings, as HTML", seconds, "s")
    parts = "--only", "others", "skilled", "bands"
    seconds = run_command("evaluate", index, *parts, "--html", out / "errors.html", "--desk", location)
    yield Figure(f"sigdesk evaluate, error rates and bands of {writers} writers, as HTML", seconds, "s", 45)
