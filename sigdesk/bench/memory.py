"""The memory of the window and all its processes over a long shift."""

from collections.abc import Iterator

import numpy as np

from sigdesk.bench.harness import Figure, memory
from sigdesk.bench.inputs import Inputs
from sigdesk.bench.window import Operator, stocked_desk
from sigdesk.ui import app

SAMPLES = 40


def measure(inputs: Inputs) -> Iterator[Figure]:
    orders = inputs.size(2000, 8)
    with (
        stocked_desk(inputs, False, orders, inputs.size(20, 6)) as (desk, arrivals),
        app.open_window(desk) as window,
    ):
        operator, megabytes = Operator(window), []
        for number in range(orders):
            operator.accept()
            if number % max(orders // SAMPLES, 1) == 0:
                megabytes.append(memory())
        quarters = [np.median(quarter) for quarter in np.array_split(megabytes, 4)]
        window.open_files(arrivals)
        operator.until(lambda: window.session.counts.unprepared)
        while window.session.counts.unprepared:
            operator.gaps(seconds=0.3)
            megabytes.append(memory())
        method = f"most over {orders:,} decisions, and then while new orders are prepared with OCR"
        yield Figure("Memory of the window and its processes", max(megabytes), "MB", 800, method)
        method = f"last quarter of the {orders:,} decisions, less the second"
        yield Figure("Growth of that memory", float(quarters[3] - quarters[1]), "MB", 20, method)
