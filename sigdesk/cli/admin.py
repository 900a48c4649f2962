"""`sigdesk admin`: roles, approvals, settings, backup, erasure and the move to a server."""

import argparse
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING

from sigdesk.cli.customers import customer_of
from sigdesk.cli.parts import Arguments, Subcommands, on_desk
from sigdesk.errors import SigdeskError

if TYPE_CHECKING:
    from sigdesk.desk.desk import Desk

WAITS = "It waits for a second person: see `sigdesk admin approvals`."
ACCOUNT_HELP = "any of the customer's account numbers"
ROLE_HELP = "operator, supervisor, qa, evaluator or administrator"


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
            "--specimens-by", metavar="LOGIN", help="all of this login's specimen changes, as after an import"
        )

    command("settings", "list the settings", settings)
    add = command("set", "change a setting", change_setting, create=True)
    add("key", help="as `sigdesk admin settings` lists them")
    add("value", help="text, a whole number, or on or off")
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
    desk.roles.allow(arguments.group)
    print(f"Members of {arguments.group} can use the desk once they have a role: `sigdesk admin grant`.")


def roles(desk: "Desk", _: Arguments) -> None:
    for login, held in (
        desk.roles.by_login() if desk.store.shared else {desk.login: desk.roles.mine()}
    ).items():
        print(f"{login}: {', '.join(held)}")


def grant(desk: "Desk", arguments: Arguments) -> None:
    with desk.store.transaction():
        for role in arguments.roles:
            desk.roles.grant(arguments.login, role)
    print(f"{arguments.login} is now {', '.join(desk.roles.by_login()[arguments.login])}.")


def revoke(desk: "Desk", arguments: Arguments) -> None:
    with desk.store.transaction():
        for role in sorted(arguments.roles, key="administrator".__eq__):  # one's own right goes last
            desk.roles.revoke(arguments.login, role)
    print(f"{arguments.login} is no longer {', '.join(arguments.roles)}.")


def approvals(desk: "Desk", _: Arguments) -> None:
    lines = [
        f"{one.id}  {one.requested_at}  {one.requested_by}  {one.summary}" for one in desk.approvals.waiting()
    ]
    print("\n".join(lines) or "Nothing waits for a second person.")


def approve(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.intake.preparing import once_prepared

    def reply(approval_id: str) -> None:
        once_prepared(desk, lambda: desk.approvals.approve(approval_id))

    print(f"Approved {answer(desk, arguments, reply)}.")


def decline(desk: "Desk", arguments: Arguments) -> None:
    print(f"Declined {answer(desk, arguments, desk.approvals.decline)}.")


def answer(desk: "Desk", arguments: Arguments, reply: Callable[[str], None]) -> int:
    wanted = ("specimens", arguments.specimens_by)
    ids = arguments.ids + [
        one.id for one in desk.approvals.waiting() if (one.kind, one.requested_by) == wanted
    ]
    if not ids:
        raise SigdeskError("nothing was chosen: give the ids that `sigdesk admin approvals` lists")
    for approval_id in ids:
        reply(approval_id)
    return len(ids)


def settings(desk: "Desk", _: Arguments) -> None:
    from sigdesk.desk.settings import SETTINGS

    for key, setting in SETTINGS.items():
        value = desk.settings.get(key)
        shown = ("off", "on")[value] if isinstance(value, bool) else value
        print(f"{f'{key} = {shown}':<28} {setting.label}")


def change_setting(desk: "Desk", arguments: Arguments) -> None:
    desk.settings.change(arguments.key, arguments.value)
    settings(desk, arguments)


def straight_through(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.desk.straight_through import Policy

    if arguments.off:
        desk.straight_through.switch_off()
    elif arguments.limit is not None:
        preview = desk.straight_through.preview(
            Policy(arguments.limit, arguments.currency, arguments.sample / 100)
        )
        print(
            f"Of {preview.orders:,} decided orders it would have taken {preview.taken:,}. Of those, people "
            f"rejected {preview.rejected:,} and left {preview.referred:,} referred, and "
            f"{preview.not_genuine:,} are known not to be genuine."
        )
        if arguments.on == preview.taken:
            desk.straight_through.switch_on(preview)
        elif arguments.on is None:
            print(f"To switch it on, repeat the command with --on {preview.taken}.")
        else:
            raise SigdeskError(
                f"that is not the preview's count: read it, and repeat with --on {preview.taken}"
            )
    elif arguments.on is not None:
        raise SigdeskError("switching on needs --limit")
    if policy := desk.straight_through.policy():
        limit = f"{policy.limit:,f} {policy.currency}".strip()
        print(f"Straight-through acceptance is on, up to {limit}, with {policy.sample_share:.1%} sent to QA.")
    else:
        print("Straight-through acceptance is off.")


def back_up(desk: "Desk", arguments: Arguments) -> None:
    head = desk.backups.back_up(arguments.file)
    print(f"Backed up {head.seq:,} entries to {arguments.file}, and verified it. Head: {head.hash}")


def restore(arguments: Arguments) -> None:
    from sigdesk.desk import backups
    from sigdesk.desk.desk import default_location

    head = backups.restore(arguments.file, arguments.desk or default_location())
    print(f"Restored and verified {head.seq:,} entries. Head: {head.hash}")


def move(desk: "Desk", arguments: Arguments) -> None:
    head = desk.backups.move(arguments.url)
    print(f"Moved and verified {head.seq:,} entries. The local desk takes no more changes. Head: {head.hash}")


def holds(desk: "Desk", _: Arguments) -> None:
    lines = [
        f"{one.placed_at}  {one.placed_by}  {one.customer_name}  {one.note}" for one in desk.erasure.holds()
    ]
    print("\n".join(lines) or "There is no legal hold.")


def hold(desk: "Desk", arguments: Arguments) -> None:
    held = customer_of(desk, arguments.account)
    desk.erasure.place_hold(held.id, arguments.note)
    print(f"{held.name} is under a legal hold.")


def lift(desk: "Desk", arguments: Arguments) -> None:
    held = customer_of(desk, arguments.account)
    desk.erasure.lift_hold(held.id)
    print(f"{held.name} is no longer under a legal hold.")


def erase(desk: "Desk", arguments: Arguments) -> None:
    from sigdesk.intake.preparing import once_prepared

    chosen = customer_of(desk, arguments.account)
    print("Erasure does not reach:", *desk.erasure.out_of_reach(chosen.id), sep="\n- ", flush=True)
    if not arguments.yes:
        raise SigdeskError(f"this erases {chosen.name} and all their orders, for good: repeat it with --yes")
    print("Erased." if once_prepared(desk, lambda: desk.erasure.erase_customer(chosen.id)) else WAITS)


def retention(desk: "Desk", arguments: Arguments) -> None:
    print(f"{desk.erasure.expired_orders():,} orders are past retention and under no legal hold.")
    if arguments.yes:
        print("Erased." if desk.erasure.apply_retention() else WAITS)


def scrub(desk: "Desk", _: Arguments) -> None:
    desk.erasure.scrub()
    print("The database's files were rewritten.")
