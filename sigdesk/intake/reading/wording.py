"""What the words beside an account say of its role.

Words count for the payer only when every one of them is understood, and against the payer at the first
hint: a question costs the operator a key, and a wrong customer could cost the bank the payment.
"""

import re
from difflib import SequenceMatcher, get_close_matches
from typing import Literal

from sigdesk.desk.rules.names import folded

Role = Literal["payer", "payee", "unknown"]


def _any_of(choices: str) -> str:
    """OCR drops spaces freely, so labels are compared without them."""
    return "(?:" + "|".join(choice.strip().replace(" ", "") for choice in choices.split(",")) + ")"


# Dutch, English, French, German, Italian, Polish, Portuguese, Spanish, Swedish and Turkish, without accents.
# These words are also used for whoever writes: an invoice is "from" its payee, as an order is from its payer.
_WRITER = _any_of("from, sender, originator, applicant, source, paying, debit, van, fran, gonderen, emetteur")
_PAYER = _any_of(
    f"""{_WRITER}, payer, payor, remitter, remitting, ordering, originating, debtor, debited, to debit,
    drawer, dr(?=ac), sending, pay from, transfer from, funding, by order of, transferor, auftraggeber,
    zahler, zahlungspflichtige[rn], belastungs, zu lasten, donneur d ordre, a debiter, debiteur, ordenante,
    de cargo, origen, a debitar, ordinante, di addebito, opdrachtgever, zleceniodawc[ay], borclu"""
)
_PAYEE = _any_of(
    """payee, beneficiary, beneficiaries, recipient, receiver, receiving, creditor, credited, credit,
    cr(?=ac), pay to, transfer to, in favou?r of, destination, transferee, to, (?:zahlungs)?empfanger,
    begunstigte[rn]?, zu gunsten, beneficiaire, a crediter, beneficiario, de abono, destino, a creditar,
    begunstigde, naar, odbiorc[ay], till, mottagare, alici, lehtar, alacakli"""
)
_ACCOUNT = _any_of(
    """account, acct, acc, a c, [il1]ban, konto, kto, compte, cuenta, conto, conta, rekening, rachun(?:ek|ku),
    hesabi, hesap"""
)
_NUMBER = _any_of("number, num, no, nr, nummer, numero, numarasi, n")
# No word here may be two others joined (as "details" would be), or matching could take exponential time.
_FILLER = _any_of(
    """detail, information, info, data, customer, client, party, holder, name, address, section, part, step,
    full, company, your, our, my, the, of, and, or, to be, s, bank, current, savings, business, der, du,
    de, del, la, angaben, zum, inhaber, vorname, firma, ort, nom, titulaire, naam, nombre, nome, nazwa,
    adi, sort code"""
)
# Long words in which one misread letter is forgiven. "Payer" and "payee" are not among them.
_MENDED = ("account", "number", "customer", "ordering", "beneficiary", "recipient", "debit", "credit")
_PLAIN = f"(?:{_ACCOUNT}|{_NUMBER}|{_FILLER})"
_CURRENT = r"(?:(?:current|savings|business|company|checking|euro?|usd|gbp|bank|main|personal|following) )*"
_NAMED = rf"{_CURRENT}(?:a c|{_ACCOUNT})(?: ?(?:with|the|held|you|{_ACCOUNT}|{_NUMBER}))* ?$"
_OWN_ACCOUNT_SENTENCE = re.compile(
    r"\b(?:(?:from|debit|debiting|debit of|out of|drawn? on|charge) ?(?:my|our)"
    r"|(?:debit|debited|charge|charged) (?:\w+ ){0,4}to ?(?:my|our)"
    r"|(?:von|zu lasten) (?:mein|unser)e[ms]|belasten sie (?:mein|unser)|(?<!gunste )van (?:mijn|onze)"
    r"|(?:debit de|debiter|depuis|partir de|virer (?:\w+ ){0,3}(?<!credit )(?<!faveur )de) (?:mon|notre)"
    r"|(?:cargo a|desde) (?:mi|nuestra)|addebitare (?:il|sul) (?:mio|nostro)) ?" + _NAMED
)
# Without "my" or "our", the account could be anyone's, unless the bank is told to pay from it.
_ANY_ACCOUNT_SENTENCE = re.compile(rf"\b(?:from|debit|debiting|out of|drawn? on) ?(?:the)? ?{_NAMED}")
_INSTRUCTION = re.compile(
    r"(?:^|\b(?:please|kindly|hereby|you|to|and) ?)"
    r"(?:pay|transfer|remit|wire|send|withdraw|debit|arrange|make|effect|execute|process)\b"
)
_PAYEE_SENTENCE = re.compile(
    rf"\b(?:to|into|credit|crediting|favou?r|faveur|gunste|auf|naar) (?:\w+ ){{0,8}}{_NAMED}"
)
_DOUBT = re.compile(
    r"\b(?:not|don t|never|no longer|stop|cancel|instead|rather|if|unless|was|were|back|return|reverse"
    r"|collect|received|came|sent|paid|refund\w*|charges|fees?|nicht|keine?|pas|niet|geen|non)\b"
)
_ONLY_CHARGES = re.compile(r"(?:for|with) (?:the |all |any |your )*(?:charges|fees?|costs)\b(?! and)")
_ASKS_FOR_MONEY = re.compile(
    r"(?:tax |pro ?forma )?(?:invoice|rechnung|facture|factuur|factura|fattura)\b|(?:sepa )?direct debit"
    r"|(?:sepa )?lastschrift|request (?:for payment|to pay)|payment reminder"
)
_EARLIER_PAYMENT = re.compile(
    r"refund|return of|recall|reversal|ruck(?:uberweisung|zahlung)|remboursement|credit (?:advice|note)"
    r"|statement of account|(?:account|bank) statement|kontoauszug"
)
_PAYEE_HINT = re.compile(
    rf"\b(?:{_PAYEE}|pay|into|favou?r|remit|send|supplier|vendor|intermediary)\b|benefi|payee"
)


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", folded(text)))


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
        # The payer's bank has accounts of its own, and a customer's number is no account's.
        is_number = re.search("(?:number|nummer|no|nr)$", label) and not mentions_account(text)
        return None if is_number or re.search("ingbank|bank$", label) else "payer"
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
    words = fold(re.split(r"(?<=[a-z]{4})[.!?] +(?=[A-Z][a-z]+ )", lead[-300:])[-1])
    if match := _OWN_ACCOUNT_SENTENCE.search(words):
        nearby = " ".join(words[: match.start()].split()[-7:])
        return "unknown" if _DOUBT.search(nearby) or re.search(r"\b(?:not|never)\b", words) else "payer"
    if _ANY_ACCOUNT_SENTENCE.search(words):
        return "payer" if _INSTRUCTION.search(words) and not _DOUBT.search(words) else "unknown"
    return "payee" if _PAYEE_SENTENCE.search(words) else None


