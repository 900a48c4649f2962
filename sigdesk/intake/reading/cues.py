"""Finds the vocabulary's words in text, in spite of lost spaces, compounds and a misread letter."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sigdesk.desk.rules.names import folded
from sigdesk.intake.reading.vocabulary import VOCABULARY, Kind

WORD = re.compile(r"[^\W\d_]+")
_LONGEST_PHRASE = 4  # words
_SHORT_WORD = 4  # letters. A word this short means different things in different languages.
_SHORTEST_CORRECTED = 7  # letters. Shorter words are too alike: "payer" and "payee" differ in one.


@dataclass(frozen=True)
class Cue:
    """A word or a phrase of the vocabulary, and where it stands in a text."""

    kind: Kind
    start: int
    end: int
    is_guess: bool = False  # a part of a compound, or a word with one letter corrected


@lru_cache(maxsize=20_000)
def fold(word: str) -> str:
    """Reduces a word to its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, folded(word)))


@cache
def _phrases(language: str) -> dict[str, Kind]:
    return {fold(phrase): kind for kind, text in VOCABULARY[language].items() for phrase in text.split(",")}


def page_language(texts: Iterable[str]) -> str:
    words = {fold(word) for text in texts for word in WORD.findall(text) if len(word) > _SHORT_WORD}
    hits = Counter({language: len(words & _phrases(language).keys()) for language in VOCABULARY})
    return hits.most_common(1)[0][0]


@cache
def _known(language: str) -> dict[str, Kind]:
    """The phrases that count on a page: long ones of any language, and short ones of its own or English."""
    every = {phrase: kind for other in VOCABULARY for phrase, kind in _phrases(other).items()}
    shared = {phrase: kind for phrase, kind in every.items() if len(phrase) > 3 or kind == "other_number"}
    return shared | _phrases("en") | _phrases(language)


def _with_a_letter_lost(word: str) -> list[str]:
    return [word, *(word[:place] + word[place + 1 :] for place in range(len(word)))]


@cache
def _misspellings() -> dict[str, Kind]:
    """The labels with one letter left out, by which a label with one wrong letter is recognised."""
    # Only these kinds are corrected. Taking a name for any other cue would cost more than a lost label.
    corrected = (
        "payer",
        "payee",
        "account",
        "amount",
        "reference",
        "currency",
        "holder",
        "fee",
        "cancelled",
        "filler",
    )
    return {
        spelling: kind
        for phrase, kind in _known("en").items()
        if len(phrase) >= _SHORTEST_CORRECTED - (kind == "amount") and kind in corrected
        for spelling in _with_a_letter_lost(phrase)
    }


def find_cues(text: str, language: str) -> list[Cue]:
    words = list(WORD.finditer(text))
    known, cues, place = _known(language), [], 0
    while place < len(words):
        count = 1
        for size in range(min(_LONGEST_PHRASE, len(words) - place), 0, -1):
            start, end = words[place].start(), words[place + size - 1].end()
            if not re.search(r"[\d,:;(]", text[start:end]) and (kind := known.get(fold(text[start:end]))):
                cues.append(Cue(kind, start, end))
                count = size
                break
        else:
            cues += _guessed_cues(words[place], language)
        place += count
    return cues


def _guessed_cues(word: re.Match[str], language: str) -> Iterator[Cue]:
    start = word.start()
    for kind, length in _parts(fold(word.group()), language):
        yield Cue(kind, start, min(start + length, word.end()), is_guess=True)
        start = min(start + length, word.end() - 1)


@lru_cache(maxsize=20_000)
def _parts(word: str, language: str) -> tuple[tuple[Kind, int], ...]:
    """The kinds and lengths of an unknown word's parts, if it is a compound or a misspelling."""
    if not _SHORT_WORD < len(word) < 40:
        return ()
    if kind := _known(language).get(word.replace("l", "i")):  # a fax closes the gap under an i's dot
        return ((kind, len(word)),)
    parts = _split(word, _known(language))
    if parts and max(length for _, length in parts) > _SHORT_WORD:
        return parts
    kinds = {kind for spelling in _with_a_letter_lost(word) if (kind := _misspellings().get(spelling))}
    return ((kinds.pop(), len(word)),) if len(word) > 5 and len(kinds) == 1 else ()


def _split(word: str, known: dict[str, Kind]) -> tuple[tuple[Kind, int], ...]:
    """Splits a compound into known words, longest first. An "s" may join two, as in "Zahlungsempfänger"."""
    best: dict[int, tuple[tuple[Kind, int], ...]] = {len(word): ()}
    for start in reversed(range(len(word))):
        for end in range(len(word), start, -1):
            part = word[start:end]
            if end in best and part in known and (len(part) > 1 or (part == "s" and start)):
                best[start] = ((known[part], len(part)), *best[end])
                break
    return best.get(0, ())
