"""What each band has meant in testing, in plain words."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import card
from sigdesk.ui.words import band_name
from sigdesk.vision.bands import BANDS, Calibration


def band_meaning(calibration: Calibration, band: str, specimens: int) -> str:
    tested = calibration.tested.get("one" if specimens == 1 else "several", {})
    kinds = {
        "genuine": tr("{} of genuine signatures"),
        "forged": tr("{} of skilled forgeries"),
        "other": tr("{} of other people's"),
    }
    shares = [
        words.format(_percent(tested[kind].get(band, 0))) for kind, words in kinds.items() if kind in tested
    ]
    if not shares:
        return _whose_data(calibration)
    fell_here = tr("In testing, this band took {}.").format(", ".join(shares))
    return f"{fell_here} {_whose_data(calibration)}"


def _whose_data(calibration: Calibration) -> str:
    if calibration.own_data:
        return tr("Calibrated on this bank's signatures.")
    return tr("Not calibrated on this bank's signatures.")


def _percent(share: float) -> str:
    """Never rounds to none or to all."""
    edge = min(share, 1 - share)
    if 0 < edge < 0.001:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < edge < 0.1 else f"{share:.0%}"


class BandsDialog(Dialog):
    def __init__(self, parent: QWidget, calibration: Calibration) -> None:
        super().__init__(parent, tr("What the bands have meant in testing"))
        counts = {"several": tr("With several specimens"), "one": tr("With one specimen")}
        kinds = {
            "genuine": tr("Genuine signatures"),
            "forged": tr("Skilled forgeries"),
            "other": tr("Other people's signatures"),
        }
        tables = []
        for count in filter(calibration.tested.get, counts):
            rows = [
                [
                    Label(counts[count], "heading"),
                    *(Label(band_name(band), tone=theme.TONES[band]) for band in BANDS),
                ]
            ]
            rows += [
                [Label(kinds[kind], "muted"), *(Label(_percent(shares.get(band, 0))) for band in BANDS)]
                for kind, shares in calibration.tested[count].items()
            ]
            tables.append(card(_grid(rows)))
        advice = tr(
            "A score says how alike two signatures are. It is not the chance that an order is genuine."
        )
        source = tr("The bands were set on: {}.").format(calibration.source.rstrip("."))
        self.set_body(
            Label(advice, wrap=True),
            *tables,
            Label(f"{_whose_data(calibration)} {source}", "muted", wrap=True),
        )
        self.setMinimumWidth(620)


def _grid(rows: list[list[Label]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(12, 10, 12, 10)
    grid.setHorizontalSpacing(22)
    grid.setColumnStretch(0, 1)
    for down, labels in enumerate(rows):
        for across, label in enumerate(labels):
            grid.addWidget(
                label, down, across, Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
            )
    return grid
