"""Who may do what."""

from collections.abc import Collection
from enum import Enum

from sigdesk.language import tr

STAFF = ("operator", "supervisor", "qa", "evaluator", "administrator")
ROLES = ("feed", *STAFF)  # the payment system's login has "feed" alone


class Permission(Enum):
    """Each value is the words that refuse a login, and the roles that have the permission."""

    READ = tr("{} may not read this desk"), STAFF
    RECEIVE = tr("{} may not add and prepare orders"), ("operator", "supervisor", "administrator")
    DECIDE = tr("{} may not decide orders"), ("operator", "supervisor")
    ENROL = tr("{} may not change customers and specimens"), ("operator", "supervisor")
    SUPERVISE = tr("{} may not do this"), ("supervisor",)
    REVIEW = tr("{} may not sample decisions and take second looks"), ("qa",)
    RECORD_TRUTH = tr("{} may not record the truth"), ("qa", "supervisor")
    EXPORT = tr("{} may not export"), ("qa", "supervisor")
    FEED = tr("{} may not read the outcomes"), ("feed", "qa", "supervisor")
    AUDIT = tr("{} may not check the log"), ("qa", "supervisor", "administrator")
    STUDY = tr("{} may not run studies"), ("evaluator",)
    APPROVE = tr("{} may not be the second person"), ("supervisor", "administrator")
    ADMINISTER = tr("{} may not administer this desk"), ("administrator",)

    def is_held_by(self, roles: Collection[str]) -> bool:
        return not set(self.value[1]).isdisjoint(roles)
