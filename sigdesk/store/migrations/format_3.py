"""Format 3: the index for searching the history."""
# fmt: off

from sigdesk.store.table import Addition, Kind, Table, Type

TEXT, KEY, INTEGER = Type.TEXT, Type.KEY, Type.INTEGER

# An index that ends with these can filter and sort what it finds without reading the table.
_FILTERS = "at DESC, decision_id DESC, by_model, operator, band, decision, disagrees, channel"
_COVERED = f"{_FILTERS}, customer_id"

CHANGES: list[Table | Addition] = [
    # A row for each decision and signature, with all that a search can ask of them.
    # `period` is the day without its last digit, so it spans ten days at most.
    Table("search_rows", Kind.WORKING, {
        "decision_id": KEY, "order_id": KEY, "at": KEY, "period": KEY, "by_model": INTEGER,
        "operator": TEXT, "band": TEXT, "decision": TEXT, "disagrees": INTEGER, "channel": KEY,
        "customer_id": KEY, "signatory_id": KEY, "note_id": KEY, "payee_id": KEY, "amount": KEY,
        "later_amount": KEY, "reference": KEY, "reference_key": KEY, "file_name": KEY,
    }, indexes=(
        "order_id", _COVERED, f"customer_id, {_FILTERS}",
        *(f"{column}, {_COVERED} WHERE {column} IS NOT NULL"
          for column in ("signatory_id", "note_id", "payee_id", "amount", "later_amount")),
        *(f"period, {column} DESC, {_COVERED} WHERE {column} IS NOT NULL"
          for column in ("reference", "reference_key", "file_name")),
    )),
    # Each payee once, since searching for a part of a name must read them all.
    Table("search_payees", Kind.WORKING, {"name": TEXT, "account": TEXT}),
]
