"""Lets an index of labelled signatures name whole pages and documents, as well as crops."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from sigdesk.documents import open_document
from sigdesk.documents.content import content_of, start_of
from sigdesk.documents.pictures import picture_format
from sigdesk.documents.renderer import Renderer
from sigdesk.evaluation.labels import LabelledSignature, Labels
from sigdesk.intake.declarations import is_sheet
from sigdesk.intake.signatures import find_signature
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier


@dataclass(frozen=True)
class _SignatureInFile(LabelledSignature):
    cut: Callable[[Path], Image | None] = field(kw_only=True, compare=False, repr=False)

    def read(self) -> Image:
        crop = self.cut(self.file)
        return super().read() if crop is None else crop


def with_pages(labels: Labels, verifier: Verifier) -> Labels:
    """The same labels, in which a page stands for the signature that a desk would show first."""
    cut = cache(partial(_signature_on_page, verifier, Renderer()))

    def in_file(signature: LabelledSignature) -> LabelledSignature:
        if type(signature) is not LabelledSignature:
            return signature
        values = {column.name: getattr(signature, column.name) for column in fields(signature)}
        return _SignatureInFile(**values, cut=cut)

    pairs = [
        replace(pair, specimens=tuple(map(in_file, pair.specimens)), questioned=in_file(pair.questioned))
        for pair in labels.pairs
    ]
    return Labels(labels.path, list(map(in_file, labels.signatures)), pairs)


def _signature_on_page(verifier: Verifier, renderer: Renderer, file: Path) -> Image | None:
    """Cuts out a file's signature, or gives None for a crop. An unsigned page gives a blank."""
    # A damaged PDF can crash the process that draws it. Plain pictures are quicker to read in this one.
    is_picture = picture_format(start_of(content_of(file)))
    with open_document(file) if is_picture else renderer.open(file) as document:
        if len(document) == 1 and not is_sheet(document.page(0)):
            return None
        found = find_signature(verifier, document, None, None)
    return found.crop.copy() if found else np.full((100, 300), 255, np.uint8)
