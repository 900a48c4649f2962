"""Errors whose message is written for the user: shown as it is, with no traceback."""


class SigdeskError(Exception):
    """Something the user can put right; the message names the cause."""


class DocumentError(SigdeskError):
    """An order or image file cannot be read."""


class ModelError(SigdeskError):
    """A model file or its manifest is missing, altered or unusable."""
