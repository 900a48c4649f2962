"""Sends packages to raters elsewhere, and takes their answers back in."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import ngettext, tr
from sigdesk.study.browser import is_rating_page, write_rating_page
from sigdesk.study.export import logged_file
from sigdesk.study.package import WEB_ENDINGS, read_answers, write_package
from sigdesk.study.raters import find_rater, open_booklet, save_answers, save_participant
from sigdesk.study.records import Rater, Study
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study


class NeedsApproval(StudyError):
    """The package holds customers' signatures, and the desk's one user has not approved their leaving."""


@dataclass(frozen=True)
class Imported:
    study: str
    rater: int
    new: int
    known: int  # on the desk already
    conflicting: int  # of those, answered the other way in the file; the desk's answer stands
    erased: int  # on pairs that have been erased since

    def __str__(self) -> str:
        parts = [tr("{} new").format(self.new), tr("{} already here").format(self.known)]
        if self.conflicting:
            parts.append(
                tr("of which the file answers {} the other way (the first answer stands)").format(
                    self.conflicting
                )
            )
        if self.erased:
            parts.append(
                ngettext("{} on an erased pair", "{} on erased pairs", self.erased).format(self.erased)
            )
        return tr("Answers of rater {} in {}: {}.").format(self.rater, self.study, ", ".join(parts))


def export_package(desk: Desk, name: str, number: int, path: Path, approved: bool = False) -> Rater:
    """Writes a rater's package: for a browser if its name ends in .html, else for `sigdesk study rate`.

    Customers' signatures need a second person's approval or, on a desk with none, `approved`.
    """
    study = load_study(desk, name)
    rater = study.rater(number)
    _refuse_other_files([path])
    _write(desk, study, rater, path, _approval(desk, study, rater, approved))
    return rater


def export_packages(
    desk: Desk, name: str, folder: Path, ending: str = ".html", approved: bool = False
) -> list[Path]:
    """Writes a package for each rater who has pairs left to rate. One approval covers them all."""
    study = load_study(desk, name)
    paths = {
        rater: folder / f"rater-{rater.number}{ending}" for rater in study.raters if study.is_awaited(rater)
    }
    if not paths:
        raise StudyError(tr("no rater of {} has pairs left to rate").format(study.name))
    _refuse_other_files([*paths.values()])
    approval = _approval(desk, study, None, approved)
    folder.mkdir(parents=True, exist_ok=True)
    for rater, path in paths.items():
        _write(desk, study, rater, path, approval)
    return [*paths.values()]


def import_answers(desk: Desk, path: Path) -> Imported:
    """Saves a rater's answers. Importing a file again changes nothing, and logs nothing."""
    file = read_answers(path)
    study, rater = find_rater(desk, file.code)
    numbers = study.aliases(rater)
    by_pair = {numbers[alias]: answer for alias, answer in file.answers.items() if alias in numbers}
    unknown = len(file.answers) - len(by_pair)
    erased = study.settings.pairs // study.settings.subsets - len(study.order(rater))
    if unknown > erased:
        raise StudyError(
            tr("{} has answers on pairs that were never rater {}'s").format(path.name, rater.number)
        )
    save_participant(desk, study, rater, file.participant)
    new, conflicting = save_answers(desk, study, rater, by_pair, "study.import")
    return Imported(study.name, rater.number, new, len(by_pair) - new, conflicting, unknown)


def _refuse_other_files(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.is_file() and not (zipfile.is_zipfile(path) or is_rating_page(path)):
            raise StudyError(tr("{} exists, and is not a package: choose another name").format(path))


def _write(desk: Desk, study: Study, rater: Rater, path: Path, approval: str | None) -> None:
    write = write_rating_page if path.suffix.lower() in WEB_ENDINGS else write_package
    booklet = open_booklet(desk, rater.code)
    details = {"study": study.id, "rater": rater.number, "approval": approval}
    with logged_file(desk, "study-package", path, **details) as draft:
        write(draft, booklet)


def _approval(desk: Desk, study: Study, rater: Rater | None, approved: bool) -> str | None:
    """Returns the approval's id, or the login of the user who approved. With no `rater`, it covers all."""
    if not study.has_customers:
        return None
    if not desk.settings.second_person:
        if not approved:
            raise NeedsApproval(
                tr("packages of this study hold customers' signatures: approve their leaving with --approve")
            )
        return desk.login
    # With the number of raters in it, an approval for all does not cover a rater who is added later.
    subject = everyone = f"{study.id}/1-{len(study.raters)}"
    summary = tr("Export customers' signatures for raters 1 to {} of the study {}").format(
        len(study.raters), study.name
    )
    if rater:
        subject = f"{study.id}/{rater.number}"
        summary = tr("Export customers' signatures for rater {} of the study {}").format(
            rater.number, study.name
        )
    with desk.write(Permission.STUDY) as transaction:
        latest = desk.approvals.latest("study-package", subject)
        for request in (latest, desk.approvals.latest("study-package", everyone)):
            if request and request.state == "approved":
                return request.id
        if not latest or latest.state == "declined":
            desk.approvals.request(transaction, "study-package", subject, summary)
    message = tr(
        "packages of this study hold customers' signatures, so a supervisor or an administrator has been "
        "asked to approve: export again once they have"
    )
    if latest and latest.state == "declined":
        message += tr(" ({} declined before)").format(latest.answered_by)
    raise StudyError(message)