def runs_on(lead: str) -> bool:
    """Whether the number continues the sentence. After "debit my account. IBAN:" it may be the payee's."""
    return not re.search(rf"(?i){_ACCOUNT}\s*[.,;:]\s*{_ACCOUNT}\W*(?:{_NUMBER}\W*)?$", lead[-60:])


def pays_only_charges(rest: str) -> bool:
    """By the words after an account, as in "debit account 123 with the fees"."""
    return bool(_ONLY_CHARGES.match(fold(rest)))


def hints_at_payee(text: str) -> bool:
    return bool(_PAYEE_HINT.search(fold(text)))


def mentions_account(label: str) -> bool:
    return bool(re.search(_ACCOUNT, _squeezed(label)))


def names_the_writer(label: str) -> bool:
    """Whether a label, such as "From" or "Applicant", means the payer only on a payment order."""
    return bool(re.fullmatch(f"{_FILLER}*?{_WRITER}{_FILLER}*", _squeezed(re.split(r":|\d{4}", label)[0])))


def asks_for_money(title: str) -> bool:
    return bool(_ASKS_FOR_MONEY.match(fold(title)))


def gives_terms(text: str) -> bool:
    return bool(re.search(r"\b(?:payable (?:in|within|by)|amount due|bill to|zahlbar)\b", fold(text)))


def is_about_an_earlier_payment(title: str) -> bool:
    return bool(_EARLIER_PAYMENT.match(fold(title)))


def is_about_charges(text: str) -> bool:
    """In "Charges: payer" the word is an answer, not a heading."""
    return bool(re.search(r"charges|fees|costs|spesen|frais", fold(text)))


def shows_name(text: str, name: str) -> bool:
    """Whether the text holds the name, allowing for misread letters, word order and a missing "Ltd"."""
    line = fold(text).replace(" ", "")
    words = [word for word in fold(name).split() if len(word) > 3 and word != "limited"] or fold(name).split()
    found = {word: _letters_found(word, line) for word in words}
    # Names such as Goldson and Goldley share most of their letters.
    is_another = any(count < 0.66 * len(word) for word, count in found.items() if len(word) > 5)
    return bool(found) and not is_another and sum(found.values()) >= 0.75 * sum(map(len, found))


def _letters_found(word: str, line: str) -> int:
    blocks = SequenceMatcher(None, line, word, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(3, len(word)))


def is_just_name(text: str, name: str) -> bool:
    """With no room for a second name."""
    return shows_name(text, name) and len(fold(text)) <= len(fold(name)) + 5
