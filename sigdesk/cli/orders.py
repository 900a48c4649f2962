"""`sigdesk orders`: the inbox, preparing ahead, and the queue."""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.parts import Arguments, Subcommands, on_desk, print_table
from sigdesk.desk.rules.states import WAITING
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.orders import Order
    from sigdesk.intake.inbox import FileReport


def add_arguments(orders: argparse.ArgumentParser) -> None:
    command = Subcommands(orders).add
    parser = command("add", add, "queue order files, or the files in a folder")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or a folder")
    parser.add_argument("--sidecar", type=Path, metavar="LIST", help="default: the lists beside the files")
    parser.add_argument("--password", help="for PDFs that need one")

    parser = command("watch", watch, "queue and prepare the files that appear in a folder, until stopped")
    parser.add_argument("folder", metavar="FOLDER", help="where the orders arrive")
    parser.add_argument(
        "--quiet-for", type=float, metavar="SECONDS", help="how long a file must lie unchanged"
    )
    parser.add_argument("--once", action="store_true", help="queue what is there, and stop")
    parser.add_argument("--no-prepare", action="store_true", help="leave preparing to other processes")

    parser = command("prepare", prepare, "box, identify and score the waiting orders")
    parser.add_argument("--forever", action="store_true", help="keep waiting for more, as a team's worker")
    parser.add_argument("--no-ocr", action="store_true", help="quicker, but a scan's payer is not read")
    parser.add_argument(
        "--workers",
        type=int,
        choices=range(1, 65),
        metavar="N",
        help="orders to prepare at once (default: one for each core, up to 4)",
    )

    parser = command("list", list_orders, "the queue: soonest due first, then oldest")
    parser.add_argument("--state", choices=WAITING, help="default: all of these")
    parser.add_argument(
        "--band", choices=("match", "unsure", "mismatch", "unscorable"), help="only orders in this band"
    )
    parser.add_argument("--channel", choices=("colour", "grey", "fax"), help="only orders that came this way")
    parser.add_argument("--customer", metavar="ACCOUNT", help="only this customer's orders")
    parser.add_argument("--limit", type=int, default=1000, metavar="N", help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print the orders as JSON")

    command("show", show, "what preparing found on an order").add_argument(
        "id", metavar="ORDER", help="its id"
    )
    parser = command("park", park, "set an order aside")
    parser.add_argument("id", metavar="ORDER", help="its id")
    parser.add_argument("--reason", default="", help="shown to whoever takes it up again")
    command("resume", resume, "put a parked order back in the queue").add_argument(
        "id", metavar="ORDER", help="its id"
    )
    command("failed", failed, "the files that could not be taken, and why")
    parser = command("retry", retry, "try failed files again")
    parser.add_argument("names", metavar="FILE", nargs="*", help="their names or ids (default: all)")
    parser.add_argument("--password", help="for PDFs that need one")
    command("dismiss", dismiss, "take files off the failed list").add_argument(
        "names", metavar="FILE", nargs="+", help="their names or ids"
    )


def add(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.documents.renderer import Renderer
    from sigdesk.intake.inbox import Inbox, order_files
    from sigdesk.intake.sidecars import Sidecars

    files = order_files(arguments.paths)
    if not files:
        raise SigdeskError(f"there are no order files in {', '.join(arguments.paths)}")
    sidecars = Sidecars([arguments.sidecar]) if arguments.sidecar else None
    if sidecars and sidecars.problems:
        raise SigdeskError(sidecars.problems[0])
    for note in sidecars.notes if sidecars else ():
        _warn(note)
    with Desk(arguments.desk, create=True) as desk, Renderer() as renderer:
        _print_reports(Inbox(desk, renderer).add_all(files, arguments.password, sidecars, _warn))


def watch(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.documents.renderer import Renderer
    from sigdesk.intake.background import BackgroundPreparer
    from sigdesk.intake.inbox import Inbox
    from sigdesk.intake.watching import POLL_SECONDS, QUIET_SECONDS, FolderWatcher
    from sigdesk.intake.workers import keep_working, usual_workers

    if not Path(arguments.folder).is_dir():
        raise SigdeskError(f"there is no folder {arguments.folder}")
    with ExitStack() as stack:
        desk = stack.enter_context(Desk(arguments.desk, create=True))
        quiet = QUIET_SECONDS if arguments.quiet_for is None else arguments.quiet_for
        watcher = FolderWatcher(Inbox(desk, stack.enter_context(Renderer())), arguments.folder, quiet)
        preparer = BackgroundPreparer(desk.location, workers=usual_workers())
        if not (arguments.once or arguments.no_prepare):
            stack.enter_context(preparer)
        reported: set[str] = set()

        def poll() -> Iterator[object]:
            for file_report in watcher.poll():
                print(file_report, flush=True)
                yield file_report
            problems = {*watcher.problems, preparer.check()} - {""}
            for problem in sorted(problems - reported):
                _warn(problem)
            reported.clear()
            reported.update(problems)

        print(f"Watching {watcher.folder}: a file is taken after {quiet:g} quiet seconds.", flush=True)
        if not arguments.once:
            keep_working(poll, _warn, POLL_SECONDS)
        list(poll())
        while watcher.waiting:
            time.sleep(POLL_SECONDS)
            list(poll())


def prepare(arguments: Arguments) -> None:
    from sigdesk.desk.desk import Desk
    from sigdesk.desk.rules.permissions import Permission
    from sigdesk.intake.preparer_pool import PreparerPool
    from sigdesk.intake.workers import IDLE_SECONDS, give_way, keep_working, usual_workers

    give_way()
    workers = arguments.workers or usual_workers()
    with Desk(arguments.desk, threads=1) as desk, PreparerPool(desk, workers, not arguments.no_ocr) as pool:
        desk.require(Permission.RECEIVE)
        if arguments.forever:
            keep_working(pool.prepare_waiting, _warn, IDLE_SECONDS)
        count = 0
        for count, order in enumerate(pool.prepare_waiting(), 1):
            print(f"{count}. {order.file_name}: {_finding(order, desk.orders.get(order.id))}", flush=True)
        print(f"{count:,} prepared.")


def _finding(before: "Order", after: "Order") -> str:
    if after.pages != before.pages:
        return "split, since it holds several signed documents"
    return f"{after.customer_name}, {after.band or 'unsigned'}" if after.customer_id else "no customer yet"


@on_desk
def list_orders(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.cli.customers import customer_of
    from sigdesk.desk.records.queue import QueueFilter

    customer = customer_of(desk, arguments.customer).id if arguments.customer else None
    states = (arguments.state,) if arguments.state else WAITING
    wanted = QueueFilter(states, arguments.band, arguments.channel, customer)
    orders = desk.queue.list(wanted, max(arguments.limit, 0))
    if arguments.json:
        print(
            json.dumps([_described(order) | {"obstacles": _obstacle_codes(desk, order)} for order in orders])
        )
        return
    rows, counts = map(_described, orders), desk.queue.counts()
    columns = ("id", "file", "state", "due", "reference", "amount", "currency", "customer", "band", "channel")
    print_table(columns, [[row[name] for name in columns] for row in rows])
    totals = {state: counts.of(state) for state in WAITING} | {
        "unprepared": counts.unprepared,
        "failed": counts.failed,
    }
    print(", ".join(f"{count:,} {name}" for name, count in totals.items()))


def _obstacle_codes(desk: "Desk", order: "Order") -> list[str]:
    from sigdesk.desk.cases import prepared_case
    from sigdesk.desk.rules.obstacles import obstacles

    return list(dict.fromkeys(obstacle.code for obstacle in obstacles(prepared_case(desk, order))))


@on_desk
def show(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.cases import prepared_case
    from sigdesk.desk.rules.facts import FACT_LABELS, SOURCE_LABELS
    from sigdesk.desk.rules.findings import Findings
    from sigdesk.desk.rules.obstacles import obstacles

    case = prepared_case(desk, order := desk.orders.get(arguments.id))
    findings = desk.preparations.findings(order.id) or Findings()
    lines = [f"{name}: {value}" for name, value in _described(order).items() if value]
    lines += [
        f"{FACT_LABELS[fact.name]}: {fact.value} ({SOURCE_LABELS[fact.source]})" for fact in order.facts
    ]
    lines.append(findings.question)
    for hint in findings.suggestions:
        lines.append(
            f"{desk.customers.get(hint.customer_id).name} ({hint.role}, by {hint.source}): {hint.line}"
        )
    for found in case.signatures:
        box, score = found.box, "" if found.score is None else f": {found.band}, score {found.score:.3f}"
        lines.append(f"page {found.page + 1}, box {box.x},{box.y},{box.width},{box.height}{score}")
    for obstacle in obstacles(case) if order.state != "decided" else ():
        lines.append(f"{obstacle.code}: {obstacle.text}")
        lines += [f"The other order: {obstacle.other_order}"] if obstacle.other_order else []
    print("\n".join(filter(None, lines)))


@on_desk
def park(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.claim import park_order

    park_order(desk, desk.orders.get(arguments.id).id, arguments.reason)


@on_desk
def resume(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.claim import resume_order

    resume_order(desk, desk.orders.get(arguments.id).id)


@on_desk
def failed(desk: "Desk", arguments: Arguments) -> None:
    for file in desk.files.in_state("failed"):
        print(f"{file.id}  {file.path}: {file.reason}")
    print(f"{desk.queue.counts().failed:,} failed")


@on_desk
def retry(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.documents.renderer import Renderer
    from sigdesk.intake.inbox import Inbox

    with Renderer() as renderer:
        inbox = Inbox(desk, renderer)
        _print_reports(inbox.retry(file, arguments.password) for file in _failed_ids(desk, arguments.names))


@on_desk
def dismiss(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.receive import dismiss_file

    for file in _failed_ids(desk, arguments.names):
        dismiss_file(desk, file)


def _failed_ids(desk: "Desk", names: list[str]) -> list[str]:
    files = desk.files.in_state("failed")
    chosen = [] if names else files
    for name in names:
        named = [
            file for file in files if name in (file.id, file.name) or str(Path(name).resolve()) == file.path
        ]
        if not named:
            raise SigdeskError(f"{name} is not on the failed list")
        chosen += named
    return list(dict.fromkeys(file.id for file in chosen))


def _described(order: "Order") -> dict[str, object]:
    details = order.details
    return {
        "id": order.id,
        "file": order.file_name,
        "pages": [page + 1 for page in order.pages],
        "state": order.state,
        "due": details.due and details.due.astimezone().isoformat(" ", "minutes"),
        "reference": details.reference,
        "amount": None if details.amount is None else f"{details.amount:f}",
        "currency": details.currency,
        "payee": details.payee,
        "payee_account": details.payee_account,
        "sender": details.sender,
        "listed_account": details.account,
        "customer": order.customer_name,
        "customer_source": order.customer_source,
        "band": order.band,
        "channel": order.channel,
        "prepared": order.prepared,
    }


def _print_reports(file_reports: Iterable["FileReport"]) -> None:
    counts: Counter[str] = Counter()
    for file_report in file_reports:
        counts[file_report.result] += 1
        print(file_report, file=sys.stderr if file_report.error else sys.stdout, flush=True)
    print(", ".join(f"{count:,} {result}" for result, count in counts.items()) or "Nothing to do.")
    if counts["failed"]:
        raise SigdeskError("not every file was taken: see `sigdesk orders failed` and `sigdesk orders retry`")


def _warn(problem: str) -> None:
    print(f"sigdesk: {problem or 'working again'}", file=sys.stderr, flush=True)
