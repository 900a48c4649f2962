"""Format 1: the first tables. All but the chain's have a text `id`."""
# fmt: off

from sigdesk.store.table import Addition, Kind, Table, Type

TEXT, KEY, JSON, INTEGER, REAL = Type.TEXT, Type.KEY, Type.JSON, Type.INTEGER, Type.REAL
BYTES, BLOB, CUSTOMER, ORDER = Type.BYTES, Type.BLOB, Type.CUSTOMER, Type.ORDER

_SIGNATURE = {
    "order_id": ORDER, "customer_id": CUSTOMER, "signatory_id": KEY, "number": INTEGER,
    "page": INTEGER, "turn": INTEGER, "x": INTEGER, "y": INTEGER, "width": INTEGER, "height": INTEGER,
    "specimen_ids": JSON, "specimen_scores": JSON, "score": REAL, "band": TEXT, "reasons": JSON,
    "mismatch_threshold": REAL, "match_threshold": REAL, "condition": TEXT, "stamped": INTEGER,
    "copy_of": KEY, "models": JSON, "version": TEXT, "sketch": BYTES,
}

_CHAIN = [
    Table("head", Kind.CHAIN, {"seq": INTEGER, "hash": TEXT}),
    Table("log", Kind.CHAIN, {
        "seq": INTEGER, "at": TEXT, "actor": TEXT, "action": TEXT, "subject": TEXT, "body": TEXT,
        "hash": TEXT,
    }, indexes=("subject",)),
    Table("blobs", Kind.CHAIN, {"hash": KEY, "data": BYTES}),
    Table("features", Kind.WORKING, {"image": KEY, "model": KEY, "data": BYTES}, indexes=("image",)),
]

_CONTROLS = [
    Table("settings", Kind.RECORD, {"value": JSON}),
    Table("roles", Kind.RECORD, {"login": TEXT, "role": TEXT}, unique=("login, role",)),
    Table("approvals", Kind.RECORD, {
        "kind": TEXT, "subject": TEXT, "customer_id": CUSTOMER, "summary": TEXT, "change": JSON,
        "state": TEXT, "requested_by": TEXT, "requested_at": KEY, "answered_by": TEXT,
    }, indexes=("state, id", "subject")),
    Table("holds", Kind.RECORD, {
        "customer_id": CUSTOMER, "note": TEXT, "placed_by": TEXT, "placed_at": KEY,
    }, unique=("customer_id",)),
    Table("models", Kind.RECORD, {
        "name": TEXT, "files_id": KEY, "versions": JSON, "calibration": JSON, "comparison": JSON,
        "override": TEXT, "previous": KEY, "installed_by": TEXT, "installed_at": KEY,
    }),
    Table("model_files", Kind.EVIDENCE, {"models_id": KEY, "name": TEXT, "data": BLOB}),
]

_CUSTOMERS = [
    Table("customers", Kind.RECORD, {
        "name": TEXT, "account": TEXT, "signatures_needed": INTEGER, "search": TEXT,
        "specimens_changed_at": KEY,
    }, indexes=("search",)),
    Table("accounts", Kind.EVIDENCE, {"customer_id": CUSTOMER, "number": TEXT},
          indexes=("customer_id",), unique=("number",)),
    Table("signatories", Kind.RECORD, {"customer_id": CUSTOMER, "name": TEXT}, indexes=("customer_id",)),
    Table("specimens", Kind.RECORD, {
        "customer_id": CUSTOMER, "signatory_id": KEY, "version": INTEGER, "image": BLOB, "state": TEXT,
        "expires_at": KEY, "enrolled_by": TEXT, "enrolled_at": KEY,
    }, indexes=("customer_id",)),
]

