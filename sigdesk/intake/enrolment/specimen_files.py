"""One signatory's specimens, from image files and declarations."""

from collections.abc import Callable, Iterable
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError
from sigdesk.documents import Document
from sigdesk.intake.signatures import declared_crops, specimen_crops
from sigdesk.language import tr
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier

_DECLARED = 3  # specimens on a declaration


def crops_in(
    desk: Desk, open_file: Callable[[Path], Document], specimens: Iterable[Path], declarations: Iterable[Path]
) -> list[Image]:
    """The signatures in specimen files and on declarations."""
    crops = []
    for paths, find in (specimens, specimen_crops), (declarations, _declaration_crops):
        for path in paths:
            with open_file(path) as document:
                crops += find(desk.verifier, document)
    return crops


def _declaration_crops(verifier: Verifier, document: Document) -> list[Image]:
    """Only where there is no doubt which they are."""
    crops = declared_crops(verifier, document)
    if not crops:
        raise DeskError(
            tr("no signature was found on {}: box its specimens in the window").format(document.name)
        )
    if len(crops) > _DECLARED:
        raise DeskError(
            tr(
                "{} signatures were found on {}: enrol it as a card, or box its specimens in the window"
            ).format(len(crops), document.name)
        )
    if verifier.odd_specimens(verifier.describe_many(crops)):
        raise DeskError(
            tr("the signatures on {} disagree, so one may be a witness's: box them in the window").format(
                document.name
            )
        )
    return crops
