"""`sigdesk evaluate`: error rates on labelled signatures, and the bands' calibration."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli import periods
from sigdesk.cli.parts import on_desk, progress_bar
from sigdesk.errors import SigdeskError
from sigdesk.evaluation.limits import ERRORS, LAXEST, LIMITS, TRUTH_WORDS
from sigdesk.evaluation.parts import PARTS

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.evaluation.calibration import Proposal
    from sigdesk.evaluation.labels import Labels
    from sigdesk.evaluation.run import Evaluation
    from sigdesk.evaluation.trials import Scorer, Trials
    from sigdesk.vision.verifier import Verifier

_LIMIT_OPTIONS = {"most-forged": "forged", "most-others": "other", "most-genuine": "genuine"}
_ONLY_FOR_LABELS = ("labels", "split", "set", "models", "each", "only", "record", "compose", "locator")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    labels = "indexes of crops or pages (file, writer, kind), or a pair list (a, b, same), CSV or XLSX"
    add("labels", type=Path, nargs="*", help=labels)
    add("--from-desk", action="store_true", help="use the desk's own orders and truths, in place of labels")
    periods.add_period(add)
    add("--split", help="only the rows of this split, such as val")
    add("--set", nargs="+", default=(), help="only the rows of these data sets, such as cedar")
    add(
        "--models",
        type=Path,
        metavar="FOLDER",
        help="a model folder (default: the desk's, or the shipped one)",
    )
    add("--each", type=positive, metavar="N", help="only N genuine and N forged signatures of each writer")
    parts = "; ".join(f"{name}: {summary}" for name, summary in PARTS.items())
    add("--only", nargs="+", choices=PARTS, metavar="PART", help=f"measure only these ({parts})")
    others = "comparisons with other people for each genuine signature (default: 32)"
    add("--others", type=positive, default=32, metavar="N", help=others)
    add("--json", nargs="?", const="-", metavar="FILE", help="write the figures as JSON, or print only that")
    add("--html", "--out", type=Path, metavar="FILE", help="write a self-contained report")

    instead = parser.add_argument_group("other uses of the labels")
    add_exclusive = instead.add_mutually_exclusive_group().add_argument
    add_exclusive(
        "--calibrate", choices=("desk", "models"), help="set the bands of the desk, or of the --models folder"
    )
    add_exclusive(
        "--record", action="store_true", help="also save in the --models folder what each band meant here"
    )
    add_exclusive(
        "--compose", type=Path, metavar="FOLDER", help="turn plain signatures into stamped and faxed orders"
    )
    add_exclusive(
        "--locator", action="store_true", help="measure the locator: LABELS is a pages.csv beside a boxes.csv"
    )
    add = instead.add_argument
    add("--source", help="with --calibrate: what the window says the bands were calibrated on")
    for option, truth in _LIMIT_OPTIONS.items():
        words = f"the most {TRUTH_WORDS[truth]} that may be a {ERRORS[truth]}"
        default = f"as at the last calibration, or {100 * LIMITS[truth]:g}"
        add(
            f"--{option}",
            type=share,
            metavar="PERCENT",
            help=f"with --calibrate: {words} (default: {default})",
        )
    add("--preview", action="store_true", help="with --calibrate: show the new bands, and save nothing")
    add("--once", action="store_true", help="with --compose: no twins, and every second signature stamped")
    add("--stamps", type=Path, metavar="INDEX", help="with --compose: real imprints (file, design, dpi)")
    parser.set_defaults(run=run)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def share(text: str) -> float:
    """Reads a percentage as a share."""
    number = text.replace(",", ".").rstrip("% ")
    if not re.fullmatch(r"\d*\.?\d+", number) or not 0 < float(number) <= 100 * LAXEST:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage above 0 and up to {100 * LAXEST:g}")
    return float(number) / 100


def run(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.evaluation.trials import Scorer, Trials, thinned
    from sigdesk.intake.labelled_pages import with_pages
    from sigdesk.vision.verifier import Verifier

    if (arguments.record or arguments.calibrate == "models") and not arguments.models:
        raise SigdeskError("name the folder to write to with --models")
    if arguments.calibrate == "desk" and arguments.models:
        raise SigdeskError("a desk's bands are calibrated with the desk's own models: leave out --models")
    if not arguments.calibrate and (arguments.preview or _limits(arguments)):
        raise SigdeskError("--preview and the limits go with --calibrate")
    for path in (arguments.html, arguments.json):
        if path and not Path(path).parent.is_dir():
            raise SigdeskError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if arguments.from_desk:
        _from_desk(arguments)
        return
    if not arguments.labels:
        raise SigdeskError("name a file of labelled signatures, or give --from-desk")
    if arguments.since or arguments.until:
        raise SigdeskError("--since and --until go with --from-desk")
    if arguments.compose:
        _compose(arguments)
        return
    needs_desk = arguments.calibrate == "desk" or (arguments.desk and not arguments.models)
    with Desk(arguments.desk) if needs_desk else nullcontext() as desk:
        scorer = Scorer(desk.verifier if desk else Verifier(arguments.models))
        if arguments.locator:
            _locate(scorer, arguments)
            return
        labels = _labels(arguments)
        if arguments.each:
            labels = replace(labels, signatures=thinned(labels.signatures, arguments.each))
        trials = Trials(with_pages(labels, scorer.verifier), arguments.others)
        if arguments.calibrate:
            _calibrate(trials, scorer, desk, arguments)
        else:
            _measure(trials, scorer, arguments)


@on_desk
def _from_desk(desk: "Desk", arguments: argparse.Namespace) -> None:
    from sigdesk.reports.desk_sample import desk_sample
    from sigdesk.reports.validation import limits_of, propose_from, validate_sample

    if any(getattr(arguments, name) for name in _ONLY_FOR_LABELS):
        raise SigdeskError(
            "--from-desk uses the desk's own orders and models: leave out labels and their options"
        )
    with progress_bar("signatures", delay=2) as progress:
        sample = desk_sample(desk, *periods.period(arguments), progress)
    validation = validate_sample(desk, sample)
    if not arguments.calibrate:
        _report(validation, desk.verifier, arguments)
        return
    limits = limits_of(desk.verifier.calibration, _limits(arguments))
    proposal = propose_from(desk, sample, limits, arguments.source)
    print(*sample.caveats(), sep="\n", file=sys.stderr)
    _offer(proposal, lambda: validation, desk.verifier, desk, arguments)


def _labels(arguments: argparse.Namespace) -> "Labels":
    from sigdesk.evaluation.labels import read_labels

    labels = read_labels(arguments.labels, arguments.split, *arguments.set)
    if labels.pairs and (arguments.each or arguments.compose):
        raise SigdeskError(f"--each and --compose need an index, and {labels.path.name} is a pair list")
    return labels


def _limits(arguments: argparse.Namespace) -> dict[str, float]:
    given = {truth: getattr(arguments, option.replace("-", "_")) for option, truth in _LIMIT_OPTIONS.items()}
    return {truth: limit for truth, limit in given.items() if limit}


def _with_selection(evaluation: "Evaluation", arguments: argparse.Namespace) -> "Evaluation":
    """Records which rows were used, as the options that would choose them again."""
    options = {
        "and": " ".join(path.as_posix() for path in arguments.labels[1:]),
        "--split": arguments.split,
        "--set": " ".join(arguments.set),
        "--each": arguments.each,
        "--others": arguments.others,
    }
    selection = " ".join(f"{option} {value}" for option, value in options.items() if value)
    return replace(evaluation, figures=evaluation.figures | {"selection": selection})


def _compose(arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.composing import compose_orders, read_stamps

    stamps = read_stamps(arguments.stamps, arguments.split) if arguments.stamps else {}
    signatures = _labels(arguments).signatures
    print(compose_orders(signatures, stamps, arguments.compose, arguments.each, not arguments.once))


def _locate(scorer: "Scorer", arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.locating import evaluate_locator

    figures = evaluate_locator(scorer.verifier, arguments.labels[0].parent, arguments.split or "test")
    _output(asdict(figures), str(figures), arguments)


def _measure(trials: "Trials", scorer: "Scorer", arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.calibration import save_calibration
    from sigdesk.evaluation.run import evaluate

    def progress(part: str) -> None:
        if sys.stderr.isatty():
            print(f"measuring {part} ...", file=sys.stderr)

    parts = [*(arguments.only or PARTS), *["bands"] * arguments.record]
    evaluation = _with_selection(evaluate(trials, scorer, parts, progress), arguments)
    _report(evaluation, scorer.verifier, arguments)
    if arguments.record:
        tested, counts = (
            {name: part[key] for name, part in evaluation.figures["bands"].items()}
            for key in ("shares", "counts")
        )
        save_calibration(scorer.verifier, replace(scorer.verifier.calibration, tested=tested, counts=counts))


def _report(evaluation: "Evaluation", verifier: "Verifier", arguments: argparse.Namespace) -> None:
    from sigdesk.reports.evaluation_tables import as_text, figure_tables

    figures = evaluation.figures
    tables = map(as_text, figure_tables(figures).values())
    _output(
        figures,
        "\n".join([*tables, *figures["validation"].get("thin", ()), *figures.get("caveats", ())]),
        arguments,
    )
    if arguments.html:
        from sigdesk.reports.evaluation import write_report

        write_report(arguments.html, evaluation, verifier)


def _calibrate(
    trials: "Trials", scorer: "Scorer", desk: "Desk | None", arguments: argparse.Namespace
) -> None:
    from sigdesk.evaluation.calibration import FitOptions, propose
    from sigdesk.evaluation.run import validate
    from sigdesk.reports.validation import limits_of

    verifier, scored = scorer.verifier, scorer.score_all(trials)
    source = arguments.source or f"{len(trials.specimens)} writers in {trials.labels.path.name}"
    policy = FitOptions(limits_of(verifier.calibration, _limits(arguments)))
    proposal = propose(scored, verifier.calibration, source, policy, own_data=desk is not None)

    def validation() -> "Evaluation":
        return _with_selection(validate(scored, verifier, trials.labels.path.as_posix()), arguments)

    _offer(proposal, validation, verifier, desk, arguments)


def _offer(
    proposal: "Proposal",
    validation: Callable[[], "Evaluation"],
    verifier: "Verifier",
    desk: "Desk | None",
    arguments: argparse.Namespace,
) -> None:
    """Shows the new bands, and saves them unless they are refused or only previewed."""
    from sigdesk.evaluation.calibration import save_calibration
    from sigdesk.reports.evaluation import proposal_tables, write_report
    from sigdesk.reports.evaluation_tables import as_text
    from sigdesk.reports.replay import Replay, replay, replay_summary, replay_table
    from sigdesk.reports.validation import install

    replayed = replay(desk, proposal.calibration) if desk else Replay()
    on_history = [replay_table(replayed)] if replayed else []
    figures = proposal.calibration.to_json()
    figures |= {"before": proposal.before, "notes": proposal.notes, "refusals": proposal.refusals}
    figures["history"] = [
        {"decision": decision, "current": current, "new": new, "count": count}
        for (decision, current, new), count in replayed.items()
    ]
    tables = map(as_text, [*proposal_tables(proposal), *on_history])
    _output(
        figures,
        "\n".join([*tables, *([replay_summary(replayed)] if desk else []), *proposal.notes]),
        arguments,
    )
    if arguments.html:
        write_report(arguments.html, validation(), verifier, proposal, on_history)
    calibration = proposal.accepted()
    if arguments.preview:
        result = "This was a preview: nothing was saved."
    elif desk is None:
        save_calibration(verifier, calibration)
        result = f"The new bands are saved in {arguments.models}."
    elif install(desk, proposal, replayed):
        result = "The new bands are in use. `sigdesk models rollback` takes them back."
    else:
        result = (
            "The new bands are NOT in use yet: they wait for a second person (`sigdesk admin approvals`)."
        )
    print(result, file=sys.stderr if arguments.json == "-" else sys.stdout)


def _output(figures: dict, text: str, arguments: argparse.Namespace) -> None:
    from sigdesk.reports.writers import replacing

    stored = json.dumps(figures, indent=1)
    print(stored if arguments.json == "-" else text)
    if arguments.json not in (None, "-"):
        with replacing(Path(arguments.json)) as draft:
            draft.write_text(stored + "\n")