_ORDERS = [
    Table("files", Kind.RECORD, {
        "name": TEXT, "path": TEXT, "size": INTEGER, "modified_ns": INTEGER, "document": BLOB,
        "digest": KEY, "password": KEY, "page_count": INTEGER, "state": TEXT, "reason": TEXT,
        "original_id": KEY, "received_at": KEY,
    }, indexes=("path", "digest", "original_id", "state, received_at")),
    Table("orders", Kind.RECORD, {
        "file_id": KEY, "first_page": INTEGER, "page_count": INTEGER, "reference": TEXT, "amount": TEXT,
        "currency": TEXT, "sender": TEXT, "due": KEY, "account": TEXT, "received_at": KEY,
    }, indexes=("file_id", "received_at", "reference")),
    # Only orders that still need someone are here, so the queue's speed does not depend on the history.
    Table("queue", Kind.WORKING, {
        "state": TEXT, "place": TEXT, "customer_id": CUSTOMER, "customer_source": TEXT, "band": KEY,
        "channel": KEY, "revision": INTEGER, "prepared": INTEGER, "claim": KEY, "claimed_by": KEY,
        "claimed_until": KEY, "preparing_until": KEY,
    }, indexes=("state, place", "prepared, place", "customer_id", "claim")),
    Table("preparations", Kind.WORKING, {"order_id": ORDER, "signed_pages": JSON, "findings": JSON}),
    Table("prepared_signatures", Kind.WORKING, _SIGNATURE | {
        "raw": BYTES, "cleaned": BYTES, "features": BYTES, "features_model": KEY,
    }, indexes=("order_id", "customer_id, id")),
    Table("concerns", Kind.HISTORY, {"order_id": KEY, "concern": TEXT}, indexes=("order_id",)),
]

_DECISIONS = [
    # `step` counts an order's decisions from 1. `outcome` is "final" or "reversal" where the payment
    # system is to be told; `pending` marks an accept that awaits a second person.
    Table("decisions", Kind.HISTORY, {
        "order_id": KEY, "step": INTEGER, "corrects": KEY, "at": KEY, "operator": TEXT, "by_model": INTEGER,
        "seconds": REAL, "decision": TEXT, "reason": TEXT, "about_signature": INTEGER, "pending": INTEGER,
        "outcome": KEY, "customer_id": KEY, "score": REAL, "band": TEXT, "flags": TEXT, "disagrees": INTEGER,
        "routine": INTEGER, "channel": KEY, "file_id": KEY, "document": KEY, "first_page": INTEGER,
        "page_count": INTEGER, "models": JSON,
    }, indexes=("at, id", "customer_id, at", "operator, at", "band, at, decision", "disagrees, at",
                "by_model, at"), unique=("order_id, step",)),
    Table("signatures", Kind.EVIDENCE, {"decision_id": KEY} | _SIGNATURE | {"raw": BLOB, "cleaned": BLOB},
          indexes=("decision_id", "customer_id, id")),
    # A note has the id of the decision, second look or truth that it belongs to.
    Table("notes", Kind.EVIDENCE, {"order_id": ORDER, "note": TEXT}),
    # A sampled decision, and its second look, have the id of that decision.
    Table("samples", Kind.HISTORY, {"at": KEY, "source": TEXT}),
    Table("second_looks", Kind.HISTORY, {"at": KEY, "reviewer": TEXT, "decision": TEXT, "seconds": REAL}),
    # An order's truth is its row with the highest step.
    Table("truths", Kind.HISTORY, {
        "order_id": KEY, "step": INTEGER, "truth": TEXT, "source": TEXT, "recorded_by": TEXT, "at": KEY,
    }, unique=("order_id, step",)),
]

_STUDIES = [
    Table("studies", Kind.EVIDENCE, {
        "name": TEXT, "settings": JSON, "source": TEXT, "has_customers": INTEGER, "created_by": TEXT,
        "created_at": KEY,
    }, unique=("name",)),
    Table("study_pairs", Kind.EVIDENCE, {
        "study_id": KEY, "number": INTEGER, "subset": INTEGER, "stamped": INTEGER, "kind": TEXT,
        "writer": INTEGER, "specimen_writer": INTEGER, "specimen_image": BLOB, "questioned_image": BLOB,
        "cleaned_image": BLOB, "origin": TEXT, "order_id": ORDER, "customer_id": CUSTOMER,
        "specimen_customer_id": CUSTOMER,
    }, unique=("study_id, number",)),
    Table("study_models", Kind.HISTORY, {
        "study_id": KEY, "number": INTEGER, "name": TEXT, "versions": JSON, "threshold": REAL, "scores": JSON,
    }, unique=("study_id, number",)),
    Table("study_raters", Kind.HISTORY, {
        "study_id": KEY, "number": INTEGER, "code": TEXT, "subset": INTEGER, "arm": TEXT, "replaces": INTEGER,
    }, unique=("study_id, number", "code")),
    Table("study_ratings", Kind.HISTORY, {
        "study_id": KEY, "rater": INTEGER, "pair": INTEGER, "same": INTEGER, "confidence": INTEGER,
        "seconds": REAL, "rated_at": KEY,
    }, unique=("study_id, rater, pair",)),
]

CHANGES: list[Table | Addition] = [*_CHAIN, *_CONTROLS, *_CUSTOMERS, *_ORDERS, *_DECISIONS, *_STUDIES]
