"""What each band has meant in testing, in plain words."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from sigdesk.desk.rules.signature import Signature
from sigdesk.language import tr
from sigdesk.ui import theme
from sigdesk.ui.widgets.dialogs import Dialog
from sigdesk.ui.widgets.labels import Label
from sigdesk.ui.widgets.layouts import card
from sigdesk.ui.words import band_name
from sigdesk.vision.bands import BANDS, Calibration

NOTICEABLY_LOWER = 0.05


def band_meaning(calibration: Calibration, signature: Signature) -> str:
    references, band = signature.condition.split("/")[0], signature.band
    kinds = {
        "genuine": (tr("{} genuine signatures"), tr("{} of the genuine signatures")),
        "forged": (tr("{} skilled forgeries"), tr("{} of the skilled forgeries")),
        "other": (tr("{} by other people"), tr("{} of other people's")),
    }
    counted = calibration.counts.get(references, {})
    shares = [
        words[kind not in counted].format(_how_many(calibration, references, kind, band))
        for kind, words in kinds.items()
        if kind in calibration.tested.get(references, {})
    ]
    whose = (
        tr("Calibrated on this bank's signatures.")
        if calibration.calibrated_here(signature.condition, band)
        else tr("Not calibrated on this bank's signatures.")
    )
    fell_here = tr("In testing, this band took {}.").format(", ".join(shares))
    return f"{fell_here} {whose}" if shares else whose


def why_lower(signature: Signature) -> str:
    """Explains a score that is below those against each specimen, or is ""."""
    each = [score for score in signature.specimen_scores if score is not None]
    if signature.score is None or not each or signature.score > min(each) - NOTICEABLY_LOWER:
        return ""
    if signature.score >= min(signature.past_scores, default=1):
        return tr("The score is below each specimen's, as past signatures count too.")
    return tr("The score is below each specimen's, as a steady writer is held to more.")


def _how_many(calibration: Calibration, references: str, kind: str, band: str) -> str:
    """Bands from an earlier release kept only shares, and those never round to none or to all."""
    share = calibration.tested[references][kind].get(band, 0)
    if total := calibration.counts.get(references, {}).get(kind):
        return tr("{:,} of {:,}").format(round(share * total), total)
    edge = min(share, 1 - share)
    if edge < 0.001:
        return tr("none") if share == 0 else "<0.1%" if share < 0.5 else tr("all") if share == 1 else ">99.9%"
    return f"{share:.1%}" if edge < 0.1 else f"{share:.0%}"


class BandsDialog(Dialog):
    def __init__(self, parent: QWidget, calibration: Calibration) -> None:
        super().__init__(parent, tr("What the bands have meant in testing"))
        titles = {
            "several": tr("With several specimens"),
            "history": tr("With past signatures too"),
            "one": tr("With one specimen"),
        }
        tables = [
            card(_grid(_rows(calibration, references, title), _where_calibrated(calibration, references)))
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
        counts = (Label(_how_many(calibration, references, kind, band)) for band in BANDS)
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
    if not here:
        return tr("Not calibrated on this bank's signatures.")
    if len(here) == len(names):
        return tr("Calibrated on this bank's signatures.")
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
