"""All that one rater may see. The rating window and the packages get nothing else, so they cannot hint."""

from collections.abc import Callable
from dataclasses import dataclass

from sigdesk.language import ngettext, tr
from sigdesk.study.records import Answer, PairScore, Participant


@dataclass(frozen=True)
class Trial:
    """A pair without its truth. The images are PNG."""

    alias: str
    specimen: bytes
    questioned: bytes
    cleaned: bytes | None = None  # this and the score are for the assisted arm alone
    score: PairScore | None = None


@dataclass(frozen=True)
class Booklet:
    code: str
    assisted: bool
    consent: str  # this and the instructions are the evaluator's own, and may be empty
    instructions: str
    practice: list[Trial]
    trials: list[Trial]  # in the rater's own order, with the attention checks among them
    answered: frozenset[str]  # the aliases that were answered when the booklet was opened
    participant: Participant
    save: Callable[[str, Answer], object]  # both return once it is on disk
    save_participant: Callable[[Participant], object]

    @property
    def needs_consent(self) -> bool:
        return bool(self.consent) and not self.participant.consented_at

    def briefing(self) -> list[str]:
        """The paragraphs that the rater reads first, in the window and in a browser."""
        count = len(self.trials)
        size = ngettext("There is {} pair of signatures.", "There are {} pairs of signatures.", count)
        task = self.instructions or tr(
            "On the left is a specimen, and on the right a signature from a document, which may be faxed or "
            "lie under a stamp. Say whether one person wrote both. An imitation, however good, is by a "
            "different writer."
        )
        tool = tr(
            "Below them are a program's score and the questioned signature with any stamp taken away, which "
            "C shows at full size. Either can be wrong: the answer is yours."
        )
        keys = tr(
            "Press S for the same writer, and D for different writers. If you like, first press 1, 2 or 3 "
            "to say how sure you are. The wheel, + and − zoom, and Alt with an arrow pans."
        )
        pace = tr(
            "Work alone, at your own pace. Each answer is timed, saved at once and final, and you will not "
            "be told whether it was right. Esc takes a break."
        )
        return [f"{size.format(count)} {task}", *([tool] if self.assisted else []), keys, pace]


def spell_code(typed: str) -> str:
    """Spells a rater's code as the desk keeps it, however it was typed."""
    letters = "".join(filter(str.isalnum, typed)).upper()
    return f"{letters[:4]}-{letters[4:]}"
