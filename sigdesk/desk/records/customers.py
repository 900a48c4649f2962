"""Customers, their accounts, their signatories and their signature cards."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sigdesk.desk.errors import NotFound
from sigdesk.desk.records.base import Records, columns_of, contains
from sigdesk.desk.rules.customers import Customer, Phone, Signatory
from sigdesk.desk.rules.names import MAX_NAME, account_key, folded
from sigdesk.language import tr
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction

_COLUMNS = "c.id, c.name, c.account"


@dataclass(frozen=True)
class Card:
    id: str
    name: str
    document: str  # the hash of its file
    added_by: str
    added_at: str


def search_patterns(text: str) -> tuple[str, str | None]:
    """Makes patterns for a customer's `search`: the text as a name, and as an account if that differs."""
    name = folded(text) or text
    key = account_key(text).lower() if any(map(str.isdecimal, text)) else name
    return contains(name), None if key == name else contains(key)


def _search_text(name: str, keys: Sequence[str]) -> str:
    return " ".join([folded(name), *map(str.lower, keys)])


class Customers(Records):
    def get(self, customer_id: str) -> Customer:
        for customer in self._select("WHERE c.id = ?", [customer_id]):
            return customer
        raise NotFound(tr("that customer is not on this desk"))

    def count(self) -> int:
        return self.store.value("SELECT count(*) FROM customers")

    def accounts(self, customer_id: str) -> list[str]:
        sql = "SELECT number FROM accounts WHERE customer_id = ? ORDER BY id"
        return self.store.column(sql, (customer_id,))

    def by_account(self, account: str) -> Customer | None:
        return self.by_accounts([account]).get(account)

    def by_accounts(self, accounts: Iterable[str]) -> dict[str, Customer]:
        """Returns the owner of each known account, under the spelling that was given."""
        keys = {account: account_key(account) for account in accounts}
        wanted = list(set(keys.values()))
        sql = f"SELECT a.number, {_COLUMNS} FROM accounts a JOIN customers c ON c.id = a.customer_id"
        rows = self.store.query(f"{sql} WHERE a.number IN ({marks(wanted)})", wanted)
        owners = {row["number"]: Customer(row["id"], row["name"], row["account"]) for row in rows}
        return {account: owners[key] for account, key in keys.items() if key in owners}

    def search(self, text: str, limit: int = 50) -> list[Customer]:
        """Finds customers by words that are each part of the name, an account or a signatory's name.

        Whole accounts come first, then names that start with the text, and signatories last.
        """
        text = text[:MAX_NAME]
        start = folded(text)
        words = [contains(word) for word in start.split() or [""]]
        every_word = " AND ".join(["search LIKE ? ESCAPE '!'"] * len(words))
        tries: list[tuple[str, list[Any]]] = [
            ("search >= ? AND search < ?", [start, start + "\U0010ffff"]),
            (f"({every_word}) OR search LIKE ? ESCAPE '!'", [*words, search_patterns(text)[1]]),
            (f"id IN (SELECT s.customer_id FROM signatories s WHERE {every_word})", words),
        ]
        found = dict.fromkeys(self.by_accounts([text]).values())
        for where, parameters in tries:
            if len(found) < limit:
                found |= dict.fromkeys(
                    self._select(f"WHERE {where} ORDER BY search LIMIT ?", [*parameters, limit])
                )
        return list(found)[:limit]

    def phones(self, customer_id: str) -> list[Phone]:
        return [Phone(**phone) for phone in json.loads(self._row("customers", customer_id)["phones"] or "[]")]

    def changed_at(self, customer_id: str) -> str:
        """Says when their specimens, accounts, signatories or mandate last changed."""
        return self._row("customers", customer_id)["specimens_changed_at"] or ""

    def signatories(self, customer_id: str) -> list[Signatory]:
        sql = f"SELECT {columns_of(Signatory)} FROM signatories WHERE customer_id = ? ORDER BY id"
        rows = self.store.query(sql, (customer_id,))
        return [
            Signatory(**{name: value for name, value in row.items() if value is not None}) for row in rows
        ]

    def signatory(self, signatory_id: str) -> Signatory:
        signatories = self.signatories(self._row("signatories", signatory_id)["customer_id"])
        return next(signatory for signatory in signatories if signatory.id == signatory_id)

    def find_signatory(self, customer_id: str, name: str) -> Signatory | None:
        wanted = name.casefold().split()
        named = (known for known in self.signatories(customer_id) if known.name.casefold().split() == wanted)
        return next(named, None)

    def sharing_a_signatory(self, customer_id: str, limit: int) -> list[str]:
        """Finds other customers with a signatory of the same name, or with the very same specimen."""
        return self.store.column(
            "SELECT b.customer_id FROM signatories a JOIN signatories b ON b.search = a.search "
            "WHERE a.customer_id = ? AND b.customer_id <> a.customer_id UNION "
            "SELECT b.customer_id FROM specimens a JOIN specimens b ON b.image = a.image "
            "WHERE a.customer_id = ? AND b.customer_id <> a.customer_id LIMIT ?",
            (customer_id, customer_id, limit),
        )

    def cards(self, customer_id: str) -> list[Card]:
        sql = f"SELECT {columns_of(Card)} FROM cards WHERE customer_id = ? ORDER BY id"
        return [Card(**row) for row in self.store.query(sql, (customer_id,))]

    def add(self, tx: Transaction, name: str, account: str, keys: Sequence[str]) -> Customer:
        customer_id = tx.insert("customers", name=name, account=account, search=_search_text(name, keys))
        for key in keys:
            tx.insert("accounts", customer_id=customer_id, number=key)
        return Customer(customer_id, name, account)

    def add_account(self, tx: Transaction, customer_id: str, key: str) -> None:
        tx.insert("accounts", customer_id=customer_id, number=key)
        self.rename(tx, customer_id, self.get(customer_id).name)

    def rename(self, tx: Transaction, customer_id: str, name: str) -> None:
        tx.update("customers", customer_id, name=name, search=_search_text(name, self.accounts(customer_id)))

    def note_change(self, tx: Transaction, customer_id: str) -> None:
        tx.update("customers", customer_id, specimens_changed_at=tx.now)

    def set_phones(self, tx: Transaction, customer_id: str, phones: list[dict[str, str]]) -> None:
        tx.update("customers", customer_id, phones=phones)

    def add_signatory(self, tx: Transaction, customer_id: str, name: str, **terms: str | None) -> str:
        return tx.insert("signatories", customer_id=customer_id, name=name, search=folded(name), **terms)

    def update_signatory(self, tx: Transaction, signatory_id: str, **terms: str | None) -> None:
        tx.update("signatories", signatory_id, **terms)

    def add_card(self, tx: Transaction, customer_id: str, name: str, data: bytes) -> str:
        added = {"added_by": self.store.login, "added_at": tx.now}
        return tx.insert("cards", customer_id=customer_id, name=name, document=tx.put_blob(data), **added)

    def _select(self, clauses: str, parameters: list[Any]) -> list[Customer]:
        rows = self.store.query(f"SELECT {_COLUMNS} FROM customers c {clauses}", parameters)
        return [Customer(**row) for row in rows]
