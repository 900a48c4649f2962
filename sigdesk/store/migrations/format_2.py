"""Format 2: facts with sources, mandates, call-backs, past signatures, and a feed that outlives a restore."""
# fmt: off

from sigdesk.store.table import Addition, Kind, Table, Type

TEXT, KEY, JSON, INTEGER = Type.TEXT, Type.KEY, Type.JSON, Type.INTEGER
BLOB, CUSTOMER, ORDER = Type.BLOB, Type.CUSTOMER, Type.ORDER

_SIGNATURE = {
    "correction": JSON, "picked": INTEGER, "alone_band": KEY, "past_ids": JSON, "past_scores": JSON,
}
_PAYMENT = {"customer_id": CUSTOMER, "amount": TEXT, "currency": TEXT, "payee": TEXT, "payee_account": TEXT}

_CUSTOMERS: list[Table | Addition] = [
    # `signatures_needed` is no longer used: the customer's mandate says who must sign.
    Addition("customers", {"phones": JSON}),
    Addition("signatories", {
        "signing_class": KEY, "valid_from": KEY, "valid_until": KEY, "leave_reason": KEY, "search": KEY,
    }, indexes=("search",)),
    Addition("specimens", {}, indexes=("image",)),
    # The highest version holds. One with an account is that account's own.
    Table("mandates", Kind.EVIDENCE, {
        "customer_id": CUSTOMER, "account": TEXT, "version": INTEGER, "terms": JSON, "set_by": TEXT,
        "set_at": KEY,
    }, indexes=("customer_id",)),
    Table("cards", Kind.EVIDENCE, {
        "customer_id": CUSTOMER, "name": TEXT, "document": BLOB, "added_by": TEXT, "added_at": KEY,
    }, indexes=("customer_id",)),
]

_ORDERS: list[Table | Addition] = [
    # `password` is no longer used: a locked file has an unlocked copy.
    Addition("files", {"unlocked": BLOB}),
    # The older columns, and the payee's, hold the values that the facts settle on.
    Addition("orders", {
        "payee": KEY, "payee_account": KEY, "facts": JSON, "inspection": JSON, "fingerprint": KEY,
        "listed_row": KEY, "reference_key": KEY,
    }, indexes=("amount, received_at", "fingerprint", "reference_key")),
    # `preparations.signed_pages` is no longer used: the order's inspection has them.
    Addition("prepared_signatures", _SIGNATURE),
    # Where the box was, whether sigdesk found it, and whether its ink resembled the signatory's name.
    Addition("concerns", {"page": INTEGER, "box": JSON, "found": INTEGER, "resembles": INTEGER}),
    Table("calls", Kind.EVIDENCE, _PAYMENT | {
        "order_id": ORDER, "at": KEY, "caller": TEXT, "number": TEXT, "reached": TEXT, "answer": TEXT,
        "note": TEXT,
    }, indexes=("order_id", "customer_id, at")),
]

_DECISIONS: list[Table | Addition] = [
    Addition("decisions", {"payment_key": KEY, "obstacles": KEY, "keys": INTEGER}),
    Addition("signatures", _SIGNATURE, indexes=("copy_of",)),
    # The payment as it stood at a decision, whose id it has.
    Table("payments", Kind.EVIDENCE, _PAYMENT | {
        "order_id": ORDER, "account": TEXT, "reference": TEXT, "payee_key": TEXT, "sources": JSON,
        "facts": JSON, "fingerprint": KEY, "mandate_id": KEY, "signed_by": TEXT,
    }, indexes=("order_id", "customer_id, payee_key", "customer_id, payee_account")),
    # A signature that may not serve as a past signature. The row has its id.
    Table("struck_signatures", Kind.HISTORY, {"struck_by": TEXT, "at": KEY}),
]

_FEED: list[Table | Addition] = [
    # How far in the log the payment system has read, by the name of the mark.
    Table("feed_marks", Kind.WORKING, {"seq": INTEGER}),
    # An outcome that the payment system has and that a restore lost. The row has its decision's id.
    Table("lost_outcomes", Kind.RECORD, _PAYMENT | {
        "at": KEY, "lost_order_id": KEY, "payment_key": KEY, "fingerprint": KEY, "outcome": TEXT,
        "account": TEXT, "reference": TEXT, "adopted_by": KEY,
    }),
    # A decision whose outcome the feed leaves out, since a lost one stands for it. The row has its id.
    Table("withheld_outcomes", Kind.HISTORY, {"at": KEY}),
]

_STUDIES: list[Table | Addition] = [
    Addition("studies", {"cues": JSON}),
    Addition("study_pairs", {
        "channel": KEY, "dataset": KEY, "levelled_specimen_image": BLOB, "levelled_questioned_image": BLOB,
    }),
    # What a rater said before rating, and why the evaluator excluded them ("" while they count).
    Table("study_participants", Kind.RECORD, {
        "study_id": KEY, "rater": INTEGER, "consented_at": KEY, "experience": KEY, "exclusion": TEXT,
    }, unique=("study_id, rater",)),
]

# For searching the history and browsing the log.
_SEARCHES: list[Table | Addition] = [
    Addition("files", {}, indexes=("lower(name)",)),
    Addition("signatures", {}, indexes=("signatory_id, decision_id",)),
    Addition("payments", {}, indexes=("amount", "payee_key", "payee_account")),
    Addition("log", {}, indexes=("at, seq", "actor, at, seq")),
]

CHANGES = _CUSTOMERS + _ORDERS + _DECISIONS + _FEED + _STUDIES + _SEARCHES
