"""What can go wrong in the database, in words for the user."""

from sigdesk.errors import SigdeskError


class StoreError(SigdeskError):
    """The desk cannot be opened, read or written."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause  # the cause alone, without "so nothing was saved" and the advice


class ConnectionLost(StoreError):
    """The server cannot be reached. The next call connects again; a decision is safe to send again."""


class Conflict(StoreError):
    """A row with the same unique value is there already."""


class DamagedText(StoreError):
    """A value that should be text is not UTF-8."""
