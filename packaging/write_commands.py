"""Rewrites the generated part of docs/commands.md from the parsers and the public classes."""

import argparse
import dataclasses
import inspect
import re
from pathlib import Path

import sigdesk
from sigdesk.cli.main import COMMANDS, build_parser
from sigdesk.documents import Document
from sigdesk.vision.verifier import Result

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
MARK = "<!-- The rest is written by packaging/write_commands.py. -->\n"
_EVERYWHERE = ("help", "desk")


def _row(name, meaning):
    cells = (f"`{name}`", " ".join((meaning or "").split()))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _argument(action):
    choices = action.choices and "|".join(map(str, action.choices))
    value = action.metavar or choices or action.dest.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    value = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}.get(action.nargs, value)
    required = " (required)" if action.required and action.option_strings else ""
    return _row(
        " ".join([*action.option_strings, value]).strip(), (action.help or "") % vars(action) + required
    )


def _sentence(text):
    return text[0].upper() + text[1:].rstrip(".") + "."


def _commands(parser):
    """Yields the lines for each subcommand. It uses argparse's private names, as there is no public way."""
    for group in parser._actions:
        if isinstance(group, argparse._SubParsersAction):
            for entry in group._choices_actions:
                command = group.choices[entry.dest]
                name = " ".join(word for word in command.prog.split() if word.islower())
                yield f"\n{'#' * (len(name.split()) + 1)} {name}\n"
                yield " ".join(_sentence(text) for text in (entry.help, command.epilog) if text)
                rows = [
                    _argument(action)
                    for action in command._actions
                    if action.dest not in _EVERYWHERE
                    and action.help != argparse.SUPPRESS
                    and not isinstance(action, argparse._SubParsersAction)
                ]
                yield from ["", "| Argument | Meaning |", "| --- | --- |", *rows] if rows else []
                yield from _commands(command)


def _call(name, function):
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    summary = re.split(r"\n\n", inspect.getdoc(function) or "")[0]
    return _row(f"{name}{inspect.Signature(parameters)}", summary)


def _python():
    yield from ("\n## Python reference\n", "| Name | Meaning |", "| --- | --- |")
    yield _call("sigdesk.open_document", sigdesk.open_document)
    yield _call("sigdesk.Verifier", sigdesk.Verifier)
    for owner in (Document, sigdesk.Verifier, sigdesk.Box):
        for name, member in vars(owner).items():
            if inspect.isfunction(member) and not name.startswith("_"):
                yield _call(f"{owner.__name__.lower()}.{name}", member)
    for record in (sigdesk.Box, Result):
        yield _row(record.__name__, ", ".join(f"`{field.name}`" for field in dataclasses.fields(record)))
    for error in (sigdesk.SigdeskError, sigdesk.DocumentError, sigdesk.ModelError):
        yield _row(f"sigdesk.{error.__name__}", error.__doc__)


def page():
    written = PAGE.read_text("utf-8").partition(MARK)[0]
    return (
        written
        + MARK
        + "\n".join([*_python(), "\n## Command reference", *_commands(build_parser(COMMANDS))])
        + "\n"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
