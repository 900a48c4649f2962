"""The strip at the window's foot: what just happened, the queue's counts, and the device in use."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from sigdesk.desk.rules.states import FOR_SUPERVISORS
from sigdesk.errors import ModelError
from sigdesk.language import tr
from sigdesk.ui.session import Session
from sigdesk.ui.widgets.labels import ElidedLabel, Label, set_tone
from sigdesk.ui.words import joined
from sigdesk.ui.work import Tasks

if TYPE_CHECKING:
    from sigdesk.vision.runtime import Device
    from sigdesk.vision.verifier import Verifier

MESSAGE_MS = 12_000
PROMPT_MS = 5_000
WARM_UP_MS = 700  # the models load after the first order, which needs none if it is prepared
DEVICE_MS = 15_000  # how often to ask again, since a GPU can fail while the window is open


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._session = session
        self._tasks = Tasks(self, session.report)
        self.message = ElidedLabel("", "caption")
        self.counts = Label("", "caption")
        self.device = ElidedLabel(tr("Loading the models…"), "caption")
        self.device.setMaximumWidth(560)
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self.counts)
        self.addPermanentWidget(self.device)
        self._fade = QTimer(self, singleShot=True)
        self._fade.timeout.connect(lambda: self._say(""))
        self._watch = QTimer(self, interval=DEVICE_MS)
        self._watch.timeout.connect(self._show_device)
        QTimer.singleShot(WARM_UP_MS, self, self._show_device)
        session.said.connect(self._say)
        session.changed.connect(self._show_counts)

    @property
    def has_device(self) -> bool:
        """Whether the models have been loaded and run."""
        return self._watch.isActive()

    def _show_device(self) -> None:
        """Shows where the models run. The first call loads them."""
        self._tasks.start(self._ask_device(warm_up=not self.has_device), "device")

    async def _ask_device(self, warm_up: bool) -> None:
        def devices(verifier: "Verifier") -> dict[str, "Device"]:
            if warm_up:
                verifier.warm_up()
            return verifier.devices()

        try:
            self.device.show_text(*self.describe(await self._session.models(devices)))
        except ModelError:
            self.device.show_text(tr("The models cannot be used"), "bad")
            raise
        self._watch.start()

    def describe(self, devices: dict[str, "Device"]) -> tuple[str, str]:
        """Says where the models run, with the tone to show that in."""
        names = sorted({device.name for device in devices.values()})
        text = tr("Models run on {}").format(" + ".join(names))
        reason = next((device.reason for device in devices.values() if device.reason), "")
        return (f"{text}: {reason}", "warn") if reason else (text, "")

    def _say(self, text: str, tone: str = "") -> None:
        self.message.setText(text)
        for part in (self, self.message):
            set_tone(part, tone)
        if text:
            self._fade.start(PROMPT_MS if tone else MESSAGE_MS)

    def _show_counts(self) -> None:
        counts = self._session.counts
        others = {
            tr("Being prepared: {:,}"): counts.unprepared,
            tr("Parked: {:,}"): counts.of("parked"),
            tr("For a supervisor: {:,}"): counts.of(*FOR_SUPERVISORS),
            tr("Failed: {:,}"): counts.failed,
        }
        parts = (words.format(count) for words, count in others.items() if count)
        self.counts.setText(joined(tr("Open: {:,}").format(counts.of("open")), *parts))
