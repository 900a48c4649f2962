"""Makes a catalogue as the manual says, with no Latin letter in it, and sends `tour` through the window."""

import ast
import gettext
import os
import re
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

from sigdesk import language
from sigdesk.errors import SigdeskError

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "sigdesk").rglob("*.py"))
CYRILLIC = str.maketrans(string.ascii_letters, "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ")
KEPT = re.compile(r"(\{[^}]*\}|\*\.\w+|\\.|msgstr)")  # placeholders, file patterns, escapes and plurals


def pseudo_translated(entry):
    source, mark, target = entry.partition("\nmsgstr")
    if 'msgid ""' in source.splitlines()[-1:]:
        return 'msgid ""\nmsgstr "Language: ru\\nContent-Type: text/plain; charset=UTF-8\\n"'
    parts = (part if index % 2 else part.translate(CYRILLIC) for index, part in enumerate(KEPT.split(target)))
    return source + mark + "".join(parts)


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    if not shutil.which("xgettext"):
        pytest.skip("GNU gettext is not installed")
    text = tmp_path_factory.mktemp("language") / "ru.po"
    subprocess.run(
        ["xgettext", "--from-code=utf-8", "-ktr", "-ktr:1,2c,2t", "-o", text, *SOURCES], check=True
    )
    english = subprocess.check_output(["msgen", "--no-wrap", text], encoding="utf-8")
    text.write_text("\n\n".join(map(pseudo_translated, english.split("\n\n"))), encoding="utf-8")
    subprocess.run(["msgfmt", "-o", text.with_suffix(".mo"), text], check=True)
    return text.with_suffix(".mo")


def test_the_catalogue_holds_every_sentence(catalogue):
    with catalogue.open("rb") as file:
        found = gettext.GNUTranslations(file)
    missing = []
    for source in SOURCES:
        for call in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "tr":
                text, *meaning = (getattr(argument, "value", "not a literal") for argument in call.args)
                if (found.pgettext(*meaning, text) if meaning else found.gettext(text)) == text:
                    missing.append(f"{source.name}:{call.lineno}")
    assert missing == []


def test_every_screen_is_translated_and_its_controls_are_named(catalogue):
    """In a process of its own, since some sentences are translated as their modules load."""
    tour = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "tests/ui/tour.py"],
        cwd=ROOT,
        env={**os.environ, language.VARIABLE: str(catalogue)},
        capture_output=True,
        encoding="utf-8",
    )
    assert tour.returncode == 0, tour.stdout


def test_a_file_that_is_no_catalogue_is_named(monkeypatch, tmp_path):
    (tmp_path / "de.po").write_text('msgid ""')
    monkeypatch.setenv(language.VARIABLE, str(tmp_path / "de.po"))
    with pytest.raises(SigdeskError, match=r"must name a \.mo file.*de\.po"):
        language.catalogue.__wrapped__()
