"""One evaluation: the chosen parts, on one file of labels, through one folder of models."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sigdesk.evaluation.cleaning import cleaner_figures
from sigdesk.evaluation.parts import PARTS
from sigdesk.evaluation.protocols import PROTOCOLS, Figures, band_figures, protocol_figures
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.robustness import control_figures, copy_figures, drift_figures
from sigdesk.evaluation.trials import Scored, Scorer, Trials


@dataclass(frozen=True)
class Evaluation:
    figures: Figures
    scored: dict[str, list[Scored]]  # by protocol, for the plots and the worst errors


def evaluate(
    trials: Trials,
    scorer: Scorer,
    parts: Collection[str] = PARTS,
    progress: Callable[[str], object] = lambda part: None,
) -> Evaluation:
    """A part that the labels do not allow, such as forgers where there are none, is left out."""
    verifier = scorer.verifier
    scored, rates = {}, {}
    for protocol in PROTOCOLS:
        # A pair list that marks no stamps says nothing about them.
        unmarked = trials.labels.pairs and not any(pair.questioned.stamp for pair in trials.labels.pairs)
        if protocol.part in parts and not (unmarked and protocol.part == "others"):
            progress(protocol.name)
            if comparisons := protocol.score(trials, scorer):
                scored[protocol.name] = comparisons
                rates[protocol.name] = protocol_figures(protocol, comparisons)

    def bands() -> Figures:
        counts = {"one": trials.one, "several": trials.several}
        return {count: band_figures(scorer.score(part)) for count, part in counts.items() if part}

    checks: dict[str, Callable[[], Figures]] = {
        "bands": bands,
        "cleaner": lambda: cleaner_figures(trials.labels.signatures, verifier),
        "copies": lambda: copy_figures(trials, scorer),
        "control": lambda: control_figures(trials, scorer),
        "drift": lambda: drift_figures(trials, scorer),
    }
    measured: Figures = {"protocols": rates} | {part: {} for part in checks}
    for part, check in checks.items():
        if part in parts:
            progress(part)
            measured[part] = check()
    if not any(measured.values()):
        raise EvaluationError(
            f"{trials.labels.path.name} has nothing to measure for {', '.join(parts)}: "
            "error rates need both matching and non-matching comparisons"
        )
    about = {"labels": trials.labels.path.as_posix(), "models": verifier.versions}
    return Evaluation({**about, "calibration": verifier.calibration.to_json(), **measured}, scored)
