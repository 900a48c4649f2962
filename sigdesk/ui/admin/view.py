"""The admin screen. Each tab shows only to those who can use it."""

from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import tr
from sigdesk.ui.admin.approvals import ApprovalsTab
from sigdesk.ui.admin.erasure import ErasureTab
from sigdesk.ui.admin.models import ModelsTab
from sigdesk.ui.admin.roles import RolesTab
from sigdesk.ui.admin.settings import SettingsTab
from sigdesk.ui.admin.straight_through import StraightThroughTab
from sigdesk.ui.admin.trust import TrustTab
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import TabbedScreen


class AdminView(TabbedScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        administers = session.may(Permission.ADMINISTER)
        tabs = (
            (tr("Approvals"), ApprovalsTab, session.shared),
            (tr("Roles"), RolesTab, session.shared and administers),
            (tr("Settings and backup"), SettingsTab, administers),
            (tr("Straight-through"), StraightThroughTab, True),
            (tr("Holds and erasure"), ErasureTab, administers),
            (tr("Models"), ModelsTab, administers),
            (tr("Certificates"), TrustTab, administers),
        )
        self.set_tabs({title: tab(session) for title, tab, shown in tabs if shown})
        self.set_body(tr("Admin"), [self.commands.tool("refresh")], self.tabs, grow=self.tabs)
