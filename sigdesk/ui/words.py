"""The window's words for bands, decisions, scores and times."""

from datetime import datetime

from PySide6.QtCore import QCoreApplication

translate = QCoreApplication.translate


def band_name(band: str | None) -> str:
    return {
        "match": translate("words", "Match"),
        "unsure": translate("words", "Unsure"),
        "mismatch": translate("words", "Mismatch"),
        "unscorable": translate("words", "Unscorable"),
    }.get(band or "", "")


def decision_name(decision: str) -> str:
    return {
        "accept": translate("words", "Accepted"),
        "reject": translate("words", "Rejected"),
        "refer": translate("words", "Referred"),
    }[decision]


def score_text(score: float | None) -> str:
    return "–" if score is None else f"{score:.2f}"


def time_text(moment: datetime | str | None) -> str:
    """In this machine's zone. Text is read as ISO 8601."""
    if not moment:
        return ""
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")
