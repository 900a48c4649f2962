"""A rater's booklet as one file, for a machine with sigdesk and no desk, and the answers that come back.

A package is a ZIP of PNG crops under random names and a list of trials. Answers are JSON beside it.
"""

import json
import os
import secrets
import zipfile
import zlib
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sigdesk.language import tr
from sigdesk.reports.writers import replacing
from sigdesk.store.values import timestamp
from sigdesk.study.booklet import Booklet, Trial, spell_code
from sigdesk.study.records import CONFIDENCES, EXPERIENCES, Answer, PairScore, Participant
from sigdesk.study.settings import StudyError

FORMAT = 2  # format 1 has no consent text, instructions or participant
WEB_ENDINGS = (".html", ".htm")
MAX_PACKAGE_BYTES = 2**30
MAX_ANSWERS_BYTES = 2**22
_MAX_SECONDS = 10**7  # for one answer
_CONTENTS = "package.json"
_IMAGES = ("specimen", "questioned", "cleaned")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class AnswersFile:
    code: str
    participant: Participant
    answers: dict[str, Answer]  # by alias


def write_package(path: Path, booklet: Booklet) -> None:
    images: dict[str, bytes] = {}

    def listed(trial: Trial) -> dict[str, Any]:
        entry: dict[str, Any] = {"alias": trial.alias}
        for role in _IMAGES:
            if image := getattr(trial, role):
                entry[role] = f"{secrets.token_hex(8)}.png"
                images[entry[role]] = image
        return entry | ({"score": asdict(trial.score)} if trial.score else {})

    contents = {
        "format": FORMAT,
        "code": booklet.code,
        "assisted": booklet.assisted,
        "consent": booklet.consent,
        "instructions": booklet.instructions,
        "participant": asdict(booklet.participant),
        "practice": [listed(trial) for trial in booklet.practice],
        "trials": [listed(trial) for trial in booklet.trials],
        "answered": sorted(booklet.answered),
    }
    with zipfile.ZipFile(path, "w") as package:
        package.writestr(_CONTENTS, json.dumps(contents, indent=1))
        for name in sorted(images):
            package.writestr(name, images[name])


def open_package(path: Path) -> Booklet:
    """Opens a package as a booklet, which saves each answer to `answers_path(path)` and resumes there."""
    if path.suffix.lower() in WEB_ENDINGS:
        raise StudyError(tr("{} is rated in a web browser: open it there").format(path.name))
    try:
        with zipfile.ZipFile(path) as package:
            if sum(entry.file_size for entry in package.infolist()) > MAX_PACKAGE_BYTES:
                raise StudyError(
                    tr("{} holds over {} MB of images").format(path.name, MAX_PACKAGE_BYTES // 2**20)
                )
            contents = _readable(json.loads(package.read(_CONTENTS)), path)

            def read(entry: dict[str, Any]) -> Trial:
                images = {role: package.read(entry[role]) for role in _IMAGES if role in entry}
                score = PairScore.from_json(entry["score"]) if "score" in entry else None
                return Trial(entry["alias"], score=score, **images)

            practice, trials = ([read(entry) for entry in contents[part]] for part in ("practice", "trials"))
            code, assisted, answered = contents["code"], contents["assisted"], frozenset(contents["answered"])
            consent, instructions = (contents.get(text, "").strip() for text in ("consent", "instructions"))
            participant = _participant(contents)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, *_MALFORMED) as error:
        raise StudyError(tr("{} is not a rater's package, or it is damaged").format(path.name)) from error

    kept = answers_path(path)

    def so_far() -> AnswersFile:
        file = read_answers(kept) if kept.exists() else AnswersFile(code, participant, {})
        if file.code != code:
            raise StudyError(
                tr("{} holds another rater's answers: move it, or rename the package").format(kept)
            )
        return replace(file, participant=participant.completed_by(file.participant))

    def save(alias: str, answer: Answer) -> None:
        file = so_far()
        _write_answers(kept, replace(file, answers={alias: answer} | file.answers))

    def save_participant(said: Participant) -> None:
        file = so_far()
        _write_answers(kept, replace(file, participant=file.participant.completed_by(said)))

    before = so_far()
    return Booklet(
        code,
        assisted,
        consent,
        instructions,
        practice,
        trials,
        answered.union(before.answers),
        before.participant,
        save,
        save_participant,
    )


def answers_path(package: Path) -> Path:
    return package.with_suffix(".answers.json")


def read_answers(path: Path) -> AnswersFile:
    if zipfile.is_zipfile(path):
        raise StudyError(
            tr("{} is the package: its answers are in {}").format(path.name, answers_path(path).name)
        )
    if path.suffix.lower() in WEB_ENDINGS:
        raise StudyError(
            tr("{} is a package, which holds no answers: ask the rater for the .answers.json file").format(
                path.name
            )
        )
    if path.stat().st_size > MAX_ANSWERS_BYTES:
        raise StudyError(tr("{} is too large to be a rater's answers").format(path.name))
    try:
        contents = _readable(json.loads(path.read_bytes()), path)
        answers = {alias: _checked(Answer(**answer)) for alias, answer in contents["answers"].items()}
        return AnswersFile(spell_code(contents["code"]), _participant(contents), answers)
    except _MALFORMED as error:
        raise StudyError(tr("{} is not a rater's answers, or it is damaged").format(path.name)) from error


def _write_answers(path: Path, file: AnswersFile) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as stream:
        json.dump({"format": FORMAT, **asdict(file)}, stream, indent=1)
        stream.flush()
        os.fsync(stream.fileno())


def _participant(contents: dict[str, Any]) -> Participant:
    said = Participant(**contents.get("participant", {}))
    if said.experience not in (None, *EXPERIENCES):
        raise ValueError(said)
    if said.consented_at is None:
        return said
    return replace(said, consented_at=timestamp(datetime.fromisoformat(said.consented_at)))


def _readable(contents: dict[str, Any], path: Path) -> dict[str, Any]:
    if contents["format"] > FORMAT:
        raise StudyError(tr("{} comes from a newer release of sigdesk").format(path.name))
    return contents


def _checked(answer: Answer) -> Answer:
    plausible = answer.confidence in (None, *CONFIDENCES) and 0 <= answer.seconds <= _MAX_SECONDS
    if not (plausible and isinstance(answer.same, bool)):
        raise ValueError(answer)
    rated_at = timestamp(datetime.fromisoformat(answer.rated_at))
    return Answer(answer.same, answer.confidence and int(answer.confidence), float(answer.seconds), rated_at)
