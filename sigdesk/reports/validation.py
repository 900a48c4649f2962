"""Validates a desk's bands on its own orders, and puts new bands on it."""

from collections.abc import Mapping
from dataclasses import replace

from sigdesk.desk.actions.install_models import install_calibration
from sigdesk.desk.desk import Desk
from sigdesk.evaluation.calibration import FitOptions, Proposal, propose
from sigdesk.evaluation.limits import LIMITS, Limits
from sigdesk.evaluation.run import Evaluation, validate
from sigdesk.language import tr
from sigdesk.reports.desk_sample import DeskSample
from sigdesk.reports.replay import Replay, replay_summary
from sigdesk.vision.bands import Calibration


def validate_sample(desk: Desk, sample: DeskSample) -> Evaluation:
    evaluation = validate(sample.scored, desk.verifier, tr("the desk's own orders"))
    about = {"caveats": sample.caveats(), "selection": sample.selection, "signatures": dict(sample.counts)}
    return replace(evaluation, figures=evaluation.figures | about)


def limits_of(calibration: Calibration, chosen: Mapping[str, float] | None = None) -> Limits:
    """Returns the limits that the bank chooses now, or else the last calibration's, or the usual ones."""
    return {**LIMITS, **calibration.limits, **(chosen or {})}


def propose_from(desk: Desk, sample: DeskSample, limits: Limits, source: str = "") -> Proposal:
    source = source or tr("this desk's orders, most of them only presumed genuine")
    return propose(
        sample.scored, desk.verifier.calibration, source, FitOptions(limits, biased=True), own_data=True
    )


def install(desk: Desk, proposal: Proposal, replayed: Replay) -> bool:
    """Installs the bands. Returns False if they wait for a second person, who sees what they change."""
    calibration = proposal.accepted()
    words = tr(
        "Limits: {forged:.2%} of forgeries and {other:.2%} of other people match, "
        "and {genuine:.2%} of genuine signatures mismatch."
    )
    return install_calibration(
        desk, calibration, f"{words.format(**calibration.limits)} {replay_summary(replayed)}"
    )
