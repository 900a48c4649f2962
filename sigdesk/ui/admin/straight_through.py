"""Switches straight-through acceptance on and off. Only a previewed policy can be switched on."""

from decimal import Decimal

from sigdesk.desk.actions.straight_through import (
    PolicyPreview,
    current_policy,
    preview_policy,
    switch_off,
    switch_on,
)
from sigdesk.desk.rules.permissions import Permission
from sigdesk.desk.rules.straight_through import Policy
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.dialogs import confirm
from sigdesk.ui.widgets.inputs import button, field, form, number_field
from sigdesk.ui.widgets.labels import Label, Notice, Stat, section
from sigdesk.ui.widgets.layouts import STRETCH, row
from sigdesk.ui.words import amount_text


class StraightThroughTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._preview: PolicyPreview | None = None
        self.state, self.policy = Label("", "badge"), Label()
        self.off = button(tr("&Switch off"), self.tasks.starter(self._switch_off), "bad")
        text = tr(
            "The model accepts a clear match by itself, and the log says so. The order must have one signed "
            "page with one signature, no obstacle, no earlier decision, and an amount within the limit. Its "
            "payer must not come from OCR alone. Its amount and payee's account must not come from an "
            "e-mail, the keyboard or unconfirmed OCR. The mandate must have no instructions, and the "
            "customer's specimens, signatories and mandate must not have changed lately. New models or bands "
            "switch it off."
        )
        now = section(
            tr("Straight-through acceptance"), text, row(self.state, self.policy, STRETCH, self.off)
        )

        self.limit = number_field(tr("Amount limit"), 1, 2_000_000_000, 1000)
        self.limit.setGroupSeparatorShown(True)
        self.currency = field(tr("Currency"), tr("Currency"))
        self.currency.setMaximumWidth(90)
        self.share = number_field(tr("Share sampled to QA"), 1, 100, 10, " %")
        for edited in self.limit.textChanged, self.currency.textChanged, self.share.textChanged:
            edited.connect(self._forget_preview)
        self.try_it = button(tr("&Preview"), lambda: self.tasks.start(self._try(), "preview"), icon="play")
        self.on = button(tr("Switch &on…"), self.tasks.starter(self._switch_on), "accent")
        self.stats = {
            "orders": Stat(tr("Orders decided so far")),
            "taken": Stat(tr("It would have accepted")),
            "rejected": Stat(tr("Of those, people rejected")),
            "referred": Stat(tr("Of those, still referred")),
            "not_genuine": Stat(tr("Of those, known to be false")),
        }
        self.remark = Notice()
        fields = {
            tr("Amount limit"): row(self.limit, self.currency, STRETCH),
            tr("Share sampled to QA"): row(self.share, STRETCH),
        }
        text = tr("See what a limit would have done on this desk's history, before you switch it on.")
        parts = form(fields), row(*self.stats.values()), self.remark, row(self.try_it, self.on, STRETCH)
        trial = section(tr("Preview"), text, *parts)
        self.set_body(now, trial, STRETCH)
        trial.setVisible(session.may(Permission.SUPERVISE))
        self.setFocusProxy(self.limit if session.may(Permission.SUPERVISE) else self.off)
        self._forget_preview()

    async def load(self) -> None:
        policy = await self.session.desk(current_policy)
        self.state.show_text(tr("On") if policy else tr("Off"), "good" if policy else "")
        self.policy.setText(self._in_words(policy) if policy else tr("People decide every order."))
        self.off.setVisible(policy is not None)

    def _in_words(self, policy: Policy) -> str:
        words = tr("Clear matches of up to {} are accepted unseen, and {:.0%} of them go to QA.")
        return words.format(amount_text(policy.limit, policy.currency), policy.sample_share)

    def _forget_preview(self) -> None:
        self.tasks.cancel("preview")
        self._show_preview(None)

    def _show_preview(self, preview: PolicyPreview | None) -> None:
        self._preview = preview
        self.on.setEnabled(preview is not None)
        for name, stat in self.stats.items():
            tone = {"orders": "", "taken": "accent", "referred": "warn"}.get(name, "bad")
            stat.show_count(getattr(preview, name, None), tone)
        untried = tr("It would have taken no order, so this history shows nothing about its safety.")
        self.remark.show_text(untried if preview and not preview.taken else "")

    async def _try(self) -> None:
        if not (currency := self.currency.text().strip().upper()):
            self.remark.show_text(tr("Give the currency, such as EUR. People decide orders in any other."))
            self.currency.setFocus()
            return
        policy = Policy(Decimal(self.limit.value()), currency, self.share.value() / 100)
        self._show_preview(await self.session.background(lambda desk: preview_policy(desk, policy)))

    async def _switch_on(self) -> None:
        title, verb = tr("Let the model accept orders?"), tr("Switch on")
        if (seen := self._preview) and await confirm(self, title, self._in_words(seen.policy), verb):
            await self.change(lambda desk: switch_on(desk, seen), tr("Switched on."))

    async def _switch_off(self) -> None:
        await self.change(switch_off, tr("Switched off."))
