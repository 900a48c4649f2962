"""Who may do what."""

from collections.abc import Collection
from enum import Enum

from sigdesk.language import tr

STAFF = ("operator", "supervisor", "qa", "evaluator", "administrator")
ROLES = ("feed", *STAFF)  # the payment system's login has "feed" alone


class Permission(Enum):
    """Each is what it allows, in words, and the roles that have it."""

    READ = tr("read this desk"), STAFF
    RECEIVE = tr("add and prepare orders"), ("operator", "supervisor", "administrator")
    DECIDE = tr("decide orders"), ("operator", "supervisor")
    ENROL = tr("change customers and specimens"), ("operator", "supervisor")
    SUPERVISE = tr("do this"), ("supervisor",)
    REVIEW = tr("sample decisions and take second looks"), ("qa",)
    RECORD_TRUTH = tr("record the truth"), ("qa", "supervisor")
    EXPORT = tr("export"), ("qa", "supervisor")
    FEED = tr("read the outcomes"), ("feed", "qa", "supervisor")
    AUDIT = tr("check the log"), ("qa", "supervisor", "administrator")
    STUDY = tr("run studies"), ("evaluator",)
    APPROVE = tr("be the second person"), ("supervisor", "administrator")
    ADMINISTER = tr("administer this desk"), ("administrator",)

    def is_held_by(self, roles: Collection[str]) -> bool:
        return not set(self.value[1]).isdisjoint(roles)
