"""For an erasure: finds a customer's data that no row links to them, and lists what it cannot reach."""

import json
import re
from collections import Counter

from sigdesk.desk.desk import Desk
from sigdesk.desk.errors import DeskError, Unprepared
from sigdesk.desk.records.decisions import SUPERSEDED
from sigdesk.desk.rules.names import account_key, folded, name_key
from sigdesk.language import ngettext, tr

_SHORTEST_ACCOUNT = 5  # a shorter account number turns up in file names by chance
_MOST_LISTED = 10
_WITHOUT_CUSTOMER = """
    FROM orders o JOIN files f ON f.id = o.file_id LEFT JOIN queue q ON q.id = o.id
    WHERE o.id IN (
        SELECT id FROM queue WHERE customer_id IS NULL
        UNION SELECT order_id FROM decisions WHERE customer_id IS NULL
    ) AND q.customer_id IS NULL
    AND NOT EXISTS (SELECT 1 FROM decisions WHERE order_id = o.id AND customer_id IS NOT NULL)
"""


class Traces:
    def __init__(self, desk: Desk, customer_id: str) -> None:
        self._desk, self._store, self._id = desk, desk.store, customer_id
        self._name = self._desk.customers.get(customer_id).name
        self._accounts = self._desk.customers.accounts(customer_id)
        long_enough = [key.lower() for key in self._accounts if len(key) >= _SHORTEST_ACCOUNT]
        self._account_pattern = "|".join(rf"(?<!\d){_loosely(key)}(?!\d)" for key in long_enough) or "(?!)"
        letters = name_key(self._name) or folded(self._name)
        self._pattern = rf"{self._account_pattern}|(?<![^\W\d_]){_loosely(letters)}(?![^\W\d_])"

    def orders(self) -> list[str]:
        """Returns the ids of their orders. Raises if a waiting order may be theirs or someone else's."""
        theirs = self._store.column(
            "SELECT d.order_id FROM decisions d JOIN orders o ON o.id = d.order_id "
            f"WHERE d.customer_id = ? AND NOT {SUPERSEDED} UNION SELECT id FROM queue WHERE customer_id = ?",
            (self._id, self._id),
        )
        unprepared, doubtful = [], []
        for order in self._store.query(f"SELECT o.id, o.account, f.name, q.prepared {_WITHOUT_CUSTOMER}"):
            if account_key(order["account"]) in self._accounts:
                theirs.append(order["id"])
            elif order["account"] and self._desk.customers.by_account(order["account"]):
                continue
            elif order["prepared"] is None:  # decided without a customer
                theirs += [order["id"]] if re.search(self._account_pattern, folded(order["name"])) else []
            elif not order["prepared"]:
                unprepared.append(order["id"])
            elif (is_theirs := self._is_suggested(order["id"], order["name"])) is None:
                doubtful.append(order["name"])
            elif is_theirs:
                theirs.append(order["id"])
        if unprepared:
            words = ngettext(
                "nothing was erased: {:,} waiting order is not prepared yet, and may be from {}. "
                "Try again when it is",
                "nothing was erased: {:,} waiting orders are not prepared yet, and any may be from {}. "
                "Try again when they are",
                len(unprepared),
            )
            raise Unprepared(words.format(len(unprepared), self._name), unprepared)
        if doubtful:
            words = ngettext(
                "nothing was erased: {:,} waiting order names {}, who may or may not be the payer. "
                "Choose its customer, or split it, in the window first: {}",
                "nothing was erased: {:,} waiting orders name {}, who may or may not be the payer. "
                "Choose their customer, or split them, in the window first: {}",
                len(doubtful),
            )
            raise DeskError(words.format(len(doubtful), self._name, ", ".join(doubtful[:_MOST_LISTED])))
        return sorted(set(theirs))

    def failed_files(self) -> list[str]:
        """Returns the ids of the failed files whose path or reason for failing names the customer."""
        files = self._store.query("SELECT id, path, reason FROM files WHERE digest IS NULL AND name <> ''")
        return [
            file["id"]
            for file in files
            if re.search(self._pattern, folded(f"{file['path']} | {file['reason']}"))
        ]

    def study_pairs(self, images: set[str]) -> list[str]:
        """In studies made from a file, finds the pairs of writers with these images or this name."""
        pairs = self._store.query(
            "SELECT p.*, s.has_customers FROM study_pairs p JOIN studies s ON s.id = p.study_id "
            "WHERE p.customer_id IS NULL OR p.specimen_customer_id IS NULL"
        )
        writers = set()
        for pair in pairs:
            pattern = self._pattern if pair["has_customers"] else self._account_pattern
            questioned, _, specimen = folded(pair["origin"]).partition(" beside ")
            for writer, image, file in (
                (pair["writer"], pair["questioned_image"], questioned),
                (pair["specimen_writer"], pair["specimen_image"], specimen),
            ):
                if image in images or re.search(pattern, file):
                    writers.add((pair["study_id"], writer))
        return [
            pair["id"]
            for pair in pairs
            if writers & {(pair["study_id"], pair[side]) for side in ("writer", "specimen_writer")}
        ]

    def out_of_reach(self) -> list[str]:
        """Returns a sentence for each place that may still hold their data after the erasure."""
        places = [
            tr("The original files, in the inbox folder and wherever specimens came from."),
            tr("The outcomes that the payment system has read."),
            tr("Other customers' orders that name them, as the payee for instance."),
        ]
        if unlinked := self._store.value(f"SELECT count(*) {_WITHOUT_CUSTOMER} AND o.account = ''"):
            places.append(
                tr("Orders with no customer that do not show their account (at most {:,}).").format(unlinked)
            )
        studies = self._store.query(
            "SELECT s.id, s.name, min(CASE WHEN p.customer_id IS NULL THEN 0 ELSE 1 END) AS tied, "
            "max(CASE WHEN ? IN (p.customer_id, p.specimen_customer_id) THEN 1 ELSE 0 END) AS theirs "
            "FROM studies s JOIN study_pairs p ON p.study_id = s.id "
            "WHERE s.has_customers = 1 AND p.subset > 0 GROUP BY s.id, s.name ORDER BY s.name",
            (self._id,),
        )
        places += [
            tr(
                "The study {}, whose file did not say which customer each signature is from. Their pairs "
                "are found only by their name or account in a file's name, or by the very image."
            ).format(study["name"])
            for study in studies
            if not study["tied"]
        ]
        packages = Counter(details.get("study") for details in self._exports("study-package"))
        places += [
            tr("Raters' packages of the study {} ({:,} exported).").format(
                study["name"], packages[study["id"]]
            )
            for study in studies
            if packages[study["id"]] and (study["theirs"] or not study["tied"])
        ]
        sql = "SELECT 1 FROM decisions WHERE id = ? AND customer_id = ?"
        sheets = [
            export
            for export in self._exports("evidence")
            if self._store.value(sql, (export["decision"], self._id))
        ]
        tables = [export for export in self._exports("decisions") if not export["pseudonymised"]]
        copies = {
            tr("Evidence sheets of their decisions ({:,} exported)."): len(sheets),
            tr("Exports of decisions with names ({:,} since they were enrolled)."): len(tables),
            tr("Training sets ({:,} since they were enrolled)."): len(self._exports("training-set")),
            tr("Backups ({:,} since they were enrolled)."): len(self._logged("backup", "")),
        }
        places += [sentence.format(count) for sentence, count in copies.items() if count]
        if self._store.shared:
            places.append(
                tr("The server's tables, until `sigdesk admin scrub`; its write-ahead log and archives.")
            )
        return places

    def _is_suggested(self, order_id: str, file_name: str) -> bool | None:
        """Whether a prepared order with no customer is theirs; None if only a person can tell."""
        findings, inspection = (
            self._desk.preparations.findings(order_id),
            self._desk.orders.get(order_id).inspection,
        )
        suggested = findings.suggestions if findings else ()
        own = next((suggestion for suggestion in suggested if suggestion.customer_id == self._id), None)
        if own is None:
            return None if re.search(self._pattern, folded(file_name)) else False
        if own.role == "payee":
            return False
        rivals = [other for other in suggested if other is not own and other.role != "payee"]
        alone = not rivals and inspection is not None and len(inspection.signed_pages) <= 1
        return True if alone and (own.role == "payer" or own.source == "name") else None

    def _exports(self, kind: str) -> list[dict]:
        return [json.loads(body).get("details", {}) for body in self._logged("export", kind)]

    def _logged(self, action: str, subject: str) -> list[str]:
        """Returns the bodies of such entries since the customer was enrolled."""
        return self._store.column(
            "SELECT body FROM log WHERE subject = ? AND action = ? "
            "AND seq > (SELECT min(seq) FROM log WHERE subject = ?)",
            (subject, action, self._id),
        )


def _loosely(letters: str) -> str:
    """Makes a pattern for the letters or digits, with any spaces or punctuation between them."""
    return r"[\W_]*".join(map(re.escape, letters))
