"""`sigdesk models`: which models and bands a desk uses."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("list", help="show what is in use, and all that was installed").set_defaults(run=show)
    adding = commands.add_parser("install", help="put a model folder on the desk, for every workstation")
    adding.add_argument("folder", type=Path, help="as `sigdesk train` writes it")
    adding.add_argument(
        "--override", default="", metavar="REASON", help="install models that are worse, or untested"
    )
    adding.set_defaults(run=install)
    commands.add_parser("rollback", help="undo the last installation or calibration").set_defaults(
        run=roll_back
    )


def show(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk) as desk:
        print_in_use(desk)
        for one in desk.models.installations():
            override = f"  (override: {one.override})" if one.override else ""
            print(
                f"{'*' if one.in_use else ' '} {one.installed_at}  {one.installed_by}  {one.name}{override}"
            )


def install(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk, create=True) as desk:
        desk.models.install(arguments.folder, arguments.override)
        print_in_use(desk)


def roll_back(arguments: argparse.Namespace) -> None:
    from sigdesk.desk.desk import Desk

    with Desk(arguments.desk) as desk:
        desk.models.roll_back()
        print_in_use(desk)


def print_in_use(desk: "Desk") -> None:
    name = next((one.name for one in desk.models.installations() if one.in_use), "the shipped models")
    versions = ", ".join(f"{role} {version}" for role, version in desk.verifier.versions.items())
    print(f"In use: {name} ({versions})")
