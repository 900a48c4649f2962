"""Reads an amount that is written in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from sigdesk.intake.reading.cues import WORD, fold

# For each language: 1 to 19, the tens from 20, and then other words with their values. "/" means "or".
_NUMBERS = {
    "en": """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred=100
        thousand=1000 lakh/lakhs/lac/lacs=100000 million=1000000 crore/crores=10000000 billion=1000000000
        zero/no/nil=0 and=+""",
    "de": """ein/eins/eine zwei/zwo drei vier funf/fuenf sechs sieben acht neun zehn elf zwolf/zwoelf dreizehn
        vierzehn funfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreissig vierzig funfzig sechzig siebzig
        achtzig neunzig hundert=100 tausend=1000 million/millionen=1000000 null=0 und=+""",
    "fr": """un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize
        dixsept dixhuit dixneuf vingt trente quarante cinquante soixante septante huitante nonante
        quatrevingt/quatrevingts=80 cent/cents=100 mille/mil=1000 million/millions=1000000 zero=0 et/d=+""",
    "es": """un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
        dieciseis diecisiete dieciocho diecinueve veinte/veinti treinta cuarenta cincuenta sesenta setenta
        ochenta noventa cien/ciento/cientos/cientas=100 quinientos/quinientas=500 setecientos/setecientas=700
        novecientos/novecientas=900 mil=1000 millon/millones=1000000 cero=0 y/de=+""",
    "it": """un/uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici
        quindici sedici diciassette diciotto diciannove venti/vent trenta/trent quaranta/quarant
        cinquanta/cinquant sessanta/sessant settanta/settant ottanta/ottant novanta/novant cento/cent=100
        mille/mila=1000 milione/milioni=1000000 zero=0 e/di=+""",
    "nl": """een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien zestien
        zeventien achttien negentien twintig dertig veertig vijftig zestig zeventig tachtig negentig
        honderd=100 duizend=1000 miljoen=1000000 nul=0 en=+""",
    "pt": """um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze
        quinze dezasseis/dezesseis dezassete/dezessete dezoito dezanove/dezenove vinte trinta quarenta
        cinquenta sessenta setenta oitenta noventa cem/cento/centos/centas=100 duzentos/duzentas=200
        trezentos/trezentas=300 quinhentos/quinhentas=500 mil=1000 milhao/milhoes=1000000 zero=0 e/de=+""",
    "pl": """jeden dwa/dwie trzy cztery piec szesc siedem osiem dziewiec dziesiec jedenascie dwanascie
        trzynascie czternascie pietnascie szesnascie siedemnascie osiemnascie dziewietnascie dwadziescia
        trzydziesci czterdziesci piecdziesiat szescdziesiat siedemdziesiat osiemdziesiat dziewiecdziesiat
        sto/sta/set=100 dwiescie=200 tysiac/tysiace/tysiecy=1000 milion/miliony/milionow=1000000 zero=0
        i=+""",
    "sv": """en/ett/et tva tre fyra fem sex sju atta nio tio elva tolv tretton fjorton femton sexton sjutton
        arton nitton tjugo trettio fyrtio/fortio femtio sextio sjuttio attio/attatio nittio hundra=100
        tusen=1000 miljon/miljoner=1000000 noll=0 och=+""",
    "tr": """bir iki uc dort bes alti yedi sekiz dokuz on onbir oniki onuc ondort onbes onalti onyedi onsekiz
        ondokuz yirmi otuz kirk elli altmis yetmis seksen doksan yuz=100 bin=1000 milyon=1000000 sifir=0""",
}
_UNITS = """euro euros eur pound pounds sterling gbp dollar dollars usdollars usd franc francs franken chf
    rupees kronor sek zloty zlote zlotych zl pln turk lirasi lira tl reais"""
_HUNDREDTHS = """pence penny p cent cents centime centimes centimo centimos centesimi centavos rappen paise
    ore grosz grosze groszy gr kurus kr"""
_POINTS = "point komma virgule con virgola virgula"
_ENDINGS = "only exactly even"
_FRACTION = re.compile(r"\W{0,3}(?:(\d\d?|no|xx) ?/ ?100|(?<=/)(\d\d)\b|(\d\d?) ?(?=[^\W\d]))", re.IGNORECASE)
_JOIN, _UNIT, _HUNDREDTH, _END = -1, -2, -3, -4


@dataclass(frozen=True)
class Spelt:
    """An amount in words, and where it stands in a text."""

    start: int
    end: int
    value: Decimal
    closed: bool  # It ends in a currency, a fraction or "only", so no further word can be missing.


@cache
def _values(language: str) -> dict[str, int]:
    values = dict.fromkeys(_HUNDREDTHS.split(), _HUNDREDTH) | dict.fromkeys(_ENDINGS.split(), _END)
    values |= dict.fromkeys([*_UNITS.split(), *_POINTS.split()], _UNIT)
    counted = iter([*range(1, 20), *range(20, 100, 10)])
    for entry in _NUMBERS[language].split():
        spellings, _, value = entry.partition("=")
        number = _JOIN if value == "+" else int(value) if value else next(counted)
        values |= dict.fromkeys(spellings.split("/"), number)
    return values


def find_spelt(text: str, language: str) -> list[Spelt]:
    """Finds the amounts that are written out in the page's language, or else in English."""
    return list(_find(text, language)) or (list(_find(text, "en")) if language != "en" else [])


