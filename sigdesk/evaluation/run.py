"""One evaluation: the chosen parts, on one file of labels, through one folder of models."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from sigdesk.evaluation.cleaning import cleaner_figures
from sigdesk.evaluation.parts import PARTS
from sigdesk.evaluation.poisoning import poisoning_figures
from sigdesk.evaluation.protocols import PROTOCOLS, Figures, band_figures, protocol_figures
from sigdesk.evaluation.rates import EvaluationError
from sigdesk.evaluation.robustness import control_figures, copy_figures, drift_figures
from sigdesk.evaluation.trials import Scored, Scorer, Trials
from sigdesk.evaluation.validation import validation_figures
from sigdesk.vision.verifier import Verifier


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
    """Measures the parts. One that the labels do not allow, such as forgers without any, is left out."""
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
        return {references: band_figures(part) for references, part in scorer.score_all(trials).items()}

    def validation() -> Figures:
        scored = scorer.score_all(trials)
        return validation_figures(scored, verifier.calibration.limits) if scored else {}

    checks: dict[str, Callable[[], Figures]] = {
        "bands": bands,
        "validation": validation,
        "poisoning": lambda: poisoning_figures(trials, scorer),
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
    return Evaluation(_about(trials.labels.path.as_posix(), verifier) | measured, scored)


def validate(scored: Mapping[str, Sequence[Scored]], verifier: Verifier, sample: str) -> Evaluation:
    """The validation alone, of comparisons that are scored already. `sample` says what they are."""
    validation = validation_figures(scored, verifier.calibration.limits)
    return Evaluation(_about(sample, verifier) | {"validation": validation}, {})


def _about(labels: str, verifier: Verifier) -> Figures:
    return {"labels": labels, "models": verifier.versions, "calibration": verifier.calibration.to_json()}
