"""Customers, their accounts and their signatories."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sigdesk.desk.errors import DeskError, NotFound
from sigdesk.desk.part import Part, contains
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.table import marks
from sigdesk.store.transaction import Transaction

MAX_NAME = 300
MAX_ACCOUNT = 64
_COLUMNS = "c.id, c.name, c.account, c.signatures_needed"
# Letters whose plain form Unicode does not give, since the mark is part of the letter.
_PLAIN = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "’": "'"})


@dataclass(frozen=True)
class Customer:
    id: str
    name: str
    account: str  # the main one, as it was typed
    signatures_needed: int  # 1: any one signatory; 2: two jointly


@dataclass(frozen=True)
class Signatory:
    id: str
    customer_id: str
    name: str


def account_key(account: str) -> str:
    """An account number as it is compared: without spaces or punctuation, in upper case."""
    kept = filter(str.isalnum, unicodedata.normalize("NFKC", account).upper())
    return "".join(str(int(letter)) if letter.isdecimal() else letter for letter in kept)


def folded(text: str) -> str:
    """Text as it is searched: without case or accents."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).casefold().translate(_PLAIN)
    return " ".join(
        "".join(one for one in letters if one.isprintable() and not unicodedata.combining(one)).split()
    )


def search_patterns(text: str) -> tuple[str, str | None]:
    """For `LIKE` on a customer's `search`: the text as a name, and as an account if that is different."""
    name = folded(text) or text
    key = account_key(text).lower() if any(map(str.isdecimal, text)) else name
    return contains(name), None if key == name else contains(key)


