"""`sigdesk verify`: one order against specimen files, with no desk."""

import argparse
import json
import re
from dataclasses import asdict
from typing import TYPE_CHECKING

from sigdesk.cli.parts import warn

if TYPE_CHECKING:
    from sigdesk.documents.renderer import Renderer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("order", metavar="ORDER", help="a PDF, a picture, an e-mail or an archive")
    parser.add_argument(
        "--specimen",
        metavar="FILE",
        nargs="+",
        action="extend",
        required=True,
        help="a picture of a reference signature, or a declaration with several; may be repeated",
    )
    parser.add_argument(
        "--page", type=int, metavar="N", help="counted from 1 (default: the page that is signed)"
    )
    parser.add_argument(
        "--box",
        type=box_numbers,
        metavar="X,Y,W,H",
        help="the signature, in the page's pixels, on page 1 unless --page says otherwise (default: find it)",
    )
    parser.add_argument("--password", help="for a PDF that needs one")
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")
    parser.set_defaults(run=run)


def box_numbers(text: str) -> tuple[int, ...]:
    numbers = re.split(r"\s*[,;]\s*|\s+", text.strip(" ()[]"))
    if len(numbers) != 4 or not all(re.fullmatch(r"-?\d{1,9}(\.\d+)?", number) for number in numbers):
        raise argparse.ArgumentTypeError(f"{text!r} is not a box: give four numbers, as in 820,1650,480,190")
    return tuple(round(float(number)) for number in numbers)


def run(arguments: argparse.Namespace) -> None:
    from sigdesk.documents.renderer import Renderer

    with Renderer() as renderer:
        renderer.start()  # It loads while the models do.
        _verify(arguments, renderer)


def _verify(arguments: argparse.Namespace, renderer: "Renderer") -> None:
    from sigdesk.intake.declarations import file_warnings, specimen_crops
    from sigdesk.intake.signatures import find_signature
    from sigdesk.vision.box import Box
    from sigdesk.vision.reasons import REASONS
    from sigdesk.vision.verifier import Result, Verifier

    page, verifier = None if arguments.page is None else arguments.page - 1, Verifier()
    with renderer.open(arguments.order, arguments.password) as order:
        specimens = []
        for name in arguments.specimen:
            with renderer.open(name) as document:
                specimens += [(name, verifier.describe(crop)) for crop in specimen_crops(verifier, document)]
                warn(*file_warnings(document))
        described = [features for _, features in specimens]
        found = find_signature(
            verifier, order, page, Box(*arguments.box) if arguments.box else None, described
        )
        # Damage matters where the signature is, or where it may be hidden.
        pages = [found.page] if found else range(len(order)) if page is None else [page]
        warnings = [*order.warnings, *filter(None, map(order.damage, pages))]
    warn(*warnings)
    if found:
        result = verifier.compare(found.crop, described)
    else:
        result = Result(None, "unscorable", ("no-signature",), (None,) * len(specimens))
    scores = [(name, score) for (name, _), score in zip(specimens, result.specimen_scores, strict=True)]
    box = found and [found.box.x, found.box.y, found.box.width, found.box.height]
    if arguments.json:
        report = {
            "score": result.score,
            "band": result.band,
            "reasons": result.reasons,
            "page": found and found.page + 1,
            "turn": found and found.turn,
            "correction": found and found.correction and found.correction.to_json(),
            "box": box,
            "specimens": [{"file": name, "score": score} for name, score in scores],
            "thresholds": result.thresholds and asdict(result.thresholds),
            "models": verifier.versions,
            "warnings": warnings,
        }
        print(json.dumps(report))
        return
    print(result.band if result.score is None else f"{result.band}, score {result.score:.3f}")
    if not (found and box):
        print("No signature was found. If there is one, give its place with --page and --box.")
        return
    turned = f", turned by {90 * found.turn} degrees" if found.turn else ""
    corrected = ", straightened" if found.correction else ""
    print(f"page {found.page + 1}{corrected}{turned}, box {','.join(map(str, box))}")
    for name, score in scores:
        print(f"  {'unused' if score is None else f'{score:6.3f}'}  {name}")
    for reason in result.reasons:
        print(REASONS[reason])
