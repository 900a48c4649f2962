"""Reads one signatory's specimens from image files and declarations."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sigdesk.desk.actions.enrol import Checked, check_specimens
from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.documents import Document
from sigdesk.intake.declarations import declared_crops, file_warnings, specimen_crops
from sigdesk.language import ngettext, tr
from sigdesk.vision.features import Features
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier

_MAX_DECLARED = 3  # specimens on a declaration


class Crop(NamedTuple):
    image: Image
    features: Features | None = None  # Those of a declaration's signatures are made when it is read.


def crops_in(
    desk: Desk, open_file: Callable[[Path], Document], specimens: Iterable[Path], declarations: Iterable[Path]
) -> tuple[list[Crop], list[str]]:
    """Finds the signatures in specimen files and on declarations, with the warnings about those files."""
    crops: list[Crop] = []
    warnings: list[str] = []
    for paths, find in ((specimens, _specimen_crops), (declarations, _declaration_crops)):
        for path in paths:
            with open_file(path) as document:
                crops += find(desk.verifier, document)
                warnings += file_warnings(document)
    return crops, warnings


def check_crops(desk: Desk, crops: Sequence[Crop], beside: str | None) -> Checked:
    """Runs the enrolment checks, and describes the crops again only if some have no features."""
    features = [crop.features for crop in crops if crop.features]
    images = [crop.image for crop in crops]
    return check_specimens(desk, images, beside, features if len(features) == len(crops) else None)


def _specimen_crops(verifier: Verifier, document: Document) -> list[Crop]:
    return list(map(Crop, specimen_crops(verifier, document)))


def _declaration_crops(verifier: Verifier, document: Document) -> list[Crop]:
    """Finds a declaration's specimens, and refuses it if there is any doubt which they are."""
    images = declared_crops(verifier, document)
    if not images:
        words = tr("no signature was found on {}: box its specimens in the window")
        raise DeskError(words.format(document.name))
    if len(images) > _MAX_DECLARED:
        words = ngettext(
            "{} signature was found on {}: enrol it as a card, or box its specimens in the window",
            "{} signatures were found on {}: enrol it as a card, or box its specimens in the window",
            len(images),
        )
        raise DeskError(words.format(len(images), document.name))
    features = verifier.describe_many(images)
    if verifier.odd_specimens(features):
        words = tr("the signatures on {} disagree, so one may be a witness's: box them in the window")
        raise DeskError(words.format(document.name))
    return list(map(Crop, images, features))