def checked_name(name: str, whose: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise DeskError(tr("a {}'s name must have from 1 to {} characters").format(whose, MAX_NAME))
    return name


def check_signatures_needed(count: int) -> None:
    if count not in (1, 2):
        raise DeskError(tr("an order needs any one signatory (1) or two jointly (2)"))


def _search_text(name: str, keys: Sequence[str]) -> str:
    return " ".join([folded(name), *map(str.lower, keys)])


class Customers(Part):
    def add(
        self, name: str, account: str, *, other_accounts: Sequence[str] = (), signatures_needed: int = 1
    ) -> Customer:
        name = checked_name(name, "customer")
        check_signatures_needed(signatures_needed)
        with self.desk.write(Permission.ENROL) as tx:
            keys = self._free_keys([account, *other_accounts])
            values = {"name": name, "account": account.strip(), "signatures_needed": signatures_needed}
            customer_id = tx.insert("customers", search=_search_text(name, keys), **values)
            self._insert_accounts(tx, customer_id, keys)
            tx.log("customer.add", customer_id)
        return Customer(customer_id, name, account.strip(), signatures_needed)

    def add_account(self, customer_id: str, account: str) -> bool:
        """A further number or IBAN. True if done, false if it waits for a second person.

        The customer's specimens then sign for that account, so it is approved as a change of specimens is.
        """
        with self.desk.write(Permission.ENROL) as tx:
            (key,) = self._free_keys([account])
            summary = tr("Add the account {} to {}").format(key, self.get(customer_id).name)
            approvals = self.desk.approvals
            if any((one.subject, one.summary) == (customer_id, summary) for one in approvals.waiting()):
                return False
            return approvals.request(tx, "specimens", customer_id, summary, customer_id, account=key)

    def apply_account(self, tx: Transaction, customer_id: str, account: str) -> None:
        """Carries out `add_account`, once `Approvals` lets it through."""
        tx.lock(customer_id)
        self._insert_accounts(tx, customer_id, self._free_keys([account]))
        search = _search_text(self.get(customer_id).name, self.accounts(customer_id))
        tx.update("customers", customer_id, search=search, specimens_changed_at=tx.now)
        tx.log("customer.account", customer_id)

    def rename(self, customer_id: str, name: str) -> None:
        name = checked_name(name, "customer")
        with self.desk.write(Permission.ENROL) as tx:
            search = _search_text(name, self.accounts(customer_id))
            tx.update("customers", customer_id, name=name, search=search)
            tx.log("customer.rename", customer_id)

    def get(self, customer_id: str) -> Customer:
        found = self._select("WHERE c.id = ?", [customer_id])
        if not found:
            raise NotFound(tr("that customer is not on this desk"))
        return found[0]

    def accounts(self, customer_id: str) -> list[str]:
        return self.store.column(
            "SELECT number FROM accounts WHERE customer_id = ? ORDER BY id", (customer_id,)
        )

    def by_account(self, account: str) -> Customer | None:
        return self.by_accounts([account]).get(account)

    def by_accounts(self, accounts: Iterable[str]) -> dict[str, Customer]:
        """The owners of those that are known, under the spelling that was given."""
        self.desk.require(Permission.READ)
        keys = {account: account_key(account) for account in accounts}
        owners = self._owners(list(set(keys.values())))
        return {account: owners[key] for account, key in keys.items() if key in owners}

    def count(self) -> int:
        return self.store.value("SELECT count(*) FROM customers")

    def search(self, text: str, limit: int = 50) -> list[Customer]:
        """Each word is any part of the name or an account. Whole accounts and names' starts come first."""
        text = text[:MAX_NAME]
        exact, start = self.by_accounts([text]).values(), folded(text)
        found = self._select(
            "WHERE search >= ? AND search < ? ORDER BY search LIMIT ?", [start, start + "\U0010ffff", limit]
        )
        if len(found) < limit:
            words = start.split() or [""]
            every_word = " AND ".join(["search LIKE ? ESCAPE '!'"] * len(words))
            found += self._select(
                f"WHERE ({every_word}) OR search LIKE ? ESCAPE '!' ORDER BY search LIMIT ?",
                [*map(contains, words), search_patterns(text)[1], limit],
            )
        return list(dict.fromkeys([*exact, *found]))[:limit]

    def signatories(self, customer_id: str) -> list[Signatory]:
        sql = "SELECT id, customer_id, name FROM signatories WHERE customer_id = ? ORDER BY id"
        return [Signatory(**row) for row in self.store.query(sql, (customer_id,))]

    def find_signatory(self, customer_id: str, name: str) -> Signatory | None:
        wanted = name.casefold().split()
        return next(
            (one for one in self.signatories(customer_id) if one.name.casefold().split() == wanted), None
        )

    def signatory_named(self, tx: Transaction, customer_id: str, name: str) -> str:
        """The id of the customer's signatory of that name, who is added if new."""
        known = self.find_signatory(customer_id, name)
        return (
            known.id
            if known
            else tx.insert("signatories", customer_id=customer_id, name=checked_name(name, "signatory"))
        )

    def _free_keys(self, accounts: Sequence[str]) -> list[str]:
        keys = list(dict.fromkeys(map(account_key, accounts)))
        if not all(0 < len(key) <= MAX_ACCOUNT for key in keys):
            raise DeskError(
                tr("an account number must have from 1 to {} letters and digits").format(MAX_ACCOUNT)
            )
        for key, owner in self._owners(keys).items():
            raise DeskError(tr("the account {} belongs to {} already").format(key, owner.name))
        return keys

    def _insert_accounts(self, tx: Transaction, customer_id: str, keys: Sequence[str]) -> None:
        for key in keys:
            tx.insert("accounts", customer_id=customer_id, number=key)
        self.desk.preparations.outdate_unidentified(tx)

    def _owners(self, keys: list[str]) -> dict[str, Customer]:
        sql = f"SELECT a.number, {_COLUMNS} FROM accounts a JOIN customers c ON c.id = a.customer_id"
        rows = self.store.query(f"{sql} WHERE a.number IN ({marks(keys)})", keys)
        return {row["number"]: Customer(*list(row.values())[1:]) for row in rows}

    def _select(self, clauses: str, parameters: list) -> list[Customer]:
        return [
            Customer(**row)
            for row in self.store.query(f"SELECT {_COLUMNS} FROM customers c {clauses}", parameters)
        ]
