"""Shows how many test signatures of each kind fell in each band."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.review.meaning import calibration_text, tested_text
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import framed
from sigdesk.ui.words import band_name
from sigdesk.vision.bands import BANDS, Calibration


class BandsDialog(Dialog):
    def __init__(self, parent: QWidget, calibration: Calibration) -> None:
        super().__init__(parent, tr("How the bands did in testing"))
        titles = {
            "several": tr("With several specimens"),
            "history": tr("With past signatures too"),
            "one": tr("With one specimen"),
        }
        tables = [
            framed(_grid(_rows(calibration, references, title), _where_calibrated(calibration, references)))
            for references, title in titles.items()
            if calibration.tested.get(references)
        ]
        advice = tr(
            "A score says how alike two signatures are. It is not the chance that an order is genuine."
        )
        source = tr("The bands were set on: {}.").format(calibration.source.rstrip("."))
        self.set_body(Label(advice, wrap=True), *tables, Label(source, "muted", wrap=True))
        self.setMinimumWidth(760)


def _rows(calibration: Calibration, references: str, title: str) -> list[list[Label]]:
    kinds = {
        "genuine": tr("Genuine signatures"),
        "forged": tr("Skilled forgeries"),
        "other": tr("Other people's signatures"),
    }
    rows = [[Label(title, "heading"), *(Label(band_name(band), tone=theme.TONES[band]) for band in BANDS)]]
    for kind in calibration.tested[references]:
        counts = (Label(tested_text(calibration, references, kind, band)) for band in BANDS)
        rows.append([Label(kinds[kind], "muted"), *counts])
    return rows


def _where_calibrated(calibration: Calibration, references: str) -> str:
    names = {
        "unstamped/scan": tr("plain scans"),
        "stamped/scan": tr("stamped scans"),
        "unstamped/fax": tr("plain faxes"),
        "stamped/fax": tr("stamped faxes"),
    }
    here = [name for kind, name in names.items() if calibration.calibrated_here(f"{references}/{kind}")]
    if len(here) in (0, len(names)):
        return calibration_text(bool(here))
    return tr("Calibrated on this bank's signatures only for: {}.").format(", ".join(here))


def _grid(rows: list[list[Label]], footnote: str) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(12, 8, 12, 8)
    grid.setHorizontalSpacing(22)
    grid.setVerticalSpacing(3)
    grid.setColumnStretch(0, 1)
    for down, labels in enumerate(rows):
        for across, label in enumerate(labels):
            grid.addWidget(
                label, down, across, Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
            )
    grid.addWidget(Label(footnote, "caption"), len(rows), 0, 1, -1)
    return grid
