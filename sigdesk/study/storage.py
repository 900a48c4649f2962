"""Reads studies back from a desk."""

import json
from dataclasses import fields
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.study.records import (
    CHECK,
    PRACTICE,
    Answer,
    Pair,
    PairScore,
    Participant,
    Rater,
    Rating,
    Study,
    StudyModel,
    UnintendedCue,
)
from sigdesk.study.settings import StudyError, StudySettings


def study_names(desk: Desk) -> list[str]:
    """The names of the desk's studies, newest first."""
    desk.require(Permission.STUDY)
    return desk.store.column("SELECT name FROM studies ORDER BY created_at DESC, id DESC")


def load_study(desk: Desk, name: str) -> Study:
    with desk.store.snapshot():
        row = desk.store.one("SELECT * FROM studies WHERE name = ?", (find_name(desk, name) or "",))
        if row is None:
            raise StudyError(tr("there is no study {!r} on this desk: see `sigdesk study list`").format(name))

        def rows(table: str, order: str = "number") -> list[dict[str, Any]]:
            return desk.store.query(
                f"SELECT * FROM {table} WHERE study_id = ? ORDER BY {order}", (row["id"],)
            )

        pairs = [_record(Pair, pair, stamped=bool(pair["stamped"])) for pair in rows("study_pairs")]
        counted = {pair.number: pair for pair in pairs if pair.subset not in (PRACTICE, CHECK)}
        checks = {pair.number: pair for pair in pairs if pair.subset == CHECK}
        ratings = [
            Rating(rating["rater"], rating["pair"], _record(Answer, rating, same=bool(rating["same"])))
            for rating in rows("study_ratings", "rater, pair")
        ]
        participants = {said["rater"]: said for said in rows("study_participants", "rater")}
        return _record(
            Study,
            row,
            settings=StudySettings(**json.loads(row["settings"])),
            has_customers=bool(row["has_customers"]),
            pairs=list(counted.values()),
            practice=[pair for pair in pairs if pair.subset == PRACTICE],
            models=[_model(model) for model in rows("study_models")],
            raters=[_record(Rater, rater) for rater in rows("study_raters")],
            ratings=[rating for rating in ratings if rating.pair in counted],
            checks=list(checks.values()),
            check_ratings=[rating for rating in ratings if rating.pair in checks],
            participants={rater: _record(Participant, said) for rater, said in participants.items()},
            exclusions={
                rater: said["exclusion"] for rater, said in participants.items() if said["exclusion"]
            },
            cues=[UnintendedCue(**cue) for cue in json.loads(row["cues"] or "[]")],
        )


def find_name(desk: Desk, typed: str) -> str | None:
    """A study's name as it is kept, whatever the letter case."""
    return next((name for name in study_names(desk) if name.casefold() == typed.strip().casefold()), None)


def _model(row: dict[str, Any]) -> StudyModel:
    scores = {int(pair): PairScore.from_json(score) for pair, score in json.loads(row["scores"]).items()}
    return StudyModel(row["name"], json.loads(row["versions"]), row["threshold"], scores)


def _record(kind: Any, row: dict[str, Any], **converted: Any) -> Any:
    values = row | converted
    return kind(**{field.name: values[field.name] for field in fields(kind)})
