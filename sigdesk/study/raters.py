"""Raters on the desk: their codes, their booklets, their answers, and replacing one who drops out."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict

from sigdesk.desk.desk import Desk
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.store.transaction import Transaction
from sigdesk.study.booklet import Booklet, Trial, spell_code
from sigdesk.study.records import Answer, Arm, Pair, Rater, Study
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study

_CODE_SIGNS = "ACDEFHJKMNPRTWXY3479"  # none that looks like another


def insert_rater(
    transaction: Transaction, study_id: str, number: int, subset: int, arm: Arm, replaces: int | None = None
) -> Rater:
    """The code does not come from the seed, so that nobody can work out another's."""
    code = spell_code("".join(secrets.choice(_CODE_SIGNS) for _ in range(8)))
    rater = Rater(number, code, subset, arm, replaces)
    transaction.insert("study_raters", study_id=study_id, **asdict(rater))
    return rater


def replace_rater(desk: Desk, name: str, number: int) -> Rater:
    """The new rater rates the whole subset. The old one's ratings stay on the log, but no longer count."""
    with desk.write(Permission.STUDY) as transaction:
        transaction.lock(load_study(desk, name).id)
        study = load_study(desk, name)
        old = study.rater(number)
        if study.state(old) == "finished":
            raise StudyError(
                tr("rater {} has finished: only one who dropped out can be replaced").format(number)
            )
        new = insert_rater(transaction, study.id, len(study.raters) + 1, old.subset, old.arm, old.number)
        transaction.log("study.replace", study.id, rater=old.number, by=new.number)
    return new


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
        return Trial(
            study.alias(rater, pair), blob(pair.specimen_image), blob(pair.questioned_image), cleaned, score
        )

    numbers = study.aliases(rater)
    rated = {rating.pair for rating in study.ratings if rating.rater == rater.number}
    return Booklet(
        rater.code,
        assisted,
        [trial(pair) for pair in study.practice],
        [trial(pair) for pair in study.order(rater)],
        frozenset(alias for alias, number in numbers.items() if number in rated),
        lambda alias, answer: save_answers(desk, study, rater, {numbers[alias]: answer}, "study.rate"),
    )


def save_answers(
    desk: Desk, study: Study, rater: Rater, answers: Mapping[int, Answer], action: str
) -> tuple[int, int]:
    """The first answer on a pair stands. Returns how many were new, and how many went against one."""
    store, whose = desk.store, (study.id, rater.number)
    with desk.write(Permission.STUDY) as transaction:
        transaction.lock(study.id)
        if store.value("SELECT 1 FROM study_raters WHERE study_id = ? AND replaces = ?", whose):
            raise StudyError(
                tr("rater {} was replaced, and their answers no longer count").format(rater.number)
            )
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
