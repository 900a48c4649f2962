"""The errors with which a desk refuses an action."""

from sigdesk.errors import SigdeskError


class DeskError(SigdeskError):
    """One of the bank's rules stands in the way."""


class NotAllowed(DeskError):
    """The login lacks the role, or a second person is needed."""


class NotFound(DeskError):
    """No such customer, order or decision; it may have been erased."""


class ClaimLost(DeskError):
    """Someone else holds the order or has decided it, or its file has changed."""


class Unprepared(DeskError):
    """Waiting orders must be prepared first, since only that tells whose they are."""

    def __init__(self, message: str, order_ids: list[str]) -> None:
        super().__init__(message)
        self.order_ids = order_ids


class StaleScore(DeskError):
    """The specimens or the models changed after the signature was scored: score it again."""
