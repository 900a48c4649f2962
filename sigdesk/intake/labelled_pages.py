"""Lets an index of labelled signatures name whole pages and documents, as well as crops."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from sigdesk.documents import open_document
from sigdesk.evaluation.labels import Labels, Signature
from sigdesk.intake.signatures import find_signature, is_sheet
from sigdesk.vision.image import Image
from sigdesk.vision.verifier import Verifier


@dataclass(frozen=True)
class _FiledSignature(Signature):
    cut: Callable[[Path], Image | None] = field(kw_only=True, compare=False, repr=False)

    def read(self) -> Image:
        crop = self.cut(self.file)
        return super().read() if crop is None else crop


def with_pages(labels: Labels, verifier: Verifier) -> Labels:
    """The same labels, in which a page stands for the signature that a desk would show first."""
    cut = cache(partial(_signature_on_page, verifier))

    def filed(signature: Signature) -> Signature:
        return (
            _FiledSignature(**vars(replace(signature)), cut=cut)
            if type(signature) is Signature
            else signature
        )

    pairs = [
        replace(pair, specimens=tuple(map(filed, pair.specimens)), questioned=filed(pair.questioned))
        for pair in labels.pairs
    ]
    return Labels(labels.path, list(map(filed, labels.signatures)), pairs)


def _signature_on_page(verifier: Verifier, file: Path) -> Image | None:
    """None for a file that is a crop already. An unsigned page gives a blank, which is unscorable."""
    with open_document(file) as document:
        if len(document) == 1 and not is_sheet(document.page(0)):
            return None
        found = find_signature(verifier, document, None, None)
    return found.crop.copy() if found else np.full((100, 300), 255, np.uint8)
