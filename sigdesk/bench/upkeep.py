"""The commands that read or rewrite the whole of the large desk."""

from collections.abc import Iterator

from sigdesk.bench.harness import Figure, run_command
from sigdesk.bench.inputs import Inputs
from sigdesk.demo.cast import JOINT


def measure(inputs: Inputs) -> Iterator[Figure]:
    desk, size = inputs.desk(large=True), inputs.desk_name(large=True)
    yield Figure(
        f"Size of the desk, {size}", desk.stat().st_size / 1e6, "MB", method="orders share their images"
    )
    for name, words in {
        "sigdesk audit verify": ("audit", "verify"),
        "sigdesk admin erase": ("admin", "erase", JOINT.account, "--yes"),
        "sigdesk admin backup": ("admin", "backup", inputs.scratch() / "backup.sqlite"),
    }.items():
        yield Figure(f"{name}, {size}", run_command(*words, "--desk", desk), "s")
