"""Reads the label, the sentence and the heading of a number, to tell whether it is an account, and whose."""

import re
from dataclasses import dataclass

from sigdesk.intake.reading.cues import WORD, Cue
from sigdesk.intake.reading.numbers import PrintedNumber
from sigdesk.intake.reading.page import Page, Side, TextCell, side_of
from sigdesk.intake.reading.vocabulary import Kind

# Positive points speak for the payer, and negative ones for the payee.
# An account is the payer's once it has SURE in all.
SURE, LIKELY, HINT = 4, 2, 1
_DIRECTIONS: set[Kind] = {"payer", "payee", "debit", "from", "to", "their", "third"}
_OTHER_NUMBERS: set[Kind] = {
    "other_number",
    "reference",
    "own_reference",
    "purpose",
    "invoice",
    "amount",
    "total",
    "field",
}
_TELEPHONE = re.compile(r"0\d{2,4} \d{3,4} ?\d{3,4}")
_SWIFT_FIELD = re.compile(r":(5[02-79])[A-K]?: */?$")


@dataclass(frozen=True)
class Wording:
    said: int  # the points from its own label or sentence
    label: TextCell | None = None  # if the label has a cell of its own
    heading: Side | None = None
    is_aside: bool = False  # it is an intermediary's, an old one, or one that must not be used

    @property
    def points(self) -> int:
        """The points of the label and the heading together. Where the two agree, they count once."""
        under = {"payer": LIKELY, "payee": -LIKELY - HINT}.get(self.heading or "", 0)
        if abs(self.said) < SURE and self.said * under < 0:
            return self.said + under
        return max(self.said, under, key=abs)


def read_wording(page: Page, cell: TextCell, number: PrintedNumber, is_customers: bool) -> Wording | None:
    """What the words around a number say of it, or None if they show that it is no account."""
    before = cell.text[: number.start]
    if field := _SWIFT_FIELD.search(before):
        said = {"50": SURE, "59": -SURE}.get(field[1], 0)
        return Wording(said, is_aside=not said)
    clause = _Clause(cell, number)
    label = None if WORD.search(before) else page.label(cell)
    is_field = label or (re.fullmatch(r"[^:\d,]{1,45}:[ /]*", before) and len(before.split()) < 6)
    kinds = label.kinds_in(0, len(label.text)) if label else [cue.kind for cue in clause.lead]
    called = set(kinds) if is_field else clause.last_word()
    said = _label_points(called, number) if is_field else clause.points()
    if (behind := clause.points_behind()) is not None:
        said = behind
    if label and len(page.rows[label.row]) == 1 and "own" in kinds:
        said = min(said, LIKELY)  # after "please debit my account:" may come the payee's details
    heading = page.heading(cell, number.text) if is_field or not cell.is_prose else None
    side = heading.side if heading else None
    if side == "payee" and "own" in called:
        side = None  # "our account" ends the payee's section
    is_aside = clause.sets_aside(kinds, said) or (side == "third" and abs(said) < SURE)
    wording = Wording(said, label, side, is_aside or cell.text.lstrip().startswith(">"))  # ">" quotes a mail
    if number.iban or "account" in called or any(cue.kind.endswith("_behind") for cue in clause.trail[:2]):
        return wording
    if called & _OTHER_NUMBERS or cell.text.startswith("@", number.end):
        return None
    if not is_customers and _TELEPHONE.fullmatch(cell.text, number.start, number.end):
        return None
    is_marked = wording.points <= -LIKELY or any(other.money for other in page.rows[cell.row])
    is_bare = (
        not cell.unknown_words(0, number.start)
        or "account" in kinds
        or (said == -SURE and "pay" in cell.kinds)
        or before.endswith(("(", ", ", "- "))
    )
    return (
        wording if is_customers or said == SURE or (is_marked and is_bare and len(number.text) >= 8) else None
    )


def _label_points(kinds: set[Kind], number: PrintedNumber) -> int:
    side = side_of(kinds)
    is_account = number.iban or "account" in kinds
    if side == "payer" and "bank" in kinds:
        return LIKELY if "account" in kinds else 0  # the payer's bank has accounts of its own
    if kinds & {"payer", "payee", "debit"} or "account" in kinds:
        points = SURE
    else:
        points = LIKELY if is_account or "their" in kinds else HINT  # a fax is "from" a telephone number
    if side in ("payer", "payee"):
        return points if side == "payer" else -points
    return LIKELY if kinds & {"own", "holder"} and is_account and not kinds & _DIRECTIONS else 0


