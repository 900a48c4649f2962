"""Raters on the desk: their codes, booklets, consent and answers, and replacing or excluding a rater."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import ngettext, tr
from sigdesk.store.transaction import Transaction
from sigdesk.study.booklet import Booklet, Trial, spell_code
from sigdesk.study.records import Answer, Arm, Pair, Participant, Rater, Study
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study

LONGEST_REASON = 500
_CODE_SIGNS = "ACDEFHJKMNPRTWXY3479"  # none that looks like another


def insert_rater(
    transaction: Transaction, study_id: str, number: int, subset: int, arm: Arm, replaces: int | None = None
) -> Rater:
    """Adds a rater with a random code. It does not come from the seed, so no one can work out another's."""
    code = spell_code("".join(secrets.choice(_CODE_SIGNS) for _ in range(8)))
    rater = Rater(number, code, subset, arm, replaces)
    transaction.insert("study_raters", study_id=study_id, **asdict(rater))
    return rater


def replace_rater(desk: Desk, name: str, number: int) -> Rater:
    """Adds a rater for the whole subset. The old one's ratings stay on the log, but no longer count."""
    with desk.write(Permission.STUDY) as transaction:
        study = _locked_study(desk, transaction, name)
        old = study.rater(number)
        if study.state(old) == "finished":
            raise StudyError(
                tr("rater {} has finished: only one who dropped out or was excluded can be replaced").format(
                    number
                )
            )
        new = insert_rater(transaction, study.id, len(study.raters) + 1, old.subset, old.arm, old.number)
        transaction.log("study.replace", study.id, rater=old.number, by=new.number)
    return new


def exclude_rater(desk: Desk, name: str, number: int, reason: str) -> None:
    """Leaves a rater out of the figures, or changes the reason. The report gives them with the rater too."""
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise StudyError(
            ngettext(
                "an exclusion needs a reason, of at most {} character",
                "an exclusion needs a reason, of at most {} characters",
                LONGEST_REASON,
            ).format(LONGEST_REASON)
        )
    with desk.write(Permission.STUDY) as transaction:
        study = _locked_study(desk, transaction, name)
        if number not in study.exclusions and not study.ratings_of(study.rater(number)):
            raise StudyError(tr("rater {} has no ratings to exclude: replace them instead").format(number))
        _set_participant(desk, transaction, study, number, exclusion=reason)
        transaction.log("study.exclude", study.id, rater=number)


def include_rater(desk: Desk, name: str, number: int) -> None:
    """Takes an exclusion back, and erases its reason."""
    with desk.write(Permission.STUDY) as transaction:
        study = _locked_study(desk, transaction, name)
        if study.rater(number).number not in study.exclusions:
            raise StudyError(tr("rater {} is not excluded").format(number))
        _set_participant(desk, transaction, study, number, exclusion="")
        transaction.log("study.include", study.id, rater=number)


def find_rater(desk: Desk, code: str) -> tuple[Study, Rater]:
    desk.require(Permission.STUDY)
    found = desk.store.one(
        "SELECT name, number FROM study_raters JOIN studies ON studies.id = study_id WHERE code = ?",
        (spell_code(code),),
    )
    if found is None:
        raise StudyError(tr("no rater on this desk has that code"))
    study = load_study(desk, found["name"])
    return study, study.rater(found["number"])


def open_booklet(desk: Desk, code: str) -> Booklet:
    study, rater = find_rater(desk, code)
    assisted, blob = rater.arm == "assisted", desk.store.blob

    def trial(pair: Pair) -> Trial:
        cleaned = blob(pair.cleaned_image) if assisted and pair.cleaned_image else None
        score = study.models[0].scores[pair.number] if assisted else None
        specimen, questioned = map(blob, pair.shown_images)
        return Trial(study.alias(rater, pair), specimen, questioned, cleaned, score)

    numbers = study.aliases(rater)
    rated = {rating.pair for rating in (*study.ratings, *study.check_ratings) if rating.rater == rater.number}
    return Booklet(
        rater.code,
        assisted,
        study.settings.consent,
        study.settings.instructions,
        [trial(pair) for pair in study.practice],
        [trial(pair) for pair in study.order_with_checks(rater)],
        frozenset(alias for alias, number in numbers.items() if number in rated),
        study.participant(rater),
        lambda alias, answer: save_answers(desk, study, rater, {numbers[alias]: answer}, "study.rate"),
        lambda participant: save_participant(desk, study, rater, participant),
    )


def save_participant(desk: Desk, study: Study, rater: Rater, participant: Participant) -> None:
    with desk.write(Permission.STUDY) as transaction:
        transaction.lock(study.id)
        known = _participant(desk, study, rater)
        merged = known.completed_by(participant)
        _require_consent(study, rater, merged)
        if merged != known:
            _set_participant(desk, transaction, study, rater.number, **asdict(merged))
            transaction.log("study.participant", study.id, rater=rater.number)


def save_answers(
    desk: Desk, study: Study, rater: Rater, answers: Mapping[int, Answer], action: str
) -> tuple[int, int]:
    """Saves answers, but never over an earlier one. Returns how many were new, and how many disagreed."""
    store, whose = desk.store, (study.id, rater.number)
    with desk.write(Permission.STUDY) as transaction:
        transaction.lock(study.id)
        if store.value("SELECT 1 FROM study_raters WHERE study_id = ? AND replaces = ?", whose):
            raise StudyError(
                tr("rater {} was replaced, and their answers no longer count").format(rater.number)
            )
        _require_consent(study, rater, _participant(desk, study, rater))
        rows = store.query("SELECT pair, same FROM study_ratings WHERE study_id = ? AND rater = ?", whose)
        known = {row["pair"]: bool(row["same"]) for row in rows}
        new = {pair: answer for pair, answer in answers.items() if pair not in known}
        for pair, answer in new.items():
            transaction.insert(
                "study_ratings", study_id=study.id, rater=rater.number, pair=pair, **asdict(answer)
            )
        if new:
            transaction.log(action, study.id, rater=rater.number)
    return len(new), sum(known.get(pair, answer.same) != answer.same for pair, answer in answers.items())


def _locked_study(desk: Desk, transaction: Transaction, name: str) -> Study:
    """Locks a study and reads it again, since another evaluator may have changed it."""
    transaction.lock(load_study(desk, name).id)
    return load_study(desk, name)


def _require_consent(study: Study, rater: Rater, participant: Participant) -> None:
    if study.settings.consent and not participant.consented_at:
        raise StudyError(tr("rater {} has not consented, so nothing of theirs is kept").format(rater.number))


def _participant(desk: Desk, study: Study, rater: Rater) -> Participant:
    sql = "SELECT consented_at, experience FROM study_participants WHERE study_id = ? AND rater = ?"
    return Participant(**desk.store.one(sql, (study.id, rater.number)) or {})


def _set_participant(desk: Desk, transaction: Transaction, study: Study, number: int, **values: Any) -> None:
    sql = "SELECT id FROM study_participants WHERE study_id = ? AND rater = ?"
    if row_id := desk.store.value(sql, (study.id, number)):
        transaction.update("study_participants", row_id, **values)
    else:
        transaction.insert("study_participants", study_id=study.id, rater=number, **values)
