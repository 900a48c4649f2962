"""Drives the real window with keys and the mouse, and times the operator's waits and any freezes."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QAbstractEventDispatcher, QEventLoop, QObject, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigdesk.bench.harness import Figure, command_line, latency
from sigdesk.bench.inputs import Inputs
from sigdesk.bench.stock import DeskContents, stock_desk
from sigdesk.desk.actions.claim import claim_order, release_claims
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.errors import SigdeskError
from sigdesk.ui import app, guard, work
from sigdesk.ui.main_window import MainWindow
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.view import ReviewView
from sigdesk.ui.widgets.page_view import MIN_DRAG

PATIENCE_SECONDS = 180
# These steps never bring the box to one spot twice, where the Verifier would remember its comparisons.
_NUDGES = ([(1, 0)] * 4 + [(0, 1)] + [(-1, 0)] * 4 + [(0, 1)]) * 2


def measure(inputs: Inputs) -> Iterator[Figure]:
    for large in (False, True):
        orders = inputs.size(60, 4)
        stock = DeskContents(large, orders=orders + 1, pages=orders + 1, arrivals=inputs.size(1000, 8))
        with stocked_desk(inputs, stock) as (desk, arrivals):
            figures = _on_desk(inputs, desk, orders, arrivals)
            yield from (
                replace(figure, name=f"{figure.name}, {inputs.desk_name(large)}") for figure in figures
            )


def drive_offscreen(inputs: Inputs) -> None:
    """Lets a window open with no screen and no settings of the user's, and take keys at once."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(inputs.scratch()))
    guard.LOOK_SECONDS = 0  # the benchmark does not need to look at an order


@contextmanager
def stocked_desk(inputs: Inputs, stock: DeskContents) -> Iterator[tuple[Desk, list[Path]]]:
    """Yields a desk with prepared orders to decide, and order files that it has not seen."""
    drive_offscreen(inputs)
    # Another process stocks it, so that the memory that this takes does not count as the window's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        path, arrivals = process.submit(stock_desk, inputs, stock).result()
    with Desk(path) as desk:
        yield desk, arrivals


def _on_desk(inputs: Inputs, desk: Desk, orders: int, arrivals: list[Path]) -> Iterator[Figure]:
    yield latency("Start to a usable window", [_start(desk) for _ in range(inputs.size(3, 1))], 1500)
    with app.open_window(desk) as window:
        operator = Operator(window)
        waits = [operator.nudge_box(*step) for step in _NUDGES[: inputs.size(20, 2)]]
        past = len(operator.state.signatures[0].past_ids)
        yield latency(f"Box released to new score, with {past} past signatures", waits, 60)
        waits = [operator.decide() for _ in range(orders)]
        yield latency("Decision key to the next order drawn", waits, 50, percentile=95)
        yield from _other_screens(operator)
        yield _opening(inputs, operator, "a 300 dpi scan", inputs.scan_300)
        window.open_files(arrivals)
        gaps = operator.gaps(seconds=inputs.size(20, 1))
        freeze = latency(f"Longest freeze with {len(arrivals):,} orders to prepare", gaps, 50, percentile=100)
        yield replace(freeze, method=f"over the first {sum(gaps):.0f} s, which include adding them")
        # Last, since preparing it would keep the others waiting.
        yield _opening(inputs, operator, "a long PDF", inputs.long_pdf)


def _opening(inputs: Inputs, operator: "Operator", name: str, file: Path) -> Figure:
    copies = (_distinct_copy(file, inputs.scratch()) for _ in range(inputs.size(3, 1)))
    return latency(f"Opening {name} to its first page", [operator.open(copy) for copy in copies], 250)


def _other_screens(operator: "Operator") -> Iterator[Figure]:
    window = operator.window
    for id, entry in list(window.entries.items())[1:]:
        yield latency(
            f"First opening of the {entry.title} screen", [operator.timed(window.commands[id].trigger)]
        )
    for id, typed in (("customers", "berg 04"), ("history", "berg")):
        operator.timed(window.commands[id].trigger)
        waits = [operator.timed(partial(operator.press, letter)) for letter in typed]
        yield latency(f"Letter typed to results, in {window.entries[id].title}", waits, percentile=100)
    operator.timed(window.commands["review"].trigger)


