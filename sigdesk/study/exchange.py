"""Raters elsewhere: a package leaves the desk, and its answers come back."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.desk.roles import Permission
from sigdesk.language import tr
from sigdesk.study.export import logged_file
from sigdesk.study.package import read_answers, write_package
from sigdesk.study.raters import find_rater, open_booklet, save_answers
from sigdesk.study.records import Rater, Study
from sigdesk.study.settings import StudyError
from sigdesk.study.storage import load_study


class NeedsConsent(StudyError):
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
            parts.append(tr("{} on erased pairs").format(self.erased))
        return tr("Answers of rater {} in {}: {}.").format(self.rater, self.study, ", ".join(parts))


def export_package(desk: Desk, name: str, number: int, path: Path, approved: bool = False) -> Rater:
    """Customers' signatures need a second person's approval, or on a desk with none, `approved`."""
    if path.is_file() and not zipfile.is_zipfile(path):
        raise StudyError(tr("{} exists, and is not a package: choose another name").format(path))
    study = load_study(desk, name)
    rater = study.rater(number)
    approval = _approval(desk, study, rater, approved) if study.has_customers else None
    booklet = open_booklet(desk, rater.code)
    with logged_file(desk, "study-package", path, study=study.id, rater=number, approval=approval) as draft:
        write_package(draft, booklet)
    return rater


def import_answers(desk: Desk, path: Path) -> Imported:
    """Importing a file again changes nothing, and logs nothing."""
    code, answers = read_answers(path)
    study, rater = find_rater(desk, code)
    numbers = study.aliases(rater)
    by_pair = {numbers[alias]: answer for alias, answer in answers.items() if alias in numbers}
    strays = len(answers) - len(by_pair)
    if strays > study.settings.pairs // study.settings.subsets - len(numbers):
        raise StudyError(
            tr("{} has answers on pairs that were never rater {}'s").format(path.name, rater.number)
        )
    new, conflicting = save_answers(desk, study, rater, by_pair, "study.import")
    return Imported(study.name, rater.number, new, len(by_pair) - new, conflicting, strays)


def _approval(desk: Desk, study: Study, rater: Rater, approved: bool) -> str:
    """The approval's id, or the login of the one user who gave it."""
    holds = tr("rater {}'s package holds customers' signatures").format(rater.number)
    if not desk.settings.second_person:
        if not approved:
            raise NeedsConsent(tr("{}: approve their leaving the desk with --approve").format(holds))
        return desk.login
    subject = f"{study.id}/{rater.number}"
    with desk.write(Permission.STUDY) as transaction:
        latest = desk.approvals.latest("study-package", subject)
        if latest and latest.state == "approved":
            return latest.id
        if not latest or latest.state == "declined":
            summary = tr("Export customers' signatures for rater {} of the study {}").format(
                rater.number, study.name
            )
            desk.approvals.request(transaction, "study-package", subject, summary)
    declined = (
        tr(" ({} declined before)").format(latest.answered_by)
        if latest and latest.state == "declined"
        else ""
    )
    raise StudyError(
        tr(
            "{}, so a supervisor or an administrator has been asked to approve it{}: export it again once"
            " they have"
        ).format(holds, declined)
    )
