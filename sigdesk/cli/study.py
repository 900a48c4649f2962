"""`sigdesk study`: create a blind study, have it rated here or elsewhere, and report on it."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.parts import Arguments, Run, Subcommands, on_desk, print_table, progress_bar
from sigdesk.cli.window import check_screen
from sigdesk.study.settings import StudyError, StudySettings, read_text

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.study.records import Study
    from sigdesk.study.report import Report
    from sigdesk.study.tables import ReportTable

_scoring = partial(progress_bar, "pairs", delay=1, title="Scoring")
_SETTINGS = {
    "pairs": ("N", "pairs in the study"),
    "stamped": ("PERCENT", "share of stamped pairs"),
    "matching": ("PERCENT", "share of matching pairs, among the stamped and the unstamped alike"),
    "forged": (
        "PERCENT",
        "share of skilled forgeries among the non-matching pairs; the rest are other people",
    ),
    "subsets": ("N", "balanced subsets; each rater rates one"),
    "raters": ("N", "blind raters in all: the subsets times the raters for each pair"),
    "per_pair": ("N", "blind raters for each pair"),
    "assisted_per_pair": ("N", "further raters for each pair, who also see the cleaned image and the score"),
    "practice": ("N", "practice pairs, of generated signatures"),
    "checks": ("N", "attention checks for each rater: generated pairs whose answer is obvious"),
    "seed": ("N", "the same source, settings and seed give the same plan"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = Subcommands(parser)

    def command(name: str, run: Run, summary: str, named: bool = True) -> argparse.ArgumentParser:
        subcommand = commands.add(name, run, summary)
        if named:
            subcommand.add_argument("name", metavar="NAME", help="the study's name")
        return subcommand

    def out(subcommand: argparse.ArgumentParser, kinds: str, required: bool = True) -> None:
        subcommand.add_argument("--out", type=Path, required=required, metavar="FILE", help=kinds)

    create = command("create", _create, "choose the pairs, score them, and freeze the study on the desk")
    source = create.add_mutually_exclusive_group(required=True)
    source.add_argument("--from", dest="file", type=Path, metavar="FILE", help="an index or a pair list")
    source.add_argument("--from-desk", action="store_true", help="the desk's orders whose truth is known")
    create.add_argument("--split", help="only the file's rows of this split, such as test")
    create.add_argument("--customers", action="store_true", help="the file lists customers' signatures")
    for name, (metavar, text) in _SETTINGS.items():
        summary = f"{text} (default: {getattr(StudySettings(), name)})"
        create.add_argument(f"--{name.replace('_', '-')}", type=int, metavar=metavar, help=summary)

    create.add_argument("--consent", type=Path, metavar="FILE", help="plain text that a rater must agree to")
    create.add_argument(
        "--instructions", type=Path, metavar="FILE", help="plain text that describes the task"
    )
    create.add_argument(
        "--allow-cues", action="store_true", help="go on even if channel or data set gives the answer away"
    )

    command("list", _list, "the desk's studies, and how far each has come", named=False)
    out(command("plan", _plan, "write a row for each rating to give, with its truth"), ".csv or .xlsx")
    command("raters", _raters, "each rater's code and progress, and any doubt about their attention")
    rate = command("rate", _rate, "open the rating window, and nothing else", named=False)
    rate.add_argument("package", type=Path, nargs="?", metavar="PACKAGE", help="rate this, with no desk")
    replace = command(
        "replace", _replace, "put a new rater in the place of one who dropped out or was excluded"
    )
    exclude = command("exclude", _exclude, "leave a rater out; the report gives the figures with them too")
    exclude.add_argument("--reason", required=True, metavar="TEXT", help="why; it is printed in the report")
    include = command("include", _include, "take a rater's exclusion back")
    package = command("package", _package, "write one rater's pairs, without the truth, to rate elsewhere")
    for subcommand in (replace, exclude, include, package):
        subcommand.add_argument("rater", type=int, metavar="RATER", help="the rater's number")
    out(package, ".html for a browser, or .zip for `sigdesk study rate`")
    packages = command("packages", _packages, "write a package for every rater who has pairs left to rate")
    packages.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="made if it is not there")
    packages.add_argument(
        "--zip", action="store_true", help="for `sigdesk study rate`, and not for a browser"
    )
    for subcommand in (package, packages):
        subcommand.add_argument(
            "--approve", action="store_true", help="let customers' signatures leave a local desk"
        )
    answers = command("import", _import, "take in the answers of raters elsewhere", named=False)
    answers.add_argument("files", type=Path, nargs="+", metavar="ANSWERS", help="an .answers.json file")
    model = command("add-model", _add_model, "score the study's pairs with a further model")
    model.add_argument("folder", type=Path, metavar="FOLDER", help="a model folder")
    model.add_argument("--label", default="", help="its name in the report (default: the folder's)")
    report = command("report", _report, "people against the model; printed, unless --out is given")
    decisions = command("decisions", _decisions, "the same report on operators' real decisions", named=False)
    for subcommand in (report, decisions):
        out(subcommand, ".html, .csv or .xlsx", required=False)
    out(command("ratings", _ratings, "write a row for each rating given"), ".csv or .xlsx")


def _load(desk: "Desk", arguments: Arguments) -> "Study":
    from sigdesk.study.storage import load_study

    return load_study(desk, arguments.name)


def _create(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.study.create import create_study
    from sigdesk.study.operators import from_desk
    from sigdesk.study.sources import from_file
    from sigdesk.study.tables import cues

    chosen = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    for name in ("consent", "instructions"):
        if path := getattr(arguments, name):
            chosen[name] = read_text(path)
    settings = StudySettings.for_raters(**chosen) if "raters" in chosen else StudySettings(**chosen)
    source = arguments.file and from_file(arguments.file, arguments.split, arguments.customers)
    with Desk(arguments.desk, create=bool(source)) as desk, _scoring() as progress:
        source = source or from_desk(desk)
        study = create_study(desk, arguments.name, source, settings, progress, arguments.allow_cues)
    print(f"Created {study.name}: {settings.describe()}")
    _print_report_table(cues(study.cues))
    print()
    _print_raters(study)


@on_desk
def _list(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.storage import load_study, study_names

    studies = (load_study(desk, name) for name in study_names(desk))
    rows = [
        (study.name, study.created_at[:10], len(study.pairs), _of(*study.progress()), study.source)
        for study in studies
    ]
    print_table(("Study", "Created", "Pairs", "Ratings", "Source"), rows)


@on_desk
def _plan(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.export import write_plan

    count = write_plan(desk, _load(desk, arguments), arguments.out)
    print(f"Wrote {count:,} ratings to give to {arguments.out}. It holds the truth: keep it from the raters.")


@on_desk
def _raters(desk: "Desk", arguments: Arguments) -> None:
    _print_raters(_load(desk, arguments))


def _rate(arguments: Arguments) -> int:
    check_screen()
    from sigdesk.ui.study.launch import rate

    return rate(arguments.package, arguments.desk)


@on_desk
def _replace(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.raters import replace_rater

    new = replace_rater(desk, arguments.name, arguments.rater)
    print(f"Rater {new.number}, with the code {new.code}, takes the place of rater {arguments.rater}.")


@on_desk
def _exclude(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.raters import exclude_rater

    exclude_rater(desk, arguments.name, arguments.rater, arguments.reason)
    print(f"Rater {arguments.rater} is excluded. The report gives its figures without and with them.")


@on_desk
def _include(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.raters import include_rater

    include_rater(desk, arguments.name, arguments.rater)
    print(f"Rater {arguments.rater} counts again.")


@on_desk
def _package(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.exchange import export_package
    from sigdesk.study.package import WEB_ENDINGS

    rater = export_package(desk, arguments.name, arguments.rater, arguments.out, arguments.approve)
    for_browser = arguments.out.suffix.lower() in WEB_ENDINGS
    how = "in a browser" if for_browser else f"with `sigdesk study rate` and {rater.code}"
    print(f"Wrote {arguments.out}. Rater {rater.number} opens it {how}.")


@on_desk
def _packages(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.exchange import export_packages

    ending = ".zip" if arguments.zip else ".html"
    print(*export_packages(desk, arguments.name, arguments.out, ending, arguments.approve), sep="\n")
    how = "with `sigdesk study rate` and their code" if arguments.zip else "in a browser"
    print(f"Send each rater their own file, and no other. They open it {how}.")


@on_desk
def _import(desk: "Desk", arguments: Arguments) -> None:
    """Imports each file, so that a bad one does not keep the others out."""
    from sigdesk.study.exchange import import_answers

    refusals = []
    for file in arguments.files:
        try:
            print(import_answers(desk, file))
        except (StudyError, OSError) as error:
            refusals.append(f"{file} was not imported: {error}")
    if refusals:
        raise StudyError("\n".join(refusals))


@on_desk
def _add_model(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.create import add_model

    with _scoring() as progress:
        study = add_model(desk, arguments.name, arguments.folder, arguments.label, progress)
    print(f"{study.models[-1].name} has scored the {len(study.pairs)} pairs of {study.name}.")


@on_desk
def _report(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.report import study_report

    _print_or_write(desk, study_report(_load(desk, arguments)), arguments.out)


@on_desk
def _decisions(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.operators import decisions_report

    _print_or_write(desk, decisions_report(desk), arguments.out)


@on_desk
def _ratings(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.study.export import write_ratings

    print(f"Wrote {write_ratings(desk, _load(desk, arguments), arguments.out):,} ratings to {arguments.out}.")


def _print_or_write(desk: "Desk", report: "Report", out: Path | None) -> None:
    from sigdesk.study.export import write_report

    if out:
        write_report(desk, report, out)
        print(*report.warnings, f"Wrote {out}.", sep="\n")
        return
    print(f"{report.title}\n{report.subtitle}", *report.warnings, sep="\n\n")
    for table in (*report.tables, report.disagreements):
        _print_report_table(table)


def _print_report_table(table: "ReportTable") -> None:
    from sigdesk.study.tables import in_one_line

    print(f"\n{table.title}")
    print_table(table.columns, [[in_one_line(entry) for entry in row] for row in table.rows])
    if table.note:
        print(table.note)


def _print_raters(study: "Study") -> None:
    from sigdesk.study.doubts import remarks

    rows = [
        (
            rater.number,
            rater.code,
            rater.subset,
            rater.arm,
            _of(*study.progress(rater)),
            study.state(rater),
            remarks(study, rater),
        )
        for rater in study.raters
    ]
    print_table(("Rater", "Code", "Subset", "Arm", "Ratings", "State", "Remarks"), rows)


def _of(given: int, wanted: int) -> str:
    return f"{given:,} of {wanted:,}"
