"""`sigdesk admin`: roles, approvals, settings, backup, erasure and the move to a server."""

import argparse
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.customers import customer_of
from sigdesk.cli.parts import Arguments, Subcommands, on_desk, print_table, progress_bar
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

WAITS = "It waits for a second person: see `sigdesk admin approvals`."
ACCOUNT_HELP = "any of the customer's account numbers"
ROLE_HELP = "operator, supervisor, qa, evaluator, administrator or feed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = Subcommands(parser)

    def command(
        name: str, summary: str, work: Callable[["Desk", Arguments], None], create: bool = False
    ) -> Callable:
        return commands.add(name, on_desk(work, create), summary).add_argument

    command("init", "make an empty desk, locally or in an empty database", init, create=True)
    add = command("allow", "give a database role the grants that sigdesk needs", allow)
    add("group", help="a PostgreSQL role that the team's logins are members of")
    command("roles", "list who has which role", roles)
    for name, summary, work in (
        ("grant", "give a login roles", grant),
        ("revoke", "take roles away", revoke),
    ):
        add = command(name, summary, work)
        add("login", help="as the database knows it")
        add("roles", nargs="+", type=str.lower, metavar="role", help=ROLE_HELP)

    command("approvals", "list the changes that wait for a second person", approvals)
    for name, summary, work in (
        ("approve", "be the second person", approve),
        ("decline", "refuse changes", decline),
    ):
        add = command(name, summary, work)
        add("ids", nargs="*", metavar="ID", help="as `sigdesk admin approvals` lists them")
        add(
            "--specimens-by",
            metavar="LOGIN",
            help="all this login's changes to customers, as after an import",
        )

    command("settings", "list the settings", settings)
    add = command("set", "change a setting", set_setting, create=True)
    add("key", help="as `sigdesk admin settings` lists them")
    add("value", help="text, a whole number, or on or off")
    add = command(
        "trust", "list or change the certificates that digital signatures are checked against", trust
    )
    add("--add", type=Path, nargs="+", action="extend", default=[], metavar="FILE", help="in PEM or DER form")
    add("--remove", nargs="+", action="extend", default=[], metavar="SHA-256", help="or its first 8 digits")
    add = command("straight-through", "show, preview, or switch the model's own accepts", straight_through)
    add("--limit", type=amount, metavar="AMOUNT", help="preview with this as the largest amount")
    add("--currency", default="", help="the limit's currency; orders in any other are never taken")
    add("--sample", type=float, default=10, metavar="PERCENT", help="the share sent to QA (default: 10)")
    add("--on", type=int, metavar="COUNT", help="switch on; COUNT is how many the preview would have taken")
    add("--off", action="store_true", help="switch off")

    command("backup", "copy the desk to one new file, while it is in use", back_up)(
        "file", type=Path, help="must not exist yet"
    )
    commands.add("restore", restore, "make a new desk, at --desk, from a backup").add_argument(
        "file", type=Path, help="made by `sigdesk admin backup`"
    )
    command("reconcile", "after a restore, take in the outcomes that the payment system has", reconcile)(
        "file", type=Path, help="the feed's lines (.jsonl, .csv or .xlsx), from before the backup to the last"
    )
    commands.add("upgrade", upgrade, "bring a team desk up to this release, as the login that owns it")
    command("move", "move a local desk to an empty PostgreSQL database", move)(
        "url", help="postgresql://OWNER@HOST/DATABASE"
    )

    command("holds", "list the legal holds", holds)
    add = command("hold", "place a legal hold on a customer", hold)
    add("account", help=ACCOUNT_HELP)
    add("--note", default="", help="why, such as a case number")
    command("lift", "lift a legal hold", lift)("account", help=ACCOUNT_HELP)
    add = command("erase", "erase a customer: orders, images, features, names and notes", erase)
    add("account", help=ACCOUNT_HELP)
    add("--yes", action="store_true", help="really erase; it cannot be undone")
    add = command("retention", "count the orders that are past retention_days", retention)
    add("--yes", action="store_true", help="erase them; it cannot be undone")
    command("scrub", "rewrite the database's files, so that no erased bytes stay in them", scrub)