def _find(text: str, language: str) -> Iterator[Spelt]:
    run: list[re.Match[str]] = []
    for word in [*WORD.finditer(text), None]:
        parts = _parts(fold(word.group()), language) if word else ()
        if run and not (word and parts and re.fullmatch(r"[\s,-]*", text[run[-1].end() : word.start()])):
            # "Quatre-vingt" is one number in two words, so the run is split afresh as a whole.
            numbers = _parts("".join(fold(part.group()) for part in run), language)
            if spelt := _amount(numbers, text, run[0].start(), run[-1].end()):
                yield spelt
            run = []
        if word and parts and (run or max(parts) > 0):
            run.append(word)


def _parts(letters: str, language: str) -> tuple[int, ...]:
    """The values of the number words that the letters are made of; none if anything else is among them."""
    values = _values(language)
    best: dict[int, tuple[int, ...]] = {len(letters): ()}
    for start in reversed(range(len(letters) if len(letters) < 250 else 0)):
        for end in range(min(start + 16, len(letters)), start, -1):
            if end in best and letters[start:end] in values:
                best[start] = (values[letters[start:end]], *best[end])
                break
    return best.get(0, ())


def _amount(numbers: tuple[int, ...], text: str, start: int, end: int) -> Spelt | None:
    while numbers and numbers[0] < 0:
        numbers = numbers[1:]
    closed = any(number < _JOIN for number in numbers)
    if _UNIT in numbers:
        split = numbers.index(_UNIT)
    elif _HUNDREDTH in numbers and _JOIN in numbers:  # "one hundred and ten and fifty cents"
        split = len(numbers) - 1 - numbers[::-1].index(_JOIN)
    else:
        split = len(numbers)
    whole, cents = _number(numbers[:split]), _number(numbers[split:])
    if not cents and (fraction := _FRACTION.match(text, end)):
        following = WORD.match(text, fraction.end())
        if not fraction[3] or (following and fold(following.group()) in _HUNDREDTHS.split()):
            digits = fraction[1] or fraction[2] or fraction[3]
            cents, end, closed = int(digits) if digits.isdigit() else 0, fraction.end(), True
    if not whole or cents is None or cents > 99:
        return None
    return Spelt(start, end, whole + Decimal(cents) / 100, closed)


def _number(numbers: tuple[int, ...]) -> int | None:
    """Adds the number words up. None if they make no number, as in "two five"."""
    total = group = last = 0
    for number in (number for number in numbers if number > 0):
        if number >= 1000:
            total, group = total + (group or 1) * number, 0
        elif number == 100:
            group = (group or 1) * 100
        elif 0 < last < 20 and number < 20:
            return None
        else:
            group += number
        last = number
    return total + group