class Operator:
    """Works the review screen, and times each step."""

    def __init__(self, window: MainWindow) -> None:
        self.window = window
        review = window.screens["review"]
        assert isinstance(review, ReviewView)
        self.review = review
        window.showNormal()
        window.resize(1920, 1040)
        window.activateWindow()
        window.session.failed.connect(lambda error: print(f"The window said: {error}", file=sys.stderr))
        self.until(lambda: review.state and work.is_idle() and window.status.has_device)

    @property
    def state(self) -> Review:
        assert self.review.state is not None
        return self.review.state

    def until(self, done: Callable[[], object], tick_ms: int = 50) -> None:
        """Waits in Qt's own event loop, which leaves the processor to the window's threads."""
        loop, ticker, deadline = QEventLoop(), QTimer(interval=tick_ms), time.monotonic() + PATIENCE_SECONDS
        turns = QAbstractEventDispatcher.instance().aboutToBlock
        asking = turns.connect(lambda: loop.quit() if done() or time.monotonic() > deadline else None)
        ticker.start()
        loop.exec()
        ticker.stop()
        QObject.disconnect(asking)
        if time.monotonic() > deadline:
            raise SigdeskError(f"the window did not answer in {PATIENCE_SECONDS} seconds")

    def timed(self, act: Callable[[], object], shown: Callable[[], object] | None = None) -> float:
        """Seconds until `shown` holds and has been painted or, without it, until all work is done."""
        start = time.perf_counter()
        act()
        self.until(shown or work.is_idle)
        while self.review.pane.isVisible() and not self.review.deciding.guard.is_drawn:
            QApplication.processEvents()
        QApplication.processEvents()
        seconds = time.perf_counter() - start
        self.until(lambda: work.is_idle(but_for_dialogs=True))
        return seconds

    def press(self, key: str | Qt.Key) -> None:
        front = QApplication.activeModalWidget() or self.window
        if QApplication.activeWindow() is not front:
            front.activateWindow()
            QApplication.processEvents()
        QTest.keyClick(front.windowHandle(), key)  # type: ignore[arg-type]

    def decide(self, reject: bool = False) -> float:
        """Accepts the order, or rejects one that cannot be accepted. Returns the seconds of the last key."""
        state, asking = self.state, QApplication.activeModalWidget
        reject = reject or any(obstacle.lift in ("nothing", "call") for obstacle in obstacles(state.case))
        for _ in range(8):
            if asking():
                enter = partial(self.press, Qt.Key.Key_Return)
                seconds = self.timed(enter, lambda: not self.review.flow.is_in_step)
            else:
                letter = partial(self.press, "r" if reject else "a")
                seconds = self.timed(letter, lambda: asking() or not self.review.flow.is_in_step)
            if self.review.state is not state:
                return seconds
        raise SigdeskError(f"the window would not decide an order: {self.window.status.message.text()}")

    def nudge_box(self, across: int, down: int) -> float:
        """Drags the box by so many screen pixels. Returns the seconds from its release to its score."""
        view, left = self.review.pane.view, Qt.MouseButton.LeftButton
        assert view.box is not None
        start = view.on_screen(view.box).center().toPoint()
        end = start + QPoint(across, down)
        QTest.mousePress(view, left, pos=start)
        QTest.mouseMove(view, start + QPoint(MIN_DRAG, MIN_DRAG))  # far enough not to count as a click
        self.timed(lambda: QTest.mouseMove(view, end))
        return self.timed(
            lambda: QTest.mouseRelease(view, left, pos=end), lambda: not self.review.marking.is_busy
        )

    def open(self, file: Path) -> float:
        def shown() -> bool:
            state = self.review.state
            return self.review.preview.isVisible() or bool(state and state.order.file_name == file.name)

        return self.timed(partial(self.window.open_files, [file]), shown)

    def gaps(self, seconds: float) -> list[float]:
        """The seconds between turns of the event loop, for `seconds` and then until the window is idle."""
        ticks, end = [time.perf_counter()], time.perf_counter() + seconds

        def is_over() -> bool:
            ticks.append(time.perf_counter())
            return ticks[-1] > end and work.is_idle()

        self.until(is_over, tick_ms=1)
        return list(np.diff(ticks))


def _start(desk: Desk) -> float:
    """Seconds until a new window claims a second order, which it does once it has painted the first."""
    start = time.perf_counter()
    window = subprocess.Popen(command_line("--desk", desk.location))
    try:
        while not all(order.claimed_by for order in desk.queue.list(limit=2)):
            if window.poll() is not None or time.perf_counter() - start > PATIENCE_SECONDS:
                raise SigdeskError("the window did not open")
            time.sleep(0.02)
        return time.perf_counter() - start
    finally:
        window.terminate()
        window.wait()
        for order in desk.queue.list(limit=2):
            release_claims(desk, claim_order(desk, order.id).id)


def _distinct_copy(file: Path, folder: Path) -> Path:
    copy = folder / f"{folder.name}{file.suffix}"
    copy.write_bytes(file.read_bytes() + f"\n% {folder.name}\n".encode())
    return copy