def amount(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation:
        raise argparse.ArgumentTypeError(
            "write the amount with no separators but a point, as 2500.00"
        ) from None


def init(desk: "Desk", _: Arguments) -> None:
    print(f"{desk.name} is ready. {desk.login} is {', '.join(desk.roles.mine())}.")


def allow(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.administer import allow_group

    allow_group(desk, arguments.group)
    print(f"Members of {arguments.group} can use the desk once they have a role: `sigdesk admin grant`.")


def roles(desk: "Desk", _: Arguments) -> None:
    for login, held in (
        desk.roles.by_login() if desk.store.shared else {desk.login: desk.roles.mine()}
    ).items():
        print(f"{login}: {', '.join(held)}")


def grant(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.administer import grant_role

    with desk.store.transaction():
        for role in arguments.roles:
            grant_role(desk, arguments.login, role)
    print(f"{arguments.login} is now {', '.join(desk.roles.by_login()[arguments.login])}.")


def revoke(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.administer import revoke_role

    with desk.store.transaction():
        for role in sorted(arguments.roles, key="administrator".__eq__):  # one's own right goes last
            revoke_role(desk, arguments.login, role)
    print(f"{arguments.login} is no longer {', '.join(arguments.roles)}.")


def approvals(desk: "Desk", _: Arguments) -> None:
    from sigdesk.reports.approvals import differences

    lines = []
    for request in desk.approvals.waiting():
        lines.append(f"{request.id}  {request.requested_at}  {request.requested_by}  {request.summary}")
        for what, old, new in differences(desk, request):
            lines.append("    " + " ".join(f"{what}: {old} -> {new}".split()))
    print("\n".join(lines) or "Nothing waits for a second person.")


def approve(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.approve import approve
    from sigdesk.intake.preparing import once_prepared

    def reply(approval_id: str) -> None:
        once_prepared(desk, lambda: approve(desk, approval_id))

    print(f"Approved {answer(desk, arguments, reply)}.")


def decline(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.approve import decline

    print(f"Declined {answer(desk, arguments, partial(decline, desk))}.")


def answer(desk: "Desk", arguments: Arguments, reply: Callable[[str], None]) -> int:
    from sigdesk.desk.records.approvals import ABOUT_SIGNING

    theirs = (
        waiting for waiting in desk.approvals.waiting() if waiting.requested_by == arguments.specimens_by
    )
    ids = arguments.ids + [waiting.id for waiting in theirs if waiting.kind in ABOUT_SIGNING]
    if not ids:
        raise SigdeskError("nothing was chosen: give the ids that `sigdesk admin approvals` lists")
    for approval_id in ids:
        reply(approval_id)
    return len(ids)


def settings(desk: "Desk", _: Arguments) -> None:
    from sigdesk.desk.rules.settings import SETTINGS
    from sigdesk.reports.approvals import setting_text

    for key, setting in SETTINGS.items():
        shown = setting_text(desk.settings.get(key))
        print(f"{f'{key} = {shown}':<34} {setting.label}")


def set_setting(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.administer import change_setting

    done = change_setting(desk, arguments.key, arguments.value)
    settings(desk, arguments)
    if not done:
        print(WAITS)


def trust(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.intake.trust_list import change_trust, read_certificate_file, trusted

    added = [certificate for path in arguments.add for certificate in read_certificate_file(path)]
    removed = []
    for typed in arguments.remove:
        start = typed.replace(":", "").lower()
        named = [known for known in trusted(desk) if len(start) >= 8 and known.fingerprint.startswith(start)]
        if len(named) != 1:
            raise SigdeskError(
                f"{typed} is not the SHA-256 of one trusted certificate, or its first 8 digits"
            )
        removed += named
    done = not (added or removed) or change_trust(desk, added, removed)
    if rows := [(known.name, known.expires, known.fingerprint) for known in trusted(desk)]:
        print_table(("name", "expires", "SHA-256"), rows)
    else:
        print("No certificate is trusted.")
    if not done:
        print(WAITS)


def straight_through(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.straight_through import current_policy, preview_policy, switch_off, switch_on
    from sigdesk.desk.rules.straight_through import Policy

    if arguments.off:
        switch_off(desk)
    elif arguments.limit is not None:
        preview = preview_policy(desk, Policy(arguments.limit, arguments.currency, arguments.sample / 100))
        print(
            f"Of {preview.orders:,} decided orders it would have taken {preview.taken:,}. Of those, people "
            f"rejected {preview.rejected:,} and left {preview.referred:,} referred, and "
            f"{preview.not_genuine:,} are known not to be genuine."
        )
        if arguments.on == preview.taken:
            switch_on(desk, preview)
        elif arguments.on is None:
            print(f"To switch it on, repeat the command with --on {preview.taken}.")
        else:
            raise SigdeskError(
                f"that is not the preview's count: read it, and repeat with --on {preview.taken}"
            )
    elif arguments.on is not None:
        raise SigdeskError("switching on needs --limit")
    if policy := current_policy(desk):
        limit = f"{policy.limit:,f} {policy.currency}".strip()
        print(f"Straight-through acceptance is on, up to {limit}, with {policy.sample_share:.1%} sent to QA.")
    else:
        print("Straight-through acceptance is off.")


def back_up(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.back_up import back_up

    head = back_up(desk, arguments.file)
    print(f"Backed up {head.seq:,} entries to {arguments.file}, and verified it. Head: {head.hash}")


def restore(arguments: Arguments) -> None:
    from sigdesk.desk.actions import back_up
    from sigdesk.desk.desk import default_location

    location = arguments.desk or default_location()
    head = back_up.restore(arguments.file, location)
    print(f"Restored and verified {head.seq:,} entries. Head: {head.hash}")
    print(
        "Before work goes on, give `sigdesk admin reconcile` the outcomes that the payment system has read."
    )
    if "://" in location:
        print("Other logins can use this database after `sigdesk admin allow`.")


def reconcile(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions import feed
    from sigdesk.intake.feed_lines import read_feed_lines

    done = feed.reconcile(desk, read_feed_lines(arguments.file))
    print(f"Lost outcomes taken in: {done.lost:,}. Orders sent back to a supervisor: {done.reopened:,}.")
    print(f"The payment system goes on with --after {done.cursor}")


def upgrade(arguments: Arguments) -> None:
    from sigdesk.desk import upgrading
    from sigdesk.desk.desk import default_location
    from sigdesk.store.store import Store

    with closing(Store(arguments.desk or default_location())) as store:
        with progress_bar("steps", delay=1) as progress:
            upgrading.upgrade(store, progress)
        print(f"{store.name} is up to date, at format {store.format()}.")


def move(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.back_up import move_desk

    head = move_desk(desk, arguments.url)
    print(f"Moved and verified {head.seq:,} entries. The local desk takes no more changes. Head: {head.hash}")


def holds(desk: "Desk", _: Arguments) -> None:
    lines = [
        f"{hold.placed_at}  {hold.placed_by}  {hold.customer_name}  {hold.note}" for hold in desk.holds.all()
    ]
    print("\n".join(lines) or "There is no legal hold.")


def hold(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.erase import place_hold

    held = customer_of(desk, arguments.account)
    place_hold(desk, held.id, arguments.note)
    print(f"{held.name} is under a legal hold.")


def lift(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.erase import lift_hold

    held = customer_of(desk, arguments.account)
    lift_hold(desk, held.id)
    print(f"{held.name} is no longer under a legal hold.")


def erase(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.erase import erase_customer, out_of_reach
    from sigdesk.intake.preparing import once_prepared

    chosen = customer_of(desk, arguments.account)
    print("Erasure does not reach:", *out_of_reach(desk, chosen.id), sep="\n- ", flush=True)
    if not arguments.yes:
        raise SigdeskError(f"this erases {chosen.name} and all their orders, for good: repeat it with --yes")
    print("Erased." if once_prepared(desk, lambda: erase_customer(desk, chosen.id)) else WAITS)


def retention(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.actions.erase import count_expired, erase_expired

    print(f"{count_expired(desk):,} orders are past retention and under no legal hold.")
    if arguments.yes:
        print("Erased." if erase_expired(desk) else WAITS)


def scrub(desk: "Desk", _: Arguments) -> None:
    from sigdesk.desk.actions.erase import scrub

    scrub(desk)
    print("The database's files were rewritten.")
    if desk.store.shared:
        print("The server's write-ahead log, and any archive of it, keep erased bytes until recycled.")
