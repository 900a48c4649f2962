"""Fills written layouts with random parties and amounts, and prints them as PDFs.

A layout starts with "# LANGUAGE FLAGS: name". The flag "list" says that it has no one payee, and "ask" that
its payer cannot be known. Each further line is a paragraph, or a table's row with "|" between its cells.

Marks before a line: "[" boxes it and "_" puts it at the foot. Marks before a cell or after "//", which breaks
a line: "^" centres, ">" aligns right, "!" is large, "~" small and "`" typewritten. "===" starts a new page.
"""

import html
import io
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pymupdf
from stdnum import iban

from sigdesk.samples import people

# Each language's currency, its sign, how it groups thousands, and one amount in words.
_LOCALES = {
    "en": ("GBP", "£", ",", "12480.50", "twelve thousand four hundred and eighty pounds and fifty pence"),
    "de": ("EUR", "€", ".", "7325.00", "siebentausenddreihundertfünfundzwanzig Euro"),
    "fr": ("EUR", "€", " ", "4290.00", "quatre mille deux cent quatre-vingt-dix euros"),
    "es": ("EUR", "€", ".", "15730.20", "quince mil setecientos treinta euros con veinte céntimos"),
    "it": ("EUR", "€", ".", "3841.00", "tremilaottocentoquarantuno/00"),
    "nl": ("EUR", "€", ".", "9262.00", "negenduizend tweehonderdtweeënzestig euro"),
    "pt": ("EUR", "€", ".", "26510.00", "vinte e seis mil quinhentos e dez euros"),
    "pl": ("PLN", "zł", " ", "18240.75", "osiemnaście tysięcy dwieście czterdzieści złotych 75/100"),
    "sv": ("SEK", "SEK", " ", "54300.00", "femtiofyratusentrehundra kronor"),
    "tr": ("TRY", "TL", ".", "125400.00", "yüz yirmi beş bin dört yüz Türk Lirası"),
}
_STYLES = {"^": "text-align:center", ">": "text-align:right", "!": "font-size:160%;font-weight:bold"}
_STYLES |= {"~": "font-size:78%", "`": "font-family:monospace"}


@dataclass(frozen=True)
class Layout:
    name: str
    language: str
    flags: tuple[str, ...]
    text: str


def read_layouts(kind):
    text = Path(__file__).with_name(f"layouts-{kind}.txt").read_text(encoding="utf-8")
    layouts = []
    for entry in f"\n{text}".split("\n# ")[1:]:
        name, body = entry.split("\n", 1)
        language, *flags = name.split(":")[0].split() if ":" in name else ["en"]
        layouts.append(Layout(name, language, tuple(flags), body))
    return layouts


class Bank:
    """Its account numbers are consecutive, so that every misread digit names another customer."""

    def __init__(self, rng):
        self.customers = [people.make_customer(rng, account=f"{471_108_000 + n:010}") for n in range(200)]
        self._holders = {
            account: SimpleNamespace(id=customer.account, name=customer.name)
            for customer in self.customers
            for account in (customer.account, customer.iban)
        }

    def directory(self, accounts):
        return {account: self._holders[account] for account in accounts if account in self._holders}


def fill(layout, bank, rng, payee_is_customer):
    """The values of the layout's blanks, and the facts that a reader should find."""
    payer, payee, third, fourth = (bank.customers[n] for n in rng.choice(len(bank.customers), 4, False))
    if not payee_is_customer:
        payee = people.make_customer(rng)
    values = {"X": "GB82 WEST 1234 5698 7654 32", "A2": "5550001112", "N": payee.account}
    as_iban = rng.random() < 0.6
    for letter, party in zip("abcd", (payer, payee, third, fourth), strict=True):
        account = party.iban if as_iban else party.account
        values |= {letter: party.name, f"{letter.upper()}c": account}
        values[letter.upper()] = iban.format(account) if as_iban else account
    code, sign, group, spelt, words = _LOCALES[layout.language]
    amount = Decimal(spelt) if "{W}" in layout.text else Decimal(int(10 ** rng.uniform(4.5, 7.5))) / 100

    def figures(value):
        return f"{value:,.2f}".translate({44: group, 46: "." if group == "," else ","})

    style = people.pick(rng, (f"{code} {{}}", f"{{}} {code}", "£{}" if sign == "£" else f"{{}} {sign}"))
    first, second = round(amount / 2, 2), round(amount / 7, 2)
    values |= {"m": figures(amount), "M": style.format(figures(amount)), "W": words, "cur": code}
    values |= {"m1": figures(first), "m2": figures(second), "m3": figures(amount - first - second)}
    values |= {"fee": style.format(figures(25)), "other": style.format(figures(amount + 1500))}
    values |= {"swift": f"{amount:.2f}".replace(".", ",")}
    values["R"] = people.pick(rng, ("INV-{}", "PO {}", "2027/{}", "KX{}A")).format(rng.integers(1000, 99999))
    single = "list" not in layout.flags
    truth = {
        "payer": None if "ask" in layout.flags else payer.account,
        "amount": f"{amount:.2f}",
        "currency": code,
        "payee": payee.name if single and "{b}" in layout.text else None,
        "payee_account": values["Bc"] if single and re.search("{Bc?}", layout.text) else None,
        "reference": values["R"] if "{R}" in layout.text else None,
    }
    return values, truth, payer


def print_pdf(text, rng):
    font, size = people.pick(rng, ("sans-serif", "serif")), rng.uniform(9.5, 11.5)
    css = f"""body {{font-family:{font}; font-size:{size:.1f}pt}} table {{border-collapse:collapse}}
        td {{vertical-align:top; padding:{rng.uniform(2, 5):.1f}pt}} .boxed td {{border:0.6pt solid #444}}"""
    out = io.BytesIO()
    writer = pymupdf.DocumentWriter(out)
    for page in text.split("\n===\n"):
        rows = page.split("\n")
        body, foot = [row for row in rows if row[:1] != "_"], [row[1:] for row in rows if row[:1] == "_"]
        device = writer.begin_page(pymupdf.paper_rect("a4"))
        for part, top in ((body, rng.uniform(30, 60)), (foot, 770)):
            story = pymupdf.Story("".join(map(_row, part)), user_css=css)
            story.place(pymupdf.Rect(45, top, 555, 840))
            story.draw(device)
        writer.end_page()
    writer.close()
    return out.getvalue()


def _row(row):
    cells = row.removeprefix("[").split("|")
    columns = "".join(f'<td style="width:{465 // len(cells)}pt">{_cell(cell)}</td>' for cell in cells)
    return f'<table class="{"boxed" if row[:1] == "[" else ""}"><tr>{columns}</tr></table>'


def _cell(cell):
    lines = []
    for line in cell.split("//"):
        text = line.lstrip("".join(_STYLES))
        marks = line.removesuffix(text) + (cell[0] if cell[:1] in ("^", ">") else "")
        text = re.sub(r"\*(.+?)\*", r"<b>\1</b>", html.escape(text)).replace("  ", "&nbsp; ")
        lines.append(f'<div style="{";".join(_STYLES[mark] for mark in marks)}">{text or "&nbsp;"}</div>')
    return "".join(lines)
