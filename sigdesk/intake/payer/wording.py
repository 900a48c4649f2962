"""What the words beside an account say of its role.

Words count for the payer only when every one of them is understood, and against the payer at the first
hint: a question costs the operator a key, and a wrong customer could cost the bank the payment.
"""

import re
import unicodedata
from difflib import SequenceMatcher, get_close_matches
from typing import Literal

Role = Literal["payer", "payee", "unknown"]


def _any_of(choices: str) -> str:
    """OCR drops spaces freely, so labels are compared without them."""
    return "(?:" + "|".join(choice.strip().replace(" ", "") for choice in choices.split(",")) + ")"


# English, German, French, Spanish, Italian, Dutch and Turkish, without accents.
_PAYER = _any_of(
    """payer, payor, remitter, remitting, ordering, originator, originating, applicant, debtor, debited,
    debit, drawer, sender, sending, pay from, paying, transfer from, from, source, funding, by order of,
    transferor, auftraggeber, zahler, zahlungspflichtige[rn], belastungs, zu lasten, donneur d ordre,
    a debiter, debiteur, emetteur, ordenante, de cargo, ordinante, di addebito, opdrachtgever, van, gonderen,
    borclu"""
)
_PAYEE = _any_of(
    """payee, beneficiary, beneficiaries, recipient, receiver, receiving, creditor, credited, credit,
    pay to, transfer to, in favou?r of, destination, transferee, to, (?:zahlungs)?empfanger,
    begunstigte[rn]?, zu gunsten, beneficiaire, a crediter, beneficiario, de abono, begunstigde, naar,
    alici, lehtar, alacakli"""
)
_ACCOUNT = _any_of(
    "account, acct, acc, a c, [il1]ban, konto, kto, compte, cuenta, conto, rekening, hesabi, hesap"
)
_NUMBER = _any_of("number, num, no, nr, nummer, numero, numarasi, n")
# No word here may be two others joined (as "details" would be), or matching could take exponential time.
_FILLER = _any_of(
    """detail, information, info, data, customer, client, party, holder, name, address, section, part, step,
    full, company, your, our, my, the, of, and, or, to be, s, bank, current, savings, business, der, du,
    de, del, la, angaben, zum, inhaber, nom, titulaire, naam, nombre, nome, adi"""
)
# Long words in which one misread letter is forgiven. "Payer" and "payee" are not among them.
_MENDED = ("account", "number", "customer", "ordering", "beneficiary", "recipient", "debit", "credit")
_PLAIN = f"(?:{_ACCOUNT}|{_NUMBER}|{_FILLER})"
_CURRENT = r"(?:(?:current|savings|business|company|checking|euro?|usd|gbp|bank|main|personal|following) )*"
_NAMED = rf"{_CURRENT}(?:a c|{_ACCOUNT})(?: ?(?:with|the|held|you|{_ACCOUNT}|{_NUMBER}))* ?$"
_PAYER_SENTENCE = re.compile(
    r"\b(?:(?:from|debit|debiting|out of|drawn? on) ?(?:my|our|the)?|charge ?(?:my|our)"
    r"|(?:debit|debited|charge|charged) (?:\w+ ){0,4}to ?(?:my|our)"
    r"|(?:von|zu lasten) (?:mein|unser)e[ms]|belasten sie (?:mein|unser)|(?:de|debiter) (?:mon|notre)) ?"
    + _NAMED
)
_PAYEE_SENTENCE = re.compile(rf"\b(?:to|into|credit|crediting|favou?r of|auf) (?:\w+ ){{0,8}}{_NAMED}")
_DOUBT = re.compile(r"\b(?:not|never|nicht|instead|received|came|sent|paid|refund\w*|charges|fees?)\b")
_PAYEE_HINT = re.compile(
    rf"\b(?:{_PAYEE}|pay|into|favou?r|remit|send|supplier|vendor|intermediary)\b|benefi|payee"
)


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    plain = unicodedata.normalize("NFKD", text.replace("ı", "i").casefold())
    return " ".join(
        re.findall(r"[^\W_]+", "".join(sign for sign in plain if not unicodedata.combining(sign)))
    )


def has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", text))


def _squeezed(label: str) -> str:
    # A section's number or letter, and the field number of a SWIFT form, say nothing.
    label = re.sub(r"^\W*(?:[A-H]|[IVX]+)[.)]\s|\b\d{1,2}[A-K]?\b", " ", label)
    return "".join(map(_mended, fold(label[:80]).split()))


def _mended(word: str) -> str:
    return next(
        iter(get_close_matches(word, [one for one in _MENDED if len(one) >= len(word)], 1, 0.8)), word
    )


def label_role(text: str) -> Role | None:
    """The role that a heading or a field's label gives, such as "Ordering customer" or "Payee's IBAN"."""
    label = _squeezed(text)
    if re.fullmatch(f"{_PLAIN}*?{_PAYER}(?:{_PLAIN}|{_PAYER})*", label):
        return "payer"
    return "payee" if re.fullmatch(f"{_PLAIN}*?{_PAYEE}(?:{_PLAIN}|{_PAYEE})*", label) else None


def is_plain_label(text: str) -> bool:
    """A label that gives no role, such as "Name" or "Account no."."""
    return bool(re.fullmatch(f"{_PLAIN}+", _squeezed(text)))


def is_account_label(text: str) -> bool:
    return bool(re.fullmatch(f"{_PLAIN}*?{_ACCOUNT}(?:{_ACCOUNT}|{_NUMBER}|or)*", _squeezed(text)))


def before_account_label(text: str) -> str | None:
    """What precedes a closing "account no." or "IBAN"; None if the text ends otherwise."""
    label = re.search(rf"(?i)(?:\b(?:a/c|{_ACCOUNT})\W*(?:{_NUMBER}\W*)?)+$", text[-60:])
    return text[: len(text) - len(label.group())] if label else None


def sentence_role(lead: str) -> Role | None:
    """The role that the words running up to an account give, as in "please debit our account"."""
    words = fold(lead[-200:])
    if match := _PAYER_SENTENCE.search(words):
        return "unknown" if _DOUBT.search(" ".join(words[: match.start()].split()[-7:])) else "payer"
    return "payee" if _PAYEE_SENTENCE.search(words) else None


def hints_at_payee(text: str) -> bool:
    return bool(_PAYEE_HINT.search(fold(text)))


def heads_any_letter(label: str) -> bool:
    """An invoice is "from" its payee, as an order is from its payer."""
    return fold(label.partition(":")[0]) in ("from", "van", "sender", "gonderen", "emetteur")


def is_about_charges(text: str) -> bool:
    """In "Charges: payer" the word is an answer, not a heading."""
    return bool(re.search(r"charges|fees|costs|spesen|frais", fold(text)))


def shows_name(text: str, name: str) -> bool:
    """Whether the text holds the name, allowing for misread letters, word order and a missing "Ltd"."""
    line = fold(text).replace(" ", "")
    words = [word for word in fold(name).split() if len(word) > 3 and word != "limited"] or fold(name).split()
    found = sum(
        block.size
        for word in words
        for block in SequenceMatcher(None, line, word, autojunk=False).get_matching_blocks()
        if block.size >= min(3, len(word))
    )
    return bool(words) and found >= 0.75 * sum(map(len, words))
