"""Shows and changes which database login holds which roles."""

from PySide6.QtWidgets import QCheckBox

from sigdesk.desk.actions.administer import grant_role, revoke_role
from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import ROLES, Permission
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.tabs import Tab
from sigdesk.ui.widgets.inputs import button, field
from sigdesk.ui.widgets.labels import Label, section
from sigdesk.ui.widgets.layouts import STRETCH, column, row
from sigdesk.ui.widgets.table import Column, TableView
from sigdesk.ui.words import role_name


class RolesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._held: dict[str, list[str]] = {}
        columns = [
            Column(tr("Login"), lambda login: login, 200),
            Column(tr("Roles"), lambda login: ", ".join(map(role_name, self._held[login]))),
        ]
        self.table = TableView(tr("Logins"), columns)
        self.login = field(tr("Login"), tr("Database login"))
        self.table.moved.connect(lambda login: self.login.setText(login or ""))
        self.login.textChanged.connect(self._tick)
        duties = {
            "operator": tr("Decides orders and enrols customers."),
            "supervisor": tr("Also takes referred orders, and is the second person."),
            "qa": tr("Samples decisions, records the truth, exports and checks the log."),
            "evaluator": tr("Runs studies."),
            "feed": tr("For the payment system: reads the outcomes, and nothing else."),
            "administrator": tr("Roles, settings, backup, erasure and models."),
        }
        self.boxes = {role: QCheckBox(role_name(role)) for role in ROLES}
        choices = [
            column(self.boxes[role], Label(duties[role], "caption", wrap=True), spacing=1) for role in ROLES
        ]
        self.save = button(tr("&Save the roles"), self.tasks.starter(self._save), "accent")
        text = tr("Choose a login, or type a new one. A login with no role cannot open the desk.")
        editor = section(tr("Roles"), text, self.login, *choices, row(self.save, STRETCH), STRETCH)
        editor.setFixedWidth(440)
        sides = row(self.table, editor, grow=self.table, spacing=10)
        self.set_body(sides, grow=sides)
        self.setFocusProxy(self.table)

    async def load(self) -> None:
        held = await self.session.desk(lambda desk: desk.roles.by_login())
        self._held = held
        self.table.set_rows(list(held), lambda login: login)
        self._tick()

    def _tick(self) -> None:
        for role, box in self.boxes.items():
            box.setChecked(role in self._held.get(self.login.text().strip(), ()))

    async def _save(self) -> None:
        login = self.login.text().strip()
        wanted = {role for role, box in self.boxes.items() if box.isChecked()}

        def save(desk: Desk) -> None:
            with desk.write(Permission.ADMINISTER):
                held = desk.roles.by_login().get(login, [])
                for role in ROLES:  # administrator is last, in case they give it up themselves
                    if role in wanted:
                        grant_role(desk, login, role)
                    elif role in held:
                        revoke_role(desk, login, role)

        await self.change(save, tr("The roles of {} are saved.").format(login))