class _Clause:
    """The words around a number, as far as its sentence or the next number."""

    def __init__(self, cell: TextCell, number: PrintedNumber) -> None:
        self._cell, self._number = cell, number
        self._start, end = cell.sentence(number.start)
        earlier = [other.end for other in cell.long_numbers if self._start <= other.end <= number.start]
        later = [other.start for other in cell.long_numbers if number.end <= other.start <= end]
        self.lead = cell.cues_in(max(earlier, default=self._start), number.start)
        self.trail = cell.cues_in(number.end, min(later, default=end))

    def last_word(self) -> set[Kind]:
        """What the number is called, if the last known word is close before it."""
        cell, start = self._cell, self._number.start
        return {
            cue.kind
            for cue in self.lead[-1:]
            if cell.unknown_words(cue.end, start) <= 3 and not re.search(r"\d\d", cell.text[cue.end : start])
        }

    def points(self) -> int:
        """The points from the nearest "from" or "to", which is sure only right before the account."""
        directions = [cue for cue in self.lead if cue.kind in _DIRECTIONS and self._points_to_the_number(cue)]
        is_own = any(cue.kind == "own" and self._is_direct(cue) for cue in self.lead)
        if not directions:
            return LIKELY if is_own else -LIKELY if self._pays_a_name() else 0
        cue = directions[-1]
        is_direct = self._is_direct(cue)
        verbs = [
            earlier.kind
            for earlier in self.lead
            if earlier.end <= cue.start and earlier.kind in ("debit", "account", "pay")
        ]
        if cue.kind == "to" and is_direct and verbs[-1:] == ["debit"]:  # "charge the amount to our account"
            return SURE
        if cue.kind in ("payer", "debit", "from"):
            is_named = self._number.iban or "account" in self._cell.kinds_in(cue.start, self._number.start)
            is_order = bool(self._cell.kinds & {"pay", "debit", "payer"})  # a fax is "from" a number too
            return SURE if is_direct and is_named else LIKELY if is_direct and is_order else HINT
        if is_direct:
            return -SURE
        return HINT if is_own else -LIKELY - HINT  # "pay to Quay Bakeries; our account is"

    def points_behind(self) -> int | None:
        """The points from the words after the number, or None if those decide nothing."""
        cell, end = self._cell, self._number.end
        if label := re.match(r" ?\([^)]{1,30}\)| [^\d.:]{1,20}$", cell.text[end:]):
            kinds = set(cell.kinds_in(end, end + label.end()))
            if kinds & {"payer", "payee"} and not cell.unknown_words(end, end + label.end()):
                # Without brackets, it may as well be the label of an empty field that follows.
                return _label_points(kinds, self._number) if "(" in label[0] else 0
        for cue in self.trail[:3]:
            if cue.kind.endswith("_behind") and cell.unknown_words(end, cue.start) <= 2:
                return SURE if cue.kind == "payer_behind" else -SURE
        return None

    def sets_aside(self, kinds: list[Kind], said: int) -> bool:
        """Whether the account is neither party's. `kinds` are the words that lead up to the number."""
        cell, number = self._cell, self._number
        if "negation" in kinds or "third" in kinds[-3:]:
            return True
        is_conditional = re.match(r"(?i)if\b|should\b", cell.text[self._start :])
        # "Debit the amount and your fees to" is about more than the fees.
        pays_fees = "fee" in kinds[-4:] and not {"amount", "pay"} & set(kinds)
        is_for_fees = [cue.kind for cue in self.trail[:1]] == ["fee"] and re.match(
            r" (?:with|for) ", cell.text[number.end :]
        )
        is_past = "past" in cell.kinds_in(self._start, number.start)
        return said >= 0 and bool(is_past or is_conditional or pays_fees or is_for_fees)

    def _pays_a_name(self) -> bool:
        """Whether a name follows "pay", as in "pay Quay Bakeries, account"."""
        return any(
            cue.kind == "pay" and re.match(r" [A-Z][a-z]", self._cell.text[cue.end :]) for cue in self.lead
        )

    def _points_to_the_number(self, cue: Cue) -> bool:
        """Whether the cue gives a direction. "To" also precedes verbs, and "von" or "van" names."""
        cell = self._cell
        following = next((other for other in self.lead if other.start >= cue.end), None)
        if cue.kind not in ("to", "from") or not WORD.search(cell.text, cue.end, self._number.start):
            return True
        unknown = cell.unknown_words(cue.end, following.start if following else self._number.start)
        if cue.kind == "to":
            is_verb = following and not unknown and following.kind in ("pay", "debit")
            return not is_verb and (
                not unknown or bool(re.match(r":? (?:\w{1,3} )?[A-Z]", cell.text[cue.end :]))
            )
        if not following or following.kind not in ("own", "account", "holder"):
            return False
        return unknown <= 1 and not re.search(r"[,\d]", cell.text[cue.end : following.start])

    def _is_direct(self, cue: Cue) -> bool:
        """Whether nothing but words for the account stands between the cue and the number."""
        cell, start = self._cell, self._number.start
        between = re.sub(r"(?i),? \(?sort code:? [\d -]{6,8}[,)]*", "", cell.text[cue.end : start])
        return (
            not re.search(r"[,;]|\d{3}", between)
            and set(cell.kinds_in(cue.end, start)) <= {"own", "account", "holder", "bank", "other_number"}
            and cell.unknown_words(cue.end, start) <= 2
        )
