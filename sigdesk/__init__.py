"""Check the signatures on payment orders. Names load on first use, which keeps `sigdesk --help` quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sigdesk.errors import DocumentError, ModelError, SigdeskError

if TYPE_CHECKING:
    from sigdesk.documents import open_document
    from sigdesk.vision.box import Box
    from sigdesk.vision.verifier import Verifier

__version__ = "0.4.0"
__all__ = ["Box", "DocumentError", "ModelError", "SigdeskError", "Verifier", "open_document"]

_HOMES = {
    "Box": "sigdesk.vision.box",
    "Verifier": "sigdesk.vision.verifier",
    "open_document": "sigdesk.documents",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sigdesk' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
