"""The window, driven by keys and the mouse: the operator's waits and its freezes."""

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
from sigdesk.desk.actions.claim import claim_order, park_order, release_claims
from sigdesk.desk.actions.prepare import save_preparation
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.findings import Preparation
from sigdesk.desk.rules.obstacles import obstacles
from sigdesk.documents.renderer import Renderer
from sigdesk.errors import SigdeskError
from sigdesk.intake.inbox import Inbox
from sigdesk.intake.preparing import Preparer, prepare
from sigdesk.ui import app, guard, work
from sigdesk.ui.main_window import MainWindow
from sigdesk.ui.review.view import ReviewView

PATIENCE_SECONDS = 180


def measure(inputs: Inputs) -> Iterator[Figure]:
    for large in (False, True):
        orders = inputs.size(60, 4)
        with stocked_desk(inputs, large, orders, inputs.size(1000, 8)) as (desk, arrivals):
            figures = _on_desk(inputs, desk, orders, arrivals)
            yield from (replace(one, name=f"{one.name}, {inputs.desk_name(large)}") for one in figures)


@contextmanager
def stocked_desk(inputs: Inputs, large: bool, orders: int, more: int) -> Iterator[tuple[Desk, list[Path]]]:
    """A desk with so many prepared orders to accept, and the files of `more` that it has not seen."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(inputs.scratch()))
    guard.LOOK_SECONDS = 0  # the benchmark does not need to look at an order
    # Elsewhere, or the window would be charged with the memory that generating takes.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        path, arrivals = process.submit(_stock, inputs, large, orders + 1, more).result()
    with Desk(path) as desk:
        yield desk, arrivals


def _on_desk(inputs: Inputs, desk: Desk, orders: int, arrivals: list[Path]) -> Iterator[Figure]:
    yield latency("Start to a usable window", [_start(desk) for _ in range(inputs.size(3, 1))], 1500)
    with app.open_window(desk) as window:
        operator = Operator(window)
        waits = [operator.nudge_box(-6 if turn % 2 else 6) for turn in range(inputs.size(20, 2))]
        yield latency("Box released to new score", waits, 100)
        waits = [operator.accept() for _ in range(orders)]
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
    return latency(f"Opening {name} to its first page", [operator.open(one) for one in copies], 250)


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

    def until(self, done: Callable[[], object], tick_ms: int = 50) -> None:
        """Runs Qt's own loop and asks at each turn, so that waiting takes nothing from the threads."""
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

    def accept(self) -> float:
        """The time of the key that saves. An order with more to look at, or a doubt, takes several keys.

        One that nothing here could get accepted is rejected, which saves as much.
        """
        state, asking = self.review.state, QApplication.activeModalWidget
        assert state is not None
        is_stopped = any(obstacle.lift in ("nothing", "call") for obstacle in obstacles(state.case))
        for _ in range(8):
            if asking():
                enter = partial(self.press, Qt.Key.Key_Return)
                seconds = self.timed(enter, lambda: not self.review.flow.is_held)
            else:
                letter = partial(self.press, "r" if is_stopped else "a")
                seconds = self.timed(letter, lambda: asking() or not self.review.flow.is_held)
            if self.review.state is not state:
                return seconds
        raise SigdeskError(f"the window would not accept an order: {self.window.status.message.text()}")

    def nudge_box(self, pixels: int) -> float:
        view, left = self.review.pane.view, Qt.MouseButton.LeftButton
        assert view.box is not None
        start = view.on_screen(view.box).center().toPoint()
        end = start + QPoint(pixels, 0)
        QTest.mousePress(view, left, pos=start)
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
        """Between the turns of the window's loop, for so long and then until its own work is done."""
        ticks, end = [time.perf_counter()], time.perf_counter() + seconds

        def is_over() -> bool:
            ticks.append(time.perf_counter())
            return ticks[-1] > end and work.is_idle()

        self.until(is_over, tick_ms=1)
        return list(np.diff(ticks))


def _start(desk: Desk) -> float:
    """A window claims its second order only after it has painted the first, ready to be decided."""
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


def _stock(inputs: Inputs, large: bool, orders: int, more: int) -> tuple[Path, list[Path]]:
    """Leaves only these orders open, all prepared. A page that repeats gets the preparation of its first."""
    path, files = inputs.desk(large), inputs.order_files(orders + more)
    with Desk(path) as desk, Renderer() as renderer:
        while Preparer(desk, renderer, ocr=False).prepare_next():
            pass
        for order in desk.queue.list():
            park_order(desk, order.id)
        outcomes = list(Inbox(desk, renderer).add_all(files[:orders]))
        preparations: dict[bytes, Preparation] = {}
        for outcome in outcomes:
            order = desk.orders.get(outcome.order_ids[0])
            page = outcome.path.read_bytes().rpartition(b"\n% ")[0]  # without what makes its file distinct
            if page not in preparations:
                with renderer.open(outcome.path) as document:
                    preparations[page] = prepare(desk, order, document)
            save_preparation(desk, order, preparations[page])
    return path, files[orders:]


def _distinct_copy(file: Path, folder: Path) -> Path:
    copy = folder / f"{folder.name}{file.suffix}"
    copy.write_bytes(file.read_bytes() + f"\n% {folder.name}\n".encode())
    return copy
