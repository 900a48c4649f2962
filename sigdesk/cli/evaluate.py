"""`sigdesk evaluate`: error rates on labelled signatures, and the bands' calibration."""

import argparse
import json
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.errors import SigdeskError
from sigdesk.evaluation.parts import PARTS

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.evaluation.labels import Labels
    from sigdesk.evaluation.trials import Scorer, Trials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, help="an index (file, writer, kind) or a pair list (a, b, same), CSV or XLSX")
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
    one = instead.add_mutually_exclusive_group().add_argument
    one(
        "--calibrate", choices=("desk", "models"), help="set the bands of the desk, or of the --models folder"
    )
    one("--record", action="store_true", help="also save in the --models folder what each band meant here")
    one("--compose", type=Path, metavar="FOLDER", help="turn plain signatures into stamped and faxed orders")
    one(
        "--locator", action="store_true", help="measure the locator: LABELS is a pages.csv beside a boxes.csv"
    )
    add = instead.add_argument
    add("--source", help="with --calibrate: what the window says the bands were calibrated on")
    add("--stamps", type=Path, metavar="INDEX", help="with --compose: real imprints (file, design, dpi)")
    parser.set_defaults(run=run)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def run(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.evaluation.trials import Scorer, Trials
    from sigdesk.vision.verifier import Verifier

    if (arguments.record or arguments.calibrate == "models") and not arguments.models:
        raise SigdeskError("name the folder to write to with --models")
    if arguments.calibrate == "desk" and arguments.models:
        raise SigdeskError("a desk's bands are calibrated with the desk's own models: leave out --models")
    for path in (arguments.html, arguments.json):
        if path and not Path(path).parent.is_dir():
            raise SigdeskError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if arguments.compose:
        _compose(arguments)
        return
    on_desk = arguments.calibrate == "desk" or (arguments.desk and not arguments.models)
    with Desk(arguments.desk) if on_desk else nullcontext() as desk:
        scorer = Scorer(desk.verifier if desk else Verifier(arguments.models))
        if arguments.locator:
            _locate(scorer, arguments)
        elif arguments.calibrate:
            _calibrate(Trials(_labels(arguments), arguments.others), scorer, desk, arguments)
        else:
            _measure(Trials(_labels(arguments), arguments.others), scorer, arguments)


def _labels(arguments: argparse.Namespace) -> "Labels":
    from sigdesk.evaluation.labels import read_labels
    from sigdesk.evaluation.trials import thinned

    labels = read_labels(arguments.labels, arguments.split, *arguments.set)
    if labels.pairs and (arguments.each or arguments.compose):
        raise SigdeskError(f"--each and --compose need an index, and {labels.path.name} is a pair list")
    return (
        replace(labels, signatures=thinned(labels.signatures, arguments.each)) if arguments.each else labels
    )


def _compose(arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.composing import compose_orders, read_stamps

    stamps = read_stamps(arguments.stamps, arguments.split) if arguments.stamps else {}
    print(compose_orders(_labels(arguments).signatures, stamps, arguments.compose))


def _locate(scorer: "Scorer", arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.locating import evaluate_locator

    figures = evaluate_locator(scorer.verifier, arguments.labels.parent, arguments.split or "test")
    _output(asdict(figures), str(figures), arguments)


def _measure(trials: "Trials", scorer: "Scorer", arguments: argparse.Namespace) -> None:
    from sigdesk.evaluation.calibration import save_calibration
    from sigdesk.evaluation.run import evaluate
    from sigdesk.reports.evaluation_tables import as_text, figure_tables

    def progress(part: str) -> None:
        if sys.stderr.isatty():
            print(f"measuring {part} ...", file=sys.stderr)

    parts = [*(arguments.only or PARTS), *["bands"] * arguments.record]
    evaluation = evaluate(trials, scorer, parts, progress)
    _output(
        evaluation.figures, "\n".join(map(as_text, figure_tables(evaluation.figures).values())), arguments
    )
    if arguments.html:
        from sigdesk.reports.evaluation import write_report

        write_report(arguments.html, evaluation, scorer.verifier)
    if arguments.record:
        tested = {count: one["shares"] for count, one in evaluation.figures["bands"].items()}
        save_calibration(scorer.verifier, replace(scorer.verifier.calibration, tested=tested))


def _calibrate(
    trials: "Trials", scorer: "Scorer", desk: "Desk | None", arguments: argparse.Namespace
) -> None:
    from sigdesk.desk.actions.install_models import install_calibration
    from sigdesk.evaluation.calibration import calibrate, save_calibration
    from sigdesk.reports.evaluation_tables import as_text, calibration_tables

    source = arguments.source or f"{len(trials.specimens)} writers in {trials.labels.path.name}"
    calibration = calibrate(trials, scorer, source, own_data=desk is not None)
    if desk:
        install_calibration(desk, calibration)
    else:
        save_calibration(scorer.verifier, calibration)
    figures = calibration.to_json()
    _output(figures, "\n".join(map(as_text, calibration_tables(figures))), arguments)


def _output(figures: dict, text: str, arguments: argparse.Namespace) -> None:
    from sigdesk.reports.writers import replacing

    stored = json.dumps(figures, indent=1)
    print(stored if arguments.json == "-" else text)
    if arguments.json not in (None, "-"):
        with replacing(Path(arguments.json)) as draft:
            draft.write_text(stored + "\n")
