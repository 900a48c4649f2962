"""`sigdesk train`: one recipe, into one folder."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from sigdesk.cli.evaluate import positive
from sigdesk.errors import SigdeskError
from sigdesk.training.recipes import RECIPES, Job, train

_FOLDER = {"type": Path, "metavar": "FOLDER"}
_COUNT = {"type": positive, "metavar": "N"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "out": {**_FOLDER, "required": True, "help": "a new folder, or that of an interrupted run to resume"},
    "models": {**_FOLDER, "help": "supplies the models that are not trained (default: the shipped ones)"},
    "seed": {"type": int, "metavar": "N", "help": "default: 0"},
    "data": {
        **_FOLDER,
        "help": "holds signatures/index.csv, and perhaps more: see the model card",
    },
    "steps": {**_COUNT, "help": "stop after this many steps (default: the recipe's own schedule)"},
    "minutes": {**_COUNT, "help": "stop training after this long, if that comes first"},
    "reduced": {
        "action": "store_true",
        "help": "smaller inputs and samples, frozen layers: minutes on a CPU",
    },
    "without": {"nargs": "+", "metavar": "SET", "help": "leave these data sets out"},
    "generated": {**_COUNT, "help": "how many generated writers to add"},
    "each": {**_COUNT, "help": "only N genuine and N forged signatures of each writer"},
    "orders": {"type": Path, "metavar": "INDEX", "required": True, "help": "of writers kept out of training"},
    "start": {"action": "store_true", "help": "go on from the weights in --models"},
    "ablation": {"choices": ("paired", "unpaired"), "help": "use only that half of the losses"},
    "stamped": {**_FOLDER, "help": "images of stamped signatures"},
    "clean": {**_FOLDER, "help": "images of clean signatures, which need not be the same ones"},
    "images": {"choices": ("raw", "cleaned", "inverted"), "help": "what it trains on (default: cleaned)"},
    "imagenet": {"metavar": "WEIGHTS", "help": "a Hugging Face name, a .safetensors file, or none"},
    "set": {"help": "the data set in the index (default: cedar)"},
    "shade": {"choices": ("kept", "removed"), "help": "paper and ink shade (default: removed)"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help="print the recipes' names")
    parser.set_defaults(run=run, recipe=None)
    commands = parser.add_subparsers(title="recipes", metavar="RECIPE", dest="recipe")
    for name, recipe in RECIPES.items():
        command = commands.add_parser(name, help=recipe.summary, description=recipe.summary)
        for option in ("out", *recipe.options, "seed"):
            if option != "desk":  # every command has it
                command.add_argument(f"--{option}", default=argparse.SUPPRESS, **_OPTIONS[option])


def run(arguments: argparse.Namespace) -> None:
    if arguments.list:
        print("\n".join(RECIPES))
        return
    if not arguments.recipe:
        raise SigdeskError(f"name a recipe: {', '.join(RECIPES)}")
    from sigdesk.reports.evaluation_tables import as_text, training_tables

    job = Job(
        **{field.name: getattr(arguments, field.name) for field in fields(Job) if field.name in arguments}
    )
    results = train(job)
    (job.out / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    print(*map(as_text, training_tables(results)), f"Wrote {job.out}", sep="\n")
