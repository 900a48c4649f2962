"""Themed matplotlib plots, drawn once and shown as SVG in a report or as pixels in the window."""

import io
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from sigdesk.paths import RESOURCES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Theme:
    background: str
    text: str
    muted: str
    grid: str
    accent: str
    good: str  # match, accept, genuine
    warn: str  # unsure, refer
    bad: str  # mismatch, reject, forged
    other: str


LIGHT = Theme(
    "#ffffff", "#1c2430", "#667085", "#e4e7ec", "#3f6fd8", "#3d9e74", "#e3a32c", "#d6574c", "#8f66cf"
)

Plot = Callable[["Axes", Theme], object]

# It would warn that the fallback typeface has no semibold, and takes bold.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
_PIXELS_AN_INCH = 96
_DRAWING = threading.Lock()  # matplotlib's settings are global


def to_svg(plot: Plot, width: int = 520, height: int = 360) -> str:
    with _figure(plot, LIGHT, width, height, 1) as figure:
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return svg.getvalue()


def to_pixels(plot: Plot, theme: Theme, width: int, height: int, scale: float = 1) -> np.ndarray:
    """Draws an RGB image of `width` x `height` logical pixels, on a screen whose pixel ratio is `scale`."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with _figure(plot, theme, width, height, scale) as figure:
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()


@contextmanager
def _figure(plot: Plot, theme: Theme, width: int, height: int, scale: float) -> Iterator["Figure"]:
    import matplotlib
    from matplotlib.figure import Figure

    with _DRAWING, matplotlib.rc_context(_style(theme)):
        inches = (width / _PIXELS_AN_INCH, height / _PIXELS_AN_INCH)
        figure = Figure(figsize=inches, dpi=_PIXELS_AN_INCH * scale, layout="constrained")
        plot(figure.add_subplot(), theme)
        yield figure


@cache
def _load_font() -> None:
    from matplotlib.font_manager import fontManager

    for file in (RESOURCES / "fonts" / "inter").glob("*.otf"):
        fontManager.addfont(file)


def _style(theme: Theme) -> dict[Any, Any]:
    from cycler import cycler

    _load_font()
    return {
        "axes.axisbelow": True,
        "axes.edgecolor": theme.grid,
        "axes.facecolor": theme.background,
        "axes.grid": True,
        "axes.labelcolor": theme.muted,
        "axes.prop_cycle": cycler(
            color=[theme.accent, theme.warn, theme.good, theme.bad, theme.other, theme.muted]
        ),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
        "axes.titleweight": 600,
        "figure.facecolor": theme.background,
        "font.family": ["Inter", "DejaVu Sans"],
        "font.size": 9,
        "grid.color": theme.grid,
        "legend.frameon": False,
        "lines.linewidth": 1.7,
        "svg.hashsalt": "sigdesk",  # the same data gives the same file
        "text.color": theme.text,
        "xtick.color": theme.grid,
        "xtick.labelcolor": theme.muted,
        "ytick.color": theme.grid,
        "ytick.labelcolor": theme.muted,
    }
