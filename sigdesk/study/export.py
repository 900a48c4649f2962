"""A study's files: the plan, the ratings, and the report as HTML or as a table. Each export is logged."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.reports.page import write_page
from sigdesk.reports.writers import WRITERS, Row, replacing, table_writer
from sigdesk.store.values import sha256
from sigdesk.study.charts import charts
from sigdesk.study.package import WEB_ENDINGS
from sigdesk.study.records import Study
from sigdesk.study.report import Report
from sigdesk.study.settings import StudyError
from sigdesk.study.statistics import Estimate
from sigdesk.study.tables import Number, show

PICTURED = 40  # the pairs whose images an HTML report holds


@contextmanager
def logged_file(desk: Desk, kind: str, path: Path, **details: Any) -> Iterator[Path]:
    """Yields a draft, which becomes `path` only once its hash is on the log."""
    with replacing(path) as draft:
        yield draft
        desk.log_export(kind, Permission.STUDY, sha256=sha256(draft.read_bytes()), **details)


def write_plan(desk: Desk, study: Study, path: Path) -> int:
    """Writes a row for each rating to give, in each rater's order. It holds the truth: keep it secret."""
    rows = (
        (pair.number, pair.subset, rater.number, int(pair.stamped), int(pair.same))
        for rater in study.active_raters
        for pair in study.order(rater)
    )
    columns = ("pair", "subset", "rater", "stamped", "same")
    return _write_table(desk, "study-plan", path, columns, rows, study=study.id)


def write_raters(desk: Desk, study: Study, path: Path) -> int:
    """Writes the codes to hand out."""
    rows = ((rater.number, rater.code, rater.subset, rater.arm) for rater in study.active_raters)
    return _write_table(desk, "study-raters", path, ("rater", "code", "subset", "arm"), rows, study=study.id)


def write_ratings(desk: Desk, study: Study, path: Path) -> int:
    """Writes a row for each rating given, with its pair and each model's score."""

    def rows() -> Iterator[Row]:
        for rating in study.ratings:
            pair, rater = study.pairs_by_number[rating.pair], study.raters[rating.rater - 1]
            answer = rating.answer
            yield (
                *(pair.number, pair.subset, rater.number, int(pair.stamped), int(pair.same), pair.kind),
                *(
                    pair.writer,
                    pair.specimen_writer,
                    pair.origin,
                    rater.arm,
                    int(rater.number in study.replaced),
                ),
                *(int(answer.same), answer.confidence, answer.seconds, answer.rated_at),
                *(model.scores[pair.number].value for model in study.models),
                *(pair.channel, pair.dataset, int(rater.number in study.exclusions)),
                *(study.participant(rater).experience, study.participant(rater).consented_at),
            )

    columns = [
        *("pair", "subset", "rater", "stamped", "same", "kind"),
        *("writer", "specimen_writer", "origin", "arm", "replaced"),
        *("said_same", "confidence", "seconds", "rated_at"),
        *(f"score of {model.name}" for model in study.models),
        *("channel", "set", "excluded", "experience", "consented_at"),
    ]
    return _write_table(desk, "study-ratings", path, columns, rows(), study=study.id)


def write_report(desk: Desk, report: Report, path: Path) -> None:
    """Writes HTML, or a row for each figure, as the file's ending says. No customer's image is in it."""
    study_id = report.study.id if report.study else None
    if path.suffix.lower() in WRITERS:
        columns = ("table", "row", "column", "value", "low", "high", "count")
        _write_table(desk, "study-report", path, columns, _figures(report), study=study_id)
    elif path.suffix.lower() in WEB_ENDINGS:
        pictures = [
            [desk.store.blob(image) for image in pair.shown_images]
            for pair in ([] if report.has_customers else report.disputed[:PICTURED])
        ]
        with logged_file(desk, "study-report", path, study=study_id) as draft:
            write_page(
                draft, "study.html", report=report, charts=charts(report), pictures=pictures, show=show
            )
    else:
        raise StudyError(
            tr("cannot tell the format of {}: end its name with {}").format(
                path.name, ", ".join([".html", *WRITERS])
            )
        )


def _write_table(
    desk: Desk, kind: str, path: Path, columns: Sequence[str], rows: Iterable[Row], **details: Any
) -> int:
    with logged_file(desk, kind, path, **details) as draft:
        count = table_writer(path)(draft, columns, rows)
        # Excel needs no byte order mark to read ASCII, and a script would take it for part of "pair".
        if (plain := draft.read_bytes().removeprefix(BOM_UTF8)).isascii():
            draft.write_bytes(plain)
    return count


def _figures(report: Report) -> Iterator[Row]:
    notes = [("Design", report.subtitle), *(("Warning", warning) for warning in report.warnings)]
    for kind, text in (*notes, *report.texts.items()):
        yield report.title, kind, "", text, None, None, None
    for table in (*report.tables, report.disagreements):
        for name, *entries in table.rows:
            for column, entry in zip(table.columns[1:], entries, strict=True):
                cell = table.title, name, column
                if isinstance(entry, Estimate):
                    yield (
                        *cell,
                        *(round(number, 6) for number in (entry.value, entry.low, entry.high)),
                        entry.count,
                    )
                elif entry is not None:
                    yield *cell, entry.value if isinstance(entry, Number) else entry, None, None, None
