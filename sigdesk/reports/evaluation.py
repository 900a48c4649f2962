"""An evaluation as one self-contained HTML page: tables, ROC and DET curves, histograms, the worst errors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtri

from sigdesk.evaluation.calibration import Proposal
from sigdesk.evaluation.labels import TRUTHS
from sigdesk.evaluation.limits import TRUTH_WORDS
from sigdesk.evaluation.protocols import PROTOCOLS, curve
from sigdesk.evaluation.rates import LOWEST, as_array
from sigdesk.evaluation.run import Evaluation
from sigdesk.evaluation.trials import Scored
from sigdesk.reports.evaluation_tables import FigureTable, calibration_tables, figure_tables, preview_table
from sigdesk.reports.page import write_page
from sigdesk.reports.plots import Theme
from sigdesk.vision.image import Image, resize
from sigdesk.vision.verifier import Verifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WORST = 4  # of each kind of error, in each protocol
_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5])
_THUMBNAIL = 260  # pixels wide


def write_report(
    path: Path,
    evaluation: Evaluation,
    verifier: Verifier,
    proposal: Proposal | None = None,
    more_tables: Sequence[FigureTable] = (),
) -> None:
    """Writes the report. With a `proposal`, it starts with those new bands against the current ones."""
    protocols = [protocol for protocol in PROTOCOLS if protocol.name in evaluation.scored]
    setups = {
        protocol.title: evaluation.scored[protocol.name]
        for protocol in protocols
        if protocol.part == "setups"
    }
    main = {
        protocol.title: evaluation.scored[protocol.name]
        for protocol in protocols
        if protocol.part != "setups"
    }
    write_page(
        path,
        "evaluation.html",
        figures=evaluation.figures,
        headline=[
            evaluation.figures["protocols"][protocol.name] for protocol in protocols if protocol.title in main
        ],
        proposal=proposal,
        more_tables=more_tables,
        proposed=proposal_tables(proposal) if proposal else [],
        tables=figure_tables(evaluation.figures),
        calibration=calibration_tables(evaluation.figures["calibration"]),
        curves=[(partial(_roc, group), partial(_det, group)) for group in (main, setups) if group],
        histograms={title: partial(_histogram, scored) for title, scored in (main or setups).items()},
        worst={title: _worst(scored, verifier) for title, scored in main.items()},
    )


def proposal_tables(proposal: Proposal) -> list[FigureTable]:
    calibration = proposal.calibration
    return [preview_table(proposal.before, calibration.tested), *calibration_tables(calibration.to_json())]


def _roc(group: dict[str, list[Scored]], axes: "Axes", theme: Theme) -> None:
    for title, scored in group.items():
        _, false_match, false_non_match = curve(scored)
        axes.plot(100 * np.maximum(false_match, 1e-5), 100 * (1 - false_non_match), label=title)
    axes.set(xscale="log", xlim=(0.05, 100), xlabel="false matches, %", ylabel="genuine accepted, %")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.figure.legend(loc="outside lower center", ncols=2, fontsize=7.5)


def _det(group: dict[str, list[Scored]], axes: "Axes", theme: Theme) -> None:
    limits = ndtri([0.0005, 0.6])
    axes.plot(limits, limits, color=theme.muted, linewidth=0.7, linestyle=":")
    for scored in group.values():
        axes.plot(*(ndtri(rates.clip(1e-5, 1 - 1e-5)) for rates in curve(scored)[1:]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_TICKS), [f"{tick * 100:g}" for tick in _TICKS])
    axes.set(xlim=limits, ylim=limits, xlabel="false matches, %", ylabel="false non-matches, %")


def _histogram(scored: Sequence[Scored], axes: "Axes", theme: Theme) -> None:
    scores = as_array(comparison.result.score for comparison in scored)
    edges = np.histogram_bin_edges(scores[scores > LOWEST], 40).tolist()
    for truth, colour in zip(TRUTHS, (theme.good, theme.bad, theme.other), strict=True):
        if len(part := scores[[comparison.trial.truth == truth for comparison in scored]].clip(edges[0])):
            weights = np.full(len(part), 100 / len(part))
            axes.hist(part, edges, weights=weights, color=colour, alpha=0.6, label=TRUTH_WORDS[truth])
    axes.set(xlabel="score", ylabel="share of comparisons, %")
    axes.figure.legend(loc="outside upper center", ncols=3)


def _worst(scored: Sequence[Scored], verifier: Verifier) -> list[dict[str, Any]]:
    """Picks the lowest genuine scores and the highest false ones, no writer twice."""
    ranked = [
        scored[place] for place in np.argsort(as_array(comparison.result.score for comparison in scored))
    ]
    shown = []
    for side in (
        [comparison for comparison in ranked if comparison.trial.truth == "genuine"],
        [comparison for comparison in reversed(ranked) if comparison.trial.truth != "genuine"],
    ):
        firsts: dict[str, Scored] = {}
        for comparison in side:
            firsts.setdefault(comparison.trial.questioned.writer, comparison)
        for comparison in list(firsts.values())[:_WORST]:
            crop = comparison.trial.questioned.read()
            crops = crop, verifier.clean(crop), comparison.trial.specimens[0].read()
            name = "/".join(comparison.trial.questioned.file.parts[-2:])
            words = TRUTH_WORDS[comparison.trial.truth]
            shown.append(
                {"name": name, "truth": words, "result": comparison.result, "crops": map(_thumbnail, crops)}
            )
    return shown


def _thumbnail(crop: Image) -> Image:
    scale = min(_THUMBNAIL / max(crop.shape[:2]), 1)
    small = resize(crop, max(int(crop.shape[1] * scale), 1), max(int(crop.shape[0] * scale), 1))
    return small | 15  # sixteen levels drop the paper's grain, which is most of a PNG's size
