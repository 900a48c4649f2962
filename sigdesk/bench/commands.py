"""Times everyday commands, each in a new process, from its start to its exit."""

from collections.abc import Iterator

import numpy as np

from sigdesk.bench.harness import Figure, latency, rate, run_command
from sigdesk.bench.inputs import Inputs
from sigdesk.demo.cast import SOLE
from sigdesk.desk.desk import Desk
from sigdesk.reports.writers import write_table
from sigdesk.samples.people import make_customers


def measure(inputs: Inputs) -> Iterator[Figure]:
    def command(name: str, *words: object, target: float | None = None) -> Figure:
        return latency(name, [run_command(*words) for _ in range(inputs.size(5, 1))], target)

    yield command("sigdesk --help", "--help", target=200)
    specimens = [word for path in inputs.specimen_files for word in ("--specimen", path)]
    yield command("sigdesk verify, a 300 dpi scan", "verify", inputs.scan_300, *specimens, target=1500)
    yield command("sigdesk verify, a 600 dpi scan", "verify", inputs.scan_600, *specimens)
    last = inputs.size(500, 5)
    yield command(
        f"sigdesk verify, page {last} of a PDF", "verify", inputs.long_pdf, "--page", last, *specimens
    )

    location, out = inputs.desk(large=False), inputs.scratch()
    on_desk = "--desk", location
    with Desk(location) as desk:
        decision = desk.history.search(limit=1)[0].id
    yield command("sigdesk customers find", "customers", "find", SOLE[0].name[2:7], *on_desk)
    yield command("sigdesk orders list", "orders", "list", *on_desk)
    yield command(
        "sigdesk export decisions, a new desk", "export", "decisions", "--out", out / "d.csv", *on_desk
    )
    yield command("sigdesk export outcomes, a new desk", "export", "outcomes", *on_desk)
    yield command("sigdesk export evidence", "export", "evidence", decision, "--out", out / "e.pdf", *on_desk)
    yield command("sigdesk audit verify, a new desk", "audit", "verify", *on_desk)
    yield latency(
        f"sigdesk orders add, a {last}-page PDF", [run_command("orders", "add", inputs.long_pdf, *on_desk)]
    )

    customers = make_customers(np.random.default_rng(8), inputs.size(10_000, 10))
    write_table(
        out / "plain.csv", ("account", "name"), [(customer.account, customer.name) for customer in customers]
    )
    seconds = run_command("customers", "import", out / "plain.csv", "--desk", out / "plain.sqlite")
    yield rate("sigdesk customers import, rows without specimens", len(customers), seconds)
    files = [str(path) for path in inputs.specimen_files]
    rows = [(customer.account, customer.name, *files) for customer in customers[: inputs.size(200, 1)]]
    write_table(out / "signed.csv", ("account", "name", "specimen 1", "specimen 2", "specimen 3"), rows)
    seconds = run_command("customers", "import", out / "signed.csv", "--desk", out / "signed.sqlite")
    yield rate("sigdesk customers import, rows with three specimens", len(rows), seconds, 12)
