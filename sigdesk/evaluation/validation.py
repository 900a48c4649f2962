"""A validation: the bands' errors against their limits, and where the sample is too small to tell."""

from collections.abc import Mapping, Sequence

from sigdesk.evaluation.limits import ERRORS, LIMITS, TRUTH_WORDS, Limits, signatures_needed
from sigdesk.evaluation.protocols import Figures, group
from sigdesk.evaluation.rates import share_interval
from sigdesk.evaluation.trials import Scored

_FEWEST_WRITERS = 5  # An interval comes from resampling the writers.


def validation_figures(scored: Mapping[str, Sequence[Scored]], limits: Limits = LIMITS) -> Figures:
    """The errors for each kind of references: in all, by channel and by set."""
    limits = limits or LIMITS
    groups = {}
    for references, part in scored.items():
        parts = {"all": list(part)}
        for prefix, key in (
            ("channel", _channel),
            ("set", lambda comparison: comparison.trial.questioned.dataset),
        ):
            if len(split := group(part, key)) > 1:
                parts |= {f"{prefix} {name}": comparisons for name, comparisons in split.items()}
        groups[references] = {name: _group(comparisons, limits) for name, comparisons in parts.items()}
    return {"limits": dict(limits), "groups": groups, "thin": _too_few(groups, limits)}


def _channel(comparison: Scored) -> str:
    """The channel in the labels, or else the one that the models saw."""
    return comparison.trial.questioned.channel or (comparison.result.condition or "").rpartition("/")[2]


def _group(scored: Sequence[Scored], limits: Limits) -> Figures:
    figures = {}
    for truth, part in group(scored, lambda comparison: comparison.trial.truth).items():
        writers = len({comparison.trial.questioned.writer for comparison in part})
        signatures = len(
            {(comparison.trial.questioned.original, comparison.trial.writers) for comparison in part}
        )
        errors = _share(part, ERRORS[truth])
        low, high = errors["interval"]
        if writers < _FEWEST_WRITERS:
            verdict = "too few"
        elif low > limits[truth]:
            verdict = "broken"
        elif signatures < signatures_needed(limits[truth]):
            verdict = "too few"
        else:
            verdict = "kept" if high <= limits[truth] else "not shown"
        figures[truth] = {"comparisons": len(part), "writers": writers, "errors": errors, "verdict": verdict}
        if truth == "genuine":
            figures[truth]["matches"] = _share(part, "match")
    return figures


def _share(scored: Sequence[Scored], band: str) -> Figures:
    hits = [comparison.result.band == band for comparison in scored]
    interval = share_interval(hits, [comparison.trial.writers for comparison in scored])
    return {"count": sum(hits), "share": sum(hits) / len(hits), "interval": interval}


def _too_few(groups: Figures, limits: Limits) -> list[str]:
    """Says where the sample is too small, for several specimens, which is how a desk mostly compares."""
    fullest: Figures = groups.get("several") or next(iter(groups.values()), {})
    sentences = []
    for truth, words in TRUTH_WORDS.items():
        thin = [
            name
            for name, part in fullest.items()
            if part.get(truth, {}).get("verdict", "too few") == "too few"
        ]
        if thin:
            where = "at all" if "all" in thin else f"for {', '.join(thin)}"
            sentences.append(
                f"There are too few {words} to show the limit of {limits[truth]:.1%} {where}: "
                f"that takes {signatures_needed(limits[truth]):,} from {_FEWEST_WRITERS} writers or more."
            )
    return sentences
