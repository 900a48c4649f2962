"""Reads studies back from a desk."""

import json
from dataclasses import fields
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.study.records import PRACTICE, Answer, Model, Pair, Rater, Rating, Score, Study
from sigdesk.study.settings import Settings, StudyError


def study_names(desk: Desk) -> list[str]:
    """Newest first."""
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

        pairs = [_record(Pair, one, stamped=bool(one["stamped"])) for one in rows("study_pairs")]
        counted = {pair.number: pair for pair in pairs if pair.subset != PRACTICE}
        return _record(
            Study,
            row,
            settings=Settings(**json.loads(row["settings"])),
            has_customers=bool(row["has_customers"]),
            pairs=list(counted.values()),
            practice=[pair for pair in pairs if pair.subset == PRACTICE],
            models=[_model(one) for one in rows("study_models")],
            raters=[_record(Rater, one) for one in rows("study_raters")],
            ratings=[
                Rating(one["rater"], one["pair"], _record(Answer, one, same=bool(one["same"])))
                for one in rows("study_ratings", "rater, pair")
                if one["pair"] in counted
            ],
        )


def find_name(desk: Desk, typed: str) -> str | None:
    """A study's name as it is kept, whatever the letter case."""
    return next((name for name in study_names(desk) if name.casefold() == typed.strip().casefold()), None)


def _model(row: dict[str, Any]) -> Model:
    scores = {int(pair): Score.from_json(score) for pair, score in json.loads(row["scores"]).items()}
    return Model(row["name"], json.loads(row["versions"]), row["threshold"], scores)


def _record(kind: Any, row: dict[str, Any], **converted: Any) -> Any:
    values = row | converted
    return kind(**{field.name: values[field.name] for field in fields(kind)})
