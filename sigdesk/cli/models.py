"""`sigdesk models`: which models and bands a desk uses."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.parts import Arguments, Subcommands, on_desk

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command = Subcommands(parser).add
    command("list", show, "show what is in use, and all that was installed")
    summary = "put a model folder on the desk, for every workstation"
    add = command("install", on_desk(install, create=True), summary).add_argument
    add("folder", type=Path, help="as `sigdesk train` writes it")
    add("--override", default="", metavar="REASON", help="install models that are worse, or untested")
    command("rollback", roll_back, "undo the last installation or calibration")


@on_desk
def show(desk: "Desk", arguments: Arguments) -> None:
    print_in_use(desk)
    for entry in desk.installations.all():
        notes = f"  (override: {entry.override})" if entry.override else ""
        unusable = desk.models.why_unusable(entry)
        notes += f"  (cannot be used. {unusable})" if unusable else ""
        print(
            f"{'*' if entry.in_use else ' '} {entry.installed_at}  {entry.installed_by}  {entry.name}{notes}"
        )


def install(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.install_models import install_models

    install_models(desk, arguments.folder, arguments.override)
    print_in_use(desk)


@on_desk
def roll_back(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.install_models import roll_back_models

    roll_back_models(desk)
    print_in_use(desk)


def print_in_use(desk: "Desk") -> None:
    name = next((entry.name for entry in desk.installations.all() if entry.in_use), "the shipped models")
    versions = ", ".join(f"{role} {version}" for role, version in desk.verifier.versions.items())
    print(f"In use: {name} ({versions})")
