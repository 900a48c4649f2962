"""Measures the memory of the window and all its processes over a long shift."""

from collections.abc import Iterator

import numpy as np
import psutil

from sigdesk.bench.harness import Figure, memory
from sigdesk.bench.inputs import Inputs
from sigdesk.bench.stock import DeskContents
from sigdesk.bench.window import Operator, stocked_desk
from sigdesk.heap import hand_back_memory
from sigdesk.ui import app

SAMPLES = 120
REJECT_EVERY, REDRAW_EVERY = 10, 25  # orders; so that a leak in a dialog or in scoring shows too


def measure(inputs: Inputs) -> Iterator[Figure]:
    orders = inputs.size(1000, 8)
    stock = DeskContents(
        large=False, orders=orders + 1, pages=inputs.size(24, 3), arrivals=inputs.size(12, 3)
    )
    with stocked_desk(inputs, stock) as (desk, arrivals), app.open_window(desk) as window:
        operator, megabytes, retained = Operator(window), [], []
        for number in range(orders):
            if number % REDRAW_EVERY == 0 and operator.review.pane.view.box:
                operator.nudge_box(2, 1)
            operator.decide(reject=number % REJECT_EVERY == 0)
            if number % max(orders // SAMPLES, 1) == 0:
                megabytes.append(memory())
                hand_back_memory()  # as the window does every few seconds
                retained.append(_resident())
        # Libraries load and caches fill in the first quarter. The second and the last are half a run apart.
        quarters = [np.median(quarter) for quarter in np.array_split(retained, 4)]
        growth = float(quarters[3] - quarters[1]) * 1000 / (orders / 2)
        window.open_files(arrivals)
        operator.until(lambda: window.session.counts.unprepared)
        while window.session.counts.unprepared:
            operator.gaps(seconds=0.3)
            megabytes.append(memory())
        method = f"most over {orders:,} decisions, and then while new orders are prepared with OCR"
        yield Figure("Memory of the window and its processes", max(megabytes), "MB", 800, method)
        if not inputs.quick:  # a few decisions would show only the libraries loading
            method = f"RSS; twice the rise from the second quarter of {orders:,} decisions to the last"
            yield Figure("Growth of that memory in 1,000 decisions", growth, "MB", 20, method)


def _resident() -> float:
    """The processes' RSS in megabytes. PSS would move as other programs load the same libraries."""
    window = psutil.Process()
    return sum(process.memory_info().rss for process in (window, *window.children())) / 1e6
